// Inlines calls, and turns those of primitives into ops.
#include "sema/specialise/evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

namespace {
bool isConstant(ValueRef value) {
  return !value->is(Value::Kind::Runtime) && value->kind < Value::Kind::Reference &&
         llvm::all_of(value->parts, isConstant);
}
} // namespace

ValueRef Evaluator::call(Function *function, TermList generics, ArrayRef<ValueRef> arguments) {
  for (const Predicate &predicate : function->generics.predicates)
    if (predicate.kind == Predicate::Kind::Rule &&
        !satisfies(predicate.rule, terms.substitute(predicate.args, generics), function))
      return nullptr;
  if (llvm::isa_and_present<Trait>(function->owner))
    function = Inference(program, nullptr).implementation(function, generics);
  if (function->builtin)
    return builtin(*function->builtin, ValueList(arguments),
                   terms.substitute(function->result, generics));

  // Recursion is fine while constants end it.
  bool isRecursive = llvm::is_contained(callStack, function);
  if (function->checking == Progress::Running ||
      (isRecursive && function->isValue && generics.empty())) {
    failed |= function->isInCycle;
    for (Function *each : callStack)
      each->isInCycle = true;
    return fail(Diag::Cycle, function->name);
  }
  if (callStack.size() >= maxCalls)
    return isRecursive ? fail(Diag::Recursion, function->name)
                       : fail(Diag::LimitExceeded, "the depth of calls", maxCalls);
  const Body *body = program.bodyOf(function);
  if (!body || body->hasErrors) {
    failed = true;
    return nullptr;
  }
  llvm::SaveAndRestore mode(
      isCompileTime, isCompileTime || (function->isConst && llvm::all_of(arguments, isConstant)));
  Frame callee{function, std::move(generics), std::vector<Cell>(body->localCount), here()};
  return enter(callee, body->parameters, *body->root, arguments);
}

ValueRef Evaluator::enter(Frame &callee, ArrayRef<Pattern *> parameters, const Node &body,
                          ArrayRef<ValueRef> arguments) {
  llvm::SaveAndRestore current(frame, &callee);
  callStack.push_back(callee.function);
  size_t cellCount = state.cells.size();
  for (auto [parameter, argument] : llvm::zip(parameters, arguments))
    bind(*parameter, argument);
  ValueRef result = eval(body);
  truncate(cellCount);
  callStack.pop_back();
  return result;
}

ValueRef Evaluator::callable(const Node &node) {
  auto captured = std::make_shared<Frame>(*frame);
  if (node.is(N::Closure) && node.flag)
    for (const Local *local : usageOf(node).mentioned)
      captured->cells[local->index] = allocate(load({frame->cells[local->index]}));
  callables.push_back({&node, std::move(captured)});
  return make({V::Callable, concrete(node.type), callables.size() - 1});
}

ValueRef Evaluator::invoke(ValueRef callee, ArrayRef<ValueRef> arguments) {
  if (!callee->is(V::Callable))
    return undefined(callee->type->args.back());
  const auto &[node, captured] = callables[callee->bits];
  if (node->is(N::Function))
    return call(node->function, terms.substitute(node->generics, captured->generics), arguments);
  Frame inner = *captured;
  if (inner.function->isLibrary)
    inner.call = here();
  return enter(inner, node->patterns, *node->operands[0], arguments);
}

/// `dims` holds either every extent, or only those that the type gives as -1.
ValueRef Evaluator::shapeExtents(ValueRef shape, Term type) {
  Term sides = shape->type->args[0];
  ArrayRef<ValueRef> given = element(shape, integer(0))->parts;
  bool givesAll = given.size() == sides->args.size();
  if (!givesAll && given.size() != size_t(llvm::count(sides->args, terms.integer(-1))))
    return fail(Diag::BadArgument,
                llvm::formatv("`{0}` needs one value in `dims` for each -1, but has {1}",
                              str(sides), given.size()));
  ValueList extents;
  for (Term side : sides->args) {
    bool isDynamic = side == terms.integer(-1);
    ValueRef next = isDynamic || givesAll ? given.consume_front() : nullptr;
    extents.push_back(isDynamic ? next : fromTerm(side, type->args[0]));
  }
  return aggregate(type, extents);
}

