// Questions about control flow and views, and edits to them, that several passes share.
#include "codegen/passes/structure.h"

using namespace mlir;

namespace tilec::passes {

SmallVector<Operation *> getExits(Operation *target) {
  SmallVector<Operation *> exits;
  target->walk([&](Block *block) {
    if (ct::getExitTarget(&block->back()) == target)
      exits.push_back(&block->back());
  });
  return exits;
}

bool mayEscape(Operation *op) {
  auto visit = [&](Block *block) {
    return op->isAncestor(ct::getExitTarget(&block->back())) ? WalkResult::advance()
                                                             : WalkResult::interrupt();
  };
  return op->walk(visit).wasInterrupted();
}

bool isDefinedOutside(Value value, Operation *op) {
  return !op->isAncestor(value.getParentBlock()->getParentOp());
}

MutableOperandRange getInits(Operation *op) {
  if (auto counted = dyn_cast<ct::ForOp>(op))
    return counted.getInitValuesMutable();
  return isa<ct::LoopOp>(op) ? MutableOperandRange(op) : MutableOperandRange(op, 0, 0);
}

Block::BlockArgListType getCarries(Operation *op) {
  return op->getRegion(0).getArguments().drop_front(isa<ct::ForOp>(op) ? 1 : 0);
}

Operation *changeResults(Operation *op, const BitVector &dropped, TypeRange added) {
  SmallVector<Value> kept;
  for (OpResult result : op->getResults())
    if (result.getResultNumber() >= dropped.size() || !dropped[result.getResultNumber()])
      kept.push_back(result);
  SmallVector<Type> types(ValueRange(kept).getTypes());
  llvm::append_range(types, added);
  Operation *changed =
      Operation::create(op->getLoc(), op->getName(), types, op->getOperands(), NamedAttrList(),
                        op->getPropertiesStorage(), {}, op->getNumRegions());
  OpBuilder(op).insert(changed);
  for (auto [to, from] : llvm::zip(changed->getRegions(), op->getRegions()))
    to.takeBody(from);
  for (auto [from, to] : llvm::zip(kept, changed->getResults()))
    from.replaceAllUsesWith(to);
  op->erase();
  return changed;
}

bool isIntegerScalar(Value value) {
  auto tile = dyn_cast<ct::TileType>(value.getType());
  return tile && tile.getRank() == 0 && tile.getElementType().isInteger();
}

bool takeMark(Operation *op, StringRef mark) {
  if (!op->getInherentAttr(mark).value_or(nullptr))
    return false;
  op->setInherentAttr(StringAttr::get(op->getContext(), mark), nullptr);
  return true;
}

Value skipAssumptions(Value value) {
  while (auto assume = value.getDefiningOp<ct::AssumeOp>())
    value = assume.getValue();
  return value;
}

bool followsCounter(Value index, ct::ForOp loop) {
  index = skipAssumptions(index);
  if (auto sum = index.getDefiningOp<ct::AddIOp>(); sum && isDefinedOutside(sum.getLhs(), loop))
    return followsCounter(sum.getRhs(), loop);
  if (Operation *op = index.getDefiningOp(); isa_and_present<ct::AddIOp, ct::SubIOp>(op))
    return isDefinedOutside(op->getOperand(1), loop) && followsCounter(op->getOperand(0), loop);
  return index == loop.getInductionVar();
}

std::optional<Choice> Choice::match(Value value) {
  if (auto select = value.getDefiningOp<ct::SelectOp>())
    return Choice{select.getCondition(), {select.getIfTrue(), select.getIfFalse()}};
  auto branch = value.getDefiningOp<ct::IfOp>();
  if (!branch || !isa<ct::YieldOp>(branch.getThenBlock()->back()) ||
      !isa<ct::YieldOp>(branch.getElseBlock()->back()))
    return std::nullopt;
  unsigned number = cast<OpResult>(value).getResultNumber();
  return Choice{branch.getCondition(),
                {branch.getThenBlock()->back().getOperand(number),
                 branch.getElseBlock()->back().getOperand(number)}};
}

Value matchNot(Value condition) {
  auto flip = condition.getDefiningOp<ct::XOrIOp>();
  std::optional<APInt> bits = flip ? ct::matchInteger(flip.getRhs()) : std::nullopt;
  return bits && bits->isAllOnes() ? flip.getLhs() : Value();
}

/// Adds `factor * value`. Factors stay small, so that no sum of 32-bit terms overflows 64 bits.
static bool addToSpread(Spread &spread, Value value, int64_t factor, unsigned &stepsLeft) {
  constexpr int64_t largestFactor = 1 << 24;
  if (stepsLeft == 0)
    return false;
  --stepsLeft;
  auto addRange = [&](int64_t from, int64_t to) {
    spread.low += factor * (factor > 0 ? from : to);
    spread.high += factor * (factor > 0 ? to : from);
    return true;
  };
  if (std::optional<APInt> constant = ct::matchInteger(value);
      constant && constant->isSignedIntN(32))
    return addRange(constant->getSExtValue(), constant->getSExtValue());
  Operation *op = value.getDefiningOp();
  auto addOperand = [&](unsigned index, int64_t scale) {
    return addToSpread(spread, op->getOperand(index), factor * scale, stepsLeft);
  };
  auto type = cast<ct::TileType>(value.getType());
  if (isa_and_present<ct::IotaOp>(op))
    return addRange(0, type.getNumElements() - 1);
  if (isa_and_present<ct::ReshapeOp, ct::BroadcastOp>(op) &&
      (type.getRank() != 0 || cast<ct::TileType>(op->getOperand(0).getType()).getRank() == 0))
    return addOperand(0, 1);
  if (isa_and_present<ct::AddIOp, ct::SubIOp>(op))
    return addOperand(0, 1) && addOperand(1, isa<ct::AddIOp>(op) ? 1 : -1);
  if (isa_and_present<ct::MulIOp>(op))
    for (unsigned side : {1, 0})
      if (std::optional<APInt> scale = ct::matchInteger(op->getOperand(side));
          scale && scale->isSignedIntN(32) &&
          std::abs(factor * scale->getSExtValue()) <= largestFactor)
        return addOperand(1 - side, scale->getSExtValue());
  spread.terms.emplace_back(value, factor);
  return type.getRank() == 0;
}

std::optional<Spread> Spread::match(Value value) {
  Spread spread;
  unsigned stepsLeft = 48;
  if (addToSpread(spread, value, 1, stepsLeft))
    return spread;
  if (cast<ct::TileType>(value.getType()).getRank() != 0)
    return std::nullopt;
  return Spread{{{value, 1}}};
}

ct::MakeTensorViewOp getTensor(Value view) {
  // Control flow can't carry views, so each leads straight to the op that made it.
  while (!view.getDefiningOp<ct::MakeTensorViewOp>())
    view = view.getDefiningOp()->getOperand(0);
  return view.getDefiningOp<ct::MakeTensorViewOp>();
}

Value getRoot(Value view) {
  Value pointer = getTensor(view).getBase();
  while (isa_and_present<ct::AssumeOp, ct::OffsetOp, ct::PtrToPtrOp, ct::ReshapeOp>(
      pointer.getDefiningOp()))
    pointer = pointer.getDefiningOp()->getOperand(0);
  return pointer;
}

SmallVector<Axis> getAxes(Value view) {
  SmallVector<Axis> axes;
  ct::MakeTensorViewOp tensor = getTensor(view);
  ArrayRef<int64_t> shape = tensor.getType().getShape();
  auto describe = [&](auto type, ArrayRef<int32_t> steps) {
    for (auto [tile, step, dimension] : llvm::zip(type.getTileShape(), steps, type.getDimMap())) {
      Axis &axis = axes.emplace_back(Axis{tile, step, shape[dimension], {}});
      if (ShapedType::isDynamic(axis.staticExtent))
        axis.extent =
            tensor
                .getDynamicShape()[llvm::count(shape.take_front(dimension), ShapedType::kDynamic)];
    }
  };
  if (auto strided = dyn_cast<ct::StridedViewType>(view.getType()))
    describe(strided, strided.getTraversalStrides());
  else if (auto partition = dyn_cast<ct::PartitionViewType>(view.getType()))
    describe(partition, partition.getTileShape());
  return axes;
}

std::optional<Access> Access::match(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Access>>(op)
      .Case<ct::LoadViewTkoOp, ct::StoreViewTkoOp, ct::AtomicRedViewTkoOp>(
          [](auto access) { return Access{access.getView(), access.getIndex()}; })
      .Default(std::nullopt);
}

} // namespace tilec::passes
