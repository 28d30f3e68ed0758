// Each rule of the verifier, broken once.
// RUN: tilec-opt %s --verify-diagnostics
entry @k() {
  // expected-error @+1 {{sides are powers of two, not 6}}
  %i = iota : tile<6xi32>
}

// -----
entry @k() {
  // expected-error @+1 {{at most 2^24 elements}}
  %i = constant <i8: 0> : tile<8192x8192xi8>
}

// -----
entry @k() {
  // expected-error @+1 {{the values do not fill}}
  %i = constant <i8: [1, 2]> : tile<4xi8>
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  // expected-error @+1 {{static extents and strides are positive}}
  %t = make_tensor_view %p, shape = [8], strides = [0] : tensor_view<8xf32, strides=[0]>
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %t = make_tensor_view %p, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  // expected-error @+1 {{dim_map is a permutation}}
  %v = make_partition_view %t : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>, dim_map=[1]>
}

// -----
entry @k() {
  %x = constant <f32: 1.0> : tile<8xf32>
  // expected-error @+1 {{must be tile of integers}}
  %y = addi %x, %x : tile<8xf32>
}

// -----
entry @k(%n: tile<i32>) {
  // expected-error @+1 {{signed operands to round}}
  %q = divi %n, %n unsigned rounding<negative_inf> : tile<i32>
}

// -----
entry @k() {
  %x = constant <f32: 1.0> : tile<8xf32>
  // expected-error @+1 {{that is one of nearest_even}}
  %y = addf %x, %x rounding<approx> : tile<8xf32>
}

// -----
entry @k() {
  %h = constant <f16: 1.0> : tile<8x8xf16>
  // expected-error @+1 {{f32 to approximate or to flush}}
  %y = exp2 %h flush_to_zero : tile<8x8xf16>
}

// -----
entry @k() {
  %h = constant <f16: 1.0> : tile<8x8xf16>
  %c = constant <f32: 0.0> : tile<8x4xf32>
  // expected-error @+1 {{shapes MxK, KxN and MxN}}
  %d = mmaf %h, %h, %c : tile<8x8xf16>, tile<8x8xf16>, tile<8x4xf32>
}

// -----
entry @k() {
  %h = constant <bf16: 1.0> : tile<8x8xbf16>
  // expected-error @+1 {{an accumulator that suits}}
  %d = mmaf %h, %h, %h : tile<8x8xbf16>, tile<8x8xbf16>, tile<8x8xbf16>
}

// -----
entry @k(%n: tile<i32>) {
  // expected-error @+1 {{elements of one width}}
  %y = bitcast %n : tile<i32> -> tile<f16>
}

// -----
entry @k(%n: tile<i32>) {
  // expected-error @+1 {{a wider result}}
  %y = exti %n signed : tile<i32> -> tile<i32>
}

// -----
entry @k(%n: tile<i32>) {
  // expected-error @+1 {{a narrower result}}
  %y = trunci %n : tile<i32> -> tile<i64>
}

// -----
entry @k() {
  %x = constant <f32: 1.0> : tile<8xf32>
  // expected-error @+1 {{two different types}}
  %y = ftof %x : tile<8xf32> -> tile<8xf32>
}

// -----
entry @k() {
  // expected-error @+1 {{positions fit the element type}}
  %i = iota : tile<512xi8>
}

// -----
entry @k() {
  %i = iota : tile<8xi32>
  // expected-error @+1 {{can grow only sides of one}}
  %y = broadcast %i : tile<8xi32> -> tile<16xi32>
}

// -----
entry @k() {
  %i = iota : tile<8xi32>
  // expected-error @+1 {{equal numbers of elements}}
  %y = reshape %i : tile<8xi32> -> tile<4x4xi32>
}

// -----
entry @k() {
  %i = iota : tile<8xi32>
  // expected-error @+1 {{equal numbers of bits}}
  %y = pack %i : tile<8xi32> -> tile<8xi8>
}

// -----
entry @k(%n: tile<i32>) {
  %i = iota : tile<8xi32>
  // expected-error @+1 {{a slice that fits}}
  %y = extract %i[%n] : tile<8xi32> -> tile<16xi32>
}

