// Turns the syntax of types and of constants inside types into terms.
#pragma once

#include "sema/program.h"

namespace tilec::sema {

class Inference;

class Lowerer {
public:
  Lowerer(Program &program, Module *module, const Generics *generics)
      : program(program), terms(program.terms), module(module), generics(generics) {}

  Term type(const ast::Type &syntax);
  /// `constType` is the type that the value should have, or null if any will do.
  Term constant(const ast::Expr &syntax, Term constType);
  static bool isArray(Term constant);
  /// Reports nothing, and gives null for an expression that is not plainly a constant.
  Term constantIfPlain(const ast::Expr &syntax);
  Term argument(const ast::GenericArgument &syntax, const GenericParameter &parameter);
  /// Appends an argument for each of `decl`'s own parameters: what `segment` gives, else a new
  /// inference variable.
  void arguments(Decl *decl, const ast::PathSegment *segment, Span span, TermList &into);
  std::optional<Predicate> bound(Term subject, const ast::Path &trait);
  /// The type that a path starts with, and the segments after it. Null if it starts with
  /// something else, which `resolution` then holds.
  Term leadingType(const ast::Path &path, Namespace space, StringRef kind, Resolution &resolution,
                   ArrayRef<StringRef> nearby = {});

  Program &program;
  Terms &terms;
  Module *module;
  const Generics *generics;
  /// Inside a function's body, where `_` and missing arguments can be inferred.
  Inference *inference = nullptr;
  /// A name with a meaning of its own: its value, null if it has none at compile time, or nothing
  /// if it is no such name.
  std::function<std::optional<Term>(ast::Name)> localConstant;
  /// In a parameter's type, makes the generic that an `impl Trait` stands for.
  std::function<Term(const ast::Type &)> implicitParameter;
  /// The library's shape functions and `dim` are names only where this is set.
  bool allowsAllConstOps = false;

private:
  Term inferred(Span span, StringRef what);
  Term pathType(const ast::Path &path);
  Term constantOfAnyType(const ast::Expr &syntax, Term constType);
  Term constantPath(const ast::Path &path, ArrayRef<ast::Expr *> callArguments, bool isCall);
  Term constantCall(const ast::CallExpr &call);
  Term notConstant(Span span);
  Term checkedAgainst(Term value, Term constType, Span span);

  bool isQuiet = false;
};

} // namespace tilec::sema
