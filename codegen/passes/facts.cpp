// Reads integer ops as linear expressions. Sums and products are kept unwrapped, and stand for the
// machine's value only once they are proved to fit its type.
#include "codegen/passes/facts.h"

using namespace mlir;

namespace tilec::passes {

using ct::ComparisonPredicate;
using ct::Signedness;

/// Tile IR's limit on each side of the grid.
constexpr int64_t largestGrid = (1 << 24) - 1;

static Range getSignedRange(unsigned bits) {
  return {Integer(llvm::minIntN(bits)), Integer(llvm::maxIntN(bits))};
}

Range Facts::getTypeRange(Value value) {
  return getSignedRange(getElementTypeOrSelf(value).getIntOrFloatBitWidth());
}

/// None for a slot that the prover has no use for.
static std::optional<Range> getSlotRange(const abi::Slot &slot, const abi::Parameter &parameter) {
  if (slot.kind == abi::Slot::Kind::Extent)
    return Range{Integer(0), Integer(INT32_MAX)};
  unsigned bits = info(parameter.element).bits;
  if (slot.kind != abi::Slot::Kind::Value || !isInteger(parameter.element) || bits > 32)
    return std::nullopt;
  return isSigned(parameter.element) ? getSignedRange(bits)
                                     : Range{Integer(0), Integer(llvm::maxUIntN(bits))};
}

Facts::Facts(ct::EntryOp entry, const abi::Instance &instance, const abi::Variant &variant) {
  MLIRContext *context = entry.getContext();
  std::vector<abi::Slot> layout = abi::flatten(instance.parameters);
  if (layout.size() != entry.getBody()->getNumArguments())
    llvm::report_fatal_error("an entry's arguments are not its instance's slots");
  for (auto [index, slot] : llvm::enumerate(layout)) {
    slots.emplace_back();
    if (std::optional<Range> range = getSlotRange(slot, instance.parameters[slot.parameter])) {
      slots.back() = add({Atom::Launch, *range, 0, 0, getAffineSymbolExpr(index, context)});
      wrapping[entry.getBody()->getArgument(index)] = *slots.back();
    }
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::optional<Linear> side =
        instance.grid.empty() ? std::nullopt : fromAffine(instance.grid[axis]);
    grid[axis] = side ? *side
                      : add({Atom::Launch,
                             {Integer(1), Integer(largestGrid)},
                             0,
                             0,
                             getAffineDimExpr(axis, context)});
    if (grid[axis] != 1)
      blockId[axis] = add({Atom::Sweep, {Integer(0), Integer(largestGrid - 1)}, 0, grid[axis] - 1});
    assume(grid[axis] - 1 - blockId[axis]);
    assume(largestGrid - grid[axis]);
  }
  for (const abi::Condition &condition :
       llvm::concat<const abi::Condition>(instance.requirements, variant.facts))
    assumeAtLaunch(condition);
  launchAssumptions = countAssumptions();
}

Facts::Scope::~Scope() {
  facts.forgetSince(assumptions);
  facts.nonZeros.resize(nonZeros);
  while (facts.wrapping.size() > values)
    facts.wrapping.pop_back();
}

std::optional<Linear> Facts::fromAffine(AffineExpr expression) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expression))
    return Linear(constant.getValue());
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expression))
    return slots[symbol.getPosition()];
  if (auto dimension = dyn_cast<AffineDimExpr>(expression))
    return grid[dimension.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expression);
  std::optional<Linear> a = fromAffine(binary.getLHS()), b = fromAffine(binary.getRHS());
  if (a && b && expression.getKind() == AffineExprKind::Add)
    return *a + *b;
  if (!a || !b || !b->isConstant())
    return std::nullopt;
  switch (expression.getKind()) {
  case AffineExprKind::Mul:
    return *a * b->constant;
  case AffineExprKind::FloorDiv:
    return floorDivide(*a, b->constant);
  case AffineExprKind::CeilDiv:
    return ceilDivide(*a, b->constant);
  default:
    return *a - floorDivide(*a, b->constant) * b->constant;
  }
}

