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
