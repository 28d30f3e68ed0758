// Cases for the ops that work element by element.
#include "tests/ops/cases.h"

namespace ops {
namespace {

using UInt = unsigned __int128;

Int floorDivide(Int a, Int b) { return a / b - (a % b != 0 && (a < 0) != (b < 0)); }

/// A NaN is ignored, and 0 is above -0.
Real larger(Real a, Real b) { return a == b ? (std::signbit(a) ? b : a) : std::fmax(a, b); }
Real smaller(Real a, Real b) { return -larger(-a, -b); }

void addIntegerCases() {
  add(integers + Names{"usize"}, "a + b", INT(a + b));
  add(integers, "a - b", INT(a - b));
  add(integers, "a * b", INT(UInt(a) * UInt(b)));
  add(signedIntegers, "-a", INT(-a));
  add(integers, "absi(a)", INT(a < 0 ? -a : a));
  add(integers, "mulhii(a, b)", INT(UInt(a) * UInt(b) >> at.type.bits));
  add(integers, "max_tile(a, b)", INT(std::max(a, b)));
  add(integers, "min_tile(a, b)", INT(std::min(a, b)));
  // A shift takes the low bits of its count.
  add(integers, "a << b", INT(UInt(a) << (b & (at.type.bits - 1))));
  add(integers, "a >> b", INT(a >> (b & (at.type.bits - 1))));
  add(integers + Names{"bool"}, "a & b", INT(a & b));
  add(integers + Names{"bool"}, "a | b", INT(a | b));
  add(integers + Names{"bool"}, "a ^ b", INT(a ^ b));
  add(integers, "!a", INT(~a));
  add({"bool"}, "!a", INT(!a));

  const Options dividing{.inputs = Inputs::Divisors};
  add(integers + Names{"usize"}, "a / b", INT(a / b), dividing);
  add(integers, "a % b", INT(a % b), dividing);
  add(integers, "divi(a, b, rounding::NegativeInf)", INT(floorDivide(a, b)), dividing);
  add(integers, "divi(a, b, rounding::PositiveInf)", INT(-floorDivide(-a, b)), dividing);
  add(integers, "a / 8 + a % 3", INT(a / 8 + a % 3), dividing);
}

void addComparisonCases() {
  const Options mask{.result = "bool"};
  const std::tuple<std::string, std::string, Reference> comparisons[] = {
      {"==", "Equal", REAL(a == b)},     {"!=", "NotEqual", REAL(a != b)},
      {"<", "LessThan", REAL(a < b)},    {"<=", "LessThanOrEqual", REAL(a <= b)},
      {">", "GreaterThan", REAL(a > b)}, {">=", "GreaterThanOrEqual", REAL(a >= b)}};
  for (const auto &[sign, name, comparison] : comparisons) {
    const Reference holds = comparison;
    const std::string call = "cmpf(a, b, predicate::" + name + ", cmp_ordering::";
    add(integers + floats + Names{"bool"}, "a " + sign + " b", holds, mask);
    add({"f32"}, call + "Ordered)", REAL(!std::isunordered(a, b) && holds(at)), mask);
    add({"f16", "f32"}, call + "Unordered)", REAL(std::isunordered(a, b) || holds(at)), mask);
  }
  add(floats, "a != a", REAL(std::isnan(a)), mask);
  add(storageFloats, "a.cast::<f32>() != a.cast::<f32>()", REAL(std::isnan(a)), mask);
  add(everyType, "select(i % 3 == 0, a, b)", REAL(at.i % 3 == 0 ? a : b));
}

void addRoundedCases() {
  const std::pair<std::string, Reference> operations[] = {{"addf(a, b", REAL(a + b)},
                                                          {"subf(a, b", REAL(a - b)},
                                                          {"mulf(a, b", REAL(a * b)},
                                                          {"divf(a, b", REAL(a / b)},
                                                          {"fma(a, b, c", REAL(std::fma(a, b, c))},
                                                          {"sqrt(a", REAL(std::sqrt(a))}};
  for (const auto &[call, exact] : operations) {
    for (const auto &[marker, mode] : roundingModes)
      add(floats, call + ", " + marker + ", ftz::Disabled)", exact, {.rounding = mode});
    add({"f32"}, call + ", rounding::NearestEven, ftz::Enabled)", exact, {.flushes = true});
    add({"f32"}, call + ", rounding::PositiveInf, ftz::Enabled)", exact,
        {.rounding = FE_UPWARD, .flushes = true});
  }
}

void addExactFloatCases() {
  add(floats, "-a", REAL(-a));
  add(floats, "absf(a)", REAL(std::abs(a)));
  add(floats, "ceil(a)", REAL(std::ceil(a)));
  add(floats, "floor(a)", REAL(std::floor(a)));
  add(floats, "a % b", REAL(std::fmod(a, b)));
  add(floats, "max_tile(a, b)", REAL(larger(a, b)));
  add(floats, "min_tile(a, b)", REAL(smaller(a, b)));
  add(floats, "maxf(a, b, nan::Enabled, ftz::Disabled)",
      REAL(std::isunordered(a, b) ? NAN : larger(a, b)));
  add(floats, "minf(a, b, nan::Enabled, ftz::Disabled)",
      REAL(std::isunordered(a, b) ? NAN : smaller(a, b)));
  add({"f32"}, "maxf(a, b, nan::Disabled, ftz::Enabled)", REAL(larger(a, b)), {.flushes = true});
  add({"f32"}, "minf(a, b, nan::Disabled, ftz::Enabled)", REAL(smaller(a, b)), {.flushes = true});
}

void addApproximateCases() {
  add(floats, "sin(a)", REAL(std::sin(a)), {.ulps = 2});
  add(floats, "cos(a)", REAL(std::cos(a)), {.ulps = 2});
  add(floats, "tan(a)", REAL(std::tan(a)), {.ulps = 4});
  add(floats, "sinh(a)", REAL(std::sinh(a)), {.ulps = 3});
  add(floats, "cosh(a)", REAL(std::cosh(a)), {.ulps = 2});
  add(floats, "tanh(a)", REAL(std::tanh(a)), {.ulps = 2});
  add(floats, "exp(a)", REAL(std::exp(a)), {.ulps = 2});
  add(floats, "exp2(a, ftz::Disabled)", REAL(std::exp2(a)), {.ulps = 2});
  add(floats, "log(a)", REAL(std::log(a)), {.ulps = 2});
  add(floats, "log2(a)", REAL(std::log2(a)), {.ulps = 2});
  add(floats, "rsqrt(a, ftz::Disabled)", REAL(1 / std::sqrt(a)), {.ulps = 2});
  add(floats, "atan2(a, b)", REAL(std::atan2(a, b)), {.ulps = 3});
  add(floats, "pow(a, b)", REAL(std::pow(a, b)), {.ulps = 4});
  add(floats, "fpowi(a, i % 8 - 3)", REAL(std::pow(a, at.i % 8 - 3)),
      {.ulps = 4,
       .where = REAL(!(std::abs(std::log2(std::abs(a))) > 3) || a == 0 || std::isinf(a))});

  const Names f32 = {"f32"};
  const Reference isPlainDivisor = REAL(std::abs(b) >= 0x1p-126 && std::abs(b) <= 0x1p126);
  add(f32, "exp2(a, ftz::Enabled)", REAL(std::exp2(a)), {.flushes = true, .ulps = 2});
  add(f32, "rsqrt(a, ftz::Enabled)", REAL(1 / std::sqrt(a)), {.flushes = true, .ulps = 2});
  add(f32, "sqrt(a, rounding::Approx, ftz::Disabled)", REAL(std::sqrt(a)), {.ulps = 2});
  add(f32, "divf(a, b, rounding::Full, ftz::Disabled)", REAL(a / b), {.ulps = 2});
  add(f32, "divf(a, b, rounding::Approx, ftz::Disabled)", REAL(a / b),
      {.ulps = 2, .where = isPlainDivisor});
  add(f32, "true_div(a, b)", REAL(a / b), {.flushes = true, .ulps = 2, .where = isPlainDivisor});
  add(f32, "exp_with_rounding(a, rounding::Approx)", REAL(std::exp(a)),
      {.ulps = 16, .where = REAL(!(std::abs(a) > 10))});
  add(f32, "tanh_with_rounding(a, rounding::Approx)", REAL(std::tanh(a)), {.absolute = 0x1p-11});
}

/// Numbers that other tile compilers got wrong, as scalars, folded and at run time.
void addScalarCases() {
  for (const std::string zero : {"0", "zero"}) {
    const std::string u8 = "let (p, q) = ((" + zero + " + 200) as u8, (" + zero + " + 3) as u8); ";
    add({"i32"}, "spread((" + zero + " - 7) / 2)", INT(-3));
    add({"i32"}, "spread((" + zero + " - 7) % 2)", INT(-1));
    add({"i32"}, "mulhii(spread(" + zero + " - 1), spread(1))", INT(-1));
    add({"u8"}, u8 + "spread(p / q)", INT(66));
    add({"u8"}, u8 + "spread(p % q)", INT(2));
    add({"u8"}, u8 + "spread(max(p, q))", INT(200));
    add({"u8"}, u8 + "spread(p > q)", INT(true), {.result = "bool"});
    add(floats, "let n = (" + zero + " as f32 / 0.0) as E; spread(n != n)", REAL(true),
        {.result = "bool"});
    const std::string f8 = "spread((" + zero + " as f32 + ";
    add({"f8e4m3fn"}, f8 + "1.0625) as E)", REAL(1));
    add({"f8e4m3fn"}, f8 + "1.1875) as E)", REAL(1.25));
    add({"f8e4m3fn"}, f8 + "0.003) as E)", REAL(0x1p-8));
    add({"f8e4m3fn"}, f8 + "1000.0) as E)", REAL(448));
  }
}

} // namespace

void addArithmeticCases() {
  addIntegerCases();
  addComparisonCases();
  addRoundedCases();
  addExactFloatCases();
  addApproximateCases();
  addScalarCases();
}

} // namespace ops
