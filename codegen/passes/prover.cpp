// Proofs by contradiction over the facts that bear on a goal, and the search for launch-time
// bounds.
#include "codegen/passes/prover.h"

#include "codegen/abi/printing.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilec::passes {

static size_t hashOf(const Atom &atom) {
  llvm::hash_code hash =
      llvm::hash_combine(atom.kind, atom.origin, atom.a.constant, atom.b.constant);
  for (const Linear::Term &term : llvm::concat<const Linear::Term>(atom.a.terms, atom.b.terms))
    hash = llvm::hash_combine(hash, term.variable, term.factor);
  return hash;
}

Linear Prover::add(Atom atom) {
  if (atom.kind != Atom::Launch && atom.kind != Atom::Sweep) {
    size_t hash = hashOf(atom);
    for (auto [_, index] : llvm::make_range(atomsByHash.equal_range(hash)))
      if (const Atom &other = atoms[index]; other.kind == atom.kind &&
                                            other.origin == atom.origin && other.a == atom.a &&
                                            other.b == atom.b && other.when == atom.when)
        return Linear::variable(index);
    atomsByHash.emplace(hash, atoms.size());
  }
  // A value from code that never runs may have no range, which must not prove things elsewhere.
  atom.range.high = std::max(atom.range.low, atom.range.high);
  atom.isFixed =
      atom.kind == Atom::Launch || ((atom.kind == Atom::Quotient || atom.kind == Atom::Product) &&
                                    isFixedByLaunch(atom.a) && isFixedByLaunch(atom.b));
  atoms.push_back(std::move(atom));
  mentions.emplace_back();
  return Linear::variable(atoms.size() - 1);
}

