// Calls saxpy on the CPU and then on the default stream.
#include "saxpy.tile.h"

#include <stdio.h>

int main(void) {
  float x[] = {1, 2, 3}, y[] = {10, 20, 30};
  const int64_t size = 3;
  const tilec_tensor xs = {x, TILEC_F32, 1, &size, NULL}, ys = {y, TILEC_F32, 1, &size, NULL};
  const tilec_stream streams[] = {TILEC_CPU, NULL};
  for (int index = 0; index < 2; ++index) {
    const tilec_status status = saxpy_saxpy_1024(streams[index], &ys, 2, &xs);
    printf("%d: %g %g %g %s\n", status, y[0], y[1], y[2], status ? tilec_last_error() : "ok");
  }
  return 0;
}
