// Types, generic arguments and bounds.
#include "sema/infer.h"
#include "sema/lower.h"

namespace tilec::sema {

using K = TermKind;

Term Lowerer::inferred(Span span, StringRef what) {
  if (inference)
    return inference->fresh(span, what);
  program.diagnostics.report(Diag::CannotInfer, span, "a type in a declaration; write it out");
  return terms.error();
}

Term Lowerer::type(const ast::Type &syntax) {
  using Kind = ast::Type::Kind;
  TermList elements;
  for (const ast::Type *element : syntax.elements)
    elements.push_back(type(*element));
  switch (syntax.kind) {
  case Kind::Error:
    return terms.error();
  case Kind::Infer:
    return inferred(syntax.span, "this type");
  case Kind::Never:
    return terms.never();
  case Kind::Path:
    return pathType(syntax.path);
  case Kind::Reference:
    return terms.reference(elements[0], syntax.isMutable);
  case Kind::Pointer:
    return terms.make(K::Pointer, elements, syntax.isMutable);
  case Kind::Tuple:
    return terms.tuple(elements);
  case Kind::Array:
    return terms.array(elements[0], constant(*syntax.length, terms.scalar(Scalar::Usize)));
  case Kind::Slice:
    return terms.make(K::Slice, elements);
  case Kind::Impl:
    if (implicitParameter)
      return implicitParameter(syntax);
    program.diagnostics.report(Diag::Unsupported, syntax.span,
                               "`impl Trait` outside a parameter's type");
    return terms.error();
  }
  return terms.error();
}

Term Lowerer::leadingType(const ast::Path &path, Namespace space, StringRef kind,
                          Resolution &resolution, ArrayRef<StringRef> nearby) {
  resolution = {nullptr, &path.segments[0], path.segments};
  if (path.selfType)
    return type(*path.selfType);
  const Generics::Name *generic = generics->find(path.segments[0].name.text);
  if (generic && !generic->constType) {
    program.mention(path.segments[0].name.span, *generic);
    resolution.rest = path.segments.drop_front();
    return generic->term;
  }
  SmallVector<StringRef> candidates(nearby);
  for (const Generics::Name &name : generics->names)
    candidates.push_back(name.text);
  resolution = program.resolvePath(path.segments, space, module, kind, candidates, generics);
  Decl *decl = resolution.decl;
  if (!decl)
    return terms.error();
  if (!llvm::isa<Adt, Alias>(decl))
    return nullptr;
  TermList args;
  arguments(decl, resolution.segment, resolution.segment->name.span, args);
  if (decl->item && decl->item->isBroken)
    return terms.error();
  if (decl == program.items.global && !resolution.segment->arguments.empty() &&
      args[0]->is(K::Scalar)) {
    Span span = resolution.segment->arguments[0].span;
    std::string atomic = "Atomic" + StringRef(str(args[0])).upper();
    program.diagnostics.report(Diag::UnmetBound, span, str(args[0]), "Atomic")
        .fix(span, atomic, "every block shares a global, so write `" + atomic + "`");
    return terms.error();
  }
  if (llvm::isa<Adt>(decl))
    return terms.adt(decl, args);
  if (Term aliased = llvm::cast<Alias>(decl)->type)
    return terms.substitute(aliased, args);
  program.diagnostics.report(Diag::Cycle, decl->span, decl->name);
  return terms.error();
}

Term Lowerer::pathType(const ast::Path &path) {
  const ast::Name &name = path.last();
  if (path.isName() && name.text == "str")
    return terms.make(K::Str);
  if (const Generics::Name *generic = generics->find(name.text); generic && generic->constType) {
    program.diagnostics.report(Diag::WrongKindOfName, name.span, "a type", "the constant",
                               name.text);
    return terms.error();
  }
  Resolution found;
  Term result = leadingType(path, Namespace::Type, "the type", found);
  if (!result)
    program.diagnostics.report(Diag::WrongKindOfName, found.segment->name.span, "a type",
                               ("the " + found.decl->describe()).str(), found.decl->name);
  else if (found.rest.empty() || result->hasError)
    return result;
  else
    program.diagnostics.report(Diag::Unsupported, path.span, "associated types");
  return terms.error();
}

Term Lowerer::argument(const ast::GenericArgument &syntax, const GenericParameter &parameter) {
  if (!parameter.constType) {
    if (syntax.type)
      return type(*syntax.type);
    program.diagnostics.report(Diag::WrongKindOfName, syntax.span,
                               ("a type for `" + parameter.name + "`").str(), "the constant",
                               program.sources.text(syntax.span));
    return terms.error();
  }
  if (syntax.value)
    return constant(*syntax.value, parameter.constType);
  if (syntax.type->kind == ast::Type::Kind::Infer)
    return inference ? inference->freshArgument(parameter, syntax.span) : inferred(syntax.span, "");
  if (syntax.type->kind == ast::Type::Kind::Path)
    return checkedAgainst(constantPath(syntax.type->path, {}, false), parameter.constType,
                          syntax.span);
  return syntax.type->kind == ast::Type::Kind::Error ? terms.error() : notConstant(syntax.span);
}

void Lowerer::arguments(Decl *decl, const ast::PathSegment *segment, Span span, TermList &into) {
  const Generics &declared = program.resolved(decl)->generics;
  ArrayRef<ast::GenericArgument> given =
      segment ? segment->arguments : ArrayRef<ast::GenericArgument>();
  // A function's later arguments may be left to inference.
  bool mayInfer = inference && (given.empty() || llvm::isa<Function>(decl));
  bool isWrong = given.size() > declared.written || (given.size() < declared.written && !mayInfer);
  if (isWrong && !decl->item)
    program.diagnostics.report(Diag::WrongArgumentCount, span, decl->name, "no generic arguments",
                               "some were");
  else if (isWrong && !decl->item->isBroken)
    program.diagnostics
        .report(Diag::WrongArgumentCount, span, decl->name,
                counted(declared.written, "generic argument"),
                llvm::formatv("{0} {1}", given.size(), given.size() == 1 ? "was" : "were"))
        .label(decl->isLibrary ? Span() : decl->span, "declared here");
  for (auto [index, parameter] :
       llvm::enumerate(ArrayRef(declared.parameters).drop_front(declared.inherited))) {
    if (isWrong)
      into.push_back(terms.error());
    else if (index < given.size())
      into.push_back(argument(given[index], *parameter));
    else
      into.push_back(inference ? inference->freshArgument(*parameter, span) : terms.error());
  }
}

std::optional<Predicate> Lowerer::bound(Term subject, const ast::Path &trait) {
  const ast::PathSegment &last = trait.segments.back();
  if (last.isCallable) {
    TermList signature;
    for (const ast::GenericArgument &parameter : last.arguments)
      signature.push_back(type(*parameter.type));
    signature.push_back(last.result ? type(*last.result) : terms.unit());
    return Predicate{Predicate::Kind::Callable, {subject, terms.make(K::Function, signature)}};
  }
  Resolution found = program.resolvePath(trait.segments, Namespace::Type, module, "the trait");
  if (!found.decl)
    return std::nullopt;
  if (!llvm::isa<Trait>(found.decl) || !found.rest.empty()) {
    program.diagnostics.report(Diag::WrongKindOfName, trait.span, "a trait",
                               ("the " + found.decl->describe()).str(), found.decl->name);
    return std::nullopt;
  }
  Predicate result{Predicate::Kind::Implements, {subject}, found.decl};
  arguments(found.decl, found.segment, trait.span, result.args);
  return result;
}

} // namespace tilec::sema
