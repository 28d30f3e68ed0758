// Runs kernels.tile, whose foreign functions come from library.cu.
#include "kernels.tile.h"
#include "tests/gpu/device.h"

#include <algorithm>

namespace {

constexpr int width = 128;
constexpr int count = 3 * width + 5;

template <class T>
auto whole(const Buffer<T> &buffer) {
  return tilec::Tensor(buffer.device, {std::ssize(buffer.host)});
}

std::vector<double> mapped(const Buffer<float> &buffer, auto function) {
  std::vector<double> results(buffer.host.size());
  std::ranges::transform(buffer.host, results.begin(), function);
  return results;
}

} // namespace

TEST_CASE("a constant chooses the foreign code, and an inout tile keeps its value", "[foreign]") {
  auto x = Buffer<float>::random(count);
  REQUIRE_LAUNCH(kernels::cube_less_square(nullptr, whole(x)));
  requireClose(x, mapped(x, [](double t) { return t * t * t - t * t + t; }), 1e-5, 1e-6);
}

TEST_CASE("a foreign call in a loop takes a scalar", "[foreign]") {
  const int times = GENERATE(0, 1, 7);
  auto x = Buffer<float>::random(count);
  REQUIRE_LAUNCH(kernels::scale_repeatedly(nullptr, whole(x), -1.5F, times));
  requireClose(x, mapped(x, [&](double t) { return t * std::pow(-1.5, times); }), 1e-6, 0);
}

TEST_CASE("a string and an element type choose the foreign code", "[foreign]") {
  auto x = Buffer<float>::random(count);
  auto above = Buffer<float>::poisoned(count);
  REQUIRE_LAUNCH(kernels::bracket(nullptr, whole(x), whole(above)));
  requireClose(x, mapped(x, [](double t) { return std::floor(2 * t) / 2; }), 0, 0);
  requireClose(above, mapped(x, [](double t) { return std::ceil(2 * t) / 2; }), 0, 0);
}

TEST_CASE("a foreign call gives a pure output", "[foreign]") {
  auto x = Buffer<float>::random(count);
  const Buffer<int32_t> exponents(std::vector<int32_t>(count, 1000));
  REQUIRE_LAUNCH(kernels::decompose(nullptr, whole(x), whole(exponents)));
  std::vector<float> fractions(count);
  std::vector<int32_t> powers(count);
  for (int i = 0; i < count; ++i)
    fractions[i] = std::frexp(x.host[i], &powers[i]);
  CHECK(x.read() == fractions);
  CHECK(exponents.read() == powers);
}

TEST_CASE("a foreign call is ordered between the accesses round it", "[foreign]") {
  auto x = Buffer<float>::random(width);
  auto y = Buffer<float>::random(width);
  REQUIRE_LAUNCH(kernels::swap_mirrored(nullptr, whole(x), whole(y), x.device));
  std::vector<double> fromX = mapped(x, [](double t) { return t + 1; });
  std::vector<double> fromY = mapped(y, [](double t) { return t * 2; });
  requireClose(x, {fromY.rbegin(), fromY.rend()}, 0, 0);
  requireClose(y, {fromX.rbegin(), fromX.rend()}, 1e-7, 0);
}
