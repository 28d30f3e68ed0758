#include "driver/run/executable.h"

#include "codegen/host/library.h"
#include "driver/assembly.h"
#include "runtime/host_function.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

namespace tilec::driver {

namespace orc = llvm::orc;
using llvm::Error;
using llvm::Expected;
using runtime::PackedLauncher;

namespace {

constexpr llvm::StringLiteral stem = "jit";

std::atomic<int> launchesOnCpu;

/// Our own objects link, unless we have a bug.
template <class T>
T linked(Expected<T> result) {
  if (!result)
    llvm::report_fatal_error(result.takeError());
  return std::move(*result);
}

void linked(Error error) {
  if (error)
    llvm::report_fatal_error(std::move(error));
}

} // namespace

struct Executable::State {
  /// What a launcher is given as its stream, and hands back to `launchVariant`.
  struct Call {
    State &state;
    SmallVector<runtime::Buffer> buffers;
    Error error = Error::success();               // from making the variant's code
    SmallVector<const runtime::HostCall *> hosts; // that are running
  };

  /// A variant's code, for one device or the other.
  struct Code {
    const runtime::CpuKernel *cpu = nullptr;
    std::string cubin;
    runtime::Cubin row{};
    runtime::Kernel gpu{};
  };

  Expected<llvm::VersionTuple> findTools() {
    if (options.device == Device::Cpu)
      return newestBytecode;
    if (Error error = openGpu().moveInto(architecture))
      return error;
    if (Error error = toolchain::findTileiras(options.tileiras).moveInto(options.tileiras))
      return failure("{0}\n`--device cpu` needs no assembler", llvm::toString(std::move(error)));
    return toolchain::bytecodeVersion(options.tileiras);
  }

  void loadLaunchers(StringRef hostBodies) {
    llvm::LLVMContext context;
    std::unique_ptr<llvm::Module> module =
        host::buildLaunchers({stem.str(), compilation->interfaces}, context);
    std::vector<std::string> packedSymbols;
    for (const abi::Instance &instance : compilation->interfaces) {
      llvm::Function *packed = host::packLauncher(*module, stem, instance);
      packed->setLinkage(llvm::GlobalValue::ExternalLinkage);
      packedSymbols.push_back(packed->getName().str());
    }
    const std::string object = host::compileLaunchers(*module);

    jit = linked(orc::LLJITBuilder()
                     .setLinkProcessSymbolsByDefault(false)
                     .setPlatformSetUp(orc::setUpInactivePlatform)
                     .create());
    orc::SymbolMap symbols;
    auto provide = [&](StringRef name, auto *address) {
      symbols[jit->mangleAndIntern(name)] =
          orc::ExecutorSymbolDef::fromPtr(address, llvm::JITSymbolFlags::Exported);
    };
    for (auto [name, address] : cpuRuntimeSymbols())
      provide(name, address);
    provide("tilec_rt_read_arguments", runtime::tilec_rt_read_arguments);
    provide("tilec_rt_read_grid", runtime::tilec_rt_read_grid);
    provide("tilec_rt_refuse", runtime::tilec_rt_refuse);
    provide("tilec_rt_launch", launchVariant);
    provide("tilec_rt_call_host", callHost);
    provide("tilec_rt_host_allocate", runtime::tilec_rt_host_allocate);
    provide("tilec_rt_host_launch", runtime::tilec_rt_host_launch);
    linked(jit->getMainJITDylib().define(orc::absoluteSymbols(std::move(symbols))));
    addObject(object);
    if (!hostBodies.empty())
      addObject(hostBodies);
    for (const std::string &symbol : packedSymbols)
      launchers.push_back(linked(jit->lookup(symbol)).toPtr<PackedLauncher>());
  }

