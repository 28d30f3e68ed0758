// The conversions of tilec.h's small floats, against LLVM's software floats.
#include "runtime/tilec.h"

#include "llvm/ADT/APFloat.h"

#include <catch2/catch.hpp>
#include <cmath>

using llvm::APFloat;

namespace {

/// Tries every value, the midpoint to the next, and the doubles on either side of that midpoint.
template <typename T>
void checkAgainst(const llvm::fltSemantics &format, bool saturates) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) == sizeof(T::bits));
  const unsigned width = APFloat::getSizeInBits(format);
  const unsigned shift = 8 * sizeof(T) - width;
  bool losesInformation = false;
  const auto converted = [&](APFloat value, const llvm::fltSemantics &to) {
    value.convert(to, APFloat::rmNearestTiesToEven, &losesInformation);
    return value;
  };
  const auto roundsRight = [&](double value) {
    APFloat expected = converted(APFloat(value), format);
    if (saturates && !expected.isFinite())
      expected = APFloat::getLargest(format, value < 0);
    return T(value).bits == expected.bitcastToAPInt().getZExtValue() << shift;
  };
  double previous = 0;
  std::vector<uint32_t> wrong;
  for (uint32_t pattern = 0; pattern < 1U << width; ++pattern) {
    const double value =
        converted(APFloat(format, llvm::APInt(width, pattern)), APFloat::IEEEdouble())
            .convertToDouble();
    T stored;
    stored.bits = pattern << shift;
    const float widened = stored;
    if (std::isnan(value)) {
      if (!std::isnan(widened) || !std::isnan(static_cast<float>(T(value))))
        wrong.push_back(pattern);
      continue;
    }
    bool isRight =
        widened == value && std::signbit(widened) == std::signbit(value) && roundsRight(value);
    const double half = std::isfinite(value) ? (value - previous) / 2 : 0;
    for (double middle : {value - half, value + half})
      isRight = isRight && roundsRight(middle) && roundsRight(std::nextafter(middle, 0)) &&
                roundsRight(std::nextafter(middle, 2 * middle));
    if (!isRight)
      wrong.push_back(pattern);
    previous = std::isfinite(value) ? value : 0;
  }
  CAPTURE(width, wrong);
  CHECK(wrong.empty());
  for (double extreme : {1e300, -1e300, 1e-300, 5e-324, HUGE_VAL})
    CHECK(roundsRight(extreme));
}

} // namespace

TEST_CASE("small floats widen exactly and round to nearest, ties to even") {
  checkAgainst<tilec::f16>(APFloat::IEEEhalf(), false);
  checkAgainst<tilec::bf16>(APFloat::BFloat(), false);
  checkAgainst<tilec::tf32>(APFloat::FloatTF32(), false);
  checkAgainst<tilec::f8e4m3fn>(APFloat::Float8E4M3FN(), true);
  checkAgainst<tilec::f8e5m2>(APFloat::Float8E5M2(), true);
}
