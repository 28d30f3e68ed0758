// Compile-time arithmetic, against this machine's own and the formats' definitions.
#include "sema/constant.h"

#include <catch2/catch.hpp>

#include <bit>

using namespace tilec;

namespace {

Constant i32(int32_t value) { return Constant::ofInteger(Scalar::I32, value); }
Constant u8(uint8_t value) { return {Scalar::U8, value}; }
Constant f32(float value) { return {Scalar::F32, std::bit_cast<uint32_t>(value)}; }

std::optional<Constant> real(StringRef text, Scalar scalar) {
  return Constant::ofLiteral({ast::Literal::Kind::Float, 0, text}, false, scalar);
}

} // namespace

TEST_CASE("integer division truncates") {
  CHECK(fold(BinaryOp::Div, i32(-7), i32(2)) == i32(-3));
  CHECK(fold(BinaryOp::Rem, i32(-7), i32(2)) == i32(-1));
  CHECK_FALSE(fold(BinaryOp::Div, i32(1), i32(0)));
  CHECK_FALSE(fold(BinaryOp::Rem, i32(INT32_MIN), i32(-1)));
}

TEST_CASE("every pair of bytes folds as C++ computes it") {
  for (int a = 0; a < 256; ++a) {
    for (int b = 1; b < 256; ++b) {
      auto s = [](int value) { return Constant::ofInteger(Scalar::I8, value); };
      bool agrees = fold(BinaryOp::Div, u8(a), u8(b)) == u8(a / b) &&
                    fold(BinaryOp::Mul, u8(a), u8(b)) == u8(a * b) &&
                    fold(BinaryOp::Greater, u8(a), u8(b))->bits == (a > b) &&
                    fold(BinaryOp::Greater, s(a), s(b))->bits == (int8_t(a) > int8_t(b)) &&
                    fold(BinaryOp::Shr, s(a), s(b)) == s(int8_t(a) >> (b % 8));
      if (!agrees)
        FAIL(a << " and " << b);
    }
  }
}

TEST_CASE("NaN differs from itself in every float type") {
  for (Scalar scalar : {Scalar::F16, Scalar::BF16, Scalar::F32, Scalar::F64}) {
    Constant nan = convert(f32(NAN), scalar);
    CHECK(fold(BinaryOp::NotEqual, nan, nan)->bits);
    CHECK_FALSE(fold(BinaryOp::LessEqual, nan, nan)->bits);
  }
}

TEST_CASE("casts wrap between integers and saturate from floats") {
  CHECK(convert(i32(-1), Scalar::U8) == u8(255));
  CHECK(convert(u8(200), Scalar::I32) == i32(200));
  CHECK(convert(f32(3e10F), Scalar::I32) == i32(INT32_MAX));
  CHECK(convert(f32(-1.5F), Scalar::U8) == u8(0));
  CHECK(convert(f32(NAN), Scalar::I32) == i32(0));
  CHECK(convert(i32(16777217), Scalar::F32) == f32(16777216.0F));
}

TEST_CASE("8-bit float literals round to nearest-even and saturate") {
  CHECK(real("1.0625", Scalar::F8E4M3FN)->bits == 0x38);      // halfway, down to 1.0
  CHECK(real("1.1875", Scalar::F8E4M3FN)->bits == 0x3A);      // halfway, up to 1.25
  CHECK(real("0.001953125", Scalar::F8E4M3FN)->bits == 0x01); // 2^-9, subnormal
  CHECK(real("1000.0", Scalar::F8E4M3FN)->bits == 0x7E);      // 448
  CHECK_FALSE(real("1e39", Scalar::F32));
}

TEST_CASE("an integer literal fits up to the ends of its type") {
  auto literal = [](uint64_t magnitude, bool negated, Scalar scalar) {
    return Constant::ofLiteral({ast::Literal::Kind::Integer, magnitude}, negated, scalar);
  };
  CHECK(literal(128, true, Scalar::I8)->toInt64() == -128);
  CHECK_FALSE(literal(128, false, Scalar::I8));
  CHECK_FALSE(literal(1, true, Scalar::U32));
  CHECK(literal(uint64_t(1) << 63, true, Scalar::I64)->toInt64() == INT64_MIN);
  CHECK(literal(UINT64_MAX, false, Scalar::U64)->bits == UINT64_MAX);
}
