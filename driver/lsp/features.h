// The answer to each of the editor's questions, as the protocol's JSON.
#pragma once

#include "driver/lsp/workspace.h"

namespace tilec::lsp {

// describe.cpp
json::Value hover(const Cursor &cursor);
json::Value signatureHelp(const Cursor &cursor);
/// From the cursor to `end`.
json::Value inlayHints(const Cursor &cursor, uint32_t end);
/// `fn name(parameters) -> result`, on one line.
std::string signatureOf(const Analysis &analysis, const sema::Function &function);
std::string documentationOf(const Analysis &analysis, const sema::Decl &decl);

// navigate.cpp
json::Value definition(const Cursor &cursor);
json::Value references(Workspace &workspace, const Cursor &cursor, bool withDeclaration);
llvm::Expected<json::Value> rename(Workspace &workspace, const Cursor &cursor, StringRef name);
json::Value symbols(const Cursor &cursor);

// complete.cpp
json::Value complete(const Cursor &cursor);

// problems.cpp
/// By the path of each file that has been read.
std::map<std::string, json::Array> problems(const Workspace &workspace);
/// For the lines from the cursor to `end`.
json::Value quickFixes(const Cursor &cursor, uint32_t end);

} // namespace tilec::lsp
