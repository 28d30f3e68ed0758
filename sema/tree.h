// The typed tree of one function: every name resolved, every borrow and dereference spelt out,
// and every `break`, `continue` and `return` a jump out of a block. It is still generic.
#pragma once

#include "sema/decl.h"

namespace tilec::sema {

/// A variable, or the hidden result of a block that can be jumped out of.
struct Local {
  StringRef name; // empty if hidden
  Span span;
  Term type = nullptr;
  unsigned index = 0;
  bool isMutable = false;
  bool isDeferred = false; // declared without a value
  bool isJumpedTo = false;
  bool isUsed = false;
  bool isMutated = false;
  bool isShorthand = false; // its name is also that of a field, in a struct pattern
  Span mutKeyword;
  /// The value of an immutable integer that is a constant expression, which shapes may then use.
  Term constant = nullptr;
};

struct Node;

/// A pattern other than a binding looks through references.
struct Pattern {
  enum class Kind : uint8_t {
    Wildcard,
    Binding, // `local`; `parts` is what follows `@`
    Fields,  // of a tuple, an array or a struct, all of them
    Variant, // `variant` of an enum, with all its fields
    Range,   // `low` and `high`, either of which may be null; one value has both the same
    Deref,
    Or,
  };

  Kind kind = Kind::Wildcard;
  Span span;
  Term type = nullptr;
  ArrayRef<Pattern *> parts;
  Local *local = nullptr;
  unsigned variant = 0;
  Node *low = nullptr;
  Node *high = nullptr;
  bool isInclusive = true;
};

/// Text to print, then perhaps the next operand.
struct FormatPiece {
  StringRef text;
  bool hasOperand = false;
  std::optional<unsigned> precision;
};

struct Node {
  enum class Kind : uint8_t {
    Error,
    Literal,     // `literal`; `flag`: negated
    Constant,    // `term`
    Local,       // `local`
    Function,    // `function` with `generics`, as a value
    Call,        // `function` with `generics`
    Launch,      // the entry `function` with `generics`; `flag`: ends in a grid
    Invoke,      // a closure or function value, then its arguments
    Closure,     // body; `patterns`; `flag`: `move`; `index`: its first local
    Aggregate,   // `index` is the variant and `fields` the operands' places; `flag`: ends in a base
    Repeat,      // element
    Field,       // base; `index`
    Index,       // base, index
    Deref,       // reference
    Borrow,      // place; `flag`: mutably
    Unary,       // `unaryOp`
    Binary,      // `binaryOp`
    Cast,        // operand
    Unreachable, // an operand that never gives a value, standing where one is needed
    Assign,      // place, value; `flag`: through `binaryOp`
    Block,       // statements; `flag`: the last is its value; `local`: its jump target
    Let,         // `patterns[0]`; perhaps a value, then perhaps an `else` block
    Matches,     // subject; `patterns[0]`: true if it matches, and binds its names
    If,          // condition, then, else
    Match,       // subject, then a guard and a body for each of `patterns`
    Loop,        // condition, body
    For,   // (start, end, step), body; `local` counts; `generics`: unroll factor (0: all), prefetch
    Jump,  // value; `local`
    Print, // `format`
    Assert,       // condition; `format`; `flag`: a panic
    RequireEqual, // the two `generics`
  };

  Kind kind = Kind::Error;
  Span span;
  Term type = nullptr;
  llvm::MutableArrayRef<Node *> operands;

  bool flag = false;
  UnaryOp unaryOp{};
  BinaryOp binaryOp{};
  unsigned index = 0;
  Term term = nullptr;
  Local *local = nullptr;
  Function *function = nullptr;
  const ast::Literal *literal = nullptr;
  llvm::MutableArrayRef<Term> generics;
  ArrayRef<Pattern *> patterns;
  ArrayRef<unsigned> fields;
  ArrayRef<FormatPiece> format;

  bool is(Kind other) const { return kind == other; }
  /// The variable that a chain of fields and indices starts from, or what else it starts from.
  const Node *placeRoot() const {
    return is(Kind::Field) || is(Kind::Index) ? operands[0]->placeRoot() : this;
  }
};

struct Body {
  ArrayRef<Pattern *> parameters;
  Node *root = nullptr;
  unsigned localCount = 0;
  bool hasErrors = false;
  ArrayRef<Local *> locals;
};

} // namespace tilec::sema
