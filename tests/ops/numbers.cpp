#include "tests/ops/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

static_assert(std::numeric_limits<ops::Real>::digits >= 64);

namespace ops {
namespace {

int bias(const Type &type) { return (1 << (type.exponentBits - 1)) - 1; }
uint64_t ones(int count) { return count == 0 ? 0 : ~uint64_t{0} >> (64 - count); }
int magnitudeBits(const Type &type) { return type.exponentBits + type.fractionBits; }
/// `tf32` lies in the high bits of an `f32`.
int spareBits(const Type &type) {
  return type.bits - magnitudeBits(type) - (type.kind == Type::Float);
}

/// Rounds a count of units to a whole one.
Real roundMagnitude(Real count, bool isNegative, int mode) {
  const Real below = std::floor(count);
  const Real rest = count - below;
  const bool goesUp = mode == FE_TONEAREST ? rest > 0.5 || (rest == 0.5 && std::fmod(below, 2) == 1)
                      : mode == nearestAway
                          ? rest >= 0.5
                          : rest > 0 && mode == (isNegative ? FE_DOWNWARD : FE_UPWARD);
  return below + goesUp;
}

} // namespace

const std::vector<Type> &allTypes() {
  static const std::vector<Type> types = {
      {"bool", Type::Bool, 8},
      {"i4", Type::Signed, 4},
      {"i8", Type::Signed, 8},
      {"i16", Type::Signed, 16},
      {"i32", Type::Signed, 32},
      {"i64", Type::Signed, 64},
      {"u8", Type::Unsigned, 8},
      {"u16", Type::Unsigned, 16},
      {"u32", Type::Unsigned, 32},
      {"u64", Type::Unsigned, 64},
      {"usize", Type::Unsigned, 64},
      {"f4e2m1fnx2", Type::Unsigned, 8},
      {"f16", Type::Float, 16, 5, 10},
      {"bf16", Type::Float, 16, 8, 7},
      {"f32", Type::Float, 32, 8, 23},
      {"f64", Type::Float, 64, 11, 52},
      {"tf32", Type::Float, 32, 8, 10},
      {"f8e5m2", Type::Float, 8, 5, 2},
      {"f8e4m3fn", Type::Float, 8, 4, 3, Type::NumbersAndOneNan},
      {"f4e2m1fn", Type::Float, 4, 2, 1, Type::Numbers},
      {"f8e8m0fnu", Type::Scale, 8, 8, 0, Type::NumbersAndOneNan},
      {"f8e5m3fnu", Type::Scale, 8, 5, 3, Type::NumbersAndOneNan},
  };
  return types;
}

const Type &typeNamed(const std::string &name) {
  auto found = std::ranges::find(allTypes(), name, &Type::name);
  if (found == allTypes().end())
    throw std::invalid_argument("the table has no type " + name);
  return *found;
}

Real Type::largest() const {
  if (!isFloat())
    return kind == Bool ? 1 : ones(bits - (kind == Signed));
  const uint64_t reserved =
      top == InfinityAndNans ? ones(fractionBits) + 1 : top == NumbersAndOneNan;
  return decode((ones(magnitudeBits(*this)) - reserved) << spareBits(*this));
}

Real Type::smallest() const {
  return kind == Signed ? -largest() - 1 : kind == Float ? -largest() : decode(0);
}

/// A format with no fraction has no subnormals, and so no zero.
Real Type::smallestNormal() const { return std::ldexp(1.0L, (fractionBits > 0) - bias(*this)); }

Real Type::unit(Real value) const {
  if (!isFloat())
    return 1;
  return std::ldexp(1.0L, std::ilogb(std::max(std::abs(value), smallestNormal())) - fractionBits);
}

Real Type::decode(uint64_t pattern) const {
  if (!isFloat())
    return kind == Bool ? pattern : wrap(pattern);
  // Spare bits count, so that a result which has any is wrong.
  const int low = fractionBits + spareBits(*this);
  const uint64_t fraction = pattern & ones(low);
  const uint64_t exponent = pattern >> low & ones(exponentBits);
  const bool isTop = exponent == ones(exponentBits);
  Real magnitude = std::ldexp(Real(fraction), -low);
  if (isTop && top == InfinityAndNans)
    magnitude = fraction == 0 ? INFINITY : NAN;
  else if (isTop && top == NumbersAndOneNan && fraction == ones(low))
    magnitude = NAN;
  else if (exponent == 0 && fractionBits > 0)
    magnitude *= smallestNormal();
  else
    magnitude = std::ldexp(1 + magnitude, int(exponent) - bias(*this));
  return kind == Float && (pattern >> (bits - 1) & 1) ? -magnitude : magnitude;
}

uint64_t Type::encode(Real value) const {
  if (!isFloat())
    return uint64_t(Int(value)) & ones(bits);
  const Real magnitude = std::abs(value);
  uint64_t pattern = ones(magnitudeBits(*this)); // a NaN
  if (std::isinf(value))
    pattern -= ones(fractionBits);
  else if (magnitude < smallestNormal())
    pattern = uint64_t(magnitude / unit(0));
  else if (!std::isnan(value))
    pattern = (uint64_t(std::ilogb(magnitude) + bias(*this)) << fractionBits) +
              (uint64_t(magnitude / unit(magnitude)) & ones(fractionBits));
  return (pattern | uint64_t(kind == Float && std::signbit(value)) << magnitudeBits(*this))
         << spareBits(*this);
}

Real Type::wrap(Int value) const {
  if (kind == Bool)
    return value != 0;
  const Int low = value & ones(bits);
  return Real(low > Int(largest()) ? low - (Int(1) << bits) : low);
}

Real Type::round(Real value, int mode) const {
  if (kind == Bool)
    return value != 0;
  if (!isFloat())
    return std::isnan(value) ? 0 : Real(Int(std::clamp(value, smallest(), largest())));
  if (std::isnan(value))
    return top == Numbers ? largest() : value;
  const bool isNegative = std::signbit(value);
  Real magnitude = std::abs(value);
  if (std::isfinite(value))
    magnitude = roundMagnitude(magnitude / unit(value), isNegative, mode) * unit(value);
  if (magnitude > largest()) {
    const bool stopsShort = std::isfinite(value) && roundMagnitude(0.75, isNegative, mode) == 0;
    magnitude = bits <= 8 || stopsShort ? largest() : INFINITY;
  }
  return kind == Scale ? std::max(magnitude, smallest()) : std::copysign(magnitude, value);
}

} // namespace ops
