// Calls compiled launchers through their generated header, and looks at what the driver was asked.
#include "demo.tile.h"
#include "tests/host/mock_cuda.h"

#include <catch2/catch.hpp>
#include <cmath>
#include <random>
#include <set>
#include <thread>

using Catch::Contains;
using tilec::Tensor;
using Grid = std::array<unsigned, 3>;
using Words = std::vector<uint64_t>;

namespace {

/// Nothing on the host reads device memory, so any address will do.
template <typename T = float>
T *at(uint64_t address) {
  return tilec::detail::bitCast<T *>(address);
}

constexpr uint64_t low = 0x10000;
constexpr uint64_t high = uint64_t{1} << 46;
constexpr auto copy = demo::copy<float, 16>;

tilec::Status copyOn(tilec::Stream stream) {
  return copy(stream, {at(low), {32, 32}}, {at(high), {32, 32}});
}

/// Each test starts in a new context, in which nothing is loaded.
struct Driver {
  Driver() {
    state = {};
    mock::contextStack() = {&context};
  }

  mock::Launch launched(const tilec::Status &status) {
    INFO(status.message());
    REQUIRE(status.ok());
    REQUIRE(state.launches.size() == 1);
    return std::exchange(state.launches, {}).front();
  }

  void refused(const tilec::Status &status, tilec_status code, const std::string &words) {
    CHECK(status.code() == code);
    CHECK_THAT(status.message(), Contains(words));
    CHECK(state.launches.empty());
  }

  mock::State &state = mock::state();
  CUctx_st context = mock::newContext(0);
};

} // namespace

TEST_CASE_METHOD(Driver, "a tensor is passed as its address, extents and strides") {
  CUstream_st stream{&context};
  const mock::Launch launch =
      launched(copy(&stream, {at(low), {33, 20}}, {at(high), {40, 20}, {24, 1}}));
  CHECK(launch.symbol == "copy_f32_16_fast");
  CHECK(launch.stream == &stream);
  CHECK(launch.grid == Grid{3, 2, 1});
  CHECK(launch.arguments == Words{low, 33, 20, 20, 1, high, 40, 20, 24, 1});
}

TEST_CASE_METHOD(Driver, "a variant is chosen only if all its facts hold") {
  const Tensor to(at(low), {4, 8});
  const auto symbolFor = [&](Tensor<const float, 2> from) {
    return launched(copy(nullptr, to, from)).symbol;
  };
  CHECK(symbolFor({at(high), {4, 8}, {INT32_MAX - 3, 1}}) == "copy_f32_16_fast");
  CHECK(symbolFor({at(high), {4, 8}, {0, 1}}) == "copy_f32_16_fast");
  CHECK(symbolFor({at(high + 4), {4, 8}}) == "copy_f32_16");
  CHECK(symbolFor({at(high), {4, 8}, {9, 1}}) == "copy_f32_16");
  CHECK(symbolFor({at(high), {4, 8}, {16, 2}}) == "copy_f32_16");
  const mock::Launch wide = launched(copy(nullptr, to, {at(high), {4, 8}, {int64_t{1} << 32, 1}}));
  CHECK(wide.symbol == "copy_f32_16");
  CHECK(wide.arguments[8] == uint64_t{1} << 32);
}

TEST_CASE_METHOD(Driver, "the stride of an axis of one element does not matter") {
  CHECK(launched(copy(nullptr, {at(low), {1, 7}}, {at(high), {1, 7}, {-3, 1}})).symbol ==
        "copy_f32_16_fast");
  CHECK(launched(copy(nullptr, {at(low), {5, 1}, {4, 0}}, {at(high), {5, 1}, {8, 99}})).symbol ==
        "copy_f32_16_fast");
  CHECK(launched(demo::strided(nullptr, 1, {at(high), {1}, {3}}, at(low))).arguments ==
        Words{high, 1, 5, low});
  refused(demo::strided(nullptr, 1, {at(high), {2}, {3}}, at(low)), TILEC_FAILED_PRECONDITION,
          "but x.strides[0] is 3");
}

