// Conversions and arithmetic against LLVM's software floats, and functions against `long double`.
#include "tests/cpu/program.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/Support/FormatVariadic.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <cstring>
#include <functional>
#include <random>

using llvm::APFloat;
using llvm::APInt;
using llvm::RoundingMode;
using tilec::test::Program;

namespace {

constexpr size_t tileSize = 32, sampleSize = 1 << 13;
using Sample = std::vector<uint64_t>;

struct Format {
  const char *name;
  const llvm::fltSemantics &semantics;
  unsigned bits;
  bool saturates = false;

  unsigned getPadding() const { return bits - APFloat::getSizeInBits(semantics); }
  APFloat decode(uint64_t word) const {
    return {semantics, APInt(64, word >> getPadding()).trunc(bits - getPadding())};
  }
  uint64_t encode(const APFloat &value) const {
    return value.bitcastToAPInt().getZExtValue() << getPadding();
  }
};

const Format f64{"f64", APFloat::IEEEdouble(), 64}, f32{"f32", APFloat::IEEEsingle(), 32},
    f16{"f16", APFloat::IEEEhalf(), 16}, bf16{"bf16", APFloat::BFloat(), 16};
const std::vector<Format> formats = {f64,
                                     f32,
                                     f16,
                                     bf16,
                                     {"tf32", APFloat::FloatTF32(), 32},
                                     {"f8E5M2", APFloat::Float8E5M2(), 8, true},
                                     {"f8E4M3FN", APFloat::Float8E4M3FN(), 8, true},
                                     {"f4E2M1FN", APFloat::Float4E2M1FN(), 4, true}};

struct Mode {
  const char *name;
  RoundingMode value;
};
const std::vector<Mode> ieeeModes = {{"nearest_even", RoundingMode::NearestTiesToEven},
                                     {"zero", RoundingMode::TowardZero},
                                     {"negative_inf", RoundingMode::TowardNegative},
                                     {"positive_inf", RoundingMode::TowardPositive}};

struct Type {
  std::string name;
  unsigned bits;
};

/// Applies `op`, which reads `%x0` and so on, to the low bits of each input.
Sample apply(const std::string &op, const Type &from, const Type &to,
             const std::vector<Sample> &inputs) {
  auto tile = [](const std::string &element) { return "tile<32x" + element + ">"; };
  auto resize = [&](const char *cast, const std::string &value, unsigned before, unsigned after) {
    return llvm::formatv("{0} {1} {2} : tile<32xi{3}> -> tile<32xi{4}>",
                         before == after ? "reshape" : cast, value,
                         before < after ? "unsigned" : "", before, after)
        .str();
  };
  const std::string tensor = llvm::formatv("tensor_view<{0}xi64, strides=[1]>", sampleSize);
  const std::string view = "partition_view<tile=(32), " + tensor + ">";
  std::string parameters, body = "%b:3 = get_tile_block_id : tile<i32>\n";
  for (size_t index = 0; index <= inputs.size(); ++index) {
    parameters += llvm::formatv("{0}%p{1}: tile<ptr<i64>>", index ? ", " : "", index);
    body += llvm::formatv(
        "%t{0} = make_tensor_view %p{0}, shape = [{1}], strides = [1] : {2}\n"
        "%v{0} = make_partition_view %t{0} : {3}\n"
        "%w{0}:2 = load_view_tko weak %v{0}[%b#0] : {3}, tile<i32> -> tile<32xi64>, token\n"
        "%n{0} = {4}\n%x{0} = bitcast %n{0} : tile<32xi{5}> -> {6}\n",
        index, sampleSize, tensor, view,
        resize("trunci", llvm::formatv("%w{0}#0", index), 64, from.bits), from.bits,
        tile(from.name));
  }
  body += llvm::formatv(
      "%y = {0} : {1}{2}\n%n = bitcast %y : {3} -> tile<32xi{4}>\n%w = {5}\n"
      "%s = store_view_tko weak %w, %v{6}[%b#0] : tile<32xi64>, {7}, tile<i32> -> token\n",
      op, tile(from.name), from.name == to.name ? "" : " -> " + tile(to.name), tile(to.name),
      to.bits, resize("exti", "%n", to.bits, 64), inputs.size(), view);
  Sample result(sampleSize);
  llvm::SmallVector<const void *> pointers;
  for (const Sample &input : inputs)
    pointers.push_back(input.data());
  pointers.push_back(result.data());
  // The two kinds of code take turns.
  static unsigned turn = 0;
  const Program program("entry @op(" + parameters + ") {\n" + body + "}",
                        ++turn % 3 ? Program::Mode::Native : Program::Mode::Portable);
  REQUIRE(program.entries.size() == 1);
  REQUIRE(program.run("op", pointers, {sampleSize / tileSize, 1, 1}) == TILEC_OK);
  return result;
}

Type typeOf(const Format &format) { return {format.name, format.bits}; }

/// Special values, any bits, moderate values, and values with few bits, which make ties.
Sample makeSample(const Format &format, unsigned seed) {
  std::mt19937_64 random(seed);
  const double specials[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1, -1, 448, 464, 65504, 65520};
  Sample sample;
  while (sample.size() < sampleSize) {
    uint64_t word = random() >> (64 - format.bits) >> format.getPadding() << format.getPadding();
    if (const unsigned kind = random() % 8; kind < 6 && format.bits > 8) {
      const int digits = kind < 3 ? 53 : 1 + random() % 26, range = kind % 2 ? 150 : 20;
      const double fraction = std::ldexp(double(random() >> (64 - digits)), -digits);
      APFloat value(kind == 0 ? specials[random() % std::size(specials)]
                              : std::ldexp(random() % 2 ? fraction : -fraction,
                                           int(random() % (2UL * range)) - range));
      bool isInexact = false;
      value.convert(format.semantics, RoundingMode::NearestTiesToEven, &isInexact);
      word = format.encode(value);
    }
    sample.push_back(word);
  }
  return sample;
}

/// Ties of every size, and their neighbours.
Sample makeIntegers(unsigned seed) {
  std::mt19937_64 random(seed);
  Sample sample(sampleSize);
  for (uint64_t &word : sample) {
    const uint64_t digits = random(), choice = random();
    word = (digits >> choice % 64 << choice / 64 % 64) + choice / 4096 % 3 - 1;
  }
  return sample;
}

void expectEach(const Format &format, const Sample &results, const Sample &inputs,
                const std::function<APFloat(size_t)> &reference) {
  for (size_t index = 0; index < sampleSize; ++index) {
    const APFloat expected = reference(index);
    if (expected.isNaN() ? !format.decode(results[index]).isNaN()
                         : results[index] != format.encode(expected))
      FAIL(std::hex << "0x" << inputs[index] << " gives 0x" << results[index] << ", not 0x"
                    << format.encode(expected));
  }
  SUCCEED();
}

APFloat convert(APFloat value, const Format &to, RoundingMode mode) {
  bool isInexact = false;
  value.convert(APFloat::IEEEquad(), mode, &isInexact);
  if (to.saturates) {
    APFloat largest = APFloat::getLargest(to.semantics);
    largest.convert(APFloat::IEEEquad(), mode, &isInexact);
    if (abs(value) > largest)
      value = APFloat::copySign(largest, value);
    if (value.isNaN() && !APFloat::semanticsHasNaN(to.semantics))
      value = largest;
  }
  value.convert(to.semantics, mode, &isInexact);
  return value;
}

} // namespace

