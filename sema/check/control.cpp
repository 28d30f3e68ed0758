// Blocks, statements, branches and loops.
#include "sema/check/checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

/// Equalities that only an instance can decide go just before the statement that needs them, so
/// that dead code is not held to them.
void Checker::addStatement(SmallVector<Node *> &statements, Node *next) {
  for (const Obligation &equality : inference.takePerInstance()) {
    statements.push_back(
        make(N::RequireEqual, equality.span ? equality.span : next->span, terms.unit()));
    statements.back()->generics = program.arena.copy(equality.predicate.args);
  }
  statements.push_back(next);
}

/// A block whose value is its last statement's, or that of a jump to `target`.
Node *Checker::jumpable(Local *target, ArrayRef<Node *> statements, Span span) {
  bool isJumpedTo = target && target->isJumpedTo;
  Node *node =
      make(N::Block, span, isJumpedTo ? target->type : statements.back()->type, statements);
  node->flag = true;
  node->local = isJumpedTo ? target : nullptr;
  return node;
}

Node *Checker::returning(const ast::Expr &body, Term type) {
  llvm::SaveAndRestore outer(returnTarget, hidden(body.span, type));
  diverges = false;
  Node *value = checkAs(body, type);
  return returnTarget->isJumpedTo ? jumpable(returnTarget, value, body.span) : value;
}

Node *Checker::block(const ast::BlockExpr &syntax, Term hint) {
  Scope scope(*this, syntax.span);
  llvm::SaveAndRestore outerSafety(isUnsafe, isUnsafe || syntax.isUnsafe);
  llvm::SaveAndRestore outerModule(lowerer.module);
  SmallVector<ast::Item *> items;
  for (const ast::Statement &each : syntax.statements)
    if (each.item)
      items.push_back(each.item);
  if (!items.empty())
    lowerer.module = program.declareBlock(items, lowerer.module);

  Local *target = nullptr;
  if (!syntax.label.text.empty()) {
    target = hidden(syntax.span, hint ? hint : inference.fresh(syntax.span, "this block's type"));
    breakables.push_back({Breakable::Kind::Block, syntax.label.text, target, nullptr});
  }
  bool divergedBefore = std::exchange(diverges, false);
  bool isBroken = false;
  SmallVector<Node *> statements;
  for (const ast::Statement &each : syntax.statements) {
    if (each.item)
      continue;
    addStatement(statements, statement(each));
    isBroken |= each.value && each.value->kind == ast::Expr::Kind::Error;
  }
  if (syntax.tail)
    addStatement(statements, check(*syntax.tail, hint));
  Term type = syntax.tail ? statements.back()->type
              : isBroken  ? terms.error()
              : diverges  ? terms.never()
                          : terms.unit();
  Node *node = make(N::Block, syntax.span, type, statements);
  node->flag = syntax.tail;
  if (target) {
    breakables.pop_back();
    diverges &= !target->isJumpedTo;
    node = jumpable(target, coerce(node, target->type), syntax.span);
  }
  diverges |= divergedBefore;
  return node;
}

Node *Checker::statement(const ast::Statement &syntax) {
  if (syntax.fragment && program.index)
    check(*syntax.fragment);
  if (syntax.pattern)
    return let(syntax);
  return syntax.hasSemicolon ? check(*syntax.value) : checkAs(*syntax.value, terms.unit());
}

Node *Checker::bind(Pattern *target, Node *value) {
  Node *node =
      make(N::Let, target->span, terms.unit(), value ? ArrayRef(value) : ArrayRef<Node *>());
  node->patterns = program.arena.copy(std::array{target});
  return node;
}

Node *Checker::let(const ast::Statement &syntax) {
  size_t errorsBefore = program.diagnostics.count();
  Term type = syntax.type ? annotation(*syntax.type) : nullptr;
  Node *value = syntax.value ? check(*syntax.value, type) : nullptr;
  if (!type)
    type = value && !value->type->is(K::Never)
               ? value->type
               : inference.fresh(syntax.pattern->span, "this variable's type");
  // Where the annotation and the value disagree, later uses are held to neither.
  bool isInDoubt = value && !value->type->is(K::Error) && (syntax.type || value->type->isUnit());
  if (value)
    value = coerce(value, type, "", syntax.type ? syntax.type->span : Span());
  if (isInDoubt && program.diagnostics.count() > errorsBefore)
    type = terms.error();
  if (syntax.otherwise) {
    llvm::SaveAndRestore outer(diverges);
    Node *otherwise = checkAs(*syntax.otherwise, terms.never());
    Node *node = bind(pattern(*syntax.pattern, type), value);
    node->operands = program.arena.copy(std::array{value, otherwise});
    return node;
  }

  Term resolved = inference.resolve(type);
  bool isWide = resolved->isScalar(Scalar::I32) || resolved->isScalar(Scalar::Usize) ||
                inference.domainOf(resolved) == Domain::Integer;
  bool mayBeConstant = value && isWide && syntax.pattern->kind == ast::Pattern::Kind::Binding &&
                       !syntax.pattern->isMutable;
  Term constant = mayBeConstant ? lowerer.constantIfPlain(*syntax.value) : nullptr;
  size_t firstLocal = locals.size();
  size_t firstNoted = noted.variables.size();
  Pattern *target = irrefutable(*syntax.pattern, type);
  for (Local *local : ArrayRef(locals).drop_front(firstLocal)) {
    local->isDeferred = !value;
    local->constant = type->hasError ? type : constant;
  }
  for (Index::Variable &variable : llvm::drop_begin(noted.variables, firstNoted))
    variable.isInferred = !syntax.type;
  return bind(target, value);
}