const Atom *Prover::getAtom(const Linear &value) const {
  bool isOne = value.terms.size() == 1 && value.terms[0].factor == 1 && value.constant == 0;
  return isOne ? &atoms[value.terms[0].variable] : nullptr;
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

std::optional<Linear> Prover::multiply(const Linear &a, const Linear &b) {
  if (a.terms.size() * b.terms.size() > 4)
    return std::nullopt;
  Linear product = a * b.constant + (b - Linear(b.constant)) * a.constant;
  for (const Linear::Term &left : a.terms)
    for (const Linear::Term &right : b.terms) {
      auto [first, second] = std::minmax(left.variable, right.variable);
      const Range &x = atoms[first].range, &y = atoms[second].range;
      auto [low, high] =
          std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
      if (low < INT64_MIN || high > INT64_MAX)
        return std::nullopt;
      product =
          product +
          add({Atom::Product, {low, high}, Linear::variable(first), Linear::variable(second)}) *
              (left.factor * right.factor);
    }
  return product;
}

Linear Prover::choose(Atom::Kind kind, const Linear &a, const Linear &b,
                      std::array<std::vector<Linear>, 2> when) {
  Range x = getRange(a), y = getRange(b);
  return add({kind,
              {kind == Atom::Max ? std::max(x.low, y.low) : std::min(x.low, y.low),
               kind == Atom::Min ? std::min(x.high, y.high) : std::max(x.high, y.high)},
              a,
              b,
              nullptr,
              std::move(when)});
}

void Prover::forEachVariable(const Linear &value, function_ref<void(unsigned)> visit) const {
  constexpr size_t limit = 12;
  llvm::SmallSetVector<unsigned, limit> variables;
  auto insert = [&](const Linear &part) {
    for (const Linear::Term &term : part.terms)
      variables.insert(term.variable);
  };
  insert(value);
  for (size_t next = 0; next < variables.size(); ++next) {
    const Atom &atom = atoms[variables[next]];
    if (variables.size() < limit && (atom.kind == Atom::Quotient || atom.kind == Atom::Product)) {
      insert(atom.a);
      insert(atom.b);
    }
    visit(variables[next]);
  }
}

SmallVector<unsigned, 16> Prover::getNearest(unsigned variable, size_t count) const {
  constexpr size_t earliest = 8, latest = 8;
  ArrayRef<unsigned> all = mentions[variable];
  all = all.take_front(std::ranges::lower_bound(all, count) - all.begin());
  SmallVector<unsigned, 16> nearest(llvm::reverse(all.take_back(latest)));
  llvm::append_range(nearest, all.drop_back(nearest.size()).take_front(earliest));
  return nearest;
}

void Prover::assume(const Linear &value, bool isLimit) {
  auto isSame = [&](unsigned index) {
    return assumptions[index].value == value && assumptions[index].isLimit >= isLimit;
  };
  if (value.isConstant() || getRange(value).low >= 0 ||
      llvm::any_of(getNearest(value.terms.back().variable, assumptions.size()), isSame))
    return;
  forEachVariable(value, [&](unsigned each) { mentions[each].push_back(assumptions.size()); });
  assumptions.push_back({value, isLimit});
}

std::vector<Linear> Prover::getAssumptionsSince(size_t count) const {
  std::vector<Linear> values;
  for (const Assumption &assumption : ArrayRef(assumptions).drop_front(count))
    values.push_back(assumption.value);
  return values;
}

void Prover::forgetSince(size_t count) {
  for (; assumptions.size() > count; assumptions.pop_back())
    forEachVariable(assumptions.back().value, [&](unsigned each) { mentions[each].pop_back(); });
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
  auto [low, high] = getRange(value);
  if (low >= 0 || high < 0)
    return low >= 0;
  auto implies = [&](unsigned index) {
    const Linear &known = assumptions[index].value;
    return known.terms == value.terms && known.constant <= value.constant;
  };
  return llvm::any_of(getNearest(value.terms.back().variable, assumptions.size()), implies) ||
         refute({-1 - value}, assumptions.size());
}

bool Prover::proveFrom(std::vector<Linear> premises, size_t count, const Linear &value) const {
  premises.insert(premises.begin(), -1 - value);
  return refute(std::move(premises), count);
}

void Prover::addDefinition(unsigned variable, std::vector<Linear> &rows) const {
  const Atom &atom = atoms[variable];
  Linear self = Linear::variable(variable);
  rows.push_back(self - Linear(atom.range.low));
  rows.push_back(Linear(atom.range.high) - self);
  if (atom.kind == Atom::Quotient) {
    Linear remainder = atom.a - self * atom.b.constant;
    rows.insert(rows.end(), {remainder, atom.b - 1 - remainder});
  } else if (atom.kind == Atom::Min || atom.kind == Atom::Max) {
    Integer sign(atom.kind == Atom::Min ? 1 : -1);
    rows.insert(rows.end(), {(atom.a - self) * sign, (atom.b - self) * sign});
  } else if (atom.kind == Atom::Product) {
    // (a - x) * (b - y) has a known sign when x and y are ends of the factors' ranges.
    Range a = getRange(atom.a), b = getRange(atom.b);
    auto around = [&](const Integer &x, const Integer &y) {
      return self - atom.a * y - atom.b * x + Linear(x * y);
    };
    rows.insert(rows.end(),
                {around(a.low, b.low), 0 - around(a.low, b.high), 0 - around(a.high, b.low)});
  }
}

bool Prover::refute(std::vector<Linear> rows, size_t count) const {
  // Gather the definitions and assumptions that shared variables link to the rows, nearest first.
  constexpr size_t variableLimit = 20, rowLimit = 96, choiceLimit = 4;
  llvm::SmallSetVector<unsigned, 32> variables;
  SmallVector<unsigned, 32> sidesNeeded; // by each of the variables
  SmallVector<Case> cases;
  llvm::SmallDenseSet<unsigned, 32> taken;
  auto insert = [&](const Linear &row, unsigned sides) {
    for (const Linear::Term &term : row.terms)
      if (variables.insert(term.variable))
        sidesNeeded.push_back(sides);
  };
  unsigned sides = 0;
  for (size_t nextRow = 0, next = 0; next < variableLimit && rows.size() < rowLimit; ++next) {
    for (; nextRow < rows.size(); ++nextRow)
      insert(rows[nextRow], sides);
    if (next == variables.size())
      break;
    const Atom &atom = atoms[variables[next]];
    sides = sidesNeeded[next];
    addDefinition(variables[next], rows);
    if (cases.size() < choiceLimit &&
        (atom.kind == Atom::Min || atom.kind == Atom::Max || atom.kind == Atom::Either)) {
      for (unsigned side : {0, 1}) {
        unsigned within = sides | unsigned(atom.kind == Atom::Either) << (2 * cases.size() + side);
        insert(side ? atom.b : atom.a, within);
        for (const Linear &row : atom.when[side])
          insert(row, within);
      }
      cases.push_back({variables[next], atom.kind == Atom::Either ? sides : 0});
    }
    for (unsigned index : getNearest(variables[next], count))
      if (taken.insert(index).second)
        rows.push_back(assumptions[index].value);
  }
  return refuteCases(rows, cases, 0, 0);
}

bool Prover::refuteCases(const std::vector<Linear> &rows, ArrayRef<Case> cases, unsigned next,
                         unsigned sidesTaken) const {
  if (isContradictory(rows))
    return true;
  while (next < cases.size() && (cases[next].sidesNeeded & ~sidesTaken))
    ++next;
  if (next == cases.size())
    return false;
  const Atom &atom = atoms[cases[next].variable];
  auto refuteSide = [&](unsigned side) {
    std::vector<Linear> narrowed = rows;
    Linear gap = Linear::variable(cases[next].variable) - (side ? atom.b : atom.a);
    narrowed.insert(narrowed.end(), {gap, 0 - gap});
    llvm::append_range(narrowed, atom.when[side]);
    return refuteCases(narrowed, cases, next + 1, sidesTaken | 1U << (2 * next + side));
  };
  return refuteSide(0) && refuteSide(1);
}

Linear Prover::clearDivisor(const Linear &value) {
  for (const auto &[variable, factor] : value.terms)
    if (const Atom &atom = atoms[variable]; atom.kind == Atom::Ratio && factor < 0) {
      Linear most = floorDivide(value - Linear::variable(variable) * factor, -factor);
      if (std::optional<Linear> end = multiply(most + 1, atom.b))
        return *end - 1 - atom.a;
    }
  return value;
}

bool Prover::isFixedByLaunch(const Linear &value) const {
  return llvm::all_of(value.terms,
                      [&](const Linear::Term &term) { return atoms[term.variable].isFixed; });
}

struct Prover::Search {
  bool byLimits = false;
  llvm::SmallDenseMap<unsigned, bool> directions;
  bool isReached = true;
  unsigned stepsLeft = 64;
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

std::optional<Linear> Prover::findLimit(unsigned variable, bool isMost, Search &search) {
  for (unsigned index : getNearest(variable, assumptions.size())) {
    auto [limit, isLimit] = assumptions[index];
    Integer factor = limit.getFactor(variable);
    if (!isLimit || factor == 0 || (factor < 0) != isMost)
      continue;
    Linear rest = limit - Linear::variable(variable) * factor;
    if (std::optional<Linear> most = findExtreme(rest, true, search))
      return floorDivide(*most, abs(factor)) * Integer(isMost ? 1 : -1);
  }
  return std::nullopt;
}

std::optional<Linear> Prover::findExtremeChoice(const Atom &atom, bool isMost, Search &search) {
  if (atom.kind == (isMost ? Atom::Min : Atom::Max)) {
    // Either operand is a bound. One that the launch fixes is usually the intended clamp.
    bool startWithA = (isFixedByLaunch(atom.a) && !isFixedByLaunch(atom.b)) != search.byLimits;
    std::optional<Linear> bound = findExtreme(startWithA ? atom.a : atom.b, isMost, search);
    return bound ? bound : findExtreme(startWithA ? atom.b : atom.a, isMost, search);
  }
  for (bool isB : {false, true})
    if (llvm::any_of(atom.when[!isB], [&](const Linear &row) { return prove(-1 - row); }))
      return findExtreme(isB ? atom.b : atom.a, isMost, search);
  std::optional<Linear> a = findExtreme(atom.a, isMost, search);
  std::optional<Linear> b = findExtreme(atom.b, isMost, search);
  if (a && b && prove(*a - *b))
    return isMost ? a : b;
  if (a && b && prove(*b - *a))
    return isMost ? b : a;
  return std::nullopt;
}

std::optional<Linear> Prover::findExtreme(unsigned variable, bool isMost, Search &search) {
  const Atom &atom = atoms[variable];
  if (atom.isFixed)
    return Linear::variable(variable);
  // A variable pulled both ways gives a bound so loose that real launches would miss it.
  if (search.stepsLeft == 0 ||
      search.directions.try_emplace(variable, isMost).first->second != isMost)
    return std::nullopt;
  --search.stepsLeft;
  if (std::optional<Linear> limit =
          search.byLimits ? findLimit(variable, isMost, search) : std::nullopt)
    return limit;
  switch (atom.kind) {
  case Atom::Quotient: {
    std::optional<Linear> dividend = findExtreme(atom.a, isMost, search);
    return dividend ? std::optional(floorDivide(*dividend, atom.b.constant)) : std::nullopt;
  }
  case Atom::Product: {
    std::optional<Linear> a = findExtreme(atom.a, isMost, search);
    std::optional<Linear> b = findExtreme(atom.b, isMost, search);
    // It grows with each factor only while none is negative.
    bool grows = a && b && prove(isMost ? atom.a : *a) && prove(isMost ? atom.b : *b);
    return grows ? multiply(*a, *b) : std::nullopt;
  }
  case Atom::Sweep:
  case Atom::Between:
    search.isReached &= atom.kind == Atom::Sweep;
    return findExtreme(isMost ? atom.b : atom.a, isMost, search);
  case Atom::Min:
  case Atom::Max:
  case Atom::Either:
    search.isReached = false;
    return findExtremeChoice(atom, isMost, search);
  default:
    return std::nullopt;
  }
}

std::optional<LaunchBound> Prover::findLeast(const Linear &value, bool byLimits) {
  // A limit may be on a whole sum, as in `if i + j < n`.
  if (byLimits && value.terms.size() > 1)
    for (const Linear::Term &term : value.terms)
      for (unsigned index : getNearest(term.variable, assumptions.size()))
        if (const auto &[limit, isLimit] = assumptions[index];
            isLimit && !isFixedByLaunch(limit) && isFixedByLaunch(value - limit))
          return LaunchBound{value - limit, false};
  Search search;
  search.byLimits = byLimits;
  search.isReached = !byLimits;
  std::optional<Linear> least = findExtreme(value, false, search);
  return least ? std::optional(LaunchBound{*least, search.isReached}) : std::nullopt;
}

/// A bound on every partial sum.
Integer Prover::getMagnitude(const Linear &value) const {
  Integer magnitude = abs(value.constant);
  for (const auto &[variable, factor] : value.terms) {
    const Range &range = atoms[variable].range;
    magnitude += abs(factor) * std::max({abs(range.low), abs(range.high), Integer(1)});
  }
  return magnitude;
}

/// Null if a part of the sum could overflow.
AffineExpr Prover::toAffine(const Linear &value, MLIRContext *context) const {
  if (getMagnitude(value) >= abi::waiverDivisor)
    return {};
  AffineExpr sum = getAffineConstantExpr(0, context);
  for (const auto &[variable, factor] : value.terms) {
    const Atom &atom = atoms[variable];
    AffineExpr part = atom.leaf;
    if (atom.kind != Atom::Launch) {
      bool isCeiling = atom.kind == Atom::Quotient && atom.a.constant == atom.b.constant - 1;
      AffineExpr a = toAffine(isCeiling ? atom.a - atom.b + 1 : atom.a, context);
      AffineExpr b = toAffine(atom.b, context);
      if (!a || !b)
        return {};
      part = atom.kind == Atom::Product ? a * b : isCeiling ? a.ceilDiv(b) : a.floorDiv(b);
    }
    sum = sum + part * int64_t(factor);
  }
  return sum + int64_t(value.constant);
}

std::optional<abi::Condition> Prover::toCondition(const Linear &value, ArrayRef<Linear> waivers,
                                                  MLIRContext *context) const {
  Linear larger(std::max(value.constant, Integer(0)));
  llvm::copy_if(value.terms, std::back_inserter(larger.terms),
                [](const Linear::Term &term) { return term.factor > 0; });
  AffineExpr left = toAffine(larger - value, context), right = toAffine(larger, context);
  Integer weight = std::max(-getRange(value).low, Integer(1));
  if (!left || !right || weight * int64_t(waivers.size()) >= abi::waiverDivisor)
    return std::nullopt;
  for (const Linear &waiver : waivers) {
    AffineExpr test = toAffine(waiver, context);
    if (!test)
      return std::nullopt;
    left = left + test.floorDiv(abi::waiverDivisor) * int64_t(weight);
  }
  return abi::Condition{left, abi::Condition::Relation::AtMost, right};
}

} // namespace tilec::passes