TEST_CASE("floats convert with one rounding") {
  std::vector<Mode> modes = ieeeModes;
  modes.push_back({"nearest_away", RoundingMode::NearestTiesToAway});
  for (const Format &from : formats)
    for (const Format &to : formats) {
      const bool fromWide = &from.semantics == &f32.semantics || from.bits == 64;
      if (&from == &to || (!fromWide && to.bits != 16 && to.bits != 64))
        continue;
      const Sample inputs = makeSample(from, 1);
      for (const Mode &mode : llvm::ArrayRef(modes).take_front(fromWide ? 5 : 1)) {
        INFO(from.name << " to " << to.name << ", " << mode.name);
        const std::string op = llvm::formatv("ftof %x0 rounding<{0}>", mode.name);
        expectEach(to, apply(op, typeOf(from), typeOf(to), {inputs}), inputs, [&](size_t index) {
          return convert(from.decode(inputs[index]), to, mode.value);
        });
      }
    }
}

TEST_CASE("integers convert with one rounding") {
  const Sample inputs = makeIntegers(2);
  for (const unsigned bits : {32, 64})
    for (const Format &to : {f64, f32, bf16})
      for (const Mode &mode : ieeeModes)
        for (const bool isSigned : {false, true}) {
          const std::string op = llvm::formatv("itof %x0 {0} rounding<{1}>",
                                               isSigned ? "signed" : "unsigned", mode.name);
          INFO(op << " from " << bits << " bits to " << to.name);
          const Sample results =
              apply(op, {"i" + std::to_string(bits), bits}, typeOf(to), {inputs});
          expectEach(to, results, inputs, [&](size_t index) {
            APFloat value(to.semantics);
            value.convertFromAPInt(APInt(64, inputs[index]).trunc(bits), isSigned, mode.value);
            return value;
          });
        }
}

