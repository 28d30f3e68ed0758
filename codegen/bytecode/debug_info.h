// The debug section: the source line of each op, and the calls through which it was inlined.
#pragma once

#include "codegen/bytecode/tables.h"

namespace tilec::bytecode {

class DebugInfo {
public:
  explicit DebugInfo(Tables &tables) : tables(tables) {}

  /// Records an entry and its ops. Gives the number by which the entry refers to the record.
  unsigned addEntry(ct::EntryOp entry);
  Bytes encode() const;

private:
  unsigned addNode(const Bytes &node) { return nodes.add(node.data) + 1; }
  unsigned addFile(llvm::StringRef path);
  unsigned addSubprogram(mlir::Location location, llvm::StringRef symbol);
  unsigned addLocation(mlir::Location location, bool isInlined);

  Tables &tables;
  Table nodes;
  llvm::SmallVector<size_t> entryStarts;
  llvm::SmallVector<unsigned> opNodes;

  // Of the entry being added.
  mlir::LocationAttr entryLocation;
  unsigned entryScope = 0, compileUnit = 0;
  llvm::DenseMap<std::pair<llvm::StringRef, mlir::StringAttr>, unsigned> helperScopes;
};

} // namespace tilec::bytecode
