// Decides where each check goes: it is proved, left to the launcher, or guarded in the kernel.
// The same walk folds the conditions that the facts settle.
#include "codegen/abi/printing.h"
#include "codegen/passes/facts.h"
#include "codegen/passes/guards.h"
#include "codegen/passes/origins.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tilec::passes {
namespace {

abi::SourcePosition getPosition(Location location) {
  auto line = location->findInstanceOf<FileLineColLoc>();
  if (!line)
    return {};
  return {line.getFilename().str(), line.getLine(), line.getColumn()};
}

std::string getPrefix(const abi::SourcePosition &position) {
  return position.file + ":" + std::to_string(position.line) + ": ";
}

bool isSame(const abi::Condition &a, const abi::Condition &b) {
  return a.left == b.left && a.relation == b.relation && a.right == b.right;
}

/// How surely a run gets to the current op.
struct Reach {
  /// Every block does, on every iteration of the enclosing loops...
  bool isCertain = true;
  /// ...if the launch makes these at least zero. None does otherwise.
  SmallVector<Linear> slacks;
  unsigned hoistableLoops = 0;

  Reach doubted() const { return {false, slacks}; }
};

/// The decision about one part of a check.
struct Verdict {
  Placement placement = Placement::Proved;
  bool needsGuard = false;
  /// What it asks of the launch.
  SmallVector<std::string, 0> needs;

  void merge(const Verdict &other) {
    placement = std::max(placement, other.placement);
    needsGuard |= other.needsGuard;
    for (const std::string &need : other.needs)
      if (!llvm::is_contained(needs, need))
        needs.push_back(need);
  }
};

Verdict inKernel() { return {Placement::InPlace, true}; }

class CheckPlacer {
public:
  CheckPlacer(ct::EntryOp entry, abi::Instance &instance, abi::Variant &variant,
              const Options &options)
      : entry(entry), instance(instance), variant(variant), options(options),
        facts(entry, instance, variant) {}

  FailureOr<CheckReports> run() {
    visit(*entry.getBody(), {});
    for (auto &[guard, report] : guards) {
      if (guard.op->getParentOfType<ct::ReduceOp>() || guard.op->getParentOfType<ct::ScanOp>())
        return emitError(guard.op->getLoc(), reports[report].subject)
               << " in a combiner can't be checked, and was not proved safe";
      Placement placement = insertGuard(guard);
      if (reports[report].placement == Placement::InPlace)
        reports[report].placement = placement;
    }
    for (Operation *op : settled)
      op->erase();
    return reports;
  }

private:
  void visit(Block &block, Reach reach) {
    for (Operation *op = &block.front(); op;) {
      Operation *previous = op->getPrevNode();
      if (!options.checkAllInPlace && fold(op)) {
        op = previous ? previous->getNextNode() : &block.front();
        continue;
      }
      if (std::optional<Access> access = Access::match(op))
        visitAccess(op, *access, reach);
      else if (isa<ct::DivIOp, ct::RemIOp>(op) && op->hasAttr("checked"))
        visitDivision(op, reach);
      else if (auto check = dyn_cast<ct::AssertOp>(op))
        visitAssertion(check, reach);
      else if (auto loop = dyn_cast<ct::ForOp>(op))
        visitLoop(loop, reach);
      else if (auto branch = dyn_cast<ct::IfOp>(op))
        visitBranch(branch, reach);
      else if (op->getNumRegions() != 0)
        visitBody(op, reach);
      if (op->getNumRegions() != 0 && mayEscape(op))
        reach = reach.doubted();
      op = op->getNextNode();
    }
  }

