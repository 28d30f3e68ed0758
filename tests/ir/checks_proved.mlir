// Checks that the prover removes.
// RUN: tilec-opt %s --checks | FileCheck %s --implicit-check-not=assert --implicit-check-not='// {{.*: [^p][a-z ]*$}}' --implicit-check-not=launcher

// CHECK: block_id: an access to `a`: proved
// CHECK: block_id: an access to `b`: proved
entry @block_id(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %b: tile<ptr<f32>>, %bn: tile<i32>, %bs: tile<i32>) attributes {parameters = ["a:1", "b:1"],
    grid = affine_map<()[a, an, as, b, bn, bs] -> (an ceildiv 16, 1, 1)>,
    requires = affine_set<()[a, an, as, b, bn, bs] : (an - bn == 0)>} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %bt = make_tensor_view %b, shape = [%bn], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %bv = make_partition_view %bt : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %r1:2 = load_view_tko weak %av[%x] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %r2:2 = load_view_tko weak %bv[%x] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// The loops of causal attention, and a persistent loop.
// CHECK-COUNT-4: loops: an access to `a`: proved
entry @loops(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) attributes {parameters = ["a:1"]} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %grid:3 = get_num_tile_blocks : tile<i32>
  %c0 = constant <i32: 0> : tile<i32>
  %c1 = constant <i32: 1> : tile<i32>
  %c64 = constant <i32: 64> : tile<i32>
  %c128 = constant <i32: 128> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %acount = get_index_space_shape %av : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>> -> tile<i32>
  for %i in (%c0 to %acount, step %c1) : tile<i32> {
    %r3:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  %row = muli %x, %c128 : tile<i32>
  %next = addi %row, %c128 : tile<i32>
  %end = divi %next, %c64 signed rounding<positive_inf> : tile<i32>
  %last = mini %end, %acount signed : tile<i32>
  %diagonal = divi %row, %c64 signed : tile<i32>
  %first = mini %diagonal, %last signed : tile<i32>
  for %i in (%c0 to %first, step %c1) : tile<i32> {
    %r4:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  for %i in (%first to %last, step %c1) : tile<i32> {
    %r5:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  for %i in (%x to %acount, step %grid#0) : tile<i32> {
    %r6:2 = load_view_tko weak %av[%i] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
}

// CHECK: conditions: an access to `a`: proved
// CHECK: conditions: a remainder: proved
// CHECK: conditions: an access to `a`: proved
// CHECK: conditions: a division: proved
// CHECK: conditions: an access to `a`: proved
entry @conditions(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>, %n: tile<i32>) attributes {parameters = ["a:1", "n"]} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %c0 = constant <i32: 0> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %acount = get_index_space_shape %av : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>> -> tile<i32>
  %inside = cmpi less_than %n, %acount, unsigned : tile<i32> -> tile<i1>
  if %inside {
    %r7:2 = load_view_tko weak %av[%n] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  %any = cmpi not_equal %acount, %c0, signed : tile<i32> -> tile<i1>
  if %any {
    %head = remi %x, %acount signed {checked} : tile<i32>
    %r8:2 = load_view_tko weak %av[%head] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  }
  %nonzero = cmpi not_equal %n, %c0, signed : tile<i32> -> tile<i1>
  if %nonzero {
    %q = divi %x, %n signed {checked} : tile<i32>
  }
  %past = cmpi greater_than_or_equal %x, %acount, signed : tile<i32> -> tile<i1>
  if %past {
    return
  }
  %r9:2 = load_view_tko weak %av[%x] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// The largest extent has 134217728 tiles, and the last is partial.
// CHECK-COUNT-2: largest: an access to `a`: proved
entry @largest(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) attributes {parameters = ["a:1"],
    requires = affine_set<()[a, an, as] : (an - 2147483647 == 0)>} {
  %c134217726 = constant <i32: 134217726> : tile<i32>
  %c134217727 = constant <i32: 134217727> : tile<i32>
  %at = make_tensor_view %a, shape = [%an], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %r10:2 = load_view_tko weak %av[%c134217726] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
  %r11:2 = load_view_tko weak %av[%c134217727] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// CHECK: whole_tiles: an access to `a`: proved
entry @whole_tiles(%a: tile<ptr<f32>>, %an: tile<i32>, %as: tile<i32>) attributes {parameters = ["a:1"],
    grid = affine_map<()[a, an, as] -> (an ceildiv 16, 1, 1)>} {
  %x, %y, %z = get_tile_block_id : tile<i32>
  %whole = assume div_by<16>, %an : tile<i32>
  %at = make_tensor_view %a, shape = [%whole], strides = [1] : tile<i32> -> tensor_view<?xf32, strides=[1]>
  %av = make_partition_view %at : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>
  %r12:2 = load_view_tko weak %av[%x] {checked} : partition_view<tile=(16), tensor_view<?xf32, strides=[1]>>, tile<i32> -> tile<16xf32>, token
}

// CHECK-LABEL: entry @block_id
// CHECK-NOT: inbounds
// CHECK-LABEL: entry @largest
// CHECK: load_view_tko {{.*}} inbounds = [true]
// CHECK-NOT: inbounds
// CHECK-LABEL: entry @whole_tiles
// CHECK: load_view_tko {{.*}} inbounds = [true]