Node *Checker::condition(const ast::Expr &syntax) {
  Term flag = scalar(Scalar::Bool);
  const auto *test = llvm::dyn_cast<ast::LetExpr>(&syntax);
  if (!test) {
    Node *value = check(syntax, flag);
    if (!program.isTile(known(value)))
      return coerce(value, flag);
    report(Diag::TypeMismatch, value->span, "bool", describe(value->type))
        .help("choose element by element with `select`");
    return error(value->span);
  }
  Node *subject = check(*test->value);
  Node *node = make(N::Matches, syntax.span, flag, subject);
  node->patterns = program.arena.copy(std::array{pattern(*test->pattern, subject->type)});
  return node;
}

/// Gives the branches one type: the hint if the first that has a value fits it, else that one's.
Term Checker::join(llvm::MutableArrayRef<Node *> branches, Term hint) {
  Node **first = llvm::find_if(branches, [](Node *branch) { return !branch->type->is(K::Never); });
  if (first == branches.end())
    return terms.never();
  Node *hinted = hint ? tryCoerce(*first, hint) : nullptr;
  Term type = hinted ? hint : (*first)->type;
  for (Node *&branch : branches)
    branch = &branch != first ? coerce(branch, type) : hinted ? hinted : branch;
  return type;
}

Node *Checker::ifElse(const ast::IfExpr &syntax, Term hint) {
  std::optional<Scope> scope(std::in_place, *this, syntax.then->span);
  Node *test = condition(*syntax.condition);
  bool divergedBefore = std::exchange(diverges, false);
  Node *branches[2] = {syntax.otherwise ? check(*syntax.then, hint)
                                        : checkAs(*syntax.then, terms.unit())};
  scope.reset();
  bool thenDiverges = std::exchange(diverges, false);
  branches[1] = syntax.otherwise ? check(*syntax.otherwise, hint) : unit(syntax.span);
  diverges = divergedBefore || (thenDiverges && diverges);
  Term type = join(branches, hint);
  return make(N::If, syntax.span, branches[0]->is(N::Error) ? terms.error() : type,
              {test, branches[0], branches[1]});
}

Node *Checker::match(const ast::MatchExpr &syntax, Term hint) {
  Node *subject = check(*syntax.subject);
  bool divergedBefore = diverges;
  bool allDiverge = true;
  SmallVector<Pattern *> tests;
  SmallVector<Pattern *, 1> unguarded;
  SmallVector<Node *> guards, bodies;
  for (const ast::MatchExpr::Arm &arm : syntax.arms) {
    Scope scope(*this, arm.body->span);
    tests.push_back(pattern(*arm.pattern, subject->type));
    if (!arm.guard)
      unguarded.push_back(tests.back());
    guards.push_back(arm.guard ? condition(*arm.guard) : boolean(true, arm.pattern->span));
    diverges = false;
    bodies.push_back(check(*arm.body, hint));
    allDiverge &= diverges;
  }
  diverges = divergedBefore || allDiverge;
  coverage.emplace_back(syntax.subject->span, unguarded);
  Term type = join(bodies, hint);
  SmallVector<Node *> operands{subject};
  for (auto [guard, body] : llvm::zip(guards, bodies))
    operands.append({guard, body});
  Node *node = make(N::Match, syntax.span, type, operands);
  node->patterns = program.arena.copy(tests);
  return node;
}

