// Decides predicates, and finds the impls and members that they rest on.
#include "sema/infer.h"
#include "sema/rules.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

using llvm::cast;
using llvm::dyn_cast;
using K = TermKind;
using Kind = Predicate::Kind;

namespace {

constexpr unsigned maxDepth = 16;

Predicate substituted(Terms &terms, Predicate predicate, ArrayRef<Term> arguments) {
  predicate.args = terms.substitute(predicate.args, arguments);
  return predicate;
}

} // namespace

Inference::Inference(Program &program, const Generics *enclosing)
    : program(program), terms(program.terms) {
  for (const Predicate &predicate :
       enclosing ? ArrayRef(enclosing->predicates) : ArrayRef<Predicate>())
    assume(predicate, 0);
}

/// A trait brings its supertraits.
void Inference::assume(const Predicate &predicate, unsigned nesting) {
  auto isSame = [&](const Predicate &other) {
    return other.trait == predicate.trait && other.args == predicate.args;
  };
  if (nesting > maxDepth || llvm::any_of(given, isSame))
    return;
  given.push_back(predicate);
  if (predicate.kind == Kind::Implements)
    for (const Predicate &implied : program.resolved(predicate.trait)->generics.predicates)
      assume(substituted(terms, implied, predicate.args), nesting + 1);
}

bool Inference::isGivenElementType(Term type) const {
  return type->is(K::Parameter) && llvm::any_of(given, [&](const Predicate &predicate) {
           return predicate.trait == program.items.elementType && predicate.args[0] == type;
         });
}

Term Inference::callableBound(Term type) const {
  for (const Predicate &predicate : given)
    if (predicate.kind == Kind::Callable && predicate.args[0] == type)
      return predicate.args[1];
  return nullptr;
}

void Inference::require(Predicate predicate, Span span, const Decl *requiredBy) {
  pending.push_back({std::move(predicate), span, requiredBy});
}

void Inference::requirePredicatesOf(Decl *decl, ArrayRef<Term> arguments, Span span) {
  for (const Predicate &predicate : program.resolved(decl)->generics.predicates)
    require(substituted(terms, predicate, arguments), span, decl);
}

void Inference::requireWellFormed(Term type, Span span) {
  if (type->is(K::Adt))
    requirePredicatesOf(type->decl, type->args, span);
  if (type->is(K::Pointer))
    require({Kind::Implements, {type->args[0]}, program.items.elementType}, span);
  for (Term arg : type->args)
    requireWellFormed(arg, span);
}

void Inference::solve() {
  for (bool progressed = true; progressed && !pending.empty();) {
    size_t boundBefore = trail.size();
    progressed = false;
    for (Obligation &obligation : std::exchange(pending, {})) {
      size_t pendingBefore = pending.size();
      if (decide(obligation, true) == Verdict::Waiting)
        pending.push_back(std::move(obligation));
      else
        progressed |=
            pending.size() > pendingBefore && obligation.predicate.kind == Kind::Implements;
    }
    progressed |= trail.size() > boundBefore;
  }
}

Verdict Inference::decide(const Obligation &obligation, bool report) {
  const Predicate &predicate = obligation.predicate;
  TermList args = llvm::map_to_vector<4>(predicate.args, [&](Term arg) { return resolve(arg); });
  auto giveUp = [&](Verdict verdict) {
    for (Term arg : args)
      unify(arg, terms.error());
    return verdict;
  };
  if (llvm::any_of(args, [](Term arg) { return arg->hasError; }))
    return giveUp(Verdict::Holds);

  Verdict verdict = Verdict::Fails;
  switch (predicate.kind) {
  case Kind::Implements:
    verdict = decideTrait(cast<Trait>(predicate.trait), args, obligation.span);
    break;
  case Kind::Callable:
    if (Term bound = callableBound(args[0]);
        unify(bound ? bound : args[0], args[1], obligation.span))
      verdict = Verdict::Holds;
    break;
  case Kind::Equal:
    if (unify(args[0], args[1], obligation.span))
      verdict = Verdict::Holds;
    break;
  case Kind::Rule: {
    RuleResult result = checkRule(predicate.rule, args, *this, obligation.span);
    if (result.verdict != Verdict::Fails)
      return result.verdict;
    if (report)
      reportBrokenRule(result, obligation.requiredBy, obligation.span, program.diagnostics);
    return giveUp(Verdict::Fails);
  }
  }
  if (verdict != Verdict::Fails)
    return verdict;
  if (report)
    reportUnmet(obligation, args);
  return giveUp(verdict);
}

void Inference::reportUnmet(const Obligation &obligation, ArrayRef<Term> args) {
  const Predicate &predicate = obligation.predicate;
  if (predicate.kind == Kind::Equal) {
    program.diagnostics.report(
        Diag::ShapeMismatch, obligation.span,
        llvm::formatv("`{0}` and `{1}` must be equal", str(args[0]), str(args[1])));
    return;
  }
  std::string bound =
      predicate.trait ? str(terms.adt(predicate.trait, args.drop_front())) : str(args[1]);
  Diagnostic &error =
      program.diagnostics.report(Diag::UnmetBound, obligation.span, describe(args[0]), bound);
  if (obligation.requiredBy && !llvm::isa<Impl>(obligation.requiredBy))
    error.note("`" + obligation.requiredBy->name + "` requires it");
  if (args[0]->is(K::Parameter))
    error.label(args[0]->decl->span, "add the bound `" + bound + "` here");
}

bool Inference::mayHold(size_t firstPending) {
  llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth > maxDepth)
    return false;
  std::vector<Obligation> added(pending.begin() + firstPending, pending.end());
  return llvm::none_of(added, [&](const Obligation &obligation) {
    return obligation.predicate.kind != Kind::Rule && decide(obligation, false) == Verdict::Fails;
  });
}

