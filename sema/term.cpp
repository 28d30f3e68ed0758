#include "sema/term.h"

#include "sema/constant.h"
#include "sema/decl.h"

#include "llvm/ADT/StringExtras.h"

#include <bit>
#include <numeric>

namespace tilec::sema {

using K = TermKind;

namespace {

constexpr int64_t maxRepeat = 4096;

unsigned hashOf(K kind, ArrayRef<Term> args, int64_t value, const Decl *decl) {
  uint64_t hash = static_cast<uint64_t>(kind);
  auto mix = [&](uint64_t part) { hash = (std::rotl(hash, 23) ^ part) * 0x9E3779B97F4A7C15; };
  mix(0);
  mix(value);
  mix(reinterpret_cast<uintptr_t>(decl));
  for (Term arg : args)
    mix(arg->hash);
  return hash >> 32;
}

bool isInt(Term term, int64_t value) { return term->is(K::Int) && term->value == value; }

bool isAxisOf(Term axis, Term list) {
  return list->is(K::List) && axis->is(K::Int) && uint64_t(axis->value) < list->args.size();
}

} // namespace

bool Terms::Structure::isEqual(const TermNode &node, Term term) {
  return term != getEmptyKey() && term != getTombstoneKey() && node.hash == term->hash &&
         node.kind == term->kind && node.value == term->value && node.decl == term->decl &&
         node.args == term->args;
}

Term Terms::intern(K kind, ArrayRef<Term> args, int64_t value, Decl *decl) {
  TermNode wanted{kind,
                  value,
                  decl,
                  args,
                  hashOf(kind, args, value, decl),
                  kind == K::Parameter,
                  kind == K::Variable,
                  kind == K::Error};
  if (auto known = interned.find_as(wanted); known != interned.end())
    return *known;
  TermNode *node = arena.make(wanted);
  node->args = arena.copy(args);
  for (Term arg : args) {
    node->hasParameters |= arg->hasParameters;
    node->hasVariables |= arg->hasVariables;
    node->hasError |= arg->hasError;
  }
  interned.insert(node);
  return node;
}

Term Terms::make(K kind, ArrayRef<Term> args, int64_t value, Decl *decl) {
  Term simpler = nullptr;
  if (kind == K::Binary)
    simpler = simplify(static_cast<BinaryOp>(value), args[0], args[1]);
  else if (kind == K::Apply)
    simpler = simplify(static_cast<ConstOp>(value), args);
  Term term = simpler ? simpler : intern(kind, args, value, decl);
  if (term->isStuck() && term->hasError)
    return error();
  return kind == K::Call && term->isGround() ? evaluateCall(term) : term;
}

Term Terms::simplify(BinaryOp op, Term a, Term b) {
  if (a->is(K::Int) && b->is(K::Int)) {
    std::optional<Constant> result = fold(op, Constant::ofInteger(Scalar::I64, a->value),
                                          Constant::ofInteger(Scalar::I64, b->value));
    // Operands past 32 bits could wrap: that stays stuck, and is reported where it is used.
    bool mayWrap = !isComparison(op) && !(llvm::isInt<32>(a->value) && llvm::isInt<32>(b->value));
    if (!result || mayWrap || (isShift(op) && uint64_t(b->value) >= 32))
      return nullptr;
    return integer(result->toInt64());
  }
  if ((op == BinaryOp::Mul || op == BinaryOp::Div) && isInt(b, 1))
    return a;
  if ((op == BinaryOp::Add || op == BinaryOp::Sub) && isInt(b, 0))
    return a;
  if (op == BinaryOp::Add && a == b)
    return binary(BinaryOp::Mul, a, integer(2));
  if ((op == BinaryOp::Add || op == BinaryOp::Mul) && a->is(K::Int))
    return binary(op, b, a);
  return nullptr;
}

Term Terms::simplify(ConstOp op, ArrayRef<Term> args) {
  Term a = args.front();
  Term b = args.back();
  bool areInts = a->is(K::Int) && b->is(K::Int);
  TermList elements(a->args);
  switch (op) {
  case ConstOp::Min:
  case ConstOp::Max:
    return !areInts ? nullptr : (a->value < b->value) == (op == ConstOp::Min) ? a : b;
  case ConstOp::CeilDiv:
    return areInts && b->value > 0 ? integer(llvm::divideCeilSigned(a->value, b->value)) : nullptr;
  case ConstOp::Rank:
    if (a->isApplied(ConstOp::Repeat))
      return a->args[1];
    if (a->isApplied(ConstOp::WithUnitAxis) || a->isApplied(ConstOp::OnlyAxis))
      return apply(op, a->args[0]);
    return a->is(K::List) ? integer(a->args.size()) : nullptr;
  case ConstOp::ElementCount:
    if (!a->is(K::List))
      return nullptr;
    return std::accumulate(
        elements.begin(), elements.end(), integer(1),
        [&](Term product, Term side) { return binary(BinaryOp::Mul, product, side); });
  case ConstOp::OnlyAxis:
    if (!isAxisOf(b, a))
      return nullptr;
    elements.assign(elements.size(), integer(1));
    elements[b->value] = a->args[b->value];
    return list(elements);
  case ConstOp::Index:
    return isAxisOf(b, a) ? a->args[b->value] : nullptr;
  case ConstOp::Repeat:
    return b->is(K::Int) && uint64_t(b->value) <= maxRepeat ? list(TermList(b->value, a)) : nullptr;
  case ConstOp::WithoutAxis:
  case ConstOp::WithUnitAxis:
    if (!isAxisOf(b, a))
      return nullptr;
    if (op == ConstOp::WithoutAxis)
      elements.erase(elements.begin() + b->value);
    else
      elements[b->value] = integer(1);
    return list(elements);
  case ConstOp::Permuted:
    if (!b->is(K::List) || !llvm::all_of(b->args, [&](Term axis) { return isAxisOf(axis, a); }))
      return nullptr;
    return map(b, [&](Term axis) { return a->args[axis->value]; });
  case ConstOp::Extent:
  case ConstOp::Stride:
  case ConstOp::Address:
  case ConstOp::Argument:
    return nullptr;
  }
  return nullptr;
}

Term Terms::map(Term term, llvm::function_ref<Term(Term)> change) {
  TermList args;
  for (Term arg : term->args)
    args.push_back(change(arg));
  return ArrayRef(args) == term->args ? term : make(term->kind, args, term->value, term->decl);
}

Term Terms::substitute(Term term, ArrayRef<Term> arguments) {
  if (!term->hasParameters)
    return term;
  if (term->is(K::Parameter))
    return arguments[llvm::cast<GenericParameter>(term->decl)->index];
  return map(term, [&](Term arg) { return substitute(arg, arguments); });
}

TermList Terms::substitute(ArrayRef<Term> terms, ArrayRef<Term> arguments) {
  TermList result;
  for (Term term : terms)
    result.push_back(substitute(term, arguments));
  return result;
}

SmallVector<int64_t> integersOf(Term list) {
  return llvm::map_to_vector(list->args, [](Term element) { return element->value; });
}

Term withoutReferences(Term type) {
  return type->is(K::Reference) ? withoutReferences(type->args[0]) : type;
}

namespace {

std::string joined(ArrayRef<Term> terms) {
  return llvm::join(llvm::map_to_vector(terms, [](Term term) { return str(term); }), ", ");
}

/// `S`, if the list is `[S[0], S[1], ...]` for the whole of the parameter `S`.
const Decl *wholeParameter(Term list) {
  if (list->args.empty() || !list->args[0]->is(K::Apply) || list->args[0]->args.empty())
    return nullptr;
  const auto *parameter = llvm::dyn_cast_if_present<GenericParameter>(list->args[0]->args[0]->decl);
  return parameter && parameter->term == list ? parameter : nullptr;
}

std::string operand(Term term) { return term->is(K::Binary) ? "(" + str(term) + ")" : str(term); }

std::string applied(Term term) {
  constexpr const char *spellings[] = {
#define X(name, spelling, arity) spelling,
      TILEC_CONST_OPS(X)
#undef X
  };
  if (term->value == static_cast<int>(ConstOp::Index))
    return str(term->args[0]) + "[" + str(term->args[1]) + "]";
  if (term->value == static_cast<int>(ConstOp::Repeat))
    return "[" + str(term->args[0]) + "; " + str(term->args[1]) + "]";
  return std::string(spellings[term->value]) + "(" + joined(term->args) + ")";
}

} // namespace

std::string str(Term term) {
  ArrayRef<Term> args = term->args;
  switch (term->kind) {
  case K::Error:
  case K::Variable:
    return "_";
  case K::Never:
    return "!";
  case K::Scalar:
    return std::string(info(term->scalar()).spelling);
  case K::Str:
    return "str";
  case K::Tuple:
    return "(" + joined(args) + (args.size() == 1 ? ",)" : ")");
  case K::Array:
    return "[" + str(args[0]) + "; " + str(args[1]) + "]";
  case K::Reference:
    return (term->value ? "&mut " : "&") + str(args[0]);
  case K::Pointer:
    return (term->value ? "*mut " : "*const ") + str(args[0]);
  case K::Adt:
    return term->decl->qualifiedName() + (args.empty() ? "" : "<" + joined(args) + ">");
  case K::Function:
    return "Fn(" + joined(args.drop_back()) + ") -> " + str(args.back());
  case K::Parameter:
    return term->decl->name.str();
  case K::Int:
    return std::to_string(term->value);
  case K::Slice:
  case K::List:
    if (const Decl *parameter = wholeParameter(term))
      return parameter->name.str();
    return "[" + joined(args) + "]";
  case K::Binary:
    return operand(args[0]) + " " + std::string(spelling(static_cast<BinaryOp>(term->value))) +
           " " + operand(args[1]);
  case K::Apply:
    return applied(term);
  case K::Call:
    return term->decl->name.str() + (args.empty() ? "" : "(" + joined(args) + ")");
  }
  return "";
}

} // namespace tilec::sema
