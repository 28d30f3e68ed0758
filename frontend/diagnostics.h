// Collects what is wrong with the input. The wording lives in diagnostics.def.
#pragma once

#include "frontend/source.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <optional>

namespace tilec {

enum class Diag : uint8_t {
#define DIAGNOSTIC(name, code, message) name,
#include "frontend/diagnostics.def"
};

StringRef codeOf(Diag kind);
const char *formatOf(Diag kind);
/// The name that `#[allow]` takes. Empty for an error.
StringRef lintOf(Diag kind);

/// The lints that `#[allow(unused)]` covers.
inline bool isAboutUnusedCode(Diag kind) {
  return kind >= Diag::UnusedVariable && kind <= Diag::UnreachableCode;
}

enum class Level : uint8_t { Allowed, Warning, Error };

struct Diagnostic {
  struct Label {
    Span span;
    std::string text;
  };
  /// Replacing `span` by `replacement` mends the mistake.
  struct Fix {
    Span span;
    std::string replacement;
    std::string description;
  };

  Diag kind;
  Span span;
  std::string message;
  std::vector<Label> labels;
  std::vector<std::string> notes;
  std::vector<std::string> helps;
  std::vector<Fix> fixes;
  Level level = Level::Error;

  StringRef levelName() const { return level == Level::Error ? "error" : "warning"; }

  Diagnostic &label(Span where, const llvm::Twine &text);
  Diagnostic &note(const llvm::Twine &text);
  Diagnostic &help(const llvm::Twine &text);
  Diagnostic &fix(Span where, const llvm::Twine &replacement, const llvm::Twine &description);
  /// Offers the candidate nearest to the misspelt `name`, which stands at the primary span.
  Diagnostic &suggestName(StringRef name, ArrayRef<StringRef> candidates);
};

class Diagnostics {
public:
  template <class... Arguments>
  Diagnostic &report(Diag kind, Span span, const Arguments &...arguments) {
    return add(kind, span, llvm::formatv(false, formatOf(kind), arguments...).str());
  }

  /// Of errors. A warning that is denied is one.
  size_t count() const { return errorCount; }
  /// In source order, without repeats.
  std::vector<Diagnostic> sorted() const;

  /// Notes that `#[allow(lint)]` or its like covers `scope`.
  void setLevel(Span scope, StringRef lint, Span named, Level level);
  Level levelAt(Diag kind, Span span) const;
  /// Notes text that the parser gave up on. Nothing more is reported inside it.
  void markUnparsed(Span span) { unparsedSpans.push_back(span); }
  ArrayRef<Span> unparsed() const { return unparsedSpans; }
  /// Reports lint names that are nearly, but not quite, ours. Others may be rustc's.
  void checkLintNames();

  bool warningsAreErrors = false;

private:
  struct LintScope {
    Span scope;
    StringRef lint;
    Span named;
    Level level;
  };

  Diagnostic &add(Diag kind, Span span, std::string message);

  std::deque<Diagnostic> reported;
  size_t errorCount = 0;
  std::vector<LintScope> lintScopes;
  std::vector<Span> unparsedSpans;
};

/// The candidate that `name` is most likely a misspelling of, or nothing.
StringRef nearestName(StringRef name, ArrayRef<StringRef> candidates);

/// "1 argument", "2 arguments".
std::string counted(size_t count, StringRef noun);

} // namespace tilec
