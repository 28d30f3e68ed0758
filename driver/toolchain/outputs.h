// Writes a build's files so that no reader ever sees part of one.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace tilec::toolchain {

struct Output {
  std::string path; // `-` is standard output
  std::string bytes;
  /// For headers: keeping the time stamp saves recompiling what includes them. A build system
  /// needs the main output's to advance.
  bool keepIfUnchanged = false;
  bool isExecutable = false;
};

/// Writes every file beside its place, then renames them all; a failure to write changes nothing.
/// Refuses an output that is one of `inputs`, or that is named twice.
llvm::Error writeOutputs(llvm::ArrayRef<Output> outputs, llvm::ArrayRef<std::string> inputs);

/// A rule for Make and Ninja. Fails for a path with a line break, which neither can read.
llvm::Expected<std::string> formatDepfile(llvm::ArrayRef<std::string> targets,
                                          llvm::ArrayRef<std::string> inputs);

} // namespace tilec::toolchain
