#include "driver/build.h"

#include "codegen/host/library.h"
#include "driver/calls.h"
#include "driver/remarks.h"
#include "driver/toolchain/architectures.h"
#include "driver/toolchain/linker.h"
#include "driver/toolchain/outputs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilec::driver {

namespace path = llvm::sys::path;
using llvm::Error;
using llvm::Expected;

namespace {

class Builder {
public:
  Builder(Session &session, BuildOptions options)
      : session(session), options(std::move(options)), stem(path::stem(this->options.file)) {}

  /// Errors with a place in the source go to the session instead.
  Error run() {
    if (options.kind == EmitKind::Draft)
      return produce();
    if (session.instances.empty() && options.calls.empty()) {
      session.reportNoInstances(options.file);
      return Error::success();
    }
    Expected<llvm::VersionTuple> version = chooseVersion();
    if (!version)
      return version.takeError();
    compilation.emplace(session, stem, *version);
    for (const std::string &architecture : options.architectures)
      if (!session.hasErrors())
        compilation->checkArchitecture(architecture);
    if (session.hasErrors())
      return Error::success();
    if (!options.symbol.empty() && compilation->ownerOf(options.symbol) == session.instances.size())
      return llvm::createStringError("no variant is named `" + options.symbol + "`; there are " +
                                     llvm::join(symbols(), ", "));
    if (Error error = produce(); error || session.hasErrors())
      return error;
    if (options.remarks)
      if (Error error = printRemarks(session, *compilation, assembler(), choices))
        return error;
    if (Error error = showIr())
      return error;
    return write();
  }

private:
  Error write() {
    if (!options.depfile.empty()) {
      Expected<std::string> rule = toolchain::formatDepfile(outputs.front().path, session.inputs());
      if (!rule)
        return rule.takeError();
      outputs.push_back({options.depfile, std::move(*rule)});
    }
    if (options.output.ends_with('/'))
      if (std::error_code error = llvm::sys::fs::create_directories(options.output))
        return llvm::createFileError(options.output, error);
    return toolchain::writeOutputs(outputs, session.inputs());
  }

  /// IR, bytecode and CPU code can be had without the assembler.
  Expected<llvm::VersionTuple> chooseVersion() {
    if ((options.forCpu && options.architectures.empty()) ||
        ((options.kind == EmitKind::Mlir || options.kind == EmitKind::Bytecode) &&
         options.tileiras.empty()))
      return newestBytecode;
    if (Error error = toolchain::findTileiras(options.tileiras).moveInto(tileiras))
      return error;
    if (options.architectures.empty())
      options.architectures = {toolchain::defaultArchitecture()};
    return toolchain::bytecodeVersion(tileiras);
  }

  /// `-o` may name the file, or a folder for it.
  std::string outputPath(StringRef prefix, StringRef extension) const {
    bool isFolder = options.output.empty() || llvm::sys::fs::is_directory(options.output) ||
                    options.output.ends_with('/');
    llvm::SmallString<128> result(options.output);
    if (isFolder)
      path::append(result, prefix + stem + extension);
    return result.str().str();
  }

  Error produce() {
    switch (options.kind) {
    case EmitKind::Mlir:
      outputs.push_back(
          {outputPath("", ".mlir"), compilation->text(firstSchedule(options.symbol))});
      return Error::success();
    case EmitKind::Bytecode:
      outputs.push_back(
          {outputPath("", ".tilebc"),
           compilation->bytecode(hasDebugInfo(), firstSchedule(options.symbol)).value_or("")});
      return Error::success();
    case EmitKind::Cubin:
    case EmitKind::Sass:
      return produceMachineCode();
    case EmitKind::Static:
    case EmitKind::Shared:
      return produceLibrary();
    case EmitKind::Draft:
      return produceDraft();
    }
    return Error::success();
  }

  bool hasDebugInfo() const { return options.lineInfo || options.debug; }

  /// The slowest to assemble come first.
  std::vector<std::string> symbols() const {
    std::vector<std::string> all;
    for (const abi::Instance &interface : compilation->interfaces)
      for (const abi::Variant &variant : llvm::reverse(interface.variants))
        all.push_back(variant.symbol);
    return all;
  }

