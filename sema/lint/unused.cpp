// Variables, items, imports and statements that have no effect.
#include "sema/lint/kernels.h"

namespace tilec::sema {

namespace {

using N = Node::Kind;

void lintLocals(Program &program, const Function &function, ArrayRef<const Local *> reported) {
  for (const Local *local : function.body->locals) {
    if (local->name.empty() || local->name == "self" || llvm::is_contained(reported, local))
      continue;
    // Callers know an entry's parameters by name, and its options may use them.
    bool isExported =
        function.role != Function::Role::Helper && !function.bodySyntax->span.contains(local->span);
    bool isUsed =
        local->isUsed || local->name.starts_with("_") ||
        (isExported && llvm::any_of(function.item->attributes, [&](const ast::Attribute &mark) {
           return mentions(program.sources.text(mark.span), local->name);
         }));
    if (!isUsed) {
      Diagnostic &unused =
          program.diagnostics.report(Diag::UnusedVariable, local->span, local->name);
      if (!isExported && !local->isShorthand)
        unused.fix(local->span.start(), "_", "if that is meant, call it `_" + local->name + "`");
    }
    // Rust wants `mut` to call a closure that changes something.
    bool isCallable = local->type->is(TermKind::Function) || local->type->is(TermKind::Parameter);
    if (local->isMutable && !local->isMutated && !isCallable)
      program.diagnostics.report(Diag::UnusedMut, local->mutKeyword.to(local->span), local->name)
          .fix(local->mutKeyword, "", "remove `mut`");
  }
}

void lintReachability(Program &program, const Body &body) {
  forEachNode(*body.root, [&](const Node &node) {
    if (!node.is(N::Block))
      return;
    auto *jump = llvm::find_if(node.operands, [](const Node *each) { return each->is(N::Jump); });
    if (jump != node.operands.end() && *jump != node.operands.back())
      program.diagnostics.report(Diag::UnreachableCode, jump[1]->span)
          .label((*jump)->span, "because of this");
  });
}

void lintImports(Program &program, const Module &module) {
  for (const Module::Import &import : module.imports) {
    if (import.isUsed || import.isPublic)
      continue;
    ArrayRef<ast::Name> path = import.syntax->path;
    Span named = import.span ? path.front().span.to(path.back().span) : path.back().span;
    Diagnostic &unused = program.diagnostics.report(Diag::UnusedImport, named);
    if (!import.span)
      continue;
    const SourceFile &file = program.sources.fileOf(named);
    unsigned number = file.position(import.span.begin).line;
    Span line = file.lineSpan(number);
    bool isAlone = file.slice(line).trim() == file.slice(import.span) && number < file.lineCount();
    unused.fix(isAlone ? line.to(file.lineSpan(number + 1).start()) : import.span, "", "remove it");
  }
}

bool isDead(const Decl &decl) {
  if (decl.isUsed || decl.isPublic || !decl.item || decl.name.starts_with("_"))
    return false;
  if (const auto *function = llvm::dyn_cast<Function>(&decl))
    return function->role == Function::Role::Helper || function->role == Function::Role::Foreign;
  return llvm::isa<Adt, Alias, Trait>(decl);
}

} // namespace

void lintProgram(Program &program) {
  // Broken code may be what uses an item or an import.
  bool isWhole = program.diagnostics.count() == 0;
  program.diagnostics.checkLintNames();
  for (const std::unique_ptr<Decl> &decl : program.decls) {
    if (decl->isLibrary)
      continue;
    if (isWhole && isDead(*decl))
      program.diagnostics.report(Diag::DeadCode, decl->span, decl->describe(), decl->name);
    if (const auto *module = llvm::dyn_cast<Module>(decl.get()); module && isWhole)
      lintImports(program, *module);
    const auto *function = llvm::dyn_cast<Function>(decl.get());
    if (!function || !function->body || function->body->hasErrors)
      continue;
    lintLocals(program, *function, lintOutputs(program, *function));
    lintReachability(program, *function->body);
    lintProducts(program, *function->body);
  }
}

} // namespace tilec::sema
