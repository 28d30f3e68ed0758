// What the checker notes for an editor: what each name stands for, and its type.
#pragma once

#include "sema/decl.h"

namespace tilec::sema {

/// Its types hold no inference variables. What could not be inferred is the error type.
struct Index {
  enum class Kind : uint8_t { Item, Generic, Variable, Field };

  /// A name in the source. Those with one `definition` mean the same thing.
  struct Mention {
    Kind kind;
    Span span;
    Span definition;
    Term type = nullptr; // a call's is that of its result
    Decl *decl = nullptr;
  };
  struct Variable {
    ast::Name name;
    Term type;
    uint32_t scopeEnd;
    bool isInferred = false; // in a `let` that has no type
  };
  /// An expression that a `.` follows.
  struct Receiver {
    uint32_t end;
    Term type;
  };

  std::vector<Mention> mentions;
  std::vector<Variable> variables;
  std::vector<Receiver> receivers;
};

} // namespace tilec::sema