  /// Simplifies the op by what is known here. Returns true if it was an `if` and is now one branch.
  bool fold(Operation *op) {
    if (isa<ct::MinIOp, ct::MaxIOp>(op) && isIntegerScalar(op->getResult(0))) {
      Linear result = facts.getUnwrapped(op->getResult(0));
      // A loop keeps its bound: if tileiras sees a single trip, it unrolls it into slower code.
      auto isNoBound = [](OpOperand &use) { return !isa<ct::ForOp>(use.getOwner()); };
      for (Value operand : op->getOperands())
        if (facts.getUnwrapped(operand) == result)
          op->getResult(0).replaceUsesWithIf(operand, isNoBound);
    }
    if (!isa<ct::IfOp, ct::SelectOp>(op))
      return false;
    OpOperand &condition = op->getOpOperand(0);
    while (auto both = condition.get().getDefiningOp<ct::AndIOp>()) {
      bool isLeftTrue = facts.proveCondition(both.getLhs(), true);
      if (!isLeftTrue && !facts.proveCondition(both.getRhs(), true))
        break;
      condition.set(isLeftTrue ? both.getRhs() : both.getLhs());
    }
    bool holds = facts.proveCondition(condition.get(), true);
    if (!holds && !facts.proveCondition(condition.get(), false))
      return false;
    if (auto select = dyn_cast<ct::SelectOp>(op)) {
      select.replaceAllUsesWith(holds ? select.getIfTrue() : select.getIfFalse());
      return false;
    }
    return takeBranch(cast<ct::IfOp>(op), holds);
  }

  bool takeBranch(ct::IfOp branch, bool holds) {
    Block *taken = holds ? branch.getThenBlock() : branch.getElseBlock();
    if (taken && !isa<ct::YieldOp>(taken->back()))
      return false;
    if (taken) {
      branch->replaceAllUsesWith(taken->back().getOperands());
      branch->getBlock()->getOperations().splice(branch->getIterator(), taken->getOperations(),
                                                 taken->begin(), taken->back().getIterator());
    }
    retire(branch);
    return true;
  }

  /// The facts are keyed by address, so nothing is freed during the walk.
  void retire(Operation *op) {
    op->dropAllReferences();
    op->moveBefore(&retired, retired.end());
  }

  void visitBranch(ct::IfOp branch, const Reach &outer) {
    for (Region &region : branch->getRegions())
      for (Block &block : region) {
        if (&block.front() == &block.back())
          continue;
        Facts::Scope scope(facts);
        auto [rows, isExact] =
            facts.assumeCondition(branch.getCondition(), region.getRegionNumber() == 0);
        Reach reach{outer.isCertain && isExact, outer.slacks};
        for (const Linear &row : rows)
          if (facts.isFixedByLaunch(row))
            reach.slacks.push_back(row);
          else
            reach.isCertain = false;
        visit(block, reach);
      }
    facts.passBranch(branch);
  }

  /// Of a `loop` or a combiner.
  void visitBody(Operation *op, const Reach &reach) {
    Facts::Scope scope(facts);
    if (auto loop = dyn_cast<ct::LoopOp>(op))
      facts.enterLoop(loop);
    visit(op->getRegion(0).front(), reach.doubted());
  }

  void visitLoop(ct::ForOp loop, Reach reach) {
    std::optional<Linear> slack = facts.getSlack(loop);
    if (slack && !options.checkAllInPlace && facts.prove(-1 - *slack)) {
      loop.getUpperBoundMutable().assign(loop.getLowerBound());
      // Nothing in it can fail, and the clean-up removes it.
      return loop.walk([](Operation *op) { takeMark(op, "checked"); });
    }
    if (slack && facts.isFixedByLaunch(*slack))
      reach.slacks.push_back(*slack);
    else
      reach.isCertain = reach.isCertain && slack && facts.prove(*slack);
    ++reach.hoistableLoops;
    Facts::Scope scope(facts);
    facts.enterLoop(loop);
    visit(*loop.getBody(), reach);
  }

  std::string describeAccess(Value view) const {
    auto argument = dyn_cast<BlockArgument>(getRoot(view));
    if (!argument || argument.getOwner()->getParentOp() != entry)
      return "an access to a tensor";
    unsigned parameter = abi::flatten(instance.parameters)[argument.getArgNumber()].parameter;
    return "an access to `" + instance.parameters[parameter].name + "`";
  }