void Facts::assumeAtLaunch(const abi::Condition &condition) {
  using Relation = abi::Condition::Relation;
  std::optional<Linear> left = fromAffine(condition.left), right = fromAffine(condition.right);
  if (!left || !right)
    return;
  if (condition.relation == Relation::MultipleOf) {
    if (right->isConstant())
      assume(floorDivide(*left, right->constant) * right->constant - *left);
    return;
  }
  assume(*right - *left);
  if (condition.relation == Relation::Equal)
    assume(*left - *right);
}

Linear Facts::getOpaque(Value value) {
  auto [entry, isNew] = opaque.try_emplace(value);
  if (isNew)
    entry->second = add({Atom::Opaque, getTypeRange(value)});
  return entry->second;
}

Linear Facts::getUnwrapped(Value value) {
  if (auto *known = wrapping.find(value); known != wrapping.end())
    return known->second;
  auto result = dyn_cast<OpResult>(value);
  std::optional<Linear> described = result ? describe(result) : std::nullopt;
  return wrapping[value] = described ? *described : getOpaque(value);
}

Linear Facts::getValue(Value value) {
  Linear unwrapped = getUnwrapped(value);
  auto [low, high] = getTypeRange(value);
  bool fits = prove(Linear(high) - unwrapped) && prove(unwrapped - Linear(low));
  return fits ? unwrapped : getOpaque(value);
}

Linear Facts::getExtent(const Axis &axis) {
  return axis.extent ? getValue(axis.extent) : Linear(axis.staticExtent);
}

std::optional<std::pair<Linear, Linear>> Facts::getOperands(Operation *op, Signedness sign) {
  Linear a = getValue(op->getOperand(0)), b = getValue(op->getOperand(1));
  if (sign == Signedness::Unsigned && !(prove(a) && prove(b)))
    return std::nullopt;
  return std::pair(a, b);
}

Linear Facts::addBetween(Value value, const Linear &low, const Linear &high) {
  Range type = getTypeRange(value);
  Linear self =
      add({Atom::Between,
           {std::max(type.low, getRange(low).low), std::min(type.high, getRange(high).high)},
           low,
           high});
  assume(self - low);
  assume(high - self);
  return self;
}

std::optional<Linear> Facts::describeDivision(ct::DivIOp op) {
  auto operands = getOperands(op, op.getSignedness());
  if (!operands || !prove(operands->second - 1))
    return std::nullopt;
  auto [a, b] = *operands;
  Linear quotient = getOpaque(op);
  if (!b.isConstant()) {
    if (prove(a)) {
      assume(quotient);
      assume(a - quotient);
    }
    return quotient;
  }
  if (op.getRoundingMode() == ct::RoundingMode::POSITIVE_INF)
    return ceilDivide(a, b.constant);
  if (op.getRoundingMode() == ct::RoundingMode::NEGATIVE_INF || prove(a))
    return floorDivide(a, b.constant);
  assume(quotient - floorDivide(a, b.constant));
  assume(ceilDivide(a, b.constant) - quotient);
  return quotient;
}

std::optional<Linear> Facts::describeRemainder(ct::RemIOp op) {
  Linear a = getValue(op.getLhs()), b = getValue(op.getRhs());
  bool isSigned = op.getSignedness() == Signedness::Signed, isNatural = prove(a);
  if (!prove(b - 1))
    return isNatural ? std::optional(addBetween(op, 0, a)) : std::nullopt;
  if (!isNatural)
    return addBetween(op, isSigned ? 1 - b : 0, b - 1);
  Linear remainder = addBetween(op, 0, b - 1);
  assume(a - remainder);
  if (b.isConstant()) {
    Linear exact = a - floorDivide(a, b.constant) * b.constant;
    assume(remainder - exact);
    assume(exact - remainder);
  }
  return remainder;
}

std::optional<Linear> Facts::describeBits(Operation *op) {
  Value result = op->getResult(0);
  Linear b = getValue(op->getOperand(1));
  if (isa<ct::ShLIOp, ct::ShRIOp>(op)) {
    if (!b.isConstant() || b.constant < 0 ||
        b.constant >= getElementTypeOrSelf(result).getIntOrFloatBitWidth() - 1)
      return std::nullopt;
    Integer scale(int64_t(1) << int64_t(b.constant));
    if (isa<ct::ShLIOp>(op))
      return getUnwrapped(op->getOperand(0)) * scale;
    auto operands = getOperands(op, cast<ct::ShRIOp>(op).getSignedness());
    return operands ? std::optional(floorDivide(operands->first, scale)) : std::nullopt;
  }
  Linear a = getValue(op->getOperand(0));
  if (isa<ct::AndIOp>(op) && (prove(b) || prove(a)))
    return addBetween(result, 0, prove(b) ? b : a);
  if (prove(a) && prove(b)) // `or` and `xor` are at most the sum
    return addBetween(result, 0, a + b);
  return std::nullopt;
}

