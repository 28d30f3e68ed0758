// Decides where each check goes: it is proved, left to the launcher, or guarded in the kernel.
#include "codegen/passes/facts.h"
#include "codegen/passes/guards.h"

using namespace mlir;

namespace tilec::passes {
namespace {

abi::SourcePosition getPosition(Location location) {
  auto line = location->findInstanceOf<FileLineColLoc>();
  if (!line)
    return {};
  return {line.getFilename().str(), line.getLine(), line.getColumn()};
}

bool isSame(const abi::Condition &a, const abi::Condition &b) {
  return a.left == b.left && a.relation == b.relation && a.right == b.right;
}

/// How surely a run gets to the current op.
struct Reach {
  /// Every block does, on every iteration of the enclosing loops...
  bool isCertain = true;
  /// ...which all run, provided that the launch makes these at least zero.
  SmallVector<Linear> slacks;
  unsigned hoistableLoops = 0;
};

/// The decision about one part of a check.
struct Verdict {
  Placement placement = Placement::Proved;
  bool needsGuard = false;

  void merge(const Verdict &other) {
    placement = std::max(placement, other.placement);
    needsGuard |= other.needsGuard;
  }
};

constexpr Verdict inKernel{Placement::InPlace, true};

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
    for (Operation &op : block) {
      if (std::optional<Access> access = Access::match(&op))
        visitAccess(&op, *access, reach);
      else if (isa<ct::DivIOp, ct::RemIOp>(op) && op.hasAttr("checked"))
        visitDivision(&op, reach);
      else if (auto check = dyn_cast<ct::AssertOp>(op); check && check.getChecked())
        visitAssertion(check, reach);
      if (op.getNumRegions() == 0)
        continue;
      if (auto loop = dyn_cast<ct::ForOp>(op))
        visitLoop(loop, reach);
      else
        visitRegions(&op);
      if (mayEscape(&op))
        reach = {false};
    }
  }

