// Converts between float formats, by integer arithmetic on their bits.
#include "codegen/cpu/arithmetic.h"

#include <cmath>

namespace tilec::cpu {

using ct::RoundingMode;
using llvm::Value;

struct Arithmetic::Format {
  unsigned exponentBits;
  unsigned mantissaBits;
  int bias;
  uint64_t largest; // as bits; what follows it is infinity, if there is one, and then NaN
  bool hasInfinity = true;
  bool saturates = false;
  bool isSigned = true;

  unsigned getMagnitudeBits() const { return exponentBits + mantissaBits; }
  uint64_t getMagnitudeMask() const { return llvm::maskTrailingOnes<uint64_t>(getMagnitudeBits()); }
};

/// The low bits of a `tf32`'s 32, which are not part of it.
static constexpr unsigned tf32Padding = 13;

Arithmetic::Format Arithmetic::getFormat(mlir::Type element) {
  return llvm::TypeSwitch<mlir::Type, Format>(element)
      .Case([](mlir::Float64Type) { return Format{11, 52, 1023, 0x7FEFFFFFFFFFFFFF}; })
      .Case([](mlir::Float32Type) { return Format{8, 23, 127, 0x7F7FFFFF}; })
      .Case([](mlir::FloatTF32Type) { return Format{8, 10, 127, 0x3FBFF}; })
      .Case([](mlir::BFloat16Type) { return Format{8, 7, 127, 0x7F7F}; })
      .Case([](mlir::Float16Type) { return Format{5, 10, 15, 0x7BFF}; })
      .Case([](mlir::Float8E5M2Type) { return Format{5, 2, 15, 0x7B, true, true}; })
      .Case([](mlir::Float8E4M3FNType) { return Format{4, 3, 7, 0x7E, false, true}; })
      .Case([](mlir::Float4E2M1FNType) { return Format{2, 1, 1, 0x7, false, true}; })
      .Case([](ct::Float8E5M3FNUType) { return Format{5, 3, 15, 0xFE, false, true, false}; })
      // E8M0 has no zero. It is rounded as this format, whose bits are its own plus one.
      .Case([](mlir::Float8E8M0FNUType) { return Format{9, 0, 128, 0xFF, false, true, false}; })
      .Default([](mlir::Type) -> Format { llvm::report_fatal_error("unknown float format"); });
}

llvm::Type *Arithmetic::getRegisterType(mlir::Type element) {
  if (element.isF32())
    return getFloatTy();
  if (element.isF64())
    return getDoubleTy();
  if (isa<ct::TokenType>(element))
    return getIntNTy(8 * sizeof(runtime::Token));
  return getIntNTy(isa<ct::PointerType>(element) ? 64 : ct::getBitWidth(element));
}

llvm::Constant *Arithmetic::getConstant(mlir::Attribute number) {
  if (auto whole = dyn_cast<mlir::IntegerAttr>(number))
    return getInt(whole.getValue());
  auto value = cast<mlir::FloatAttr>(number);
  llvm::APInt bits = value.getValue().bitcastToAPInt();
  if (value.getType().isTF32())
    bits = bits.zext(32) << tf32Padding;
  return llvm::ConstantExpr::getBitCast(getInt(bits), getRegisterType(value.getType()));
}

Value *Arithmetic::toBits(Value *value) {
  return CreateBitCast(value, like(value, getIntNTy(value->getType()->getScalarSizeInBits())));
}

Value *Arithmetic::decode(Value *bits, mlir::Type element) {
  if (element.isF32() || element.isF64())
    return bits;
  llvm::Type *single = like(bits, getFloatTy());
  if (element.isF16() && hasHalfConversions)
    return CreateFPExt(CreateBitCast(bits, like(bits, getHalfTy())), single);
  Value *word = CreateZExt(bits, like(bits, getInt32Ty()));
  if (element.isTF32())
    return CreateBitCast(CreateAnd(word, integer(word, ~0ULL << tf32Padding)), single);
  if (element.isBF16())
    return CreateBitCast(CreateShl(word, 16), single);

  const Format format = getFormat(element);
  Value *magnitude = CreateAnd(word, format.getMagnitudeMask());
  Value *value = CreateBitCast(CreateShl(magnitude, 23 - format.mantissaBits), single);
  uint64_t largest = format.largest;
  if (isa<mlir::Float8E8M0FNUType>(element)) {
    value = CreateSelect(CreateIsNull(word), real(value, std::ldexp(1, -127)), value);
    --largest;
  } else {
    value = CreateFMul(value, real(value, std::ldexp(1, 127 - format.bias)));
  }
  value = CreateSelect(CreateICmpUGT(magnitude, integer(word, largest)), real(value, NAN), value);
  if (format.hasInfinity)
    value = CreateSelect(CreateICmpEQ(magnitude, integer(word, largest + 1)), real(value, INFINITY),
                         value);
  Value *sign = CreateShl(CreateLShr(word, format.getMagnitudeBits()), 31);
  return CreateBitCast(CreateOr(toBits(value), sign), single);
}

/// The result is above `to.largest` if it overflows.
Value *Arithmetic::roundMagnitude(Value *magnitude, Value *roundsUp, const Format &from,
                                  const Format &to, RoundingMode mode) {
  auto number = [&](int64_t value) { return integer(magnitude, value); };
  auto atLeast = [&](Value *value, int64_t limit) {
    return CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, number(limit));
  };
  // Both exponents count from the subnormals', and the significand has its leading bit.
  Value *exponent = atLeast(CreateSub(CreateLShr(magnitude, from.mantissaBits), number(1)), 0);
  Value *significand = CreateSub(magnitude, CreateShl(exponent, from.mantissaBits));
  Value *wanted = CreateAdd(exponent, number(to.bias - from.bias));
  Value *newExponent = atLeast(wanted, 0);
  Value *dropped = CreateBinaryIntrinsic(
      llvm::Intrinsic::smin,
      CreateAdd(CreateSub(newExponent, wanted), number(from.mantissaBits - to.mantissaBits)),
      number(from.mantissaBits + 2));