  void visitAccess(Operation *op, const Access &access, const Reach &reach) {
    SmallVector<Axis> axes = getAxes(access.view);
    if (op->hasAttr("checked")) {
      startCheck(op, describeAccess(access.view));
      Verdict whole;
      SmallVector<unsigned> unproved;
      SmallVector<Value> causes;
      for (auto [number, axis] : llvm::enumerate(axes)) {
        Verdict verdict = decideRange(access.index[number], 0, facts.countTiles(axis) - 1, reach);
        if (verdict.needsGuard)
          unproved.push_back(number);
        if (verdict.placement >= Placement::InPlace)
          causes.push_back(access.index[number]);
        whole.merge(verdict);
      }
      finishCheck(whole,
                  describeOrigin("the index", causes.empty() ? access.index : ValueRange(causes)));
      addGuard(op, whole, unproved, reach, reports.back().subject + " is out of bounds");
    }
    if (!options.markInBounds || options.checkAllInPlace || isa<ct::AtomicRedViewTkoOp>(op))
      return;
    auto marked = op->getAttrOfType<DenseBoolArrayAttr>("inbounds");
    SmallVector<bool> inside;
    for (auto [number, axis] : llvm::enumerate(axes)) {
      Linear start = facts.getValue(access.index[number]) * Integer(axis.step);
      inside.push_back(
          (marked && marked[number]) ||
          (facts.prove(facts.getExtent(axis) - start - axis.tile) && facts.prove(start)));
    }
    if (llvm::is_contained(inside, true))
      op->setAttr("inbounds", DenseBoolArrayAttr::get(op->getContext(), inside));
  }

  /// The kernel may run on past a failed one, so nothing is learnt from an `assert` that stays.
  void visitAssertion(ct::AssertOp check, const Reach &reach) {
    if (!check.getChecked()) {
      if (!options.checkAllInPlace && facts.proveCondition(check.getCondition(), true))
        settled.push_back(check);
      return;
    }
    // The message reads "FILE:LINE: SUBJECT is ...", or "... does not ...".
    abi::SourcePosition position = getPosition(check.getLoc());
    StringRef text = check.getMessage();
    text.consume_front(getPrefix(position));
    startCheck(check, text.take_front(std::min(text.find(" is "), text.find(" does "))).str());
    Verdict verdict =
        options.checkAllInPlace ? inKernel() : decideCondition(check.getCondition(), reach);
    finishCheck(verdict, describeOrigin("the value", check.getCondition()));
    if (verdict.needsGuard) {
      addGuard(check, verdict, {}, reach, text.str());
    } else {
      facts.assumeCondition(check.getCondition(), true);
      settled.push_back(check);
    }
  }

  Verdict decideCondition(Value condition, Reach reach) {
    if (auto both = condition.getDefiningOp<ct::AndIOp>()) {
      Verdict verdict = decideCondition(both.getLhs(), reach);
      if (verdict.placement < Placement::InPlace || facts.proveCondition(both.getRhs(), false))
        verdict.merge(decideCondition(both.getRhs(), reach));
      return verdict;
    }
    if (facts.proveCondition(condition, true))
      return {};
    if (facts.proveCondition(condition, false))
      return {Placement::AlwaysFails, true};
    auto comparison = condition.getDefiningOp<ct::CmpIOp>();
    if (!comparison || !isIntegerScalar(condition))
      return inKernel();
    auto [rows, isExact] = facts.getInequalities(comparison, true);
    reach.isCertain &= isExact;
    Verdict verdict;
    for (const Linear &row : rows)
      verdict.merge(decide(row, reach));
    return verdict;
  }

  void visitDivision(Operation *op, const Reach &reach) {
    startCheck(op, isa<ct::DivIOp>(op) ? "a division" : "a remainder");
    bool isSigned =
        op->getAttrOfType<ct::SignednessAttr>("signedness").getValue() == ct::Signedness::Signed;
    Verdict verdict = options.checkAllInPlace ? inKernel() : decideDivision(op, isSigned, reach);
    finishCheck(verdict, describeOrigin("the divisor", op->getOperand(1)));
    addGuard(op, verdict, {}, reach,
             reports.back().subject + " has a divisor of zero" +
                 (isSigned ? ", or overflows" : ""));
  }

