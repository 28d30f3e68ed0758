// Joins an object of launchers to the runtime. Both functions return the library's bytes.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilec::toolchain {

/// The same object always gives the same archive.
llvm::Expected<std::string> linkStatic(llvm::StringRef launchers);

/// Runs the system's `cc`. Only the launchers and the functions of tilec.h are exported.
llvm::Expected<std::string> linkShared(llvm::StringRef launchers);

llvm::Expected<std::string> findLinker();

} // namespace tilec::toolchain
