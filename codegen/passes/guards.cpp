// Builds a check's condition, moves it out of the loops that allow it, and acts on its failure.
#include "codegen/passes/guards.h"

#include "codegen/passes/structure.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tilec::passes {
namespace {

using enum ct::ComparisonPredicate;
using enum ct::Signedness;

unsigned getWidth(Value value) { return getElementTypeOrSelf(value).getIntOrFloatBitWidth(); }

/// Moves the ops that compute `value` ahead of the loop, if they are all safe to run there.
bool makeAvailable(Value value, ct::ForOp loop) {
  if (isDefinedOutside(value, loop))
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || op->getNumRegions() != 0 || !isPure(op) ||
      !llvm::all_of(op->getOperands(), [&](Value operand) { return makeAvailable(operand, loop); }))
    return false;
  op->moveBefore(loop);
  return true;
}

class GuardBuilder : OpBuilder {
public:
  explicit GuardBuilder(const Guard &guard)
      : OpBuilder(guard.op), guard(guard), location(guard.op->getLoc()) {}

  Placement run() {
    SmallVector<Value> inPlace, hoisted;
    auto loop = guard.hoistableLoops ? cast<ct::ForOp>(guard.op->getParentOp()) : nullptr;
    auto place = [&](Value condition) {
      (loop && makeAvailable(condition, loop) ? hoisted : inPlace).push_back(condition);
    };
    if (std::optional<Access> access = Access::match(guard.op)) {
      SmallVector<Axis> axes = getAxes(access->view);
      for (unsigned axis : guard.axes) {
        Value index = access->index[axis], count = countTiles(axes[axis]);
        if (loop && followsCounter(index, loop) && makeAvailable(count, loop))
          hoisted.push_back(checkEnds(loop, index, count));
        else
          place(isBelow(index, count));
      }
    } else if (auto check = dyn_cast<ct::AssertOp>(guard.op)) {
      // The library guards what follows by itself.
      if (!loop || !isIntegerScalar(check.getCondition()) ||
          !makeAvailable(check.getCondition(), loop))
        return Placement::InPlace;
      guardLoop(loop, check.getCondition());
      check.erase();
      return Placement::Hoisted;
    } else {
      Value condition = canDivide();
      if (cast<ct::TileType>(condition.getType()).getRank() != 0)
        return replaceDivisor(condition);
      place(condition);
    }
    if (!inPlace.empty())
      leaveUnless(conjoin(inPlace));
    if (!hoisted.empty())
      guardLoop(loop, hoisted);
    return inPlace.empty() ? Placement::Hoisted : Placement::InPlace;
  }

private:
  template <typename Op>
  Value make(auto... arguments) {
    return Op::create(*this, location, arguments...);
  }

  Value constantLike(Value model, int64_t value) {
    return ct::createInteger(*this, location, model.getType(), value);
  }

  Value conjoin(ArrayRef<Value> conditions) {
    Value all = conditions.front();
    for (Value condition : conditions.drop_front())
      all = make<ct::AndIOp>(all, condition);
    return all;
  }

  /// Unsigned, so that rounding up the largest extent does not wrap.
  Value countTiles(const Axis &axis) {
    if (!axis.extent) {
      int64_t count = llvm::divideCeilSigned(axis.staticExtent, axis.step);
      Type type = ct::TileType::get({}, getIntegerType(llvm::isInt<32>(count) ? 32 : 64));
      return ct::createInteger(*this, location, type, count);
    }
    Value padded = make<ct::AddIOp>(axis.extent, constantLike(axis.extent, axis.step - 1));
    return make<ct::DivIOp>(padded, constantLike(padded, axis.step), Unsigned);
  }

  /// A negative index is a large one to an unsigned comparison.
  Value isBelow(Value index, Value count) {
    if (getWidth(index) < getWidth(count))
      index = make<ct::ExtIOp>(count.getType(), index, Signed);
    else if (getWidth(count) < getWidth(index))
      count = make<ct::ExtIOp>(index.getType(), count, Unsigned);
    return make<ct::CmpIOp>(index, count, LESS_THAN, Unsigned);
  }

  /// An index that follows the counter, on the iteration where the counter is `at`.
  Value getIndexAt(ct::ForOp loop, Value index, Value at) {
    index = skipAssumptions(index);
    if (index == loop.getInductionVar())
      return at;
    Operation *step = index.getDefiningOp();
    IRMapping operands;
    for (Value operand : step->getOperands())
      if (!isDefinedOutside(operand, loop))
        operands.map(operand, getIndexAt(loop, operand, at));
    return clone(*step, operands)->getResult(0);
  }

