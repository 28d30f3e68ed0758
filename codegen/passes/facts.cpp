// Reads integer ops as linear expressions. Sums and products are kept unwrapped, and stand for the
// machine's value only once they are proved to fit its type.
#include "codegen/passes/facts.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tilec::passes {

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
      slots.back() =
          add({.kind = Atom::Launch, .range = *range, .leaf = getAffineSymbolExpr(index, context)});
      wrapping[entry.getBody()->getArgument(index)] = *slots.back();
    }
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    std::optional<Linear> side =
        instance.grid.empty() ? std::nullopt : fromAffine(instance.grid[axis]);
    grid[axis] = side ? *side
                      : add({.kind = Atom::Launch,
                             .range = {Integer(1), Integer(largestGrid)},
                             .leaf = getAffineDimExpr(axis, context)});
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
  if (a && b && expression.getKind() == AffineExprKind::Mul)
    return multiply(*a, *b);
  if (!a || !b || !b->isConstant())
    return std::nullopt;
  switch (expression.getKind()) {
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
  return add({Atom::Opaque, getTypeRange(value), 0, 0, value.getAsOpaquePointer()});
}

Linear Facts::getUnwrapped(Value value) {
  constexpr unsigned depthLimit = 128, choiceLimit = 12, termLimit = 8;
  if (auto *known = wrapping.find(value); known != wrapping.end())
    return known->second;
  if (depth == 0)
    choicesLeft = choiceLimit;
  llvm::SaveAndRestore deeper(depth, depth + 1);
  auto result = dyn_cast<OpResult>(value);
  std::optional<Linear> described = result && depth < depthLimit ? describe(result) : std::nullopt;
  if (!described || described->terms.size() > termLimit ||
      llvm::any_of(described->terms, [](auto &term) { return abs(term.factor) > INT64_MAX; }))
    described = getOpaque(value);
  return wrapping[value] = *described;
}

Linear Facts::getValue(Value value) {
  Linear unwrapped = getUnwrapped(value);
  auto [low, high] = getTypeRange(value);
  bool isLowEnough = prove(Linear(high) - unwrapped), isHighEnough = prove(unwrapped - Linear(low));
  if (isLowEnough && isHighEnough)
    return unwrapped;
  // What can leave the range on one side only wraps towards the other.
  Linear wrapped = getOpaque(value);
  if (isLowEnough || isHighEnough)
    assumeLimit(isHighEnough ? unwrapped - wrapped : wrapped - unwrapped);
  return wrapped;
}

std::optional<Linear> Facts::getValue(Value value, Signedness sign) {
  if (sign == Signedness::Signed)
    return getValue(value);
  Linear unwrapped = getUnwrapped(value);
  if (prove(unwrapped) && prove(Linear(getTypeRange(value).high * 2 + 1) - unwrapped))
    return unwrapped;
  Linear asSigned = getValue(value);
  return prove(asSigned) ? std::optional(asSigned) : std::nullopt;
}

Linear Facts::getExtent(const Axis &axis) {
  return axis.extent ? getValue(axis.extent) : Linear(axis.staticExtent);
}

std::optional<std::pair<Linear, Linear>> Facts::getOperands(Operation *op, Signedness sign) {
  std::optional<Linear> a = getValue(op->getOperand(0), sign);
  std::optional<Linear> b = a ? getValue(op->getOperand(1), sign) : std::nullopt;
  return b ? std::optional(std::pair(*a, *b)) : std::nullopt;
}

Linear Facts::addBetween(Value value, const Linear &low, const Linear &high) {
  Linear self = add({Atom::Between,
                     {getRange(low).low, getRange(high).high},
                     low,
                     high,
                     value.getAsOpaquePointer()});
  assume(self - low);
  assume(high - self);
  return self;
}

