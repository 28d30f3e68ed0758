// Which variants serve an instance's launches.
#pragma once

#include "codegen/emit/emit.h"

namespace tilec::emit {

/// `interface` has its parameters and requirements; `#[entry(aligned)]` adds to the latter.
void chooseVariants(mlir::MLIRContext &context, const sema::Instance &instance,
                    const sema::Kernel &kernel, abi::Instance &interface);

} // namespace tilec::emit
