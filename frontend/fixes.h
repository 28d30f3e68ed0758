// Applies the fixes that diagnostics carry.
#pragma once

#include "frontend/diagnostics.h"

namespace tilec {

struct FixedText {
  std::string text;
  unsigned count = 0; // of the fixes applied
};

/// The file's text with the first fix of each diagnostic. Of two fixes that overlap, only the outer
/// or earlier one is applied. Every other byte stays as it was.
FixedText applyFixes(const SourceFile &file, ArrayRef<Diagnostic> diagnostics);

} // namespace tilec
