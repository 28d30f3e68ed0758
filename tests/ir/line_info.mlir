// The machine code names the user's line, and the call through which it was inlined.
// RUN: tilec-opt %s -g --bytecode=13.3 | %assemble --lineinfo
// RUN: nvdisasm -gi %t.cubin | FileCheck %s
// RUN: tilec-opt %s -g --bytecode=13.5 | %assemble --lineinfo
// RUN: nvdisasm -gi %t.cubin | FileCheck %s
// RUN: tilec-opt %s -g --bytecode=13.5 | %assemble -g -O0
// RUN: nvdisasm -g %t.cubin | FileCheck %s --check-prefix=DEBUG

// CHECK-DAG: File "my kernels/helpers.tile", line 41 inlined at "my kernels/main.tile", line 12
// CHECK-DAG: File "my kernels/main.tile", line 13
// DEBUG: main.tile", line 13
entry @square_f32(%p: tile<ptr<f32>>) {
  %x:2 = load_ptr_tko weak %p : tile<ptr<f32>> -> tile<f32>, token loc("my kernels/main.tile":11:5)
  %y = mulf %x#0, %x#0 : tile<f32> loc(callsite("times"("my kernels/helpers.tile":41:3) at "square"("my kernels/main.tile":12:9)))
  %t = store_ptr_tko weak %p, %y : tile<ptr<f32>>, tile<f32> -> token loc("square"("my kernels/main.tile":13:5))
  return loc(unknown)
} loc("square"("my kernels/main.tile":10:1))
