// Inlines calls, and turns those of primitives into ops.
#include "sema/specialise/evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

namespace {
bool isConstant(ValueRef value) {
  return !value->is(Value::Kind::Runtime) && value->kind < Value::Kind::Reference &&
         llvm::all_of(value->parts, isConstant);
}

bool isScalar(ValueRef value) {
  bool isTile = value->type->is(TermKind::Adt) && value->type->args.size() == 2 &&
                value->type->args[1]->args.empty();
  return value->is(Value::Kind::Aggregate) ? llvm::all_of(value->parts, isScalar)
                                           : value->type->is(TermKind::Scalar) || isTile;
}

bool isElementwise(const Region &region) {
  return llvm::all_of(region.ops, [](const Op &op) {
    bool isArithmetic = op.kind == Op::Kind::Builtin
                            ? !op.operands.empty() && op.builtin < Builtin::make_tensor_view
                            : op.kind <= Op::Kind::Convert || op.kind == Op::Kind::If;
    return isArithmetic && llvm::all_of(op.operands, isScalar) &&
           llvm::all_of(op.results, isScalar) && llvm::all_of(op.regions, isElementwise);
  });
}

/// The functions of one or two numbers whose result every target agrees on.
std::optional<Constant> foldExact(Builtin which, Constant a, Constant b) {
  auto holds = [](BinaryOp op, Constant left, Constant right) {
    return fold(op, left, right)->bits;
  };
  if (isScale(a.scalar))
    return std::nullopt;
  switch (which) {
  case Builtin::min:
  case Builtin::max:
    return holds(which == Builtin::min ? BinaryOp::Less : BinaryOp::Greater, a, b) ||
                   holds(BinaryOp::NotEqual, b, b)
               ? a
               : b;
  case Builtin::abs:
    return (isFloat(a.scalar) ? a.real().isNegative() : a.integer().isNegative())
               ? fold(UnaryOp::Negate, a)
               : a;
  case Builtin::ceil:
  case Builtin::floor: {
    llvm::APFloat whole = a.real();
    whole.roundToIntegral(which == Builtin::ceil ? llvm::RoundingMode::TowardPositive
                                                 : llvm::RoundingMode::TowardNegative);
    return Constant{a.scalar, whole.bitcastToAPInt().getZExtValue()};
  }
  case Builtin::ceil_div: {
    if (isFloat(a.scalar) || !fold(BinaryOp::Div, a, b))
      return std::nullopt;
    auto divide = isSigned(a.scalar) ? llvm::APIntOps::RoundingSDiv : llvm::APIntOps::RoundingUDiv;
    return Constant{a.scalar,
                    divide(a.integer(), b.integer(), llvm::APInt::Rounding::UP).getZExtValue()};
  }
  default:
    return std::nullopt;
  }
}
} // namespace

ValueRef Evaluator::call(Function *function, TermList generics, ArrayRef<ValueRef> arguments) {
  for (const Predicate &predicate : function->generics.predicates)
    if (predicate.kind == Predicate::Kind::Rule &&
        !satisfies(predicate.rule, terms.substitute(predicate.args, generics), function))
      return nullptr;
  for (auto [parameter, argument] : llvm::zip(function->parameters, arguments))
    if (parameter.mustBeKnown && !isConstant(argument))
      return fail(Diag::NotConstant, ("`" + parameter.syntax->pattern->name.text + "`").str());
  if (llvm::isa_and_present<Trait>(function->owner))
    function = Inference(program, nullptr).implementation(function, generics);
  if (function->role == Function::Role::Foreign)
    return foreignCall(*function, generics, arguments);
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
  ValueRef result = enter(callee, body->parameters, *body->root, arguments);
  bool isGlobal = result && llvm::isa<ast::StaticItem>(function->item) &&
                  result->type->decl == program.items.global;
  return isGlobal ? nameGlobal(*function, result) : result;
}

