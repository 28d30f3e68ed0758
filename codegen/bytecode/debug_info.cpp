// Turns MLIR locations into Tile IR's debug nodes.
#include "codegen/bytecode/debug_info.h"

#include "llvm/Support/Path.h"

using namespace mlir;

namespace tilec::bytecode {

namespace {
enum Tag : uint8_t { CompileUnit = 1, File = 2, Line = 4, Subprogram = 5, CallSite = 6 };
} // namespace

static FileLineColLoc getLine(Location location) {
  if (auto line = location->findInstanceOf<FileLineColLoc>())
    return line;
  return FileLineColLoc::get(location.getContext(), "unknown", 0, 0);
}

static StringRef getFunctionName(Location location, StringRef fallback) {
  auto named = location->findInstanceOf<NameLoc>();
  return named ? named.getName().getValue() : fallback;
}

unsigned DebugInfo::addFile(StringRef path) {
  return addNode(Bytes()
                     .varint(File)
                     .varint(tables.strings.add(llvm::sys::path::filename(path)))
                     .varint(tables.strings.add(llvm::sys::path::parent_path(path))));
}

unsigned DebugInfo::addSubprogram(Location location, StringRef symbol) {
  FileLineColLoc line = getLine(location);
  Bytes node;
  node.varint(Subprogram).varint(addFile(line.getFilename())).varint(line.getLine());
  node.varint(tables.strings.add(getFunctionName(location, symbol)));
  node.varint(tables.strings.add(symbol)).varint(compileUnit).varint(line.getLine());
  if (tables.minor >= 5)
    node.varint(0); // flags
  return addNode(node);
}

unsigned DebugInfo::addLocation(Location location, bool isInlined) {
  if (auto call = dyn_cast<CallSiteLoc>(location)) {
    unsigned callee = addLocation(call.getCallee(), true);
    unsigned caller = addLocation(call.getCaller(), isInlined);
    return addNode(Bytes().varint(CallSite).varint(callee).varint(caller));
  }
  FileLineColLoc line = getLine(isa<UnknownLoc>(location) ? Location(entryLocation) : location);
  unsigned scope = entryScope;
  if (isInlined) {
    // Locations don't say where a helper starts, so its first op's line stands for that.
    StringRef name = getFunctionName(location, "inlined");
    unsigned &helper = helperScopes[{name, line.getFilename()}];
    if (!helper)
      helper = addSubprogram(location, name);
    scope = helper;
  }
  Bytes node;
  node.varint(Line).varint(scope).varint(tables.strings.add(line.getFilename()));
  return addNode(node.varint(line.getLine()).varint(line.getColumn()));
}

unsigned DebugInfo::addEntry(ct::EntryOp entry) {
  entryLocation = entry.getLoc();
  if (!compileUnit)
    compileUnit =
        addNode(Bytes().varint(CompileUnit).varint(addFile(getLine(entry.getLoc()).getFilename())));
  entryScope = addSubprogram(entry.getLoc(), entry.getSymName());
  entryStarts.push_back(opNodes.size());
  DenseMap<Location, unsigned> known;
  entry->walk<WalkOrder::PreOrder>([&](Operation *op) {
    unsigned &node = known[op->getLoc()];
    if (!node)
      node = addLocation(op->getLoc(), false);
    opNodes.push_back(node);
  });
  return entryStarts.size();
}

Bytes DebugInfo::encode() const {
  Bytes out;
  if (entryStarts.empty())
    return out;
  out.varint(entryStarts.size()).align(4);
  for (size_t start : entryStarts)
    out.fixed(start, 4);
  out.varint(opNodes.size()).align(8);
  for (unsigned node : opNodes)
    out.fixed(node, 8);
  nodes.writeTo(out, 4);
  return out;
}

} // namespace tilec::bytecode
