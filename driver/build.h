// `tilec build`: from a source file to the files that the user asked for.
#pragma once

#include "driver/session.h"

#include "llvm/Support/VersionTuple.h"

namespace tilec::driver {

enum class EmitKind : uint8_t { Cubin, Mlir, Bytecode, Sass, Static, Shared, Draft };

struct BuildOptions {
  std::string file;
  std::vector<std::string> architectures; // of GPUs
  bool forCpu = false;
  EmitKind kind = EmitKind::Cubin;
  std::string output;
  std::string depfile;
  /// A file from tilec-scan, whose instances take the place of the default ones.
  std::string calls;
  std::string tileiras;
  unsigned jobs = 0;
  bool lineInfo = false;
  bool debug = false;
  bool remarks = false;
  /// The one variant that IR or bytecode holds; empty for all.
  std::string symbol;
};

ExitStatus build(const SourceOptions &source, BuildOptions options);

/// A small kernel with which `tilec doctor` tries the assembler.
std::string trialBytecode(llvm::VersionTuple version);

} // namespace tilec::driver
