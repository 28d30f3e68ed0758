// `--remarks`: what the compiler and the assembler made of each source line.
#pragma once

#include "driver/assembly.h"

namespace tilec::driver {

/// Prints to standard error. It runs the assembler once more for each choice, so that the cubins
/// are the same with remarks and without.
llvm::Error printRemarks(Session &session, const Compilation &compilation,
                         const Assembler &assembler, ArrayRef<Choice> choices);

} // namespace tilec::driver
