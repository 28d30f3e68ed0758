// Host functions through their generated headers, against plain loops.
#include "pipeline.tile.h"
#include "split_k.tile.h"
#include "tests/gpu/device.h"

using tilec::f16;
using tilec::Tensor;

TEST_CASE("split-K is one call", "[any-device]") {
  auto [m, n, k] = GENERATE(
      table<size_t, size_t, size_t>({{1, 1, 1}, {16, 128, 4096}, {33, 70, 1001}, {1100, 8, 64}}));
  CAPTURE(m, n, k);
  auto a = Buffer<f16>::random(m * k);
  auto b = Buffer<f16>::random(k * n);
  auto c = Buffer<f16>::poisoned(m * n);
  REQUIRE_LAUNCH(split_k::split_k(testStream(), Tensor(c.device, {m, n}), Tensor(a.device, {m, k}),
                                  Tensor(b.device, {k, n})));
  std::vector<double> expected(m * n);
  for (size_t i = 0; i < m * n; ++i)
    for (size_t inner = 0; inner < k; ++inner)
      expected[i] += a[i / n * k + inner] * b[inner * n + i % n];
  requireClose(c, expected, 0x1p-10, 1e-3);
}

TEST_CASE("scratch memory and dependent launches replay in a graph") {
  Buffer<float> y({1, 2, 3, 4, 5});
  tilec::Stream stream = nullptr;
  void *graph = nullptr;
  void *executable = nullptr;
  driver("cuStreamCreate", &stream, 0U);
  driver("cuStreamBeginCapture_v2", stream, 0);
  REQUIRE_LAUNCH(pipeline::twice(stream, Tensor(y.device, {5})));
  driver("cuStreamEndCapture", stream, &graph);
  driver("cuGraphInstantiateWithFlags", &executable, graph, 0ULL);
  for (int replay = 0; replay < 3; ++replay)
    driver("cuGraphLaunch", executable, stream);
  for (int call = 0; call < 100; ++call)
    REQUIRE_LAUNCH(pipeline::twice(stream, Tensor(y.device, {5})));
  requireClose(y, {207, 208, 209, 210, 211}, 0, 0);
}
