// The command line.
#include "driver/build.h"
#include "driver/check.h"
#include "driver/explain.h"
#include "driver/lsp/server.h"
#include "driver/run/run.h"
#include "driver/run/test.h"
#include "driver/toolchain/architectures.h"
#include "driver/toolchain/doctor.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <CLI/CLI.hpp>
#include <unistd.h>

using namespace tilec;
using namespace tilec::driver;

namespace {

[[noreturn]] void reportBug(const char *what) {
  llvm::sys::RunInterruptHandlers();
  llvm::errs() << "internal compiler error: " << what
               << "\nThis is a bug in tilec. Please report it with the command and its input.\n";
  _exit(CompilerBug);
}

[[noreturn]] void reportCrash(void *) {
  if (!isRunningOnCpu())
    reportBug("tilec crashed");
  llvm::errs()
      << "error: the kernel crashed; `--sanitize` finds stray accesses and false assumptions\n";
  _exit(InputError);
}

template <class Enum>
void addChoice(CLI::App &command, const std::string &name, Enum &into,
               const std::vector<std::pair<std::string, Enum>> &choices,
               const std::string &description) {
  command
      .add_option_function<std::string>(
          name,
          [&into, choices](const std::string &chosen) {
            into = std::ranges::find(choices, chosen, &std::pair<std::string, Enum>::first)->second;
          },
          description)
      ->check(CLI::IsMember(choices));
}

void addIncludeOption(CLI::App &command, SourceOptions &options) {
  command.add_option("-I", options.includeFolders, "A folder of modules")
      ->type_name("DIR")
      ->allow_extra_args(false);
}

void addSourceOptions(CLI::App &command, SourceOptions &options) {
  command
      .add_option("-i,--instance", options.instances,
                  "An entry with its generics, as `gemm<bf16,128,256,64>` or `NAME=gemm<...>`")
      ->type_name("INSTANCE")
      ->allow_extra_args(false);
  addIncludeOption(command, options);
  command
      .add_option_function<std::string>(
          "-W", [&options](const std::string &) { options.warningsAreErrors = true; },
          "-Werror makes every warning an error")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)
      ->check(CLI::IsMember({"error"}));
  addChoice(command, "--message-format", options.format,
            {{"human", MessageFormat::Human},
             {"short", MessageFormat::Short},
             {"json", MessageFormat::Json}},
            "How to print errors");
}

void addLibraryOption(CLI::App &command, SourceOptions &options) {
  command.add_option("-l", options.tileLibraries, "A tile library, for `#[foreign]` functions")
      ->type_name("TILELIB")
      ->allow_extra_args(false);
}

void addHint(schedule::Hints &hints, StringRef setting) {
  auto [name, text] = setting.split('=');
  const schedule::Key *key = schedule::findKey(name);
  if (!key)
    throw CLI::ValidationError("--hint", "`" + name.str() + "` is not a hint for a whole kernel");
  int64_t value = text == "true";
  if ((name == schedule::tmaKey ? !value && text != "false" : text.getAsInteger(10, value)) ||
      value < key->least || value > key->most || (key->isPowerOfTwo && !llvm::isPowerOf2_64(value)))
    throw CLI::ValidationError("--hint", "`" + name.str() + "` cannot be `" + text.str() + "`");
  hints[key->name] = value;
}