  /// The index climbs in steps too small to jump the negative numbers, so it stays in range exactly
  /// when its first and last values are in range and in order.
  Value checkEnds(ct::ForOp loop, Value index, Value count) {
    InsertionGuard restore(*this);
    setInsertionPoint(loop);
    Value from = loop.getLowerBound(), step = loop.getStep(), one = constantLike(from, 1);
    Value span = make<ct::SubIOp>(make<ct::SubIOp>(loop.getUpperBound(), one), from);
    Value trips = make<ct::DivIOp>(span, step, Unsigned);
    Value first = getIndexAt(loop, index, from);
    Value last = getIndexAt(loop, index, make<ct::AddIOp>(from, make<ct::MulIOp>(trips, step)));
    return conjoin(
        {make<ct::CmpIOp>(first, last, LESS_THAN_OR_EQUAL, Unsigned), isBelow(last, count)});
  }

  Value canDivide() {
    Value a = guard.op->getOperand(0), b = guard.op->getOperand(1);
    auto differs = [&](Value value, int64_t constant) {
      return make<ct::CmpIOp>(value, constantLike(value, constant), NOT_EQUAL, Signed);
    };
    Value isNonZero = differs(b, 0);
    if (guard.op->getAttrOfType<ct::SignednessAttr>("signedness").getValue() == Unsigned)
      return isNonZero;
    Value isNotMinimum = differs(a, llvm::minIntN(getWidth(a)));
    return conjoin({isNonZero, make<ct::OrIOp>(isNotMinimum, differs(b, -1))});
  }

  void assertThat(Value condition) {
    ct::AssertOp::create(*this, location, condition, guard.message);
  }

  Placement replaceDivisor(Value condition) {
    assertThat(condition);
    Value divisor = guard.op->getOperand(1);
    guard.op->setOperand(1, make<ct::SelectOp>(condition, divisor, constantLike(divisor, 1)));
    return Placement::InPlace;
  }

  /// Empties the loop if the conditions fail, first moving them out of further loops if it can.
  void guardLoop(ct::ForOp loop, ArrayRef<Value> conditions) {
    setInsertionPoint(loop);
    Value holds = conjoin(conditions);
    for (unsigned left = guard.hoistableLoops;;) {
      Value isEmpty =
          make<ct::CmpIOp>(loop.getUpperBound(), loop.getLowerBound(), LESS_THAN_OR_EQUAL,
                           loop.getUnsignedCmp() ? Unsigned : Signed);
      holds = make<ct::OrIOp>(isEmpty, holds);
      if (--left == 0 || !makeAvailable(holds, cast<ct::ForOp>(loop->getParentOp())))
        break;
      loop = cast<ct::ForOp>(loop->getParentOp());
      setInsertionPoint(loop);
    }
    assertThat(holds);
    loop.getUpperBoundMutable().assign(
        make<ct::SelectOp>(holds, loop.getUpperBound(), loop.getLowerBound()));
  }

  Value makePlaceholder(Type type) {
    auto tile = dyn_cast<ct::TileType>(type);
    if (!tile)
      return make<ct::MakeTokenOp>();
    Type element = tile.getElementType();
    bool isPointer = isa<ct::PointerType>(element);
    Type bits = ct::TileType::get(tile.getShape(),
                                  getIntegerType(isPointer ? 64 : ct::getBitWidth(element)));
    Value zero = ct::createInteger(*this, location, bits, 0);
    if (isPointer)
      return make<ct::IntToPtrOp>(type, zero);
    return bits == type ? zero : make<ct::BitcastOp>(type, zero);
  }

  /// Leaves the kernel, or as much of the nearest loop as Tile IR allows.
  void leaveUnless(Value condition) {
    assertThat(condition);
    auto branch = ct::IfOp::create(*this, location, TypeRange(), condition);
    setInsertionPointToEnd(branch.getThenBlock());
    ct::YieldOp::create(*this, location);
    setInsertionPointToEnd(branch.getElseBlock());
    Operation *target = branch;
    while (isa<ct::IfOp>(target))
      target = target->getParentOp();
    if (isa<ct::ForOp>(target))
      ct::ContinueOp::create(*this, location, ValueRange(getCarries(target)));
    else if (isa<ct::LoopOp>(target))
      ct::BreakOp::create(*this, location,
                          llvm::map_to_vector(target->getResultTypes(),
                                              [&](Type type) { return makePlaceholder(type); }));
    else
      ct::ReturnOp::create(*this, location);
  }

  const Guard &guard;
  Location location;
};

} // namespace

Placement insertGuard(const Guard &guard) { return GuardBuilder(guard).run(); }

} // namespace tilec::passes
