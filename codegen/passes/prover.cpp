// Proofs by contradiction over the facts that bear on a goal, and the search for launch-time
// bounds.
#include "codegen/passes/prover.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilec::passes {

Linear Prover::add(Atom atom) {
  // These are functions of their operands, so equal ones are one variable.
  if (atom.kind == Atom::Quotient || atom.kind == Atom::Min || atom.kind == Atom::Max)
    for (auto [index, other] : llvm::enumerate(atoms))
      if (other.kind == atom.kind && other.a == atom.a && other.b == atom.b)
        return Linear::variable(index);
  atoms.push_back(std::move(atom));
  return Linear::variable(atoms.size() - 1);
}

Linear Prover::floorDivide(const Linear &dividend, const Integer &divisor) {
  if (llvm::all_of(dividend.terms, [&](const auto &term) { return term.factor % divisor == 0; })) {
    Linear quotient = dividend;
    for (Linear::Term &term : quotient.terms)
      term.factor /= divisor;
    quotient.constant = floorDiv(dividend.constant, divisor);
    return quotient;
  }
  auto [low, high] = getRange(dividend);
  return add({Atom::Quotient,
              {floorDiv(low, divisor), floorDiv(high, divisor)},
              dividend,
              Linear(divisor)});
}

Linear Prover::ceilDivide(const Linear &dividend, const Integer &divisor) {
  return floorDivide(dividend + Linear(divisor - 1), divisor);
}

Linear Prover::choose(Atom::Kind kind, const Linear &a, const Linear &b) {
  Range x = getRange(a), y = getRange(b);
  return add({kind,
              {kind == Atom::Max ? std::max(x.low, y.low) : std::min(x.low, y.low),
               kind == Atom::Min ? std::min(x.high, y.high) : std::max(x.high, y.high)},
              a,
              b});
}

void Prover::assume(const Linear &value) {
  if (getRange(value).low < 0 && !llvm::is_contained(assumptions, value))
    assumptions.push_back(value);
}

Range Prover::getRange(const Linear &value) const {
  Range range{value.constant, value.constant};
  for (const auto &[variable, factor] : value.terms) {
    const Range &own = atoms[variable].range;
    range.low += factor * (factor > 0 ? own.low : own.high);
    range.high += factor * (factor > 0 ? own.high : own.low);
  }
  return range;
}

bool Prover::prove(const Linear &value) const {
  return getRange(value).low >= 0 || llvm::is_contained(assumptions, value) ||
         refute({-1 - value}, assumptions);
}

bool Prover::proveFrom(const Linear &premise, size_t count, const Linear &value) const {
  return refute({premise, -1 - value}, ArrayRef(assumptions).take_front(count));
}

bool Prover::dependsOn(const Linear &value, unsigned variable) const {
  return llvm::any_of(value.terms, [&](const Linear::Term &term) {
    const Atom &atom = atoms[term.variable];
    return term.variable == variable ||
           (atom.kind == Atom::Quotient && dependsOn(atom.a, variable));
  });
}

bool Prover::refute(std::vector<Linear> rows, ArrayRef<Linear> known) const {
  // Gather the definitions and assumptions that are linked to the rows through shared variables.
  llvm::SmallSetVector<unsigned, 16> variables;
  SmallVector<unsigned> choices;
  std::vector<bool> isTaken(known.size());
  for (size_t nextRow = 0, next = 0;; ++next) {
    for (; nextRow < rows.size(); ++nextRow)
      for (const Linear::Term &term : rows[nextRow].terms)
        variables.insert(term.variable);
    if (next == variables.size())
      break;
    const Atom &atom = atoms[variables[next]];
    Linear self = Linear::variable(variables[next]);
    rows.push_back(self - Linear(atom.range.low));
    rows.push_back(Linear(atom.range.high) - self);
    if (atom.kind == Atom::Quotient) {
      Linear remainder = atom.a - self * atom.b.constant;
      rows.insert(rows.end(), {remainder, atom.b - 1 - remainder});
    } else if (atom.kind == Atom::Min || atom.kind == Atom::Max || atom.kind == Atom::Either) {
      Integer sign(atom.kind == Atom::Min ? 1 : -1);
      if (atom.kind != Atom::Either)
        rows.insert(rows.end(), {(atom.a - self) * sign, (atom.b - self) * sign});
      for (const Linear::Term &term : llvm::concat<const Linear::Term>(atom.a.terms, atom.b.terms))
        variables.insert(term.variable);
      choices.push_back(variables[next]);
    }
    for (auto [index, fact] : llvm::enumerate(known))
      if (!isTaken[index] && dependsOn(fact, variables[next])) {
        isTaken[index] = true;
        rows.push_back(fact);
      }
  }
  constexpr size_t choiceLimit = 4; // the nearest to the goal
  return refuteCases(rows, ArrayRef(choices).take_front(choiceLimit));
}

