// Calls of functions, methods, constructors and closures.
#include "sema/check/checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

/// Still checks the arguments of a call that cannot be made.
Node *Checker::abandon(ArrayRef<ast::Expr *> arguments, Span span) {
  for (const ast::Expr *argument : arguments)
    check(*argument, terms.error());
  return error(span);
}

bool Checker::checkCount(StringRef name, size_t wanted, ArrayRef<ast::Expr *> given, Span span,
                         const Decl *decl) {
  if (wanted == given.size())
    return true;
  Diagnostic &wrong =
      report(Diag::WrongArgumentCount, span, name, counted(wanted, "argument"),
             llvm::formatv("{0} {1}", given.size(), given.size() == 1 ? "was" : "were"));
  if (const auto *called = llvm::dyn_cast_if_present<Function>(decl); called && wanted) {
    std::string list;
    for (const Function::Parameter &parameter : ArrayRef(called->parameters).take_back(wanted))
      list += (list.empty() ? "`" : ", `") +
              program.sources.text(parameter.syntax->pattern->span.to(parameter.syntax->type->span))
                  .str() +
              "`";
    wrong.note("it takes " + list);
    if (wanted > given.size())
      offerMarkers(wrong, *called, wanted - given.size(), given);
  }
  return false;
}

Node *Checker::call(const ast::CallExpr &syntax, Term hint) {
  const auto *named = llvm::dyn_cast<ast::PathExpr>(syntax.callee);
  if (!named)
    return invoke(check(*syntax.callee), syntax);
  // A variable may share its name with a function, as `num_tiles` often does.
  if (Local *local = named->path.isName() ? visible.lookup(named->path.last().text) : nullptr) {
    Term type = withoutReferences(inference.resolve(local->type));
    if (type->is(K::Function) || inference.callableBound(type) ||
        !program.lookup(lowerer.module, local->name, Namespace::Value))
      return invoke(use(local, named->span), syntax);
  }
  std::optional<Callee> target = callee(named->path, "the function");
  if (!target)
    return abandon(syntax.arguments, syntax.span);
  if (target->variant)
    return construct(*target, syntax, hint);
  if (target->function->isValue)
    return invoke(callFunction(*target, {}, {}, named->span, named->span, nullptr), syntax);
  return callFunction(*target, {}, syntax.arguments, named->path.last().span, syntax.span, hint);
}

