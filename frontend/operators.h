// The language's operators.
#pragma once

#include <cstdint>
#include <string_view>

namespace tilec {

enum class UnaryOp : uint8_t { Negate, Not, Deref };

// name, spelling, its token, the token of its compound assignment, precedence
#define TILEC_BINARY_OPS(X)                                                                        \
  X(Mul, "*", Star, StarEq, 10)                                                                    \
  X(Div, "/", Slash, SlashEq, 10)                                                                  \
  X(Rem, "%", Percent, PercentEq, 10)                                                              \
  X(Add, "+", Plus, PlusEq, 9)                                                                     \
  X(Sub, "-", Minus, MinusEq, 9)                                                                   \
  X(Shl, "<<", Shl, ShlEq, 8)                                                                      \
  X(Shr, ">>", Shr, ShrEq, 8)                                                                      \
  X(BitAnd, "&", And, AndEq, 7)                                                                    \
  X(BitXor, "^", Caret, CaretEq, 6)                                                                \
  X(BitOr, "|", Or, OrEq, 5)                                                                       \
  X(Equal, "==", EqEq, End, 4)                                                                     \
  X(NotEqual, "!=", NotEq, End, 4)                                                                 \
  X(Less, "<", Less, End, 4)                                                                       \
  X(LessEqual, "<=", LessEq, End, 4)                                                               \
  X(Greater, ">", Greater, End, 4)                                                                 \
  X(GreaterEqual, ">=", GreaterEq, End, 4)                                                         \
  X(And, "&&", AndAnd, End, 3)                                                                     \
  X(Or, "||", OrOr, End, 2)

enum class BinaryOp : uint8_t {
#define X(name, ...) name,
  TILEC_BINARY_OPS(X)
#undef X
};

constexpr std::string_view spelling(BinaryOp op) {
  constexpr std::string_view spellings[] = {
#define X(name, text, ...) text,
      TILEC_BINARY_OPS(X)
#undef X
  };
  return spellings[static_cast<int>(op)];
}

constexpr std::string_view spelling(UnaryOp op) {
  return op == UnaryOp::Negate ? "-" : op == UnaryOp::Not ? "!" : "*";
}

constexpr bool isArithmetic(BinaryOp op) { return op <= BinaryOp::Sub; }
constexpr bool isShift(BinaryOp op) { return op == BinaryOp::Shl || op == BinaryOp::Shr; }
constexpr bool isComparison(BinaryOp op) {
  return op >= BinaryOp::Equal && op <= BinaryOp::GreaterEqual;
}
constexpr bool isLogical(BinaryOp op) { return op >= BinaryOp::And; }

} // namespace tilec
