// Assembles kernels with the tile libraries that their foreign calls need.
#pragma once

#include "driver/compilation.h"
#include "driver/toolchain/assembler.h"

namespace tilec::driver {

/// `toolchain::assemble`, with a symbol for each job, empty for the whole module. A foreign
/// call that cannot be linked is reported at its place, and gives `AlreadyReported`.
llvm::Expected<std::vector<std::string>>
assembleAndLink(Session &session, const Compilation &compilation, StringRef tileiras,
                ArrayRef<std::string> symbols, std::vector<toolchain::AssemblyJob> jobs,
                toolchain::AssemblyOptions options = {});

} // namespace tilec::driver
