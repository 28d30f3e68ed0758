// Names in expressions: variables, constants, functions, constructors and associated items.
#include "sema/advice.h"
#include "sema/check/checker.h"

namespace tilec::sema {

using llvm::dyn_cast;

Node *Checker::path(const ast::Path &syntax, Term hint) {
  if (syntax.isName()) {
    if (Local *local = visible.lookup(syntax.last().text))
      return use(local, syntax.span);
    if (const Generics::Name *generic = function.generics.find(syntax.last().text);
        generic && generic->constType) {
      program.mention(syntax.last().span, *generic);
      Node *node = make(N::Constant, syntax.span, generic->constType);
      node->term = generic->term;
      return node;
    }
  }
  std::optional<Callee> target = callee(syntax, "the value");
  if (!target)
    return error(syntax.span);
  if (Variant *variant = target->variant) {
    if (!variant->fields.empty()) {
      report(Diag::MissingField, syntax.span, variant->name, variant->syntax->fields[0].name.text);
      return error(syntax.span);
    }
    inference.requirePredicatesOf(variant->adt(), target->generics, syntax.span);
    Node *node = make(N::Aggregate, syntax.span, terms.adt(variant->adt(), target->generics));
    node->index = variant->index;
    return node;
  }
  Function &named = *target->function;
  if (named.isValue)
    return callFunction(*target, {}, {}, syntax.span, syntax.span, hint);
  if (named.isUnsafe ||
      llvm::any_of(named.parameters, [](const auto &each) { return each.constant; })) {
    report(Diag::Unsupported, syntax.span,
           ("`" + named.name + "` as a value; call it from a closure").str());
    return error(syntax.span);
  }
  TermList signature;
  for (const Function::Parameter &parameter : named.parameters)
    signature.push_back(parameter.type);
  signature.push_back(named.result);
  inference.requirePredicatesOf(&named, target->generics, syntax.span);
  Node *node = make(N::Function, syntax.span,
                    terms.make(K::Function, terms.substitute(signature, target->generics)));
  node->function = &named;
  node->generics = program.arena.copy(target->generics);
  return node;
}

std::optional<Checker::Callee> Checker::callee(const ast::Path &syntax, StringRef kind) {
  SmallVector<StringRef> nearby;
  bool isUnknown =
      syntax.isName() && !program.lookup(lowerer.module, syntax.last().text, Namespace::Value);
  if (isUnknown)
    for (const auto &entry : visible)
      if (entry.second)
        nearby.push_back(entry.first());

  Resolution found;
  Term owner = lowerer.leadingType(syntax, Namespace::Value, kind, found, nearby);
  if (owner && owner->hasError)
    return std::nullopt;
  if (syntax.selfType && found.rest.size() > 1) {
    std::optional<Predicate> bound =
        lowerer.bound(owner, {syntax.span, nullptr, found.rest.drop_back()});
    if (!bound || !bound->trait)
      return std::nullopt;
    std::optional<Callee> member =
        associated(owner, found.rest.back(), llvm::cast<Trait>(bound->trait));
    for (size_t i = 0; member && i < bound->args.size(); ++i)
      inference.unify(member->generics[i], bound->args[i]);
    return member;
  }
  if (owner && found.rest.size() == 1)
    return associated(owner, found.rest[0], nullptr);
  if (auto *adt = owner ? llvm::dyn_cast_if_present<Adt>(owner->decl) : nullptr;
      adt && !adt->isEnum && found.rest.empty())
    return Callee{nullptr, program.resolved(adt)->variants[0], TermList(owner->args)};
  if (auto *trait = owner ? nullptr : dyn_cast<Trait>(found.decl); trait && found.rest.size() == 1)
    return associated(inference.fresh(syntax.span, "the type that implements this trait"),
                      found.rest[0], trait);

  Callee result;
  if (!owner && found.rest.empty()) {
    result.function = dyn_cast<Function>(found.decl);
    result.variant = dyn_cast<Variant>(found.decl);
  }
  if (result.function || result.variant) {
    Decl *generic = result.variant ? result.variant->owner : found.decl;
    lowerer.arguments(generic, found.segment, found.segment->name.span, result.generics);
    return generic->item->isBroken ? std::nullopt : std::optional(result);
  }
  report(Diag::WrongKindOfName, syntax.span, "a value",
         owner ? "the type" : ("the " + found.decl->describe()).str(),
         program.sources.text(syntax.span));
  return std::nullopt;
}

std::optional<Checker::Callee> Checker::associated(Term owner, const ast::PathSegment &segment,
                                                   const Trait *only) {
  if (auto *adt = llvm::dyn_cast_if_present<Adt>(owner->decl); adt && adt->isEnum)
    for (Variant *variant : program.resolved(adt)->variants)
      if (variant->name == segment.name.text) {
        program.mention(segment.name.span, variant);
        return Callee{nullptr, variant, TermList(owner->args)};
      }
  Callee result;
  Inference::Member member =
      inference.findMember(owner, segment.name.text, segment.name.span, result.generics, only);
  if (!member.function)
    reportMissingMember(owner, segment.name, "associated item");
  result.function = chosen(member, segment.name);
  if (!result.function)
    return std::nullopt;
  lowerer.arguments(result.function, &segment, segment.name.span, result.generics);
  return result;
}

std::optional<Checker::Callee> Checker::constructor(const ast::Path &syntax) {
  Resolution found;
  bool isStruct = syntax.segments.size() > 1 ||
                  !program.lookup(lowerer.module, syntax.last().text, Namespace::Value);
  Term owner =
      lowerer.leadingType(syntax, isStruct ? Namespace::Type : Namespace::Value, "the type", found);
  if (owner && owner->hasError)
    return std::nullopt;
  auto *adt = owner ? llvm::dyn_cast_if_present<Adt>(owner->decl) : nullptr;
  std::optional<Callee> result;
  if (adt && !adt->isEnum && !adt->isOpaque && found.rest.empty())
    return Callee{nullptr, program.resolved(adt)->variants[0], TermList(owner->args)};
  if (!owner && llvm::isa<Variant>(found.decl)) {
    result = Callee{nullptr, llvm::cast<Variant>(found.decl)};
    lowerer.arguments(found.decl->owner, found.segment, syntax.span, result->generics);
  } else if (adt && found.rest.size() == 1) {
    result = associated(owner, found.rest[0], nullptr);
    if (!result)
      return std::nullopt;
  }
  if (result && result->variant)
    return result;
  report(Diag::WrongKindOfName, syntax.span, "a struct or a variant",
         owner ? "the type" : ("the " + found.decl->describe()).str(),
         program.sources.text(syntax.span));
  return std::nullopt;
}

Function *Checker::chosen(Inference::Member member, ast::Name name) {
  Function *found = member.function;
  if (!found || found->item->isBroken)
    return nullptr;
  if (program.sources.text(name.span) == name.text)
    program.mention(name.span, found);
  found->isUsed = true;
  if (member.rival)
    report(Diag::Ambiguous, name.span, name.text)
        .label(found->span, "it could be this")
        .label(member.rival->span, "or this");
  if (!program.isVisible(found->isPublic, found->module, lowerer.module))
    report(Diag::Private, name.span, found->describe(), name.text);
  return program.resolved(found);
}

Diagnostic &Checker::reportMissingMember(Term type, ast::Name name, StringRef kind) {
  SmallVector<StringRef> candidates;
  TermList ignored;
  for (StringRef other : llvm::to_vector(program.members.keys()))
    if (other.edit_distance(name.text) <= 3 && inference.probe([&] {
          Function *found = inference.findMember(type, other, name.span, ignored).function;
          return found && program.isVisible(found->isPublic, found->module, lowerer.module);
        }))
      candidates.push_back(other);
  if (auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl); adt && adt->isEnum)
    for (Variant *variant : adt->variants)
      candidates.push_back(variant->name);
  Diagnostic &unknown = report(Diag::UnknownMember, name.span, describe(type), kind, name.text);
  if (adviseOnForeignName(unknown, name.text, NameRole::Method))
    return unknown;
  if (kind == "method" &&
      llvm::isa_and_present<Function>(program.lookup(lowerer.module, name.text, Namespace::Value)))
    unknown.help("there is a function of that name: `" + name.text + "(...)`");
  else
    unknown.suggestName(name.text, candidates);
  return unknown;
}

} // namespace tilec::sema