Linear Facts::describeAssumption(ct::AssumeOp op) {
  Linear value = getValue(op.getValue());
  if (auto bounds = dyn_cast<ct::BoundedAttr>(op.getPredicate())) {
    if (bounds.getLb())
      assume(value - *bounds.getLb());
    if (bounds.getUb())
      assume(*bounds.getUb() - value);
  } else if (auto multiple = dyn_cast<ct::DivByAttr>(op.getPredicate());
             multiple && !multiple.getEvery() && llvm::isUInt<32>(multiple.getDivisor())) {
    Integer divisor(multiple.getDivisor());
    assume(floorDivide(value, divisor) * divisor - value);
  }
  return value;
}

std::optional<Linear> Facts::describeConstant(ct::ConstantOp op) {
  if (std::optional<APInt> splat = ct::matchInteger(op))
    return Linear(splat->getSExtValue());
  int64_t low = INT64_MAX, high = INT64_MIN;
  for (const APInt &element : op.getValue().getValues<APInt>()) {
    low = std::min(low, element.getSExtValue());
    high = std::max(high, element.getSExtValue());
  }
  return addBetween(op, low, high);
}

std::optional<Linear> Facts::describe(OpResult result) {
  using Described = std::optional<Linear>;
  unsigned number = result.getResultNumber();
  auto operand = [&](unsigned index) { return getUnwrapped(result.getOwner()->getOperand(index)); };
  return TypeSwitch<Operation *, Described>(result.getOwner())
      .Case([&](ct::ConstantOp op) { return describeConstant(op); })
      .Case([&](ct::AssumeOp op) { return describeAssumption(op); })
      .Case([&](ct::GetTileBlockIdOp) { return blockId[number]; })
      .Case([&](ct::GetNumTileBlocksOp) { return grid[number]; })
      .Case([&](ct::GetIndexSpaceShapeOp op) -> Described {
        SmallVector<Axis> axes = getAxes(op.getView());
        return axes.empty() ? Described() : countTiles(axes[number]);
      })
      .Case([&](ct::IotaOp op) -> Described {
        Linear last = op.getType().getNumElements() - 1;
        return last.constant <= getTypeRange(op).high ? addBetween(op, 0, last) : Described();
      })
      // Positions change, so only a tile of one element keeps its expression.
      .Case<ct::ReshapeOp, ct::BroadcastOp>([&](auto op) -> Described {
        return op.getSource().getType().getNumElements() == 1 ? operand(0) : Described();
      })
      .Case([&](ct::AddIOp) { return operand(0) + operand(1); })
      .Case([&](ct::SubIOp) { return operand(0) - operand(1); })
      .Case([&](ct::NegIOp) { return 0 - operand(0); })
      .Case([&](ct::TruncIOp) { return operand(0); })
      .Case([&](ct::MulIOp) -> Described {
        Linear a = operand(0), b = operand(1);
        if (a.isConstant())
          std::swap(a, b);
        return b.isConstant() ? a * b.constant : Described();
      })
      .Case([&](ct::ExtIOp op) -> Described {
        Linear source = getValue(op.getSource());
        if (op.getSignedness() == Signedness::Signed || prove(source))
          return source;
        return addBetween(op, 0, Linear(getTypeRange(op.getSource()).high * 2 + 1));
      })
      .Case<ct::MinIOp, ct::MaxIOp>([&](auto op) -> Described {
        auto operands = getOperands(op, op.getSignedness());
        Atom::Kind kind = isa<ct::MinIOp>(op) ? Atom::Min : Atom::Max;
        return operands ? choose(kind, operands->first, operands->second) : Described();
      })
      .Case([&](ct::SelectOp op) {
        return choose(Atom::Either, getValue(op.getIfTrue()), getValue(op.getIfFalse()));
      })
      .Case([&](ct::DivIOp op) { return describeDivision(op); })
      .Case([&](ct::RemIOp op) { return describeRemainder(op); })
      .Case<ct::AndIOp, ct::OrIOp, ct::XOrIOp, ct::ShLIOp, ct::ShRIOp>(
          [&](Operation *op) { return describeBits(op); })
      .Default(std::nullopt);
}

