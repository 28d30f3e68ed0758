// Tokens follow ownership. The clean-up drops the carries that nothing needs.
// RUN: tilec-opt %s --tokens --clean-up | FileCheck %s --implicit-check-not=ordered --implicit-check-not=exclusive
// RUN: tilec-opt %s --tokens --clean-up --bytecode=13.5 | %assemble

// CHECK-LABEL: entry @straight
// CHECK: load_view_tko weak %{{[0-9]+}}[%arg2] :
// CHECK-NEXT: %[[FIRST:.*]] = store_view_tko weak %{{.*}}[%arg2] :
// CHECK-NEXT: store_view_tko weak %{{.*}}[%arg2] :
// CHECK-NEXT: , %[[A:.*]] = load_view_tko {{.*}} token = %[[FIRST]] :
// CHECK-NEXT: , %[[B:.*]] = load_view_tko {{.*}} token = %[[FIRST]] :
// CHECK-NEXT: %[[BOTH:.*]] = join_tokens %[[A]], %[[B]]
// CHECK: store_view_tko {{.*}} token = %[[BOTH]] :
entry @straight(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %b: tile<ptr<f32>>, %bn: tile<i32>, %bs: tile<i32>, %c: tile<ptr<f32>>, %cn: tile<i32>, %cs: tile<i32>) {
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %bt = make_tensor_view %b, shape = [%bn], strides = [1] {exclusive} : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %bv = make_partition_view %bt : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %ct = make_tensor_view %c, shape = [%cn], strides = [1] {exclusive} : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %cv = make_partition_view %ct : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %x:2 = load_view_tko weak %av[%as] {ordered} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %r1 = store_view_tko weak %x#0, %bv[%as] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
  %r2 = store_view_tko weak %x#0, %cv[%as] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
  %y:2 = load_view_tko weak %bv[%bs] {ordered} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %z:2 = load_view_tko weak %bv[%cs] {ordered} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %sum = addf %y#0, %z#0 : tile<16xf32>
  %r3 = store_view_tko weak %sum, %bv[%as] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
}

// CHECK-LABEL: entry @distinct_tiles
// CHECK: {{^ *}}for %{{.*}} : tile<i32> {
// CHECK-NEXT: , %[[READ:.*]] = load_view_tko weak %{{.*}}] :
// CHECK-NEXT: store_view_tko {{.*}} token = %[[READ]] :
// CHECK-NEXT: }
entry @distinct_tiles(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] {exclusive} : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %as, step %c1) : tile<i32> {
    %x:2 = load_view_tko weak %av[%i] {ordered} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
    %r4 = store_view_tko weak %x#0, %av[%i] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
  }
}

// What comes after the loop still waits for every iteration.
// CHECK-LABEL: entry @after_distinct_tiles
// CHECK: %[[ALL:.*]] = for {{.*}} iter_values(%[[SO_FAR:[a-z0-9]*]] = {{.*}}) -> (token)
// CHECK-NEXT: %[[STORED:.*]] = store_view_tko weak %{{.*}}] :
// CHECK-NEXT: join_tokens %[[SO_FAR]], %[[STORED]]
// CHECK: store_view_tko {{.*}} token = %[[ALL]] :
entry @after_distinct_tiles(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %x = constant <f32: 1.0> : tile<16xf32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] {exclusive} : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %as, step %c1) : tile<i32> {
    %r5 = store_view_tko weak %x, %av[%i] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
  }
  %r6 = store_view_tko weak %x, %av[%c0] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
}

// CHECK-LABEL: entry @same_tile
// CHECK: for {{.*}} iter_values(%[[CARRY:[a-z0-9]*]] = {{.*}}) -> (token)
// CHECK: continue %[[CARRY]] : token
// CHECK: %[[STORED:.*]] = store_view_tko {{.*}} token = %[[CARRY]] :
// CHECK-NEXT: continue %[[STORED]] : token
entry @same_tile(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %skip: tile<i1>) {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %x = constant <f32: 1.0> : tile<16xf32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] {exclusive} : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %as, step %c1) : tile<i32> {
    if %skip {
      continue
    }
    %r7 = store_view_tko weak %x, %av[%c0] {ordered} : tile<16xf32>, partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> token
  }
}