bool Prover::refuteCases(const std::vector<Linear> &rows, ArrayRef<unsigned> choices) const {
  if (isContradictory(rows))
    return true;
  auto refuteCase = [&](const Linear &chosen) {
    std::vector<Linear> narrowed = rows;
    Linear self = Linear::variable(choices.front());
    narrowed.insert(narrowed.end(), {self - chosen, chosen - self});
    return refuteCases(narrowed, choices.drop_front());
  };
  return !choices.empty() && refuteCase(atoms[choices.front()].a) &&
         refuteCase(atoms[choices.front()].b);
}

bool Prover::isFixedByLaunch(const Linear &value) const {
  return llvm::all_of(value.terms, [&](const Linear::Term &term) {
    const Atom &atom = atoms[term.variable];
    return atom.kind == Atom::Launch || (atom.kind == Atom::Quotient && isFixedByLaunch(atom.a));
  });
}

struct Prover::Search {
  llvm::SmallDenseMap<unsigned, bool> directions;
  bool isReached = true;
  unsigned stepsLeft = 200;
};

std::optional<Linear> Prover::findExtreme(const Linear &value, bool isMost, Search &search) {
  Linear sum(value.constant);
  for (const auto &[variable, factor] : value.terms) {
    std::optional<Linear> part = findExtreme(variable, isMost == (factor > 0), search);
    if (!part)
      return std::nullopt;
    sum = sum + *part * factor;
  }
  return sum;
}

std::optional<Linear> Prover::findExtreme(unsigned variable, bool isMost, Search &search) {
  const Atom &atom = atoms[variable];
  if (isFixedByLaunch(Linear::variable(variable)))
    return Linear::variable(variable);
  // A variable pulled both ways gives a bound so loose that real launches would miss it.
  if (atom.kind == Atom::Opaque || search.stepsLeft == 0 ||
      search.directions.try_emplace(variable, isMost).first->second != isMost)
    return std::nullopt;
  --search.stepsLeft;
  if (atom.kind == Atom::Quotient) {
    std::optional<Linear> dividend = findExtreme(atom.a, isMost, search);
    return dividend ? std::optional(floorDivide(*dividend, atom.b.constant)) : std::nullopt;
  }
  search.isReached &= atom.kind == Atom::Sweep;
  if (atom.kind == Atom::Sweep || atom.kind == Atom::Between)
    return findExtreme(isMost ? atom.b : atom.a, isMost, search);
  if (atom.kind == (isMost ? Atom::Min : Atom::Max)) {
    // Either operand is a bound. One that the launch fixes is usually the intended clamp.
    bool startWithA = isFixedByLaunch(atom.a) && !isFixedByLaunch(atom.b);
    std::optional<Linear> bound = findExtreme(startWithA ? atom.a : atom.b, isMost, search);
    return bound ? bound : findExtreme(startWithA ? atom.b : atom.a, isMost, search);
  }
  std::optional<Linear> a = findExtreme(atom.a, isMost, search);
  std::optional<Linear> b = findExtreme(atom.b, isMost, search);
  if (a && b && prove(*a - *b))
    return isMost ? a : b;
  if (a && b && prove(*b - *a))
    return isMost ? b : a;
  return std::nullopt;
}

std::optional<LaunchBound> Prover::findLeast(const Linear &value) {
  Search search;
  std::optional<Linear> least = findExtreme(value, false, search);
  return least ? std::optional(LaunchBound{*least, search.isReached}) : std::nullopt;
}

/// Null if a part of the sum could overflow.
AffineExpr Prover::toAffine(const Linear &value, MLIRContext *context) const {
  const Integer limit(int64_t(1) << 62);
  AffineExpr sum = getAffineConstantExpr(0, context);
  Integer magnitude = abs(value.constant);
  for (const auto &[variable, factor] : value.terms) {
    const Atom &atom = atoms[variable];
    magnitude += abs(factor) * std::max({abs(atom.range.low), abs(atom.range.high), Integer(1)});
    AffineExpr part = atom.leaf;
    if (atom.kind == Atom::Quotient) {
      Linear roundedUp = atom.a - atom.b + 1;
      bool isCeiling = roundedUp.constant == 0;
      part = toAffine(isCeiling ? roundedUp : atom.a, context);
      if (part)
        part = isCeiling ? part.ceilDiv(int64_t(atom.b.constant))
                         : part.floorDiv(int64_t(atom.b.constant));
    }
    if (!part || magnitude > limit)
      return {};
    sum = sum + part * int64_t(factor);
  }
  return magnitude > limit ? AffineExpr() : sum + int64_t(value.constant);
}

std::optional<abi::Condition> Prover::toCondition(const Linear &value, MLIRContext *context) const {
  Linear larger(std::max(value.constant, Integer(0)));
  llvm::copy_if(value.terms, std::back_inserter(larger.terms),
                [](const Linear::Term &term) { return term.factor > 0; });
  AffineExpr left = toAffine(larger - value, context), right = toAffine(larger, context);
  if (!left || !right)
    return std::nullopt;
  return abi::Condition{left, abi::Condition::Relation::AtMost, right};
}

} // namespace tilec::passes
