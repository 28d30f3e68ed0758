// Checks inside the kernel. Each asserts, and then keeps what follows from running, because a
// kernel may carry on after a failed `assert`.
#pragma once

#include "codegen/passes/passes.h"

namespace tilec::passes {

/// What is left of a check for the kernel to do.
struct Guard {
  mlir::Operation *op;
  /// The axes of an access that need it. Empty for a division or an `assert`.
  llvm::SmallVector<unsigned> axes;
  /// How many `for` loops around the op run it on every iteration.
  unsigned hoistableLoops;
  std::string message;
};

/// Gives `Hoisted` or `InPlace`. After a scalar's guard, the rest of its block may rely on it.
Placement insertGuard(const Guard &guard);

} // namespace tilec::passes
