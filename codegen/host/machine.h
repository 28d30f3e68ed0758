// LLVM's code generator for this machine's architecture.
#pragma once

#include "llvm/Target/TargetMachine.h"

namespace tilec::host {

/// Its code is position-independent.
std::unique_ptr<llvm::TargetMachine>
createMachine(llvm::StringRef processor, llvm::StringRef features, llvm::CodeGenOptLevel level);

} // namespace tilec::host