void Facts::assumeComparison(ct::CmpIOp comparison, bool holds) {
  Linear a = getValue(comparison.getLhs()), b = getValue(comparison.getRhs());
  ComparisonPredicate predicate = comparison.getPredicate();
  if (predicate == ComparisonPredicate::EQUAL || predicate == ComparisonPredicate::NOT_EQUAL) {
    bool areEqual = holds == (predicate == ComparisonPredicate::EQUAL);
    for (const Linear &difference : {a - b, b - a})
      if (areEqual)
        assume(difference);
      else if (prove(difference))
        assume(difference - 1);
      else
        assumeNonZero(difference);
    return;
  }
  bool isLess = predicate == ComparisonPredicate::LESS_THAN ||
                predicate == ComparisonPredicate::LESS_THAN_OR_EQUAL;
  bool isStrict = holds == (predicate == ComparisonPredicate::LESS_THAN ||
                            predicate == ComparisonPredicate::GREATER_THAN);
  if (isLess != holds)
    std::swap(a, b);
  if (comparison.getSignedness() == Signedness::Unsigned) {
    if (!prove(b))
      return;
    assume(a);
  }
  assume(b - a - (isStrict ? 1 : 0));
}

void Facts::assumeCondition(Value condition, bool holds) {
  Operation *op = condition.getDefiningOp();
  auto isKnown = [](Value value, bool truth) {
    std::optional<APInt> constant = ct::matchInteger(value);
    return constant && constant->getBoolValue() == truth;
  };
  // `a && b` and `a || b` are choices in which one side is a constant.
  auto assumeChoice = [&](Value test, Value ifTrue, Value ifFalse) {
    bool tookTrue = isKnown(ifFalse, !holds);
    if (tookTrue || isKnown(ifTrue, !holds)) {
      assumeCondition(test, tookTrue);
      assumeCondition(tookTrue ? ifTrue : ifFalse, holds);
    }
  };
  if (auto comparison = dyn_cast_if_present<ct::CmpIOp>(op)) {
    assumeComparison(comparison, holds);
  } else if (holds ? isa_and_present<ct::AndIOp>(op) : isa_and_present<ct::OrIOp>(op)) {
    for (Value operand : op->getOperands())
      assumeCondition(operand, holds);
  } else if (isa_and_present<ct::XOrIOp>(op) && isKnown(op->getOperand(1), true)) {
    assumeCondition(op->getOperand(0), !holds);
  } else if (auto select = dyn_cast_if_present<ct::SelectOp>(op)) {
    assumeChoice(select.getCondition(), select.getIfTrue(), select.getIfFalse());
  } else if (auto branch = dyn_cast_if_present<ct::IfOp>(op); branch && !mayEscape(branch)) {
    unsigned number = cast<OpResult>(condition).getResultNumber();
    assumeChoice(branch.getCondition(), branch.getThenBlock()->back().getOperand(number),
                 branch.getElseBlock()->back().getOperand(number));
  }
}

std::optional<Linear> Facts::getSlack(ct::ForOp loop) {
  auto bounds =
      getOperands(loop, loop.getUnsignedCmp() ? Signedness::Unsigned : Signedness::Signed);
  return bounds ? std::optional(bounds->second - 1 - bounds->first) : std::nullopt;
}

void Facts::enterLoop(ct::ForOp loop) {
  Linear first = getValue(loop.getLowerBound()), step = getValue(loop.getStep());
  Linear last = getValue(loop.getUpperBound()) - 1;
  Value counter = loop.getInductionVar();
  Linear value;
  if (!step.isConstant() || step.constant < 1) {
    value = addBetween(counter, first, last);
  } else if (step == 1) {
    value = add({Atom::Sweep, {getRange(first).low, getRange(last).high}, first, last});
  } else {
    Linear lastTrip = floorDivide(last - first, step.constant);
    value = first +
            add({Atom::Sweep, {Integer(0), getRange(lastTrip).high}, 0, lastTrip}) * step.constant;
  }
  assume(value - first);
  assume(last - value);
  wrapping[counter] = value;
}

} // namespace tilec::passes
