// The parts of the clean-up pass.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::passes {

/// A simpler value for a result of an op without regions, or null. New ops go before that op.
mlir::Value fold(mlir::OpResult result);

/// Removes the ops, loop carries and results on which no effect depends.
void removeDeadCode(ct::EntryOp entry);

} // namespace tilec::passes
