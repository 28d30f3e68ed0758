// The element types, from their definitions. Nothing here comes from the compiler.
#pragma once

#include <cfenv>
#include <cstdint>
#include <string>
#include <vector>

namespace ops {

/// Holds every value of every element type exactly.
using Real = long double;
using Int = __int128;

/// Beside the four of <cfenv>: to the nearest, with ties away from zero.
inline constexpr int nearestAway = -1;

struct Type {
  enum Kind : uint8_t { Bool, Signed, Unsigned, Float, Scale };
  /// What the largest exponent holds.
  enum Top : uint8_t { InfinityAndNans, NumbersAndOneNan, Numbers };

  std::string name;
  Kind kind;
  int bits; // in memory
  int exponentBits = 0;
  int fractionBits = 0;
  Top top = InfinityAndNans;

  bool isFloat() const { return kind >= Float; }
  Real largest() const;
  Real smallest() const;
  Real smallestNormal() const;
  /// The gap between neighbouring values at `value`.
  Real unit(Real value) const;

  Real decode(uint64_t pattern) const;
  /// `value` is one of the type's.
  uint64_t encode(Real value) const;
  Real wrap(Int value) const;
  /// Floats of 8 bits or fewer saturate. So do integers, which round towards zero, with NaN as 0.
  Real round(Real value, int mode = FE_TONEAREST) const;
};

const std::vector<Type> &allTypes();
const Type &typeNamed(const std::string &name);

} // namespace ops
