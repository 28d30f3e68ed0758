#include "sema/constant.h"

#include "llvm/ADT/SmallString.h"

namespace tilec {

using llvm::APFloat;
using llvm::APInt;
using llvm::APSInt;

const llvm::fltSemantics &semanticsOf(Scalar scalar) {
  switch (scalar) {
  case Scalar::F16:
    return APFloat::IEEEhalf();
  case Scalar::BF16:
    return APFloat::BFloat();
  case Scalar::F32:
    return APFloat::IEEEsingle();
  case Scalar::F64:
    return APFloat::IEEEdouble();
  case Scalar::TF32:
    return APFloat::FloatTF32();
  case Scalar::F8E4M3FN:
    return APFloat::Float8E4M3FN();
  case Scalar::F8E5M2:
    return APFloat::Float8E5M2();
  case Scalar::F4E2M1FN:
    return APFloat::Float4E2M1FN();
  default:
    llvm::report_fatal_error("not a float type");
  }
}

unsigned valueBits(Scalar scalar) {
  if (isFloat(scalar) && !isScale(scalar))
    return APFloat::getSizeInBits(semanticsOf(scalar));
  return scalar == Scalar::Bool ? 1 : info(scalar).bits;
}

namespace {

constexpr auto nearest = APFloat::rmNearestTiesToEven;

Constant ofBits(Scalar scalar, const APInt &bits) { return {scalar, bits.getZExtValue()}; }
Constant ofReal(Scalar scalar, const APFloat &value) {
  return ofBits(scalar, value.bitcastToAPInt());
}

/// Conversions to formats of 8 bits or fewer saturate, as the hardware's do.
Constant ofRounded(Scalar scalar, const APFloat &value, APFloat::opStatus status, bool isNegative) {
  bool saturates = info(scalar).bits <= 8 && (status & APFloat::opOverflow);
  return ofReal(scalar, saturates ? APFloat::getLargest(semanticsOf(scalar), isNegative) : value);
}

template <class Number>
bool compare(BinaryOp op, const Number &a, const Number &b) {
  switch (op) {
  case BinaryOp::Equal:
    return a == b;
  case BinaryOp::NotEqual:
    return a != b;
  case BinaryOp::Less:
    return a < b;
  case BinaryOp::LessEqual:
    return a <= b;
  case BinaryOp::Greater:
    return a > b;
  default:
    return a >= b;
  }
}

APFloat foldReals(BinaryOp op, APFloat a, const APFloat &b) {
  switch (op) {
  case BinaryOp::Add:
    return a + b;
  case BinaryOp::Sub:
    return a - b;
  case BinaryOp::Mul:
    return a * b;
  case BinaryOp::Div:
    return a / b;
  default:
    a.mod(b);
    return a;
  }
}

std::optional<APSInt> foldIntegers(BinaryOp op, const APSInt &a, const APSInt &b) {
  unsigned shift = b.getZExtValue() & (a.getBitWidth() - 1);
  switch (op) {
  case BinaryOp::Add:
    return a + b;
  case BinaryOp::Sub:
    return a - b;
  case BinaryOp::Mul:
    return a * b;
  case BinaryOp::Div:
  case BinaryOp::Rem:
    if (b.isZero() || (a.isSigned() && a.isMinSignedValue() && b.isAllOnes()))
      return std::nullopt;
    return op == BinaryOp::Div ? a / b : a % b;
  case BinaryOp::Shl:
    return a << shift;
  case BinaryOp::Shr:
    return a >> shift;
  case BinaryOp::BitXor:
    return a ^ b;
  case BinaryOp::BitAnd:
  case BinaryOp::And:
    return a & b;
  default:
    return a | b;
  }
}

} // namespace

Constant Constant::ofInteger(Scalar scalar, int64_t value) {
  return ofBits(scalar, APInt(64, value).zextOrTrunc(valueBits(scalar)));
}

std::optional<Constant> Constant::ofLiteral(const ast::Literal &literal, bool negated,
                                            Scalar scalar) {
  bool isReal = literal.kind == ast::Literal::Kind::Float;
  if (isScale(scalar))
    return std::nullopt;
  if (!isFloat(scalar)) {
    uint64_t limit = negated ? -uint64_t(smallest(scalar).toInt64()) : largest(scalar).bits;
    if (isReal || literal.integer > limit)
      return std::nullopt;
    return ofInteger(scalar, negated ? -literal.integer : literal.integer);
  }
  APFloat value(semanticsOf(scalar));
  APFloat::opStatus status =
      isReal ? llvm::cantFail(value.convertFromString(literal.text, nearest))
             : value.convertFromAPInt(APInt(64, literal.integer), false, nearest);
  if ((status & APFloat::opOverflow) && info(scalar).bits > 8)
    return std::nullopt;
  Constant magnitude = ofRounded(scalar, value, status, false);
  return negated ? fold(UnaryOp::Negate, magnitude) : magnitude;
}

Constant Constant::largest(Scalar scalar) {
  return isFloat(scalar)
             ? ofReal(scalar, APFloat::getLargest(semanticsOf(scalar)))
             : ofBits(scalar, APSInt::getMaxValue(valueBits(scalar), !isSigned(scalar)));
}

Constant Constant::smallest(Scalar scalar) {
  return isFloat(scalar)
             ? fold(UnaryOp::Negate, largest(scalar))
             : ofBits(scalar, APSInt::getMinValue(valueBits(scalar), !isSigned(scalar)));
}

APSInt Constant::integer() const {
  return APSInt(APInt(valueBits(scalar), bits), !isSigned(scalar));
}
APFloat Constant::real() const { return {semanticsOf(scalar), APInt(valueBits(scalar), bits)}; }

std::string Constant::str() const {
  if (scalar == Scalar::Bool)
    return bits ? "true" : "false";
  llvm::SmallString<24> text;
  if (isFloat(scalar))
    real().toString(text);
  else
    integer().toString(text);
  return text.str().str();
}

std::optional<Constant> fold(BinaryOp op, Constant left, Constant right) {
  bool isReal = isFloat(left.scalar);
  if (isComparison(op))
    return Constant::ofBool(isReal ? compare(op, left.real(), right.real())
                                   : compare(op, left.integer(), right.integer()));
  if (isReal)
    return ofReal(left.scalar, foldReals(op, left.real(), right.real()));
  std::optional<APSInt> result = foldIntegers(op, left.integer(), right.integer());
  return result ? std::optional(ofBits(left.scalar, *result)) : std::nullopt;
}

Constant fold(UnaryOp op, Constant operand) {
  if (isFloat(operand.scalar))
    return ofReal(operand.scalar, -operand.real());
  return ofBits(operand.scalar, op == UnaryOp::Not ? ~operand.integer() : -operand.integer());
}

Constant convert(Constant value, Scalar to) {
  bool isInexact = false;
  if (to == Scalar::Bool)
    return Constant::ofBool(isFloat(value.scalar) ? !value.real().isZero() : value.bits != 0);
  if (!isFloat(value.scalar) && !isFloat(to))
    return Constant::ofInteger(to, value.toInt64());
  if (!isFloat(to)) {
    APSInt result(valueBits(to), !isSigned(to));
    value.real().convertToInteger(result, APFloat::rmTowardZero, &isInexact);
    return ofBits(to, result);
  }
  if (!isFloat(value.scalar)) {
    APFloat result(semanticsOf(to));
    auto status = result.convertFromAPInt(value.integer(), isSigned(value.scalar), nearest);
    return ofRounded(to, result, status, value.integer().isNegative());
  }
  if (value.real().isNaN() && to == Scalar::F4E2M1FN) // which has no NaN
    return Constant::largest(to);
  APFloat result = value.real();
  auto status = result.convert(semanticsOf(to), nearest, &isInexact);
  return ofRounded(to, result, value.real().isInfinity() ? APFloat::opOverflow : status,
                   value.real().isNegative());
}

} // namespace tilec
