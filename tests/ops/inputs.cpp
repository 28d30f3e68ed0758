// The values that the cases are given.
#include "tests/ops/kernels.h"

#include <random>
#include <stdexcept>

namespace ops {
namespace {

constexpr int edgeCount = 32;

std::vector<Real> edgeValues(const Type &type) {
  const Real most = type.largest(), least = type.smallest(), half = std::floor(most / 2);
  if (!type.isFloat())
    return {0,   1,   2,    3,    7,        8,        15,    16,        31,    32,        63,
            64,  100, 127,  128,  200,      -1,       -2,    -3,        -7,    -8,        -64,
            255, 256, most, half, most - 1, half + 1, least, least + 1, 65535, 0x55555555};
  const Real tiny = type.unit(0), normal = type.smallestNormal(), step = type.unit(1);
  return {0,
          -0.0,
          INFINITY,
          -INFINITY,
          NAN,
          most,
          least,
          tiny,
          -tiny,
          normal,
          tiny - normal,
          1,
          -1,
          1 + step,
          1 - step / 2,
          step / 2,
          0.5,
          -0.5,
          1.5,
          2,
          2.5,
          -2.5,
          3,
          -7,
          1 / 3.0L,
          0.1L,
          10,
          -20,
          80,
          200,
          -100,
          std::sqrt(most)};
}

class Generator {
public:
  explicit Generator(const Type &type) : type(type), edges(edgeValues(type)) {
    if (edges.size() != edgeCount)
      throw std::logic_error("the pairs of edge values must fill four blocks");
  }

  Real small() {
    return fit(type.smallest() < 0 ? below(7) - 3 : below(type.kind == Type::Bool ? 2 : 4));
  }

  /// `operand` is 0 for `a`, 1 for `b` and 2 for `c`.
  Real varied(int block, int operand, int i) {
    const int pair = block * tileSize + i;
    const int edge[] = {pair / edgeCount, pair, pair / edgeCount * 5 + pair * 3};
    if (pair < edgeCount * edgeCount)
      return fit(edges[edge[operand] % edgeCount]);
    if (type.kind == Type::Bool)
      return below(2);
    if (block == 4) // for 8 bits, every pattern
      return fit(type.decode(type.bits == 8 && operand == 0 ? i : engine()));
    if (block == 5)
      return fit(std::ldexp(Real(int64_t(engine())), type.isFloat() ? -60 : -56));
    const Real value = fit(block == 6 ? tie() : limit());
    const Real near = std::isfinite(value) ? value + (below(3) - 1) * type.unit(value) : value;
    return fit(below(2) ? near : -near);
  }

private:
  int below(int count) { return int(engine() % count); }

  Real fit(Real value) const {
    if (!type.isFloat())
      return type.wrap(Int(value));
    return std::isinf(value) && type.top == Type::InfinityAndNans ? value : type.round(value);
  }

  /// Half way between two values of a narrower float. Its neighbours catch rounding twice.
  Real tie() {
    constexpr int precisions[] = {2, 3, 4, 8, 11, 24, 53};
    const int precision = precisions[below(std::size(precisions))];
    const Real significand =
        Real(engine() >> (64 - precision) | uint64_t{1} << (precision - 1)) + 0.5L;
    return std::ldexp(significand,
                      1 - precision + (type.isFloat() ? below(44) - 27 : below(type.bits)));
  }

  /// Where some type overflows, or underflows.
  Real limit() {
    const Type &other = allTypes()[below(int(allTypes().size()))];
    const Real most = other.largest();
    if (other.isFloat() && type.isFloat() && below(2))
      return other.unit(0) * below(4) / 2;
    const Real value = most + other.unit(most) * below(3) / 2;
    return type.isFloat() ? value : std::min(value, type.largest());
  }

  const Type &type;
  const std::vector<Real> edges;
  std::mt19937_64 engine{1}; // NOLINT(bugprone-random-generator-seed): a failure must repeat
};

} // namespace

std::vector<Real> makeInputs(const Type &type, Inputs kind) {
  Generator generator(type);
  std::vector<Real> inputs;
  for (int index = 0; index < blockCount * 3 * tileSize; ++index) {
    const int tile = index / tileSize, operand = tile % 3;
    Real value = kind == Inputs::Small ? generator.small()
                                       : generator.varied(tile / 3, operand, index % tileSize);
    if (kind == Inputs::Divisors && operand == 1 &&
        (value == 0 || (value == -1 && inputs[index - tileSize] == type.smallest())))
      value = 5;
    inputs.push_back(value);
  }
  return inputs;
}

} // namespace ops
