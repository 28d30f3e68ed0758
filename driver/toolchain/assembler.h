// Finds NVIDIA's tileiras, and runs it to turn bytecode into cubins.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/VersionTuple.h"

#include <chrono>
#include <string>
#include <vector>

namespace tilec::toolchain {

/// The real path of tileiras: `option` (the program or its folder) if that is not empty, else the
/// first beside this program, in the CUDA toolkit or on PATH.
llvm::Expected<std::string> findTileiras(llvm::StringRef option = "");

/// The CUDA release that one of NVIDIA's programs says it is from, as `13.5`, or `unknown`.
std::string releaseOf(llvm::StringRef program);

/// The newest bytecode version that both tilec and `tileiras` know.
llvm::Expected<llvm::VersionTuple> bytecodeVersion(llvm::StringRef tileiras);

enum class DebugInfo : uint8_t { None, Lines, Full };

struct AssemblyJob {
  llvm::StringRef bytecode;
  std::string architecture;
  DebugInfo debugInfo = DebugInfo::None;
  llvm::ArrayRef<std::string> libraries; // absolute paths of tile libraries
  /// Gives the assembler's remarks, as YAML, in place of the cubin.
  bool wantsRemarks = false;
};

struct AssemblyOptions {
  unsigned parallelism = 0;            // zero means one job for each core
  std::chrono::seconds timeLimit{300}; // for each job, on a machine that may be busy
  bool savesReproducer = true;
};

/// tileiras failed, crashed or hung. Its text gives tileiras's own words and the reproducer.
class AssemblyError : public llvm::ErrorInfo<AssemblyError> {
public:
  static char ID;

  AssemblyError(size_t job, std::string text, std::string reproducer)
      : job(job), text(std::move(text)), reproducer(std::move(reproducer)) {}

  void log(llvm::raw_ostream &stream) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  size_t job; // its index
  std::string text;
  std::string reproducer; // a script beside the saved bytecode; empty if it could not be saved
};

/// A cubin for each job. The first job to fail stops the others, and gives an `AssemblyError`.
/// Only the jobs that the cache lacks are run.
llvm::Expected<std::vector<std::string>>
assemble(llvm::StringRef tileiras, llvm::ArrayRef<AssemblyJob> jobs, AssemblyOptions options = {});

/// The same, with no cache.
llvm::Expected<std::vector<std::string>> assembleAfresh(llvm::StringRef tileiras,
                                                        llvm::ArrayRef<AssemblyJob> jobs,
                                                        AssemblyOptions options = {});

/// The path of nvdisasm: beside `tileiras`, or wherever tileiras itself is looked for.
llvm::Expected<std::string> findDisassembler(llvm::StringRef tileiras);

/// A cubin's machine code as text.
llvm::Expected<std::string> disassemble(llvm::StringRef tileiras, llvm::StringRef cubin);

} // namespace tilec::toolchain
