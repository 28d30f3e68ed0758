// What differs between GPU architectures, and between versions of Tile IR.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::emit {

/// Emits an error at the first op that `architecture`, such as `sm_90`, cannot run.
mlir::LogicalResult checkArchitecture(ct::EntryOp entry, llvm::StringRef architecture);

/// On the GPU a counter wraps if its last step passes its type's largest value, and an unsigned
/// loop across the largest signed value may be skipped. Such loops count another way.
void keepCountersInRange(ct::EntryOp entry);

/// Rewrites what the language always has, but Tile IR 13.3 lacks.
void avoidNewOps(ct::EntryOp entry);

} // namespace tilec::emit
