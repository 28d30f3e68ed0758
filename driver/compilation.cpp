#include "driver/compilation.h"

#include "codegen/abi/printing.h"
#include "codegen/bytecode/writer.h"
#include "codegen/cpu/cpu.h"
#include "codegen/emit/emit.h"
#include "codegen/emit/targets.h"
#include "codegen/host/library.h"
#include "codegen/passes/passes.h"
#include "codegen/schedule/arithmetic.h"
#include "codegen/schedule/entry.h"

#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/Verifier.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace tilec::driver {

namespace {

PlacedCheck describe(const passes::CheckReport &check) {
  static constexpr std::array outcomes = {"is proved safe",
                                          "is checked by the launcher",
                                          "is checked when the launcher picks the variant",
                                          "is checked in the kernel, ahead of its loop",
                                          "is checked in the kernel, in place",
                                          "always fails"};
  auto place = check.location->findInstanceOf<mlir::FileLineColLoc>();
  return {check.symbol,
          place ? abi::SourcePosition{place.getFilename().str(), place.getLine(), place.getColumn()}
                : abi::SourcePosition(),
          check.subject + " " + outcomes.at(llvm::to_underlying(check.placement)) +
              (check.reason.empty() ? "" : ": " + check.reason)};
}

} // namespace

struct Compilation::State {
  State(Session &session, llvm::VersionTuple version)
      : session(session), version(static_cast<bytecode::Version>(version.getMinor().value())) {
    context.loadDialect<ct::CudaTileDialect>();
    context.getDiagEngine().registerHandler([this](mlir::Diagnostic &error) {
      this->session.diagnostics.report(Diag::TargetLacks, spanOf(error.getLocation()), error.str());
    });
  }

  Span spanOf(mlir::Location location) const {
    auto place = location->findInstanceOf<mlir::FileLineColLoc>();
    for (const SourceFile &file : session.sources.all())
      if (place && file.path == place.getFilename().getValue())
        return file.wordAt({place.getLine(), place.getColumn()});
    return {};
  }

  /// Sema has checked everything, so invalid IR is our own fault.
  void verify() {
    mlir::ScopedDiagnosticHandler fatal(&context, [](mlir::Diagnostic &error) {
      std::string place;
      llvm::raw_string_ostream(place) << error.getLocation();
      llvm::report_fatal_error(llvm::Twine("invalid IR at " + place + ": " + error.str()));
    });
    (void)mlir::verify(*module);
    (void)mlir::verify(*hostModule);
  }

  void reportChecks(const sema::Instance &instance, const abi::Instance &interface,
                    const passes::CheckReports &checks) {
    for (const passes::CheckReport &check : checks)
      if (check.placement == passes::Placement::AlwaysFails &&
          check.symbol == interface.variants.back().symbol)
        session.diagnostics.report(Diag::AlwaysFails, spanOf(check.location),
                                   check.subject + " fails whenever it is reached");
      else if (instance.entry.denyInKernelChecks &&
               (check.symbol != interface.variants.back().symbol ||
                interface.variants.size() == 1) &&
               check.placement >= passes::Placement::Hoisted)
        session.diagnostics.report(Diag::CheckInKernel, spanOf(check.location), check.subject)
            .help("take the index from `0..num_tiles(...)` or a block id, guard it with an `if`, "
                  "or add a precondition");
  }

  ct::ModuleOp moduleOf(const abi::Instance &interface) {
    return interface.role == abi::Instance::Role::Kernel ? *module : *hostModule;
  }

  mlir::OwningOpRef<ct::ModuleOp> copyOf(llvm::function_ref<bool(StringRef)> isWanted) {
    mlir::OwningOpRef<ct::ModuleOp> part = module->cloneWithoutRegions();
    mlir::Block &body = part->getRegion().emplaceBlock();
    for (mlir::Operation &op : *module->getBody())
      if (auto entry = llvm::dyn_cast<ct::EntryOp>(op); !entry || isWanted(entry.getSymName()))
        body.push_back(op.clone());
    return part;
  }

