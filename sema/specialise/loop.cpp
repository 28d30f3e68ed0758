// Loops: run at compile time, unrolled, or left to the kernel with the cells that they change.
#include "sema/specialise/evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

namespace {
/// A view never changes, so what it knows at compile time survives a loop.
bool isView(ValueRef value) {
  return value->type->is(TermKind::Adt) && value->type->decl->isView();
}

void noteBindings(const Pattern &pattern, llvm::DenseSet<const Local *> &declared) {
  declared.insert(pattern.local);
  for (const Pattern *part : pattern.parts)
    noteBindings(*part, declared);
}
} // namespace

void Evaluator::noteUsage(const Node &node, Usage &usage) {
  for (const Pattern *pattern : node.patterns)
    noteBindings(*pattern, usage.declared);
  if (node.is(N::Block) || node.is(N::For))
    usage.declared.insert(node.local);
  bool changes = node.is(N::Assign) || (node.is(N::Borrow) && node.flag);
  const Node &subject = changes ? *node.operands[0]->placeRoot() : node;
  if ((subject.is(N::Local) || subject.is(N::Jump)) && !usage.declared.contains(subject.local)) {
    (subject.is(N::Jump) ? usage.jumpTargets : usage.mentioned).insert(subject.local);
    if (changes || subject.is(N::Jump))
      usage.changed.insert(subject.local);
  }
  for (const Node *operand : node.operands)
    noteUsage(*operand, usage);
}

const Evaluator::Usage &Evaluator::usageOf(const Node &node) {
  auto [known, isNew] = usages.try_emplace(&node);
  if (isNew)
    noteUsage(node, known->second);
  return known->second;
}

/// The cells that can be changed through the references and closures in a value.
void Evaluator::reachableCells(ValueRef value, llvm::SmallSetVector<uint32_t, 8> &cells) {
  for (ValueRef part : value->parts)
    reachableCells(part, cells);
  auto reach = [&](Cell cell, bool isChanged) {
    if (cell.index < serials.size() && serials[cell.index] == cell.serial &&
        (!isChanged || cells.insert(cell.index)))
      reachableCells(state.cells[cell.index], cells);
  };
  if (value->is(V::Reference))
    reach(places[value->bits].cell, true);
  if (value->is(V::Callable)) {
    const auto &[node, captured] = callables[value->bits];
    const Usage &usage = usageOf(*node);
    for (const Local *local : usage.mentioned)
      reach(captured->cells[local->index], usage.changed.contains(local));
  }
}

ValueRef Evaluator::parameterise(ValueRef value, Op &op) {
  if (isMergeable(value->type)) {
    op.operands.push_back(value);
    return op.regions[0].parameters.emplace_back(fresh(value->type));
  }
  ValueList parts = isView(value) ? ValueList() : partsOf(value);
  for (ValueRef &part : parts)
    part = parameterise(part, op);
  return parts.empty() ? value : aggregate(value->type, parts);
}

Evaluator::Carried Evaluator::carry(const Node &node, Op &op) {
  const Usage &usage = usageOf(node);
  llvm::SmallSetVector<uint32_t, 8> cells;
  for (const Local *local : usage.changed)
    if (Cell cell = frame->cells[local->index]; isLive(cell))
      cells.insert(cell.index);
  for (const Local *local : usage.mentioned)
    reachableCells(load({frame->cells[local->index]}), cells);
  Carried carried{cells.takeVector()};
  op.regions.emplace_back();
  for (uint32_t cell : carried.cells)
    carried.shapes.push_back(state.cells[cell] = parameterise(state.cells[cell], op));
  return carried;
}