/// Null if the primitive is left to run time.
ValueRef Evaluator::foldBuiltin(Builtin which, ArrayRef<ValueRef> arguments, Term type) {
  bool areIntegers = type->is(K::Scalar) && isInteger(type->scalar()) &&
                     llvm::all_of(arguments, [](ValueRef value) { return value->is(V::Constant); });
  switch (which) {
  case Builtin::largest:
    return constant(Constant::largest(type->scalar()));
  case Builtin::smallest:
    return constant(Constant::smallest(type->scalar()));
  case Builtin::shape_extents:
    return shapeExtents(arguments[0], type);
  case Builtin::checks_accesses:
    return boolean(!instance || !instance->entry.uncheckedAccesses);
  case Builtin::convert:
    return convert(arguments[0], type);
  case Builtin::min:
  case Builtin::max:
    return areIntegers ? choose(test(which == Builtin::min ? BinaryOp::Less : BinaryOp::Greater,
                                     arguments[0], arguments[1]),
                                arguments[0], arguments[1])
                       : nullptr;
  case Builtin::abs:
    return areIntegers ? (arguments[0]->constant().integer().isNegative()
                              ? unary(UnaryOp::Negate, arguments[0])
                              : arguments[0])
                       : nullptr;
  case Builtin::ceil_div: {
    if (!areIntegers || !fold(BinaryOp::Div, arguments[0]->constant(), arguments[1]->constant()))
      return nullptr;
    auto divide =
        isSigned(type->scalar()) ? llvm::APIntOps::RoundingSDiv : llvm::APIntOps::RoundingUDiv;
    return constant(
        {type->scalar(), divide(arguments[0]->constant().integer(),
                                arguments[1]->constant().integer(), llvm::APInt::Rounding::UP)
                             .getZExtValue()});
  }
  default:
    return nullptr;
  }
}

/// An optional operand changes which op is emitted, and a view has no stand-in.
bool Evaluator::isEmittable(ValueRef operand) {
  if (operand->type->decl == program.items.option) {
    if (!element(operand, integer(0))->is(V::Constant))
      fail(Diag::NotConstant, "whether this `Option` is `Some`");
    return !failed;
  }
  if (operand->is(V::Undefined) && !isMergeable(operand->type))
    fail(Diag::NotConstant, "this `" + str(operand->type) + "`");
  return !failed && llvm::all_of(operand->parts, [&](ValueRef part) { return isEmittable(part); });
}

ValueRef Evaluator::builtin(Builtin which, ValueList arguments, Term type) {
  for (ValueRef &argument : arguments)
    argument = loadThrough(argument);
  if (ValueRef folded = foldBuiltin(which, arguments, type); folded || failed)
    return folded;
  if (!llvm::all_of(arguments, [&](ValueRef argument) { return isEmittable(argument); }))
    return nullptr;
  if (which == Builtin::reduce || which == Builtin::scan)
    return combine(which, std::move(arguments), type);
  Op &op = append(Op::Kind::Builtin, arguments);
  op.builtin = which;
  return resultOf(op, type);
}

/// The last two arguments are the identity and the combining function.
ValueRef Evaluator::combine(Builtin which, ValueList arguments, Term type) {
  ValueRef combiner = arguments.pop_back_val();
  ValueRef identity = arguments.back();
  if (!isConstant(identity))
    return fail(Diag::NotConstant, "the identity of a reduction or a scan");
  Op &op = append(Op::Kind::Builtin, arguments);
  op.builtin = which;
  Region &body = op.regions.emplace_back();
  body.parameters = {fresh(identity->type), fresh(identity->type)};
  {
    llvm::SaveAndRestore inside(region, &body);
    std::vector<ValueRef> before = state.cells;
    ValueRef combined = enclose([&] { return invoke(combiner, body.parameters); });
    if (!combined)
      return failed ? nullptr : fail(Diag::Unsupported, "a combiner that never returns");
    if (state.cells != before)
      return fail(Diag::Unsupported, "a combiner that changes a variable outside it");
    body.yields = {combined};
  }
  return resultOf(op, type);
}

} // namespace tilec::sema