  mlir::OwningOpRef<ct::ModuleOp> only(StringRef symbol) {
    return copyOf([&](StringRef each) { return symbol.empty() || each == symbol; });
  }

  mlir::OwningOpRef<ct::ModuleOp> scheduled(const Schedule &schedule) {
    mlir::OwningOpRef<ct::ModuleOp> part =
        copyOf([&](StringRef each) { return schedule.hints.contains(each.str()); });
    for (ct::EntryOp entry : part->getOps<ct::EntryOp>())
      schedule::applyHints(entry, schedule.architecture,
                           schedule.hints.at(entry.getSymName().str()));
    return part;
  }

  bool hasFastMath(const sema::Instance &instance) const {
    return session.options.fastMath || instance.entry.function->attribute("fast_math");
  }

  Session &session;
  bytecode::Version version;
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<ct::ModuleOp> module;
  mlir::OwningOpRef<ct::ModuleOp> hostModule;
};

Compilation::Compilation(Session &session, StringRef moduleName, llvm::VersionTuple version,
                         const passes::Options *passOptions)
    : state(std::make_unique<State>(session, version)) {
  mlir::OpBuilder builder(&state->context);
  state->module = ct::ModuleOp::create(builder, builder.getUnknownLoc(), moduleName);
  state->hostModule = state->module->clone();
  for (const auto &[instance, kernel] : session.instances) {
    abi::Instance &interface =
        interfaces.emplace_back(emit::describe(state->context, session.program, instance, *kernel));
    // A host function's body passes for a variant until it is optimised.
    if (interface.role != abi::Instance::Role::Kernel)
      interface.variants.push_back({abi::spellInAscii(interface.name)});
    for (const abi::Variant &variant : interface.variants) {
      ct::EntryOp entry = emit::emitEntry(state->moduleOf(interface), session.program, instance,
                                          *kernel, interface, variant);
      if (state->hasFastMath(instance))
        schedule::approximate(entry);
    }
  }
  if (session.hasErrors())
    return;
  if (state->version < bytecode::Version::V13_4)
    for (ct::EntryOp entry : state->module->getOps<ct::EntryOp>())
      emit::avoidNewOps(entry);
  state->verify();
  passes::Options options = passOptions ? *passOptions : passes::Options();
  options.markInBounds &= state->version >= bytecode::Version::V13_4;
  for (auto [checked, interface] : llvm::zip(session.instances, interfaces)) {
    options.fastMath = state->hasFastMath(checked.instance);
    const passes::CheckReports reports =
        passes::optimize(state->moduleOf(interface), interface, options)
            .value_or(passes::CheckReports());
    state->reportChecks(checked.instance, interface, reports);
    llvm::append_range(checks, llvm::map_range(reports, describe));
    if (interface.role != abi::Instance::Role::Kernel)
      interface.variants.clear();
  }
  for (ct::EntryOp entry : state->module->getOps<ct::EntryOp>())
    emit::keepCountersInRange(entry);
  if (!session.hasErrors())
    state->verify();
}

Compilation::~Compilation() = default;

std::string Compilation::text(const Schedule &schedule) const {
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  state->scheduled(schedule)->print(stream, mlir::OpPrintingFlags().assumeVerified());
  return printed;
}

std::optional<std::string> Compilation::bytecode(bool withDebugInfo,
                                                 const Schedule &schedule) const {
  return bytecode::write(*state->scheduled(schedule), state->version, withDebugInfo);
}

size_t Compilation::ownerOf(StringRef symbol) const {
  auto owns = [&](const abi::Instance &interface) {
    return llvm::any_of(interface.variants, [&](auto &each) { return each.symbol == symbol; });
  };
  return llvm::find_if(interfaces, owns) - interfaces.begin();
}