TEST_CASE_METHOD(Driver, "a tensor may hold more than 2^31 elements") {
  using tilec::bf16;
  const mock::Launch launch = launched(demo::copy<bf16, 64>(
      nullptr, {at<bf16>(low), {40960, 128256}}, {at<bf16>(high), {40960, 128256}}));
  CHECK(launch.symbol == "copy_bf16_64_fast");
  CHECK(launch.grid == Grid{640, 2004, 1});
}

TEST_CASE_METHOD(Driver, "every scalar arrives bit for bit") {
  const auto signalling = tilec::detail::bitCast<double>(uint64_t{0xfff0000000000001});
  const mock::Launch launch = launched(demo::scalars(
      nullptr, {2, 3, 4}, true, -2, -3, -4, INT64_MIN, 200, 65535, 4000000000, UINT64_MAX, 7, 42,
      -1.5, 0.125F, signalling, 1, 448, -2, {0x81}, {0x82}, {0x83}, at(low)));
  CHECK(launch.grid == Grid{2, 3, 4});
  CHECK(launch.arguments == Words{1,
                                  0xfe,
                                  0xfffd,
                                  0xfffffffc,
                                  uint64_t{1} << 63,
                                  200,
                                  65535,
                                  4000000000,
                                  UINT64_MAX,
                                  7,
                                  0x5140,
                                  0xbfc0,
                                  0x3e000000,
                                  0xfff0000000000001,
                                  0x3f800000,
                                  0x7e,
                                  0xc0,
                                  0x81,
                                  0x82,
                                  0x83,
                                  low});
  refused(demo::scalars(nullptr, 1, {}, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, {}, {}, {},
                        at(low + 2)),
          TILEC_MISALIGNED, "`pointer` is at 0x10002");
}

TEST_CASE_METHOD(Driver, "division rounds as the expression says, below zero too") {
  for (int n = -20; n <= 20; ++n) {
    const auto modulo = [&](double divisor) { return n - divisor * std::floor(n / divisor); };
    const Grid grid = launched(demo::divide(nullptr, n)).grid;
    CHECK(grid[0] == std::floor(n / 3.0) + 100);
    CHECK(grid[1] == std::ceil(n / 3.0) + std::ceil(n / 4.0) + 100);
    CHECK(grid[2] == modulo(3) + modulo(4) * 3 + 1);
  }
  refused(demo::divide(nullptr, -50), TILEC_FAILED_PRECONDITION, "`-50 <= n - 1`, but n is -50");
}

TEST_CASE_METHOD(Driver, "a malformed tensor is refused by name") {
  const Tensor to(at(low), {4, 8});
  const int64_t extents[] = {4, 8};
  const auto fromC = [&](tilec_tensor from) { return demo_copy_f32_16(nullptr, to.raw(), &from); };
  refused(fromC({at(high), TILEC_F16, 2, extents}), TILEC_WRONG_TYPE,
          "`from` must have f32 elements, but has f16 (in `copy_f32_16`, 100% demo.tile:12:5)");
  refused(fromC({at(high), 99, 2, extents}), TILEC_WRONG_TYPE, "no valid type");
  refused(fromC({at(high), TILEC_F32, 1, extents}), TILEC_WRONG_RANK, "rank 2, but has rank 1");
  refused(fromC({at(high), TILEC_F32, 2, nullptr}), TILEC_NULL_ARGUMENT, "extents of `from`");
  refused(fromC({nullptr, TILEC_F32, 2, extents}), TILEC_NULL_ARGUMENT, "data of `from`");
  refused(demo_copy_f32_16(nullptr, nullptr, to.raw()), TILEC_NULL_ARGUMENT, "`to` is null");
  refused(copy(nullptr, to, {at(high + 2), {4, 8}}), TILEC_MISALIGNED, "aligned to 4 bytes");
  refused(copy(nullptr, to, {at(high), {-1, 8}}), TILEC_BAD_EXTENT, "from.shape[0] is -1");
  refused(copy(nullptr, to, {at(high), {1U << 31, 8}}), TILEC_BAD_EXTENT, "is 2147483648");
  refused(copy(nullptr, to, {at(high), {4, 8}, {8, -1}}), TILEC_BAD_STRIDE,
          "from.strides[1] is -1");
  refused(copy(nullptr, to, {at(high), {4, 8}, {INT64_MAX, 1}}), TILEC_BAD_STRIDE, "end of memory");
  CHECK(state.loads == 0);
  CHECK(launched(fromC({at(high), TILEC_F32, 2, extents})).arguments[8] == 8);
}

