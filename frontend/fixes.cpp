#include "frontend/fixes.h"

#include <algorithm>

namespace tilec {

FixedText applyFixes(const SourceFile &file, ArrayRef<Diagnostic> diagnostics) {
  std::vector<const Diagnostic::Fix *> fixes;
  for (const Diagnostic &diagnostic : diagnostics)
    if (!diagnostic.fixes.empty() && file.whole().contains(diagnostic.fixes[0].span))
      fixes.push_back(diagnostic.fixes.data());
  std::ranges::sort(fixes, {}, [](const Diagnostic::Fix *fix) {
    return std::tuple(fix->span.begin, ~fix->span.end, StringRef(fix->replacement));
  });

  FixedText result;
  uint32_t copied = file.base;
  for (const Diagnostic::Fix *fix : fixes) {
    // Fixes that touch may be two cures for one mistake.
    if (result.count && fix->span.begin <= copied)
      continue;
    result.text += file.slice({copied, fix->span.begin});
    result.text += fix->replacement;
    copied = fix->span.end;
    ++result.count;
  }
  result.text += file.slice({copied, file.whole().end});
  return result;
}

} // namespace tilec
