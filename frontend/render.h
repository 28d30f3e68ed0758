// Prints diagnostics for people and for tools.
#pragma once

#include "frontend/diagnostics.h"

namespace tilec {

enum class MessageFormat : uint8_t { Human, Short, Json };

/// `Human` uses colour if `out` has it enabled. `Json` is one line in rustc's schema.
void render(const Diagnostic &diagnostic, const SourceManager &sources, MessageFormat format,
            llvm::raw_ostream &out);

} // namespace tilec