TEST_CASE_METHOD(Driver, "a failed condition gives its values and its line") {
  refused(copy(nullptr, {at(low), {4, 8}}, {at(high), {4, 9}}), TILEC_FAILED_PRECONDITION,
          "a precondition needs `to.shape[1] == from.shape[1]`, but to.shape[1] is 8 and "
          "from.shape[1] is 9 (in `copy_f32_16`, 100% demo.tile:9:5)");
  refused(copy(nullptr, {at(low), {17, 8}}, {at(high), {16, 8}}), TILEC_OUT_OF_BOUNDS,
          "an access to `from` needs `grid.x <= ceil(from.shape[0] / 16)`, but grid.x is 2 and "
          "from.shape[0] is 16 (in `copy_f32_16`, 100% demo.tile:14:5)");
}

TEST_CASE_METHOD(Driver, "an empty grid meets the requirements, then does nothing") {
  CHECK(copy(nullptr, {nullptr, {99, 0}}, {nullptr, {1, 0}}).ok());
  refused(copy(nullptr, {nullptr, {0, 8}}, {nullptr, {0, 9}}), TILEC_FAILED_PRECONDITION, "is 9");
  CHECK(state.loads == 0);
}

TEST_CASE_METHOD(Driver, "a grid must be one that the GPU runs right") {
  const Tensor x(at(high), {1});
  const Tensor<float, 0> total(at(low));
  launched(demo::strided(nullptr, {(1 << 24) - 1, 65535, 65535}, x, total));
  for (tilec::Grid grid :
       {tilec::Grid(1 << 24), {1, 65536}, {1, 1, 65536}, {-1, 0}, {(int64_t{1} << 32) + 1}})
    refused(demo::strided(nullptr, grid, x, total), TILEC_BAD_GRID,
            "the grid is [" + std::to_string(grid.x));
  refused(demo_strided(nullptr, nullptr, x.raw(), total.raw()), TILEC_NULL_ARGUMENT,
          "grid is null");
  refused(copy(nullptr, {at(low), {INT32_MAX, 1}}, {at(high), {INT32_MAX, 1}}), TILEC_BAD_GRID,
          "[134217728, 1, 1]");
}

TEST_CASE_METHOD(Driver, "a mutable tensor overlaps nothing") {
  const Tensor from(at(high), {4, 8});
  refused(copy(nullptr, {at(low), {4, 8}, {0, 1}}, from), TILEC_OVERLAP, "strides [0, 1]");
  refused(copy(nullptr, {at(low), {4, 8}, {7, 1}}, from), TILEC_OVERLAP, "`to` is mutable");
  refused(copy(nullptr, from, from), TILEC_OVERLAP,
          "`to` is mutable, so it must not overlap `from`");
  launched(copy(nullptr, {at(low), {4, 8}, {1, 4}}, from));

  const Tensor left(at(low), {1000000, 64}, {128, 1});
  launched(copy(nullptr, left, {at(low) + 64, {1000000, 64}, {128, 1}}));
  refused(copy(nullptr, left, {at(low) + 63, {1000000, 64}, {128, 1}}), TILEC_OVERLAP, "`from`");
  refused(copy(nullptr, left, {at(low) + 65, {1000000, 64}, {128, 1}}), TILEC_OVERLAP, "`from`");
  launched(
      copy(nullptr, {at(low), {1000000, 64}, {128, 2}}, {at(low) + 1, {1000000, 64}, {256, 2}}));
}

