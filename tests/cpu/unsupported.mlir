// RUN: not tilec-cpu-run %s 2>&1 | FileCheck %s
entry @foreign() {
  %x = constant <f32: 1.0> : tile<8xf32>
  // CHECK: unsupported.mlir:[[@LINE+1]]:8: error: a foreign call cannot run on a CPU
  %y = preview$call @helper(%x) : (!cuda_tile.tile<8xf32>) -> !cuda_tile.tile<8xf32>
  %z = negf %y : tile<8xf32>
}
