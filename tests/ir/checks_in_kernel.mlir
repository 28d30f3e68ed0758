// Checks that stay in the kernel assert, and guard what follows.
// RUN: tilec-opt %s --clean-up --checks | FileCheck %s
// RUN: tilec-opt %s --checks --in-place | FileCheck %s --check-prefix=REFERENCE
// RUN: tilec-opt %s --optimize --bytecode=13.5 | %assemble
// RUN: tilec-opt %s --optimize --in-place --bytecode=13.5 | %assemble
// REFERENCE-NOT: {{: (proved|launcher|hoisted)$}}

// CHECK: // loaded: an access to `a`: in place
// CHECK-NEXT: // loaded: an access to `a`: proved
entry @loaded(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %p: tile<ptr<i32>>) attributes {parameters = ["a:1", "p"]} {
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %i:2 = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token
  %r1:2 = load_view_tko weak %av[%i#0] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %r2:2 = load_view_tko weak %av[%i#0] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// CHECK-NEXT: // loops: an access to `a`: hoisted
// CHECK-NEXT: // loops: an access to `a`: in place
// CHECK-NEXT: // loops: an access to `a`: in place
entry @loops(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %p: tile<ptr<i32>>, %n: tile<i32>) attributes {parameters = ["a:1", "p", "n"]} {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %base:2 = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token
  for %i in (%c0 to %n, step %c1) : tile<i32> {
    %j = addi %base#0, %i : tile<i32>
    %r3:2 = load_view_tko weak %av[%j] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
    %square = muli %i, %i : tile<i32>
    %r4:2 = load_view_tko weak %av[%square] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  %end = loop iter_values(%i = %c0) : tile<i32> -> tile<i32> {
    %r5:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
    %done = cmpi equal %i, %n, signed : tile<i32> -> tile<i1>
    if %done {
      break %i : tile<i32>
    }
    %next = addi %i, %c1 : tile<i32>
    continue %next : tile<i32>
  }
  %s = store_ptr_tko weak %p, %end : tile<ptr<i32>>, tile<i32> -> token
}

// With i in 0..4 and three tiles, the ends of `i ^ 1` are in range and a value between is not.
// A product that may wrap is not known to be positive. `i - 2` passes through zero.
// CHECK-NEXT: // interior: an access to `a`: in place
// CHECK-NEXT: // interior: a division: in place
// CHECK-NEXT: // interior: an access to `a`: in place
entry @interior(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) attributes {parameters = ["a:1"],
    requires = affine_set<()[a, an, as] : (an - 48 == 0)>} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %c2 = constant <i32: 2> : tile<i32>
  %c3 = constant <i32: 3> : tile<i32>
  %c4 = constant <i32: 4> : tile<i32>
  %c1024 = constant <i32: 1024> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %c4, step %c1) : tile<i32> {
    %j = xori %i, %c1 : tile<i32>
    %r6:2 = load_view_tko weak %av[%j] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
    %d = subi %i, %c2 : tile<i32>
    %q = divi %c4, %d signed {checked} : tile<i32>
  }
  %wide = muli %x, %c1024 : tile<i32>
  %r = remi %wide, %c3 signed : tile<i32>
  %r7:2 = load_view_tko weak %av[%r] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// CHECK-NEXT: // divisions: a division: in place
// CHECK-NEXT: // divisions: a division: proved
// CHECK-NEXT: // divisions: a remainder: in place
entry @divisions(%p: tile<ptr<i32>>, %n: tile<i32>) {
  %cm1 = constant <i32: -1> : tile<i32>
  %q = divi %n, %cm1 signed {checked} : tile<i32>
  %u = divi %n, %cm1 unsigned {checked} : tile<i32>
  %i = iota : tile<8xi32>
  %r = remi %i, %i unsigned {checked} : tile<8xi32>
  %t = print_tko "%u", %r : tile<8xi32> -> token
}

// CHECK-NEXT: // hopeless: an access to `a`: always fails
// CHECK-NEXT: // hopeless: an access to `a`: always fails
// CHECK-NEXT: // hopeless: a division: always fails
entry @hopeless(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) attributes {parameters = ["a:1"],
    requires = affine_set<()[a, an, as] : (an - 128 == 0)>} {
  %c0 = constant <i32: 0> : tile<i32>
  %c4 = constant <i32: 4> : tile<i32>
  %c10 = constant <i32: 10> : tile<i32>
  %cm1 = constant <i32: -1> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %c10, step %c4) : tile<i32> {
    %r8:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  %r9:2 = load_view_tko weak %av[%cm1] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %q = divi %an, %c0 signed {checked} : tile<i32>
}

// CHECK-LABEL: entry @loaded
// CHECK: %[[OK:.*]] = cmpi less_than {{.*}} unsigned
// CHECK-NEXT: assert %[[OK]], "{{.*}}checks_in_kernel.mlir:14: an access to `a` is out of bounds"
// CHECK-NEXT: if %[[OK]] {
// CHECK-NEXT: } else {
// CHECK-NEXT: return
// CHECK-NEXT: }
// CHECK-COUNT-2: load_view_tko

// CHECK-LABEL: entry @loops
// CHECK: %[[EMPTY:.*]] = cmpi less_than_or_equal %arg4, %[[ZERO:.*]], signed
// CHECK-NEXT: %[[OK:.*]] = ori %[[EMPTY]],
// CHECK-NEXT: assert %[[OK]]
// CHECK-NEXT: %[[END:.*]] = select %[[OK]], %arg4, %[[ZERO]]
// CHECK-NEXT: for %{{.*}} in (%[[ZERO]] to %[[END]],
// CHECK-NOT: assert
// CHECK: load_view_tko
// CHECK: assert
// CHECK: continue
// CHECK: loop iter_values
// CHECK: assert
// CHECK: break
// CHECK: load_view_tko

// CHECK-LABEL: entry @divisions
// CHECK: constant <i32: -2147483648>
// CHECK: assert {{.*}} a division has a divisor of zero, or overflows"
// CHECK: assert %[[OK:.*]], {{.*}} : tile<8xi1>
// CHECK: %[[SAFE:.*]] = select %[[OK]]
// CHECK-NEXT: remi %{{.*}}, %[[SAFE]] unsigned :
