// The warnings about kernels that a generic body can show.
#pragma once

#include "sema/lint/lint.h"

namespace tilec::sema {

/// Calls `visit` for the node and for everything under it.
void forEachNode(const Node &node, llvm::function_ref<void(const Node &)> visit);

void lintProducts(Program &program, const Body &body);
/// Gives the outputs that it reported.
SmallVector<const Local *> lintOutputs(Program &program, const Function &entry);

} // namespace tilec::sema
