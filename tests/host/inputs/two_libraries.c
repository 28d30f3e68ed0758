// Calls two generated libraries from C, and prints each status.
#include "demo.tile.h"
#include "exp.tile.h"

#include <stdio.h>

static void report(tilec_status status) {
  printf("%d %s\n", status, status == TILEC_OK ? "launched" : tilec_last_error());
}

int main(void) {
  static float memory[2][32];
  const int64_t extents[] = {4, 8};
  const tilec_tensor to = {memory[0], TILEC_F32, 2, extents, NULL};
  const tilec_tensor from = {memory[1], TILEC_F32, 2, extents, NULL};
  const tilec_tensor halves = {memory[1], TILEC_F16, 2, extents, NULL};
  report(demo_copy_f32_16(NULL, &to, &from));
  report(exp_copy_f32_16(NULL, &to, &from));
  report(demo_copy_f32_16(NULL, &to, &halves));
  report(exp_copy_f32_16(NULL, &to, &to));
}
