// Says in the user's terms where a value comes from.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::passes {

/// "the index is a block id", for the least predictable thing that the values depend on.
std::string describeOrigin(llvm::StringRef noun, mlir::ValueRange values);

} // namespace tilec::passes