  /// The first candidates for the first architecture, of one variant or of all.
  Schedule firstSchedule(const std::string &only) const {
    Schedule result{!options.architectures.empty() ? options.architectures.front()
                    : options.forCpu               ? ""
                                                   : toolchain::defaultArchitecture()};
    for (const std::string &symbol : only.empty() ? symbols() : std::vector{only})
      result.hints[symbol] =
          result.architecture.empty()
              ? schedule::Hints()
              : schedule::firstCandidate(compilation->profile(symbol, result.architecture),
                                         result.architecture)
                    .hints;
    return result;
  }

  Assembler assembler() const {
    using enum toolchain::DebugInfo;
    return {tileiras, options.debug ? Full : options.lineInfo ? Lines : None, {options.jobs}};
  }

  Expected<std::vector<std::string>> assemble(ArrayRef<CubinRequest> requests) {
    Expected<Assembly> assembly = assembleVariants(session, *compilation, assembler(), requests);
    if (!assembly)
      return assembly.takeError();
    choices = std::move(assembly->choices);
    return std::move(assembly->cubins);
  }

  Error produceMachineCode() {
    if (symbols().empty())
      return llvm::createStringError("`" + options.file + "` has no kernel to put in a cubin");
    std::vector<CubinRequest> requests;
    requests.reserve(options.architectures.size());
    for (const std::string &architecture : options.architectures)
      requests.push_back({symbols(), architecture});
    std::vector<std::string> cubins;
    if (Error error = assemble(requests).moveInto(cubins))
      return error;
    for (auto [architecture, cubin] : llvm::zip(options.architectures, cubins)) {
      llvm::SmallString<128> name(
          outputPath("", options.kind == EmitKind::Cubin ? ".cubin" : ".sass"));
      if (options.architectures.size() > 1 && name != "-")
        path::replace_extension(name, architecture + path::extension(name).str());
      if (options.kind == EmitKind::Cubin) {
        outputs.push_back({name.str().str(), std::move(cubin)});
        outputs.push_back(
            {(name + ".json").str(), host::writeManifest(compilation->interfaces, architecture)});
        continue;
      }
      Expected<std::string> sass = toolchain::disassemble(tileiras, cubin);
      if (!sass)
        return sass.takeError();
      if (outputs.empty() || name != "-")
        outputs.push_back({name.str().str()});
      outputs.back().bytes += *sass;
    }
    return Error::success();
  }

  /// Each variant is its own cubin, so that they assemble in parallel and load only when used.
  Error produceLibrary() {
    host::Library library{stem, compilation->interfaces, {}, options.forCpu};
    library.exportsTvmFfi = options.kind == EmitKind::Shared;
    Expected<std::string> header = host::writeHeader(library);
    if (!header)
      return header.takeError();
    if (!options.calls.empty())
      *header += host::declareUnbuilt(stem, callableEntries(session), library.instances);
    std::vector<CubinRequest> requests;
    for (const std::string &symbol : symbols())
      for (const std::string &architecture : options.architectures)
        requests.push_back({{symbol}, architecture});
    std::vector<std::string> cubins;
    if (Error error = assemble(requests).moveInto(cubins))
      return error;
    for (auto [request, cubin] : llvm::zip(requests, cubins))
      library.cubins.push_back({request.symbols.front(), request.architecture, cubin});

    std::vector<std::string> objects = {host::compileLaunchers(library)};
    if (std::string bodies = compilation->hostObject(host::cpuSymbolPrefix(stem)); !bodies.empty())
      objects.push_back(std::move(bodies));
    if (options.forCpu)
      objects.push_back(
          compilation->cpuObject(host::cpuSymbolPrefix(stem), CpuCode::Portable).value_or(""));
    if (session.hasErrors())
      return Error::success();

    bool isShared = options.kind == EmitKind::Shared;
    Expected<std::string> linked =
        (isShared ? toolchain::linkShared : toolchain::linkStatic)(objects);
    if (!linked)
      return linked.takeError();
    std::string name = outputPath("lib", isShared ? ".so" : ".a");
    outputs.push_back({name, std::move(*linked), false, isShared});
    addHeaders(path::parent_path(name), std::move(*header));
    return Error::success();
  }

