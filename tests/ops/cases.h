// How to write a case of the table.
//
// A case is an expression of the language, and a reference that gives each element of its value:
//
//     add(integers, "a + b", INT(a + b));
//     add(floats, "exp(a)", REAL(std::exp(a)), {.ulps = 2});
//
// The expression is the body of an `unsafe` block, which sees these names:
//
//     E         the element type
//     a, b, c   tiles of 256 inputs. Each block of the grid has different ones
//     i         0 to 255, as a tile of `i32`
//     zero      an `i32` that is 0, though the compiler cannot know it
//     cell      points to the case's own 256 elements of memory, which start as `a`
//     cells     points to each of them
//     x         the tensor of all inputs
//     square(t), flat(t), matrix(cell, rows, columns) and the others of `prelude` in kernels.cpp
#pragma once

#include "tests/ops/numbers.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace ops {

inline constexpr int tileSize = 256;
inline constexpr int blockCount = 8;

/// What a reference sees, as `at`, beside the element's own `a`, `b` and `c`.
struct Place {
  const Type &type;
  const Type &result;
  const Real *a, *b, *c; // the block's
  int block;
  int i;

  /// In the tile as a square of 16 by 16.
  int row() const { return i / 16; }
  int column() const { return i % 16; }
};

using Reference = std::function<Real(const Place &)>;

#define OPS_REFERENCE(Number, ...)                                                                 \
  [=](const Place &at) -> Real {                                                                   \
    [[maybe_unused]] const auto a = Number(at.a[at.i]), b = Number(at.b[at.i]),                    \
                                c = Number(at.c[at.i]);                                            \
    return __VA_ARGS__;                                                                            \
  }
/// The exact value, which is then rounded once to the result's type.
#define REAL(...) OPS_REFERENCE(Real, __VA_ARGS__)
/// Arithmetic on 128 bits, which then wraps to the result's type.
#define INT(...) OPS_REFERENCE(Int, at.result.wrap(__VA_ARGS__))

enum class Inputs : uint8_t {
  Edges,    // every pair of 32 edge values; then random bits, plain numbers, ties and limits
  Divisors, // the same, but `a / b` always has a value
  Small,    // whole numbers from -3 to 3, whose sums and products are exact in any order
};

struct Options {
  /// The type of the value, if it is not `E`.
  std::string result;
  Inputs inputs = Inputs::Edges;
  int rounding = FE_TONEAREST;
  /// Subnormal inputs and results count as zero. So may a result that rounds up to a normal one.
  bool flushes = false;
  /// How far the value may be from the exact one: units in the last place, plus a distance. With
  /// neither, it must be the rounded value, down to the sign of a zero. All NaNs count as one.
  double ulps = 0;
  double absolute = 0;
  /// The elements whose value is defined, if not all are.
  Reference where;
  /// What `cells` hold afterwards, if not `a`.
  Reference memory;
  /// The oldest GPU that has the case's ops and types, if Hopper does not.
  std::string needs;
  /// Cases share a kernel only if they share this.
  std::string group;
};

struct Case {
  const Type *type;
  std::string source;
  Reference reference; // null if the source has no value
  Options options;

  const Type &result() const { return options.result.empty() ? *type : typeNamed(options.result); }
};

using Names = std::vector<std::string>;
Names operator+(Names left, const Names &right);

inline const Names signedIntegers = {"i8", "i16", "i32", "i64"};
inline const Names integers = signedIntegers + Names{"u8", "u16", "u32", "u64"};
inline const Names floats = {"f16", "bf16", "f32", "f64"};
inline const Names storageFloats = {"tf32", "f8e4m3fn", "f8e5m2"};
inline const Names everyType = integers + floats + storageFloats + Names{"bool", "usize"};

struct Mode {
  std::string marker;
  int rounding;
};
inline const Mode roundingModes[] = {{"rounding::NearestEven", FE_TONEAREST},
                                     {"rounding::Zero", FE_TOWARDZERO},
                                     {"rounding::NegativeInf", FE_DOWNWARD},
                                     {"rounding::PositiveInf", FE_UPWARD}};

/// Adds a case for each of `types`.
void add(const Names &types, const std::string &source, const Reference &reference,
         const Options &options = {});

void addArithmeticCases();
void addConversionCases();
void addMemoryCases();
void addTileCases();

} // namespace ops
