// Random kernels that index, divide, branch and loop.
#pragma once

#include <random>
#include <string>

namespace tilec::test {

/// The same on every platform, which the standard distributions are not.
class Random {
public:
  explicit Random(uint32_t seed) : engine(seed) {}

  int between(int low, int high) { return low + int(engine() % uint32_t(high - low + 1)); }
  bool chance(int percent) { return between(1, 100) <= percent; }
  template <class List>
  auto pick(const List &list) {
    return list[between(0, int(list.size()) - 1)];
  }

private:
  std::mt19937 engine;
};

/// An entry over `i32`s, with the parameters `out: &mut [1, 8]`, `a: &[-1]`, `b: &[-1, -1]`, `m`,
/// `n` and `wild`. It ends soon if `m`, `n` and the tensors' extents and values are small.
std::string generateKernel(Random &random);

} // namespace tilec::test
