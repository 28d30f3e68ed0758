// Ops that move elements, and how tiles print.
// RUN: %run-each-way
entry @rearranges() {
  %i = iota : tile<32xi32>
  %one = constant <i32: 1> : tile<i32>
  %zero = constant <i32: 0> : tile<i32>
  %box = reshape %i : tile<32xi32> -> tile<2x4x4xi32>
  %turned = permute %box [2, 0, 1] : tile<2x4x4xi32> -> tile<4x2x4xi32>
  // CHECK{LITERAL}: [[[0, 4, 8, 12], [16, 20, 24, 28]], [[1, 5, 9, 13], [17, 21, 25, 29]], [[2, 6, 10, 14], [18, 22, 26, 30]], [[3, 7, 11, 15], [19, 23, 27, 31]]]
  %p0 = print_tko "%d\n", %turned : tile<4x2x4xi32> -> token
  %part = extract %box[%one, %zero, %one] : tile<2x4x4xi32> -> tile<1x2x2xi32>
  %wide = cat %part, %part dim = 2 : tile<1x2x2xi32>, tile<1x2x2xi32> -> tile<1x2x4xi32>
  // CHECK-NEXT{LITERAL}: [[[18, 19], [22, 23]]] [[[18, 19, 18, 19], [22, 23, 22, 23]]]
  %p1 = print_tko "%d %d\n", %part, %wide : tile<1x2x2xi32>, tile<1x2x4xi32> -> token
  %flat = reshape %part : tile<1x2x2xi32> -> tile<2x1x2xi32>
  %grown = broadcast %flat : tile<2x1x2xi32> -> tile<2x2x2xi32>
  // CHECK-NEXT{LITERAL}: [[[18, 19], [18, 19]], [[22, 23], [22, 23]]]
  %p2 = print_tko "%d\n", %grown : tile<2x2x2xi32> -> token
  %patch = constant <i32: [[[-1]], [[-2]]]> : tile<2x1x1xi32>
  %patched = insert %patch, %grown[%zero, %one, %zero] : tile<2x1x1xi32>, tile<2x2x2xi32>
  // CHECK-NEXT{LITERAL}: [[[18, 19], [-1, 19]], [[22, 23], [-2, 23]]]
  %p3 = print_tko "%d\n", %patched : tile<2x2x2xi32> -> token
}

entry @packs() {
  %words = constant <i16: [0x21F7, 0x0A0B]> : tile<2xi16>
  %bytes = pack %words : tile<2xi16> -> tile<4xi8>
  %small = unpack %bytes : tile<4xi8> -> tile<8xi4>
  %floats = unpack %bytes : tile<4xi8> -> tile<8xf4E2M1FN>
  %back = pack %floats : tile<8xf4E2M1FN> -> tile<4xi8>
  // CHECK: [f7, 21, 0b, 0a] [7, -1, 1, 2, -5, 0, -6, 0] [6, -6, 0.5, 1, -1.5, 0, -1, 0] [247, 33, 11, 10]
  %p = print_tko "%02x %d %g %u\n", %bytes, %small, %floats, %back : tile<4xi8>, tile<8xi4>, tile<8xf4E2M1FN>, tile<4xi8> -> token
}

entry @formats() {
  %big = constant <i64: -5000000000> : tile<i64>
  %yes = constant <i1: true> : tile<i1>
  %half = constant <f16: 1.5> : tile<f16>
  // CHECK: 100% -5000000000 1 +1.50 1.500000 -5000000000%
  %p = print_tko "100%% %lld %d %+.2f %s %n%%\n", %big, %yes, %half, %half, %big : tile<i64>, tile<i1>, tile<f16>, tile<f16>, tile<i64> -> token
}

entry @scales() {
  %x = constant <f32: [0.0, 3.0, 4.0, 0x7FC00000]> : tile<4xf32>
  %down = ftof %x rounding<zero> : tile<4xf32> -> tile<4xf8E8M0FNU>
  %up = ftof %x rounding<positive_inf> : tile<4xf32> -> tile<4xf8E8M0FNU>
  %bits = bitcast %up : tile<4xf8E8M0FNU> -> tile<4xi8>
  %fine = ftof %x : tile<4xf32> -> tile<4xfnv8E5M3FNU>
  // CHECK: [5.87747e-39, 2, 4, nan] [0, 129, 129, 255] [0, 3, 4, nan]
  %p = print_tko "%g %u %g\n", %down, %bits, %fine : tile<4xf8E8M0FNU>, tile<4xi8>, tile<4xfnv8E5M3FNU> -> token
}

entry @integers() {
  %a = constant <i32: [7, -7, -2147483648, 5]> : tile<4xi32>
  %b = constant <i32: [2, 2, -1, 40]> : tile<4xi32>
  %down = divi %a, %b signed rounding<negative_inf> : tile<4xi32>
  %up = divi %a, %b signed rounding<positive_inf> : tile<4xi32>
  %left = shli %a, %b : tile<4xi32>
  %right = shri %a, %b signed : tile<4xi32>
  // CHECK: [3, -4, -2147483648, 0] [4, -3, -2147483648, 1] [28, -28, 0, 0] [1, -2, -1, 0]
  %p = print_tko "%d %d %d %d\n", %down, %up, %left, %right : tile<4xi32>, tile<4xi32>, tile<4xi32>, tile<4xi32> -> token
}

entry @flushes() {
  %x = constant <f32: [0x80000001, 0x00800000]> : tile<2xf32>
  %y = constant <f32: [1.0e30, 0.5]> : tile<2xf32>
  %kept = mulf %x, %y : tile<2xf32>
  %flushed = mulf %x, %y flush_to_zero : tile<2xf32>
  // CHECK: [-1.4e-15, 5.9e-39] [-0, 0]
  %p = print_tko "%.2g %g\n", %kept, %flushed : tile<2xf32>, tile<2xf32> -> token
}
