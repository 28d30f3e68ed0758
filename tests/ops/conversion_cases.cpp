// Cases for the ops that change a tile's element type.
#include "tests/ops/cases.h"

namespace ops {
namespace {

/// Rust's `as`, between every two types.
void addCasts() {
  for (const std::string &from : everyType) {
    for (const std::string &to : everyType) {
      const bool wraps = !typeNamed(from).isFloat() && !typeNamed(to).isFloat();
      if (from != to)
        add({from}, "a.cast::<" + to + ">()", wraps ? Reference(INT(a)) : REAL(at.result.round(a)),
            {.result = to});
    }
  }
}

void addRoundedConversions() {
  for (const auto &[marker, mode] : roundingModes) {
    add({"f64"}, "ftof(a, " + marker + ")", REAL(a), {.result = "f32", .rounding = mode});
  }
  for (const char *to : {"f16", "bf16", "tf32"})
    add({"f32"}, "ftof(a, rounding::Zero)", REAL(a), {.result = to, .rounding = FE_TOWARDZERO});
  add({"f32"}, "ftof(a, rounding::NearestAway)", REAL(a),
      {.result = "tf32", .rounding = nearestAway});
}

/// The `width` bits at place `at.i` of the block's `a`, as memory has it.
uint64_t field(const Place &at, int width) {
  const int bit = at.i * width;
  return at.type.encode(at.a[bit / at.type.bits]) >> bit % at.type.bits & ((1U << width) - 1);
}

void addReinterpretations() {
  for (const std::string &to : floats + Names{"f8e4m3fn", "f8e5m2", "i32"})
    add({"u" + std::to_string(typeNamed(to).bits)}, "bitcast(a)",
        REAL(at.result.decode(uint64_t(a))), {.result = to});
  add({"tf32"},
      "let bits: Tile<u32, _> = bitcast(a); let back: Tile<tf32, _> = bitcast(bits | 0x1fff); back",
      REAL(a));
  add({"u16"}, "let bytes: Tile<u8, { [512] }> = pack(a); extract(bytes, [0])", REAL(field(at, 8)),
      {.result = "u8"});
  add({"u8"}, "let both: Tile<u8, { [512] }> = cat(a, b, 0); unpack(both)",
      REAL(at.a[2 * at.i] + 256 * at.a[2 * at.i + 1]),
      {.result = "u16", .where = REAL(at.i < 128)});
}

/// Types that only some GPUs have, and those too narrow to be stored alone.
void addNarrowTypes() {
  const Options newer{.result = "f32", .needs = "sm_100"};
  const Type &i4 = typeNamed("i4"), &f4 = typeNamed("f4e2m1fn");
  const std::string firstHalf = "let all: Tile<E2, { [512] }> = unpack(a); let half: Line<E2> = "
                                "extract(all, [0]); half.cast()";
  add({"u8"}, "type E2 = i4; " + firstHalf, REAL(i4.decode(field(at, 4))), {.result = "i32"});
  add({"f4e2m1fnx2"}, "type E2 = f4e2m1fn; " + firstHalf, REAL(f4.decode(field(at, 4))), newer);
  add({"i32"}, "let nibbles: Tile<i32, { [512] }> = cat(a, b, 0); pack(nibbles.cast::<i4>())",
      INT((Int(at.a[2 * at.i]) & 15) | (Int(at.a[2 * at.i + 1]) & 15) << 4),
      {.result = "u8", .where = REAL(at.i < 128)});
  add({"f16", "f32"}, "a.cast::<f4e2m1fn>().cast()", REAL(f4.round(a)), newer);

  add({"f8e8m0fnu"}, "a.cast()", REAL(a), newer);
  add({"f8e5m3fnu"}, "a.cast()", REAL(a), {.result = "f32", .needs = "sm_107"});
  const Reference isPositive = REAL(!std::signbit(a));
  for (const auto &[marker, mode] : {roundingModes[1], roundingModes[3]})
    add({"f32"}, "ftof(a, " + marker + ")", REAL(a),
        {.result = "f8e8m0fnu", .rounding = mode, .where = isPositive, .needs = "sm_100"});
  add({"f32"}, "a.cast()", REAL(a),
      {.result = "f8e5m3fnu", .where = isPositive, .needs = "sm_107"});
}

} // namespace

void addConversionCases() {
  addCasts();
  addRoundedConversions();
  addReinterpretations();
  addNarrowTypes();
}

} // namespace ops
