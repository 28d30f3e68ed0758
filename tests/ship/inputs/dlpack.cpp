// Makes views from DLPack's own types.
#include "tilec.h"

#include <cassert>
#include <dlpack/dlpack.h>

template <typename T>
static bool accepts(uint8_t code, uint8_t bits, uint16_t lanes = 1) {
  const DLTensor tensor = {nullptr, {kDLCPU, 0}, 0, {code, bits, lanes}, nullptr, nullptr, 0};
  return tilec::Tensor<T, 0>::fromDLPack(tensor).has_value();
}

int main() {
  float values[7];
  int64_t shape[] = {2, 3}, strides[] = {1, 2};
  DLTensor tensor = {values, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, nullptr, sizeof(float)};
  const auto dense = tilec::Tensor<float, 2>::fromDLPack(tensor).value();
  assert(dense.data == values + 1 && dense.extents[0] == 2 && dense.extents[1] == 3);
  assert(dense.strides[0] == 3 && dense.strides[1] == 1);
  tensor.strides = strides;
  const auto strided = tilec::Tensor<const float, 2>::fromDLPack(tensor).value();
  assert(strided.strides[0] == 1 && strided.strides[1] == 2);
  assert(!(tilec::Tensor<float, 1>::fromDLPack(tensor)));

  assert(!accepts<int32_t>(kDLFloat, 32) && !accepts<float>(kDLFloat, 32, 4));
  assert(accepts<tilec::bf16>(kDLBfloat, 16) && accepts<uint8_t>(kDLUInt, 8));
  assert(accepts<tilec::f8e4m3fn>(kDLFloat8_e4m3fn, 8));
  assert(accepts<tilec::f8e5m2>(kDLFloat8_e5m2, 8));
  assert(accepts<tilec::f8e8m0fnu>(kDLFloat8_e8m0fnu, 8));
  assert(accepts<tilec::f4e2m1fnx2>(kDLFloat4_e2m1fn, 4, 2));
}
