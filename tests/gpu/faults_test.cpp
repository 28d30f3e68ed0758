// What happens when a kernel is wrong. The hidden tests lose the context, so tools.sh runs each
// alone.
#include "faults.tile.h"
#include "tests/gpu/device.h"

using tilec::Tensor;

TEST_CASE("a tensor that is too short for the grid is refused", "[any-device]") {
  auto x = Buffer<float>::random(64);
  auto y = Buffer<float>::random(48);
  CHECK(faults::add(testStream(), Tensor(x.device, {64}), Tensor(y.device, {48})).code() ==
        TILEC_OUT_OF_BOUNDS);
  CHECK(x.read() == x.host);
}

TEST_CASE("an index from memory passes its check", "[any-device]") {
  auto out = Buffer<float>::poisoned(16);
  auto x = Buffer<float>::random(40);
  Buffer<int32_t> choice({2});
  REQUIRE_LAUNCH(faults::pick(testStream(), Tensor(out.device, {16}), Tensor(x.device, {40}),
                              Tensor(choice.device, {1})));
  std::vector<double> expected(x.host.begin() + 32, x.host.end());
  expected.resize(16);
  requireClose(out, expected, 0, 0);
}

TEST_CASE("an index from memory fails its check", "[.][trap]") {
  auto out = Buffer<float>::poisoned(16);
  auto x = Buffer<float>::random(40);
  Buffer<int32_t> choice({3});
  REQUIRE_LAUNCH(faults::pick(nullptr, Tensor(out.device, {16}), Tensor(x.device, {40}),
                              Tensor(choice.device, {1})));
  CHECK(tryDriver("cuCtxSynchronize") != 0);
}

TEST_CASE("a store strays from its buffer", "[.][stray]") {
  auto x = Buffer<float>::random(16);
  REQUIRE_LAUNCH(faults::stray_store(nullptr, 1, x.device, 1 << 30));
  CHECK(tryDriver("cuCtxSynchronize") != 0);
}