bool Inference::adopt(Impl *impl, ArrayRef<Term> args, Span span, TermList &implArguments) {
  Term self = program.resolved(impl)->traitArguments.empty() ? nullptr : impl->traitArguments[0];
  Term actual = shallow(args[0]);
  // Most candidates are for another type altogether.
  if (!self || self->hasError ||
      (!self->hasParameters && !actual->hasVariables && self != actual) ||
      (self->is(K::Adt) && self->decl != actual->decl))
    return false;
  implArguments = freshArguments(impl, span);
  if (!unifyAll(terms.substitute(impl->traitArguments, implArguments), args, span))
    return false;
  requirePredicatesOf(impl, implArguments, span);
  return true;
}

Verdict Inference::decideTrait(Trait *trait, ArrayRef<Term> args, Span span) {
  std::optional<Domain> domain = domainOf(args[0]);
  if (domain == Domain::Any)
    return Verdict::Waiting;
  const LanguageItems &items = program.items;
  if (trait == items.elementType && (domain || args[0]->is(K::Scalar)))
    return Verdict::Holds;
  if ((trait == items.copy || trait == items.clone) && !args[0]->is(K::Parameter) &&
      (isCopy(args[0]) ||
       (trait == items.clone && args[0]->is(K::Adt) && cast<Adt>(args[0]->decl)->derives("Clone"))))
    return Verdict::Holds;

  if (args[0]->is(K::Adt) && args[0]->decl->isLibrary && args[0]->decl->module == trait->module &&
      cast<Adt>(args[0]->decl)->derives(trait->name) && trait->module != program.core)
    return Verdict::Holds;

  SmallVector<const Predicate *, 2> bounds;
  for (const Predicate &predicate : given)
    if (!domain && predicate.trait == trait &&
        probe([&] { return unifyAll(predicate.args, args, span); }))
      bounds.push_back(&predicate);
  if (!bounds.empty())
    return bounds.size() == 1 && unifyAll(bounds[0]->args, args, span) ? Verdict::Holds
                                                                       : Verdict::Waiting;

  SmallVector<Impl *, 2> fitting;
  TermList implArguments;
  size_t first = pending.size();
  for (Impl *impl : SmallVector<Impl *>(program.implsOf(trait)))
    if (probe([&] { return adopt(impl, args, span, implArguments) && mayHold(first); }))
      fitting.push_back(impl);
  if (fitting.empty())
    return Verdict::Fails;
  return fitting.size() == 1 && adopt(fitting[0], args, span, implArguments) ? Verdict::Holds
                                                                             : Verdict::Waiting;
}

bool Inference::mayImplement(Term type, Trait *trait) {
  return probe([&] {
    TermList args = freshArguments(trait, {});
    args[0] = resolve(type);
    return decideTrait(trait, args, {}) != Verdict::Fails;
  });
}

bool Inference::isCopy(Term type) {
  type = resolve(type);
  switch (type->kind) {
  case K::Reference:
    return !type->value;
  case K::Tuple:
    return llvm::all_of(type->args, [&](Term element) { return isCopy(element); });
  case K::Array:
    return isCopy(type->args[0]);
  case K::Parameter:
    return llvm::cast<GenericParameter>(type->decl)->constType || callableBound(type) ||
           mayImplement(type, program.items.copy);
  case K::Adt:
    if (cast<Adt>(type->decl)->derives("Copy"))
      return cast<Adt>(type->decl)->isOpaque ||
             llvm::all_of(type->args, [&](Term arg) { return isCopy(arg); });
    return llvm::any_of(program.implsOf(program.items.copy),
                        [&](Impl *impl) { return impl->traitArguments[0]->decl == type->decl; });
  default:
    return true;
  }
}

Inference::Member Inference::findMember(Term self, StringRef name, Span span, TermList &arguments,
                                        const Trait *only) {
  auto take = [&](Function *candidate) {
    if (auto *impl = dyn_cast<Impl>(candidate->owner))
      return !only && adopt(impl, self, span, arguments);
    arguments = freshArguments(candidate->owner, span);
    arguments[0] = self;
    return (!only || only == candidate->owner) && mayImplement(self, cast<Trait>(candidate->owner));
  };
  // An inherent member hides a trait's, and the user's hides the library's.
  auto precedence = [](const Function *function) {
    return std::pair(llvm::isa<Impl>(function->owner), !function->isLibrary);
  };
  Member best;
  size_t first = pending.size();
  for (Function *candidate : program.members.lookup(name)) {
    if (!probe([&] { return take(candidate) && mayHold(first); }))
      continue;
    if (!best.function || precedence(candidate) > precedence(best.function))
      best = {candidate};
    else if (precedence(candidate) == precedence(best.function))
      best.rival = candidate;
  }
  if (best.function) {
    take(best.function);
    pending.resize(first); // the caller requires the member's predicates, which include these
  }
  return best;
}

Function *Inference::implementation(Function *member, TermList &arguments) {
  auto *trait = llvm::dyn_cast_if_present<Trait>(member->owner);
  if (!trait)
    return member;
  size_t count = trait->generics.parameters.size();
  size_t first = pending.size();
  for (Impl *impl : SmallVector<Impl *>(program.implsOf(trait))) {
    Function *own = impl->members.lookup(member->name);
    TermList found;
    bool fits =
        own && probe([&] {
          if (!adopt(impl, ArrayRef(arguments).take_front(count), {}, found) || !mayHold(first))
            return false;
          for (Term &argument : found)
            argument = resolve(argument);
          return true;
        });
    if (fits) {
      found.append(arguments.begin() + count, arguments.end());
      arguments = found;
      return program.resolved(own);
    }
  }
  return member;
}

} // namespace tilec::sema