void Evaluator::flatten(ValueRef shape, ValueRef value, ValueList &leaves) {
  if (isMergeable(shape->type))
    return leaves.push_back(value->is(V::Undefined) ? undefined(shape->type) : value);
  bool fits = !isView(shape) && shape->is(V::Aggregate) && value->is(V::Aggregate) &&
              shape->parts.size() == value->parts.size();
  bool isEmpty = value->is(V::Aggregate) && value->parts.empty();
  if (!fits && !isEmpty && shape != value && !value->is(V::Undefined))
    fail(Diag::Unsupported,
         "a loop that changes which view, reference or closure a variable holds");
  for (auto [index, part] : llvm::enumerate(isView(shape) ? ArrayRef<ValueRef>() : shape->parts))
    flatten(part, fits ? value->parts[index] : undefined(part->type), leaves);
}

ValueList Evaluator::currentLeaves(const Carried &carried) {
  ValueList leaves;
  for (auto [cell, shape] : llvm::zip(carried.cells, carried.shapes))
    flatten(shape, state.cells[cell], leaves);
  return leaves;
}

ValueRef Evaluator::rebuild(ValueRef shape, Op &op) {
  if (isMergeable(shape->type))
    return resultOf(op, shape->type);
  if (isView(shape))
    return shape;
  ValueList parts;
  for (ValueRef part : shape->parts)
    parts.push_back(rebuild(part, op));
  return parts.empty() ? shape : aggregate(shape->type, parts);
}

void Evaluator::takeResults(const Carried &carried, Op &op) {
  for (auto [cell, shape] : llvm::zip(carried.cells, carried.shapes))
    state.cells[cell] = rebuild(shape, op);
}

ValueRef Evaluator::loop(const Node &node) {
  const Node &condition = *node.operands[0];
  const Node &body = *node.operands[1];
  while (isCompileTime) {
    size_t cellCount = state.cells.size();
    ValueRef goesOn = eval(condition);
    if (!goesOn || !goesOn->bits)
      return goesOn ? unitValue : nullptr;
    if (!eval(body))
      return nullptr;
    truncate(cellCount);
  }

  Op &op = append(Op::Kind::Loop, {});
  Carried carried = carry(node, op);
  llvm::SmallSetVector<uint32_t, 4> exits;
  auto breakIf = [&](ValueRef stops) {
    ValueList operands{stops};
    operands.append(currentLeaves(carried));
    operands.push_back(state.exit);
    append(Op::Kind::BreakIf, operands);
  };
  {
    llvm::SaveAndRestore inside(region, op.regions.data());
    enclose([&]() -> ValueRef {
      ValueRef goesOn = eval(condition);
      if (goesOn && (!goesOn->is(V::Constant) || !goesOn->bits)) {
        breakIf(unary(UnaryOp::Not, goesOn));
        exits.insert(0);
      }
      if (goesOn && (!goesOn->is(V::Constant) || goesOn->bits))
        eval(body);
      return nullptr;
    });
    if (failed)
      return nullptr;
    for (uint32_t exit : state.exits)
      if (exit)
        exits.insert(exit);
    if (state.exits.size() > 1 || !isRunning())
      breakIf(test(BinaryOp::NotEqual, state.exit, integer(0)));
    region->yields = currentLeaves(carried);
  }
  takeResults(carried, op);
  // Nothing after an endless loop runs, so any state will do there.
  if (exits.empty())
    exits.insert(0);
  setExits(resultOf(op, terms.scalar(Scalar::I32)), exits);
  return resume() ? undefined(concrete(node.type)) : nullptr;
}

ValueRef Evaluator::iteration(const Node &node, ValueRef counter) {
  size_t cellCount = state.cells.size();
  frame->cells[node.local->index] = allocate(counter);
  ValueRef value = eval(*node.operands[1]);
  truncate(cellCount);
  return value;
}

ValueRef Evaluator::unrolledFor(const Node &node, ArrayRef<ValueRef> bounds) {
  if (!llvm::all_of(bounds, [](ValueRef bound) { return bound->is(V::Constant); }))
    return fail(Diag::NotConstant, "the range of a loop that is unrolled in full");
  auto wide = [&](size_t i) { return bounds[i]->constant().integer().extend(65); };
  for (llvm::APSInt counter = wide(0); counter < wide(1); counter += wide(2))
    if (!iteration(node, constant(Constant::ofInteger(bounds[0]->type->scalar(),
                                                      counter.trunc(64).getZExtValue()))))
      return nullptr;
  return unitValue;
}

