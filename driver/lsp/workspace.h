// The editor's open files, what the front end made of them, and places in them.
#pragma once

#include "driver/session.h"

#include "llvm/Support/LSP/Protocol.h"

namespace tilec::lsp {

namespace json = llvm::json;
namespace protocol = llvm::lsp;

/// One open file, checked with everything that it imports.
struct Analysis {
  explicit Analysis(const driver::SourceOptions &options) : session(options) {}

  sema::Index index;
  driver::Session session;
  std::vector<Diagnostic> diagnostics;

  const SourceFile *find(StringRef path) const;
  StringRef text(Span span) const { return session.sources.text(span); }
  protocol::Range range(Span span) const;
  /// Writes a file of the library to the cache, so that the editor can open it. Null if it cannot.
  json::Value location(Span span) const;
};

struct Cursor {
  Analysis &analysis;
  const SourceFile &file;
  uint32_t offset;

  StringRef before() const { return file.slice({file.base, offset}); }
  /// The name that it touches, if the checker knows it.
  const sema::Index::Mention *mention() const;
  /// The innermost function or module whose text holds it.
  sema::Decl *enclosing() const;
};

/// Columns count UTF-16 units. A place past the end of a line or of the file is that end.
uint32_t offsetOf(const SourceFile &file, protocol::Position position);
std::string uriOf(StringRef path);

class Workspace {
public:
  explicit Workspace(driver::SourceOptions options) : options(std::move(options)) {}

  void open(StringRef path, std::string text);
  void change(StringRef path, ArrayRef<protocol::TextDocumentContentChangeEvent> changes);
  void close(StringRef path);
  /// Reads again the files that are not open.
  void reload();

  std::optional<Cursor> cursor(StringRef path, protocol::Position position = {});

  driver::SourceOptions options;
  /// By the path of its root. An open file that another imports is checked only as part of that.
  std::map<std::string, std::unique_ptr<Analysis>> analyses;

private:
  void refresh(StringRef changed);
  std::unique_ptr<Analysis> analyse(const std::string &path);

  llvm::StringMap<std::string> buffers;
};

} // namespace tilec::lsp
