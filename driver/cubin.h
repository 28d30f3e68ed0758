// Reads what a kernel takes of a multiprocessor from its cubin.
#pragma once

#include "codegen/schedule/model.h"

namespace tilec::driver {

/// Nothing if the cubin does not say.
std::optional<schedule::Resources> readResources(llvm::StringRef cubin, llvm::StringRef symbol);

} // namespace tilec::driver
