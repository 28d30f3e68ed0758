#include "pipeline.tile.h"

#include <stdio.h>

static void call(tilec_stream stream, int64_t length) {
  float y[16] = {1, 2, 3, 4, 5};
  const tilec_tensor tensor = {y, TILEC_F32, 1, &length, NULL};
  const tilec_status status = pipeline_twice(stream, &tensor);
  fprintf(stderr, "%d: %g %g %s\n", status, y[0], y[4], status ? tilec_last_error() : "ok");
}

int main(void) {
  call(TILEC_CPU, 5);
  call(NULL, 5);
  call(NULL, 12);
  return 0;
}
