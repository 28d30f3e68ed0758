// What differs between GPU architectures, and between versions of Tile IR.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::emit {

/// Emits an error at the first op that `architecture`, such as `sm_90`, cannot run.
mlir::LogicalResult checkArchitecture(ct::EntryOp entry, llvm::StringRef architecture);

/// Counts narrower unsigned loops in signed 64 bits, because tileiras sometimes skips one that
/// passes the largest signed value.
void widenUnsignedLoops(ct::EntryOp entry);

/// Rewrites what the language always has, but Tile IR 13.3 lacks.
void avoidNewOps(ct::EntryOp entry);

} // namespace tilec::emit
