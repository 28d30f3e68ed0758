// The CPU target: turns an optimised `cuda_tile` module into LLVM IR.
#pragma once

#include "codegen/dialect/dialect.h"

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace tilec::cpu {

struct Options {
  enum class Machine : uint8_t {
    Portable, // for a library that is shipped: x86-64-v3, which each launch checks for
    This,     // for code that runs at once: everything that this processor has
  };

  Machine machine = Machine::Portable;
  /// Looks for the faults that docs/cpu.md lists. Blocks then run one at a time.
  bool sanitize = false;
};

/// The machine that `lower`'s result must be compiled for. Its code is position-independent.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Options &options);

/// Optimised IR that defines, for each entry, a hidden constant `runtime::CpuKernel` named
/// `symbolPrefix` + the entry's symbol. Nothing else in it is visible. Null, with an error at the
/// op, if an op cannot exist on a CPU.
std::unique_ptr<llvm::Module> lower(ct::ModuleOp module, llvm::StringRef symbolPrefix,
                                    const Options &options, llvm::TargetMachine &machine,
                                    llvm::LLVMContext &context);

struct RuntimeSymbol {
  const char *name;
  void *address;
};

/// Everything that the compiled code may call, libc and libm included. A library that has CPU
/// kernels links the runtime and libm.
llvm::ArrayRef<RuntimeSymbol> getRuntimeSymbols();

} // namespace tilec::cpu
