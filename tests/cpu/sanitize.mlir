// Each of the sanitizer's findings, beside the nearest program that is right.
// RUN: tilec-cpu-run --sanitize %s | FileCheck %s
global @word <i32: 0> : tile<1xi32>
global @flag <i32: 0> : tile<1xi32>

entry @overruns() {
  %base = alloca num_elem = 3, alignment = 4 : tile<ptr<i32>>
  %one = reshape %base : tile<ptr<i32>> -> tile<1xptr<i32>>
  %all = broadcast %one : tile<1xptr<i32>> -> tile<4xptr<i32>>
  %i = iota : tile<4xi32>
  %p = offset %all, %i : tile<4xptr<i32>>, tile<4xi32> -> tile<4xptr<i32>>
  // CHECK: overruns: status 51: out of bounds: a store reaches 0x{{[0-9a-f]+}}, outside every buffer of the launch, in block [0, 0, 0] at index [3] (in `overruns`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %s = store_ptr_tko weak %p, %i : tile<4xptr<i32>>, tile<4xi32> -> token
}

entry @bounds() attributes {blocks = 4} {
  %id:3 = get_tile_block_id : tile<i32>
  // CHECK: bounds: status 51: false assumption: `bounded<0, 1>`, in block [2, 0, 0] (in `bounds`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %x = assume bounded<0, 1>, %id#0 : tile<i32>
}

entry @multiples() {
  %x = constant <i32: [4, 5, 8, 10]> : tile<4xi32>
  // CHECK: multiples: status 51: false assumption: `div_by<4, every 2 along 0>`, in block [0, 0, 0] at index [3] (in `multiples`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %y = assume div_by<4, every 2 along 0>, %x : tile<4xi32>
}

entry @groups() {
  %x = constant <i32: [[4, 4], [5, 5]]> : tile<2x2xi32>
  %y = assume same_elements<[1, 2]>, %x : tile<2x2xi32>
  // CHECK: groups: status 51: false assumption: `same_elements<[2, 1]>`, in block [0, 0, 0] at index [1, 0] (in `groups`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %z = assume same_elements<[2, 1]>, %x : tile<2x2xi32>
}

entry @unordered() {
  %p = get_global @word : tile<ptr<i32>>
  %first:2 = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token
  %second:2 = load_ptr_tko weak %p : tile<ptr<i32>> -> tile<i32>, token
  // CHECK: unordered: status 51: unordered accesses: no token orders a store after a load of the same element at {{.*}}:[[@LINE-2]]:14, in block [0, 0, 0] (in `unordered`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %s = store_ptr_tko weak %p, %first#0 token=%second#1 : tile<ptr<i32>>, tile<i32> -> token
}

// CHECK: handed_over: ok
entry @handed_over() attributes {blocks = 3} {
  %data = get_global @word : tile<ptr<i32>>
  %flag = get_global @flag : tile<ptr<i32>>
  %id:3 = get_tile_block_id : tile<i32>
  %seen:2 = load_ptr_tko acquire device %flag : tile<ptr<i32>> -> tile<i32>, token
  %written = store_ptr_tko weak %data, %id#0 token=%seen#1 : tile<ptr<i32>>, tile<i32> -> token
  %set = store_ptr_tko release device %flag, %id#0 token=%written : tile<ptr<i32>>, tile<i32> -> token
}

entry @not_acquired() attributes {blocks = 3} {
  %data = get_global @word : tile<ptr<i32>>
  %flag = get_global @flag : tile<ptr<i32>>
  %id:3 = get_tile_block_id : tile<i32>
  %seen:2 = load_ptr_tko relaxed device %flag : tile<ptr<i32>> -> tile<i32>, token
  // CHECK: not_acquired: status 51: race between blocks: a store meets a store of the same element by block [0, 0, 0] at {{.*}}:[[@LINE+1]]:14, in block [1, 0, 0] (in `not_acquired`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %written = store_ptr_tko weak %data, %id#0 token=%seen#1 : tile<ptr<i32>>, tile<i32> -> token
  %set = store_ptr_tko release device %flag, %id#0 token=%written : tile<ptr<i32>>, tile<i32> -> token
}

entry @not_released() attributes {blocks = 3} {
  %data = get_global @word : tile<ptr<i32>>
  %flag = get_global @flag : tile<ptr<i32>>
  %id:3 = get_tile_block_id : tile<i32>
  %seen:2 = load_ptr_tko acquire device %flag : tile<ptr<i32>> -> tile<i32>, token
  // CHECK: not_released: status 51: race between blocks: a store meets a store of the same element by block [0, 0, 0] at {{.*}}:[[@LINE+1]]:14, in block [1, 0, 0] (in `not_released`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %written = store_ptr_tko weak %data, %id#0 token=%seen#1 : tile<ptr<i32>>, tile<i32> -> token
  %set = store_ptr_tko relaxed device %flag, %id#0 token=%written : tile<ptr<i32>>, tile<i32> -> token
}

entry @narrow_scope() attributes {blocks = 2} {
  %p = get_global @word : tile<ptr<i32>>
  %one = constant <i32: 1> : tile<i32>
  // CHECK: narrow_scope: status 51: race between blocks: an atomic update meets an atomic update of the same element by block [0, 0, 0] at {{.*}}, in block [1, 0, 0] (in `narrow_scope`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %old:2 = atomic_rmw_tko relaxed tl_blk %p, add, %one : tile<ptr<i32>>, tile<i32> -> tile<i32>, token
}
