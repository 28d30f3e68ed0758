// Literals, aggregates and their parts.
#include "sema/check/checker.h"

namespace tilec::sema {

Node *Checker::check(const ast::Expr &syntax, Term hint) {
  Node *node = dispatch(syntax, hint ? inference.resolve(hint) : nullptr);
  diverges |= node->type->is(K::Never);
  return node;
}

Node *Checker::dispatch(const ast::Expr &syntax, Term hint) {
  using Kind = ast::Expr::Kind;
  using llvm::cast;
  switch (syntax.kind) {
  case Kind::Error:
    return error(syntax.span);
  case Kind::Literal:
    return literal(cast<ast::LiteralExpr>(syntax), false, syntax.span);
  case Kind::Path:
    return path(cast<ast::PathExpr>(syntax).path, hint);
  case Kind::Unary:
    return unary(cast<ast::UnaryExpr>(syntax), hint);
  case Kind::Binary:
    return binary(cast<ast::BinaryExpr>(syntax));
  case Kind::Assign:
    return assign(cast<ast::AssignExpr>(syntax));
  case Kind::Cast:
    return this->cast(cast<ast::CastExpr>(syntax));
  case Kind::Borrow: {
    const auto &borrowed = cast<ast::BorrowExpr>(syntax);
    return borrow(check(*borrowed.operand), borrowed.isMutable, syntax.span);
  }
  case Kind::Call:
    return call(cast<ast::CallExpr>(syntax), hint);
  case Kind::MethodCall: {
    const auto &called = cast<ast::MethodCallExpr>(syntax);
    if (rejectPythonCall(called))
      return error(syntax.span);
    return methodCall(check(*called.receiver), called.method, {}, called.arguments, syntax.span,
                      hint);
  }
  case Kind::Field:
    return field(cast<ast::FieldExpr>(syntax));
  case Kind::Index:
    return index(cast<ast::IndexExpr>(syntax));
  case Kind::Tuple:
    return tuple(cast<ast::TupleExpr>(syntax), hint);
  case Kind::Array:
    return array(cast<ast::ArrayExpr>(syntax), hint);
  case Kind::Repeat:
    return repeat(cast<ast::RepeatExpr>(syntax), hint);
  case Kind::Struct:
    return structLiteral(cast<ast::StructExpr>(syntax), hint);
  case Kind::Range:
    return range(cast<ast::RangeExpr>(syntax));
  case Kind::Block:
    return block(cast<ast::BlockExpr>(syntax), hint);
  case Kind::Let:
    return condition(syntax);
  case Kind::If:
    return ifElse(cast<ast::IfExpr>(syntax), hint);
  case Kind::Match:
    return match(cast<ast::MatchExpr>(syntax), hint);
  case Kind::Loop:
    return loop(cast<ast::LoopExpr>(syntax), hint);
  case Kind::For:
    return forLoop(cast<ast::ForExpr>(syntax));
  case Kind::Jump:
    return jump(cast<ast::JumpExpr>(syntax));
  case Kind::Closure:
    return closure(cast<ast::ClosureExpr>(syntax), hint);
  case Kind::Macro:
    return macro(cast<ast::MacroExpr>(syntax));
  }
  return error(syntax.span);
}

Node *Checker::literal(const ast::LiteralExpr &syntax, bool negated, Span span) {
  using Kind = ast::Literal::Kind;
  const ast::Literal &value = syntax.literal;
  Term type = nullptr;
  if (value.kind == Kind::Bool) {
    type = scalar(Scalar::Bool);
  } else if (value.kind == Kind::String) {
    type = terms.reference(terms.make(K::Str), false);
  } else if (value.suffix.empty()) {
    type = inference.fresh(span, "this literal's type",
                           value.kind == Kind::Float ? Domain::Float : Domain::Integer);
  } else if (std::optional<Scalar> named = scalarNamed(value.suffix);
             named && (value.kind == Kind::Float ? isFloat(*named) : isInteger(*named))) {
    type = scalar(*named);
  } else {
    report(Diag::BadLiteral, span, ("this number cannot end in `" + value.suffix + "`").str());
    return error(span);
  }
  Node *node = make(N::Literal, span, type);
  node->literal = &value;
  node->flag = negated;
  return node;
}

Node *Checker::boolean(bool value, Span span) {
  Node *node = make(N::Constant, span, scalar(Scalar::Bool));
  node->term = terms.integer(value);
  return node;
}

Node *Checker::tuple(const ast::TupleExpr &syntax, Term hint) {
  bool isHinted = hint && hint->is(K::Tuple) && hint->args.size() == syntax.elements.size();
  SmallVector<Node *> elements;
  TermList types;
  for (const ast::Expr *element : syntax.elements) {
    Term wanted = isHinted ? hint->args[types.size()] : nullptr;
    elements.push_back(check(*element, wanted));
    types.push_back(join(elements.back(), wanted));
  }
  return make(N::Aggregate, syntax.span, terms.tuple(types), elements);
}

Node *Checker::array(const ast::ArrayExpr &syntax, Term hint) {
  Term wanted = hint && hint->is(K::Array) ? hint->args[0] : nullptr;
  Term type = wanted ? wanted : inference.fresh(syntax.span, "this array's element type");
  SmallVector<Node *> elements;
  for (const ast::Expr *element : syntax.elements)
    elements.push_back(checkAs(*element, type));
  return make(N::Aggregate, syntax.span, terms.array(type, terms.integer(elements.size())),
              elements);
}

Node *Checker::repeat(const ast::RepeatExpr &syntax, Term hint) {
  Node *element = check(*syntax.element, hint && hint->is(K::Array) ? hint->args[0] : nullptr);
  Term count = lowerer.constant(*syntax.count, scalar(Scalar::Usize));
  return make(N::Repeat, syntax.span, terms.array(element->type, count), element);
}

std::optional<unsigned> Checker::fieldOf(const Variant &variant, ast::Name name, Term type) {
  std::optional<unsigned> found = variant.fieldNamed(name.text);
  ArrayRef<ast::Variant::Field> fields = variant.syntax->fields;
  if (!found) {
    Diagnostic &unknown =
        report(Diag::UnknownMember, name.span, describe(type), "field", name.text);
    TermList ignored;
    Function *method = inference.findMember(type, name.text, name.span, ignored).function;
    if (!method)
      unknown.suggestName(
          name.text, llvm::map_to_vector(fields, [](const auto &each) { return each.name.text; }));
    else if (program.resolved(method)->parameters.size() == 1)
      unknown.fix(name.span.after(), "()", "it is a method: call it");
    else
      unknown.help("it is a method, which takes arguments");
  } else if (!program.isVisible(fields[*found].isPublic, variant.module, lowerer.module)) {
    report(Diag::Private, name.span, "field", name.text);
  }
  if (found && program.index && program.sources.text(name.span) == name.text)
    noted.mentions.push_back({Index::Kind::Field, name.span, fields[*found].name.span,
                              program.fieldsOf(type, variant.index)[*found]});
  return found;
}

Node *Checker::structLiteral(const ast::StructExpr &syntax, Term hint) {
  auto values = llvm::map_to_vector(syntax.fields, [](const auto &each) { return each.value; });
  std::optional<Callee> target = constructor(syntax.path);
  if (!target)
    return abandon(values, syntax.span);
  const Variant &variant = *target->variant;
  Term type = terms.adt(variant.adt(), target->generics);
  if (hint)
    inference.unify(type, hint, syntax.span);
  inference.requirePredicatesOf(variant.adt(), target->generics, syntax.path.span);

  TermList types = program.fieldsOf(type, variant.index);
  SmallVector<Node *> operands;
  SmallVector<unsigned> places;
  bool isWrong = false;
  for (const ast::StructExpr::Field &given : syntax.fields) {
    std::optional<unsigned> place = fieldOf(variant, given.name, type);
    if (place && llvm::is_contained(places, *place))
      report(Diag::DuplicateName, given.name.span, given.name.text, "given");
    isWrong |= !place;
    operands.push_back(checkAs(*given.value, place ? types[*place] : terms.error()));
    places.push_back(place.value_or(~0U));
  }
  if (syntax.base)
    operands.push_back(checkAs(*syntax.base, type));
  for (unsigned place = 0; place < types.size() && !isWrong && !syntax.base; ++place) {
    isWrong = !llvm::is_contained(places, place);
    if (isWrong)
      report(Diag::MissingField, syntax.path.span, variant.name,
             variant.syntax->fields[place].name.text);
  }
  Node *node = make(N::Aggregate, syntax.span, type, operands);
  node->index = variant.index;
  node->fields = program.arena.copy(places);
  node->flag = syntax.base;
  return node;
}

Node *Checker::range(const ast::RangeExpr &syntax) {
  Node *low = check(*syntax.low);
  Node *high = checkAs(*syntax.high, low->type);
  requireRule(Rule::integer_type, low->type, syntax.span);
  Adt *adt = syntax.isInclusive ? program.items.rangeInclusive : program.items.range;
  return make(N::Aggregate, syntax.span, terms.adt(adt, low->type), {low, high});
}

Node *Checker::field(const ast::FieldExpr &syntax) {
  Node *base = derefAll(check(*syntax.base));
  Term type = structure(base);
  if (program.index)
    noted.receivers.push_back({syntax.base->span.end, type});
  if (type->is(K::Error) || syntax.field.text.empty())
    return error(syntax.span);
  auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl);
  std::optional<unsigned> place;
  if (unsigned number = 0; type->is(K::Tuple) && !syntax.field.text.getAsInteger(10, number) &&
                           number < type->args.size())
    place = number;
  else if (adt && !adt->isEnum)
    place = fieldOf(*adt->variants[0], syntax.field, type);
  else
    report(Diag::UnknownMember, syntax.field.span, describe(type), "field", syntax.field.text);
  if (!place)
    return error(syntax.span);
  Node *node =
      make(N::Field, syntax.span, adt ? program.fieldsOf(type)[*place] : type->args[*place], base);
  node->index = *place;
  return node;
}

Node *Checker::index(const ast::IndexExpr &syntax) {
  Node *base = derefAll(check(*syntax.base));
  if (structure(base)->decl == program.items.shape)
    base = methodCall(base, {{"extents", syntax.span}}, {}, {}, syntax.base->span, nullptr);
  Node *position = derefAll(check(*syntax.index));
  Term type = known(base);
  if (!type->is(K::Array) && !type->is(K::Slice)) {
    if (!type->hasError)
      report(Diag::BadOperator, syntax.span, "[]", describe(type))
          .help(program.isTile(type) ? "take part of a tile with `extract`"
                                     : "only arrays and shapes can be indexed");
    return error(syntax.span);
  }
  requireRule(Rule::integer_type, position->type, position->span);
  Term length = type->args.back();
  if (position->is(N::Literal) && length->is(K::Int) &&
      position->literal->integer >= uint64_t(length->value))
    report(Diag::AlwaysFails, position->span,
           llvm::formatv("index {0} is past the end of an array of {1}", position->literal->integer,
                         length->value));
  return make(N::Index, syntax.span, type->args[0], {base, position});
}

} // namespace tilec::sema
