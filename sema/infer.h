// Unification, and the predicates that wait on it, for one function's body.
#pragma once

#include "sema/program.h"

namespace tilec::sema {

/// A predicate that some code needs, and where.
struct Obligation {
  Predicate predicate;
  Span span;
  const Decl *requiredBy = nullptr;
};

enum class Verdict : uint8_t {
  Holds,
  Fails,
  Waiting,     // on an inference variable
  PerInstance, // only the values of the generics can tell
};

class Inference {
public:
  enum class Domain : uint8_t { Any, Integer, Float };
  struct Variable {
    Term value = nullptr;
    Domain domain;
    Span origin;
    StringRef what; // for "cannot infer"
  };

  /// The predicates of `enclosing` are taken as given.
  Inference(Program &program, const Generics *enclosing);

  // infer.cpp
  Term fresh(Span origin, StringRef what, Domain domain = Domain::Any);
  Term freshArgument(const GenericParameter &parameter, Span origin);
  TermList freshArguments(Decl *decl, Span origin);
  /// Replaces every variable that has a value.
  Term resolve(Term term);
  /// The domain of an unbound variable, or nothing for any other term.
  std::optional<Domain> domainOf(Term term);
  /// Leaves everything as it was if the terms differ.
  bool unify(Term a, Term b, Span span = {});
  /// Runs `attempt`, and undoes what it did.
  bool probe(llvm::function_ref<bool()> attempt);
  /// Gives each number that is still open its default type. False if there was none.
  bool defaultNumbers();
  const Variable &variable(Term term) const { return variables[term->value]; }
  /// Also names numbers whose type is open.
  std::string describe(Term term);

  // solve.cpp
  void require(Predicate predicate, Span span, const Decl *requiredBy = nullptr);
  void requirePredicatesOf(Decl *decl, ArrayRef<Term> arguments, Span span);
  void requireWellFormed(Term type, Span span);
  /// Settles every obligation that it can, and reports those that fail.
  void solve();
  /// The equalities found since the last call that only an instance can decide.
  std::vector<Obligation> takePerInstance() { return std::exchange(perInstance, {}); }
  bool mayImplement(Term type, Trait *trait);
  bool isCopy(Term type);
  /// The function type that a bound gives a generic parameter, or null.
  Term callableBound(Term type) const;

  struct Member {
    Function *function = nullptr;
    Function *rival = nullptr; // another that fits as well
  };
  /// Finds the method or associated item `name` of `self`. `arguments` gets the generic
  /// arguments of its impl or trait. `only` limits the search to one trait.
  Member findMember(Term self, StringRef name, Span span, TermList &arguments,
                    const Trait *only = nullptr);
  /// For a trait's member and known arguments: the member that an impl gives, else the trait's
  /// own. Rewrites `arguments` to be those of the result.
  Function *implementation(Function *member, TermList &arguments);

  Program &program;
  Terms &terms;

private:
  struct Snapshot {
    size_t trail, pending, perInstance;
  };
  Snapshot snapshot() const { return {trail.size(), pending.size(), perInstance.size()}; }
  void rollBack(Snapshot to);
  Term shallow(Term term) const;
  bool unifyParts(Term a, Term b, Span span);
  bool unifyAll(ArrayRef<Term> a, ArrayRef<Term> b, Span span);
  bool unifyStuck(Term a, Term b, Span span);
  bool bind(Term variable, Term value);
  bool isGivenElementType(Term type) const;

  void assume(const Predicate &predicate, unsigned depth);
  Verdict decide(const Obligation &obligation, bool report);
  Verdict decideTrait(Trait *trait, ArrayRef<Term> args, Span span);
  bool adopt(Impl *impl, ArrayRef<Term> args, Span span, TermList &implArguments);
  bool mayHold(size_t firstPending);
  void reportUnmet(const Obligation &obligation, ArrayRef<Term> args);

  std::vector<Variable> variables;
  std::vector<int64_t> trail; // the variables bound so far, in order
  std::vector<Obligation> pending;
  std::vector<Obligation> perInstance;
  std::vector<Predicate> given;
  unsigned depth = 0;
};

} // namespace tilec::sema
