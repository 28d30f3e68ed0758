// Empty tensors and the CPU need no GPU, so this runs anywhere.
#include "first.tile.h"
#include "second file.tile.h"

int main() {
  const tilec::Tensor<float, 1> empty(nullptr, {0});
  const bool succeeded = first::fill<128>(nullptr, empty, 1) &&
                         first::fill<32>(nullptr, empty, 1) &&
                         second_file::wide(nullptr, empty, empty);
  float values[3] = {};
  const bool ran = first::fill<32>(tilec::cpu, tilec::Tensor(values, {3}), 7) && values[2] == 7;
  return succeeded && ran ? 0 : 1;
}