  void addObject(StringRef object) {
    linked(jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
  }

  Error compileForCpu(const char *symbol, Code &code) {
    const std::string prefix = host::cpuSymbolPrefix(stem);
    std::optional<std::string> object = compilation->cpuObject(
        prefix, options.sanitize ? CpuCode::Sanitized : CpuCode::ForThisMachine, symbol);
    if (!object)
      return llvm::make_error<AlreadyReported>();
    addObject(*object);
    code.cpu = linked(jit->lookup(prefix + symbol)).toPtr<const runtime::CpuKernel *>();
    return Error::success();
  }

  Error assemble(const char *symbol, Code &code) {
    Expected<Assembly> assembly =
        assembleVariants(session, *compilation, {options.tileiras, toolchain::DebugInfo::Lines},
                         CubinRequest{{symbol}, architecture});
    if (!assembly)
      return assembly.takeError();
    code.cubin = std::move(assembly->cubins.front());
    code.row = {architecture.c_str(), code.cubin.data()};
    code.gpu = {symbol, &code.row, 1};
    return Error::success();
  }

  /// Stands in for `tilec_rt_launch`, once the launcher has checked everything and chosen.
  static tilec_status launchVariant(const runtime::Signature *signature, int64_t *values,
                                    const runtime::Kernel *variant, Call *call) {
    State &state = call->state;
    Code &code = state.variants[variant];
    const bool isCpu = state.options.device == Device::Cpu;
    if (!code.cpu && !code.gpu.symbol)
      call->error = llvm::joinErrors(std::move(call->error),
                                     isCpu ? state.compileForCpu(variant->symbol, code)
                                           : state.assemble(variant->symbol, code));
    if (call->error)
      return TILEC_NO_CODE_FOR_GPU; // only to stop a host function; the error is what counts
    if (!isCpu)
      return runtime::tilec_rt_launch(signature, values, &code.gpu, nullptr);
    SmallVector<runtime::Buffer> buffers = call->buffers;
    for (const runtime::HostCall *host : call->hosts)
      buffers.append(host->scratch, host->scratch + host->scratchCount);
    ++launchesOnCpu;
    const tilec_status status = runtime::tilec_rt_run_on_cpu(signature, values, code.cpu,
                                                             buffers.data(), std::ssize(buffers));
    --launchesOnCpu;
    return status;
  }

  /// Stands in for `tilec_rt_call_host`, so that the function's launches come back here.
  static tilec_status callHost(const runtime::Signature *signature, const int64_t *values,
                               const runtime::HostFunction *function, Call *call) {
    const bool isCpu = call->state.options.device == Device::Cpu;
    runtime::HostCall host{*function, isCpu ? tilec::cpu : nullptr,
                           reinterpret_cast<tilec_stream>(call)};
    call->hosts.push_back(&host);
    const tilec_status status = runtime::callHostFunction(*signature, values, host);
    call->hosts.pop_back();
    return status;
  }

  Session &session;
  ExecutableOptions options;
  std::string architecture;
  std::optional<Compilation> compilation;
  std::unique_ptr<orc::LLJIT> jit;
  std::vector<PackedLauncher *> launchers;
  std::map<const runtime::Kernel *, Code> variants;
};

Executable::Executable(std::unique_ptr<State> state) : state(std::move(state)) {}
Executable::Executable(Executable &&) noexcept = default;
Executable &Executable::operator=(Executable &&) noexcept = default;
Executable::~Executable() = default;

Expected<Executable> Executable::load(Session &session, const ExecutableOptions &options) {
  auto state = std::make_unique<State>(session, options);
  Expected<llvm::VersionTuple> version = state->findTools();
  if (!version)
    return version.takeError();
  state->compilation.emplace(session, stem, *version, options.passes);
  if (options.device == Device::Cuda && !session.hasErrors())
    state->compilation->checkArchitecture(state->architecture);
  const std::string hostBodies =
      session.hasErrors() ? "" : state->compilation->hostObject(host::cpuSymbolPrefix(stem));
  if (session.hasErrors())
    return llvm::make_error<AlreadyReported>();
  state->loadLaunchers(hostBodies);
  return Executable(std::move(state));
}

const Compilation &Executable::compilation() const { return *state->compilation; }

Error Executable::launch(size_t instance, ArrayRef<Argument> arguments, tilec_grid grid) {
  using Kind = abi::Parameter::Kind;
  const abi::Instance &interface = state->compilation->interfaces.at(instance);
  if (arguments.size() != interface.parameters.size())
    llvm::report_fatal_error("a launch has the wrong number of arguments");
  State::Call call{*state};
  SmallVector<uint64_t, 16> words = {reinterpret_cast<uintptr_t>(&call)};
  if (interface.grid.empty())
    words.push_back(reinterpret_cast<uintptr_t>(&grid));
  SmallVector<tilec_tensor, 8> tensors(arguments.size());
  for (auto [parameter, argument, tensor] : llvm::zip(interface.parameters, arguments, tensors)) {
    const View *view = std::get_if<View>(&argument);
    if (view ? parameter.kind == Kind::Scalar || view->array->device != state->options.device
             : parameter.kind != Kind::Scalar ||
                   std::get<Constant>(argument).scalar != parameter.element)
      llvm::report_fatal_error("an argument is not of its parameter's kind");
    if (!view) {
      const Array scalar = Array::of(std::get<Constant>(argument));
      std::memcpy(&words.emplace_back(), scalar.bytes.data(), scalar.bytes.size());
      continue;
    }
    const DeviceArray &array = *view->array;
    call.buffers.push_back({array.data(), int64_t(array.byteCount)});
    tensor = {static_cast<char *>(array.data()) + view->offset * *byteSize(array.element, {}),
              host::typeCode(array.element), int32_t(view->extents.size()), view->extents.data(),
              view->strides.empty() ? nullptr : view->strides.data()};
    words.push_back(
        reinterpret_cast<uintptr_t>(parameter.kind == Kind::Tensor ? &tensor : tensor.data));
  }
  const tilec_status status = state->launchers[instance](words.data());
  return call.error ? std::move(call.error) : toError(status);
}

bool isRunningOnCpu() { return launchesOnCpu > 0; }

} // namespace tilec::driver
