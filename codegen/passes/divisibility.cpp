// Follows the power of two that divides each scalar, and states it where tileiras needs it for TMA
// and wide accesses. A tile of pointers never gets a fact: a weak one there slows its accesses.
#include "codegen/passes/passes.h"
#include "codegen/passes/structure.h"

using namespace mlir;

namespace tilec::passes {
namespace {

/// Counts of low zero bits: of 16 bytes, and the most that is worth telling apart.
constexpr int widestAccess = 4, mostZeros = 10;

/// How many low zero bits an offset in elements gains in bytes.
int getScale(Value pointer) {
  Type element = ct::getPointeeTile(pointer.getType()).getElementType();
  return std::max(int(llvm::Log2_32_Ceil(ct::getBitWidth(element))), 2) - 3;
}

bool isTracked(Value value) {
  auto tile = dyn_cast<ct::TileType>(value.getType());
  return tile && tile.getRank() == 0 && !ct::isFloat(tile.getElementType());
}

class Divisibility {
public:
  /// Starts each carry at the most and lowers it until nothing changes.
  explicit Divisibility(ct::EntryOp entry) {
    for (Value argument : entry.getBody()->getArguments())
      zeros[argument] = 0;
    while (std::exchange(hasChanged, false))
      entry.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) { visit(op); });
  }

  /// Puts an `assume` right after the value's definition, where it dominates every use.
  void state(Value value, int fewestZeros) {
    if (!isTracked(value) || get(value) < std::max(fewestZeros, 1) || ct::matchInteger(value) ||
        getStated(value) >= get(value))
      return;
    OpBuilder builder(value.getContext());
    builder.setInsertionPointAfterValue(value);
    auto assume = ct::AssumeOp::create(builder, value.getLoc(), value,
                                       builder.getAttr<ct::DivByAttr>(uint64_t(1) << get(value)));
    value.replaceAllUsesExcept(assume, assume);
    // Neither is to be stated again.
    zeros[assume] = zeros[value] = 0;
  }

private:
  int get(Value value) const { return zeros.lookup_or(value, mostZeros); }

  static int getStated(Value value) {
    auto assume = value.getDefiningOp<ct::AssumeOp>();
    auto multiple = assume ? dyn_cast<ct::DivByAttr>(assume.getPredicate()) : nullptr;
    return multiple && !multiple.getEvery() ? llvm::countr_zero(multiple.getDivisor()) : 0;
  }

  void lower(Value value, int count) {
    if (!isTracked(value))
      return;
    Type element = getElementTypeOrSelf(value);
    if (element.isInteger())
      count = std::min(count, int(element.getIntOrFloatBitWidth()) - 1);
    count = std::clamp(count, 0, get(value));
    hasChanged |= count != get(value);
    zeros[value] = count;
  }

  void lower(ValueRange to, ValueRange from) {
    for (auto [target, source] : llvm::zip(to, from))
      lower(target, get(source));
  }

  void visit(Operation *op) {
    if (op->hasTrait<OpTrait::IsTerminator>()) {
      Operation *target = ct::getExitTarget(op);
      if (isa<ct::ContinueOp>(op))
        lower(getCarries(target), op->getOperands());
      if (!isa<ct::ContinueOp>(op) || isa<ct::ForOp>(target))
        lower(target->getResults(), op->getOperands());
    } else if (isa<ct::IfOp, ct::ForOp, ct::LoopOp>(op)) {
      lower(getCarries(op), OperandRange(getInits(op)));
      if (auto loop = dyn_cast<ct::ForOp>(op)) {
        lower(loop.getInductionVar(), std::min(get(loop.getLowerBound()), get(loop.getStep())));
        lower(loop.getResults(), loop.getInitValues());
      }
    } else {
      for (Region &combiner : op->getRegions())
        for (Value argument : combiner.getArguments())
          lower(argument, 0);
      for (Value result : op->getResults())
        lower(result, isTracked(result) ? derive(result) : 0);
    }
  }

  /// Wrapping keeps the low bits.
  int derive(Value result) const {
    if (std::optional<APInt> constant = ct::matchInteger(result))
      return int(constant->countr_zero());
    Operation *op = result.getDefiningOp();
    auto operand = [&](unsigned index) { return get(op->getOperand(index)); };
    return TypeSwitch<Operation *, int>(op)
        .Case([&](ct::AssumeOp) { return std::max(operand(0), getStated(result)); })
        .Case<ct::NegIOp, ct::AbsIOp, ct::ExtIOp, ct::TruncIOp, ct::PtrToPtrOp, ct::PtrToIntOp,
              ct::IntToPtrOp>([&](auto) { return operand(0); })
        .Case<ct::AddIOp, ct::SubIOp, ct::RemIOp, ct::MinIOp, ct::MaxIOp, ct::OrIOp, ct::XOrIOp>(
            [&](auto) { return std::min(operand(0), operand(1)); })
        .Case([&](ct::AndIOp) { return std::max(operand(0), operand(1)); })
        .Case([&](ct::MulIOp) { return operand(0) + operand(1); })
        .Case([&](ct::ShLIOp shift) {
          std::optional<APInt> amount = ct::matchInteger(shift.getRhs());
          return operand(0) + (amount ? int(amount->getLimitedValue(mostZeros)) : 0);
        })
        .Case([&](ct::SelectOp) { return std::min(operand(1), operand(2)); })
        .Case([&](ct::OffsetOp) { return std::min(operand(0), operand(1) + getScale(result)); })
        .Default(0);
  }

  DenseMap<Value, int> zeros;
  bool hasChanged = true;
};

} // namespace

void propagateDivisibility(ct::EntryOp entry) {
  SmallVector<std::pair<Value, int>> wanted; // with the fewest zeros that are of use
  entry.walk([&](Operation *op) {
    if (auto tensor = dyn_cast<ct::MakeTensorViewOp>(op)) {
      wanted.emplace_back(tensor.getBase(), widestAccess);
      for (Value size : op->getOperands().drop_front())
        wanted.emplace_back(size, widestAccess - getScale(tensor.getBase()));
    } else if (auto offset = dyn_cast<ct::OffsetOp>(op); offset && !isTracked(offset)) {
      Value base = offset.getPtr();
      while (isa_and_present<ct::ReshapeOp, ct::BroadcastOp>(base.getDefiningOp()))
        base = base.getDefiningOp()->getOperand(0);
      wanted.emplace_back(base, widestAccess);
      Spread spread = Spread::match(offset.getOffset()).value_or(Spread());
      for (auto [scalar, _] : spread.terms)
        wanted.emplace_back(scalar, widestAccess - getScale(base));
    }
  });
  // A parameter already carries all that is known of it.
  llvm::erase_if(wanted, [&](auto want) {
    return llvm::is_contained(entry.getBody()->getArguments(), skipAssumptions(want.first));
  });
  if (wanted.empty())
    return;
  Divisibility divisibility(entry);
  for (auto [value, fewestZeros] : wanted)
    divisibility.state(value, fewestZeros);
}

} // namespace tilec::passes
