// The thread pool: order, concurrent launches, forks and failures.
#include "tests/cpu/program.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <array>
#include <cfenv>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using tilec::test::Program;

/// `relay`: each block waits until the counter is its id, then adds one. Block `stopAt` fails
/// instead.
static const char *const text = R"(
entry @relay(%counter: tile<ptr<i32>>, %stopAt: tile<ptr<i32>>) {
  %stop, %read = load_ptr_tko weak %stopAt : tile<ptr<i32>> -> tile<i32>, token
  %id:3 = get_tile_block_id : tile<i32>
  %grid:3 = get_num_tile_blocks : tile<i32>
  %plane = muli %id#2, %grid#1 : tile<i32>
  %row = addi %plane, %id#1 : tile<i32>
  %first = muli %row, %grid#0 : tile<i32>
  %number = addi %first, %id#0 : tile<i32>
  loop {
    %seen:2 = load_ptr_tko acquire device %counter : tile<ptr<i32>> -> tile<i32>, token
    %mine = cmpi equal %seen#0, %number, signed : tile<i32> -> tile<i1>
    if %mine {
      break
    }
  }
  %goes = cmpi not_equal %number, %stop, signed : tile<i32> -> tile<i1>
  assert %goes, "100% stopped" : tile<i1>
  %one = constant <i32: 1> : tile<i32>
  %old:2 = atomic_rmw_tko release device %counter, add, %one : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
}
entry @third(%x: tile<ptr<f32>>) {
  %three = constant <f32: 3.0> : tile<f32>
  %old:2 = load_ptr_tko weak %x : tile<ptr<f32>> -> tile<f32>, token
  %new = divf %old#0, %three : tile<f32>
  %stored = store_ptr_tko weak %x, %new token=%old#1 : tile<ptr<f32>>, tile<f32> -> token
})";

static constexpr tilec_grid grid{50, 20, 3};
static constexpr int blocks = 3000;

static bool relays(const Program &program) {
  int counter = 0;
  return program.run("relay", {&counter, &blocks}, grid) == TILEC_OK && counter == blocks;
}

TEST_CASE("blocks that wait for earlier ones finish, in launches from several threads") {
  const Program program(text);
  REQUIRE(relays(program));
  std::array<bool, 3> outcomes{};
  {
    auto launch = [&](size_t index) { outcomes[index] = relays(program); };
    const std::jthread first(launch, 0), second(launch, 1), third(launch, 2);
  }
  CHECK(std::ranges::count(outcomes, true) == 3);
}

TEST_CASE("a child of a process with workers can launch and exit") {
  const Program program(text);
  REQUIRE(relays(program));
  fflush(nullptr);
  const pid_t child = fork();
  if (child == 0)
    exit(relays(program) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("a failure ends the blocks that wait for it") {
  int counter = 0, stopAt = 1071;
  CHECK(Program(text).run("relay", {&counter, &stopAt}, grid) == TILEC_FAILED_CHECK);
  CHECK_THAT(tilec_last_error(),
             Catch::StartsWith("100% stopped, in block [21, 1, 1] (in `relay`, text:"));
  CHECK(counter == stopAt);
}

TEST_CASE("an empty grid runs nothing, and a bad one is refused") {
  const Program program(text);
  CHECK(program.run("third", {nullptr}, {4, 0, 1}) == TILEC_OK);
  CHECK(program.run("third", {nullptr}, {-1, 1, 1}) == TILEC_BAD_GRID);
  CHECK(program.run("third", {nullptr}, {INT32_MAX, INT32_MAX, INT32_MAX}) == TILEC_BAD_GRID);
}

TEST_CASE("a kernel neither takes nor changes its caller's rounding mode") {
  const Program program(text);
  float x = 1;
  fesetround(FE_DOWNWARD);
  const tilec_status status = program.run("third", {&x});
  const volatile float one = 1, after = one / 3;
  fesetround(FE_TONEAREST);
  CHECK(status == TILEC_OK);
  CHECK(x == 0x1.555556p-2F);
  CHECK(after == 0x1.555554p-2F);
}
