#include "driver/run/run.h"

#include "driver/run/instance.h"
#include "driver/run/npy.h"
#include "driver/toolchain/outputs.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <chrono>

namespace tilec::driver {

using llvm::Error;
using llvm::Expected;

namespace {

class Runner {
public:
  Runner(Session &session, const RunOptions &options) : session(session), options(options) {}

  Error run() {
    Expected<std::vector<GivenArgument>> given = readArguments(options.arguments);
    if (!given)
      return given.takeError();
    std::optional<sema::Instance> instance = chooseInstance(session, options.file, *given);
    if (!instance || !session.specialise({std::move(*instance)}))
      return llvm::make_error<AlreadyReported>();
    for (const sema::LaunchParameter &parameter : session.instances.front().instance.parameters)
      names.push_back(parameter.path);
    inputFiles = session.inputs();
    for (const GivenArgument &argument : *given)
      if (argument.kind == GivenArgument::Kind::File)
        inputFiles.push_back(argument.text);

    device = chooseDevice(options.device, options.sanitize);
    if (Error error = Executable::load(session, {device, options.sanitize, options.tileiras})
                          .moveInto(executable))
      return error;
    if (Error error = checkGrid())
      return error;
    if (Error error = bindArguments(interface(), names, std::move(*given)).moveInto(inputs))
      return error;
    if (Error error = upload())
      return error;
    if (Error error = launch())
      return error;
    Error finished = synchronise(device);
    std::fflush(stdout); // what the kernel printed
    if (finished)
      return finished;
    if (Error error = deliverOutputs())
      return error;
    return options.time ? time() : Error::success();
  }

private:
  const abi::Instance &interface() const { return executable->compilation().interfaces.front(); }

  Error checkGrid() const {
    if (interface().grid.empty() != options.grid.empty())
      return Error::success();
    return failure(options.grid.empty()
                       ? "no parameter of `{0}` fixes its grid; give one with `--grid X,Y,Z`"
                       : "`{0}` takes no `--grid`, because its parameters fix it",
                   interface().entry);
  }

  Error upload() {
    arrays.resize(inputs.size());
    for (auto [parameter, input, array] : llvm::zip(interface().parameters, inputs, arrays)) {
      if (parameter.kind == abi::Parameter::Kind::Scalar) {
        arguments.emplace_back(input.get(0));
        continue;
      }
      if (Error error = DeviceArray::copyOf(input, device).moveInto(array))
        return error;
      arguments.emplace_back(*array);
      if (!options.time || !parameter.isMutable)
        std::string().swap(input.bytes);
    }
    return Error::success();
  }

  Error launch() {
    auto side = [&](size_t axis) { return axis < options.grid.size() ? options.grid[axis] : 1; };
    return executable->launch(0, arguments, {side(0), side(1), side(2)});
  }

  Error deliverOutputs() {
    std::vector<toolchain::Output> files;
    for (auto [parameter, name, array] : llvm::zip(interface().parameters, names, arrays)) {
      if (!parameter.isMutable)
        continue;
      Expected<Array> output = array->read();
      if (!output)
        return output.takeError();
      output->element = shownType(output->element);
      if (options.outputFolder.empty()) {
        llvm::outs() << name << ": " << output->typeText() << '\n';
        output->print(llvm::outs());
        llvm::outs() << '\n';
        continue;
      }
      llvm::SmallString<128> path(options.outputFolder);
      llvm::sys::path::append(path, name + ".npy");
      files.push_back({path.str().str()});
      if (Error error = writeNpy(std::move(*output)).moveInto(files.back().bytes))
        return error;
    }
    llvm::outs().flush();
    if (files.empty())
      return Error::success();
    if (std::error_code error = llvm::sys::fs::create_directories(options.outputFolder))
      return llvm::createFileError(options.outputFolder, error);
    return toolchain::writeOutputs(files, inputFiles);
  }

  /// Every timed launch starts from the given arguments, like the first, which warmed things up.
  Error time() {
    constexpr size_t fewestLaunches = 5, mostLaunches = 200;
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
    std::vector<double> seconds;
    while (seconds.size() < fewestLaunches ||
           (seconds.size() < mostLaunches && std::chrono::steady_clock::now() < end)) {
      for (auto [parameter, input, array] : llvm::zip(interface().parameters, inputs, arrays))
        if (parameter.isMutable)
          if (Error error = array->write(input))
            return error;
      if (Error error = measure(device, [&] { return launch(); }).moveInto(seconds.emplace_back()))
        return error;
    }
    std::fflush(stdout);
    llvm::sort(seconds);
    const double median = seconds[seconds.size() / 2];
    size_t bytes = 0;
    for (const std::optional<DeviceArray> &array : arrays)
      bytes += array ? array->byteCount : 0;
    llvm::outs() << llvm::formatv("time on {0}: {1:f4} ms, the median of {2} launches\n"
                                  "bandwidth: {3:f2} GB/s, counting each array once\n",
                                  device == Device::Cpu ? "cpu" : "cuda", median * 1e3,
                                  seconds.size(), bytes / median / 1e9);
    return Error::success();
  }

  Session &session;
  const RunOptions &options;
  Device device = Device::Cpu;
  std::vector<std::string> inputFiles;
  std::optional<Executable> executable;
  // One of each for every parameter.
  std::vector<std::string> names;
  std::vector<Array> inputs;
  std::vector<std::optional<DeviceArray>> arrays;
  std::vector<Argument> arguments;
};

} // namespace

ExitStatus run(const SourceOptions &source, const RunOptions &options) {
  Session session(source);
  if (!session.load(options.file))
    return session.finish();
  return session.finish(Runner(session, options).run());
}

} // namespace tilec::driver
