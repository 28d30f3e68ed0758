#include "frontend/diagnostics.h"

#include <algorithm>
#include <map>
#include <set>

namespace tilec {

namespace {
struct Row {
  const char *code;
  const char *format;
  const char *lint = "";
};
constexpr Row table[] = {
#define DIAGNOSTIC(name, code, message) {code, message},
#define WARNING(name, code, lint, message) {code, message, lint},
#include "frontend/diagnostics.def"
};
} // namespace

StringRef codeOf(Diag kind) { return table[static_cast<int>(kind)].code; }
const char *formatOf(Diag kind) { return table[static_cast<int>(kind)].format; }
StringRef lintOf(Diag kind) { return table[static_cast<int>(kind)].lint; }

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

StringRef nearestName(StringRef name, ArrayRef<StringRef> candidates) {
  unsigned limit = name.size() < 3 ? 0 : std::max<unsigned>(name.size() / 3, 1);
  std::optional<std::pair<unsigned, StringRef>> best;
  for (StringRef candidate : candidates) {
    unsigned distance = name.edit_distance_insensitive(candidate, true, limit + 2);
    // Two letters that have changed places are one slip.
    if (distance == 2 && std::ranges::is_permutation(name, candidate))
      distance = 1;
    std::pair scored{distance, candidate};
    if (candidate != name && distance <= limit && (!best || scored < *best))
      best = scored;
  }
  return best ? best->second : "";
}

Diagnostic &Diagnostic::suggestName(StringRef name, ArrayRef<StringRef> candidates) {
  StringRef nearest = nearestName(name, candidates);
  return nearest.empty() ? *this : fix(span, nearest, "did you mean `" + nearest + "`?");
}

Diagnostic &Diagnostics::add(Diag kind, Span span, std::string message) {
  Diagnostic &added = reported.emplace_back(kind, span, std::move(message));
  added.level = levelAt(kind, span);
  errorCount += added.level == Level::Error;
  return added;
}

void Diagnostics::setLevel(Span scope, StringRef lint, Span named, Level level) {
  lintScopes.push_back({scope, lint, named, level});
}

Level Diagnostics::levelAt(Diag kind, Span span) const {
  if (llvm::any_of(unparsedSpans, [&](Span skipped) { return skipped.contains(span); }))
    return Level::Allowed;
  StringRef lint = lintOf(kind);
  if (lint.empty())
    return Level::Error;
  auto innermost = [&](ArrayRef<StringRef> names) {
    const LintScope *found = nullptr;
    for (const LintScope &each : lintScopes)
      if (each.scope.contains(span) && llvm::is_contained(names, each.lint) &&
          (!found || found->scope.contains(each.scope)))
        found = &each;
    return found ? found->level : Level::Warning;
  };
  Level level = innermost({lint, isAboutUnusedCode(kind) ? "unused" : lint});
  if (level == Level::Warning)
    level = innermost({"warnings"});
  return level == Level::Warning && warningsAreErrors ? Level::Error : level;
}

void Diagnostics::checkLintNames() {
  SmallVector<StringRef> known{"unused", "warnings"};
  for (const Row &row : table)
    known.push_back(row.lint);
  for (const LintScope &each : lintScopes) {
    StringRef nearest = nearestName(each.lint, known);
    if (!nearest.empty() && nearest.edit_distance(each.lint) <= 2)
      report(Diag::UnknownLint, each.named, each.lint).suggestName(each.lint, nearest);
  }
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::multimap<uint32_t, const Diagnostic *> byPosition;
  std::set<std::pair<uint32_t, StringRef>> seen;
  for (const Diagnostic &diagnostic : reported)
    if (diagnostic.level != Level::Allowed &&
        seen.emplace(diagnostic.span.begin, diagnostic.message).second)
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
