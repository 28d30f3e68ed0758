// Views, pointers and atomics.
// RUN: %run-each-way
global @grid <f32: [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13.0, 14.0, 15.0]> : tile<16xf32>
global @bytes <i8: [0x21, 0x43, 0x65, 0x07]> : tile<4xi8>
global @total <f16: 0.0> : tile<1xf16>

entry @views() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %base = get_global @grid : tile<ptr<f32>>
  %t = make_tensor_view %base, shape = [3, 5], strides = [5, 1] : tensor_view<3x5xf32, strides=[5,1]>
  %turned = make_partition_view %t : partition_view<tile=(2x4), padding_value = neg_inf, tensor_view<3x5xf32, strides=[5,1]>, dim_map=[1, 0]>
  %counts:2 = get_index_space_shape %turned : partition_view<tile=(2x4), padding_value = neg_inf, tensor_view<3x5xf32, strides=[5,1]>, dim_map=[1, 0]> -> tile<i32>
  %a:2 = load_view_tko weak %turned[%one, %zero] : partition_view<tile=(2x4), padding_value = neg_inf, tensor_view<3x5xf32, strides=[5,1]>, dim_map=[1, 0]>, tile<i32> -> tile<2x4xf32>, token
  // CHECK{LITERAL}: 3 1 [[2, 7, 12, -inf], [3, 8, 13, -inf]]
  %p = print_tko "%d %d %g\n", %counts#0, %counts#1, %a#0 : tile<i32>, tile<i32>, tile<2x4xf32> -> token
  %windows = make_strided_view %t : strided_view<tile=(2x2), traversal_strides=[2,3], padding_value = neg_zero, tensor_view<3x5xf32, strides=[5,1]>>
  %b:2 = load_view_tko weak %windows[%one, %one] : strided_view<tile=(2x2), traversal_strides=[2,3], padding_value = neg_zero, tensor_view<3x5xf32, strides=[5,1]>>, tile<i32> -> tile<2x2xf32>, token
  %picks = constant <i32: [2, -1]> : tile<2xi32>
  %rows = make_gather_scatter_view %t : gather_scatter_view<tile=(2x2), padding_value = nan, tensor_view<3x5xf32, strides=[5,1]>, sparse_dim=0>
  %c:2 = load_view_tko weak %rows[%picks, %one] : gather_scatter_view<tile=(2x2), padding_value = nan, tensor_view<3x5xf32, strides=[5,1]>, sparse_dim=0>, tile<2xi32>, tile<i32> -> tile<2x2xf32>, token
  // CHECK{LITERAL}: [[13, 14], [-0, -0]] [[11, 12], [nan, nan]]
  %q = print_tko "%g %g\n", %b#0, %c#0 : tile<2x2xf32>, tile<2x2xf32> -> token
  %read = join_tokens %a#1, %b#1, %c#1 : token
  %columns = make_gather_scatter_view %t : gather_scatter_view<tile=(2x2), tensor_view<3x5xf32, strides=[5,1]>, sparse_dim=1>
  %stored = store_view_tko weak %c#0, %columns[%zero, %picks] token = %read : tile<2x2xf32>, gather_scatter_view<tile=(2x2), tensor_view<3x5xf32, strides=[5,1]>, sparse_dim=1>, tile<i32>, tile<2xi32> -> token
  %flat = make_tensor_view %base, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  %whole = make_partition_view %flat : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>
  %d:2 = load_view_tko weak %whole[%zero] token = %stored : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>, tile<i32> -> tile<8xf32>, token
  // CHECK: [0, 1, 11, 3, 4, 5, 6, nan]
  %r = print_tko "%g\n", %d#0 : tile<8xf32> -> token
}

entry @half_bytes() {
  %zero = constant <i32: 0> : tile<i32>
  %one = constant <i32: 1> : tile<i32>
  %bytes = get_global @bytes : tile<ptr<i8>>
  %base = ptr_to_ptr %bytes : tile<ptr<i8>> -> tile<ptr<f4E2M1FN>>
  %t = make_tensor_view %base, shape = [8], strides = [1] : tensor_view<8xf4E2M1FN, strides=[1]>
  %pairs = make_partition_view %t : partition_view<tile=(2), tensor_view<8xf4E2M1FN, strides=[1]>>
  %new = constant <f4E2M1FN: [-1.0, -3.0]> : tile<2xf4E2M1FN>
  %stored = store_view_tko weak %new, %pairs[%one] : tile<2xf4E2M1FN>, partition_view<tile=(2), tensor_view<8xf4E2M1FN, strides=[1]>>, tile<i32> -> token
  %whole = make_partition_view %t : partition_view<tile=(8), tensor_view<8xf4E2M1FN, strides=[1]>>
  %x:2 = load_view_tko weak %whole[%zero] token = %stored : partition_view<tile=(8), tensor_view<8xf4E2M1FN, strides=[1]>>, tile<i32> -> tile<8xf4E2M1FN>, token
  // CHECK: [0.5, 1, -1, -3, 3, 4, 6, 0]
  %p = print_tko "%g\n", %x#0 : tile<8xf4E2M1FN> -> token
}

