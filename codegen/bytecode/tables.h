// The format's primitives, and the tables of strings, types and constants that ops refer to.
#pragma once

#include "codegen/dialect/dialect.h"

#include "llvm/ADT/StringMap.h"

namespace tilec::bytecode {

struct Bytes {
  std::string data;

  Bytes &varint(uint64_t value);
  Bytes &signedVarint(int64_t value) { return varint((uint64_t(value) << 1) ^ (value >> 63)); }
  Bytes &fixed(uint64_t value, unsigned size);
  Bytes &append(llvm::StringRef bytes);
  Bytes &align(unsigned alignment);

  /// A count, then each value at its own size.
  template <typename T>
  Bytes &list(llvm::ArrayRef<T> values) {
    varint(values.size());
    for (T value : values)
      fixed(value, sizeof(T));
    return *this;
  }
};

/// Distinct byte strings, numbered from zero.
class Table {
public:
  unsigned add(llvm::StringRef item);
  void writeTo(Bytes &out, unsigned offsetSize) const;

private:
  llvm::StringMap<unsigned> numbers;
  llvm::SmallVector<size_t> offsets;
  Bytes items;
};

class Tables {
public:
  explicit Tables(unsigned minor) : minor(minor) {}

  unsigned addType(mlir::Type type);
  void writeTypes(Bytes &out, mlir::TypeRange list);
  unsigned addConstant(mlir::DenseElementsAttr elements);
  /// An attribute whose kind its place implies.
  void writeBare(Bytes &out, mlir::Attribute attribute);
  /// An attribute after a tag that gives its kind.
  void writeTagged(Bytes &out, mlir::Attribute attribute);
  /// A foreign call's integers, element types and strings, which have tags of their own.
  void writeConstantArguments(Bytes &out, mlir::ArrayAttr arguments);

  /// Notes that `feature` needs version 13.`since`.
  void need(unsigned since, const llvm::Twine &feature);

  const unsigned minor;
  Table strings, types, constants;
  /// The message for the first need that the version does not meet.
  std::string unmetNeed;

private:
  Bytes encodeType(mlir::Type type);
  Bytes encodePointerLike(unsigned tag, ct::PointerKindAttr kind, const Bytes &fields);

  llvm::DenseMap<mlir::Type, unsigned> typeNumbers;
};

} // namespace tilec::bytecode
