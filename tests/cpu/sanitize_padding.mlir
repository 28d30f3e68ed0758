// The last of four lanes is padding with no value.
// RUN: tilec-cpu-run --sanitize %s | FileCheck %s
global @floats <f32: [1.0, 2.0, 3.0, 4.0]> : tile<4xf32>

entry @stored() {
  %zero = constant <i32: 0> : tile<i32>
  %base = get_global @floats : tile<ptr<f32>>
  %t = make_tensor_view %base, shape = [3], strides = [1] : tensor_view<3xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>
  %x, %loaded = load_view_tko weak %v[%zero] : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>, tile<i32> -> tile<4xf32>, token
  %y = negf %x : tile<4xf32>
  %u = make_tensor_view %base, shape = [4], strides = [1] : tensor_view<4xf32, strides=[1]>
  %w = make_partition_view %u : partition_view<tile=(4), tensor_view<4xf32, strides=[1]>>
  // CHECK: stored: status 51: undefined padding reaches a store, in block [0, 0, 0] at index [3] (in `stored`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %s = store_view_tko weak %y, %w[%zero] token = %loaded : tile<4xf32>, partition_view<tile=(4), tensor_view<4xf32, strides=[1]>>, tile<i32> -> token
}

entry @decides() {
  %zero = constant <i32: 0> : tile<i32>
  %base = get_global @floats : tile<ptr<f32>>
  %t = make_tensor_view %base, shape = [3], strides = [1] : tensor_view<3xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>
  %x, %loaded = load_view_tko weak %v[%zero] : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>, tile<i32> -> tile<4xf32>, token
  %three = constant <i32: 3> : tile<i32>
  %last = extract %x[%three] : tile<4xf32> -> tile<1xf32>
  %y = reshape %last : tile<1xf32> -> tile<f32>
  %same = cmpf equal ordered %y, %y : tile<f32> -> tile<i1>
  // CHECK: decides: status 51: undefined padding reaches a condition, in block [0, 0, 0] (in `decides`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  if %same {
    return
  }
}

entry @summed() {
  %zero = constant <i32: 0> : tile<i32>
  %base = get_global @floats : tile<ptr<f32>>
  %t = make_tensor_view %base, shape = [3], strides = [1] : tensor_view<3xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>
  %x, %loaded = load_view_tko weak %v[%zero] : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>, tile<i32> -> tile<4xf32>, token
  // CHECK: summed: status 51: undefined padding reaches a reduction, in block [0, 0, 0] at index [3] (in `summed`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %sum = reduce %x dim=0 identities=[0.0 : f32] : tile<4xf32> -> tile<f32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
}

entry @multiplied() {
  %zero = constant <i32: 0> : tile<i32>
  %base = get_global @floats : tile<ptr<f32>>
  %t = make_tensor_view %base, shape = [3], strides = [1] : tensor_view<3xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>
  %x, %loaded = load_view_tko weak %v[%zero] : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>, tile<i32> -> tile<4xf32>, token
  %m = reshape %x : tile<4xf32> -> tile<2x2xf32>
  %n = permute %m [1, 0] : tile<2x2xf32> -> tile<2x2xf32>
  %c = constant <f32: 0.0> : tile<2x2xf32>
  // CHECK: multiplied: status 51: undefined padding reaches a matrix product, in block [0, 0, 0] at index [1, 1] (in `multiplied`, {{.*}}:[[@LINE+1]]:{{[0-9]+}})
  %d = mmaf %c, %n, %c : tile<2x2xf32>, tile<2x2xf32>, tile<2x2xf32>
}

// CHECK: masked: ok
entry @masked() {
  %zero = constant <i32: 0> : tile<i32>
  %base = get_global @floats : tile<ptr<f32>>
  %t = make_tensor_view %base, shape = [3], strides = [1] : tensor_view<3xf32, strides=[1]>
  %v = make_partition_view %t : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>
  %x, %loaded = load_view_tko weak %v[%zero] : partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>, tile<i32> -> tile<4xf32>, token
  %s = store_view_tko weak %x, %v[%zero] token = %loaded : tile<4xf32>, partition_view<tile=(4), tensor_view<3xf32, strides=[1]>>, tile<i32> -> token
  %none = constant <f32: 0.0> : tile<4xf32>
  %inside = constant <i1: [true, true, true, false]> : tile<4xi1>
  %positive = cmpf greater_than ordered %x, %none : tile<4xf32> -> tile<4xi1>
  %keep = andi %inside, %positive : tile<4xi1>
  %y = select %keep, %x, %none : tile<4xi1>, tile<4xf32>
  %sum = reduce %y dim=0 identities=[0.0 : f32] : tile<4xf32> -> tile<f32>
  (%a: tile<f32>, %b: tile<f32>) {
    %c = addf %a, %b : tile<f32>
    yield %c : tile<f32>
  }
}
