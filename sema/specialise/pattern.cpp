// Tests values against patterns, and binds their names.
#include "sema/specialise/evaluator.h"

namespace tilec::sema {

using Kind = Pattern::Kind;

ValueRef Evaluator::matches(const Pattern &pattern, ValueRef value) {
  value = loadThrough(value);
  ValueRef result = boolean(pattern.kind != Kind::Or);
  auto also = [&](ValueRef condition) {
    result = test(pattern.kind == Kind::Or ? BinaryOp::BitOr : BinaryOp::BitAnd, result, condition);
  };
  auto compare = [&](BinaryOp op, const Node *end) {
    if (ValueRef limit = end ? eval(*end) : nullptr)
      also(test(op, value, limit));
  };
  if (pattern.kind == Kind::Range && pattern.low == pattern.high) {
    compare(BinaryOp::Equal, pattern.low);
  } else if (pattern.kind == Kind::Range) {
    compare(BinaryOp::GreaterEqual, pattern.low);
    compare(pattern.isInclusive ? BinaryOp::LessEqual : BinaryOp::Less, pattern.high);
  } else if (pattern.kind == Kind::Variant) {
    const Variant &wanted = *llvm::cast<Adt>(pattern.type->decl)->variants[pattern.variant];
    also(test(BinaryOp::Equal, element(value, integer(0)),
              integer(discriminantOf(program, wanted))));
    value = element(value, integer(pattern.variant + 1));
  }
  bool hasFields = pattern.kind == Kind::Fields || pattern.kind == Kind::Variant;
  for (auto [index, part] : llvm::enumerate(pattern.parts))
    if (!hasFields || !result->is(V::Constant) || result->bits)
      also(matches(*part, hasFields ? element(value, integer(index)) : value));
  return result;
}

void Evaluator::bind(const Pattern &pattern, ValueRef value) {
  if (pattern.kind == Kind::Binding) {
    // Below a shared reference, a binding sees the value rather than the place.
    Term type = pattern.local->type;
    frame->cells[pattern.local->index] =
        allocate(type->is(K::Reference) && !type->value && !type->args[0]->is(K::Reference)
                     ? loadThrough(value)
                     : value);
  }
  if (pattern.kind == Kind::Deref && value->is(V::Reference))
    value = load(places[value->bits]);
  for (auto [index, part] : llvm::enumerate(pattern.parts)) {
    ValueList path;
    if (pattern.kind == Kind::Variant)
      path.push_back(integer(pattern.variant + 1));
    if (pattern.kind == Kind::Variant || pattern.kind == Kind::Fields)
      path.push_back(integer(index));
    ValueRef inner = value;
    for (ValueRef step : path) {
      while (inner->is(V::Reference) && load(places[inner->bits])->is(V::Reference))
        inner = load(places[inner->bits]);
      if (!inner->is(V::Reference)) {
        inner = element(inner, step);
        continue;
      }
      Place deeper = places[inner->bits];
      deeper.path.push_back(step);
      inner = reference(std::move(deeper));
    }
    bind(*part, inner);
  }
}

ValueRef Evaluator::let(const Node &node) {
  const Pattern &pattern = *node.patterns[0];
  ValueRef value =
      node.operands.empty() ? undefined(concrete(pattern.type)) : eval(*node.operands[0]);
  if (!value)
    return nullptr;
  if (node.operands.size() == 2 &&
      !branch(
          matches(pattern, value), [&] { return unitValue; },
          [&] { return eval(*node.operands[1]) ? unitValue : nullptr; }))
    return nullptr;
  bind(pattern, value);
  return unitValue;
}

ValueRef Evaluator::matchArms(const Node &node, ValueRef subject, size_t first) {
  if (!subject)
    return nullptr;
  if (first == node.patterns.size())
    return undefined(concrete(node.type));
  const Pattern &pattern = *node.patterns[first];
  const Node &guard = *node.operands[1 + 2 * first];
  bind(pattern, subject);
  // The arms cover every value, so the last needs no test.
  ValueRef taken = first + 1 == node.patterns.size() ? boolean(true) : matches(pattern, subject);
  if (!guard.is(N::Constant) || concrete(guard.term) != terms.integer(1))
    taken = branch(taken, [&] { return eval(guard); }, [&] { return boolean(false); });
  return branch(
      taken, [&] { return eval(*node.operands[2 + 2 * first]); },
      [&] { return matchArms(node, subject, first + 1); });
}

} // namespace tilec::sema
