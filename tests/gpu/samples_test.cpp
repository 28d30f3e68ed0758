// Each sample, through its generated header, against a plain loop in double precision. The sizes
// take both variants, and whole and partial tiles.
#include "attention.tile.h"
#include "gemm.tile.h"
#include "rms_norm.tile.h"
#include "saxpy.tile.h"
#include "softmax.tile.h"
#include "tests/gpu/device.h"

using tilec::bf16;
using tilec::Tensor;

namespace {

/// Rounding to bf16 moves a value by up to 2^-8 of itself.
constexpr double bf16Error = 0x1p-8 * 1.05;

std::vector<double> softmaxOf(std::vector<double> row) {
  double peak = *std::max_element(row.begin(), row.end());
  double sum = 0;
  for (double &value : row)
    sum += value = std::exp(value - peak);
  for (double &value : row)
    value /= sum;
  return row;
}

template <class T, class Kernel>
void testSoftmax(Kernel kernel, size_t rows, size_t columns, double error) {
  CAPTURE(rows, columns);
  auto x = Buffer<T>::random(rows * columns);
  auto y = Buffer<T>::poisoned(rows * columns);
  REQUIRE_LAUNCH(
      kernel(testStream(), Tensor(y.device, {rows, columns}), Tensor(x.device, {rows, columns})));
  std::vector<double> expected;
  for (auto row = x.host.begin(); row != x.host.end(); row += columns)
    for (double value : softmaxOf({row, row + columns}))
      expected.push_back(value);
  requireClose(y, expected, error, 0);
}

} // namespace

// It comes first, so that the capture also covers loading the kernel.
TEST_CASE("a first launch can be captured in a graph") {
  auto x = Buffer<float>::random(999);
  auto y = Buffer<float>::poisoned(999);
  tilec::Stream stream = nullptr;
  void *graph = nullptr;
  void *executable = nullptr;
  driver("cuStreamCreate", &stream, 0U);
  driver("cuStreamBeginCapture_v2", stream, 0);
  REQUIRE_LAUNCH(softmax::softmax<float, 1024>(stream, Tensor(y.device, {1, 999}),
                                               Tensor(x.device, {1, 999})));
  driver("cuStreamEndCapture", stream, &graph);
  REQUIRE(std::isnan(y.read()[0]));
  driver("cuGraphInstantiateWithFlags", &executable, graph, 0ULL);
  driver("cuGraphLaunch", executable, stream);
  requireClose(y, softmaxOf({x.host.begin(), x.host.end()}), 1e-5, 0);
}

TEST_CASE("a tensor in the host's memory is refused, unless the GPU can reach it") {
  std::vector<float> x(8, 1);
  Buffer<float> y(std::vector<float>(8, 2));
  tilec::Status status =
      saxpy::saxpy<1024>(nullptr, Tensor(y.device, {8}), 3.0F, Tensor(x.data(), {8}));
  int reachesAllMemory = 0;
  driver("cuDeviceGetAttribute", &reachesAllMemory, 88, 0);
  REQUIRE(status.code() == (reachesAllMemory ? TILEC_OK : TILEC_WRONG_DEVICE));
  requireClose(y, std::vector<double>(8, reachesAllMemory ? 5 : 2), 0, 0);
}

TEST_CASE("saxpy", "[any-device]") {
  auto [count, stride] =
      GENERATE(table<size_t, size_t>({{1, 1}, {4096, 1}, {5000, 1}, {1000003, 1}, {3001, 3}}));
  CAPTURE(count, stride);
  auto x = Buffer<float>::random(count * stride);
  auto y = Buffer<float>::random(count + 8);
  REQUIRE_LAUNCH(saxpy::saxpy<1024>(testStream(), Tensor(y.device, {count}), 0.125F,
                                    Tensor(x.device, {count}, {stride})));
  std::vector<double> expected(y.host.begin(), y.host.end());
  for (size_t i = 0; i < count; ++i)
    expected[i] += 0.125 * x[i * stride];
  requireClose(y, expected, 0x1p-24, 0);
}

TEST_CASE("softmax", "[any-device]") {
  for (size_t columns : {1, 777, 1000, 1024})
    testSoftmax<float>(softmax::softmax<float, 1024>, 37, columns, 1e-5);
  for (size_t columns : {3001, 4000, 4096})
    testSoftmax<bf16>(softmax::softmax<bf16, 4096>, 133, columns, bf16Error);
}

