// Blocks, branches and jumps, as structured control flow.
#include "sema/specialise/evaluator.h"

namespace tilec::sema {

void Evaluator::setExits(ValueRef exit, llvm::SmallSetVector<uint32_t, 4> exits) {
  state.exit = exits.size() == 1 ? integer(exits[0]) : exit;
  state.exits = std::move(exits);
}

ValueRef Evaluator::jump(const Node &node) {
  ValueRef value = eval(*node.operands[0]);
  if (!value)
    return nullptr;
  uint32_t target = frame->cells[node.local->index].index;
  state.cells[target] = value;
  state.exits.clear();
  state.exits.insert(target + 1);
  state.exit = integer(target + 1);
  return nullptr;
}

bool Evaluator::resume() {
  if (!isRunning())
    return false;
  if (state.exits.size() == 1)
    return true;
  Op &op = append(Op::Kind::If, test(BinaryOp::Equal, state.exit, integer(0)));
  op.regions.resize(2);
  State jumping = state;
  jumping.exits.remove(0);
  openIfs.push_back({&op, region, 0, std::move(jumping), kernel.runtimeValueCount});
  region = op.regions.data();
  state.exits.remove_if([](uint32_t exit) { return exit != 0; });
  state.exit = integer(0);
  return true;
}

ValueRef Evaluator::merge(Op &op, size_t firstInnerValue, ValueRef ifTrue, ValueRef ifFalse) {
  if (!ifTrue || !ifFalse) {
    ValueRef only = ifTrue ? ifTrue : ifFalse;
    if (!only)
      return nullptr;
    (ifTrue ? ifFalse : ifTrue) = undefined(only->type);
  }
  if (ifTrue == ifFalse ||
      (ifTrue->is(V::Constant) && ifFalse->is(V::Constant) && ifTrue->bits == ifFalse->bits))
    return ifTrue;
  ValueRef defined = ifTrue->is(V::Undefined) ? ifFalse : ifTrue;
  bool isOneUndefined = ifTrue->is(V::Undefined) || ifFalse->is(V::Undefined);
  if (defined->is(V::Aggregate) &&
      (isOneUndefined || ifTrue->parts.size() == ifFalse->parts.size())) {
    ValueList parts;
    for (size_t i = 0; i < defined->parts.size(); ++i) {
      auto partOf = [&](ValueRef side) {
        return side->is(V::Undefined) ? nullptr : side->parts[i];
      };
      parts.push_back(merge(op, firstInnerValue, partOf(ifTrue), partOf(ifFalse)));
    }
    return aggregate(defined->type, parts);
  }
  if (isOneUndefined && (!defined->is(V::Runtime) || defined->bits < firstInnerValue))
    return defined;
  if (!isMergeable(defined->type)) {
    fail(Diag::NotConstant,
         "the choice of " +
             (defined->is(V::Reference) ? "a `&mut` reference" : "a `" + str(defined->type) + "`"));
    return defined;
  }
  op.regions[0].yields.push_back(ifTrue->is(V::Undefined) ? undefined(defined->type) : ifTrue);
  op.regions[1].yields.push_back(ifFalse->is(V::Undefined) ? undefined(defined->type) : ifFalse);
  return resultOf(op, defined->type);
}

/// Ends an `if`: the current state is that of its open side.
ValueRef Evaluator::join(const OpenIf &open, size_t cellCount, ValueRef value,
                         ValueRef finishedValue) {
  auto both = [&](ValueRef current, ValueRef finished) {
    return merge(*open.op, open.firstInnerValue, open.openSide ? finished : current,
                 open.openSide ? current : finished);
  };
  region = open.outer;
  for (size_t i = 0; i < cellCount; ++i)
    if (state.cells[i] != open.finished.cells[i])
      state.cells[i] = both(state.cells[i], open.finished.cells[i]);
  llvm::SmallSetVector<uint32_t, 4> exits = state.exits;
  exits.insert_range(open.finished.exits);
  setExits(exits.size() > 1 ? both(state.exit, open.finished.exit) : nullptr, exits);
  return both(value, finishedValue);
}

ValueRef Evaluator::enclose(Thunk body) {
  size_t cellCount = state.cells.size();
  size_t alreadyOpen = openIfs.size();
  ValueRef value = body();
  truncate(cellCount);
  for (; openIfs.size() > alreadyOpen; openIfs.pop_back())
    if (!failed)
      value = join(openIfs.back(), cellCount, value, nullptr);
  return failed ? nullptr : value;
}

ValueRef Evaluator::branch(ValueRef condition, Thunk ifTrue, Thunk ifFalse) {
  if (!condition || failed)
    return nullptr;
  if (condition->is(V::Constant))
    return condition->bits ? ifTrue() : ifFalse();
  Op &op = append(Op::Kind::If, condition);
  op.regions.resize(2);
  OpenIf open{&op, region, 1, state, kernel.runtimeValueCount};

  region = op.regions.data();
  ValueRef first = enclose(ifTrue);
  std::swap(state, open.finished);
  region = &op.regions[1];
  ValueRef second = failed ? nullptr : enclose(ifFalse);
  if (failed)
    return nullptr;

  // If one side always jumps, what follows belongs in the other.
  bool firstRuns = open.finished.exits.contains(0);
  if (firstRuns != isRunning()) {
    if (firstRuns) {
      std::swap(state, open.finished);
      open.openSide = 0;
      region = op.regions.data();
    }
    openIfs.push_back(std::move(open));
    return resume() ? (firstRuns ? first : second) : nullptr;
  }
  ValueRef value = join(open, state.cells.size(), second, first);
  return resume() ? value : nullptr;
}

ValueRef Evaluator::block(const Node &node) {
  size_t cellCount = state.cells.size();
  auto statements = [&] {
    ValueRef last = unitValue;
    for (const Node *statement : node.operands) {
      last = eval(*statement);
      if (!last)
        break;
    }
    return !last || node.flag ? last : unitValue;
  };
  if (!node.local) {
    ValueRef value = statements();
    truncate(cellCount);
    return value;
  }

  frame->cells[node.local->index] = allocate(undefined(concrete(node.local->type)));
  enclose([&]() -> ValueRef {
    if (ValueRef value = statements())
      state.cells[cellCount] = value;
    return nullptr;
  });
  ValueRef value = state.cells[cellCount];
  truncate(cellCount);
  if (llvm::SmallSetVector<uint32_t, 4> exits = state.exits;
      !failed && exits.remove(cellCount + 1)) {
    exits.insert(0);
    setExits(exits.size() > 1 ? choose(test(BinaryOp::Equal, state.exit, integer(cellCount + 1)),
                                       integer(0), state.exit)
                              : nullptr,
             exits);
  }
  return resume() ? value : nullptr;
}

} // namespace tilec::sema
