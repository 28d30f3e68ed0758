// Calls that only instantiation can resolve.
#pragma once

#include "math.tile.h"

template <int half, typename T>
bool doubled(T *values) {
  return math::twice<T, 2 * half>(tilec::cpu, {values, {100}}).ok();
}

template <int n>
bool neverInstantiated(float *values) {
  return math::never<n>(tilec::cpu, {values, {100}}).ok();
}
