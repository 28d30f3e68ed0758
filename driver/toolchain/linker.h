// Joins objects of launchers and CPU kernels to the runtime. Both functions return the library's
// bytes.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilec::toolchain {

/// The same objects always give the same archive.
llvm::Expected<std::string> linkStatic(llvm::ArrayRef<std::string> objects);

/// Runs the system's `cc`. Only the launchers and the functions of tilec.h are exported.
llvm::Expected<std::string> linkShared(llvm::ArrayRef<std::string> objects);

llvm::Expected<std::string> findLinker();

} // namespace tilec::toolchain
