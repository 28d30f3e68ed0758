// Completion after `.`, after `::`, and of the names in scope.
#include "driver/lsp/features.h"
#include "sema/infer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace tilec::lsp {

namespace {

using namespace sema;
using ItemKind = protocol::CompletionItemKind;

/// Takes the name off the end of `text`.
StringRef takeName(StringRef &text) {
  size_t start = text.size();
  while (start > 0 && isNameByte(text[start - 1]))
    --start;
  return std::exchange(text, text.take_front(start)).substr(start);
}

class Completer {
public:
  explicit Completer(const Cursor &cursor)
      : cursor(cursor), program(cursor.analysis.session.program),
        around(program.resolved(cursor.enclosing())),
        module(llvm::isa<Module>(around) ? llvm::cast<Module>(around) : around->module),
        inference(program, &around->generics) {}

  json::Array run() {
    StringRef before = cursor.before();
    typed = takeName(before);
    if (before.substr(before.rfind('\n') + 1).contains("//") ||
        (!typed.empty() && llvm::isDigit(typed[0])))
      return {};
    if (before.ends_with(".") && !before.ends_with(".."))
      addAfterDot(cursor.file.base + before.drop_back().rtrim().size());
    else if (before.ends_with("::"))
      addAfterPath(before);
    else if (!before.ends_with(":"))
      addInScope();
    return std::move(items);
  }

private:
  /// The editor narrows the list as more is typed, so only the first letter counts here.
  bool admit(StringRef name) {
    return name.starts_with_insensitive(typed.take_front()) && offered.insert(name).second;
  }

  void add(StringRef name, ItemKind kind, std::string detail = "", std::string documentation = "") {
    json::Object item{{"label", name}, {"kind", int(kind)}};
    if (!detail.empty())
      item["detail"] = std::move(detail);
    if (!documentation.empty())
      item["documentation"] = std::move(documentation);
    items.push_back(std::move(item));
  }

  void add(StringRef name, const Decl *decl) {
    if (!decl || !program.isVisible(decl->isPublic, decl->module, module) || !admit(name))
      return;
    const auto *function = llvm::dyn_cast<Function>(decl);
    ItemKind kind = llvm::isa<Module>(decl)    ? ItemKind::Module
                    : llvm::isa<Trait>(decl)   ? ItemKind::Interface
                    : llvm::isa<Variant>(decl) ? ItemKind::EnumMember
                                               : ItemKind::Struct;
    if (function)
      kind = function->isValue   ? ItemKind::Constant
             : function->hasSelf ? ItemKind::Method
                                 : ItemKind::Function;
    std::string documentation = documentationOf(cursor.analysis, *decl);
    add(name, kind, function ? signatureOf(cursor.analysis, *function) : "",
        documentation.substr(0, documentation.find("\n\n")));
  }

  void addMembers(Term type, bool methodsOnly) {
    TermList arguments;
    for (StringRef name : program.members.keys()) {
      Function *found = inference.findMember(type, name, {}, arguments).function;
      // `for` loops call these two.
      if (found && (found->hasSelf || !methodsOnly) && name != "loop_bounds" && name != "loop_item")
        add(name, found);
    }
  }

  void addAfterDot(uint32_t end) {
    const std::vector<Index::Receiver> &receivers = cursor.analysis.index.receivers;
    auto receiver = std::ranges::find(receivers, end, &Index::Receiver::end);
    if (receiver == receivers.end() || receiver->type->is(TermKind::Error))
      return;
    Term type = receiver->type;
    if (auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl); adt && !adt->isEnum)
      for (auto [field, fieldType] :
           llvm::zip(adt->variants[0]->syntax->fields, program.fieldsOf(type)))
        if (program.isVisible(field.isPublic, adt->module, module) && admit(field.name.text))
          add(field.name.text, ItemKind::Field, str(fieldType));
    if (type->is(TermKind::Tuple))
      for (auto [place, part] : llvm::enumerate(type->args))
        add(program.arena.save(std::to_string(place)), ItemKind::Field, str(part));
    addMembers(type, true);
  }

  void addNamesIn(Decl *container, llvm::function_ref<Decl *(StringRef, Namespace)> find) {
    for (Namespace space : {Namespace::Type, Namespace::Value}) {
      SmallVector<StringRef> names;
      program.collectNames(container, space, names);
      for (StringRef name : names)
        if (name.starts_with_insensitive(typed.take_front()))
          add(name, find(name, space));
    }
  }

  void addAfterPath(StringRef before) {
    SmallVector<ast::PathSegment> path;
    while (before.consume_back("::"))
      path.insert(path.begin(),
                  ast::PathSegment{{takeName(before), {cursor.offset, cursor.offset}}});
    if (const Generics::Name *generic = around->generics.find(path[0].name.text);
        generic && !generic->constType)
      return addMembers(generic->term, false);
    Decl *container = program.resolvePath(path, Namespace::Type, module, "").decl;
    if (!container)
      return;
    addNamesIn(container, [&](StringRef name, Namespace space) {
      return program.member(container, name, space, module);
    });
    if (llvm::isa<Adt>(container))
      addMembers(program.terms.adt(container, inference.freshArguments(container, {})), false);
    else if (auto *alias = llvm::dyn_cast<Alias>(container); alias && program.resolved(alias)->type)
      addMembers(program.terms.substitute(alias->type, inference.freshArguments(alias, {})), false);
  }

  void addInScope() {
    // A block that has lost its `}` ends, for the parser, at its last token.
    uint32_t last = cursor.file.base + cursor.before().drop_back(typed.size()).rtrim().size();
    for (const Index::Variable &variable : llvm::reverse(cursor.analysis.index.variables)) {
      bool isClosed = variable.scopeEnd == last && cursor.file.slice({last - 1, last}) == "}";
      if (variable.name.span.begin >= cursor.file.base && variable.name.span.end < cursor.offset &&
          last <= variable.scopeEnd && !isClosed && admit(variable.name.text))
        add(variable.name.text, ItemKind::Variable, str(variable.type));
    }
    for (const Generics::Name &generic : around->generics.names)
      if (!generic.text.contains(' ') && admit(generic.text))
        add(generic.text, ItemKind::TypeParameter, generic.constType ? str(generic.constType) : "");
    for (Module *source : {module, program.core})
      addNamesIn(source, [&](StringRef name, Namespace space) {
        return program.lookup(module, name, space);
      });
    for (StringRef macro : {"shape!", "const_array!", "println!", "assert!", "assert_eq!"})
      if (admit(macro))
        add(macro, ItemKind::Function);
    constexpr StringRef keywords[] = {
#define KEYWORD(name, spelling) spelling,
#include "frontend/tokens.def"
    };
    for (StringRef keyword : keywords)
      if (admit(keyword))
        add(keyword, ItemKind::Keyword);
  }

  const Cursor &cursor;
  Program &program;
  Decl *around;
  Module *module;
  Inference inference;
  StringRef typed;
  llvm::StringSet<> offered;
  json::Array items;
};

} // namespace

json::Value complete(const Cursor &cursor) {
  return json::Object{{"isIncomplete", false}, {"items", Completer(cursor).run()}};
}

} // namespace tilec::lsp
