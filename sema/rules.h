// The conditions on shapes and element types that the library states with `#[requires(...)]`.
// One function decides each: for symbolic arguments where a function is defined, as far as it can,
// and again for each instance.
#pragma once

#include "sema/infer.h"

namespace tilec::sema {

#define TILEC_RULES(X)                                                                             \
  X(float_type)   /* (E): has float arithmetic */                                                  \
  X(any_float)    /* (E): storage formats too */                                                   \
  X(integer_type) /* (E) */                                                                        \
  X(integral)     /* (E): an integer, bool or i4 */                                                \
  X(bits_type)    /* (E): an integer or bool */                                                    \
  X(number_type)  /* (E): an integer, or has float arithmetic */                                   \
  X(signed_type)  /* (E): a number that can be negated */                                          \
  X(exchangeable) /* (E): atomically */                                                            \
  X(countable)    /* (T): an integer, a pointer, or a tile of them */                              \
  X(bounded)      /* (T, low, high): an integer, or a tile of them, that can lie between those */  \
  X(counts_to)    /* (E, count): can hold 0 to count - 1 */                                        \
  X(same_type)    /* (A, B) */                                                                     \
  X(same_width)   /* (A, B) */                                                                     \
  X(narrower)     /* (A, B) */                                                                     \
  X(accumulates)  /* (input, accumulator) */                                                       \
  X(takes_mode)   /* (E, marker): some modes exist only for f32, or only for floats */             \
  X(atomic_type)  /* (E, mode) */                                                                  \
  X(reduction_type) /* (E, mode): through a view */                                                \
  X(rounds_to)      /* (from, to, mode) */                                                         \
  X(aligns)         /* (E, bytes) */                                                               \
  X(packs)          /* (E, shape, shape in bytes) */                                               \
  X(scales)         /* (E, scale type, shape, shape of scales) */                                  \
  X(view_of)        /* (view, E, tile shape) */                                                    \
  X(indexes)        /* (view, index) */                                                            \
  X(views)          /* (S): a tensor's shape */                                                    \
  X(orders)         /* (dim map, S) */                                                             \
  X(positive)       /* (list) */                                                                   \
  X(has_rank)       /* (T, rank) */                                                                \
  X(runs)           /* (T, length, axis) */                                                        \
  X(same_rank)      /* (A, B) */                                                                   \
  X(has_axis)       /* (S, axis) */                                                                \
  X(within)         /* (value, low, high) */                                                       \
  X(power_of_two)   /* (value) */                                                                  \
  X(broadcasts)     /* (from, to) */                                                               \
  X(reshapes)       /* (from, to) */                                                               \
  X(reduces)        /* (from, axis, to) */                                                         \
  X(permutation)    /* (order) */                                                                  \
  X(permutes)       /* (from, order, to) */                                                        \
  X(concatenates)   /* (A, B, axis, to) */                                                         \
  X(slices)         /* (whole, part) */                                                            \
  X(multiplies)     /* (A, B, accumulator) */

enum class Rule : uint8_t {
#define X(name) name,
  TILEC_RULES(X)
#undef X
};

struct RuleResult {
  Verdict verdict;
  Diag kind = Diag::ShapeMismatch;
  std::string message;
};

Rule ruleNamed(StringRef name);
/// May infer arguments: a reduction's result from its operand, for one.
RuleResult checkRule(Rule rule, ArrayRef<Term> args, Inference &inference, Span span);
Diagnostic &reportBrokenRule(const RuleResult &result, const Decl *requiredBy, Span span,
                             Diagnostics &diagnostics);

/// What an operator requires of its operands' element type.
Rule ruleFor(BinaryOp op);
/// Why a known shape cannot be a tile's, if it cannot.
std::optional<std::string> tileShapeFault(Term shape);

} // namespace tilec::sema
