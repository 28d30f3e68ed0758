// Scalar values known at compile time, and arithmetic on them that matches the kernel's exactly.
#pragma once

#include "frontend/ast.h"
#include "sema/scalar.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

namespace tilec {

/// A boolean has one bit, and `tf32` the 19 that it keeps.
unsigned valueBits(Scalar scalar);
const llvm::fltSemantics &semanticsOf(Scalar scalar);

struct Constant {
  Scalar scalar = Scalar::I32;
  uint64_t bits = 0; // zero-extended

  /// Wraps.
  static Constant ofInteger(Scalar scalar, int64_t value);
  static Constant ofBool(bool value) { return {Scalar::Bool, value}; }
  /// Floats round to nearest-even; nothing if an integer does not fit, or a float overflows.
  static std::optional<Constant> ofLiteral(const ast::Literal &literal, bool negated,
                                           Scalar scalar);
  /// The finite ends of the type's range.
  static Constant largest(Scalar scalar);
  static Constant smallest(Scalar scalar);

  llvm::APSInt integer() const;
  llvm::APFloat real() const;
  int64_t toInt64() const { return integer().extOrTrunc(64).getSExtValue(); }
  std::string str() const;
  bool operator==(const Constant &) const = default;
};

/// Nothing for an integer division that fails: by zero, or of the smallest value by -1.
std::optional<Constant> fold(BinaryOp op, Constant left, Constant right);
Constant fold(UnaryOp op, Constant operand);
/// Rust's `as`: integers wrap, and floats saturate on their way to an integer. Not for scales.
Constant convert(Constant value, Scalar to);

} // namespace tilec
