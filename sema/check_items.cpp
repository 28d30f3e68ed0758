// Checks each declaration as a whole, and has its body checked.
#include "sema/check/checker.h"
#include "sema/specialise/specialise.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace tilec::sema {

using llvm::dyn_cast;

namespace {

void checkAttributes(Program &program, const Decl &decl) {
  static constexpr StringRef anywhere[] = {"allow", "warn",   "deny",     "forbid",     "expect",
                                           "doc",   "inline", "must_use", "deprecated", "skip"};
  SmallVector<StringRef> known(std::begin(anywhere), std::end(anywhere));
  if (llvm::isa<Module>(decl))
    known.push_back("module");
  if (llvm::isa<Adt>(decl))
    known.append({"derive", "repr"});
  if (llvm::isa<ast::FunctionItem>(decl.item) && !decl.owner)
    known.append({"entry", "host", "test", "foreign", "instance", "fast_math"});
  if (llvm::isa<ast::StaticItem>(decl.item))
    known.push_back("global");
  for (const ast::Attribute &attribute : decl.item->attributes) {
    const ast::Name &name = attribute.path.last();
    // cutile-rs needs to be told what is generic over rank.
    if (!llvm::is_contained(known, name.text) && !name.text.starts_with("variadic_"))
      program.diagnostics
          .report(Diag::BadAttribute, name.span,
                  llvm::formatv("`{0}` is not an attribute of a {1}", name.text, decl.describe()))
          .suggestName(name.text, known);
  }
  if (const ast::Attribute *instance = decl.attribute("instance");
      instance && !decl.attribute("entry") && !decl.attribute("host"))
    program.diagnostics.report(Diag::BadAttribute, instance->span,
                               "only an `#[entry]` or a `#[host]` function has instances");
  if (const ast::Attribute *fastMath = decl.attribute("fast_math");
      fastMath && (!decl.attribute("entry") || !fastMath->arguments.empty()))
    program.diagnostics.report(Diag::BadAttribute, fastMath->span,
                               "`#[fast_math]` goes on an `#[entry]`, and takes no options");
}

bool contains(Program &program, Term type, const Adt *adt,
              llvm::SmallPtrSet<const Decl *, 4> &seen) {
  if (auto *inner = llvm::dyn_cast_if_present<Adt>(type->decl); inner && seen.insert(inner).second)
    for (const Variant *variant : program.resolved(inner)->variants)
      if (llvm::any_of(variant->fields,
                       [&](Term field) { return contains(program, field, adt, seen); }))
        return true;
  return type->decl == adt ||
         llvm::any_of(type->args, [&](Term arg) { return contains(program, arg, adt, seen); });
}

void checkAdt(Program &program, Adt &adt) {
  Inference inference(program, &adt.generics);
  for (Variant *variant : adt.variants) {
    llvm::StringMap<Span> names;
    for (auto [syntax, type] : llvm::zip(variant->syntax->fields, variant->fields)) {
      llvm::SmallPtrSet<const Decl *, 4> seen;
      if (!names.try_emplace(syntax.name.text, syntax.name.span).second)
        program.diagnostics.report(Diag::DuplicateName, syntax.name.span, syntax.name.text,
                                   "declared");
      if (contains(program, type, &adt, seen)) {
        program.diagnostics.report(Diag::Cycle, syntax.type->span, adt.name);
        type = program.terms.error();
      }
      inference.requireWellFormed(type, syntax.type->span);
    }
    if (variant->syntax->discriminant)
      discriminantOf(program, *variant);
  }
  inference.solve();
}

void checkMemberAgainstTrait(Program &program, Impl &impl, Function &own, Function &declared) {
  Terms &terms = program.terms;
  TermList arguments = impl.traitArguments;
  llvm::append_range(arguments,
                     ArrayRef<Term>(own.generics.identity()).drop_front(own.generics.inherited));
  bool fits = arguments.size() == declared.generics.parameters.size() &&
              own.parameters.size() == declared.parameters.size() &&
              own.isValue == declared.isValue && own.hasSelf == declared.hasSelf &&
              own.isUnsafe <= declared.isUnsafe;
  Inference inference(program, &own.generics);
  fits = fits && inference.unify(own.result, terms.substitute(declared.result, arguments));
  for (size_t i = 0; fits && i < own.parameters.size(); ++i)
    fits = inference.unify(own.parameters[i].type,
                           terms.substitute(declared.parameters[i].type, arguments));
  if (!fits)
    program.diagnostics
        .report(Diag::BadImpl, own.span,
                llvm::formatv("`{0}` differs from its declaration in `{1}`", own.name,
                              impl.trait->name))
        .label(declared.span, "declared here");
}

void checkImpl(Program &program, Impl &impl) {
  Diagnostics &diagnostics = program.diagnostics;
  Trait *trait = impl.trait;
  if (!trait || impl.traitArguments[0]->hasError)
    return;
  if (trait == program.items.elementType && !impl.isLibrary)
    diagnostics.report(Diag::BadImpl, impl.span,
                       "only the built-in scalar types can be element types");
  for (const auto &[name, declared] : trait->members)
    if (!declared->bodySyntax && !program.resolved(declared)->builtin &&
        !impl.members.contains(name))
      diagnostics.report(Diag::BadImpl, impl.span,
                         llvm::formatv("this impl of `{0}` lacks `{1}`", trait->name, name));
  for (const auto &[name, own] : impl.members) {
    Function *declared = trait->members.lookup(name);
    if (declared)
      program.mention(own->span, declared);
    if (!declared)
      diagnostics.report(Diag::UnknownMember, own->span, trait->name, "member", name)
          .suggestName(name, llvm::to_vector(trait->members.keys()));
    else if (!own->item->isBroken && !declared->item->isBroken)
      checkMemberAgainstTrait(program, impl, *program.resolved(own), *program.resolved(declared));
  }

  Inference inference(program, &impl.generics);
  for (const Predicate &implied : ArrayRef(trait->generics.predicates).drop_front())
    inference.require({implied.kind, program.terms.substitute(implied.args, impl.traitArguments),
                       implied.trait, implied.rule},
                      impl.span, trait);
  inference.solve();
  for (Impl *other : program.implsOf(trait)) {
    if (other == &impl)
      break;
    if (other->generics.parameters.empty() && other->traitArguments == impl.traitArguments)
      diagnostics
          .report(Diag::BadImpl, impl.span,
                  llvm::formatv("`{0}` implements `{1}` twice", str(impl.traitArguments[0]),
                                trait->name))
          .label(other->span, "first implemented here");
  }
}

void checkFunction(Program &program, Function &function) {
  if (!function.bodySyntax && !function.builtin && !llvm::isa_and_present<Trait>(function.owner))
    program.diagnostics.report(Diag::Expected, function.item->span.after(),
                               function.isValue ? "a value" : "a body", "`;`");
  if (function.role == Function::Role::Foreign && (function.bodySyntax || !function.isUnsafe))
    program.diagnostics.report(Diag::BadAttribute, function.span,
                               "a foreign function is an `unsafe fn` that ends in `;`");
  if (function.hasSelf && !function.owner)
    program.diagnostics.report(Diag::BadImpl, function.span,
                               "only a function in an `impl` or a trait can take `self`");
  const Body *body = program.bodyOf(&function);
  if (function.isValue && body && !body->hasErrors && function.generics.parameters.empty())
    checkConstant(program, function);
}

} // namespace

const Body *Program::bodyOf(Function *function) {
  if (function->checking == Progress::NotStarted && function->bodySyntax &&
      !function->item->isBroken && resolved(function)->result) {
    function->checking = Progress::Running;
    function->body = Checker(*this, *function).run();
    function->checking = Progress::Done;
  }
  return function->body;
}

void Program::check(bool library) {
  // Checking a body can declare more.
  for (size_t i = 0; i < decls.size(); ++i) { // NOLINT(modernize-loop-convert)
    Decl *decl = decls[i].get();
    if (decl->isLibrary != library || (decl->item && decl->item->isBroken))
      continue;
    if (auto *module = dyn_cast<Module>(decl))
      checkImports(module);
    if (!decl->item)
      continue;
    resolve(decl);
    if (!library)
      checkAttributes(*this, *decl);
    if (auto *function = dyn_cast<Function>(decl))
      checkFunction(*this, *function);
    else if (auto *adt = dyn_cast<Adt>(decl))
      checkAdt(*this, *adt);
    else if (auto *impl = dyn_cast<Impl>(decl))
      checkImpl(*this, *impl);
  }
}

} // namespace tilec::sema
