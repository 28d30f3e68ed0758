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
    return reported.emplace_back(kind, span,
                                 llvm::formatv(false, formatOf(kind), arguments...).str());
  }

  size_t count() const { return reported.size(); }
  /// In source order, without repeats.
  std::vector<Diagnostic> sorted() const;

private:
  std::deque<Diagnostic> reported;
};

/// "1 argument", "2 arguments".
std::string counted(size_t count, StringRef noun);

} // namespace tilec
