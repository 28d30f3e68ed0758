// Chooses the processor, builds each entry, and tidies the result.
#include "codegen/cpu/cpu.h"

#include "codegen/cpu/kernel.h"
#include "codegen/host/machine.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/Transforms/Scalar.h"

#include <cmath>
#include <cstring>

namespace tilec::cpu {

std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Options &options) {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  llvm::StringRef processor = triple.isX86_64() ? "x86-64-v3" : "generic";
  llvm::SubtargetFeatures features;
  if (options.machine == Options::Machine::This) {
    processor = llvm::sys::getHostCPUName();
    for (const auto &[name, isPresent] : llvm::sys::getHostCPUFeatures())
      features.AddFeature(name, isPresent);
  }
  return host::createMachine(processor, features.getString(), llvm::CodeGenOptLevel::Less);
}

/// The loops are fused and vectorised as they are built, so a few cheap passes are enough.
static void tidy(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::legacy::FunctionPassManager passes(&module);
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(llvm::createSROAPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass());
  passes.doInitialization();
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    passes.run(function);
    // Without vectors there is little for the slower instruction selector to win.
    if (llvm::none_of(
            llvm::instructions(function),
            [](llvm::Instruction &instruction) { return instruction.getType()->isVectorTy(); }) &&
        function.getArg(2)->use_empty()) {
      function.addFnAttr(llvm::Attribute::OptimizeNone);
      function.addFnAttr(llvm::Attribute::NoInline);
    }
  }
  passes.doFinalization();
}

std::unique_ptr<llvm::Module> lower(ct::ModuleOp module, llvm::StringRef symbolPrefix,
                                    const Options &options, llvm::TargetMachine &machine,
                                    llvm::LLVMContext &context) {
  auto result = std::make_unique<llvm::Module>(module.getSymName(), context);
  result->setTargetTriple(machine.getTargetTriple());
  result->setDataLayout(machine.createDataLayout());
  result->setPICLevel(llvm::PICLevel::BigPIC);

  const bool isX86 = machine.getTargetTriple().isX86_64();
  auto has = [&](llvm::StringRef feature) {
    return isX86 && machine.getMCSubtargetInfo()->checkFeatures(feature);
  };
  const unsigned registerBytes = has("+avx512f") ? 64 : has("+avx") ? 32 : 16;
  Target target{*result, options.sanitize, isX86 && options.machine == Options::Machine::Portable,
                has("+f16c"), registerBytes};
  for (ct::GlobalOp global : module.getOps<ct::GlobalOp>())
    KernelBuilder(target).defineGlobal(global);
  for (ct::EntryOp entry : module.getOps<ct::EntryOp>()) {
    llvm::Constant *kernel = KernelBuilder(target).build(entry);
    if (!kernel)
      return nullptr;
    auto *symbol = new llvm::GlobalVariable(*result, kernel->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::ExternalLinkage, kernel,
                                            symbolPrefix + entry.getSymName());
    symbol->setVisibility(llvm::GlobalValue::HiddenVisibility);
  }
  if (llvm::verifyModule(*result, &llvm::errs()))
    llvm::report_fatal_error("the CPU target built invalid IR");
  tidy(*result, machine);
  return result;
}

template <typename Function>
static RuntimeSymbol bind(const char *name, Function *function) {
  return {name, reinterpret_cast<void *>(function)};
}

llvm::ArrayRef<RuntimeSymbol> getRuntimeSymbols() {
  using namespace runtime;
#define SYMBOL(name) bind<decltype(name)>(#name, name)
#define UNARY(name) bind<double(double)>(#name, ::name)
#define BINARY(name) bind<double(double, double)>(#name, ::name)
  static const RuntimeSymbol symbols[] = {
      SYMBOL(tilec_rt_cpu_allocate), SYMBOL(tilec_rt_cpu_begin_access),
      SYMBOL(tilec_rt_cpu_end_access), SYMBOL(tilec_rt_cpu_fail), SYMBOL(tilec_rt_cpu_join),
      SYMBOL(tilec_rt_cpu_print), SYMBOL(tilec_rt_cpu_round), SYMBOL(tilec_rt_cpu_tanh),
      SYMBOL(tilec_rt_cpu_touch), BINARY(atan2), UNARY(cos), UNARY(cosh), UNARY(exp), UNARY(exp2),
      BINARY(fmod), UNARY(log), UNARY(log2), BINARY(pow), UNARY(sin), UNARY(sinh), UNARY(tan),
      // LLVM calls these where the processor has no such instruction.
      UNARY(ceil), SYMBOL(ceilf), UNARY(floor), SYMBOL(floorf),
      bind<double(double, double, double)>("fma", ::fma), SYMBOL(fmaf), SYMBOL(memcpy),
      SYMBOL(memmove), SYMBOL(memset)};
#undef SYMBOL
#undef UNARY
#undef BINARY
  return symbols;
}

} // namespace tilec::cpu
