// Patterns, and the variables that they declare.
#include "sema/check/checker.h"

namespace tilec::sema {

using Kind = Pattern::Kind;
using Syntax = ast::Pattern::Kind;

Pattern *Checker::makePattern(Kind kind, Span span, Term type) {
  return patterns.emplace_back(program.arena.make<Pattern>({kind, span, type}));
}

Pattern *Checker::bindingPattern(Local *local) {
  Pattern *result = makePattern(Kind::Binding, local->span, local->type);
  result->local = local;
  return result;
}

Pattern *Checker::irrefutable(const ast::Pattern &syntax, Term type) {
  Pattern *result = pattern(syntax, type);
  if (result->kind != Kind::Binding || !result->parts.empty())
    coverage.push_back({syntax.span, {result}});
  return result;
}

/// Still declares the names of a pattern that does not fit.
Pattern *Checker::brokenPattern(const ast::Pattern &syntax) {
  for (const ast::Pattern *part : syntax.parts)
    pattern(*part, terms.error());
  error(syntax.span);
  return makePattern(Kind::Wildcard, syntax.span, terms.error());
}

bool Checker::expectPatternType(Term type, Term found, Span span) {
  if (inference.unify(type, found, span))
    return true;
  report(Diag::TypeMismatch, span, describe(type), describe(found));
  return false;
}

Pattern *Checker::pattern(const ast::Pattern &syntax, Term type, std::optional<bool> byReference) {
  type = inference.resolve(type);
  Decl *named = syntax.kind == Syntax::Binding && !syntax.isMutable
                    ? program.lookup(lowerer.module, syntax.name.text, Namespace::Value)
                    : nullptr;
  const auto *constant = llvm::dyn_cast_if_present<Function>(named);
  bool isVariant = llvm::isa_and_present<Variant>(named);
  if (syntax.kind == Syntax::Binding && !isVariant && !(constant && constant->isValue)) {
    Pattern *result = bindingPattern(
        declare(syntax.name, byReference ? terms.reference(type, *byReference) : type));
    result->local->isMutable = syntax.isMutable;
    result->local->mutKeyword = {syntax.span.begin, syntax.name.span.begin};
    if (!syntax.parts.empty())
      result->parts = program.arena.copy(std::array{pattern(*syntax.parts[0], type, byReference)});
    return result;
  }
  if (syntax.kind == Syntax::Wildcard)
    return makePattern(Kind::Wildcard, syntax.span, type);
  if (syntax.kind == Syntax::Reference) {
    Term target = inference.fresh(syntax.span, "this pattern's type");
    if (!expectPatternType(type, terms.reference(target, type->isMutableReference()), syntax.span))
      return brokenPattern(syntax);
    Pattern *result = makePattern(Kind::Deref, syntax.span, type);
    result->parts = program.arena.copy(std::array{pattern(*syntax.parts[0], target)});
    return result;
  }

  for (; type->is(K::Reference); type = type->args[0])
    byReference = byReference.value_or(true) && type->value;
  switch (syntax.kind) {
  case Syntax::Tuple:
  case Syntax::Array:
    return sequencePattern(syntax, type, byReference);
  case Syntax::Struct:
  case Syntax::TupleStruct:
    return variantPattern(syntax, type, byReference);
  case Syntax::Binding:
  case Syntax::Value:
  case Syntax::Range:
    return valuePattern(syntax, type);
  case Syntax::Or: {
    size_t declared = shadowed.size();
    Pattern *result = makePattern(Kind::Or, syntax.span, type);
    subpatterns(syntax, TermList(syntax.parts.size(), type), byReference, *result);
    if (shadowed.size() > declared)
      report(Diag::Unsupported, syntax.span,
             "bindings inside `|` patterns; write one arm for each");
    return result;
  }
  case Syntax::Rest:
    report(Diag::Expected, syntax.span, "a pattern", "`..`");
    return brokenPattern(syntax);
  default:
    return brokenPattern(syntax);
  }
}

Pattern *Checker::valuePattern(const ast::Pattern &syntax, Term type) {
  ast::PathSegment segment{syntax.name};
  Node *low = syntax.kind == Syntax::Binding ? path({syntax.name.span, nullptr, segment}, type)
              : syntax.low                   ? check(*syntax.low, type)
                                             : nullptr;
  Node *high = syntax.kind != Syntax::Range ? low
               : syntax.high                ? check(*syntax.high, type)
                                            : nullptr;
  for (Node *end : {low, high})
    if (end && (end->type->hasError || !expectPatternType(type, end->type, end->span)))
      return brokenPattern(syntax);
  if (low && low->is(N::Aggregate) && low == high) {
    Pattern *result = makePattern(
        llvm::cast<Adt>(low->type->decl)->isEnum ? Kind::Variant : Kind::Fields, syntax.span, type);
    result->variant = low->index;
    return result;
  }
  if (!isElement(inference.resolve(type)) ||
      llvm::any_of(std::array{low, high}, [](Node *end) { return end && end->is(N::Local); })) {
    report(Diag::Unsupported, syntax.span, "this as a pattern; compare it in a guard");
    return brokenPattern(syntax);
  }
  Pattern *result = makePattern(Kind::Range, syntax.span, type);
  result->low = low;
  result->high = high;
  result->isInclusive = low == high || syntax.isInclusive;
  return result;
}

/// Matches the parts against `types`, with `..` standing for as many as are left over.
bool Checker::subpatterns(const ast::Pattern &syntax, ArrayRef<Term> types,
                          std::optional<bool> byReference, Pattern &into) {
  size_t rests = llvm::count_if(
      syntax.parts, [](const ast::Pattern *part) { return part->kind == Syntax::Rest; });
  size_t written = syntax.parts.size() - rests;
  if (rests > 1 || written > types.size() || (!rests && written < types.size())) {
    report(Diag::WrongArgumentCount, syntax.span, describe(into.type),
           "a pattern of " + counted(types.size(), "element"),
           llvm::formatv("{0} {1}", written, written == 1 ? "was" : "were"));
    return false;
  }
  SmallVector<Pattern *> parts;
  for (const ast::Pattern *part : syntax.parts) {
    if (part->kind != Syntax::Rest)
      parts.push_back(pattern(*part, types[parts.size()], byReference));
    for (size_t i = written; part->kind == Syntax::Rest && i < types.size(); ++i)
      parts.push_back(makePattern(Kind::Wildcard, part->span, types[parts.size()]));
  }
  into.parts = program.arena.copy(parts);
  return true;
}

Pattern *Checker::sequencePattern(const ast::Pattern &syntax, Term type,
                                  std::optional<bool> byReference) {
  bool isTuple = syntax.kind == Syntax::Tuple;
  if (type->is(K::Error))
    return brokenPattern(syntax);
  if (isTuple ? !type->is(K::Tuple) : !type->is(K::Array) || !type->args[1]->is(K::Int)) {
    TermList open;
    while (open.size() < (isTuple ? syntax.parts.size() : 1))
      open.push_back(inference.fresh(syntax.span, "this pattern's type"));
    Term wanted =
        isTuple ? terms.tuple(open) : terms.array(open[0], terms.integer(syntax.parts.size()));
    if (!expectPatternType(type, wanted, syntax.span))
      return brokenPattern(syntax);
    type = wanted;
  }
  Pattern *result = makePattern(Kind::Fields, syntax.span, type);
  TermList types =
      isTuple ? TermList(type->args)
              : TermList(std::clamp<int64_t>(type->args[1]->value, 0, 4096), type->args[0]);
  return subpatterns(syntax, types, byReference, *result) ? result : brokenPattern(syntax);
}

Pattern *Checker::variantPattern(const ast::Pattern &syntax, Term type,
                                 std::optional<bool> byReference) {
  const ast::Path &name = syntax.path;
  std::optional<Callee> target = constructor(name);
  if (!target)
    return brokenPattern(syntax);
  const Variant &variant = *target->variant;
  Term found = terms.adt(variant.adt(), target->generics);
  if (!expectPatternType(type, found, name.span))
    return brokenPattern(syntax);
  Pattern *result =
      makePattern(variant.adt()->isEnum ? Kind::Variant : Kind::Fields, syntax.span, found);
  result->variant = variant.index;
  TermList types = program.fieldsOf(found, variant.index);
  if (syntax.kind == Syntax::TupleStruct)
    return subpatterns(syntax, types, byReference, *result) ? result : brokenPattern(syntax);

  SmallVector<Pattern *> parts(types.size());
  bool hasRest = syntax.hasRest;
  for (auto [fieldName, part] : llvm::zip(syntax.fields, syntax.parts)) {
    std::optional<unsigned> place = fieldOf(variant, fieldName, found);
    Pattern *checked = pattern(*part, place ? types[*place] : terms.error(), byReference);
    hasRest |= !place;
    if (checked->local)
      checked->local->isShorthand = checked->local->span == fieldName.span;
    if (place)
      parts[*place] = checked;
  }
  for (auto [place, part] : llvm::enumerate(parts)) {
    if (!part && !std::exchange(hasRest, true))
      report(Diag::MissingField, name.span, variant.name, variant.syntax->fields[place].name.text)
          .help("end the pattern with `..` to ignore it");
    part = part ? part : makePattern(Kind::Wildcard, syntax.span, types[place]);
  }
  result->parts = program.arena.copy(parts);
  return result;
}

} // namespace tilec::sema