void addSpeedOptions(CLI::App &command, SourceOptions &options) {
  command.add_flag("--fast-math", options.fastMath,
                   "Allow approximate division, roots and exponentials, and fused arithmetic");
  command
      .add_option_function<std::vector<std::string>>(
          "--hint",
          [&options](const std::vector<std::string> &settings) {
            for (const std::string &setting : settings)
              addHint(options.hints, setting);
          },
          "Hints for every entry, in place of the compiler's: `occupancy=2,allow_tma=false`")
      ->type_name("KEY=VALUE")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void addAssemblerOption(CLI::App &command, std::string &path) {
  command.add_option("--tileiras", path, "NVIDIA's assembler, or its folder")->type_name("PATH");
}

void addBuildOptions(CLI::App &command, BuildOptions &options) {
  std::vector<std::string> architectures(std::begin(toolchain::gpuArchitectures),
                                         std::end(toolchain::gpuArchitectures));
  architectures.emplace_back(toolchain::cpuArchitecture);
  command.add_option("file", options.file, "A .tile or .rs file")->type_name("FILE")->required();
  command
      .add_option("--arch", options.architectures,
                  "Targets, separated by commas (default: this machine's GPU, else sm_90)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(architectures));
  addChoice(command, "--emit", options.kind,
            {{"cubin", EmitKind::Cubin},
             {"mlir", EmitKind::Mlir},
             {"bytecode", EmitKind::Bytecode},
             {"sass", EmitKind::Sass},
             {"static", EmitKind::Static},
             {"shared", EmitKind::Shared},
             {"draft", EmitKind::Draft}},
            "What to make (default: cubin)");
  command.add_option("-o", options.output, "The output file or its folder; `-` prints text")
      ->type_name("PATH");
  command
      .add_option("-j", options.jobs,
                  "How many assemblers run at once (default: one for each core)")
      ->type_name("N");
  command
      .add_option("--depfile", options.depfile, "Also write the inputs as a rule for Make or Ninja")
      ->type_name("FILE");
  command.add_option("--calls", options.calls, "Build the instances that tilec-scan found")
      ->type_name("FILE");
  command.add_flag("--lineinfo", options.lineInfo, "Keep source lines for profilers");
  command.add_flag("-g", options.debug,
                   "Keep everything for cuda-gdb, and turn the assembler's optimisation off");
  command.add_flag("--remarks", options.remarks,
                   "Say where each check went, and what was chosen for each variant");
  command.add_option("--symbol", options.symbol, "With `mlir` or `bytecode`, only this variant")
      ->type_name("NAME");
  addAssemblerOption(command, options.tileiras);
  command.callback([&options] {
    if (!options.symbol.empty() && options.kind != EmitKind::Mlir &&
        options.kind != EmitKind::Bytecode)
      throw CLI::ValidationError("--symbol", "it needs `--emit mlir` or `--emit bytecode`");
    if (options.output == "-" && options.kind != EmitKind::Mlir && options.kind != EmitKind::Sass)
      throw CLI::ValidationError("-o -", "only `--emit mlir` and `--emit sass` are text");
    options.forCpu = std::erase(options.architectures, toolchain::cpuArchitecture) > 0;
    if (options.forCpu && (options.kind == EmitKind::Cubin || options.kind == EmitKind::Sass))
      throw CLI::ValidationError(
          "--arch cpu",
          "cubins and SASS are for GPUs; use `--emit static`, `--emit shared` or `tilec run`");
    llvm::StringSet<> seen;
    std::erase_if(options.architectures, [&](auto &each) { return !seen.insert(each).second; });
  });
}

template <class Options>
void addDeviceOptions(CLI::App &command, Options &options) {
  addChoice(command, "--device", options.device, {{"cpu", Device::Cpu}, {"cuda", Device::Cuda}},
            "Where to run (default: cuda if there is a GPU, else cpu)");
  command.add_flag("--sanitize", options.sanitize,
                   "Look for stray accesses, races and false assumptions, on the CPU");
  addAssemblerOption(command, options.tileiras);
  command.parse_complete_callback([&options] {
    if (options.sanitize && options.device == Device::Cuda)
      throw CLI::ValidationError("--sanitize", "it works on the CPU only");
  });
}

void addTestOptions(CLI::App &command, TestOptions &options) {
  command.add_option("file", options.file, "A .tile or .rs file")->type_name("FILE")->required();
  command.add_option("filter", options.filter, "Run only the tests whose path holds this")
      ->type_name("TEXT");
  command.add_flag("--show-output", options.showOutput, "Show what passing tests print too");
  addDeviceOptions(command, options);
}

void addRunOptions(CLI::App &command, const SourceOptions &source, RunOptions &options) {
  command.add_option("file", options.file, "A .tile or .rs file")->type_name("FILE")->required();
  command
      .add_option(
          "arguments", options.arguments,
          "For each parameter: x=FILE.npy, x=zeros:4x8, x=random:4x8, x=[[1,2],[3,4]] or x=0.5")
      ->type_name("NAME=VALUE")
      ->check([](const std::string &text) {
        return text.find('=') == std::string::npos ? "`" + text + "` is not NAME=VALUE" : "";
      });
  addDeviceOptions(command, options);
  command.add_flag("--time", options.time, "Print the kernel's time and bandwidth");
  command.add_option("--grid", options.grid, "The number of blocks, if no parameter fixes it")
      ->type_name("X,Y,Z")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option("--out-dir", options.outputFolder,
                  "Write each mutable array to DIR/NAME.npy, and do not print it")
      ->type_name("DIR");
  command.callback([&] {
    if (source.instances.size() > 1)
      throw CLI::ValidationError("-i", "`run` takes one instance");
    if (options.grid.size() > 3)
      throw CLI::ValidationError("--grid", "a grid has at most three sizes");
  });
}

void addCheckOptions(CLI::App &command, CheckOptions &options) {
  command.add_option("files", options.files, ".tile or .rs files")->type_name("FILE")->required();
  command.add_flag("--fix", options.fix, "Apply the suggested fixes to the files");
  command.add_flag("--watch", options.watch, "Check again whenever a file changes");
}

int dispatch(std::vector<std::string> arguments) {
  CLI::App app(
      "tilec compiles tile kernels to cubins and libraries. `tilec FILE` means `tilec build FILE`.",
      "tilec");
  app.set_version_flag("--version", "tilec " TILEC_VERSION);
  app.require_subcommand(1);
  SourceOptions source;
  BuildOptions options;
  RunOptions runOptions;
  TestOptions testOptions;
  CheckOptions checkOptions;
  std::string code;

  CLI::App &building = *app.add_subcommand("build", "Compile a file's kernels");
  addSourceOptions(building, source);
  addLibraryOption(building, source);
  addSpeedOptions(building, source);
  addBuildOptions(building, options);
  CLI::App &checking = *app.add_subcommand("check", "Report mistakes, and build nothing");
  addCheckOptions(checking, checkOptions);
  addSourceOptions(checking, source);
  CLI::App &running = *app.add_subcommand("run", "Run one kernel on arrays from files");
  addSourceOptions(running, source);
  addLibraryOption(running, source);
  addSpeedOptions(running, source);
  addRunOptions(running, source, runOptions);
  CLI::App &testing = *app.add_subcommand("test", "Run a file's `#[test]` functions");
  addSourceOptions(testing, source);
  testing.remove_option(testing.get_option("-i"));
  addTestOptions(testing, testOptions);
  addLibraryOption(testing, source);
  addSpeedOptions(testing, source);
  CLI::App &explaining =
      *app.add_subcommand("explain", "Explain an error or a warning, with examples");
  explaining.add_option("code", code, "Such as E0301")->type_name("CODE")->required();
  CLI::App &serving = *app.add_subcommand("lsp", "Serve an editor, on standard input and output");
  addIncludeOption(serving, source);
  CLI::App &doctor = *app.add_subcommand(
      "doctor", "Say which tools were found, and what to do about those that were not");
  addAssemblerOption(doctor, options.tileiras);

  if (arguments.empty()) {
    std::cerr << app.help();
    return UsageError;
  }
  const std::string first = arguments.front();
  if (first != "-h" && first != "--help" && first != "--version" &&
      app.get_subcommands([&](CLI::App *each) { return each->check_name(first); }).empty())
    arguments.insert(arguments.begin(), "build");
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError &error) {
    return app.exit(error) ? UsageError : Success;
  }
  if (checking)
    return check(source, checkOptions);
  if (explaining)
    return explain(code);
  if (serving)
    return lsp::serve(source);
  if (running)
    return run(source, runOptions);
  if (testing)
    return test(source, testOptions);
  if (doctor)
    return toolchain::runDoctor(options.tileiras, trialBytecode, llvm::outs());
  return build(source, std::move(options));
}

} // namespace

int main(int count, char **arguments) {
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) { reportBug(reason); });
  llvm::sys::AddSignalHandler(reportCrash, nullptr);
  try {
    return dispatch({arguments + 1, arguments + count});
  } catch (const std::bad_alloc &) {
    llvm::errs() << "error: out of memory\n";
    return InputError;
  } catch (const std::exception &error) {
    reportBug(error.what());
  }
}
