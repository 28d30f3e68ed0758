// Branches and loops, and the tiles that they carry.
#include "codegen/cpu/kernel.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::cpu {

using llvm::Value;

/// A guess, used only to decide whether a launch is worth more threads.
static constexpr double typicalIterations = 64;

void KernelBuilder::emitRegion(mlir::Block &block) {
  emitOps(block);
  if (hasFailed)
    return;
  emitExit(block.getTerminator());
  for (mlir::Value value : block.getTerminator()->getOperands())
    if (value.getParentBlock() == &block) {
      tiles.erase(value);
      destinations.erase(value);
    }
}

void KernelBuilder::emitExit(Operation *op) {
  if (isa<ct::ReturnOp>(op)) {
    CreateRetVoid();
    return;
  }
  const Exits &exit = *exits.at(ct::getExitTarget(op));
  if (!isa<ct::ContinueOp>(op)) {
    for (auto [storage, value] : llvm::zip(exit.results, op->getOperands()))
      fill(storage, *get(value));
    CreateBr(exit.end);
    return;
  }
  for (auto [carry, value] : llvm::zip(exit.carries, op->getOperands())) {
    if (!carry.current) {
      fill(carry.storage, *get(value));
    } else if (get(value)->address != carry.storage.address) {
      fill({carry.nextAddress, value.getType()}, *get(value));
      CreateStore(carry.nextAddress, carry.current);
      CreateStore(carry.storage.address, carry.next);
    }
  }
  CreateBr(exit.again);
}

void KernelBuilder::emitIf(ct::IfOp op) {
  Value *condition = readDefined(op, op.getCondition(), getInt64(0), 1, "a condition");
  Exits exit;
  for (mlir::Value result : op.getResults())
    exit.results.push_back(allocateFor(result));
  llvm::BasicBlock *then = makeBlock(), *otherwise = op.getElseBlock() ? makeBlock() : nullptr;
  exit.end = makeBlock();
  exits[op] = &exit;
  CreateCondBr(condition, then, otherwise ? otherwise : exit.end);
  SetInsertPoint(then);
  emitRegion(*op.getThenBlock());
  if (otherwise && !hasFailed) {
    SetInsertPoint(otherwise);
    emitRegion(*op.getElseBlock());
  }
  SetInsertPoint(exit.end);
  for (auto [result, storage] : llvm::zip(op.getResults(), exit.results))
    tiles[result] = makeStored(storage);
}

KernelBuilder::Exits KernelBuilder::startLoop(mlir::ValueRange initial) {
  Exits loop{.end = makeBlock(), .again = makeBlock()};
  for (mlir::Value value : initial) {
    Carry &carry = loop.carries.emplace_back(Carry{allocate(value.getType())});
    fill(carry.storage, *get(value));
    if (getCount(value.getType()) == 1)
      continue;
    const Storage spare = allocate(value.getType());
    carry.current = makeVariable(getPtrTy());
    carry.next = makeVariable(getPtrTy());
    CreateStore(carry.storage.address, carry.current);
    CreateStore(spare.address, carry.next);
    carry.storage.lease = std::make_shared<std::pair<Storage, Storage>>(carry.storage, spare);
  }
  return loop;
}

void KernelBuilder::bindCarries(Exits &loop, mlir::ValueRange values) {
  for (auto [carry, value] : llvm::zip(loop.carries, values)) {
    if (carry.current) {
      carry.storage.address = read(carry.current);
      carry.nextAddress = read(carry.next);
    }
    tiles[value] = makeStored(carry.storage);
  }
}

void KernelBuilder::emitLoopBody(Operation *op, Exits &loop, mlir::ValueRange carried) {
  mlir::Block &body = op->getRegion(0).front();
  exits[op] = &loop;
  bindCarries(loop, carried);
  if (auto last = dyn_cast<ct::ContinueOp>(body.getTerminator()))
    for (auto [carry, value] : llvm::zip(loop.carries, last.getOperands()))
      if (carry.current && value.hasOneUse() && value.getParentBlock() == &body)
        destinations[value] = {carry.nextAddress, value.getType()};
  const llvm::SaveAndRestore outer(repetitions, repetitions * typicalIterations);
  emitRegion(body);
  for (mlir::Value value : carried)
    tiles.erase(value);
}

void KernelBuilder::emitFor(ct::ForOp op) {
  auto bound = [&](mlir::Value value) {
    return readDefined(op, value, getInt64(0), 1, "a loop's range");
  };
  Value *begin = bound(op.getLowerBound()), *end = bound(op.getUpperBound());
  Value *step = bound(op.getStep());
  Exits loop = startLoop(op.getInitValues());
  llvm::BasicBlock *before = GetInsertBlock(), *start = makeBlock();
  CreateCondBr(op.getUnsignedCmp() ? CreateICmpULT(begin, end) : CreateICmpSLT(begin, end), start,
               loop.end);
  SetInsertPoint(start);
  llvm::PHINode *counter = CreatePHI(begin->getType(), 2);
  counter->addIncoming(begin, before);
  tiles[op.getInductionVar()] = makeUniform({counter});
  emitLoopBody(op, loop, op.getIterValues());

  SetInsertPoint(loop.again);
  counter->addIncoming(CreateAdd(counter, step), loop.again);
  // The last step may wrap, so the test is on the distance that is left.
  CreateCondBr(CreateICmpUGT(CreateSub(end, counter), step), start, loop.end);
  SetInsertPoint(loop.end);
  bindCarries(loop, op.getResults());
}

static bool mayWaitForAnotherBlock(ct::LoopOp op) {
  auto visit = [](mlir::Operation *inner) {
    return inner->hasAttr("memory_scope") ? mlir::WalkResult::interrupt()
                                          : mlir::WalkResult::advance();
  };
  return op.walk(visit).wasInterrupted();
}

void KernelBuilder::emitLoop(ct::LoopOp op) {
  Exits loop = startLoop(op.getInitValues());
  for (mlir::Value result : op.getResults())
    loop.results.push_back(allocateFor(result));
  llvm::BasicBlock *start = makeBlock();
  CreateBr(start);
  SetInsertPoint(start);
  emitLoopBody(op, loop, op.getIterValues());

  SetInsertPoint(loop.again);
  if (mayWaitForAnotherBlock(op)) {
    llvm::LoadInst *isStopping =
        CreateLoad(getInt8Ty(), getBlockField(offsetof(runtime::Block, isStopping), getPtrTy()));
    isStopping->setAtomic(llvm::AtomicOrdering::Monotonic);
    llvm::BasicBlock *stop = makeBlock();
    CreateCondBr(CreateIsNull(isStopping), start, stop);
    SetInsertPoint(stop);
    CreateRetVoid();
  } else {
    CreateBr(start);
  }
  SetInsertPoint(loop.end);
  for (auto [result, storage] : llvm::zip(op.getResults(), loop.results))
    tiles[result] = makeStored(storage);
}

} // namespace tilec::cpu
