// Enters the items of each file into their modules.
#include "frontend/embedded.h"
#include "frontend/parse.h"
#include "sema/program.h"
#include "sema/specialise/specialise.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

TILEC_EMBEDDED_FILES(coreLibrary);

namespace tilec::sema {

using llvm::cast;
using ItemKind = ast::Item::Kind;

namespace {
llvm::StringMap<Decl *> &types(Module *module) { return module->names[int(Namespace::Type)]; }
llvm::StringMap<Decl *> &values(Module *module) { return module->names[int(Namespace::Value)]; }
} // namespace

Program::Program(SourceManager &sources, Diagnostics &diagnostics,
                 std::vector<std::string> includeFolders)
    : sources(sources), diagnostics(diagnostics), includeFolders(std::move(includeFolders)) {
  terms.evaluateCall = [this](Term call) {
    if (Term known = evaluatedCalls.lookup(call))
      return known;
    Term value = evaluateCall(*this, call);
    return evaluatedCalls[call] = value;
  };
  loadLibrary();
  root = create<Module>("crate", {}, nullptr);
}

Program::~Program() = default;

void Program::loadLibrary() {
  externalRoot = create<Module>("", {}, nullptr);
  auto *cutile = create<Module>("cutile", {}, nullptr);
  core = create<Module>("core", {}, nullptr);
  core->isLibrary = core->isPublic = cutile->isPublic = true;
  types(externalRoot)["cutile"] = cutile;
  types(externalRoot)["core"] = types(cutile)["core"] = types(cutile)["prelude"] = core;
  for (const ScalarInfo &scalar : scalarTable) {
    auto *alias = create<Alias>(scalar.spelling, {}, core);
    alias->type = terms.scalar(scalar.scalar);
    alias->isPublic = true;
    alias->resolution = Progress::Done;
    types(core)[alias->name] = alias;
  }
  for (const EmbeddedFile &file : embedded::coreLibrary()) {
    const SourceFile &source =
        sources.add("<core>/" + std::string(file.name), std::string(file.bytes), true);
    declareAll(parseFile(source, arena, diagnostics), core);
  }
  types(cutile)["tileir"] = types(core).at("tileir");
  auto adt = [&](StringRef name) { return cast<Adt>(types(core).at(name)); };
  auto trait = [&](StringRef name) { return cast<Trait>(types(core).at(name)); };
  items = {adt("Tile"),
           adt("PointerTile"),
           adt("Tensor"),
           adt("Partition"),
           adt("Token"),
           adt("Shape"),
           adt("Array"),
           adt("Option"),
           adt("Range"),
           adt("RangeInclusive"),
           adt("MappedPartitionMut"),
           adt("Global"),
           trait("ElementType"),
           trait("Copy"),
           trait("Clone")};
}

void Program::load(const SourceFile &file) {
  root->folder = llvm::sys::path::parent_path(file.path);
  filesBeingLoaded.push_back(file.path);
  declareAll(parseFile(file, arena, diagnostics), root);
  filesBeingLoaded.pop_back();
}

Module *Program::declareBlock(ArrayRef<ast::Item *> blockItems, Module *enclosing) {
  auto *module = create<Module>("", {}, enclosing);
  module->isBlock = true;
  module->folder = enclosing->folder;
  declareAll(blockItems, module);
  return module;
}

void Program::declareAll(ArrayRef<ast::Item *> list, Module *module) {
  if (!list.empty()) {
    module->firstItem = list[0]->span.start();
    if (!list[0]->doc.empty() && list[0]->doc[0].begin < list[0]->span.begin)
      module->firstItem = Span{list[0]->doc[0].begin - uint32_t(sizeof("///") - 1)}.start();
  }
  for (const ast::Item *item : list)
    declare(*item, module);
}

template <class D>
void Program::define(llvm::StringMap<D *> &names, D *decl) {
  if (decl->name.empty() || decl->name == "_")
    return;
  auto [place, isNew] = names.try_emplace(decl->name, decl);
  if (!isNew)
    diagnostics.report(Diag::DuplicateName, decl->span, decl->name, "defined")
        .label(place->second->span, "first defined here");
}

template <class D>
D *Program::declareAs(const ast::Item &item, Module *module) {
  D *decl = create<D>(item.name.text, item.name.span, module);
  decl->item = &item;
  decl->isPublic = item.isPublic;
  return decl;
}

Function *Program::declareFunction(const ast::Item &item, Module *module) {
  auto *function = declareAs<Function>(item, module);
  if (const auto *syntax = llvm::dyn_cast<ast::FunctionItem>(&item)) {
    function->bodySyntax = syntax->body;
    function->isUnsafe = syntax->isUnsafe;
    function->isConst = syntax->isConst;
    function->hasSelf = syntax->hasSelf;
    using Role = Function::Role;
    constexpr std::pair<StringRef, Role> roles[] = {{"entry", Role::Kernel},
                                                    {"host", Role::Host},
                                                    {"test", Role::Test},
                                                    {"foreign", Role::Foreign}};
    for (auto [attribute, role] : roles)
      if (function->attribute(attribute))
        function->role = role;
    if (function->role == Role::Foreign)
      function->builtin = Builtin::foreign;
  } else {
    function->isValue = function->isConst = true;
    function->bodySyntax = item.kind == ItemKind::Const ? cast<ast::ConstItem>(item).value
                                                        : cast<ast::StaticItem>(item).value;
  }
  return function;
}

void Program::declareMembers(ArrayRef<ast::Item *> list, Decl *owner,
                             llvm::StringMap<Function *> &into) {
  const auto *impl = llvm::dyn_cast<ast::ImplItem>(owner->item);
  bool isTraitImpl = impl && impl->trait;
  for (const ast::Item *item : list) {
    if (item->kind != ItemKind::Function && item->kind != ItemKind::Const) {
      if (!item->isBroken)
        diagnostics.report(Diag::Unsupported, item->name.span,
                           "members other than `fn` and `const`");
      continue;
    }
    Function *function = declareFunction(*item, owner->module);
    function->owner = owner;
    function->isPublic |= !impl || isTraitImpl;
    define(into, function);
    if (!isTraitImpl && into.lookup(function->name) == function)
      members[function->name].push_back(function);
  }
}

void Program::declareAdt(const ast::Item &item, ArrayRef<ast::Variant> variants, Module *module) {
  auto *adt = declareAs<Adt>(item, module);
  adt->isEnum = item.kind == ItemKind::Enum;
  adt->isOpaque = adt->isLibrary && adt->attribute("opaque");
  define<Decl>(types(module), adt);
  llvm::StringMap<Variant *> seen;
  for (const ast::Variant &syntax : variants) {
    auto *variant = create<Variant>(syntax.name.text, syntax.name.span, module);
    variant->owner = adt;
    variant->syntax = &syntax;
    variant->index = adt->variants.size();
    variant->isPublic = adt->isEnum || adt->isPublic;
    adt->variants.push_back(variant);
    define(seen, variant);
    if (!adt->isEnum && !adt->isOpaque && syntax.form != ast::Variant::Form::Named)
      values(module).try_emplace(variant->name, variant);
  }
}

bool Program::loadModuleFile(Module *module, ArrayRef<std::string> folders) {
  for (const std::string &folder : folders) {
    for (StringRef ending : {".tile", "/mod.tile", ".rs"}) {
      llvm::SmallString<128> path(folder);
      llvm::sys::path::append(path, module->name + ending);
      if (!sources.exists(path))
        continue;
      if (llvm::any_of(filesBeingLoaded, [&](StringRef open) {
            return open == path || llvm::sys::fs::equivalent(open, path);
          })) {
        diagnostics.report(Diag::Cycle, module->span, module->name);
        return true;
      }
      llvm::Expected<const SourceFile &> file = sources.read(path);
      if (!file) {
        diagnostics.report(Diag::UnreadableFile, module->span, path,
                           llvm::toString(file.takeError()));
        return true;
      }
      module->folder = path.str().drop_back(ending.size());
      filesBeingLoaded.push_back(file->path);
      declareAll(parseFile(*file, arena, diagnostics), module);
      filesBeingLoaded.pop_back();
      return true;
    }
  }
  return false;
}

void Program::declareModule(const ast::ModuleItem &item, Module *parent) {
  auto *module = declareAs<Module>(item, parent);
  define<Decl>(types(parent), module);
  llvm::SmallString<128> folder(parent->folder);
  llvm::sys::path::append(folder, module->name);
  module->folder = folder.str();
  if (item.isInline)
    return declareAll(item.items, module);
  std::vector<std::string> folders{parent->folder};
  llvm::append_range(folders, includeFolders);
  module->isIncomplete = !loadModuleFile(module, folders);
  if (module->isIncomplete)
    diagnostics.report(Diag::UnknownName, module->span, "the file", (module->name + ".tile").str(),
                       "this module's folder or any `-I` folder");
}

Module *Program::includedModule(StringRef name) {
  auto [place, isNew] = types(externalRoot).try_emplace(name, nullptr);
  if (isNew && !includeFolders.empty()) {
    auto *module = create<Module>(place->first(), {}, nullptr);
    module->isPublic = true;
    if (loadModuleFile(module, includeFolders))
      types(externalRoot)[name] = module;
  }
  return llvm::cast_if_present<Module>(types(externalRoot).lookup(name));
}

void Program::declare(const ast::Item &item, Module *module) {
  switch (item.kind) {
  case ItemKind::Function:
  case ItemKind::Const:
  case ItemKind::Static:
    return define<Decl>(values(module), declareFunction(item, module));
  case ItemKind::Struct:
    return declareAdt(item, cast<ast::StructItem>(item).body, module);
  case ItemKind::Enum:
    return declareAdt(item, cast<ast::EnumItem>(item).variants, module);
  case ItemKind::Trait: {
    auto *trait = declareAs<Trait>(item, module);
    define<Decl>(types(module), trait);
    return declareMembers(cast<ast::TraitItem>(item).members, trait, trait->members);
  }
  case ItemKind::Impl: {
    auto *impl = declareAs<Impl>(item, module);
    if (cast<ast::ImplItem>(item).trait)
      unfiledImpls.push_back(impl);
    return declareMembers(cast<ast::ImplItem>(item).members, impl, impl->members);
  }
  case ItemKind::Alias:
    return define<Decl>(types(module), declareAs<Alias>(item, module));
  case ItemKind::Module:
    return declareModule(cast<ast::ModuleItem>(item), module);
  case ItemKind::Use: {
    ArrayRef<ast::UseItem::Import> imports = cast<ast::UseItem>(item).imports;
    for (const ast::UseItem::Import &import : imports)
      module->imports.push_back({&import, item.isPublic, imports.size() == 1 ? item.span : Span()});
    module->isIncomplete |= item.isBroken;
    return;
  }
  }
}

} // namespace tilec::sema
