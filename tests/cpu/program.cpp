// Takes text through the parser, the CPU target and a JIT.
#include "tests/cpu/program.h"

#include "codegen/cpu/cpu.h"
#include "runtime/cpu/cpu.h"

#include "mlir/Parser/Parser.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/SourceMgr.h"

namespace tilec::test {

namespace orc = llvm::orc;

static const llvm::ExitOnError orExit;
static const std::string prefix = "kernel.";

Program::Program(const std::string &text, Mode mode, const std::string &path) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.loadDialect<ct::CudaTileDialect>();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBufferCopy("cuda_tile.module @kernels { " + text + "\n}", path),
      {});
  const mlir::SourceMgrDiagnosticHandler handler(sources, &context);
  mlir::Block file;
  if (failed(mlir::parseSourceFile(sources, &file, &context)))
    return;
  auto module = cast<ct::ModuleOp>(file.front());

  using Machine = cpu::Options::Machine;
  const cpu::Options options{mode == Mode::Portable ? Machine::Portable : Machine::This,
                             mode == Mode::Sanitized};
  const std::unique_ptr<llvm::TargetMachine> machine = cpu::createTargetMachine(options);
  llvm::LLVMContext llvmContext;
  const std::unique_ptr<llvm::Module> code =
      cpu::lower(module, prefix, options, *machine, llvmContext);
  if (!code)
    return;

  // Nothing of this process is visible but the listed symbols, so a gap in the list shows.
  jit = orExit(orc::LLJITBuilder()
                   .setLinkProcessSymbolsByDefault(false)
                   .setPlatformSetUp(orc::setUpInactivePlatform)
                   .create());
  orc::SymbolMap symbols;
  for (const cpu::RuntimeSymbol &symbol : cpu::getRuntimeSymbols())
    symbols[jit->mangleAndIntern(symbol.name)] = {orc::ExecutorAddr::fromPtr(symbol.address), {}};
  orExit(jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
  orExit(jit->addObjectFile(orExit(orc::SimpleCompiler(*machine)(*code))));
  for (ct::EntryOp entry : module.getOps<ct::EntryOp>()) {
    auto blocks = entry->getAttrOfType<mlir::IntegerAttr>("blocks");
    entries.push_back({entry.getSymName().str(), blocks ? blocks.getInt() : 1});
  }
}

Program::~Program() = default;

tilec_status Program::run(const std::string &entry, llvm::ArrayRef<const void *> pointers,
                          tilec_grid grid) const {
  std::vector<int64_t> values;
  for (const void *pointer : pointers)
    values.push_back(reinterpret_cast<int64_t>(pointer));
  values.insert(values.end(), {grid.x, grid.y, grid.z});
  const runtime::Signature signature{entry.c_str(), "its entry", nullptr, 0, std::ssize(pointers)};
  const auto *kernel = orExit(jit->lookup(prefix + entry)).toPtr<const runtime::CpuKernel *>();
  return runtime::tilec_rt_run_on_cpu(&signature, values.data(), kernel, nullptr, 0);
}

} // namespace tilec::test
