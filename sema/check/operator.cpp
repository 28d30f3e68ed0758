// Operators, assignment and casts.
#include "sema/check/checker.h"

namespace tilec::sema {

bool Checker::isElement(Term type) {
  return type->is(K::Scalar) || type->is(K::Variable) || type->is(K::Error) ||
         (type->is(K::Parameter) && inference.mayImplement(type, program.items.elementType));
}

Node *Checker::unary(const ast::UnaryExpr &syntax, Term hint) {
  const auto *number = llvm::dyn_cast<ast::LiteralExpr>(syntax.operand);
  if (number && syntax.op == UnaryOp::Negate && number->literal.kind <= ast::Literal::Kind::Float)
    return literal(*number, true, syntax.span);

  Node *operand = check(*syntax.operand, syntax.op == UnaryOp::Deref ? nullptr : hint);
  if (syntax.op == UnaryOp::Deref && structure(operand)->is(K::Reference)) {
    Node *place = deref(operand);
    place->span = syntax.span;
    return place;
  }
  operand = derefAll(operand);
  Term type = known(operand);
  if (type->hasError)
    return error(syntax.span);
  if (syntax.op == UnaryOp::Deref || !(program.isTile(type) || isElement(type))) {
    report(Diag::BadOperator, syntax.span, spelling(syntax.op), describe(type));
    return error(syntax.span);
  }
  requireRule(syntax.op == UnaryOp::Not ? Rule::bits_type : Rule::signed_type,
              program.isTile(type) ? type->args[0] : type, syntax.span);
  Node *node = make(N::Unary, syntax.span, type, operand);
  node->unaryOp = syntax.op;
  return node;
}

Node *Checker::binary(const ast::BinaryExpr &syntax) {
  if (isLogical(syntax.op)) {
    Term flag = scalar(Scalar::Bool);
    Node *left = checkAs(*syntax.left, flag);
    bool divergedBefore = diverges;
    Node *right = checkAs(*syntax.right, flag);
    diverges = divergedBefore;
    Node *settled = boolean(syntax.op == BinaryOp::Or, syntax.opSpan);
    return make(N::If, syntax.span, flag,
                syntax.op == BinaryOp::Or ? std::array{left, settled, right}
                                          : std::array{left, right, settled});
  }
  Node *left = derefAll(check(*syntax.left));
  Node *right = derefAll(check(*syntax.right));
  Term type = operatorType(syntax.op, syntax.opSpan, left, right);
  Node *node = make(N::Binary, syntax.span, type, {left, right});
  node->binaryOp = syntax.op;
  return node;
}

bool Checker::isComparable(Term type, BinaryOp op) {
  if (type->is(K::Tuple) || type->is(K::Array))
    return llvm::all_of(type->is(K::Array) ? type->args.take_front() : type->args,
                        [&](Term element) { return isComparable(withoutReferences(element), op); });
  auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl);
  if (!adt)
    return isElement(type);
  if (!adt->derives(op == BinaryOp::Equal || op == BinaryOp::NotEqual ? "PartialEq" : "PartialOrd"))
    return false;
  return llvm::all_of(adt->variants, [&](Variant *variant) {
    return llvm::all_of(program.fieldsOf(type, variant->index),
                        [&](Term part) { return part != type && isComparable(part, op); });
  });
}

/// A scalar, a tile of rank 0 and a side of 1 each stretch to fit the other operand.
Term Checker::broadcastShape(Term left, Term right, Span span) {
  auto isOne = [](Term side) { return side->is(K::Int) && side->value == 1; };
  auto stretchesTo = [](Term small, Term whole) {
    return (small->is(K::List) && small->args.empty()) ||
           (small->isApplied(ConstOp::WithUnitAxis) && small->args[0] == whole);
  };
  if (!left->is(K::Variable) && stretchesTo(right, left))
    return left;
  if (!right->is(K::Variable) && stretchesTo(left, right))
    return right;
  if (!left->is(K::List) || !right->is(K::List) || left->args.size() != right->args.size())
    return inference.unify(left, right, span) ? left : nullptr;
  TermList sides;
  for (auto [a, b] : llvm::zip(left->args, right->args)) {
    bool stretches = (isOne(a) || isOne(b)) && !a->is(K::Variable) && !b->is(K::Variable);
    if (!stretches && !inference.unify(a, b, span))
      return nullptr;
    sides.push_back(isOne(a) ? b : a);
  }
  return terms.list(sides);
}

