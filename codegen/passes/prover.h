// Proves linear inequalities over unbounded integers, and bounds them by what a launch fixes.
// It knows nothing of the IR; facts.h does. Each proof has a fixed limit on its effort.
#pragma once

#include "codegen/abi/interface.h"
#include "codegen/passes/linear.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>
#include <optional>
#include <unordered_map>

namespace tilec::passes {

struct Range {
  Integer low, high; // inclusive
};

/// A variable, and what it stands for.
struct Atom {
  enum Kind : uint8_t {
    Launch,   // a slot or a side of the grid: `leaf`
    Quotient, // floor(a / b), with b a positive constant
    Ratio,    // the same, with b a positive variable
    Product,  // of the variables a and b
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
  /// Tells apart two that are not functions of `a` and `b`.
  const void *origin = nullptr;
  /// For `Either`: what is at least zero when it is a, and when it is b.
  std::array<std::vector<Linear>, 2> when;
  mlir::AffineExpr leaf;
  bool isFixed = false; // by the launch; `Prover::add` sets it
};

/// An expression's least value, in terms of the launch alone.
struct LaunchBound {
  Linear value;
  bool isReached; // by some block and iteration, if the enclosing loops run
};

class Prover {
public:
  Linear add(Atom atom);
  /// The atom, if the value is nothing but one.
  const Atom *getAtom(const Linear &value) const;
  Linear floorDivide(const Linear &dividend, const Integer &divisor);
  Linear ceilDivide(const Linear &dividend, const Integer &divisor);
  /// None if the product has too many terms, or too large ones, to be of use.
  std::optional<Linear> multiply(const Linear &a, const Linear &b);
  Linear choose(Atom::Kind kind, const Linear &a, const Linear &b,
                std::array<std::vector<Linear>, 2> when = {});

  /// Takes `value >= 0` as true, until `forgetSince` drops it.
  void assume(const Linear &value, bool isLimit = false);
  /// `assume`, for a limit that the source puts on purpose. `findLeast` may use it.
  void assumeLimit(const Linear &value) { assume(value, true); }
  size_t countAssumptions() const { return assumptions.size(); }
  std::vector<Linear> getAssumptionsSince(size_t count) const;
  void forgetSince(size_t count);

  /// Whether `value >= 0` follows.
  bool prove(const Linear &value) const;
  /// Whether `value >= 0` follows from the premises and the first `count` assumptions alone.
  bool proveFrom(std::vector<Linear> premises, size_t count, const Linear &value) const;
  Range getRange(const Linear &value) const;
  /// A value that is at least zero exactly when this one is, without the `Ratio` that it subtracts.
  Linear clearDivisor(const Linear &value);

  bool isFixedByLaunch(const Linear &value) const;
  /// Follows each variable's own range or, `byLimits`, the limits on it where there are any.
  std::optional<LaunchBound> findLeast(const Linear &value, bool byLimits);
  /// For the launcher: `value >= 0`, or some waiver is negative. The launch must fix them all. None
  /// if it could overflow.
  std::optional<abi::Condition> toCondition(const Linear &value, llvm::ArrayRef<Linear> waivers,
                                            mlir::MLIRContext *context) const;

private:
  struct Assumption {
    Linear value;
    bool isLimit;
  };
  struct Search;
  /// A choice to take apart. What one says holds only on the side of the `Either` that led to it.
  struct Case {
    unsigned variable;
    unsigned sidesNeeded; // bit `2 * i + side` stands for a side of the `i`th case
  };

  void forEachVariable(const Linear &value, llvm::function_ref<void(unsigned)> visit) const;
  /// The assumptions about a variable that a proof looks at: the first few and the latest few.
  llvm::SmallVector<unsigned, 16> getNearest(unsigned variable, size_t count) const;
  void addDefinition(unsigned variable, std::vector<Linear> &rows) const;
  bool refute(std::vector<Linear> rows, size_t count) const;
  bool refuteCases(const std::vector<Linear> &rows, llvm::ArrayRef<Case> cases, unsigned next,
                   unsigned sidesTaken) const;

  std::optional<Linear> findExtreme(const Linear &value, bool isMost, Search &search);
  std::optional<Linear> findExtreme(unsigned variable, bool isMost, Search &search);
  std::optional<Linear> findLimit(unsigned variable, bool isMost, Search &search);
  std::optional<Linear> findExtremeChoice(const Atom &atom, bool isMost, Search &search);
  Integer getMagnitude(const Linear &value) const;
  mlir::AffineExpr toAffine(const Linear &value, mlir::MLIRContext *context) const;

  std::deque<Atom> atoms;
  std::unordered_multimap<size_t, unsigned> atomsByHash;
  std::vector<Assumption> assumptions;
  /// For each atom, the assumptions about it, in order.
  std::vector<llvm::SmallVector<unsigned, 4>> mentions;
};

} // namespace tilec::passes
