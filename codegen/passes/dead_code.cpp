// Marks what effects depend on and sweeps the rest, so that a carry that only feeds itself goes
// too.
#include "codegen/passes/clean_up.h"
#include "codegen/passes/structure.h"

using namespace mlir;

namespace tilec::passes {
namespace {

bool isControlFlow(Operation *op) { return isa<ct::IfOp, ct::ForOp, ct::LoopOp>(op); }

bool isRoot(Operation *op) {
  if (op->getNumRegions() != 0)
    return isa<ct::LoopOp>(op); // it may never end
  if (op->hasTrait<OpTrait::IsTerminator>())
    return !isMemoryEffectFree(op);
  return !wouldOpBeTriviallyDead(op);
}

class Liveness {
public:
  explicit Liveness(ct::EntryOp entry) {
    ops.insert(entry);
    entry.getBody()->walk([&](Operation *op) {
      if (op->hasTrait<OpTrait::IsTerminator>())
        exits[ct::getExitTarget(op)].push_back(op);
      if (isRoot(op))
        markOp(op);
    });
    while (!pending.empty())
      markSources(pending.pop_back_val());
  }

  void sweep(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
      if (!ops.contains(&op) && !op.hasTrait<OpTrait::IsTerminator>()) {
        op.erase();
        continue;
      }
      BitVector deadResults = isControlFlow(&op) ? findDead(op.getResults()) : BitVector();
      BitVector deadCarries = isControlFlow(&op) ? findDead(getCarries(&op)) : BitVector();
      if (deadResults.any() || deadCarries.any())
        for (Operation *exit : exits.lookup(&op))
          exit->eraseOperands(isa<ct::ContinueOp>(exit) ? deadCarries : deadResults);
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          sweep(inner);
      for (int index = deadCarries.find_last(); index >= 0; index = deadCarries.find_prev(index)) {
        getInits(&op).erase(index);
        op.getRegion(0).eraseArgument(getCarries(&op)[index].getArgNumber());
      }
      if (deadResults.any())
        changeResults(&op, deadResults, {});
    }
  }

private:
  BitVector findDead(ValueRange candidates) const {
    BitVector dead;
    for (Value value : candidates)
      dead.push_back(!values.contains(value));
    return dead;
  }

  void mark(ValueRange used) {
    for (Value value : used)
      if (values.insert(value).second)
        pending.push_back(value);
  }

  void markOp(Operation *op) {
    for (; ops.insert(op).second; op = op->getParentOp()) {
      if (isControlFlow(op))
        mark(op->getOperands().drop_back(getInits(op).size()));
      else if (!op->hasTrait<OpTrait::IsTerminator>())
        mark(op->getOperands());
      if (isa<ct::ReduceOp, ct::ScanOp>(op))
        mark(op->getRegion(0).front().back().getOperands());
    }
  }

  void markExits(Operation *op, unsigned index, bool continuing) {
    for (Operation *exit : exits.lookup(op))
      if (isa<ct::ContinueOp>(exit) == continuing)
        mark(exit->getOperand(index));
  }

  void markSources(Value value) {
    if (auto result = dyn_cast<OpResult>(value)) {
      Operation *op = result.getOwner();
      markOp(op);
      if (isa<ct::ForOp>(op))
        mark(Value(getCarries(op)[result.getResultNumber()]));
      else if (isControlFlow(op))
        markExits(op, result.getResultNumber(), false);
      return;
    }
    Operation *op = value.getParentBlock()->getParentOp();
    if (!isControlFlow(op) || !llvm::is_contained(getCarries(op), value))
      return;
    unsigned index = llvm::find(getCarries(op), value) - getCarries(op).begin();
    mark(getInits(op)[index].get());
    markExits(op, index, true);
    if (isa<ct::ForOp>(op))
      mark(Value(op->getResult(index)));
  }

  DenseSet<Operation *> ops;
  DenseSet<Value> values;
  SmallVector<Value> pending;
  DenseMap<Operation *, SmallVector<Operation *, 2>> exits;
};

} // namespace

void removeDeadCode(ct::EntryOp entry) { Liveness(entry).sweep(*entry.getBody()); }

} // namespace tilec::passes