std::optional<Linear> Facts::describeDivision(ct::DivIOp op) {
  auto operands = getOperands(op, op.getSignedness());
  if (!operands || !prove(operands->second - 1))
    return std::nullopt;
  auto [a, b] = *operands;
  bool roundsUp = op.getRoundingMode() == ct::RoundingMode::POSITIVE_INF;
  if (!b.isConstant()) {
    if (!prove(a))
      return std::nullopt;
    Linear quotient =
        add({Atom::Ratio, {Integer(0), getRange(a).high}, roundsUp ? a + b - 1 : a, b});
    assume(a - quotient);
    return quotient;
  }
  if (roundsUp)
    return ceilDivide(a, b.constant);
  if (op.getRoundingMode() == ct::RoundingMode::NEGATIVE_INF || prove(a))
    return floorDivide(a, b.constant);
  return choose(Atom::Either, floorDivide(a, b.constant), ceilDivide(a, b.constant),
                {{{a}, {-1 - a}}});
}

std::optional<Linear> Facts::describeRemainder(ct::RemIOp op) {
  std::optional<Linear> a = getValue(op.getLhs(), op.getSignedness());
  std::optional<Linear> b = getValue(op.getRhs(), op.getSignedness());
  bool isNatural = a && prove(*a);
  if (!b || !prove(*b - 1))
    return isNatural ? std::optional(addBetween(op, 0, *a)) : std::nullopt;
  if (!isNatural && op.getSignedness() == Signedness::Signed) {
    // Not `Between`: asking a launch to rule out the negative values would rule out every launch.
    Linear remainder = getOpaque(op);
    assume(remainder + *b - 1);
    assume(*b - 1 - remainder);
    return remainder;
  }
  if (!isNatural)
    return addBetween(op, 0, *b - 1);
  std::optional<Linear> exact;
  if (b->isConstant())
    exact = *a - floorDivide(*a, b->constant) * b->constant;
  if (exact && isFixedByLaunch(*exact))
    return exact;
  Linear remainder = addBetween(op, 0, *b - 1);
  assumeLimit(*a - remainder);
  if (exact) {
    assume(remainder - *exact);
    assume(*exact - remainder);
  }
  return remainder;
}

std::optional<Linear> Facts::describeShift(Operation *op) {
  Value result = op->getResult(0);
  Linear amount = getValue(op->getOperand(1));
  auto [least, most] = getRange(amount);
  if (least < 0 || most >= std::min(getElementTypeOrSelf(result).getIntOrFloatBitWidth(), 63U))
    return std::nullopt;
  Integer small(int64_t(1) << int64_t(least)), large(int64_t(1) << int64_t(most));
  auto right = dyn_cast<ct::ShRIOp>(op);
  std::optional<Linear> a =
      right ? getValue(right.getLhs(), right.getSignedness()) : getUnwrapped(op->getOperand(0));
  if (!a)
    return addBetween(result, 0, Linear((getTypeRange(result).high * 2 + 1) / small));
  if (least == most)
    return right ? floorDivide(*a, small) : *a * small;
  if (!prove(*a))
    return std::nullopt;
  return right ? addBetween(result, floorDivide(*a, large), floorDivide(*a, small))
               : addBetween(result, *a * small, *a * large);
}

std::optional<Linear> Facts::describeBits(Operation *op) {
  Value result = op->getResult(0);
  Linear a = getValue(op->getOperand(0)), b = getValue(op->getOperand(1));
  bool areNatural = prove(a) && prove(b);
  if (areNatural ? getRange(a).high < getRange(b).high : !prove(b))
    std::swap(a, b);
  if (isa<ct::AndIOp>(op) && prove(b)) {
    Linear masked = addBetween(result, 0, b);
    if (areNatural)
      assumeLimit(a - masked);
    return masked;
  }
  if (!areNatural)
    return std::nullopt;
  // `or` and `xor` change only the bits that the smaller operand can have.
  Integer block(1);
  while (block <= std::min(getRange(b).high, getTypeRange(result).high))
    block *= 2;
  Linear start = floorDivide(a, block) * block;
  Linear changed = addBetween(result, start, start + Linear(block - 1));
  assumeLimit(a + b - changed);
  return changed;
}

