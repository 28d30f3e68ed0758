// What conditions and loops say about integers.
#include "codegen/passes/facts.h"

using namespace mlir;

namespace tilec::passes {

using enum ct::ComparisonPredicate;
using enum ct::Signedness;

static bool isKnown(Value condition, bool truth) {
  std::optional<APInt> constant = ct::matchInteger(condition);
  return constant && constant->getBoolValue() == truth;
}

static bool saysDifferent(ct::CmpIOp comparison, bool holds) {
  return comparison.getPredicate() == (holds ? NOT_EQUAL : EQUAL);
}

Inequalities Facts::getInequalities(ct::CmpIOp comparison, bool holds) {
  Value lhs = comparison.getLhs(), rhs = comparison.getRhs();
  ct::ComparisonPredicate predicate = comparison.getPredicate();
  if (predicate == EQUAL || predicate == NOT_EQUAL) {
    Linear difference = getValue(lhs) - getValue(rhs);
    if (!saysDifferent(comparison, holds))
      return {{difference, 0 - difference}};
    if (prove(0 - difference))
      return {{-1 - difference}};
    return {{difference - 1}, prove(difference)};
  }
  if (holds != (predicate == LESS_THAN || predicate == LESS_THAN_OR_EQUAL))
    std::swap(lhs, rhs);
  int64_t gap = holds == (predicate == LESS_THAN || predicate == GREATER_THAN) ? 1 : 0;
  std::optional<Linear> a = getValue(lhs, comparison.getSignedness());
  std::optional<Linear> b = getValue(rhs, comparison.getSignedness());
  if (a && b)
    return {{*b - *a - gap}};
  // A negative number is a large one to an unsigned comparison.
  Linear smaller = getValue(lhs), larger = getValue(rhs);
  return {{smaller, larger - smaller - gap}, prove(larger)};
}

/// Where a choice can no longer have taken one side, learns what taking the other says.
void Facts::narrowChoice(const Linear &value, unsigned levels) {
  for (const Linear::Term &term : value.terms) {
    Linear self = Linear::variable(term.variable);
    const Atom &atom = *getAtom(self);
    if (atom.kind != Atom::Either || levels == 0)
      continue;
    for (bool isB : {false, true}) {
      const Linear &taken = isB ? atom.b : atom.a, &other = isB ? atom.a : atom.b;
      if (!other.isConstant() || !(prove(self - other - 1) || prove(other - self - 1)))
        continue;
      assume(self - taken);
      assume(taken - self);
      for (const Linear &row : atom.when[isB])
        assumeLimit(row);
      narrowChoice(taken, levels - 1);
      break;
    }
  }
}

void Facts::assumeParts(Value condition, bool holds, Inequalities &found, unsigned &stepsLeft) {
  Operation *op = condition.getDefiningOp();
  std::optional<Choice> choice = Choice::match(condition);
  if (!op || stepsLeft == 0) {
    found.isExact = false;
    return;
  }
  --stepsLeft;
  if (auto comparison = dyn_cast<ct::CmpIOp>(op)) {
    auto [rows, isExact] = getInequalities(comparison, holds);
    found.isExact &= isExact;
    if (!isExact && saysDifferent(comparison, holds)) {
      assumeNonZero(rows.front() + 1);
      assumeNonZero(-1 - rows.front());
    }
    if (!isExact)
      return;
    for (const Linear &row : rows)
      assumeLimit(row);
    narrowChoice(rows.front(), 4);
    found.rows.append(rows);
  } else if (holds ? isa<ct::AndIOp>(op) : isa<ct::OrIOp>(op)) {
    for (Value operand : op->getOperands())
      assumeParts(operand, holds, found, stepsLeft);
  } else if (Value opposite = matchNot(condition)) {
    assumeParts(opposite, !holds, found, stepsLeft);
  } else if (choice && (isKnown(choice->values[0], !holds) || isKnown(choice->values[1], !holds))) {
    // `a && b` and `a || b` are choices in which one side is a constant.
    bool tookFirst = isKnown(choice->values[1], !holds);
    assumeParts(choice->test, tookFirst, found, stepsLeft);
    assumeParts(choice->values[tookFirst ? 0 : 1], holds, found, stepsLeft);
  } else {
    found.isExact &= isKnown(condition, holds);
  }
}

Inequalities Facts::assumeCondition(Value condition, bool holds) {
  Inequalities found;
  unsigned stepsLeft = 32;
  assumeParts(condition, holds, found, stepsLeft);
  return found;
}

void Facts::passBranch(ct::IfOp branch) {
  for (Block *block : {branch.getThenBlock(), branch.getElseBlock()})
    if (block && !isa<ct::YieldOp>(block->back()))
      assumeCondition(branch.getCondition(), block != branch.getThenBlock());
}

bool Facts::proveCondition(Value condition, bool holds, unsigned levels) {
  Operation *op = condition.getDefiningOp();
  if (!op || levels == 0)
    return false;
  auto follows = [&](Value part) { return proveCondition(part, holds, levels - 1); };
  if (auto comparison = dyn_cast<ct::CmpIOp>(op)) {
    Inequalities needed = getInequalities(comparison, holds);
    return llvm::all_of(needed.rows, [&](const Linear &row) { return prove(row); }) ||
           (!needed.isExact && saysDifferent(comparison, holds) &&
            isKnownNonZero(needed.rows.front() + 1));
  }
  if (isa<ct::AndIOp, ct::OrIOp>(op))
    return holds == isa<ct::AndIOp>(op) ? llvm::all_of(op->getOperands(), follows)
                                        : llvm::any_of(op->getOperands(), follows);
  if (isa<ct::ReshapeOp, ct::BroadcastOp>(op))
    return follows(op->getOperand(0));
  if (Value opposite = matchNot(condition))
    return proveCondition(opposite, !holds, levels - 1);
  std::optional<Choice> choice = Choice::match(condition);
  if (!choice)
    return isKnown(condition, holds);
  return llvm::all_of(llvm::seq(2), [&](int side) {
    if (proveCondition(choice->test, side != 0, levels - 1))
      return true;
    Scope scope(*this);
    assumeCondition(choice->test, side == 0);
    return follows(choice->values[side]);
  });
}

std::optional<std::pair<Linear, Linear>> Facts::getBounds(ct::ForOp loop) {
  auto bounds = getOperands(loop, loop.getUnsignedCmp() ? Unsigned : Signed);
  const Atom *end = bounds ? getAtom(bounds->second) : nullptr;
  if (!end || (end->kind != Atom::Either && end->kind != Atom::Max))
    return bounds;
  // One side of a choice will do as the end, if the loop is empty by both when the other is taken.
  for (bool isB : {false, true}) {
    const Linear &kept = isB ? end->b : end->a, &other = isB ? end->a : end->b;
    std::vector<Linear> premises = end->when[!isB];
    if (end->kind == Atom::Max)
      premises.push_back(other - kept);
    if (proveFrom(premises, countAssumptions(), bounds->first - other) &&
        proveFrom(premises, countAssumptions(), bounds->first - kept))
      return std::pair(bounds->first, kept);
  }
  return bounds;
}

std::optional<Linear> Facts::getSlack(ct::ForOp loop) {
  auto bounds = getBounds(loop);
  return bounds ? std::optional(bounds->second - 1 - bounds->first) : std::nullopt;
}

void Facts::enterLoop(ct::ForOp loop) {
  auto bounds = getBounds(loop);
  if (!bounds)
    return;
  Linear first = bounds->first, last = bounds->second - 1, step = getValue(loop.getStep());
  Value counter = loop.getInductionVar();
  if (!step.isConstant() || step.constant < 1) {
    wrapping[counter] = addBetween(counter, first, last);
    return;
  }
  Linear value, trip;
  if (step == 1) {
    value = add({Atom::Sweep, {getRange(first).low, getRange(last).high}, first, last});
    trip = value - first;
  } else {
    Linear lastTrip = floorDivide(last - first, step.constant);
    trip = add({Atom::Sweep, {Integer(0), getRange(lastTrip).high}, 0, lastTrip});
    value = first + trip * step.constant;
  }
  assume(value - first);
  assume(last - value);
  wrapping[counter] = value;

  SmallVector<Operation *> exits = getExits(loop);
  for (auto [carry, init, next] :
       llvm::zip(loop.getIterValues(), loop.getInitValues(), exits.front()->getOperands())) {
    if (exits.size() != 1 || !isIntegerScalar(carry))
      continue;
    if (Spread sum = *Spread::match(next); sum.terms.size() == 1 && sum.low == sum.high &&
                                           sum.terms[0] == std::pair<Value, int64_t>(carry, 1))
      wrapping[carry] = getUnwrapped(init) + trip * Integer(sum.low);
  }
}

void Facts::visitContinues(Block &block, function_ref<void(Operation *)> visit) {
  for (auto branch : block.getOps<ct::IfOp>()) {
    if (!mayEscape(branch))
      continue;
    for (Region &region : branch->getRegions())
      for (Block &inner : region) {
        Scope scope(*this);
        assumeCondition(branch.getCondition(), region.getRegionNumber() == 0);
        visitContinues(inner, visit);
      }
    passBranch(branch);
  }
  if (isa<ct::ContinueOp>(block.back()))
    visit(&block.back());
}

void Facts::enterLoop(ct::LoopOp loop) {
  constexpr unsigned carryLimit = 4;
  unsigned tried = 0;
  for (BlockArgument carry : loop.getIterValues()) {
    if (!isIntegerScalar(carry) || tried++ >= carryLimit)
      continue;
    Linear first = getValue(loop->getOperand(carry.getArgNumber()));
    for (Integer direction : {Integer(1), Integer(-1)}) {
      Linear progress = (getOpaque(carry) - first) * direction;
      bool isKept = true;
      {
        Scope induction(*this);
        assume(progress);
        visitContinues(*loop.getBody(), [&](Operation *exit) {
          isKept = isKept &&
                   prove((getValue(exit->getOperand(carry.getArgNumber())) - first) * direction);
        });
      }
      if (isKept) {
        assumeLimit(progress);
        break;
      }
    }
  }
}

} // namespace tilec::passes
