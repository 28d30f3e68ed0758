// A source file with everything that it uses. Declarations are resolved and checked on first use,
// so a kernel pays only for the part of the library that it calls.
#pragma once

#include "frontend/diagnostics.h"
#include "sema/decl.h"
#include "sema/index.h"

#include "llvm/ADT/DenseMap.h"

#include <map>
#include <memory>

namespace tilec::sema {

/// The library's declarations that the compiler itself refers to.
struct LanguageItems {
  Adt *tile, *pointerTile, *tensor, *partition, *token, *shape, *array, *option;
  Adt *range, *rangeInclusive, *mapped, *global;
  Trait *elementType, *copy, *clone;
};

/// How far a path got through modules and enums: `decl` is what `segment` names, and `rest` is
/// left for the caller, as in `Type::member`. `decl` is null after an error.
struct Resolution {
  Decl *decl = nullptr;
  const ast::PathSegment *segment = nullptr;
  ArrayRef<ast::PathSegment> rest;
};

class Program {
public:
  Program(SourceManager &sources, Diagnostics &diagnostics,
          std::vector<std::string> includeFolders = {});
  ~Program();

  // declare.cpp
  void load(const SourceFile &file);
  /// Declares the items of a block, and returns the module that holds them.
  Module *declareBlock(ArrayRef<ast::Item *> items, Module *enclosing);
  /// A top-level module that is a file in one of the include folders.
  Module *includedModule(StringRef name);

  // names.cpp
  /// As seen from inside `module`.
  Decl *lookup(Module *module, StringRef name, Namespace space);
  /// `kind` says what the path should name, for messages. `nearby` are more names to suggest.
  /// An unknown name is reported once for the declaration whose generics are `within`.
  Resolution resolvePath(ArrayRef<ast::PathSegment> path, Namespace space, Module *from,
                         StringRef kind, ArrayRef<StringRef> nearby = {},
                         const Generics *within = nullptr);
  /// The names in a module or an enum. A name may be listed twice.
  void collectNames(Decl *container, Namespace space, SmallVector<StringRef> &names,
                    unsigned depth = 0);
  Decl *member(Decl *container, StringRef name, Namespace space, const Module *from);
  /// Notes that the name at `span` stands for `decl`.
  void mention(Span span, Decl *decl);
  void mention(Span span, const Generics::Name &generic);
  void checkImports(Module *module);
  bool isVisible(bool isPublic, const Module *home, const Module *from) const;

  // signature.cpp
  /// Fills in the declaration's generics and types.
  template <class D>
  D *resolved(D *decl) {
    resolve(decl);
    return decl;
  }
  ArrayRef<Impl *> implsOf(Trait *trait);
  /// The types of a struct's fields, or of one variant's, for the arguments of `type`.
  TermList fieldsOf(Term type, unsigned variant = 0);

  // check_items.cpp
  /// Checks every declaration outside the library, or only those inside it.
  void check(bool library = false);
  /// Null if the function has no body, or if it is being checked.
  const Body *bodyOf(Function *function);

  bool isTile(Term type) const { return type->decl == items.tile && type->is(TermKind::Adt); }
  bool isTensor(Term type) const { return type->decl == items.tensor && type->is(TermKind::Adt); }

  SourceManager &sources;
  Diagnostics &diagnostics;
  Arena arena;
  Terms terms;
  LanguageItems items{};
  Module *root = nullptr;
  Module *core = nullptr;
  /// Null unless an editor is asking.
  Index *index = nullptr;
  /// In the order of their declaration.
  std::vector<std::unique_ptr<Decl>> decls;
  /// The members of every trait and inherent impl, by name.
  llvm::StringMap<SmallVector<Function *, 2>> members;

  template <class D>
  D *create(StringRef name, Span span, Module *module) {
    auto *decl = llvm::cast<D>(decls.emplace_back(std::make_unique<D>()).get());
    decl->name = name;
    decl->span = span;
    decl->module = module;
    decl->isLibrary = module && module->isLibrary;
    return decl;
  }

private:
  // declare.cpp
  void loadLibrary();
  void declareAll(ArrayRef<ast::Item *> items, Module *module);
  void declare(const ast::Item &item, Module *module);
  template <class D>
  D *declareAs(const ast::Item &item, Module *module);
  Function *declareFunction(const ast::Item &item, Module *module);
  void declareMembers(ArrayRef<ast::Item *> items, Decl *owner, llvm::StringMap<Function *> &into);
  void declareAdt(const ast::Item &item, ArrayRef<ast::Variant> variants, Module *module);
  void declareModule(const ast::ModuleItem &item, Module *parent);
  bool loadModuleFile(Module *module, ArrayRef<std::string> folders);
  template <class D>
  void define(llvm::StringMap<D *> &names, D *decl);

  // names.cpp
  Decl *imported(Module *module, Module::Import &import, Namespace space);
  Decl *firstSegment(Module *from, StringRef name, Namespace space);
  bool isExcused(ast::Name name, const Module *from, const Generics *within);

  // signature.cpp
  void resolve(Decl *decl);

  std::vector<std::string> includeFolders;
  Module *externalRoot = nullptr; // holds `cutile` and the included modules
  std::vector<Impl *> unfiledImpls;
  std::vector<std::string> filesBeingLoaded;
  llvm::DenseMap<Term, Term> evaluatedCalls;
  std::map<std::pair<const Generics *, StringRef>, Diagnostic *> unknownNames;
};

} // namespace tilec::sema
