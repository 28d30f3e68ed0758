// `tilec doctor`: says which tools were found, and what to do about those that were not.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/VersionTuple.h"
#include "llvm/Support/raw_ostream.h"

#include <string>

namespace tilec::toolchain {

/// Compiles any small kernel to bytecode of the given version.
using TrialKernel = llvm::function_ref<std::string(llvm::VersionTuple)>;

/// Returns the exit status: 0 if cubins can be built, else 1. What only some uses need (a
/// disassembler, `cc`, a driver, a GPU) is reported but does not fail.
int runDoctor(llvm::StringRef tileirasOption, TrialKernel trialKernel, llvm::raw_ostream &out);

} // namespace tilec::toolchain