/// Gives a global its name, whether it is constant, whether it is private, and its alignment.
ValueRef Evaluator::nameGlobal(const Function &item, ValueRef unnamed) {
  if (unnamed->parts.size() != 1)
    return fail(Diag::BadArgument, "a global is made by `Global::new`");
  std::string name =
      item.module->item ? (item.module->name + "_" + item.name).str() : item.name.str();
  ValueList parts{unnamed->parts[0], string(name), boolean(false), boolean(false), integer(0)};
  const ast::Attribute *options = item.attribute("global");
  for (const ast::Expr *option : options ? options->arguments : ArrayRef<ast::Expr *>()) {
    const auto *assignment = llvm::dyn_cast<ast::AssignExpr>(option);
    StringRef key = program.sources.text(assignment ? assignment->target->span : option->span);
    StringRef value = assignment ? program.sources.text(assignment->value->span) : "true";
    if (key == "constant" && (value == "true" || value == "false"))
      parts[2] = boolean(value == "true");
    else if (key == "visibility" && (value == "\"private\"" || value == "\"public\""))
      parts[3] = boolean(value == "\"private\"");
    else if (uint16_t bytes = 0; key == "alignment" && !value.getAsInteger(10, bytes) &&
                                 llvm::isPowerOf2_32(bytes) && bytes >= 8)
      parts[4] = integer(bytes);
    else
      program.diagnostics.report(Diag::BadAttribute, option->span,
                                 "a global takes `constant`, `visibility = \"private\"`, and an "
                                 "`alignment` of 8, 16, 32 and so on");
  }
  return aggregate(unnamed->type, parts);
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
    for (const Local *local : usageOf(node).mentioned) {
      ValueRef value = load({frame->cells[local->index]});
      // Copies of the closure would share the variable, where each should have its own.
      if (usageOf(node).changed.contains(local) && !value->type->is(TermKind::Reference))
        return fail(Diag::Unsupported,
                    "a `move` closure that changes what it captures; drop the `move`");
      captured->cells[local->index] = allocate(value);
    }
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
  if (type->is(K::Scalar) && !arguments.empty() &&
      llvm::all_of(arguments, [](ValueRef value) { return value->is(V::Constant); }))
    if (std::optional<Constant> folded =
            foldExact(which, arguments.front()->constant(), arguments.back()->constant()))
      return constant(*folded);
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
  case Builtin::bits_of:
    return constant({Scalar::I64, info(arguments[0]->type->scalar()).bits});
  case Builtin::identity:
    return arguments[0];
  case Builtin::check:
    return check(arguments[0], arguments[1]->text);
  case Builtin::new_global:
    return aggregate(type, arguments);
  case Builtin::global_cells:
    if (arguments[0]->parts.size() <= 1)
      return fail(Diag::BadArgument, "a `Global` must be a `static`");
    if (arguments[0]->parts[2]->bits && arguments[1]->bits)
      return fail(Diag::NotMutable, "write", "a constant global");
    if (std::optional<std::string> fault = tileShapeFault(arguments[0]->type->args[1]))
      return fail(Diag::BadTileShape, str(arguments[0]->type->args[1]), *fault);
    usesGlobals = true;
    return nullptr;
  case Builtin::may_change:
    return boolean(!readOnlyTensors.contains(arguments[0]));
  case Builtin::tensor_id:
    return constant({Scalar::I64, arguments[0]->bits});
  case Builtin::given_by: {
    Op &copy = append(Op::Kind::Builtin, arguments[0]);
    copy.builtin = Builtin::retype;
    ValueRef index = resultOf(copy, type);
    for (ValueRef owner : arguments[1]->parts)
      mappedIndices.insert({index, owner->bits, arguments[2]->bits});
    return index;
  }
  case Builtin::is_given_by:
    return boolean(mappedIndices.contains({arguments[0], arguments[1]->bits, arguments[2]->bits}) ||
                   mappedIndices.contains({arguments[0], uint64_t(-1), arguments[2]->bits}));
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
  if (!canRunHere(which) ||
      !llvm::all_of(arguments, [&](ValueRef argument) { return isEmittable(argument); }))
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

  Op &op = append(Op::Kind::Builtin, arguments);
  op.builtin = which;
  op.mayNotCommute =
      combiner->is(V::Callable) && !callables[combiner->bits].frame->function->isLibrary;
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
    if (!isElementwise(body))
      return fail(Diag::Unsupported, "a combiner with anything but scalar arithmetic and `if`");
    body.yields = {combined};
  }
  return resultOf(op, type);
}

} // namespace tilec::sema