// -----
entry @k() {
  %i = iota : tile<8xi32>
  // expected-error @+1 {{make up the result}}
  %y = cat %i, %i dim = 1 : tile<8xi32>, tile<8xi32> -> tile<16xi32>
}

// -----
entry @k() {
  %h = constant <f16: 1.0> : tile<8x8xf16>
  // expected-error @+1 {{a permutation that gives}}
  %y = permute %h [0, 0] : tile<8x8xf16> -> tile<8x8xf16>
}

// -----
entry @k() {
  %i = iota : tile<8xi32>
  // expected-error @+1 {{identities of its inputs' element types}}
  %y = reduce %i dim=0 identities=[0.0 : f32] : tile<8xi32> -> tile<i32> (%a: tile<i32>, %b: tile<i32>) {
    yield %a : tile<i32>
  }
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  // expected-error @+1 {{a scope unless it is weak}}
  %x:2 = load_ptr_tko relaxed %p : tile<ptr<f32>> -> tile<f32>, token
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %m = constant <i1: true> : tile<8xi1>
  // expected-error @+1 {{a mask that match its pointers}}
  %x:2 = load_ptr_tko weak %p, %m : tile<ptr<f32>>, tile<8xi1> -> tile<f32>, token
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>, %x: tile<f32>) {
  // expected-error @+1 {{no atomic form for}}
  %y:2 = atomic_rmw_tko relaxed device %p, max, %x : tile<ptr<f32>>, tile<f32> -> tile<f32>, token
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  // expected-error @+1 {{takes no hint "latncy"}}
  %x:2 = load_ptr_tko weak %p optimization_hints = <sm_90 = {latncy = 1}> : tile<ptr<f32>> -> tile<f32>, token
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %t = make_tensor_view %p, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>
  // expected-error @+1 {{for each axis}}
  %x:2 = load_view_tko weak %v[%n, %n] : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>, tile<i32> -> tile<8xf32>, token
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %t = make_tensor_view %p, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>
  %i = iota : tile<8xi32>
  // expected-error @+1 {{the view's tile type}}
  %s = store_view_tko weak %i, %v[%n] : tile<8xi32>, partition_view<tile=(8), tensor_view<8xf32, strides=[1]>>, tile<i32> -> token
}

// -----
entry @k() {
  %t = make_token : token
  // expected-error @+1 {{two tokens or more}}
  %u = join_tokens %t : token
}

// -----
entry @k(%n: tile<i32>, %c: tile<i1>) {
  // expected-error @+1 {{an else branch}}
  %y = if %c -> (tile<i32>) {
    yield %n : tile<i32>
  }
}

// -----
entry @k(%p: tile<ptr<f32>>, %n: tile<i32>) {
  %t = make_tensor_view %p, shape = [8], strides = [1] : tensor_view<8xf32, strides=[1]>
  // expected-error @+1 {{only tiles and tokens}}
  loop iter_values(%u = %t) : tensor_view<8xf32, strides=[1]> {
    break
  }
}

// -----
entry @k(%n: tile<i32>) {
  for %i in (%n to %n, step %n) : tile<i32> {
  // expected-error @+1 {{has nothing to leave here}}
  break
  }
}

// -----
entry @k(%n: tile<i32>) {
  for %i in (%n to %n, step %n) : tile<i32> {
  // expected-error @+1 {{has nothing to leave here}}
  return
  }
}

// -----
entry @k(%n: tile<i32>) {
  loop {
  // expected-error @+1 {{needs operands of types}}
  break %n : tile<i32>
  }
}

// -----
entry @k(%n: tile<i32>) {
  // expected-error @+1 {{a power of two as divisor}}
  %y = assume div_by<3>, %n : tile<i32>
}

// -----
entry @k(%n: tile<i32>) {
  // expected-error @+1 {{ordered bounds that fit}}
  %y = assume bounded<0, 4294967296>, %n : tile<i32>
}

// -----
entry @k() {
  // expected-error @+1 {{a global with}}
  %g = get_global @missing : tile<ptr<f32>>
}
