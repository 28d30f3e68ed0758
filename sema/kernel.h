// Sema's product: one instance with every call inlined, every constant folded, dead code gone and
// jumps turned into structured control flow. All its types are concrete and all its rules checked.
#pragma once

#include "sema/constant.h"
#include "sema/tree.h"

#include <list>

namespace tilec::sema {

struct Value;
using ValueRef = const Value *;
using ValueList = SmallVector<ValueRef, 4>;

/// What is known about a value at compile time. Shared references are transparent.
struct Value {
  enum class Kind : uint8_t {
    Undefined, // never read on any path that the program takes
    Constant,
    String,
    Runtime,   // a scalar, pointer, tile, view or token that the kernel computes
    Aggregate, // `parts`; an enum is its discriminant, then a tuple for each variant
    Reference, // a mutable one. No op has it, or the next, as an operand
    Callable,
  };

  Kind kind;
  Term type;
  uint64_t bits = 0; // a constant's; a run-time value's number; or the specialiser's own
  ArrayRef<ValueRef> parts;
  StringRef text;

  bool is(Kind other) const { return kind == other; }
  Constant constant() const { return {type->scalar(), bits}; }
};

/// A place in the user's source, and the call through which it was reached.
struct Location {
  Span span;
  StringRef function;
  const Location *caller;
};

struct Op;

struct Region {
  ValueList parameters;
  std::list<Op> ops;
  ValueList yields;
};

/// Control flow passes only run-time values, constants and undefined values of single IR types.
struct Op {
  enum class Kind : uint8_t {
    Builtin, // a combiner is its region
    Unary,
    Binary,  // a scalar or a side of 1 stretches to the result's shape
    Convert, // like Rust's `as`
    Print,
    Assert,
    If,      // condition; two regions
    For,     // start, end, step, then the carried values; the counter is the first parameter
    Loop,    // the carried values
    BreakIf, // condition, then the results of the innermost `Loop`
  };

  Kind kind;
  const Location *location = nullptr;
  ValueList operands;
  ValueList results;
  std::vector<Region> regions;
  Builtin builtin{};
  UnaryOp unaryOp{};
  BinaryOp binaryOp{};
  ArrayRef<FormatPiece> format;
  bool mayNotCommute = false; // a combiner of the user's
  bool isCheck = false;       // an assertion of the library's, which the passes may move
  bool mayExit = false; // a `For` whose iterations do nothing once its last carried value is not 0
  int64_t prefetch = 0; // of a loop: the latency of loads in it that give none
};

struct Kernel {
  const Location *location = nullptr;
  /// One parameter for each of the instance's.
  Region body;
  size_t runtimeValueCount = 0;
  Arena arena;
};

} // namespace tilec::sema