Node *Checker::callFunction(Callee target, ArrayRef<Node *> given, ArrayRef<ast::Expr *> arguments,
                            Span nameSpan, Span span, Term hint) {
  Function &called = *target.function;
  if (!called.result) {
    report(Diag::Cycle, nameSpan, called.name);
    return error(span);
  }
  if (called.isUnsafe && !isUnsafe)
    report(Diag::NeedsUnsafe, nameSpan, ("calling `" + called.name + "`").str(),
           "an `unsafe` block or function")
        .fix(span, "unsafe { " + program.sources.text(span) + " }",
             "if it is sound, wrap it in `unsafe { }`");
  if (!checkCount(called.name, called.parameters.size() - given.size(), arguments, nameSpan,
                  &called))
    return abandon(arguments, span);

  using Role = Function::Role;
  bool isLaunch = (called.role == Role::Kernel && function.runsOnHost()) ||
                  (called.role == Role::Host && function.role == Role::Test);
  if (!isLaunch && called.role == Role::Host && !called.attribute("host")->arguments.empty())
    report(Diag::BadEntry, nameSpan, "this call would skip the host function's preconditions")
        .help("move its body to a plain function, and call that");
  SmallVector<Node *> operands(called.parameters.size());
  auto checkArguments = [&](bool closures) {
    for (auto [i, parameter] : llvm::enumerate(called.parameters)) {
      const ast::Expr *syntax = i < given.size() ? nullptr : arguments[i - given.size()];
      if (llvm::isa_and_present<ast::ClosureExpr>(syntax) != closures)
        continue;
      Term type = terms.substitute(parameter.type, target.generics);
      if (isLaunch)
        type = launchType(type, syntax->span);
      if (parameter.constant) {
        operands[i] = make(N::Constant, syntax->span, type);
        operands[i]->term = lowerer.constant(*syntax, type);
        inference.unify(target.generics[parameter.constant->index], operands[i]->term);
        continue;
      }
      size_t errorsBefore = program.diagnostics.count();
      operands[i] = coerce(syntax ? check(*syntax, type) : given[i], type,
                           "for `" + program.sources.text(parameter.syntax->pattern->span) +
                               "` of `" + called.name + "`");
      // The wrong argument may be the one that settled the generics, so the rest are let off.
      if (program.diagnostics.count() > errorsBefore && parameter.type->hasParameters)
        llvm::fill(target.generics, terms.error());
    }
  };
  // Closures go last: their parameters' types come from the bounds, given the other arguments.
  checkArguments(false);
  Term result = terms.substitute(called.result, target.generics);
  if (hint && result->hasVariables)
    inference.unify(result, hint, span);
  checkMarkers(called, operands, target.generics);
  inference.requirePredicatesOf(&called, target.generics, nameSpan);
  inference.solve();
  checkArguments(true);

  if (program.index && program.sources.text(nameSpan) == called.name)
    noted.mentions.push_back({Index::Kind::Item, nameSpan, called.span, result, &called});
  // With a wrong argument, whatever was inferred from the others is in doubt too.
  if (llvm::any_of(operands, [](Node *operand) { return operand->is(N::Error); }) &&
      called.result->hasParameters)
    result = terms.error();
  Node *node = make(isLaunch ? N::Launch : N::Call, span, result, operands);
  node->function = &called;
  node->generics = program.arena.copy(target.generics);
  return node;
}

/// What a launch passes for a parameter: for a tensor, one of any extents, which the launcher
/// checks.
Term Checker::launchType(Term declared, Span span) {
  bool isMapped = declared->decl == program.items.mapped;
  Term tensor = declared->is(K::Reference) ? declared->args[0] : declared;
  if (!isMapped && !program.isTensor(tensor))
    return declared->is(K::Tuple)
               ? terms.map(declared, [&](Term part) { return launchType(part, span); })
               : declared;
  Term shape = inference.resolve(tensor->args[1]);
  auto any = [&](Term) { return inference.fresh(span, "this tensor's shape"); };
  return terms.reference(
      terms.adt(program.items.tensor,
                {tensor->args[0], shape->is(K::List) ? terms.map(shape, any) : any(shape)}),
      isMapped || declared->value);
}

/// `launch!([x, y], kernel(...))`.
Node *Checker::launchOnGrid(const ast::MacroExpr &syntax) {
  if (!checkCount("launch", 2, syntax.arguments, syntax.name.span, nullptr))
    return error(syntax.span);
  Node *grid =
      checkAs(*syntax.arguments[0],
              terms.array(scalar(Scalar::I32), inference.fresh(syntax.span, "this grid's rank")));
  Node *launch = check(*syntax.arguments[1]);
  if (!launch->is(N::Launch)) {
    if (!launch->type->hasError)
      report(Diag::BadArgument, launch->span,
             "`launch!` takes a call of an entry, in a `#[host]` or a `#[test]` function");
    return error(syntax.span);
  }
  SmallVector<Node *> operands(launch->operands);
  operands.push_back(grid);
  launch->operands = program.arena.copy(operands);
  launch->flag = true;
  return launch;
}

Node *Checker::construct(const Callee &target, const ast::CallExpr &syntax, Term hint) {
  const Variant &variant = *target.variant;
  if (!checkCount(variant.name, variant.fields.size(), syntax.arguments, syntax.callee->span,
                  nullptr))
    return abandon(syntax.arguments, syntax.span);
  Term type = terms.adt(variant.adt(), target.generics);
  if (hint)
    inference.unify(type, hint, syntax.span);
  inference.requirePredicatesOf(variant.adt(), target.generics, syntax.callee->span);
  SmallVector<Node *> operands;
  for (auto [argument, wanted] :
       llvm::zip(syntax.arguments, program.fieldsOf(type, variant.index))) {
    fieldOf(variant, {variant.syntax->fields[operands.size()].name.text, argument->span}, type);
    operands.push_back(checkAs(*argument, wanted));
  }
  Node *node = make(N::Aggregate, syntax.span, type, operands);
  node->index = variant.index;
  return node;
}