std::optional<Linear> Facts::describeChoice(OpResult result) {
  std::optional<Choice> choice = Choice::match(result);
  if (!choice || choicesLeft == 0)
    return std::nullopt;
  --choicesLeft;
  constexpr size_t rowLimit = 12;
  std::array<Linear, 2> values;
  std::array<std::vector<Linear>, 2> when;
  for (unsigned side : {0, 1}) {
    Scope scope(*this);
    size_t before = countAssumptions();
    assumeCondition(choice->test, side == 0);
    values[side] = getValue(choice->values[side]);
    when[side] = getAssumptionsSince(before);
    when[side].resize(std::min(when[side].size(), rowLimit));
  }
  Linear chosen = add({Atom::Either,
                       {std::min(getRange(values[0]).low, getRange(values[1]).low),
                        std::max(getRange(values[0]).high, getRange(values[1]).high)},
                       values[0],
                       values[1],
                       result.getAsOpaquePointer(),
                       std::move(when)});
  // Each side was read as signed, which its range alone may not show.
  auto [low, high] = getTypeRange(result);
  assume(chosen - Linear(low));
  assume(Linear(high) - chosen);
  return chosen;
}

std::optional<Linear> Facts::describeExtremum(Operation *op, Signedness sign) {
  auto operands = getOperands(op, sign);
  if (!operands)
    return std::nullopt;
  auto [a, b] = *operands;
  bool isMin = isa<ct::MinIOp>(op);
  if (prove(b - a))
    return isMin ? a : b;
  if (prove(a - b))
    return isMin ? b : a;
  return choose(isMin ? Atom::Min : Atom::Max, a, b);
}

/// Positions change, so only what is the same at all of them keeps its expression.
std::optional<Linear> Facts::describeRearranged(Operation *op) {
  Value source = op->getOperand(0);
  if (cast<ct::TileType>(source.getType()).getNumElements() == 1)
    return getUnwrapped(source);
  std::optional<Spread> spread = Spread::match(source);
  if (!spread)
    return std::nullopt;
  Linear sum = addBetween(op->getResult(0), spread->low, spread->high);
  for (auto [scalar, factor] : spread->terms)
    sum = sum + getUnwrapped(scalar) * Integer(factor);
  return sum;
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
      .Case<ct::ReshapeOp, ct::BroadcastOp>([&](auto op) { return describeRearranged(op); })
      .Case([&](ct::AddIOp) { return operand(0) + operand(1); })
      .Case([&](ct::SubIOp) { return operand(0) - operand(1); })
      .Case([&](ct::NegIOp) { return 0 - operand(0); })
      .Case([&](ct::TruncIOp) { return operand(0); })
      .Case([&](ct::MulIOp) { return multiply(operand(0), operand(1)); })
      .Case([&](ct::AbsIOp op) {
        Linear source = getValue(op.getSource());
        return choose(Atom::Max, source, 0 - source);
      })
      .Case([&](ct::ExtIOp op) {
        std::optional<Linear> source = getValue(op.getSource(), op.getSignedness());
        return source ? *source
                      : addBetween(op, 0, Linear(getTypeRange(op.getSource()).high * 2 + 1));
      })
      .Case<ct::MinIOp, ct::MaxIOp>(
          [&](auto op) { return describeExtremum(op, op.getSignedness()); })
      .Case<ct::SelectOp, ct::IfOp>([&](auto) { return describeChoice(result); })
      .Case([&](ct::DivIOp op) { return describeDivision(op); })
      .Case([&](ct::RemIOp op) { return describeRemainder(op); })
      .Case<ct::ShLIOp, ct::ShRIOp>([&](Operation *op) { return describeShift(op); })
      .Case<ct::AndIOp, ct::OrIOp, ct::XOrIOp>([&](Operation *op) { return describeBits(op); })
      .Default(std::nullopt);
}

} // namespace tilec::passes
