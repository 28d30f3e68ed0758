// Tensors of every layout and of the largest sizes, through the fast variant and the plain one.
#include "layouts.tile.h"
#include "tests/gpu/device.h"

#include <cstring>

using tilec::Tensor;

namespace {

/// A matrix inside a buffer.
struct Layout {
  const char *name;
  int64_t rows, columns, rowStride, columnStride, offset;

  size_t at(int64_t row, int64_t column) const {
    return offset + row * rowStride + column * columnStride;
  }
  size_t bufferSize() const { return at(rows, columns) + 1; }
  Tensor<float, 2> in(const Buffer<float> &buffer) const {
    return {buffer.device + offset, {rows, columns}, {rowStride, columnStride}};
  }
};

std::vector<Layout> layoutsOf(int64_t rows, int64_t columns) {
  return {{"dense", rows, columns, columns, 1, 0},
          {"sliced", rows, columns, columns + 12, 1, 4 * (columns + 12) + 8},
          {"misaligned", rows, columns, columns, 1, 1},
          {"transposed", rows, columns, 1, rows, 0},
          {"every other column", rows, columns, 2 * columns, 2, 0}};
}

/// The last two are empty. With 4 dividing the columns, dense and sliced tensors are aligned.
auto shapes() {
  return Catch::Generators::table<int64_t, int64_t>(
      {{64, 96}, {44, 52}, {37, 53}, {1, 1}, {0, 8}, {8, 0}});
}

/// Device memory that is never copied whole.
struct Bytes {
  explicit Bytes(size_t size) { driver("cuMemAlloc_v2", &device, size); }
  ~Bytes() { tryDriver("cuMemFree_v2", device); }
  Bytes(const Bytes &) = delete;
  Bytes &operator=(const Bytes &) = delete;

  uint8_t *device = nullptr;
};

/// The pattern's period is odd, so an address that wrapped at a power of two would show.
void requireLargeCopy(int64_t rows, int64_t columns, size_t offset) {
  const size_t size = rows * columns, period = (64 << 20) + 1;
  const Bytes from(size + offset), to(size);
  std::vector<uint8_t> pattern(period), read(period);
  std::ranges::generate(pattern, std::mt19937(Catch::rngSeed()));
  for (size_t start = 0; start < size; start += period)
    driver("cuMemcpyHtoD_v2", from.device + offset + start, pattern.data(),
           std::min(period, size - start));
  driver("cuMemsetD8_v2", to.device, uint8_t(0), size);
  REQUIRE_LAUNCH(layouts::copy(nullptr, Tensor(to.device, {rows, columns}),
                               Tensor(from.device + offset, {rows, columns})));
  for (size_t start = 0; start < size; start += period) {
    const size_t length = std::min(period, size - start);
    driver("cuMemcpyDtoH_v2", read.data(), to.device + start, length);
    CAPTURE(start);
    REQUIRE(std::memcmp(read.data(), pattern.data(), length) == 0);
  }
}

} // namespace

TEST_CASE("every layout of inputs and output gives the same sum") {
  const auto [rows, columns] = GENERATE(shapes());
  std::vector<Layout> inputs = layoutsOf(rows, columns);
  inputs.push_back({"one row repeated", rows, columns, 0, 1, 0});
  inputs.push_back({"one column repeated", rows, columns, 1, 0, 0});
  for (const Layout &output : layoutsOf(rows, columns))
    for (const Layout &input : inputs) {
      CAPTURE(rows, columns, output.name, input.name);
      const Layout &dense = inputs.front();
      auto out = Buffer<float>::poisoned(output.bufferSize());
      auto x = Buffer<float>::random(input.bufferSize());
      auto y = Buffer<float>::random(dense.bufferSize());
      REQUIRE_LAUNCH(layouts::combine(nullptr, output.in(out), input.in(x), dense.in(y)));
      std::vector<double> expected(output.bufferSize(), NAN);
      for (int64_t row = 0; row < rows; ++row)
        for (int64_t column = 0; column < columns; ++column)
          expected[output.at(row, column)] =
              x[input.at(row, column)] + 2 * y[dense.at(row, column)];
      requireClose(out, expected, 1e-6, 0);
    }
}

TEST_CASE("a transposed load and a split loop read every layout") {
  const auto [rows, columns] = GENERATE(shapes());
  for (const Layout &input : layoutsOf(rows, columns)) {
    CAPTURE(rows, columns, input.name);
    auto x = Buffer<float>::random(input.bufferSize());
    auto turned = Buffer<float>::poisoned(rows * columns + 1);
    auto sums = Buffer<float>::poisoned(rows + 1);
    REQUIRE_LAUNCH(
        layouts::transpose(nullptr, Tensor(turned.device, {columns, rows}), input.in(x)));
    REQUIRE_LAUNCH(layouts::lower_sums(nullptr, Tensor(sums.device, {rows}), input.in(x)));
    std::vector<double> expectedTurned(rows * columns + 1, NAN), expectedSums(rows + 1, 0);
    expectedSums.back() = NAN;
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t column = 0; column < columns; ++column) {
        expectedTurned[column * rows + row] = x[input.at(row, column)];
        expectedSums[row] += column <= row ? x[input.at(row, column)] : 0;
      }
    requireClose(turned, expectedTurned, 0, 0);
    requireClose(sums, expectedSums, 0, 1e-4);
  }
}

TEST_CASE("an output that overlaps itself or an input is refused") {
  auto out = Buffer<float>::random(1024);
  auto x = Buffer<float>::random(512);
  const Tensor input(x.device, {16, 32});
  CHECK(layouts::combine(nullptr, Tensor(out.device, {16, 32}, {0, 1}), input, input).code() ==
        TILEC_OVERLAP);
  CHECK(layouts::combine(nullptr, Tensor(out.device, {16, 32}), input,
                         Tensor(out.device + 511, {16, 32}))
            .code() == TILEC_OVERLAP);
  CHECK(out.read() == out.host);
}

TEST_CASE("more than five billion elements are copied", "[large]") {
  SECTION("aligned") { requireLargeCopy(40960, 128256, 0); }
  SECTION("misaligned and ragged") { requireLargeCopy(40961, 128257, 1); }
}

TEST_CASE("the last tile of the longest vector is found", "[large]") {
  const int64_t length = GENERATE(INT32_MAX, INT32_MAX - 15);
  const Bytes x(length);
  const std::vector<uint8_t> end = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  driver("cuMemcpyHtoD_v2", x.device + length - 16, end.data(), end.size());
  const Buffer<uint8_t> out(std::vector<uint8_t>(16, 99));
  REQUIRE_LAUNCH(layouts::last_tile(nullptr, Tensor(out.device, {16}), Tensor(x.device, {length})));
  std::vector<uint8_t> expected(end.begin() + (16 - length % 16) % 16, end.end());
  expected.resize(16);
  CHECK(out.read() == expected);
}
