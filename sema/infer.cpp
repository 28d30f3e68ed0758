// Inference variables and unification.
#include "sema/infer.h"

namespace tilec::sema {

using K = TermKind;

Term Inference::fresh(Span origin, StringRef what, Domain domain) {
  variables.push_back({nullptr, domain, origin, what});
  return terms.make(K::Variable, {}, variables.size() - 1);
}

Term Inference::freshArgument(const GenericParameter &parameter, Span origin) {
  StringRef what = parameter.name;
  if (!parameter.term->is(K::List))
    return fresh(origin, what);
  return terms.map(parameter.term, [&](Term) { return fresh(origin, what); });
}

TermList Inference::freshArguments(Decl *decl, Span origin) {
  TermList arguments;
  for (const GenericParameter *parameter : program.resolved(decl)->generics.parameters)
    arguments.push_back(freshArgument(*parameter, origin));
  return arguments;
}

Term Inference::shallow(Term term) const {
  while (term->is(K::Variable) && variables[term->value].value)
    term = variables[term->value].value;
  return term;
}

Term Inference::resolve(Term term) {
  term = shallow(term);
  return term->hasVariables ? terms.map(term, [&](Term arg) { return resolve(arg); }) : term;
}

std::optional<Inference::Domain> Inference::domainOf(Term term) {
  term = shallow(term);
  return term->is(K::Variable) ? std::optional(variable(term).domain) : std::nullopt;
}

std::string Inference::describe(Term term) {
  std::optional<Domain> domain = domainOf(term);
  if (domain && domain != Domain::Any)
    return domain == Domain::Integer ? "{integer}" : "{float}";
  return str(resolve(term));
}

void Inference::rollBack(Snapshot to) {
  for (; trail.size() > to.trail; trail.pop_back())
    variables[trail.back()].value = nullptr;
  pending.resize(to.pending);
  perInstance.resize(to.perInstance);
}

bool Inference::probe(llvm::function_ref<bool()> attempt) {
  Snapshot before = snapshot();
  bool result = attempt();
  rollBack(before);
  return result;
}

bool Inference::unify(Term a, Term b, Span span) { return unifyAll(a, b, span); }

bool Inference::unifyAll(ArrayRef<Term> a, ArrayRef<Term> b, Span span) {
  Snapshot before = snapshot();
  if (std::ranges::equal(a, b, [&](Term x, Term y) { return unifyParts(x, y, span); }))
    return true;
  rollBack(before);
  return false;
}

namespace {
bool occurs(Term variable, Term in) {
  return in == variable || (in->hasVariables && llvm::any_of(in->args, [&](Term arg) {
                              return occurs(variable, arg);
                            }));
}
} // namespace

bool Inference::bind(Term open, Term value) {
  Domain domain = variable(open).domain;
  // A literal may also take a generic element type; each instance then checks that it fits.
  if (domain != Domain::Any && !value->is(K::Error) && !isGivenElementType(value)) {
    bool fits = value->is(K::Scalar) ? (domain == Domain::Integer ? isInteger(value->scalar())
                                                                  : isFloat(value->scalar()))
                                     : domainOf(value) == domain;
    if (!fits)
      return false;
  }
  if (occurs(open, resolve(value)))
    return false;
  variables[open->value].value = value;
  trail.push_back(open->value);
  return true;
}

bool Inference::unifyParts(Term a, Term b, Span span) {
  a = shallow(a);
  b = shallow(b);
  if (a->isStuck() || b->isStuck()) {
    a = resolve(a);
    b = resolve(b);
  }
  if (a == b)
    return true;
  // Of two variables the more general, else the newer, is bound, which keeps chains short.
  if (b->is(K::Variable) &&
      (!a->is(K::Variable) || std::pair(domainOf(b) == Domain::Any, b->value) >
                                  std::pair(domainOf(a) == Domain::Any, a->value)))
    std::swap(a, b);
  if (a->is(K::Variable))
    return bind(a, b);
  if (a->is(K::Error) || b->is(K::Error)) {
    // Whatever was to be inferred from an error is one too.
    for (Term arg : llvm::concat<const Term>(a->args, b->args))
      unifyParts(arg, terms.error(), span);
    return true;
  }
  if (a->isStuck() || b->isStuck())
    return unifyStuck(a, b, span);
  return a->kind == b->kind && a->value == b->value && a->decl == b->decl &&
         std::ranges::equal(a->args, b->args,
                            [&](Term x, Term y) { return unifyParts(x, y, span); });
}

bool Inference::unifyStuck(Term a, Term b, Span span) {
  if (!a->isStuck())
    std::swap(a, b);
  if (a->isApplied(ConstOp::Rank) && a->args[0]->is(K::Variable) && b->is(K::Int)) {
    Variable shape = variable(a->args[0]);
    TermList sides;
    for (int64_t i = 0; i < std::min<int64_t>(b->value, 64); ++i)
      sides.push_back(fresh(shape.origin, shape.what));
    return bind(a->args[0], terms.list(sides));
  }
  // The elements of a shape parameter are as distinct as other parameters.
  auto isRigid = [](Term term) {
    return !term->isStuck() || (term->isApplied(ConstOp::Index) &&
                                term->args[0]->is(K::Parameter) && term->args[1]->is(K::Int));
  };
  if ((isRigid(a) && isRigid(b)) || (a->isGround() && b->isGround()))
    return false;
  (a->hasVariables || b->hasVariables ? pending : perInstance)
      .push_back({{Predicate::Kind::Equal, {a, b}}, span});
  return true;
}

bool Inference::defaultNumbers() {
  size_t before = trail.size();
  for (size_t i = 0; i < variables.size(); ++i)
    if (!variables[i].value && variables[i].domain != Domain::Any)
      bind(terms.make(K::Variable, {}, i),
           terms.scalar(variables[i].domain == Domain::Integer ? Scalar::I32 : Scalar::F64));
  return trail.size() != before;
}

} // namespace tilec::sema