ValueRef Evaluator::forLoop(const Node &node) {
  ValueRef range = eval(*node.operands[0]);
  Term factor = concrete(node.generics[0]);
  if (!range || !satisfies(Rule::within, {factor, terms.integer(0), terms.integer(64)}) ||
      !satisfies(Rule::within, {concrete(node.generics[1]), terms.integer(0), terms.integer(10)}))
    return nullptr;
  ValueList bounds = partsOf(range);
  if (isCompileTime || factor->value == 0)
    return unrolledFor(node, bounds);
  if (factor->value > 1) {
    // Whole groups of iterations come first. Where anything here would wrap, there are none.
    Term type = bounds[0]->type;
    auto compute = [&](BinaryOp op, ValueRef a, ValueRef b) { return binary(op, a, b, type); };
    auto number = [&](int64_t value) {
      return constant(Constant::ofInteger(type->scalar(), value));
    };
    ValueRef isShort = test(
        BinaryOp::LessEqual, bounds[2],
        compute(BinaryOp::Div, constant(Constant::largest(type->scalar())), number(factor->value)));
    ValueRef stride =
        choose(isShort, compute(BinaryOp::Mul, bounds[2], number(factor->value)), number(1));
    ValueRef length = compute(BinaryOp::Sub, bounds[1], bounds[0]);
    ValueRef hasGroups = test(BinaryOp::BitAnd, isShort,
                              test(BinaryOp::BitAnd, test(BinaryOp::Less, bounds[0], bounds[1]),
                                   test(BinaryOp::Greater, length, number(0))));
    ValueRef middle =
        choose(hasGroups, compute(BinaryOp::Sub, bounds[1], compute(BinaryOp::Rem, length, stride)),
               bounds[0]);
    if (!countedFor(node, {bounds[0], middle, stride}, bounds[2], factor->value))
      return nullptr;
    bounds[0] = middle;
  }
  return countedFor(node, bounds, bounds[2], 1);
}

/// The body holds `copies` iterations, `step` apart. A `for` cannot end early, so after a jump out
/// of it the remaining iterations do nothing.
ValueRef Evaluator::countedFor(const Node &node, ArrayRef<ValueRef> bounds, ValueRef step,
                               int64_t copies) {
  if (bounds[0]->is(V::Constant) && bounds[1]->is(V::Constant) &&
      !test(BinaryOp::Less, bounds[0], bounds[1])->bits)
    return unitValue;

  Op &op = append(Op::Kind::For, bounds);
  op.prefetch = concrete(node.generics[1])->value;
  Carried carried = carry(node, op);
  Region &body = op.regions[0];
  ValueRef counter = *body.parameters.insert(body.parameters.begin(), fresh(bounds[0]->type));
  llvm::SmallSetVector<uint32_t, 4> exits = state.exits;
  for (const Local *target : usageOf(node).jumpTargets)
    exits.insert(frame->cells[target->index].index + 1);
  bool mayExit = exits.size() > 1;
  if (mayExit)
    setExits(parameterise(state.exit, op), exits);
  {
    llvm::SaveAndRestore inside(region, &body);
    enclose([&]() -> ValueRef {
      for (int64_t done = 0; resume() && iteration(node, counter) && ++done < copies;)
        counter = binary(BinaryOp::Add, counter, step, counter->type);
      return nullptr;
    });
    if (failed)
      return nullptr;
    body.yields = currentLeaves(carried);
    op.mayExit = mayExit;
    if (mayExit)
      body.yields.push_back(state.exit);
  }
  takeResults(carried, op);
  setExits(mayExit ? resultOf(op, terms.scalar(Scalar::I32)) : nullptr, exits);
  return resume() ? unitValue : nullptr;
}

} // namespace tilec::sema