  Value *unit = CreateShl(number(1), dropped);
  Value *increment = CreateLShr(unit, 1);
  if (mode == RoundingMode::NEAREST_EVEN)
    increment =
        CreateAdd(CreateSub(increment, number(1)), CreateAnd(CreateLShr(significand, dropped), 1));
  else if (mode != RoundingMode::NEAREST_AWAY)
    increment = CreateSelect(roundsUp, CreateSub(unit, number(1)), number(0));
  return CreateAdd(CreateShl(newExponent, to.mantissaBits),
                   CreateLShr(CreateAdd(significand, increment), dropped));
}

Value *Arithmetic::encodeAnyFormat(Value *value, const Format &to, RoundingMode mode) {
  const Format from =
      value->getType()->getScalarType()->isDoubleTy() ? Format{11, 52, 1023} : Format{8, 23, 127};
  Value *bits = toBits(value);
  Value *isNegative = CreateIsNeg(bits);
  Value *roundsUp = integer(isNegative, mode != RoundingMode::ZERO);
  if (mode == RoundingMode::NEGATIVE_INF || mode == RoundingMode::POSITIVE_INF)
    roundsUp = CreateXor(isNegative, mode == RoundingMode::POSITIVE_INF);
  Value *result =
      roundMagnitude(CreateAnd(bits, from.getMagnitudeMask()), roundsUp, from, to, mode);

  Value *limit = integer(bits, to.largest);
  if (!to.saturates) {
    Value *isInfinite =
        CreateFCmpOEQ(CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value), real(value, INFINITY));
    limit = CreateAdd(limit, CreateZExt(CreateOr(roundsUp, isInfinite), bits->getType()));
  }
  result = CreateBinaryIntrinsic(llvm::Intrinsic::umin, result, limit);
  if (to.isSigned)
    result =
        CreateOr(result, CreateShl(CreateZExt(isNegative, bits->getType()), to.getMagnitudeBits()));
  // In a format without NaN, these are the bits of the largest value.
  return CreateSelect(CreateFCmpUNO(value, value), integer(bits, to.getMagnitudeMask()), result);
}

Value *Arithmetic::encode(Value *value, mlir::Type element, RoundingMode mode) {
  llvm::Type *type = like(value, getRegisterType(element));
  const bool isNearest = mode == RoundingMode::NEAREST_EVEN;
  if (type == value->getType() || element.isF64() || (element.isF32() && isNearest))
    return CreateFPCast(value, type);
  if (isNearest && value->getType()->getScalarType()->isFloatTy()) {
    if (element.isF16() && hasHalfConversions)
      return toBits(CreateFPTrunc(value, like(value, getHalfTy())));
    if (element.isBF16()) {
      Value *bits = toBits(value);
      Value *increment = CreateAdd(CreateAnd(CreateLShr(bits, 16), 1), integer(bits, 0x7FFF));
      Value *rounded = CreateLShr(CreateAdd(bits, increment), 16);
      return CreateTrunc(CreateSelect(CreateFCmpUNO(value, value), integer(bits, 0x7FFF), rounded),
                         type);
    }
  }
  const bool isExponentOnly = isa<mlir::Float8E8M0FNUType>(element);
  Value *bits = encodeAnyFormat(isExponentOnly ? toDouble(value) : value, getFormat(element), mode);
  if (isExponentOnly)
    bits = CreateSelect(CreateFCmpUNO(value, value), bits,
                        CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, bits, integer(bits, 1)));
  if (element.isTF32())
    bits = CreateShl(bits, tf32Padding);
  return CreateBitCast(CreateTrunc(bits, like(bits, getIntNTy(type->getScalarSizeInBits()))), type);
}

} // namespace tilec::cpu