  Verdict decideDivision(Operation *op, bool isSigned, Reach reach) {
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    std::optional<Linear> natural =
        isSigned ? std::nullopt : facts.getValue(rhs, ct::Signedness::Unsigned);
    Linear a = facts.getValue(lhs), b = natural ? *natural : facts.getValue(rhs);
    Linear aboveMinimum = a - Linear(Facts::getTypeRange(lhs).low) - 1;
    auto cannotOverflow = [&] {
      return !isSigned || facts.prove(b) || facts.prove(-2 - b) || facts.prove(aboveMinimum);
    };
    if (facts.prove(b - 1) ||
        ((facts.prove(-1 - b) || facts.isKnownNonZero(b)) && cannotOverflow()))
      return {};
    if (b == 0 || (isSigned && b == -1 && aboveMinimum == -1))
      return {Placement::AlwaysFails, true};
    // The launcher can only ask for a positive divisor, and a negative one may be fine.
    bool isNatural = facts.prove(b);
    reach.isCertain &= isNatural;
    Verdict verdict = decide(b - 1, reach, /*isLowerBound=*/true);
    // A tile's guard lets the block carry on.
    if (!verdict.needsGuard || cast<ct::TileType>(rhs.getType()).getRank() == 0) {
      facts.assumeNonZero(b);
      if (isNatural || !verdict.needsGuard)
        facts.assume(b - 1);
    }
    return verdict;
  }

  /// Decides `low <= value <= high`, for a range with no negative number in it, and then assumes
  /// it.
  Verdict decideRange(Value value, const Linear &low, const Linear &high, Reach reach) {
    if (options.checkAllInPlace)
      return inKernel();
    Linear actual = facts.getValue(value), unwrapped = facts.getUnwrapped(value);
    if (facts.prove(actual - low) && facts.prove(high - actual))
      return {};
    // Wrapping could bring an expression that is out of range back into it.
    Range type = Facts::getTypeRange(value), range = facts.getRange(unwrapped);
    bool wrapsIntoRange =
        actual != unwrapped && (range.low < type.low || range.high > type.high * 2 + 1);
    reach.isCertain &= !wrapsIntoRange;
    Verdict verdict = inKernel();
    if (actual == unwrapped || facts.prove(Linear(type.high) - high)) {
      verdict = decide(unwrapped - low, reach, /*isLowerBound=*/true);
      if (verdict.placement < Placement::InPlace)
        verdict.merge(decide(high - unwrapped, reach));
    }
    if (facts.prove(low - 1 - actual) || facts.prove(actual - 1 - high))
      verdict = {Placement::AlwaysFails, true};
    // Assuming what is false would prove everything after it, and hide further mistakes.
    if (verdict.placement == Placement::AlwaysFails)
      return verdict;
    for (const Linear &known : {actual, verdict.needsGuard ? actual : unwrapped}) {
      facts.assume(known - low);
      facts.assume(high - known);
    }
    return verdict;
  }