TEST_CASE("floats saturate as integers") {
  for (const Format &from : {f64, f32, f16})
    for (const unsigned bits : {4, 32, 64})
      for (const bool isSigned : {false, true}) {
        const Sample inputs = makeSample(from, 3);
        Sample expected;
        for (const uint64_t input : inputs) {
          llvm::APSInt integer(bits, !isSigned);
          bool isExact = false;
          from.decode(input).convertToInteger(integer, RoundingMode::TowardZero, &isExact);
          expected.push_back(integer.getZExtValue());
        }
        INFO(from.name << " to " << bits << " bits");
        CHECK(bool(apply(isSigned ? "ftoi %x0 signed" : "ftoi %x0 unsigned", typeOf(from),
                         {"i" + std::to_string(bits), bits}, {inputs}) == expected));
      }
}

TEST_CASE("arithmetic rounds once, in every mode") {
  for (const Format &format : {f64, f32, f16, bf16}) {
    const std::vector<Sample> x = {makeSample(format, 4), makeSample(format, 5),
                                   makeSample(format, 6)};
    auto check = [&](const std::string &op, auto reference) {
      INFO(op << " on " << format.name);
      expectEach(format, apply(op, typeOf(format), typeOf(format), x), x[0], [&](size_t index) {
        APFloat value = format.decode(x[0][index]);
        const APFloat second = format.decode(x[1][index]), third = format.decode(x[2][index]);
        reference(value, second, third);
        return value;
      });
    };
    for (const Mode &mode : ieeeModes) {
      const std::string how = llvm::formatv(" rounding<{0}>", mode.name);
      const RoundingMode way = mode.value;
      check("addf %x0, %x1" + how, [&](APFloat &a, auto &b, auto &) { a.add(b, way); });
      check("subf %x0, %x1" + how, [&](APFloat &a, auto &b, auto &) { a.subtract(b, way); });
      check("mulf %x0, %x1" + how, [&](APFloat &a, auto &b, auto &) { a.multiply(b, way); });
      check("divf %x0, %x1" + how, [&](APFloat &a, auto &b, auto &) { a.divide(b, way); });
      check("fma %x0, %x1, %x2" + how,
            [&](APFloat &a, auto &b, auto &c) { a.fusedMultiplyAdd(b, c, way); });
    }
    check("remf %x0, %x1", [](APFloat &a, auto &b, auto &) { a.mod(b); });
    check("maxf %x0, %x1", [](APFloat &a, auto &b, auto &) { a = maximumnum(a, b); });
    check("minf %x0, %x1 propagate_nan", [](APFloat &a, auto &b, auto &) { a = minimum(a, b); });
  }
}

TEST_CASE("the inline functions of f32 are within two units in the last place") {
  const std::pair<std::string, long double (*)(long double)> functions[] = {
      {"exp", expl}, {"exp2", exp2l}, {"log", logl}, {"log2", log2l}, {"tanh", tanhl}};
  for (const auto &[name, reference] : functions)
    for (const unsigned seed : {7, 8, 9}) {
      const Sample inputs = makeSample(f32, seed);
      const Sample results = apply(name + " %x0", typeOf(f32), typeOf(f32), {inputs});
      for (size_t index = 0; index < sampleSize; ++index) {
        const float x = f32.decode(inputs[index]).convertToFloat();
        const float result = f32.decode(results[index]).convertToFloat();
        const long double exact = reference(x);
        const float rounded = exact,
                    unit = std::nextafter(std::abs(rounded), INFINITY) - std::abs(rounded);
        if (std::isnan(rounded) ? !std::isnan(result)
                                : result != rounded && !(std::abs(result - exact) <= 2 * unit))
          FAIL(name << std::hexfloat << '(' << x << ") is " << result << ", not " << rounded);
      }
    }
}
