// The host's side of a set of instances: compiled launchers, their header, and the JSON file that
// stands in for both beside a bare cubin.
#pragma once

#include "codegen/abi/interface.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace tilec::host {

/// The machine code of one variant for one architecture.
struct Cubin {
  std::string symbol;       // the variant's
  std::string architecture; // `sm_90`
  llvm::StringRef bytes;    // stored once if several variants point to the same bytes
};

struct Library {
  std::string stem; // of the source file, as it is spelled; it need not be an identifier
  llvm::ArrayRef<abi::Instance> instances;
  std::vector<Cubin> cubins;
  /// Whether another object defines `cpuSymbolPrefix` + the symbol of each variant. One always does
  /// for each host function.
  bool hasCpuCode = false;
  /// For a shared library only: these symbols lack the stem, so those of two archives could clash.
  bool exportsTvmFfi = false;
};

std::string cpuSymbolPrefix(llvm::StringRef stem);

/// The code by which a `tilec_tensor` names its elements.
int32_t typeCode(Scalar scalar);

/// The C symbol of an instance's launcher.
std::string launcherSymbol(llvm::StringRef stem, const abi::Instance &instance);

/// The text of `<stem>.tile.h`; the cubins are not needed. Fails, as a user's error, if two names
/// collide in C or C++ or a tensor has too many axes. Call it before making the launchers.
llvm::Expected<std::string> writeHeader(const Library &library);

/// The text of `tilec.h`, which that header includes.
llvm::StringRef runtimeHeader();

/// The launchers, with the cubins. They call the functions of runtime/launcher.h.
std::unique_ptr<llvm::Module> buildLaunchers(const Library &library, llvm::LLVMContext &context);

/// The instance's launcher as a `runtime::PackedLauncher`, private to such a module.
llvm::Function *packLauncher(llvm::Module &launchers, llvm::StringRef stem,
                             const abi::Instance &instance);

/// Such a module as a position-independent object file for this machine.
std::string compileLaunchers(llvm::Module &launchers);
std::string compileLaunchers(const Library &library);

std::string emitObject(llvm::Module &module, llvm::TargetMachine &machine);

/// The JSON file for a cubin that holds every variant of `instances`.
std::string writeManifest(llvm::ArrayRef<abi::Instance> instances, llvm::StringRef architecture);

} // namespace tilec::host
