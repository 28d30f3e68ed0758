// RUN: tilec-opt %s --clean-up | FileCheck %s

// CHECK-LABEL: entry @integers
// CHECK-DAG: %[[Q:.*]] = constant <i32: -3>
// CHECK-DAG: %[[R:.*]] = constant <i32: -1>
// CHECK-DAG: %[[W:.*]] = constant <i32: -2147483648>
// CHECK-DAG: %[[UQ:.*]] = constant <i8: 66>
// CHECK-DAG: %[[UR:.*]] = constant <i8: 2>
// CHECK-DAG: %[[MAX:.*]] = constant <i8: -56>
// CHECK-DAG: %[[GT:.*]] = constant <i1: true>
// CHECK: print_tko "", %[[Q]], %[[R]], %[[W]], %[[UQ]], %[[UR]], %[[MAX]], %[[GT]], %arg0 :
// CHECK-NEXT: divi %[[W]], %[[R]] signed {checked}
entry @integers(%n: tile<i32>) {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %c2 = constant <i32: 2> : tile<i32>
  %cm7 = constant <i32: -7> : tile<i32>
  %c2147483647 = constant <i32: 2147483647> : tile<i32>
  %a = constant <i8: 200> : tile<i8>
  %b = constant <i8: 3> : tile<i8>
  %q = divi %cm7, %c2 signed {checked} : tile<i32>
  %r = remi %cm7, %c2 signed : tile<i32>
  %w = addi %c2147483647, %c1 : tile<i32>
  %uq = divi %a, %b unsigned : tile<i8>
  %ur = remi %a, %b unsigned : tile<i8>
  %max = maxi %a, %b unsigned : tile<i8>
  %gt = cmpi greater_than %a, %b, unsigned : tile<i8> -> tile<i1>
  %once = muli %c1, %n : tile<i32>
  %same = subi %once, %c0 : tile<i32>
  %t = print_tko "", %q, %r, %w, %uq, %ur, %max, %gt, %same : tile<i32>, tile<i32>, tile<i32>, tile<i8>, tile<i8>, tile<i8>, tile<i1>, tile<i32> -> token
  %overflow = divi %w, %r signed {checked} : tile<i32>
}

// `x + 0.0` is not `x`, and a product that is added to itself stays a product.
// CHECK-LABEL: entry @floats
// CHECK-NEXT: %[[ZERO:.*]] = constant <f32: 0.000000e+00> : tile<4x4xf32>
// CHECK-NEXT: reshape %arg0 : tile<f32> -> tile<1x1xf32>
// CHECK-NEXT: broadcast
// CHECK-NEXT: addf %{{.*}}, %[[ZERO]]
// CHECK-NEXT: %[[P:.*]] = mulf
// CHECK-NEXT: addf %[[P]], %[[P]]
entry @floats(%x: tile<f32>) {
  %zero = constant <f32: 0.0> : tile<1x1xf32>
  %zeros = broadcast %zero : tile<1x1xf32> -> tile<4x4xf32>
  %a = reshape %x : tile<f32> -> tile<1xf32>
  %b = reshape %a : tile<1xf32> -> tile<1x1xf32>
  %c = broadcast %b : tile<1x1xf32> -> tile<4x4xf32>
  %d = addf %c, %zeros : tile<4x4xf32>
  %p = mulf %d, %d : tile<4x4xf32>
  %q = mulf %d, %d : tile<4x4xf32>
  %s = addf %p, %q : tile<4x4xf32>
  %t = print_tko "", %s : tile<4x4xf32> -> token
}

// A value first made in a branch is not reused after it.
// CHECK-LABEL: entry @dominance
// CHECK-NEXT: if
// CHECK-NEXT: assume
// CHECK: }
// CHECK-NEXT: assume
entry @dominance(%c: tile<i1>, %n: tile<i32>) {
  if %c {
    %a = assume div_by<16>, %n : tile<i32>
    %t = print_tko "", %a : tile<i32> -> token
  }
  %b = assume div_by<16>, %n : tile<i32>
  %u = print_tko "", %b : tile<i32> -> token
}

// CHECK-LABEL: entry @constant_control
// CHECK-NEXT: print_tko "taken", %arg0
// CHECK-NEXT: return
// CHECK-NEXT: }
entry @constant_control(%n: tile<i32>) {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %yes = constant <i1: true> : tile<i1>
  %kept = for %i in (%c1 to %c0, step %c1) : tile<i32> iter_values(%s = %n) -> (tile<i32>) {
    %t = print_tko "never" -> token
    continue %i : tile<i32>
  }
  if %yes {
    %t = print_tko "taken", %kept : tile<i32> -> token
    return
  }
  %u = print_tko "unreachable" -> token
}

// Pure work leaves the loop; loads and divisions do not. One carry is dead and one unchanged.
// CHECK-LABEL: entry @loops
// CHECK: muli %arg1, %arg1
// CHECK-NEXT: for {{.*}} -> (tile<i32>) {
// CHECK-NEXT: load_ptr_tko
// CHECK-NEXT: divi
// CHECK-NEXT: if %arg2 -> (tile<i32>) {
// CHECK: print_tko "", %{{.*}}, %arg1 :
entry @loops(%p: tile<ptr<i32>>, %n: tile<i32>, %c: tile<i1>) {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %r:3 = for %i in (%c0 to %n, step %c1) : tile<i32> iter_values(%s = %c0, %dead = %c0, %same = %n) -> (tile<i32>, tile<i32>, tile<i32>) {
    %x:2 = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token
    %square = muli %same, %n : tile<i32>
    %q = divi %square, %n signed : tile<i32>
    %more = addi %dead, %c1 : tile<i32>
    %next:2 = if %c -> (tile<i32>, tile<i32>) {
      %sum = addi %x#0, %q : tile<i32>
      yield %sum, %more : tile<i32>, tile<i32>
    } else {
      yield %s, %dead : tile<i32>, tile<i32>
    }
    continue %next#0, %next#1, %same : tile<i32>, tile<i32>, tile<i32>
  }
  %t = print_tko "", %r#0, %r#2 : tile<i32>, tile<i32> -> token
}
