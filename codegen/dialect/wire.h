// An op's layout in bytecode, as base.td derives it from the op's definition.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace tilec::ct {

struct WireField {
  enum Kind : uint8_t {
    Operand,
    OptionalOperand,
    VariadicOperand,
    Attribute,
    OptionalAttribute,
    Flag,     // a unit attribute: one bit of the op's flags
    InBounds, // one boolean per index, written even if the attribute is absent
    Mark,     // never written
  };

  llvm::StringRef name;
  Kind kind;
  unsigned since; // the first minor version of 13 that has it
};

struct WireForm {
  unsigned opcode;
  unsigned since;
  bool hasVariadicResults;
  llvm::ArrayRef<WireField> fields;
};

} // namespace tilec::ct
