// The model's two contacts with the IR: measuring an entry, and giving it hints.
#pragma once

#include "codegen/dialect/dialect.h"
#include "codegen/schedule/model.h"

namespace tilec::schedule {

/// The entry must have been through the passes.
Profile measure(ct::EntryOp entry);

/// A hint that an access already has stays as it is.
void applyHints(ct::EntryOp entry, llvm::StringRef architecture, const Hints &hints);

} // namespace tilec::schedule
