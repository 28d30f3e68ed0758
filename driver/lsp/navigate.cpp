// Definitions, references, renaming and a file's outline.
#include "driver/lsp/features.h"
#include "frontend/lexer.h"

namespace tilec::lsp {

namespace {

using Mention = sema::Index::Mention;
using Kind = sema::Index::Kind;

/// Names a place alike in every analysis.
using Place = std::pair<StringRef, uint32_t>;

Place placeOf(const Analysis &analysis, Span span) {
  const SourceFile &file = analysis.session.sources.fileOf(span);
  return {file.path, span.begin - file.base};
}

struct Use {
  Analysis *analysis;
  const Mention *mention;
};

std::map<Place, Use> usesOf(Workspace &workspace, const Cursor &cursor) {
  std::map<Place, Use> uses;
  const Mention *wanted = cursor.mention();
  if (!wanted || !wanted->definition)
    return uses;
  Place definition = placeOf(cursor.analysis, wanted->definition);
  for (const auto &[root, analysis] : workspace.analyses)
    for (const Mention &each : analysis->index.mentions)
      if (each.definition && placeOf(*analysis, each.definition) == definition &&
          (&*analysis == &cursor.analysis || !cursor.file.isLibrary) &&
          analysis->session.sources.fileOf(each.span).isLibrary == cursor.file.isLibrary)
        uses.try_emplace(placeOf(*analysis, each.span), Use{analysis.get(), &each});
  return uses;
}

bool isName(StringRef text) {
  SourceFile file("", text.str(), 1, false);
  Diagnostics diagnostics;
  Token first = lex(file, diagnostics).tokens.front();
  return first.kind == TokenKind::Name && first.span == file.whole();
}

/// Whether `name` already means something where `use` stands.
bool isTaken(const Use &use, StringRef name) {
  Analysis &analysis = *use.analysis;
  Span span = use.mention->span;
  sema::Decl *around =
      Cursor{analysis, analysis.session.sources.fileOf(span), span.begin}.enclosing();
  const sema::Decl *renamed = use.mention->decl;
  if (use.mention->kind == Kind::Field || (renamed && renamed->owner))
    return false;
  if (renamed &&
      llvm::any_of(renamed->module->names, [&](const auto &names) { return names.contains(name); }))
    return true;
  return llvm::isa<sema::Function>(around) &&
         llvm::any_of(analysis.index.mentions, [&](const Mention &other) {
           return around->item->span.contains(other.span) && other.kind != Kind::Field &&
                  !(other.decl && other.decl->owner) && analysis.text(other.span) == name;
         });
}

/// In `Point { x }`, one word names a field and a variable, and only one of them is renamed.
std::string replacementFor(const Use &use, StringRef old, StringRef name) {
  bool isField = use.mention->kind == Kind::Field;
  bool isShorthand = llvm::any_of(use.analysis->index.mentions, [&](const Mention &other) {
    return other.span == use.mention->span && (other.kind == Kind::Field) != isField;
  });
  return !isShorthand ? name.str()
         : isField    ? (name + ": " + old).str()
                      : (old + ": " + name).str();
}

protocol::SymbolKind symbolKind(const sema::Decl &decl) {
  using Symbol = protocol::SymbolKind;
  if (const auto *function = llvm::dyn_cast<sema::Function>(&decl))
    return function->isValue   ? Symbol::Constant
           : function->hasSelf ? Symbol::Method
                               : Symbol::Function;
  if (const auto *adt = llvm::dyn_cast<sema::Adt>(&decl))
    return adt->isEnum ? Symbol::Enum : Symbol::Struct;
  return llvm::isa<sema::Module>(decl)  ? Symbol::Module
         : llvm::isa<sema::Trait>(decl) ? Symbol::Interface
         : llvm::isa<sema::Impl>(decl)  ? Symbol::Object
                                        : Symbol::TypeParameter;
}

/// Takes from the front of `rest` the declarations that lie inside `outer`.
json::Array outline(const Analysis &analysis, ArrayRef<const sema::Decl *> &rest, Span outer) {
  json::Array result;
  while (!rest.empty() && outer.contains(rest.front()->item->span)) {
    const sema::Decl &decl = *rest.consume_front();
    Span whole = decl.item->span.to(decl.span);
    result.push_back(json::Object{{"name", llvm::isa<sema::Impl>(decl)
                                               ? ("impl " + analysis.text(decl.span)).str()
                                               : decl.name.str()},
                                  {"kind", int(symbolKind(decl))},
                                  {"range", analysis.range(whole)},
                                  {"selectionRange", analysis.range(decl.span)},
                                  {"children", outline(analysis, rest, whole)}});
  }
  return result;
}

llvm::Error refuse(const llvm::Twine &reason) {
  return llvm::make_error<protocol::LSPError>(reason.str(), protocol::ErrorCode::RequestFailed);
}

} // namespace

json::Value definition(const Cursor &cursor) {
  const Mention *mention = cursor.mention();
  if (!mention)
    return nullptr;
  Span target = mention->definition;
  // A module that is a file of its own is defined there.
  if (const auto *module = llvm::dyn_cast_if_present<sema::Module>(mention->decl);
      module && module->firstItem &&
      !(module->item && module->item->span.contains(module->firstItem)))
    target = module->firstItem;
  return target ? cursor.analysis.location(target) : nullptr;
}

json::Value references(Workspace &workspace, const Cursor &cursor, bool withDeclaration) {
  json::Array found;
  for (const auto &[place, use] : usesOf(workspace, cursor))
    if (withDeclaration || use.mention->span != use.mention->definition)
      found.push_back(use.analysis->location(use.mention->span));
  return found;
}

llvm::Expected<json::Value> rename(Workspace &workspace, const Cursor &cursor, StringRef name) {
  const Mention *mention = cursor.mention();
  if (!mention)
    return refuse("there is nothing to rename here");
  StringRef old = cursor.analysis.text(mention->span);
  if (!mention->definition || cursor.analysis.session.sources.fileOf(mention->definition).isLibrary)
    return refuse("`" + old + "` belongs to the library");
  const auto *module = llvm::dyn_cast_if_present<sema::Module>(mention->decl);
  if (old == "self" || old != cursor.analysis.text(mention->definition) ||
      (module && !llvm::cast<ast::ModuleItem>(module->item)->isInline))
    return refuse("`" + old + "` cannot be renamed");
  if (!isName(name))
    return refuse("`" + name + "` is not a name");
  if (!cursor.analysis.session.diagnostics.unparsed().empty())
    return refuse("mend the syntax errors first: they may hide uses of `" + old + "`");

  json::Object changes;
  for (const auto &[place, use] : usesOf(workspace, cursor)) {
    if (use.analysis->text(use.mention->span) != old) // it is imported under another name
      continue;
    if (name != old && isTaken(use, name))
      return refuse("`" + name + "` is already in use there");
    changes.try_emplace(uriOf(place.first), json::Array())
        .first->second.getAsArray()
        ->push_back(json::Object{{"range", use.analysis->range(use.mention->span)},
                                 {"newText", replacementFor(use, old, name)}});
  }
  return json::Object{{"changes", std::move(changes)}};
}

json::Value symbols(const Cursor &cursor) {
  std::vector<const sema::Decl *> found;
  for (const std::unique_ptr<sema::Decl> &decl : cursor.analysis.session.program.decls)
    if (decl->item && !decl->name.empty() && cursor.file.whole().contains(decl->item->span))
      found.push_back(decl.get());
  std::ranges::sort(found, {}, [](const sema::Decl *decl) { return decl->item->span.begin; });
  ArrayRef<const sema::Decl *> rest = found;
  return outline(cursor.analysis, rest, cursor.file.whole());
}

} // namespace tilec::lsp
