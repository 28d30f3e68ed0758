// Types and the constants inside them, as one interned tree: equal terms are equal pointers.
#pragma once

#include "frontend/arena.h"
#include "frontend/operators.h"
#include "sema/scalar.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <functional>
#include <string>

namespace tilec::sema {

struct Decl;
struct TermNode;
using Term = const TermNode *;
using TermList = SmallVector<Term, 4>;

/// Functions on constants that work on symbolic shapes: name, spelling, number of arguments.
#define TILEC_CONST_OPS(X)                                                                         \
  X(Min, "min", 2)                                                                                 \
  X(Max, "max", 2)                                                                                 \
  X(CeilDiv, "ceil_div", 2)                                                                        \
  X(Rank, "rank", 1)                                                                               \
  X(ElementCount, "element_count", 1)                                                              \
  X(Index, "index", 2)                                                                             \
  X(Repeat, "repeat", 2)                                                                           \
  X(WithoutAxis, "without_axis", 2)                                                                \
  X(WithUnitAxis, "with_unit_axis", 2)                                                             \
  X(OnlyAxis, "only_axis", 2)                                                                      \
  X(Permuted, "permuted", 2)                                                                       \
  /* Known at launch: the rest are over an entry's parameters. */                                  \
  X(Extent, "dim", 2)                                                                              \
  X(Stride, "stride", 2)                                                                           \
  X(Address, "address", 1)                                                                         \
  X(Argument, "argument", 1)

enum class ConstOp : uint8_t {
#define X(name, spelling, arity) name,
  TILEC_CONST_OPS(X)
#undef X
};

enum class TermKind : uint8_t {
  Error,
  Never,
  Scalar, // `value` is the Scalar
  Str,
  Tuple,
  Array, // element, length
  Slice,
  Reference, // `value` says whether it is mutable
  Pointer,   // likewise
  Adt,       // `decl` with its generic arguments
  Function,  // parameters, then the result
  Parameter, // the generic parameter `decl`, a type or a constant
  Variable,  // the inference variable numbered `value`
  Int,       // booleans too
  List,      // a shape, or another constant array
  Binary,    // `value` is the BinaryOp
  Apply,     // `value` is the ConstOp
  Call,      // the `const` item or `const fn` `decl`: generic arguments, then values
};

struct TermNode {
  TermKind kind;
  int64_t value;
  Decl *decl;
  ArrayRef<Term> args;
  unsigned hash;
  bool hasParameters, hasVariables, hasError;

  bool is(TermKind other) const { return kind == other; }
  bool isGround() const { return !hasParameters && !hasVariables; }
  bool isUnit() const { return is(TermKind::Tuple) && args.empty(); }
  bool isMutableReference() const { return is(TermKind::Reference) && value; }
  /// A computation that is waiting for its operands.
  bool isStuck() const { return kind >= TermKind::Binary; }
  bool isApplied(ConstOp op) const { return is(TermKind::Apply) && value == static_cast<int>(op); }
  bool isScalar(Scalar which) const { return is(TermKind::Scalar) && scalar() == which; }
  Scalar scalar() const { return static_cast<Scalar>(value); }
};

/// Makes terms, and simplifies each constant as far as its operands allow.
class Terms {
public:
  /// Evaluates a `Call` whose arguments are all known.
  std::function<Term(Term)> evaluateCall;

  Term make(TermKind kind, ArrayRef<Term> args = {}, int64_t value = 0, Decl *decl = nullptr);

  Term error() { return make(TermKind::Error); }
  Term never() { return make(TermKind::Never); }
  Term unit() { return tuple({}); }
  Term scalar(Scalar which) { return make(TermKind::Scalar, {}, static_cast<int>(which)); }
  Term tuple(ArrayRef<Term> elements) { return make(TermKind::Tuple, elements); }
  Term array(Term element, Term length) { return make(TermKind::Array, {element, length}); }
  Term reference(Term target, bool isMutable) {
    return make(TermKind::Reference, target, isMutable);
  }
  Term adt(Decl *decl, ArrayRef<Term> args) { return make(TermKind::Adt, args, 0, decl); }
  Term integer(int64_t value) { return make(TermKind::Int, {}, value); }
  Term list(ArrayRef<Term> elements) { return make(TermKind::List, elements); }
  Term binary(BinaryOp op, Term a, Term b) {
    return make(TermKind::Binary, {a, b}, static_cast<int>(op));
  }
  Term apply(ConstOp op, ArrayRef<Term> args) {
    return make(TermKind::Apply, args, static_cast<int>(op));
  }

  /// The same term over what `change` makes of each argument.
  Term map(Term term, llvm::function_ref<Term(Term)> change);
  /// Replaces each generic parameter by the argument at its index.
  Term substitute(Term term, ArrayRef<Term> arguments);
  TermList substitute(ArrayRef<Term> terms, ArrayRef<Term> arguments);

private:
  /// Compares terms by their parts. The hash is kept, because most of checking is making terms.
  struct Structure : llvm::DenseMapInfo<Term> {
    using DenseMapInfo::isEqual;
    static unsigned getHashValue(Term term) { return term->hash; }
    static unsigned getHashValue(const TermNode &node) { return node.hash; }
    static bool isEqual(const TermNode &node, Term term);
  };

  Term intern(TermKind kind, ArrayRef<Term> args, int64_t value, Decl *decl);
  Term simplify(BinaryOp op, Term a, Term b);
  Term simplify(ConstOp op, ArrayRef<Term> args);

  Arena arena;
  llvm::DenseSet<Term, Structure> interned;
};

/// As the user would write it, with `_` for what is not yet inferred.
std::string str(Term term);
/// The integers of a known shape.
SmallVector<int64_t> integersOf(Term list);
Term withoutReferences(Term type);

} // namespace tilec::sema
