// Linear expressions over integer variables, and a test that inequalities have no solution.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DynamicAPInt.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace tilec::passes {

using Integer = llvm::DynamicAPInt;

struct Linear {
  struct Term {
    unsigned variable;
    Integer factor;
    bool operator==(const Term &) const = default;
  };

  Linear(int64_t value = 0) : constant(value) {}
  explicit Linear(const Integer &value) : constant(value) {}
  static Linear variable(unsigned index);

  bool isConstant() const { return terms.empty(); }
  Integer getFactor(unsigned variable) const;
  bool operator==(const Linear &) const = default;

  llvm::SmallVector<Term, 3> terms; // by variable; no factor is zero
  Integer constant;
};

Linear operator+(const Linear &a, const Linear &b);
Linear operator*(Linear a, const Integer &factor);
inline Linear operator-(const Linear &a, const Linear &b) { return a + b * Integer(-1); }

/// True only if no integers make every row at least zero. May miss a contradiction.
bool isContradictory(std::vector<Linear> given);

} // namespace tilec::passes