TEST_CASE("RMS norm", "[any-device]") {
  size_t rows = 67;
  size_t columns = GENERATE(5, 3001, 4000, 4096);
  CAPTURE(columns);
  auto x = Buffer<bf16>::random(rows * columns);
  auto weight = Buffer<bf16>::random(columns);
  auto y = Buffer<bf16>::poisoned(rows * columns);
  REQUIRE_LAUNCH(rms_norm::rms_norm<bf16, 4096>(testStream(), Tensor(y.device, {rows, columns}),
                                                Tensor(x.device, {rows, columns}),
                                                Tensor(weight.device, {columns}), 1e-5F));
  std::vector<double> expected;
  for (size_t row = 0; row < rows; ++row) {
    double squares = 0;
    for (size_t i = 0; i < columns; ++i)
      squares += std::pow(x[row * columns + i], 2);
    for (size_t i = 0; i < columns; ++i)
      expected.push_back(x[row * columns + i] / std::sqrt(squares / columns + 1e-5) * weight[i]);
  }
  requireClose(y, expected, bf16Error, 0);
}

TEST_CASE("GEMM", "[any-device]") {
  auto [m, n, k, isTransposed] =
      GENERATE(table<size_t, size_t, size_t, bool>({{256, 512, 128, false},
                                                    {300, 520, 200, false},
                                                    {129, 257, 65, false},
                                                    {1, 1, 1, false},
                                                    {200, 264, 136, true}}));
  CAPTURE(m, n, k, isTransposed);
  size_t down = isTransposed ? 1 : n;
  size_t across = isTransposed ? k : 1;
  auto a = Buffer<bf16>::random(m * k);
  auto b = Buffer<bf16>::random(k * n);
  auto c = Buffer<bf16>::poisoned(m * n + 64);
  REQUIRE_LAUNCH(gemm::gemm<bf16, 128, 256, 64>(testStream(), Tensor(c.device, {m, n}),
                                                Tensor(a.device, {m, k}),
                                                Tensor(b.device, {k, n}, {down, across})));
  std::vector<double> expected(m * n);
  for (size_t i = 0; i < m; ++i)
    for (size_t l = 0; l < k; ++l)
      for (size_t j = 0; j < n; ++j)
        expected[i * n + j] += a[i * k + l] * b[l * down + j * across];
  expected.resize(c.host.size(), NAN);
  requireClose(c, expected, bf16Error, 1e-4);
}

TEST_CASE("causal attention", "[any-device]") {
  constexpr size_t heads = 3;
  constexpr size_t channels = 128;
  // A row of 129 channels' room is not aligned.
  auto [length, room] =
      GENERATE(table<size_t, size_t>({{256, 128}, {333, 128}, {1, 128}, {200, 129}}));
  CAPTURE(length, room);
  size_t count = heads * length * room;
  auto q = Buffer<bf16>::random(count);
  auto k = Buffer<bf16>::random(count);
  auto v = Buffer<bf16>::random(count);
  auto out = Buffer<bf16>::poisoned(count);
  auto view = [&, length = length, room = room](const Buffer<bf16> &buffer) {
    return Tensor(buffer.device, {length, heads, channels}, {room, length * room, 1});
  };
  float scale = 1 / std::sqrt(float(channels));
  REQUIRE_LAUNCH(attention::attention<bf16, 128, 128, 128>(testStream(), view(out), view(q),
                                                           view(k), view(v), scale));

  std::vector<double> expected(count, NAN);
  for (size_t query = 0; query < heads * length; ++query) {
    size_t first = query - query % length;
    std::vector<double> scores(query - first + 1);
    for (size_t key = first; key <= query; ++key)
      for (size_t c = 0; c < channels; ++c)
        scores[key - first] += scale * q[query * room + c] * k[key * room + c];
    std::vector<double> weights = softmaxOf(scores);
    std::fill_n(&expected[query * room], channels, 0);
    for (size_t key = first; key <= query; ++key)
      for (size_t c = 0; c < channels; ++c)
        expected[query * room + c] += weights[key - first] * v[key * room + c];
  }
  // The weights are rounded to bf16 too, and a value is rarely above 3.
  requireClose(out, expected, bf16Error, 0x1p-8 * 3);
}

TEST_CASE("with no driver or no GPU, a launch gives a status", "[.][no-gpu]") {
  float x[4] = {};
  float y[4] = {};
  tilec::Status status = saxpy::saxpy<1024>(nullptr, Tensor(y, {4}), 1, Tensor(x, {4}));
  CHECK((status.code() == TILEC_NO_DRIVER || status.code() == TILEC_NO_GPU));
  CHECK_THAT(status.message(), Catch::Contains("driver") || Catch::Contains("GPU"));
}
