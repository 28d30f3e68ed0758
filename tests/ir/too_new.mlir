// What the target version lacks is an error at the op.
// RUN: tilec-opt %s --bytecode=13.3 --verify-diagnostics
entry @k() {
  // expected-error @+1 {{`gdc_wait_tko` needs Tile IR 13.4, but the target is 13.3}}
  %t = gdc_wait_tko -> token
}

// -----
entry @k() {
  %x = constant <f32: 1.0> : tile<8xf32>
  // expected-error @+1 {{`saturating` on `ftoi` needs Tile IR 13.4}}
  %i = ftoi %x signed saturating : tile<8xf32> -> tile<8xi32>
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %t = make_tensor_view %p, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>
  // expected-error @+1 {{`inbounds` on `load_view_tko` needs Tile IR 13.4}}
  %x:2 = load_view_tko weak %v[%n] inbounds = [true] : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>, tile<i32> -> tile<8xf32>, token
}

// -----
entry @k() {
  %x = constant <f32: 1.0> : tile<8xf32>
  // expected-error @+1 {{the type f8E5M3FNU needs Tile IR 13.4}}
  %y = ftof %x : tile<8xf32> -> tile<8xfnv8E5M3FNU>
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  // expected-error @+1 {{a kind of pointer needs Tile IR 13.5}}
  %q = ptr_to_ptr %p : tile<ptr<f32>> -> tile<ptr<f32, <multicast>>>
}

// -----
entry @k() {
  loop {
  // expected-error @+1 {{`return` inside `loop` needs Tile IR 13.4}}
  return
  }
}
