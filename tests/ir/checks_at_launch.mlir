// Checks that only compare launch-time values.
// RUN: tilec-opt %s --checks | FileCheck %s

// Every run reaches b's last tile. The plain variant checks too, ahead of the loop.
// CHECK: // other_tensor_plain: an access to `b`: launcher
// CHECK-NEXT: // other_tensor: an access to `b`: launcher
// CHECK-NEXT: // launcher: ceil(a.shape[0] / 16) <= ceil(b.shape[0] / 16)
// CHECK-NOT: // fact
// CHECK-LABEL: entry @other_tensor(
// CHECK-NOT: assert
// CHECK-LABEL: entry @other_tensor_plain(
// CHECK: assert
// CHECK: for %
entry @other_tensor(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %b: tile<ptr<f32>>, %bn: tile<i32>, %bs: tile<i32>) attributes {parameters = ["a:1", "b:1"], facts = affine_set<() : ()>} {
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %bt = make_tensor_view %b, shape = [%bn], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %bv = make_partition_view %bt : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %acount = get_index_space_shape %av : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>> -> tile<i32>
  for %i in (%c0 to %acount, step %c1) : tile<i32> {
    %r1:2 = load_view_tko weak %bv[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
}

// -----
// A launch with an empty loop makes no access, so it is not refused.
// CHECK: // zero_trips: an access to `b`: launcher
// CHECK-NEXT: // launcher: grid.x <= ceil(b.shape[0] / 16) || a.shape[0] < 1
entry @zero_trips(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %b: tile<ptr<f32>>, %bn: tile<i32>, %bs: tile<i32>) attributes {parameters = ["a:1", "b:1"], facts = affine_set<() : ()>} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %bt = make_tensor_view %b, shape = [%bn], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %bv = make_partition_view %bt : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %an, step %c1) : tile<i32> {
    %r2:2 = load_view_tko weak %bv[%x] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
}

// -----
// A run may skip these, so the launcher falls back instead of refusing.
// CHECK: // uncertain_plain: an access to `a`: in place
// CHECK-NEXT: // uncertain_plain: an access to `b`: in place
// CHECK-NEXT: // uncertain: an access to `a`: variant fact
// CHECK-NEXT: // uncertain: an access to `b`: variant fact
// CHECK-NEXT: // fact: grid.x <= ceil(a.shape[0] / 16)
// CHECK-NEXT: // fact: grid.y <= ceil(b.shape[0] / 16)
entry @uncertain(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %b: tile<ptr<f32>>, %bn: tile<i32>, %bs: tile<i32>, %c: tile<i1>) attributes {parameters = ["a:1", "b:1", "c"], facts = affine_set<() : ()>} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %bt = make_tensor_view %b, shape = [%bn], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %bv = make_partition_view %bt : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  if %c {
    %r3:2 = load_view_tko weak %av[%x] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
    return
  }
  %r4:2 = load_view_tko weak %bv[%y] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// -----
// (0..10).step_by(4) ends at 8: nine tiles pass and eight do not.
// CHECK: // launcher: 9 <= ceil(a.shape[0] / 16)
entry @stepped(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) attributes {parameters = ["a:1"]} {
  %c0 = constant <i32: 0> : tile<i32>
  %c4 = constant <i32: 4> : tile<i32>
  %c10 = constant <i32: 10> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  for %i in (%c0 to %c10, step %c4) : tile<i32> {
    %r5:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
}

// -----
// The view is transposed, so what is known of the rows says nothing of its first index.
// CHECK: // permuted: an access to `a`: launcher
// CHECK-NEXT: // launcher: 4 <= ceil(a.shape[1] / 8)
// CHECK-NOT: // launcher
entry @permuted(%a: tile<ptr<f32>>, %rows: tile<i32>, %columns: tile<i32>, %stride: tile<i32>, %unit: tile<i32>) attributes {
    parameters = ["a:2"], requires = affine_set<()[a, rows] : (rows - 64 >= 0)>} {
  %c3 = constant <i32: 3> : tile<i32>
  %t = make_tensor_view %a, shape = [%rows, %columns], strides = [%stride, 1] : tile<i32> -> tensor_view<?x?xf32, strides=[?,1]>
  %v = make_partition_view %t : partition_view<tile=(8x16), tensor_view<?x?xf32, strides=[?,1]>, dim_map=[1, 0]>
  %r:2 = load_view_tko weak %v[%c3, %c3] {checked} : partition_view<tile=(8x16), tensor_view<?x?xf32, strides=[?,1]>, dim_map=[1, 0]>, tile<i32> -> tile<8x16xf32>, token
}

// -----
// A negative divisor is fine, so it is not refused.
// CHECK: // heads_plain: a remainder: in place
// CHECK-NEXT: // heads_plain: an access to `a`: in place
// CHECK-NEXT: // heads_plain: a division: proved
// CHECK-NEXT: // heads: a remainder: variant fact
// CHECK-NEXT: // heads: an access to `a`: variant fact
// CHECK-NEXT: // heads: a division: proved
// CHECK-NEXT: // fact: 1 <= heads
// CHECK-NEXT: // fact: heads <= ceil(a.shape[0] / 16) || grid.x <= ceil(a.shape[0] / 16)
entry @heads(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %heads: tile<i32>) attributes {parameters = ["a:1", "heads"], facts = affine_set<() : ()>} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %head = remi %x, %heads signed {checked} : tile<i32>
  %r6:2 = load_view_tko weak %av[%head] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %q = divi %y, %an signed {checked} : tile<i32>
}