  void visitRegions(Operation *op) {
    auto branch = dyn_cast<ct::IfOp>(op);
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        Facts::Scope scope(facts);
        if (branch)
          facts.assumeCondition(branch.getCondition(), region.getRegionNumber() == 0);
        visit(block, {false});
      }
    if (!branch)
      return;
    for (Block *block : {branch.getThenBlock(), branch.getElseBlock()})
      if (block && !isa<ct::YieldOp>(block->back()))
        facts.assumeCondition(branch.getCondition(), block != branch.getThenBlock());
  }

  void visitLoop(ct::ForOp loop, Reach reach) {
    std::optional<Linear> slack = facts.getSlack(loop);
    if (slack && facts.isFixedByLaunch(*slack))
      reach.slacks.push_back(*slack);
    else
      reach.isCertain = reach.isCertain && slack && facts.prove(*slack);
    ++reach.hoistableLoops;
    Facts::Scope scope(facts);
    if (slack)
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
      for (auto [number, axis] : llvm::enumerate(axes)) {
        Verdict verdict = decideRange(access.index[number], 0, facts.countTiles(axis) - 1, reach);
        if (verdict.needsGuard)
          unproved.push_back(number);
        whole.merge(verdict);
      }
      finishCheck(op, whole, unproved, reach, " is out of bounds");
    }
    if (!options.markInBounds || options.checkAllInPlace || op->hasAttr("inbounds") ||
        isa<ct::AtomicRedViewTkoOp>(op))
      return;
    SmallVector<bool> inside;
    for (auto [axis, position] : llvm::zip(axes, access.index)) {
      Linear start = facts.getValue(position) * Integer(axis.step);
      inside.push_back(facts.prove(facts.getExtent(axis) - start - axis.tile) &&
                       facts.prove(start));
    }
    if (llvm::is_contained(inside, true))
      op->setAttr("inbounds", DenseBoolArrayAttr::get(op->getContext(), inside));
  }

  void visitAssertion(ct::AssertOp check, const Reach &reach) {
    startCheck(check, "an index");
    Verdict verdict =
        options.checkAllInPlace ? inKernel : decideCondition(check.getCondition(), reach);
    reports.back().placement = verdict.placement;
    if (!verdict.needsGuard)
      settled.push_back(check);
  }

  Verdict decideCondition(Value condition, const Reach &reach) {
    if (auto both = condition.getDefiningOp<ct::AndIOp>()) {
      Verdict verdict = decideCondition(both.getLhs(), reach);
      verdict.merge(decideCondition(both.getRhs(), reach));
      return verdict;
    }
    using enum ct::ComparisonPredicate;
    auto comparison = condition.getDefiningOp<ct::CmpIOp>();
    if (!comparison || comparison.getSignedness() != ct::Signedness::Signed)
      return inKernel;
    Linear a = facts.getValue(comparison.getLhs()), b = facts.getValue(comparison.getRhs());
    if (comparison.getPredicate() == LESS_THAN)
      return decide(b - a - 1, reach);
    return comparison.getPredicate() == GREATER_THAN_OR_EQUAL ? decide(a - b, reach) : inKernel;
  }

  void visitDivision(Operation *op, const Reach &reach) {
    startCheck(op, isa<ct::DivIOp>(op) ? "a division" : "a remainder");
    bool isSigned =
        op->getAttrOfType<ct::SignednessAttr>("signedness").getValue() == ct::Signedness::Signed;
    finishCheck(op, options.checkAllInPlace ? inKernel : decideDivision(op, isSigned, reach), {},
                reach,
                isSigned ? " has a divisor of zero, or overflows" : " has a divisor of zero");
  }

  Verdict decideDivision(Operation *op, bool isSigned, Reach reach) {
    Value lhs = op->getOperand(0), rhs = op->getOperand(1);
    Linear a = facts.getValue(lhs), b = facts.getValue(rhs);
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
    Verdict verdict = decide(b - 1, reach);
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
      return inKernel;
    Linear actual = facts.getValue(value), unwrapped = facts.getUnwrapped(value);
    if (facts.prove(actual - low) && facts.prove(high - actual))
      return {};
    // Wrapping could bring an expression that is out of range back into it.
    Range type = Facts::getTypeRange(value), range = facts.getRange(unwrapped);
    bool wrapsIntoRange =
        actual != unwrapped && (range.low < type.low || range.high > type.high * 2 + 1);
    reach.isCertain &= !wrapsIntoRange;
    Verdict verdict = inKernel;
    if (actual == unwrapped || facts.prove(Linear(type.high) - high)) {
      verdict = decide(unwrapped - low, reach);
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
  Verdict decide(const Linear &goal, const Reach &reach) {
    if (facts.prove(goal))
      return {};
    std::optional<LaunchBound> least = facts.findLeast(goal);
    if (!least)
      return inKernel;
    bool isCertain = reach.isCertain && least->isReached;
    size_t atLaunch = facts.countLaunchAssumptions();
    if (facts.proveFrom(0, atLaunch, -1 - least->value)) {
      bool loopsRun = llvm::all_of(
          reach.slacks, [&](const Linear &slack) { return facts.proveFrom(0, atLaunch, slack); });
      return isCertain && loopsRun ? Verdict{Placement::AlwaysFails, true} : inKernel;
    }
    bool isPlain = variant.symbol == instance.name;
    if (auto check = isCertain ? makeBoundsCheck(least->value, reach) : std::nullopt) {
      if (isPlain)
        addOnce(instance.boundsChecks, *check);
      if (llvm::any_of(instance.boundsChecks, [&](auto &other) { return isSame(other, *check); }))
        return {Placement::Launcher, isPlain};
    }
    std::optional<abi::Condition> fact = isPlain ? std::nullopt : makeCondition(least->value);
    if (!fact)
      return inKernel;
    addOnce(variant.facts, *fact);
    return {Placement::VariantFact, false};
  }

  /// `value >= 0`, waived for a launch in which an enclosing loop is empty.
  std::optional<abi::Condition> makeBoundsCheck(const Linear &value, const Reach &reach) {
    Linear waived = value;
    for (const Linear &slack : reach.slacks) {
      if (facts.proveFrom(-1 - value, facts.countLaunchAssumptions(), slack))
        continue;
      auto [low, high] = facts.getRange(slack);
      Linear isEmpty = 0 - facts.floorDivide(slack, std::max({-low, high + 1, Integer(1)}));
      waived = waived + isEmpty * std::max(-facts.getRange(value).low, Integer(0));
    }
    return makeCondition(waived);
  }

  std::optional<abi::Condition> makeCondition(const Linear &value) {
    std::optional<abi::Condition> condition = facts.toCondition(value, entry.getContext());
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

  void finishCheck(Operation *op, Verdict verdict, ArrayRef<unsigned> axes, const Reach &reach,
                   const char *fault) {
    reports.back().placement = verdict.placement;
    if (!verdict.needsGuard)
      return;
    abi::SourcePosition position = getPosition(op->getLoc());
    std::string message =
        position.file + ":" + std::to_string(position.line) + ": " + reports.back().subject + fault;
    guards.emplace_back(Guard{op, llvm::to_vector(axes),
                              options.checkAllInPlace ? 0 : reach.hoistableLoops, message},
                        reports.size() - 1);
  }

  ct::EntryOp entry;
  abi::Instance &instance;
  abi::Variant &variant;
  const Options &options;
  Facts facts;
  CheckReports reports;
  std::vector<Operation *> settled;
  /// With the number of its report. They are inserted after the walk, which they would disturb.
  std::vector<std::pair<Guard, size_t>> guards;
};

} // namespace

FailureOr<CheckReports> placeChecks(ct::EntryOp entry, abi::Instance &instance,
                                    abi::Variant &variant, const Options &options) {
  return CheckPlacer(entry, instance, variant, options).run();
}

} // namespace tilec::passes
