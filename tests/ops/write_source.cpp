// Prints the source of the table's kernels that any GPU from Hopper on can run.
#include "tests/ops/kernels.h"

#include <iostream>

int main() try {
  std::cout << ops::prelude;
  for (const ops::Kernel &kernel : ops::allKernels())
    if (kernel.needs().empty())
      std::cout << kernel.source();
  return std::cout.flush() ? 0 : 1;
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