Node *Checker::invoke(Node *value, const ast::CallExpr &syntax) {
  value = derefAll(value);
  Term type = structure(value);
  Term signature = type->is(K::Function) ? type : inference.callableBound(type);
  if (!signature && !type->hasError)
    report(Diag::WrongKindOfName, value->span, "a function", "a value of type", describe(type));
  if (!signature || !checkCount(program.sources.text(value->span), signature->args.size() - 1,
                                syntax.arguments, value->span, nullptr))
    return abandon(syntax.arguments, syntax.span);
  SmallVector<Node *> operands{value};
  for (auto [argument, wanted] : llvm::zip(syntax.arguments, signature->args))
    operands.push_back(checkAs(*argument, wanted));
  return make(N::Invoke, syntax.span, signature->args.back(), operands);
}

Node *Checker::methodCall(Node *receiver, const ast::PathSegment &method, ArrayRef<Node *> given,
                          ArrayRef<ast::Expr *> arguments, Span span, Term hint) {
  Node *place = derefAll(receiver);
  Term type = structure(place);
  if (program.index)
    noted.receivers.push_back({receiver->span.end, type});
  if (type->hasError || method.name.text.empty())
    return abandon(arguments, span);

  Callee target;
  Inference::Member member;
  for (Node *step = place; !member.function; step = step->operands[0]) {
    member = inference.findMember(known(step), method.name.text, method.name.span, target.generics);
    if (member.function)
      place = step;
    if (step == receiver)
      break;
  }
  if (!member.function || !member.function->hasSelf) {
    Diagnostic &unknown = reportMissingMember(type, method.name, "method");
    return offerCast(unknown, method.name, arguments, span) ? error(span)
                                                            : abandon(arguments, span);
  }
  target.function = chosen(member, method.name);
  if (!target.function)
    return abandon(arguments, span);
  lowerer.arguments(target.function, &method, method.name.span, target.generics);

  const ast::Type &self = *target.function->parameters[0].syntax->type;
  SmallVector<Node *> operands{
      self.kind == ast::Type::Kind::Reference ? borrow(place, self.isMutable, place->span) : place};
  llvm::append_range(operands, given);
  return callFunction(std::move(target), operands, arguments, method.name.span, span, hint);
}

Node *Checker::closure(const ast::ClosureExpr &syntax, Term hint) {
  Scope scope(*this, syntax.span);
  unsigned firstLocal = locals.size();
  llvm::SaveAndRestore outerLoops(breakables, {});
  llvm::SaveAndRestore outerDivergence(diverges);
  bool isHinted =
      hint && hint->is(K::Function) && hint->args.size() == syntax.parameters.size() + 1;
  TermList signature;
  auto next = [&](const ast::Type *written, Span span) {
    if (written)
      signature.push_back(annotation(*written));
    else if (isHinted || (hint && hint->hasError))
      signature.push_back(isHinted ? hint->args[signature.size()] : terms.error());
    else
      signature.push_back(inference.fresh(span, "this closure's types"));
    return signature.back();
  };
  SmallVector<Pattern *> parameters;
  for (const ast::Parameter &parameter : syntax.parameters)
    parameters.push_back(
        irrefutable(*parameter.pattern, next(parameter.type, parameter.pattern->span)));
  Node *body = returning(*syntax.body, next(syntax.result, syntax.span));
  Node *node = make(N::Closure, syntax.span, terms.make(K::Function, signature), body);
  node->patterns = program.arena.copy(parameters);
  node->flag = syntax.isMove;
  node->index = firstLocal;
  return node;
}

} // namespace tilec::sema
