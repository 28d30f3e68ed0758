// Uses generated headers as C++ programs do; each macro plants one mistake.
#include <cerrno>
#include <cmath>

#include "2-café.tile.h"
#include "demo.tile.h"
#include "exp.tile.h"

int main() {
  static float memory[2][32];
  const size_t rows = 4;
  const tilec::Tensor to(memory[0], {rows, 8});
  const tilec::Tensor<const float, 2> from(memory[1], {rows, 8}, {1, rows});
#if defined(NOT_BUILT)
  return demo::copy<float, 32>(nullptr, to, from).code();
#elif defined(WRONG_TYPE)
  return demo::copy<float, 16>(nullptr, to, tilec::Tensor<tilec::f16, 2>(nullptr, {4, 8})).code();
#elif defined(WRONG_RANK)
  return demo::copy<float, 16>(nullptr, to, {memory[1], {32}}).code();
#elif defined(CONST_OUTPUT)
  return demo::copy<float, 16>(nullptr, from, to).code();
#else
  namespace awkward = _2_cafu00e9;
  const bool launched = demo::copy<float, 16>(nullptr, to, from) &&
                        exp_::copy_f32_16(nullptr, to, from) &&
                        awkward::delete_(nullptr, {2, 2}, 1, 2, 3, 4, 5, 6, 7) &&
                        awkward::template_<true, INT64_MIN>(nullptr, 1) &&
                        awkward::original(nullptr, 1) && tilec::bf16(1.5) == 1.5F;
  return launched ? 0 : 1;
#endif
}
