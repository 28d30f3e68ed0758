#include "frontend/diagnostics.h"

#include <algorithm>
#include <map>
#include <set>

namespace tilec {

namespace {
struct Row {
  const char *code;
  const char *format;
};
constexpr Row table[] = {
#define DIAGNOSTIC(name, code, message) {code, message},
#include "frontend/diagnostics.def"
};
} // namespace

StringRef codeOf(Diag kind) { return table[static_cast<int>(kind)].code; }
const char *formatOf(Diag kind) { return table[static_cast<int>(kind)].format; }

Diagnostic &Diagnostic::label(Span where, const llvm::Twine &text) {
  if (where)
    labels.push_back({where, text.str()});
  return *this;
}

Diagnostic &Diagnostic::note(const llvm::Twine &text) {
  notes.push_back(text.str());
  return *this;
}

Diagnostic &Diagnostic::help(const llvm::Twine &text) {
  helps.push_back(text.str());
  return *this;
}

Diagnostic &Diagnostic::fix(Span where, const llvm::Twine &replacement,
                            const llvm::Twine &description) {
  fixes.push_back({where, replacement.str(), description.str()});
  return *this;
}

Diagnostic &Diagnostic::suggestName(StringRef name, ArrayRef<StringRef> candidates) {
  unsigned limit =
      name.size() < 3 ? 0 : std::max<unsigned>(name.size() / 3, name.size() > 3 ? 2 : 1);
  std::optional<std::pair<unsigned, StringRef>> best;
  for (StringRef candidate : candidates) {
    std::pair scored{name.edit_distance_insensitive(candidate, true, limit + 1), candidate};
    if (candidate != name && scored.first <= limit && (!best || scored < *best))
      best = scored;
  }
  return best ? fix(span, best->second, "did you mean `" + best->second + "`?") : *this;
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::multimap<uint32_t, const Diagnostic *> byPosition;
  std::set<std::pair<uint32_t, StringRef>> seen;
  for (const Diagnostic &diagnostic : reported)
    if (seen.emplace(diagnostic.span.begin, diagnostic.message).second)
      byPosition.emplace(diagnostic.span.begin, &diagnostic);
  std::vector<Diagnostic> result;
  for (const auto &[position, diagnostic] : byPosition)
    result.push_back(*diagnostic);
  return result;
}

std::string counted(size_t count, StringRef noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

} // namespace tilec
