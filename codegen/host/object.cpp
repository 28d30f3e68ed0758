// Compiles LLVM IR to object files for this machine.
#include "codegen/host/library.h"
#include "codegen/host/machine.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

namespace tilec::host {

std::unique_ptr<llvm::TargetMachine>
createMachine(llvm::StringRef processor, llvm::StringRef features, llvm::CodeGenOptLevel level) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string error;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (!target)
    llvm::report_fatal_error(llvm::Twine(error));
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, processor, features, {}, llvm::Reloc::PIC_, std::nullopt, level));
}

std::string emitObject(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile))
    llvm::report_fatal_error("LLVM cannot write object files for this machine");
  passes.run(module);
  return std::string(object);
}

std::string compileLaunchers(llvm::Module &launchers) {
  // A launcher is a few dozen comparisons: optimising it would cost more than it could ever save.
  const std::unique_ptr<llvm::TargetMachine> machine =
      createMachine("generic", "", llvm::CodeGenOptLevel::None);
  launchers.setTargetTriple(machine->getTargetTriple());
  launchers.setDataLayout(machine->createDataLayout());
  launchers.setPICLevel(llvm::PICLevel::BigPIC);
  return emitObject(launchers, *machine);
}

std::string compileLaunchers(const Library &library) {
  llvm::LLVMContext context;
  return compileLaunchers(*buildLaunchers(library, context));
}

} // namespace tilec::host
