// A foreign call is ordered against every access, even to a tensor that the kernel only reads.
// RUN: tilec-opt %s --tokens --clean-up | FileCheck %s --implicit-check-not=ordered

// CHECK-DAG: %[[PRINTED:.*]] = print_tko "a" -> token
// CHECK-DAG: , %[[READ:.*]] = load_view_tko
// CHECK: %[[BOTH:.*]] = join_tokens %[[PRINTED]], %[[READ]]
// CHECK: %[[CALL:.*]]:2 = preview$call @helper{{ ?}}(%{{.*}}, %[[BOTH]])
// CHECK: load_view_tko {{.*}} token = %[[CALL]]#1 :
// CHECK: print_tko {{.*}} token=%[[CALL]]#1
entry @call(%a: tile<ptr<f32>>, %i: tile<i32>) {
  %at = make_tensor_view %a, shape = [64], strides = [1] : tensor_view<64xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<64xf32, strides=[1]>>
  %first = print_tko "a" {ordered} -> token
  %x:2 = load_view_tko weak %av[%i] {ordered} : partition_view<tile=(16), tensor_view<64xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %y = preview$call @helper(%x#0) {ordered} : (!cuda_tile.tile<16xf32>) -> !cuda_tile.tile<16xf32>
  %z:2 = load_view_tko weak %av[%i] {ordered} : partition_view<tile=(16), tensor_view<64xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %last = print_tko "%f %f", %y, %z#0 {ordered} : tile<16xf32>, tile<16xf32> -> token
}
