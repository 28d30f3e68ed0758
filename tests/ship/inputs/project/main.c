// Runs a kernel of each source on the CPU, and prints what they made.
#include "ones.tile.h"
#include "scale.tile.h"

#include <stdio.h>

int main(void) {
  float values[100] = {0};
  const tilec_tensor x = {values, TILEC_F32, 1, (int64_t[]){100}, NULL};
  if (ones_fill(TILEC_CPU, &x) != TILEC_OK || scale_apply(TILEC_CPU, &x) != TILEC_OK) {
    puts(tilec_last_error());
    return 1;
  }
  printf("%g to %g\n", values[0], values[99]);
  return 0;
}
