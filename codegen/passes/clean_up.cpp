// One walk in program order that folds each op, hoists it if it can, and merges it with an equal.
#include "codegen/passes/clean_up.h"
#include "codegen/passes/passes.h"
#include "codegen/passes/structure.h"

#include <unordered_map>

using namespace mlir;

namespace tilec::passes {
namespace {

/// Replaces an `if` by the branch that it takes.
void inlineBranch(ct::IfOp branch, Block *taken) {
  Block *block = branch->getBlock();
  if (!taken)
    return branch.erase();
  Operation *exit = taken->getTerminator();
  block->getOperations().splice(branch->getIterator(), taken->getOperations());
  if (isa<ct::YieldOp>(exit)) {
    branch->replaceAllUsesWith(exit->getOperands());
    exit->erase();
    return branch.erase();
  }
  while (&block->back() != exit)
    block->back().erase();
}

bool neverRuns(ct::ForOp loop) {
  std::optional<APInt> from = ct::matchInteger(loop.getLowerBound());
  std::optional<APInt> to = ct::matchInteger(loop.getUpperBound());
  return loop.getLowerBound() == loop.getUpperBound() ||
         (from && to && (loop.getUnsignedCmp() ? from->uge(*to) : from->sge(*to)));
}

/// Returns true if the op is gone.
bool simplify(Operation *op) {
  if (auto branch = dyn_cast<ct::IfOp>(op)) {
    std::optional<APInt> condition = ct::matchInteger(branch.getCondition());
    if (condition)
      inlineBranch(branch, condition->isZero() ? branch.getElseBlock() : branch.getThenBlock());
    return condition.has_value();
  }
  if (auto loop = dyn_cast<ct::ForOp>(op); loop && neverRuns(loop)) {
    loop->replaceAllUsesWith(loop.getInitValues());
  } else if (auto check = dyn_cast<ct::AssertOp>(op)) {
    std::optional<APInt> condition = ct::matchInteger(check.getCondition());
    if (!condition || condition->isZero())
      return false;
  } else if (op->getNumResults() == 1 && op->getNumRegions() == 0) {
    Value simpler = fold(op->getResult(0));
    if (!simpler)
      return false;
    op->getResult(0).replaceAllUsesWith(simpler);
  } else {
    return false;
  }
  op->erase();
  return true;
}

/// Folds the results of an op that has several, and stays for the rest. Returns true on a change.
bool foldSomeResults(Operation *op) {
  bool changed = false;
  if (isa<ct::GetIndexSpaceShapeOp>(op))
    for (OpResult result : op->getResults())
      if (Value simpler = result.use_empty() ? Value() : fold(result)) {
        result.replaceAllUsesWith(simpler);
        changed = true;
      }
  return changed;
}

void hoist(Operation *op) {
  for (Operation *loop = op->getParentOp(); isa<ct::ForOp, ct::LoopOp>(loop);
       loop = op->getParentOp()) {
    if (!llvm::all_of(op->getOperands(), [&](Value v) { return isDefinedOutside(v, loop); }))
      return;
    op->moveBefore(loop);
  }
}

class Simplifier {
public:
  void visit(Block &block) {
    for (Operation *op = &block.front(); op;) {
      Operation *previous = op->getPrevNode(), *next = op->getNextNode();
      if (simplify(op) || foldSomeResults(op)) {
        op = previous ? previous->getNextNode() : &block.front(); // see any new ops too
        continue;
      }
      if (op->getNumRegions() != 0)
        visitRegions(op);
      else if (op->getNumResults() != 0 && isMemoryEffectFree(op))
        merge(op);
      op = next;
    }
  }

  /// Whether values changed that the walk had already passed.
  bool needsAnotherWalk = false;

private:
  void visitRegions(Operation *op) {
    // A combiner uses nothing from outside that the source did not.
    if (isa<ct::ReduceOp, ct::ScanOp>(op))
      return Simplifier().visit(op->getRegion(0).front());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        visit(block);
    forwardUnchanged(op);
  }

  void merge(Operation *op) {
    if (isSpeculatable(op))
      hoist(op);
    auto &candidates = seen[OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue, OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations)];
    for (Operation *earlier : candidates)
      if (earlier->getBlock()->findAncestorOpInBlock(*op) &&
          OperationEquivalence::isEquivalentTo(earlier, op, OperationEquivalence::exactValueMatch,
                                               nullptr, OperationEquivalence::IgnoreLocations)) {
        op->replaceAllUsesWith(earlier);
        return op->erase();
      }
    candidates.push_back(op);
  }

  /// Bypasses each carry that no iteration changes, and each result that is the same on all paths.
  void forwardUnchanged(Operation *op) {
    SmallVector<Operation *> exits = getExits(op), continues;
    llvm::copy_if(exits, std::back_inserter(continues), llvm::IsaPred<ct::ContinueOp>);
    llvm::erase_if(exits, llvm::IsaPred<ct::ContinueOp>);
    for (auto [index, carry] : llvm::enumerate(getCarries(op))) {
      Value init = getInits(op)[index].get();
      if (!llvm::all_of(continues, [&](Operation *exit) {
            return exit->getOperand(index) == carry || exit->getOperand(index) == init;
          }))
        continue;
      needsAnotherWalk |= !carry.use_empty();
      carry.replaceAllUsesWith(init);
      if (isa<ct::ForOp>(op))
        op->getResult(index).replaceAllUsesWith(init);
    }
    mergeEqualTokens(op, continues);
    for (OpResult result : op->getResults()) {
      auto given = llvm::map_to_vector(
          exits, [&](Operation *exit) { return exit->getOperand(result.getResultNumber()); });
      if (!given.empty() && llvm::all_equal(given) && isDefinedOutside(given.front(), op))
        result.replaceAllUsesWith(given.front());
    }
  }

  /// A chain enters a loop as two tokens, side by side, which are often the same.
  void mergeEqualTokens(Operation *op, ArrayRef<Operation *> continues) {
    Block::BlockArgListType carries = getCarries(op);
    for (size_t index = 1; index < carries.size(); ++index) {
      auto repeats = [&](ValueRange values) { return values[index] == values[index - 1]; };
      if (!isa<ct::TokenType>(carries[index].getType()) || !repeats(OperandRange(getInits(op))) ||
          !llvm::all_of(continues, [&](Operation *exit) { return repeats(exit->getOperands()); }))
        continue;
      needsAnotherWalk |= !carries[index].use_empty();
      carries[index].replaceAllUsesWith(carries[index - 1]);
      if (isa<ct::ForOp>(op))
        op->getResult(index).replaceAllUsesWith(op->getResult(index - 1));
    }
  }

  std::unordered_map<size_t, SmallVector<Operation *, 1>> seen;
};

} // namespace

void cleanUp(ct::EntryOp entry) {
  for (bool again = true; again;) {
    Simplifier simplifier;
    simplifier.visit(*entry.getBody());
    removeDeadCode(entry);
    again = simplifier.needsAnotherWalk;
  }
}

} // namespace tilec::passes
