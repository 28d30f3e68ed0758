// Proves linear inequalities over unbounded integers, and bounds them by what a launch fixes.
// It knows nothing of the IR; facts.h does.
#pragma once

#include "codegen/abi/interface.h"
#include "codegen/passes/linear.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>
#include <optional>

namespace tilec::passes {

struct Range {
  Integer low, high; // inclusive
};

/// A variable, and what it stands for.
struct Atom {
  enum Kind : uint8_t {
    Launch,   // a slot or a side of the grid: `leaf`
    Quotient, // floor(a / b), with b a positive constant
    Min,      // of a and b
    Max,
    Either,  // a or b
    Sweep,   // takes every value from a to b, whatever the other sweeps are
    Between, // some value from a to b
    Opaque,
  };

  Kind kind;
  Range range;
  Linear a, b;
  mlir::AffineExpr leaf;
};

/// An expression's least value, in terms of the launch alone.
struct LaunchBound {
  Linear value;
  bool isReached; // by some block and iteration, if the enclosing loops run
};

class Prover {
public:
  Linear add(Atom atom);
  Linear floorDivide(const Linear &dividend, const Integer &divisor);
  Linear ceilDivide(const Linear &dividend, const Integer &divisor);
  Linear choose(Atom::Kind kind, const Linear &a, const Linear &b);

  /// Takes `value >= 0` as true, until `forgetSince` drops it.
  void assume(const Linear &value);
  size_t countAssumptions() const { return assumptions.size(); }
  void forgetSince(size_t count) { assumptions.resize(count); }

  /// Whether `value >= 0` follows.
  bool prove(const Linear &value) const;
  /// Whether `value >= 0` follows from `premise >= 0` and the first `count` assumptions alone.
  bool proveFrom(const Linear &premise, size_t count, const Linear &value) const;
  Range getRange(const Linear &value) const;

  bool isFixedByLaunch(const Linear &value) const;
  std::optional<LaunchBound> findLeast(const Linear &value);
  /// `value >= 0` for the launcher, unless that could overflow. The launch must fix the value.
  std::optional<abi::Condition> toCondition(const Linear &value, mlir::MLIRContext *context) const;

private:
  struct Search;

  bool dependsOn(const Linear &value, unsigned variable) const;
  bool refute(std::vector<Linear> rows, llvm::ArrayRef<Linear> known) const;
  bool refuteCases(const std::vector<Linear> &rows, llvm::ArrayRef<unsigned> choices) const;
  std::optional<Linear> findExtreme(const Linear &value, bool isMost, Search &search);
  std::optional<Linear> findExtreme(unsigned variable, bool isMost, Search &search);
  mlir::AffineExpr toAffine(const Linear &value, mlir::MLIRContext *context) const;

  std::deque<Atom> atoms;
  std::vector<Linear> assumptions;
};

} // namespace tilec::passes
