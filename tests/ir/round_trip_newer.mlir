// What 13.4 and 13.5 added survives the bytecode.
// RUN: %round-trip %s 13.5
entry @additions(%base: tile<ptr<f32>>, %n: tile<i32>) {
  %i = iota : tile<8xi32>
  %x = constant <f32: 1.0> : tile<8xf32>
  %part = constant <f32: 2.0> : tile<2xf32>
  %power = fpowi %x, %i : tile<8xf32>, tile<8xi32>
  %patched = insert %part, %x[%n] : tile<2xf32>, tile<8xf32>
  %clamped = ftoi %x signed saturating : tile<8xf32> -> tile<8xi32>
  %scale = ftof %x : tile<8xf32> -> tile<8xfnv8E5M3FNU>
  %away = ftof %x rounding<nearest_away> : tile<8xf32> -> tile<8xtf32>
  %waited = gdc_wait_tko -> token
  %started = gdc_launch_dependents_tko token = %waited -> token
  %fenced = memory_fence_alias_tko %started
  %tensor = make_tensor_view %base, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  %view = make_partition_view %tensor : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>
  %loaded:2 = load_view_tko weak %view[%n] inbounds = [true] : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>, tile<i32> -> tile<8xf32>, token
  %added = atomic_red_view_tko relaxed device %view[%n], addf, %x inbounds = [true] : tile<8xf32>, partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>, tile<i32> -> token
  %foreign = preview$call @helper(%x) : (!cuda_tile.tile<8xf32>) -> !cuda_tile.tile<8xf32>
  %generic:2 = preview$call @helper<["fast", -3, f16]>(%x, %fenced) : (!cuda_tile.tile<8xf32>, !cuda_tile.token) -> (!cuda_tile.tile<8xf32>, !cuda_tile.token)
  loop {
    return
  }
}

entry @multicast(%base: tile<ptr<i32, <multicast>>>, %n: tile<i32>) {
  %t = make_token : token
  %tensor = make_tensor_view %base, shape = [8], strides = [1] : tile<ptr<i32, <multicast>>> -> tensor_view<8xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>
  %view = make_partition_view %tensor : partition_view<tile=(8), tensor_view<8xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>>
  %x, %loaded = multimem_load_reduce_view_tko relaxed sys %view[%n] token = %t : partition_view<tile=(8), tensor_view<8xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>>, tile<i32>, token -> tile<8xi32>, token
  %stored = multimem_store_view_tko weak %view, %x[%n] inbounds = [true] : partition_view<tile=(8), tensor_view<8xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>>, tile<8xi32>, tile<i32> -> token
  %reduced = multimem_reduce_view_tko relaxed sys %view, %x[%n] token = %t attributes {reduction = #cuda_tile.multimem_reduction_kind<umin>} : partition_view<tile=(8), tensor_view<8xi32, strides=[1], #cuda_tile.ptr_attr<multicast>>>, tile<8xi32>, tile<i32>, token -> token
}