  /// Decides `goal >= 0`.
  Verdict decide(const Linear &given, const Reach &reach, bool isLowerBound = false) {
    Linear goal = facts.clearDivisor(given);
    if (facts.prove(given) || (goal != given && facts.prove(goal)))
      return {};
    size_t atLaunch = facts.countLaunchAssumptions();
    bool isPlain = variant.symbol == instance.name;
    SmallVector<Linear, 2> enough; // any one of them
    for (bool byLimits : {false, true}) {
      std::optional<LaunchBound> least = facts.findLeast(goal, byLimits);
      if (!least || llvm::is_contained(enough, least->value))
        continue;
      if (facts.prove(least->value))
        return {};
      bool isCertain = reach.isCertain && least->isReached;
      if (facts.proveFrom({}, atLaunch, -1 - least->value)) {
        auto holds = [&](const Linear &slack) { return facts.proveFrom({}, atLaunch, slack); };
        if (isCertain && llvm::all_of(reach.slacks, holds))
          return {Placement::AlwaysFails, true};
        continue;
      }
      if (auto check = isCertain ? makeCondition(least->value, reach) : std::nullopt) {
        if (isPlain)
          addOnce(instance.boundsChecks, *check);
        if (llvm::any_of(instance.boundsChecks, [&](auto &other) { return isSame(other, *check); }))
          return {Placement::Launcher, isPlain, {abi::toString(instance, *check)}};
      }
      // "At least zero, if `n` is at most 1" would send nearly every launch to the plain variant.
      auto isNegative = [](const Linear::Term &term) { return term.factor < 0; };
      if (!isLowerBound || least->value.constant > 2 ||
          !llvm::all_of(least->value.terms, isNegative))
        enough.push_back(least->value);
    }
    std::optional<abi::Condition> fact =
        isPlain || enough.empty() ? std::nullopt : makeCondition(enough, reach);
    if (!fact)
      return inKernel();
    addOnce(variant.facts, *fact);
    if (enough.size() == 1)
      facts.assume(enough.front());
    return {Placement::VariantFact, false, {abi::toString(instance, *fact)}};
  }

  /// Some value is at least zero, or the launch never gets here.
  std::optional<abi::Condition> makeCondition(ArrayRef<Linear> values, const Reach &reach) {
    SmallVector<Linear> waivers;
    for (const Linear &other : values.drop_front())
      waivers.push_back(-1 - other);
    for (const Linear &slack : reach.slacks)
      if (!llvm::is_contained(waivers, slack) &&
          !facts.proveFrom({-1 - values.front()}, facts.countLaunchAssumptions(), slack))
        waivers.push_back(slack);
    std::optional<abi::Condition> condition =
        facts.toCondition(values.front(), waivers, entry.getContext());
    if (condition) {
      condition->reason = reports.back().subject;
      condition->position = getPosition(reports.back().location);
    }
    return condition;
  }

  static void addOnce(std::vector<abi::Condition> &list, const abi::Condition &condition) {
    if (llvm::none_of(list, [&](const abi::Condition &other) { return isSame(other, condition); }))
      list.push_back(condition);
  }

  void startCheck(Operation *op, std::string subject) {
    takeMark(op, "checked");
    reports.push_back({op->getLoc(), variant.symbol, std::move(subject), Placement::Proved});
  }

  void finishCheck(const Verdict &verdict, const std::string &origin) {
    bool isAtLaunch = !verdict.needs.empty() && verdict.placement < Placement::Hoisted;
    reports.back().placement = verdict.placement;
    reports.back().reason =
        isAtLaunch ? "needs `" + llvm::join(verdict.needs, "` and `") + "`" : origin;
  }

  void addGuard(Operation *op, const Verdict &verdict, ArrayRef<unsigned> axes, const Reach &reach,
                const std::string &fault) {
    if (verdict.needsGuard)
      guards.emplace_back(Guard{op, llvm::to_vector(axes),
                                options.checkAllInPlace ? 0 : reach.hoistableLoops,
                                getPrefix(getPosition(op->getLoc())) + fault},
                          reports.size() - 1);
  }

  ct::EntryOp entry;
  abi::Instance &instance;
  abi::Variant &variant;
  const Options &options;
  Facts facts;
  CheckReports reports;
  /// Assertions that always hold.
  std::vector<Operation *> settled;
  Block retired;
  /// With the number of its report. They are inserted after the walk, which they would disturb.
  std::vector<std::pair<Guard, size_t>> guards;
};

} // namespace

FailureOr<CheckReports> placeChecks(ct::EntryOp entry, abi::Instance &instance,
                                    abi::Variant &variant, const Options &options) {
  return CheckPlacer(entry, instance, variant, options).run();
}

} // namespace tilec::passes