Term Checker::operatorType(BinaryOp op, Span span, Node *left, Node *right) {
  Term a = known(left);
  Term b = known(right);
  if (a->hasError || b->hasError)
    return terms.error();
  auto fail = [&](Diagnostic &diagnostic) {
    diagnostic.label(left->span, "`" + describe(a) + "`")
        .label(right->span, "`" + describe(b) + "`");
    if (diagnostic.kind == Diag::TypeMismatch)
      offerElementConversion(diagnostic, *left, *right);
    else if (diagnostic.kind == Diag::ShapeMismatch)
      offerUnitSides(diagnostic, *left, *right);
    return terms.error();
  };
  Term flag = scalar(Scalar::Bool);
  if (isComparison(op) && !program.isTile(a) && !program.isTile(b)) {
    if (!inference.unify(a, b, span))
      return fail(report(Diag::TypeMismatch, right->span, describe(a), describe(b)));
    if (!isComparable(inference.resolve(a), op))
      return fail(report(Diag::BadOperator, span, spelling(op), describe(a)));
    return flag;
  }
  for (Term side : {a, b})
    if (!program.isTile(side) && !isElement(side))
      return fail(report(Diag::BadOperator, span, spelling(op), describe(side)));

  Term element = program.isTile(a) ? a->args[0] : a;
  Term other = program.isTile(b) ? b->args[0] : b;
  if (isShift(op) && inference.domainOf(other) != Domain::Any)
    requireRule(Rule::integer_type, other, right->span);
  else if (!inference.unify(element, other, span))
    return fail(report(Diag::TypeMismatch, span, describe(element), describe(other)));
  if (!isComparison(op))
    requireRule(ruleFor(op), element, span);
  if (!program.isTile(a) && !program.isTile(b))
    return element;

  Term shape = program.isTile(a) ? a->args[1] : b->args[1];
  if (program.isTile(a) && program.isTile(b))
    shape = broadcastShape(a->args[1], b->args[1], span);
  if (!shape)
    return fail(report(Diag::ShapeMismatch, span,
                       llvm::formatv("shapes differ: `{0}` against `{1}`", str(a->args[1]),
                                     str(b->args[1])))
                    .note("only a side of 1 stretches"));
  return terms.adt(program.items.tile, {isComparison(op) ? flag : element, shape});
}

/// `(a, b) = value` assigns each part of the value, once it is all evaluated.
Node *Checker::assignParts(const ast::Expr &target, Node *value) {
  const auto *parts = llvm::dyn_cast<ast::TupleExpr>(&target);
  if (!parts) {
    Node *place = assignable(target);
    return make(N::Assign, target.span, terms.unit(), {place, coerce(value, place->type)});
  }
  TermList types;
  while (types.size() < parts->elements.size())
    types.push_back(inference.fresh(target.span, "this value's type"));
  Local *whole = hidden(value->span, terms.tuple(types));
  SmallVector<Node *> statements{bind(bindingPattern(whole), coerce(value, whole->type))};
  for (auto [index, part] : llvm::enumerate(parts->elements)) {
    Node *field = make(N::Field, value->span, types[index], use(whole, value->span));
    field->index = index;
    statements.push_back(assignParts(*part, field));
  }
  return make(N::Block, target.span, terms.unit(), statements);
}

Node *Checker::assignable(const ast::Expr &target) {
  Node *place = check(target);
  const Node *root = place->placeRoot();
  if (root->is(N::Local) || root->is(N::Deref))
    requireMutable(place, "assign to");
  else if (!root->type->hasError)
    report(Diag::NotMutable, place->span, "assign to", "this, which is no variable or part of one");
  return place;
}

Node *Checker::assign(const ast::AssignExpr &syntax) {
  if (!syntax.op && llvm::isa<ast::TupleExpr>(syntax.target))
    return assignParts(*syntax.target, check(*syntax.value));
  Node *place = assignable(*syntax.target);
  Node *value = syntax.op ? derefAll(check(*syntax.value)) : checkAs(*syntax.value, place->type);
  if (syntax.op)
    coerce(make(N::Error, value->span, operatorType(*syntax.op, syntax.opSpan, place, value)),
           place->type);
  Node *node = make(N::Assign, syntax.span, terms.unit(), {place, value});
  node->flag = syntax.op.has_value();
  node->binaryOp = syntax.op.value_or(BinaryOp::Add);
  return node;
}

Node *Checker::cast(const ast::CastExpr &syntax) {
  Term to = annotation(*syntax.type);
  Node *operand = check(*syntax.operand);
  if (operand->is(N::Literal) || to->is(K::Variable))
    inference.unify(operand->type, to->is(K::Parameter) ? operand->type : to);
  Term from = known(operand);
  if (from->hasError || to->hasError)
    return make(N::Error, syntax.span, to);

  auto isAddress = [](Term type) {
    return type->is(K::Pointer) ||
           (type->is(K::Scalar) && isInteger(type->scalar()) && info(type->scalar()).bits == 64);
  };
  const auto *adt = llvm::dyn_cast_if_present<Adt>(from->decl);
  bool toInteger = to->is(K::Scalar) && isInteger(to->scalar());
  bool isAllowed = isElement(from) && isElement(to) && !to->isScalar(Scalar::Bool);
  if (from->isScalar(Scalar::Bool))
    isAllowed = toInteger || from == to;
  else if (from->is(K::Pointer) || to->is(K::Pointer))
    isAllowed = isAddress(from) && isAddress(to);
  else if (adt && adt->isEnum)
    isAllowed = toInteger && llvm::all_of(adt->variants, [](Variant *variant) {
                  return variant->syntax->fields.empty();
                });
  if (isAllowed)
    return make(N::Cast, syntax.span, to, operand);

  Diagnostic &refused = report(Diag::BadCast, syntax.span, describe(from), describe(to));
  if (program.isTile(from) && isElement(to) && !to->hasVariables)
    refused.fix({operand->span.end, syntax.span.end}, ".cast::<" + str(to) + ">()",
                "convert a tile's elements with `.cast::<" + str(to) + ">()`");
  else if (program.isTile(from))
    refused.help("convert a tile's elements with `.cast::<T>()`");
  else if (to->isScalar(Scalar::Bool))
    refused.help("compare it with zero");
  return error(syntax.span);
}

} // namespace tilec::sema