TEST_CASE_METHOD(Driver, "overlap is refused exactly when a byte is shared") {
  std::mt19937 random(Catch::rngSeed());
  const auto upTo = [&](int most) { return std::uniform_int_distribution(0, most)(random); };
  const auto bytesOf = [](const auto &view) {
    std::set<const char *> bytes;
    for (int64_t row = 0; row < view.extents[0]; ++row)
      for (int64_t column = 0; column < view.extents[1]; ++column)
        for (size_t byte = 0; byte < sizeof *view.data; ++byte)
          bytes.insert(reinterpret_cast<const char *>(view.data + row * view.strides[0] +
                                                      column * view.strides[1]) +
                       byte);
    return bytes;
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const int columns = 1 + upTo(3);
    const int step = 1 + upTo(3);
    const Tensor out(at<uint16_t>(low) + upTo(20), {1 + upTo(3), columns},
                     {columns * step + upTo(9), step});
    const Tensor in(at<uint8_t>(low) + upTo(40), {upTo(4), 1 + upTo(3)}, {upTo(30), upTo(9)});
    std::set<const char *> written = bytesOf(out);
    std::set<const char *> read = bytesOf(in);
    written.merge(read); // which leaves in `read` what both hold
    REQUIRE(demo::mix(nullptr, 1, out, in).code() == (read.empty() ? TILEC_OK : TILEC_OVERLAP));
  }
}

TEST_CASE_METHOD(Driver, "each context loads its own device's code, once") {
  CUctx_st second = mock::newContext(0);
  CUctx_st otherDevice = mock::newContext(1);
  CUstream_st streams[] = {{&second}, {&otherDevice}};
  for (int round = 0; round < 2; ++round) {
    CHECK(launched(copyOn(nullptr)).contextId == context.id);
    CHECK(launched(copyOn(&streams[0])).contextId == second.id);
    CHECK(launched(copyOn(&streams[1])).architecture == "sm_100");
    CHECK(state.loads == 3);
    CHECK(mock::contextStack() == std::vector{&context});
  }
  context = mock::newContext(1); // at the address of one that was destroyed
  CHECK(launched(copyOn(nullptr)).architecture == "sm_100");
}

TEST_CASE_METHOD(Driver, "a thread with no context uses its stream's, or the primary one") {
  mock::contextStack().clear();
  CUstream_st stream{&context};
  CHECK(launched(copyOn(&stream)).contextId == context.id);
  CHECK(mock::contextStack().empty());
  launched(copyOn(at<CUstream_st>(2))); // the per-thread stream
  CHECK(mock::contextStack().size() == 1);
}

TEST_CASE_METHOD(Driver, "a tensor that the GPU cannot reach is refused, outside a capture") {
  state.unreachable = at(high);
  refused(copyOn(nullptr), TILEC_WRONG_DEVICE,
          "is at 0x400000000000, which the stream's GPU cannot reach");
  state.isCapturing = true;
  launched(copyOn(nullptr));
}

TEST_CASE_METHOD(Driver, "the first launch can be captured in a graph") {
  state.isCapturing = true;
  launched(copyOn(nullptr));
}

TEST_CASE_METHOD(Driver, "the driver's errors are told apart, and none is remembered") {
  CUctx_st ampere = mock::newContext(2);
  CUstream_st stream{&ampere};
  refused(copyOn(&stream), TILEC_NO_CODE_FOR_GPU,
          "is sm_80, but the kernel was built for sm_90, sm_100");
  CHECK(mock::contextStack() == std::vector{&context});
  state = {.loadError = 221};
  refused(copyOn(nullptr), TILEC_NO_DRIVER_COMPILER, "compiler libraries are missing");
  state = {.loadError = 2};
  refused(copyOn(nullptr), TILEC_DRIVER_ERROR, "loading the kernel failed with error 2");
  state = {.launchError = 700};
  refused(copyOn(nullptr), TILEC_DRIVER_ERROR, "700, CUDA_ERROR_MOCK: the mock's description");
  state = {};
  launched(copyOn(nullptr));
}

TEST_CASE_METHOD(Driver, "threads share a kernel but not their messages") {
  CUstream_st stream{&context};
  std::array<int, 8> successes{};
  std::vector<std::jthread> threads;
  threads.reserve(successes.size());
  for (int index = 0; index < 8; ++index)
    threads.emplace_back([&, index] {
      const std::string own = "n is " + std::to_string(-100 - index);
      for (int round = 0; round < 200; ++round)
        successes[index] += demo_divide(&stream, -100 - index) != TILEC_OK &&
                            copyOn(&stream).ok() && strstr(tilec_last_error(), own.c_str());
    });
  threads.clear();
  CHECK(std::ranges::count(successes, 200) == 8);
  CHECK(state.launches.size() == 1600);
  CHECK(state.loads == 1);
}