schedule::Profile Compilation::profile(StringRef symbol, StringRef architecture) const {
  schedule::Profile profile = schedule::measure(state->module->lookupSymbol<ct::EntryOp>(symbol));
  profile.takesAnyWarps = state->version >= bytecode::Version::V13_5;
  profile.given = state->session.options.hints;
  const sema::Entry &entry = state->session.instances.at(ownerOf(symbol)).instance.entry;
  for (StringRef group : {StringRef("default"), architecture})
    for (const sema::Hint &hint : entry.hints)
      if (hint.architecture == group && schedule::findKey(hint.key))
        profile.given[hint.key] = hint.value->value;
  return profile;
}

std::optional<std::string> Compilation::bytecode(bool withDebugInfo, StringRef symbol) const {
  return bytecode::write(*state->only(symbol), state->version, withDebugInfo);
}

std::vector<ForeignCall> Compilation::foreignCalls(StringRef symbol) const {
  std::vector<ForeignCall> calls;
  for (ct::EntryOp entry : state->module->getOps<ct::EntryOp>())
    if (symbol.empty() || entry.getSymName() == symbol)
      entry.walk([&](ct::PreviewCallOp call) {
        calls.push_back({call.getCallee().str(), state->spanOf(call.getLoc())});
      });
  return calls;
}

std::string Compilation::bytecodeWithFirstCalls(size_t count, StringRef symbol) const {
  mlir::OwningOpRef<ct::ModuleOp> part = state->only(symbol);
  size_t seen = 0;
  part->walk([&](ct::PreviewCallOp call) {
    if (seen++ < count)
      return;
    // Each result is the new value of an operand.
    for (mlir::Value result : call.getResults())
      result.replaceAllUsesWith(*llvm::find_if(
          call.getArgs(), [&](mlir::Value each) { return each.getType() == result.getType(); }));
    call.erase();
  });
  return bytecode::write(*part, state->version, /*withDebugInfo=*/false).value_or("");
}

static std::optional<std::string> compileForCpu(ct::ModuleOp module, StringRef prefix,
                                                CpuCode code) {
  using Machine = cpu::Options::Machine;
  const cpu::Options options{code == CpuCode::Portable ? Machine::Portable : Machine::This,
                             code == CpuCode::Sanitized};
  std::unique_ptr<llvm::TargetMachine> machine = cpu::createTargetMachine(options);
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> lowered = cpu::lower(module, prefix, options, *machine, context);
  return lowered ? std::optional(host::emitObject(*lowered, *machine)) : std::nullopt;
}

std::optional<std::string> Compilation::cpuObject(StringRef prefix, CpuCode code,
                                                  StringRef symbol) const {
  return compileForCpu(*state->only(symbol), prefix, code);
}

std::string Compilation::hostObject(StringRef prefix) const {
  return state->hostModule->getBody()->empty()
             ? ""
             : compileForCpu(*state->hostModule, prefix, CpuCode::Portable).value_or("");
}

void Compilation::checkArchitecture(StringRef architecture) const {
  for (const abi::Instance &interface : interfaces)
    if (!interface.variants.empty())
      (void)emit::checkArchitecture(
          state->module->lookupSymbol<ct::EntryOp>(interface.variants.back().symbol), architecture);
}

std::map<std::string, bool> Compilation::opsUsed() const {
  std::map<std::string, bool> used;
  for (mlir::RegisteredOperationName name :
       state->context.getRegisteredOperationsByDialect(ct::CudaTileDialect::getDialectNamespace()))
    used[name.stripDialect().str()] = false;
  state->module->walk(
      [&](mlir::Operation *op) { used[op->getName().stripDialect().str()] = true; });
  return used;
}

std::vector<std::pair<const char *, void *>> cpuRuntimeSymbols() {
  std::vector<std::pair<const char *, void *>> symbols;
  for (auto [name, address] : cpu::getRuntimeSymbols())
    symbols.emplace_back(name, address);
  return symbols;
}

} // namespace tilec::driver