entry @infinite_padding() {
  %zero = constant <i32: 0> : tile<i32>
  %bytes = get_global @bytes : tile<ptr<i8>>
  %base = ptr_to_ptr %bytes : tile<ptr<i8>> -> tile<ptr<f8E5M2>>
  %t = make_tensor_view %base, shape = [1], strides = [1] : tensor_view<1xf8E5M2, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(2), padding_value = neg_inf, tensor_view<1xf8E5M2, strides=[1]>>
  %x:2 = load_view_tko weak %v[%zero] : partition_view<tile=(2), padding_value = neg_inf, tensor_view<1xf8E5M2, strides=[1]>>, tile<i32> -> tile<2xf8E5M2>, token
  // CHECK: [0.009765625, -inf]
  %p = print_tko "%.9g\n", %x#0 : tile<2xf8E5M2> -> token
}

entry @pointers() {
  %base = alloca num_elem = 2, alignment = 256 : tile<ptr<i32>>
  %aligned = assume div_by<256>, %base : tile<ptr<i32>>
  %one = reshape %aligned : tile<ptr<i32>> -> tile<1xptr<i32>>
  %all = broadcast %one : tile<1xptr<i32>> -> tile<4xptr<i32>>
  %i = iota : tile<4xi32>
  %p = offset %all, %i : tile<4xptr<i32>>, tile<4xi32> -> tile<4xptr<i32>>
  %mask = constant <i1: [true, true, false, false]> : tile<4xi1>
  %x = constant <i32: [-5, 1, 7, 8]> : tile<4xi32>
  %stored = store_ptr_tko weak %p, %i, %mask : tile<4xptr<i32>>, tile<4xi32>, tile<4xi1> -> token
  %nine = constant <i32: 9> : tile<4xi32>
  %swapped:2 = atomic_cas_tko relaxed device %p, %x, %nine, %mask token=%stored : tile<4xptr<i32>>, tile<4xi32>, tile<4xi1> -> tile<4xi32>, token
  %raised:2 = atomic_rmw_tko acq_rel device %p, umax, %x, %mask token=%swapped#1 : tile<4xptr<i32>>, tile<4xi32>, tile<4xi1> -> tile<4xi32>, token
  %y:2 = load_ptr_tko weak %p, %mask, %i token=%raised#1 : tile<4xptr<i32>>, tile<4xi1>, tile<4xi32> -> tile<4xi32>, token
  // CHECK: [0, 1, 7, 8] [-5, 9, 2, 3]
  %q = print_tko "%d %d\n", %swapped#0, %y#0 : tile<4xi32>, tile<4xi32> -> token
}

entry @adds() attributes {blocks = 2000} {
  %total = get_global @total : tile<ptr<f16>>
  %one = constant <f16: 1.0> : tile<f16>
  %old:2 = atomic_rmw_tko relaxed device %total, addf, %one : tile<ptr<f16>>, tile<f16> -> tile<f16>, token
}

entry @total_is_kept() {
  %total = get_global @total : tile<ptr<f16>>
  %x:2 = load_ptr_tko weak %total : tile<ptr<f16>> -> tile<f16>, token
  // CHECK: 2000
  %p = print_tko "%g\n", %x#0 : tile<f16> -> token
}

entry @asserts() {
  %i = iota : tile<64xi32>
  %box = reshape %i : tile<64xi32> -> tile<8x8xi32>
  %limit = constant <i32: 21> : tile<8x8xi32>
  %fits = cmpi less_than %box, %limit, signed : tile<8x8xi32> -> tile<8x8xi1>
  // CHECK-NOT: unreachable
  // CHECK: asserts: status 50: too large, in block [0, 0, 0] at index [2, 5] (in `asserts`, {{.*}}memory.mlir:[[@LINE+1]]:3)
  assert %fits, "too large" : tile<8x8xi1>
  %p = print_tko "unreachable\n" -> token
}
