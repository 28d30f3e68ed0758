// Looks names up in modules, through imports.
#include "sema/advice.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

using llvm::dyn_cast;

namespace {

Module *enclosingNamed(Module *module) {
  while (module && module->isBlock)
    module = module->module;
  return module;
}

bool isContainer(const Decl *decl) {
  const auto *adt = dyn_cast<Adt>(decl);
  return llvm::isa<Module>(decl) || (adt && adt->isEnum);
}

/// A kernel module in a Rust file may import host items, which are not read.
bool mayBeHosts(const SourceFile &file, ArrayRef<ast::Name> path) {
  return file.path.ends_with(".rs") && (path[0].text != "cutile" || path.size() < 3);
}

Namespace otherThan(Namespace space) {
  return space == Namespace::Type ? Namespace::Value : Namespace::Type;
}

} // namespace

bool Program::isVisible(bool isPublic, const Module *home, const Module *from) const {
  for (; from && !isPublic; from = from->module)
    if (from == home)
      return true;
  return isPublic;
}

/// What an import names. For a glob, that is the module or enum.
Decl *Program::imported(Module *module, Module::Import &import, Namespace space) {
  if (import.isResolving)
    return nullptr;
  llvm::SaveAndRestore resolving(import.isResolving, true);
  ArrayRef<ast::Name> path = import.syntax->path;
  Decl *decl = firstSegment(module, path[0].text, path.size() == 1 ? space : Namespace::Type);
  for (size_t i = 1; decl && i < path.size(); ++i)
    decl = member(decl, path[i].text, i + 1 == path.size() ? space : Namespace::Type, module);
  return decl;
}

/// Finds private items too, so that the caller can say so; but a glob brings only visible ones.
Decl *Program::member(Decl *container, StringRef name, Namespace space, const Module *from) {
  if (auto *adt = dyn_cast<Adt>(container)) {
    auto *found = std::ranges::find(adt->variants, name, &Variant::name);
    return adt->isEnum && found != adt->variants.end() ? *found : nullptr;
  }
  auto *module = dyn_cast<Module>(container);
  if (!module)
    return nullptr;
  if (name == "super")
    return enclosingNamed(module->module);
  if (Decl *own = module->names[int(space)].lookup(name))
    return own;
  for (bool globs : {false, true}) {
    for (Module::Import &import : module->imports) {
      StringRef as = import.syntax->as.text;
      if (as != (globs ? "" : name) || !isVisible(import.isPublic, module, from))
        continue;
      Decl *found = imported(module, import, globs ? Namespace::Type : space);
      // `core` is searched last anyway, so that any other glob can shadow it.
      if (found && globs) {
        llvm::SaveAndRestore resolving(import.isResolving, true);
        found = found == core && from == module ? nullptr : member(found, name, space, module);
        if (found && !isVisible(found->isPublic, found->module, module))
          found = nullptr;
      }
      if (found) {
        import.isUsed = true;
        return found;
      }
    }
  }
  return nullptr;
}

Decl *Program::lookup(Module *module, StringRef name, Namespace space) {
  for (Module *scope = module; scope; scope = scope->isBlock ? scope->module : nullptr)
    if (Decl *found = member(scope, name, space, scope))
      return found;
  Decl *found = member(core, name, space, module);
  return found && isVisible(found->isPublic, core, module) ? found : nullptr;
}

Decl *Program::firstSegment(Module *from, StringRef name, Namespace space) {
  if (name == "crate") {
    while (from->module)
      from = from->module;
    return from;
  }
  if (name == "self" && space == Namespace::Type)
    return enclosingNamed(from);
  if (name == "super")
    return enclosingNamed(enclosingNamed(from)->module);
  if (Decl *found = lookup(from, name, space))
    return found;
  return space == Namespace::Type ? includedModule(name) : nullptr;
}

void Program::collectNames(Decl *container, Namespace space, SmallVector<StringRef> &names,
                           unsigned depth) {
  if (auto *adt = dyn_cast<Adt>(container))
    for (Variant *variant : adt->variants)
      names.push_back(variant->name);
  auto *module = dyn_cast<Module>(container);
  if (!module || depth > 2)
    return;
  for (const auto &entry : module->names[int(space)])
    if (entry.second->isPublic || !entry.second->isLibrary)
      names.push_back(entry.first());
  for (Module::Import &import : module->imports) {
    if (!import.syntax->as.text.empty())
      names.push_back(import.syntax->as.text);
    else if (Decl *source = imported(module, import, Namespace::Type))
      collectNames(source, space, names, depth + 1);
  }
  if (module->isBlock)
    collectNames(module->module, space, names, depth);
}

void Program::mention(Span span, Decl *decl) {
  decl->isUsed = true;
  if (decl->owner)
    decl->owner->isUsed = true;
  if (index)
    index->mentions.push_back({Index::Kind::Item, span, decl->span, nullptr, decl});
}

void Program::mention(Span span, const Generics::Name &generic) {
  if (index && generic.span)
    index->mentions.push_back({Index::Kind::Generic, span, generic.span, generic.constType});
}

