// Variables, coercions, and the start and end of checking a body.
#include "sema/check/checker.h"
#include "sema/check/exhaustive.h"
#include "sema/check/ownership.h"
#include "sema/constant.h"

namespace tilec::sema {

Checker::Checker(Program &program, Function &function)
    : program(program), terms(program.terms), function(function),
      inference(program, &function.generics), lowerer(program, function.module, &function.generics),
      isUnsafe(function.isUnsafe), scopeEnd(function.item->span.end) {
  lowerer.inference = &inference;
  lowerer.localConstant = [this](ast::Name name) -> std::optional<Term> {
    Local *local = visible.lookup(name.text);
    if (local)
      mention(local, name.span);
    return local ? std::optional(local->constant) : std::nullopt;
  };
}

const Body *Checker::run() {
  size_t errorsBefore = program.diagnostics.count();
  SmallVector<Pattern *> parameters;
  for (const Function::Parameter &parameter : function.parameters) {
    const ast::Pattern &syntax = *parameter.syntax->pattern;
    if (!function.isLibrary)
      inference.requireWellFormed(parameter.type, parameter.syntax->type->span);
    if (Local *earlier = visible.lookup(syntax.name.text))
      report(Diag::DuplicateName, syntax.name.span, syntax.name.text, "declared")
          .label(earlier->span, "first declared here");
    parameters.push_back(parameter.constant
                             ? makePattern(Pattern::Kind::Wildcard, syntax.span, parameter.type)
                             : irrefutable(syntax, parameter.type));
  }
  Node *root = returning(*function.bodySyntax, function.result);
  do
    inference.solve();
  while (inference.defaultNumbers());
  SmallVector<Node *> statements;
  addStatement(statements, root);
  if (statements.size() > 1)
    root = jumpable(nullptr, statements, root->span);

  finish();
  auto isBroken = [&] {
    return program.diagnostics.count() > errorsBefore ||
           llvm::any_of(nodes, [](Node *node) { return node->type->hasError; });
  };
  if (!isBroken())
    reportUninferred();
  Body *body =
      program.arena.make<Body>({program.arena.copy(parameters), root, unsigned(locals.size()),
                                isBroken(), program.arena.copy(locals)});
  if (!body->hasErrors)
    for (const auto &[span, rows] : coverage)
      if (std::optional<std::string> missing = findUncovered(program, rows))
        report(Diag::NotExhaustive, span, *missing);
  if (!body->hasErrors && !function.isLibrary)
    checkOwnership(inference, *body);
  body->hasErrors = isBroken();
  return body;
}

void Checker::finishIndex() {
  // Inference variables mean nothing outside this body.
  std::function<Term(Term)> close = [&](Term term) {
    return term->is(K::Variable) ? terms.error()
           : term->hasVariables  ? terms.map(term, close)
                                 : term;
  };
  auto publish = [&](auto &from, auto &into) {
    for (auto entry : from) {
      entry.type = close(inference.resolve(entry.type));
      into.push_back(entry);
    }
  };
  publish(noted.mentions, program.index->mentions);
  publish(noted.variables, program.index->variables);
  publish(noted.receivers, program.index->receivers);
}

void Checker::mention(Local *local, Span span) {
  local->isUsed = true;
  if (program.index && !local->name.empty())
    noted.mentions.push_back({Index::Kind::Variable, span, local->span, local->type});
}

void Checker::finish() {
  if (program.index)
    finishIndex();
  for (Local *local : locals)
    local->type = inference.resolve(local->type);
  for (Pattern *each : patterns)
    each->type = inference.resolve(each->type);
  for (Node *node : nodes) {
    node->type = inference.resolve(node->type);
    for (Term &argument : node->generics)
      argument = inference.resolve(argument);
    if (node->is(N::Literal) && node->type->is(K::Scalar) &&
        !Constant::ofLiteral(*node->literal, node->flag, node->type->scalar()))
      report(Diag::LiteralOutOfRange, node->span, program.sources.text(node->span),
             str(node->type));
  }
}

namespace {
Term firstVariable(ArrayRef<Term> list) {
  for (Term term : list)
    if (term->hasVariables)
      return term->is(TermKind::Variable) ? term : firstVariable(term->args);
  return nullptr;
}
} // namespace

void Checker::reportUninferred() {
  for (Node *node : nodes) {
    Term open = firstVariable(node->type);
    open = open ? open : firstVariable(node->generics);
    if (!open)
      continue;
    const Inference::Variable &variable = inference.variable(open);
    std::string what = variable.what.starts_with("th")
                           ? variable.what.str()
                           : ("the generic argument `" + variable.what + "`").str();
    report(Diag::CannotInfer, variable.origin, what)
        .help("annotate the result's type, or give the argument with `::<...>`");
    return;
  }
}

Checker::Scope::~Scope() {
  checker.scopeEnd = outerEnd;
  for (; checker.shadowed.size() > size; checker.shadowed.pop_back())
    checker.visible[checker.shadowed.back().first] = checker.shadowed.back().second;
}

Local *Checker::declare(ast::Name name, Term type) {
  Local *local = locals.emplace_back(
      program.arena.make<Local>({name.text, name.span, type, unsigned(locals.size())}));
  if (name.text.empty())
    return local;
  shadowed.emplace_back(name.text, std::exchange(visible[name.text], local));
  if (program.index) {
    noted.mentions.push_back({Index::Kind::Variable, name.span, name.span, type});
    noted.variables.push_back({name, type, scopeEnd});
  }
  return local;
}

Node *Checker::make(N kind, Span span, Term type, ArrayRef<Node *> operands) {
  return nodes.emplace_back(
      program.arena.make<Node>({kind, span, type, program.arena.copy(operands)}));
}

Node *Checker::use(Local *local, Span span) {
  mention(local, span);
  Node *node = make(N::Local, span, local->type);
  node->local = local;
  return node;
}

Term Checker::annotation(const ast::Type &syntax) {
  Term type = lowerer.type(syntax);
  inference.requireWellFormed(type, syntax.span);
  return type;
}

Term Checker::known(const Node *node) {
  if (inference.domainOf(node->type) == Domain::Any)
    inference.solve();
  return inference.resolve(node->type);
}

Term Checker::structure(const Node *node) {
  Term type = known(node);
  if (inference.domainOf(type) != Domain::Any)
    return type;
  report(Diag::CannotInfer, node->span, "this value's type, which must be known here");
  inference.unify(type, terms.error());
  return terms.error();
}

void Checker::requireRule(Rule rule, Term argument, Span span) {
  inference.require({Predicate::Kind::Rule, {argument}, nullptr, rule}, span);
}

Node *Checker::deref(Node *node) { return make(N::Deref, node->span, known(node)->args[0], node); }

Node *Checker::derefAll(Node *node) {
  while (known(node)->is(K::Reference))
    node = deref(node);
  return node;
}

Node *Checker::borrow(Node *place, bool isMutable, Span span) {
  if (isMutable)
    requireMutable(place, "mutably borrow");
  Node *node = make(N::Borrow, span, terms.reference(place->type, isMutable), place);
  node->flag = isMutable;
  return node;
}

void Checker::requireMutable(const Node *place, StringRef action) {
  std::string text = ("`" + program.sources.text(place->span) + "`").str();
  const Node *root = place->placeRoot();
  if (root->is(N::Local)) {
    Local &local = *root->local;
    bool isFirstValue = local.isDeferred && root == place && action == "assign to";
    // One `mut` mends every later use too.
    bool isFirst = !local.isMutated;
    local.isMutated |= local.isMutable || !isFirstValue;
    if (!local.isMutable && isFirst && !isFirstValue && !local.name.empty() &&
        !root->type->hasError)
      report(Diag::NotMutable, place->span, action, text + ", which is not declared `mut`")
          .label(local.span, "declared here")
          .fix(local.span.start(), "mut ", "declare it as `mut " + local.name + "`");
  }
  for (; root->is(N::Deref); root = root->operands[0]->placeRoot()) {
    const Node *reference = root->operands[0];
    if (known(reference)->isMutableReference())
      continue;
    Local *holder = reference->is(N::Local) ? reference->local : nullptr;
    if (holder && std::exchange(holder->isMutated, true))
      return;
    Diagnostic &shared =
        report(Diag::NotMutable, place->span, action, text + " through a shared reference");
    for (const Function::Parameter &parameter : function.parameters) {
      const ast::Type &type = *parameter.syntax->type;
      if (holder && parameter.syntax->pattern->name.span == holder->span &&
          type.kind == ast::Type::Kind::Reference) {
        shared.label(type.span, "this is a `&`, not a `&mut`")
            .fix(type.elements[0]->span.start(), "mut ", "take it as `&mut`");
        return;
      }
    }
    shared.label(holder ? holder->span : Span(), "this is a `&`, not a `&mut`");
    return;
  }
}

Node *Checker::tryCoerce(Node *node, Term type) {
  Term from = inference.resolve(node->type);
  Term to = inference.resolve(type);
  if (from->is(K::Never))
    return to == from ? node : make(N::Unreachable, node->span, type, node);
  if (from->is(K::Pointer) && to->is(K::Pointer) && from->value > to->value)
    return inference.unify(from->args[0], to->args[0]) ? make(N::Cast, node->span, to, node)
                                                       : nullptr;
  if (!from->is(K::Reference) || !to->is(K::Reference))
    return inference.unify(from, to, node->span) ? node : nullptr;

  // A reference is borrowed anew, through as many levels as it takes.
  for (Node *place = node; known(place)->is(K::Reference) && known(place)->value >= to->value;) {
    place = deref(place);
    Term target = known(place);
    bool isUnsized = target->is(K::Array) && to->args[0]->is(K::Slice);
    if (inference.unify(isUnsized ? terms.make(K::Slice, target->args[0]) : target, to->args[0],
                        node->span)) {
      Node *borrowed = borrow(place, to->value, node->span);
      borrowed->type = to;
      return borrowed;
    }
  }
  return nullptr;
}

Node *Checker::coerce(Node *node, Term type, const llvm::Twine &label, Span reason) {
  if (Node *coerced = tryCoerce(node, type))
    return coerced;
  Term from = inference.resolve(node->type);
  Term to = inference.resolve(type);
  const Node *culprit = node;
  while (culprit->is(N::Block) && culprit->flag)
    culprit = culprit->operands.back();
  Span span =
      culprit->is(N::Block) ? Span{culprit->span.end - 1, culprit->span.end} : culprit->span;
  if (!from->hasError && !to->hasError) {
    bool onlyShapesDiffer = program.isTile(from) && program.isTile(to) && inference.probe([&] {
      return inference.unify(from->args[0], to->args[0]);
    });
    Diagnostic &mismatch = onlyShapesDiffer
                               ? report(Diag::ShapeMismatch, span,
                                        llvm::formatv("shapes differ: expected `{0}`, found `{1}`",
                                                      str(to->args[1]), str(from->args[1])))
                               : report(Diag::TypeMismatch, span, describe(to), describe(from));
    if (!label.isTriviallyEmpty())
      mismatch.label(span, label);
    mismatch.label(reason, "expected because of this");
    const Node *source = culprit;
    while (source->is(N::Borrow) || source->is(N::Deref))
      source = source->operands[0];
    if (source->is(N::Local) && !source->local->name.empty())
      mismatch.label(source->local->span, "`" + source->local->name + "` is declared here");
    if (to->isUnit() && culprit != node && !culprit->is(N::Block))
      mismatch.fix(span.after(), ";", "add `;` to drop the value");
    else if (!culprit->is(N::Block))
      offerConversion(mismatch, *culprit, to);
  }
  inference.unify(to, terms.error());
  return error(node->span);
}

} // namespace tilec::sema
