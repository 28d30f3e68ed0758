// Cases for the ops that make, rearrange and combine tiles, and for control flow.
#include "tests/ops/cases.h"

namespace ops {
namespace {

/// One of each width, and a mask.
const Names moved = {"bool", "u8", "f16", "f32", "i64"};

/// Combines `count` values, `step` apart, in order.
Real fold(const Real *first, int count, int step, const std::function<Real(Real, Real)> &combine) {
  Real result = *first;
  for (int index = 1; index < count; ++index)
    result = combine(result, *(first += step));
  return result;
}

const Real *rowOf(const Place &at) { return at.a + (at.i - at.column()); }
const Real *columnOf(const Place &at) { return at.a + at.column(); }

/// The element of `square(a) * square(b)`.
Real product(const Place &at) {
  Real sum = 0;
  for (int k = 0; k < 16; ++k)
    sum += rowOf(at)[k] * at.b[16 * k + at.column()];
  return sum;
}

void addShapeCases() {
  add(everyType, "spread(E::ONE)", REAL(1));
  add(integers + floats, "select(i < 100, spread(E::MAX), spread(E::MIN))",
      REAL(at.i < 100 ? at.type.largest() : at.type.smallest()));
  add({"u8", "i16", "i32", "u64"}, "iota(shape![256])", INT(at.i));
  add(moved, "flat(square(a).transpose())", REAL(at.a[16 * at.column() + at.row()]));
  add(moved,
      "let t: Tile<E, { [16, 4, 4] }> = permute(a.reshape(shape![4, 4, 16]), const_array![2, 0, "
      "1]); t.reshape(shape![256])",
      REAL(at.a[at.i % 16 * 16 + at.i / 16]));
  add(moved, "let row: Tile<E, { [1, 16] }> = extract(square(a), [zero + 5, 0]); flat(row)",
      REAL(at.a[80 + at.column()]));
  add(moved, "let column: Tile<E, { [16, 1] }> = extract(square(a), [0, 15]); flat(column)",
      REAL(rowOf(at)[15]));
  add(moved,
      "let part: Tile<E, { [4, 8] }> = extract(square(b), [0, 0]); flat(insert(part, square(a), "
      "[zero + 2, 1]))",
      REAL(at.row() / 4 == 2 && at.column() >= 8 ? at.b[at.i - 136] : a));
  add(moved,
      "let half = |t: Line<E>| -> Tile<E, { [16, 8] }> { extract(square(t), [0, 1]) }; "
      "let both: Square<E> = cat(half(a), half(b), 1); flat(both)",
      REAL(at.column() < 8 ? at.a[at.i + 8] : b));
  add(moved, "let both: Tile<E, { [512] }> = cat(a, b, 0); extract(both, [zero + 1])", REAL(b));
}

void addCombiningCases() {
  const Options small{.inputs = Inputs::Small};
  const Names numbers = floats + Names{"i8", "u16", "i32", "u64"};
  add(numbers, "flat(square(a).sum_keepdims(1))", REAL(fold(rowOf(at), 16, 1, std::plus())), small);
  add(numbers, "flat(square(a).sum_keepdims(0))", REAL(fold(columnOf(at), 16, 16, std::plus())),
      small);
  add({"i32", "f32"}, "spread(tile_to_scalar(reduce_sum(a, 0)))",
      REAL(fold(at.a, tileSize, 1, std::plus())), small);
  add(numbers, "flat(square(a).max_keepdims(1))", REAL(fold(rowOf(at), 16, 1, fmaxl)),
      {.where = REAL(std::abs(fold(rowOf(at), 16, 1, fmaxl)) > 0)});
  add(numbers, "flat(square(b).min_keepdims(0))", REAL(fold(at.b + at.column(), 16, 16, fminl)),
      {.where = REAL(std::abs(fold(at.b + at.column(), 16, 16, fminl)) > 0)});
  add({"bool"},
      "let odd: Tile<E, { [16, 1] }> = reduce(square(a), 1, false, |p, q| p ^ q); flat(odd)",
      REAL(fold(rowOf(at), 16, 1, std::not_equal_to())));
  add(numbers, "flat(scan_sum(square(a), 1, reverse::Forward, E::ZERO))",
      REAL(fold(rowOf(at), at.column() + 1, 1, std::plus())), small);
  add(numbers, "flat(scan_sum(square(a), 0, reverse::Reverse, E::ZERO))",
      REAL(fold(at.a + at.i, 16 - at.row(), 16, std::plus())), small);
  add({"i32", "f32"}, "flat(square(a).argmax(1).reshape(shape![16, 1]))",
      REAL(std::max_element(rowOf(at), rowOf(at) + 16) - rowOf(at)),
      {.result = "i32", .inputs = Inputs::Small});
}

/// A combiner that is associative but not commutative sees its operands in order.
void addOrderCases() {
  const Options small{.inputs = Inputs::Small};
  const std::string last = "0, |p, q| if q != 0 { q } else { p })";
  auto lastNonZero = [](Real p, Real q) { return q != 0 ? q : p; };
  add({"i32"}, "flat(reduce::<E, { [16, 16] }, { [16, 1] }>(square(a), 1, " + last + ")",
      REAL(fold(rowOf(at), 16, 1, lastNonZero)), small);
  add({"i32"}, "flat(reduce::<E, { [16, 16] }, { [1, 16] }>(square(a), 0, " + last + ")",
      REAL(fold(columnOf(at), 16, 16, lastNonZero)), small);
  add({"i32"}, "spread(tile_to_scalar(reduce(a, 0, " + last + "))",
      REAL(fold(at.a, tileSize, 1, lastNonZero)), small);
  add({"i32"}, "scan(a, 0, reverse::Forward, " + last, REAL(fold(at.a, at.i + 1, 1, lastNonZero)),
      small);
  add({"i32"}, "scan(a, 0, reverse::Reverse, " + last,
      REAL(fold(at.a + tileSize - 1, tileSize - at.i, -1, lastNonZero)), small);
  add({"i32"}, "flat(scan(square(a), 0, reverse::Forward, " + last + ")",
      REAL(fold(columnOf(at), at.row() + 1, 16, lastNonZero)), small);
  // The recurrence h = a * h + b.
  auto recurrence = [](const Place &at) {
    uint64_t h = 0;
    for (int index = 0; index <= at.i; ++index)
      h = uint64_t(Int(at.a[index])) * h + uint64_t(Int(at.b[index]));
    return h;
  };
  add({"u32"},
      "scan_pair((a, b), 0, reverse::Forward, (1, 0), |p, q| (p.0 * q.0, p.1 * q.0 + q.1)).1",
      INT(recurrence(at)));
}

void addMatrixCases() {
  const std::pair<Names, std::string> accumulators[] = {
      {{"f16", "bf16", "tf32", "f32", "f8e4m3fn", "f8e5m2"}, "f32"},
      {{"f16", "f8e4m3fn", "f8e5m2"}, "f16"},
      {{"f64"}, "f64"},
      {{"i8", "u8"}, "i32"}};
  for (const auto &[types, sum] : accumulators)
    add(types, "flat(mma(square(a), square(b), square(c).cast::<" + sum + ">()))",
        REAL(product(at) + c), {.result = sum, .inputs = Inputs::Small, .group = "mma"});
  add({"i8", "u8"}, "flat(mma(square(a), square(b), square(i)))", REAL(product(at) + at.i),
      {.result = "i32", .group = "mma"});
  add({"f8e4m3fn"},
      "flat(mmaf_with_fast_acc(square(a), square(b), square(c).cast::<f32>(), fast_acc::Enabled))",
      REAL(product(at) + c), {.result = "f32", .inputs = Inputs::Small, .group = "mma"});

  auto batched = [](const Place &at) {
    Real sum = at.c[at.i];
    for (int k = 0; k < 8; ++k)
      sum += at.a[at.i / 8 * 8 + k] * at.b[at.i / 64 * 64 + k * 8 + at.i % 8];
    return sum;
  };
  add({"f16", "f32"},
      "let s = shape![4, 8, 8]; mma(a.reshape(s), b.reshape(s), c.reshape(s)).reshape(shape![256])",
      batched, {.inputs = Inputs::Small, .group = "mma"});

  // The inner axis holds each square twice, and the scale of each row of `a` is 2 to its parity.
  add({"f8e4m3fn"},
      "let lhs: Tile<E, { [16, 32] }> = cat(square(a), square(a), 1); "
      "let rhs: Tile<E, { [32, 16] }> = cat(square(b), square(b), 0); "
      "let rows: Tile<u8, { [16] }> = iota(shape![16]); "
      "let scales: Tile<f8e8m0fnu, { [16] }> = bitcast(rows % 2 + 127); "
      "flat(mmaf_scaled(lhs, rhs, square(c).cast::<f32>(), scales.reshape(shape![16, 1]), "
      "scales.reshape(shape![1, 16])))",
      REAL(std::ldexp(2 * product(at), at.row() % 2 + at.column() % 2) + c),
      {.result = "f32", .inputs = Inputs::Small, .needs = "sm_100"});

  // tileiras gets its own scan wrong here, so the emitter must spell one out.
  add({"f32"},
      "let m = square(a); put(cells, flat(mma(m, m, m)), Some(i < zero)); flat(scan_sum(m, 0, "
      "reverse::Forward, 0.0))",
      REAL(fold(columnOf(at), at.row() + 1, 16, std::plus())),
      {.inputs = Inputs::Small, .group = "scan and mma"});
}

void addControlCases() {
  const Names types = {"i32", "f32"};
  const Options small{.inputs = Inputs::Small};
  add({"i32"}, "spread(program_id(0) * 100 + num_programs(0) + program_id(1) + num_programs(2))",
      INT(at.block * 100 + blockCount + 1));
  add(types, "if program_id(0) % 2 == 0 { a } else { b }", REAL(at.block % 2 == 0 ? a : b));
  add(types, "let mut s = a; for _ in 0..program_id(0) { s = s + b; } s", REAL(a + at.block * b),
      small);
  add({"i32"}, "let mut s = a; for k in (zero - 3..10).step_by(4) { s = s * 2 + k; } s",
      INT(16 * a - 24 + 4 + 10 + 9));
  add({"i32"},
      "let mut s = a; for k in (zero + 2147483000..i32::MAX).step_by(400) { s = s + k % 1000; } s",
      INT(a + 400));
  add({"i32"},
      "let mut s = a; for k in (zero - 2000000000..2000000000).step_by(1 << 30) { s = s + 1; } s",
      INT(a + 4));
  add({"i32"},
      "let mut s = a; for k in (zero as i8 - 100..127).step_by(100) { s = s + k as i32 + 1; } s",
      INT(a + 3));
  add({"i32"},
      "let mut s = a; for k in (zero..i32::MAX).step_by(3) { if k > 600 { break; } s = s + 1; } s",
      INT(a + 201));
  // Among the cases around it, tileiras skips this loop unless it is widened.
  add({"i32"},
      "let mut s = a; for k in (0x7fff_fffeu32..0x8000_0001 + zero as u32) { s = s + 1; } s",
      INT(a + 3));
  add({"i32"},
      "let mut s = a; for k in 0..100 { if k == program_id(0) { break; } if k == 2 { continue; } s "
      "= s + k; } s",
      INT(a + at.block * (at.block - 1) / 2 - (at.block > 2 ? 2 : 0)));
  add({"i32"},
      "let (mut p, mut q, mut n) = (a, b, program_id(0)); while n > 0 { let t = p; p = q; q = t; n "
      "-= 1; } p",
      INT(at.block % 2 == 0 ? a : b));
  add({"i32"}, "assert!(zero == 0, \"zero is not\"); a", INT(a));
  add({"i32"}, "assume_div_by::<_, 4>(assume_bounds::<_, 0, 1020>(i * (zero + 4))) / 4", INT(at.i));
}

} // namespace

void addTileCases() {
  addShapeCases();
  addCombiningCases();
  addOrderCases();
  addMatrixCases();
  addControlCases();
}

} // namespace ops