  /// The main output is an empty file, so that headers that come out the same keep their times.
  Error produceDraft() {
    const std::string name = outputPath("", ".draft");
    outputs.push_back({name});
    addHeaders(path::parent_path(name), host::writeDraft(stem, findCallables(session)));
    return session.hasErrors() ? Error::success() : write();
  }

  void addHeaders(StringRef folder, std::string header) {
    outputs.push_back({inFolder(folder, stem + ".tile.h"), std::move(header), true});
    outputs.push_back({inFolder(folder, "tilec.h"), host::runtimeHeader().str(), true});
  }

  static std::string inFolder(StringRef folder, StringRef name) {
    llvm::SmallString<128> result(folder);
    path::append(result, name);
    return result.str().str();
  }

  /// For the entry options `print_ir` and `dump_mlir_dir`.
  Error showIr() {
    for (auto [checked, interface] : llvm::zip(session.instances, compilation->interfaces)) {
      const sema::Entry &entry = checked.instance.entry;
      if (entry.printIr)
        llvm::errs() << compilation->text(firstSchedule(interface.variants.front().symbol));
      if (entry.dumpFolder.empty())
        continue;
      if (std::error_code error = llvm::sys::fs::create_directories(entry.dumpFolder))
        return llvm::createFileError(entry.dumpFolder, error);
      outputs.push_back({inFolder(entry.dumpFolder, interface.name + ".mlir"),
                         compilation->text(firstSchedule(interface.variants.front().symbol))});
    }
    return Error::success();
  }

  Session &session;
  BuildOptions options;
  std::string stem;
  std::string tileiras;
  std::optional<Compilation> compilation;
  std::vector<Choice> choices;
  std::vector<toolchain::Output> outputs;
};

/// Tries a call's instance alone, so that every error is known to be that call's.
bool reportIfBad(SourceOptions source, const BuildOptions &options, const Call &call) {
  source.instances = {call.instance};
  Session session(source);
  if (session.load(options.file) && session.specialise()) {
    const Compilation compilation(session, "trial", newestBytecode);
    for (const std::string &architecture : options.architectures)
      if (!session.hasErrors())
        compilation.checkArchitecture(architecture);
  }
  reportAtCall(session, call);
  return session.hasErrors();
}

ExitStatus buildCalled(SourceOptions source, const BuildOptions &options) {
  Session session(source);
  Expected<std::vector<Call>> calls = readCalls(options.calls);
  if (!calls || !session.load(options.file))
    return session.finish(calls.takeError());
  for (const Call &call : *calls)
    source.instances.push_back(call.instance);
  if (source.instances.empty() || session.specialise())
    if (Error error = Builder(session, options).run(); error || !session.hasErrors())
      return session.finish(std::move(error));
  auto isBad = [&](const Call &call) { return reportIfBad(source, options, call); };
  return llvm::count_if(*calls, isBad) > 0 ? InputError : session.finish();
}

} // namespace

ExitStatus build(const SourceOptions &source, BuildOptions options) {
  if (!options.calls.empty())
    return buildCalled(source, options);
  Session session(source);
  if (options.kind == EmitKind::Draft) {
    // Warnings are left to the build that follows.
    Error error = session.load(options.file) ? Builder(session, options).run() : Error::success();
    return error || session.hasErrors() ? session.finish(std::move(error)) : Success;
  }
  if (!session.load(options.file) || !session.specialise())
    return session.finish();
  return session.finish(Builder(session, std::move(options)).run());
}

std::string trialBytecode(llvm::VersionTuple version) {
  SourceOptions options;
  Session session(options);
  session.load(session.sources.add(
      "trial.tile",
      "#[entry] fn double(x: &mut Tensor<f32, {[64]}>) { let t = x.load(); x.store(t + t); }"));
  session.specialise();
  return Compilation(session, "trial", version).bytecode(false).value();
}

} // namespace tilec::driver