// CHECK-LABEL: entry @prints
// CHECK: %[[A:.*]] = print_tko "a" -> token
// CHECK: %[[LOOP:.*]] = loop iter_values(%[[CARRY:.*]] = %[[A]]) : token -> token
// CHECK: %[[B:.*]] = print_tko "b" token=%[[CARRY]]
// CHECK: break %[[B]]
// CHECK: %[[IF:.*]] = if
// CHECK: print_tko "c" token=%[[LOOP]]
// CHECK: yield %[[LOOP]]
// CHECK: %[[GIVEN:.*]] = print_tko "free" -> token
// CHECK: %[[BOTH:.*]] = join_tokens %[[GIVEN]], %[[IF]]
// CHECK: print_tko "d" token=%[[BOTH]]
entry @prints(%c: tile<i1>) {
  %0 = print_tko "a" {ordered} -> token
  loop {
    %1 = print_tko "b" {ordered} -> token
    if %c {
      break
    }
  }
  if %c {
    %2 = print_tko "c" {ordered} -> token
  }
  %3 = print_tko "free" -> token
  %4 = print_tko "d" token=%3 {ordered} -> token
}

// A tensor that meets an explicit token has a chain, though nothing writes it.
// CHECK-LABEL: entry @explicit
// CHECK: , %[[READ:.*]] = load_view_tko weak %{{.*}}] :
// CHECK: %[[STORED:.*]] = store_ptr_tko {{.*}} token=%[[READ]]
// CHECK: load_view_tko {{.*}} token = %[[STORED]] :
entry @explicit(%a: tile<ptr<f32>>, %p: tile<ptr<f32>>, %i: tile<i32>) {
  %at = make_tensor_view %a, shape = [64], strides = [1] : tensor_view<64xf32, strides=[1]>
  %av = make_strided_view %at : strided_view<tile=(16), traversal_strides=[8], tensor_view<64xf32, strides=[1]>>
  %one = constant <f32: 1.0> : tile<f32>
  %x:2 = load_view_tko weak %av[%i] {ordered} : strided_view<tile=(16), traversal_strides=[8], tensor_view<64xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %read = tensor_token %at : tensor_view<64xf32, strides=[1]>
  %stored = store_ptr_tko weak %p, %one token=%read : tile<ptr<f32>>, tile<f32> -> token
  tensor_wait %at, %stored : tensor_view<64xf32, strides=[1]>
  %y:2 = load_view_tko weak %av[%i] {ordered} : strided_view<tile=(16), traversal_strides=[8], tensor_view<64xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %printed = print_tko "%f", %y#0 : tile<16xf32> -> token
}

// CHECK-LABEL: entry @scatter_then_add
// CHECK: %[[STORED:.*]] = store_view_tko
// CHECK: atomic_red_view_tko {{.*}} token = %[[STORED]] :
entry @scatter_then_add(%a: tile<ptr<f32>>, %i: tile<i32>) {
  %x = constant <f32: 1.0> : tile<8x16xf32>
  %rows = iota : tile<8xi32>
  %at = make_tensor_view %a, shape = [64, 16], strides = [16, 1] : tensor_view<64x16xf32, strides=[16,1]>
  %sparse = make_gather_scatter_view %at : gather_scatter_view<tile=(8x16), tensor_view<64x16xf32, strides=[16,1]>, sparse_dim=0>
  %dense = make_partition_view %at : partition_view<tile=(8x16), tensor_view<64x16xf32, strides=[16,1]>>
  %stored = store_view_tko weak %x, %sparse[%rows, %i] {ordered} : tile<8x16xf32>, gather_scatter_view<tile=(8x16), tensor_view<64x16xf32, strides=[16,1]>, sparse_dim=0>, tile<8xi32>, tile<i32> -> token
  %added = atomic_red_view_tko relaxed device %dense[%i, %i], addf, %x {ordered} : tile<8x16xf32>, partition_view<tile=(8x16), tensor_view<64x16xf32, strides=[16,1]>>, tile<i32> -> token
}
