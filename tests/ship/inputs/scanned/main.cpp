// Runs kernels of three libraries on the CPU, and prints what they made.
#include "helpers.h"
#include "ones.tile.h"
#include "scale.tile.h"
#include "second.tile.h"

#include <cstdio>

int main() {
  float values[100] = {};
  tilec::f16 halves[100] = {4.0};
  const tilec::Tensor x(values, {100});
  const bool ok = ones::fill(tilec::cpu, x) && second::named(tilec::cpu, x) &&
                  doubled<WIDTH>(values) && second::step<16, false>(tilec::cpu, x) &&
                  doubled<4>(halves);
  std::printf("%g %g\n", values[99], static_cast<float>(halves[0]));
  return ok ? 0 : 1;
}
