// Folds operators on constants, and leaves the others to the kernel. These never give null: after
// an error they give an undefined value, and `eval` stops.
#include "sema/specialise/evaluator.h"

namespace tilec::sema {

namespace {
Term elementOf(Term type) { return type->is(TermKind::Adt) ? type->args[0] : type; }
} // namespace

ValueRef Evaluator::unary(UnaryOp op, ValueRef operand) {
  if (operand->type->is(K::Never) ||
      !satisfies(op == UnaryOp::Not ? Rule::bits_type : Rule::signed_type,
                 elementOf(operand->type)))
    return undefined(operand->type);
  if (operand->is(V::Constant))
    return constant(fold(op, operand->constant()));
  Op &added = append(Op::Kind::Unary, operand);
  added.unaryOp = op;
  return resultOf(added, operand->type);
}

ValueRef Evaluator::binary(BinaryOp op, ValueRef left, ValueRef right, Term type) {
  left = loadThrough(left);
  right = loadThrough(right);
  if (left->type->is(K::Never) || right->type->is(K::Never))
    return undefined(type);
  if (partTypes(left->type))
    return compareParts(op, left, right);
  Term element = elementOf(left->type);
  bool isFlag = element->isScalar(Scalar::Bool);
  if (!(isFlag && isComparison(op)) &&
      !satisfies(isComparison(op) ? Rule::number_type : ruleFor(op), element))
    return undefined(type);

  bool isDivision = (op == BinaryOp::Div || op == BinaryOp::Rem) && isInteger(element->scalar());
  bool mayBeDead = region != &kernel.body && !isCompileTime;
  if (left->is(V::Constant) && right->is(V::Constant))
    if (std::optional<Constant> folded = fold(op, left->constant(), right->constant()))
      return constant(*folded);
  if (isDivision && right->is(V::Constant) && (!right->bits || left->is(V::Constant)) &&
      !mayBeDead) {
    fail(Diag::AlwaysFails, right->bits ? "this division overflows" : "this divides by zero");
    return undefined(type);
  }
  if (isFlag && type == element && (op == BinaryOp::BitAnd || op == BinaryOp::BitOr))
    for (auto [known, other] : {std::pair(left, right), std::pair(right, left)})
      if (known->is(V::Constant))
        return bool(known->bits) == (op == BinaryOp::BitAnd) ? other : known;

  Op &added = append(Op::Kind::Binary, {left, right});
  added.binaryOp = op;
  return resultOf(added, type);
}

/// Lexicographic, as Rust derives it. An enum's variants count only where the discriminant is
/// theirs.
ValueRef Evaluator::compareParts(BinaryOp op, ValueRef left, ValueRef right) {
  if (op == BinaryOp::NotEqual)
    return unary(UnaryOp::Not, compareParts(BinaryOp::Equal, left, right));
  BinaryOp strict = op == BinaryOp::LessEqual      ? BinaryOp::Less
                    : op == BinaryOp::GreaterEqual ? BinaryOp::Greater
                                                   : op;
  const auto *adt = llvm::dyn_cast_if_present<Adt>(left->type->decl);
  ValueList a = partsOf(left);
  ValueList b = partsOf(right);
  ValueRef result = boolean(op == BinaryOp::Equal || op != strict);
  for (size_t i = a.size(); i-- > 0;) {
    if (a[i]->is(V::Undefined) || b[i]->is(V::Undefined))
      continue;
    ValueRef decided = test(BinaryOp::BitAnd, test(BinaryOp::Equal, a[i], b[i]), result);
    if (op != BinaryOp::Equal)
      decided = test(BinaryOp::BitOr, test(strict, a[i], b[i]), decided);
    bool isPayload = adt && adt->isEnum && i > 0;
    result = isPayload ? choose(test(BinaryOp::Equal, a[0],
                                     integer(discriminantOf(program, *adt->variants[i - 1]))),
                                decided, result)
                       : decided;
  }
  return result;
}

ValueRef Evaluator::convert(ValueRef operand, Term type) {
  if (partTypes(operand->type))
    operand = element(operand, integer(0));
  if (operand->type == type)
    return operand;
  if (operand->is(V::Undefined))
    return undefined(type);
  if (operand->is(V::Constant) && type->is(K::Scalar) && !isScale(operand->type->scalar())) {
    if (!isScale(type->scalar()))
      return constant(tilec::convert(operand->constant(), type->scalar()));
    if (!operand->bits)
      return constant({type->scalar(), 0});
  }
  return resultOf(append(Op::Kind::Convert, operand), type);
}

ValueRef Evaluator::choose(ValueRef condition, ValueRef ifTrue, ValueRef ifFalse) {
  if (condition->is(V::Constant))
    return condition->bits ? ifTrue : ifFalse;
  Op &op = append(Op::Kind::If, condition);
  op.regions.resize(2);
  return merge(op, kernel.runtimeValueCount, ifTrue, ifFalse);
}

} // namespace tilec::sema
