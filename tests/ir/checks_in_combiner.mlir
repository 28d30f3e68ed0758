// A combiner may not assert, so a division in one must be proved.
// RUN: tilec-opt %s --checks --verify-diagnostics
entry @k() {
  %i = iota : tile<8xi32>
  %y = reduce %i dim=0 identities=[1 : i32] : tile<8xi32> -> tile<i32> (%a: tile<i32>, %b: tile<i32>) {
  // expected-error @+1 {{a division in a combiner can't be checked}}
  %q = divi %a, %b signed {checked} : tile<i32>
  yield %q : tile<i32>
  }
}
