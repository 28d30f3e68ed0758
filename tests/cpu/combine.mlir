// Reductions, scans, products, and the tiles that loops carry.
// RUN: %run-each-way

// Each element is a digit and its weight, and the combiner writes one number after another.
entry @keeps_order() {
  %digits = constant <i32: [[1, 2, 3, 4], [5, 6, 7, 8]]> : tile<2x4xi32>
  %tens = constant <i32: 10> : tile<2x4xi32>
  %rows:2 = reduce %digits, %tens dim=1 identities=[0 : i32, 1 : i32] : tile<2x4xi32>, tile<2x4xi32> -> tile<2xi32>, tile<2xi32>
  (%a: tile<i32>, %b: tile<i32>, %v: tile<i32>, %w: tile<i32>) {
    %shifted = muli %a, %w : tile<i32>
    %number = addi %shifted, %b : tile<i32>
    %weight = muli %v, %w : tile<i32>
    yield %number, %weight : tile<i32>, tile<i32>
  }
  %columns:2 = scan %digits, %tens dim=0 reverse=true identities=[0 : i32, 1 : i32] : tile<2x4xi32>, tile<2x4xi32> -> tile<2x4xi32>, tile<2x4xi32>
  (%a: tile<i32>, %b: tile<i32>, %v: tile<i32>, %w: tile<i32>) {
    %shifted = muli %a, %w : tile<i32>
    %number = addi %shifted, %b : tile<i32>
    %weight = muli %v, %w : tile<i32>
    yield %number, %weight : tile<i32>, tile<i32>
  }
  // CHECK{LITERAL}: [1234, 5678] [[51, 62, 73, 84], [5, 6, 7, 8]]
  %p = print_tko "%d %d\n", %rows#0, %columns#0 : tile<2xi32>, tile<2x4xi32> -> token
  %most = reduce %digits dim=0 identities=[0 : i32] : tile<2x4xi32> -> tile<4xi32>
  (%a: tile<i32>, %b: tile<i32>) {
    %less = cmpi less_than %a, %b, signed : tile<i32> -> tile<i1>
    %larger = if %less -> (tile<i32>) {
      yield %b : tile<i32>
    } else {
      yield %a : tile<i32>
    }
    yield %larger : tile<i32>
  }
  // CHECK: [5, 6, 7, 8]
  %q = print_tko "%d\n", %most : tile<4xi32> -> token
}

// The first tile is far larger than a thread's stack.
entry @long_sums() {
  %i = iota : tile<2097152xi64>
  %j = addi %i, %i : tile<2097152xi64>
  %k = addi %j, %j : tile<2097152xi64>
  %sum = reduce %k dim=0 identities=[0 : i64] : tile<2097152xi64> -> tile<i64>
  (%a: tile<i64>, %b: tile<i64>) {
    %c = addi %a, %b : tile<i64>
    yield %c : tile<i64>
  }
  %ones = constant <bf16: 1.0> : tile<1024x2xbf16>
  %count = reduce %ones dim=0 identities=[0.0 : bf16] : tile<1024x2xbf16> -> tile<2xbf16>
  (%a: tile<bf16>, %b: tile<bf16>) {
    %c = addf %a, %b : tile<bf16>
    yield %c : tile<bf16>
  }
  // CHECK: 8796088827904 [1024, 1024]
  %p = print_tko "%d %g\n", %sum, %count : tile<i64>, tile<2xbf16> -> token
}

entry @products() {
  %a = constant <i8: [[[1, -1], [2, 3]], [[0, 1], [1, 0]]]> : tile<2x2x2xi8>
  %c = constant <i32: 1000> : tile<2x2x2xi32>
  %d = mmai %a, %a, %c signed unsigned : tile<2x2x2xi8>, tile<2x2x2xi8>, tile<2x2x2xi32>
  // CHECK{LITERAL}: [[[999, 1252], [1008, 1519]], [[1001, 1000], [1000, 1001]]]
  %p = print_tko "%d\n", %d : tile<2x2x2xi32> -> token
  %x = constant <f8E4M3FN: 1.5> : tile<2x64xf8E4M3FN>
  %y = constant <f8E4M3FN: 2.0> : tile<64x2xf8E4M3FN>
  %z = constant <f32: 0.5> : tile<2x2xf32>
  %s = constant <f8E8M0FNU: [[1.0, 2.0], [4.0, 8.0]]> : tile<2x2xf8E8M0FNU>
  %w = mmaf_scaled %x, %y, %z, %s, %s : tile<2x64xf8E4M3FN>, tile<64x2xf8E4M3FN>, tile<2x2xf32>, tile<2x2xf8E8M0FNU>, tile<2x2xf8E8M0FNU>
  %h = constant <f16: 1.0> : tile<2x2xf16>
  %v = mmaf %x, %y, %h : tile<2x64xf8E4M3FN>, tile<64x2xf8E4M3FN>, tile<2x2xf16>
  // CHECK{LITERAL}: [[864.5, 1728.5], [3456.5, 6912.5]] [[193, 193], [193, 193]]
  %q = print_tko "%g %g\n", %w, %v : tile<2x2xf32>, tile<2x2xf16> -> token
}

// The counter's last step passes the largest integer, and the second iteration changes nothing.
entry @carries() {
  %begin = constant <i8: 100> : tile<i8>
  %end = constant <i8: 127> : tile<i8>
  %step = constant <i8: 8> : tile<i8>
  %skipped = constant <i8: 108> : tile<i8>
  %x = constant <i32: [[1, 2], [3, 4]]> : tile<2x2xi32>
  %y = constant <i32: 10> : tile<2x2xi32>
  %r:2 = for %i in (%begin to %end, step %step) : tile<i8> iter_values(%a = %x, %b = %y) -> (tile<2x2xi32>, tile<2x2xi32>) {
    %skips = cmpi equal %i, %skipped, signed : tile<i8> -> tile<i1>
    if %skips {
      continue %a, %b : tile<2x2xi32>, tile<2x2xi32>
    }
    %t = permute %a [1, 0] : tile<2x2xi32> -> tile<2x2xi32>
    %sum = addi %t, %b : tile<2x2xi32>
    continue %sum, %a : tile<2x2xi32>, tile<2x2xi32>
  }
  // CHECK{LITERAL}: [[23, 29], [26, 32]] [[12, 14], [16, 18]]
  %p = print_tko "%d %d\n", %r#0, %r#1 : tile<2x2xi32>, tile<2x2xi32> -> token
}