/// Whether a mistake that has been reported already may be why the name is unknown.
bool Program::isExcused(ast::Name name, const Module *from, const Generics *within) {
  if (auto earlier = unknownNames.find({within, name.text}); earlier != unknownNames.end()) {
    if (earlier->second->span != name.span && earlier->second->labels.size() < 3)
      earlier->second->label(name.span, "also used here");
    return true;
  }
  const SourceFile &file = sources.fileOf(name.span);
  auto isThis = [&](const Module::Import &import) {
    ArrayRef<ast::Name> path = import.syntax->path;
    return import.syntax->as.text == name.text && !import.isResolving && !mayBeHosts(file, path);
  };
  for (const Module *scope = from; scope; scope = scope->isBlock ? scope->module : nullptr)
    if (scope->isIncomplete || llvm::any_of(scope->imports, isThis))
      return true;
  return llvm::any_of(diagnostics.unparsed(), [&](Span skipped) {
    return file.whole().contains(skipped) && mentions(file.slice(skipped), name.text);
  });
}

Resolution Program::resolvePath(ArrayRef<ast::PathSegment> path, Namespace space, Module *from,
                                StringRef kind, ArrayRef<StringRef> nearby,
                                const Generics *within) {
  Decl *container = nullptr;
  for (;; path = path.drop_front()) {
    const ast::Name &name = path[0].name;
    auto find = [&](Namespace in) {
      return container ? member(container, name.text, in, from) : firstSegment(from, name.text, in);
    };
    Namespace wanted = path.size() == 1 ? space : Namespace::Type;
    Decl *decl = name.text.empty() ? nullptr : find(wanted);
    if (decl)
      mention(name.span, decl);
    if (decl && name.text != "super" && container &&
        !isVisible(decl->isPublic, decl->module, from) && decl->module == container)
      diagnostics.report(Diag::Private, name.span, decl->describe(), name.text)
          .label(decl->span, "declared without `pub`");
    // An enum's own arguments and associated items are the caller's to handle.
    bool goesOn = decl && path.size() > 1 && isContainer(decl) && path[0].arguments.empty() &&
                  (llvm::isa<Module>(decl) || member(decl, path[1].name.text, space, from));
    if (goesOn) {
      container = decl;
      continue;
    }
    if (decl || name.text.empty())
      return {decl, &path[0], path.drop_front()};

    StringRef what = path.size() == 1 ? kind : "the module or type";
    if (Decl *other = find(otherThan(wanted))) {
      diagnostics.report(Diag::WrongKindOfName, name.span,
                         path.size() == 1 && space == Namespace::Value ? "a value" : "a type",
                         ("the " + other->describe()).str(), name.text);
      return {};
    }
    const auto *inside = llvm::dyn_cast_if_present<Module>(container);
    if (container ? inside && inside->isIncomplete : isExcused(name, from, within))
      return {};
    SmallVector<StringRef> candidates(container ? ArrayRef<StringRef>() : nearby);
    collectNames(container ? container : from, wanted, candidates);
    if (!container)
      collectNames(core, wanted, candidates);
    Diagnostic &unknown =
        diagnostics.report(Diag::UnknownName, name.span, what, name.text,
                           container ? ("`" + container->name + "`").str() : "this scope");
    if (container || !(adviseOnForeignName(unknown, name.text) ||
                       offerImport(*this, unknown, name.text, wanted, from)))
      unknown.suggestName(name.text, candidates);
    if (within && !container)
      unknownNames[{within, name.text}] = &unknown;
    return {};
  }
}

void Program::checkImports(Module *module) {
  llvm::StringMap<Span> seen;
  for (Module::Import &import : module->imports) {
    ArrayRef<ast::Name> path = import.syntax->path;
    const ast::Name &as = import.syntax->as;
    if (!as.text.empty() && as.text != "_" && !seen.try_emplace(as.text, as.span).second)
      diagnostics.report(Diag::DuplicateName, as.span, as.text, "imported")
          .label(seen[as.text], "first imported here");
    bool isValue = imported(module, import, Namespace::Value);
    if (mayBeHosts(sources.fileOf(path[0].span), path) && !isValue &&
        !imported(module, import, Namespace::Type)) {
      import.isUsed = true;
      continue;
    }
    llvm::SaveAndRestore resolving(import.isResolving, true);
    auto segments =
        llvm::map_to_vector(path, [](ast::Name name) { return ast::PathSegment{name}; });
    Resolution found =
        resolvePath(segments, isValue ? Namespace::Value : Namespace::Type, module, "the item");
    // Traits need no import here, but do in Rust.
    import.isUsed |= found.decl == core || llvm::isa_and_present<Trait>(found.decl);
    module->isIncomplete |= !found.decl && as.text.empty();
    if (found.decl && (!found.rest.empty() || (as.text.empty() && !isContainer(found.decl))))
      diagnostics.report(Diag::WrongKindOfName, found.segment->name.span, "a module",
                         ("the " + found.decl->describe()).str(), found.decl->name);
  }
}

} // namespace tilec::sema
