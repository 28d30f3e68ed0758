// Only on request is a product fused into a sum. One with other uses stays.
// RUN: tilec-opt %s --optimize --fast-math | FileCheck %s
// RUN: tilec-opt %s --optimize | not grep fma

// CHECK: %[[PRODUCT:.*]] = mulf %arg0, %arg1
// CHECK-NEXT: fma %arg0, %arg1, %[[PRODUCT]]
// CHECK-NEXT: %[[NEGATED:.*]] = negf %arg1
// CHECK-NEXT: fma %[[NEGATED]], %arg2, %arg0
// CHECK-NEXT: addf %[[PRODUCT]], %arg2 rounding<zero>
entry @products(%a: tile<f32>, %b: tile<f32>, %c: tile<f32>) {
  %ab = mulf %a, %b : tile<f32>
  %twice = addf %ab, %ab : tile<f32>
  %bc = mulf %b, %c : tile<f32>
  %less = subf %a, %bc : tile<f32>
  %directed = addf %ab, %c rounding<zero> : tile<f32>
  %printed = print_tko "%f %f %f", %twice, %less, %directed : tile<f32>, tile<f32>, tile<f32> -> token
}