Node *Checker::loop(const ast::LoopExpr &syntax, Term hint) {
  Scope scope(*this, syntax.span);
  llvm::SaveAndRestore outer(diverges);
  Term type = syntax.condition ? terms.unit()
              : hint           ? hint
                               : inference.fresh(syntax.span, "this loop's value");
  Breakable self{syntax.condition ? Breakable::Kind::Counted : Breakable::Kind::Loop,
                 syntax.label.text, hidden(syntax.span, type), hidden(syntax.span, terms.unit())};
  Node *test = syntax.condition ? condition(*syntax.condition) : boolean(true, syntax.span);
  breakables.push_back(self);
  Node *body = jumpable(self.next, checkAs(*syntax.body, terms.unit()), syntax.body->span);
  breakables.pop_back();
  Node *node = make(N::Loop, syntax.span, syntax.condition ? type : terms.never(), {test, body});
  return jumpable(self.exit, node, syntax.span);
}

/// The unroll factor, with 0 for all, and the prefetch depth, with 0 for none.
TermList Checker::loopOptions(const ast::ForExpr &syntax, bool isOverArray) {
  TermList options{terms.integer(!isOverArray), terms.integer(0)};
  for (const ast::Attribute &attribute : syntax.attributes) {
    StringRef name = attribute.path.last().text;
    bool isUnroll = name == "unroll";
    if (isUnroll && attribute.arguments.empty())
      options[0] = terms.integer(0);
    else if ((isUnroll || name == "prefetch") && attribute.arguments.size() == 1)
      options[!isUnroll] = lowerer.constant(*attribute.arguments[0], scalar(Scalar::I32));
    else if (!attribute.lintLevel())
      report(Diag::BadAttribute, attribute.span,
             "a loop takes `#[unroll]`, `#[unroll(n)]` and `#[prefetch(n)]`");
  }
  return options;
}

/// The library says how to count through each iterable type: `loop_bounds` gives the counter's
/// start, end and step, and `loop_item` the item for a value of the counter.
Node *Checker::forLoop(const ast::ForExpr &syntax) {
  Scope scope(*this, syntax.span);
  Span span = syntax.iterated->span;
  Node *iterated = check(*syntax.iterated);
  llvm::SaveAndRestore outer(diverges);
  Term type = withoutReferences(structure(iterated));
  TermList ignored;
  if (!type->hasError && !inference.probe([&] {
        return inference.findMember(type, "loop_bounds", span, ignored).function;
      })) {
    report(Diag::WrongKindOfName, span, "a range or an array", "a value of type", describe(type));
    iterated = error(span);
  }
  Local *source = hidden(span, iterated->type);
  Node *start = bind(bindingPattern(source), iterated);
  Node *bounds = methodCall(use(source, span), {{"loop_bounds", span}}, {}, {}, span, nullptr);
  Local *counter =
      hidden(span, known(bounds)->is(K::Tuple) ? known(bounds)->args[0] : terms.error());
  Node *item =
      methodCall(use(source, span), {{"loop_item", span}}, use(counter, span), {}, span, nullptr);

  Breakable self{Breakable::Kind::Counted, syntax.label.text, hidden(syntax.span, terms.unit()),
                 hidden(syntax.span, terms.unit())};
  Node *named = bind(irrefutable(*syntax.pattern, item->type), item);
  breakables.push_back(self);
  Node *body = jumpable(self.next, {named, checkAs(*syntax.body, terms.unit())}, syntax.body->span);
  breakables.pop_back();

  Node *node = make(N::For, syntax.span, terms.unit(), {bounds, body});
  node->local = counter;
  node->generics = program.arena.copy(loopOptions(syntax, type->is(K::Array)));
  return jumpable(self.exit, {start, node}, syntax.span);
}

Node *Checker::jump(const ast::JumpExpr &syntax) {
  using Jump = ast::JumpExpr::Jump;
  Local *target = returnTarget;
  if (syntax.jump != Jump::Return) {
    StringRef label = syntax.label.text;
    auto found = llvm::find_if(llvm::reverse(breakables), [&](const Breakable &each) {
      return label.empty() ? each.kind != Breakable::Kind::Block : each.label == label;
    });
    const char *mistake = nullptr;
    if (found == breakables.rend())
      mistake = label.empty() ? "this jump is not inside a loop"
                              : "no enclosing loop or block has this label";
    else if (syntax.jump == Jump::Continue && !found->next)
      mistake = "`continue` needs a loop, and this label is a block's";
    else if (syntax.value && found->kind == Breakable::Kind::Counted)
      mistake = "only a `loop` or a labelled block can `break` with a value";
    if (mistake) {
      report(Diag::MisplacedJump, label.empty() ? syntax.span : syntax.label.span, mistake);
      return error(syntax.span);
    }
    target = syntax.jump == Jump::Break ? found->exit : found->next;
  }
  target->isJumpedTo = true;
  Node *value =
      syntax.value ? checkAs(*syntax.value, target->type) : coerce(unit(syntax.span), target->type);
  Node *node = make(N::Jump, syntax.span, terms.never(), value);
  node->local = target;
  return node;
}

} // namespace tilec::sema
