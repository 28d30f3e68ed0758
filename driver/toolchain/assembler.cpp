// Looks for NVIDIA's tools, and gives tileiras its jobs.
#include "driver/toolchain/assembler.h"

#include "driver/toolchain/cache.h"
#include "driver/toolchain/process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Threading.h"

namespace tilec::toolchain {
namespace {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// Tools find their own libraries from where they really are, not from a link to them.
std::optional<std::string> realProgram(const llvm::Twine &path) {
  llvm::SmallString<128> real;
  if (fs::real_path(path, real) || !fs::can_execute(real))
    return std::nullopt;
  return std::string(real);
}

/// pip puts tilec in `PREFIX/bin`, and NVIDIA's tools among the packages under the same prefix.
void addWheelFolders(StringRef prefix, std::vector<std::string> &folders) {
  std::error_code error;
  for (const char *libraries : {"/lib", "/lib64"})
    for (fs::directory_iterator entry(prefix + libraries, error), end; !error && entry != end;
         entry.increment(error))
      if (llvm::sys::path::filename(entry->path()).starts_with("python3"))
        for (const char *packages : {"/site-packages", "/dist-packages"})
          folders.push_back(entry->path() + packages + "/nvidia/cu13/bin");
}

std::optional<std::string> findCudaTool(StringRef name) {
  const std::string self = fs::getMainExecutable("tilec", nullptr);
  std::vector<std::string> folders = {llvm::sys::path::parent_path(self).str()};
  addWheelFolders(folders.front() + "/..", folders);
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const StringRef toolkit = getenv(variable); !toolkit.empty())
      folders.push_back(toolkit.str() + "/bin");
  folders.emplace_back("/usr/local/cuda/bin");
  for (const std::string &folder : folders)
    if (auto program = realProgram(folder + "/" + name))
      return program;
  const auto onPath = llvm::sys::findProgramByName(name);
  return onPath ? realProgram(*onPath) : std::nullopt;
}

Command assemblyCommand(StringRef tileiras, const AssemblyJob &job, const std::string &stem) {
  Command command = {tileiras.str(), stem + ".tileirbc", "--gpu-name", job.architecture,
                     "-o",           stem + ".cubin"};
  if (job.debugInfo == DebugInfo::Lines)
    command.emplace_back("--lineinfo");
  if (job.debugInfo == DebugInfo::Full)
    command.insert(command.end(), {"--device-debug", "--opt-level=0"});
  if (job.wantsRemarks)
    command.insert(command.end(), {"--remarks=all", "--remark-format=yaml",
                                   "--remarks-output-file=" + stem + ".yaml"});
  if (!job.libraries.empty())
    command.emplace_back("--preview=simt");
  for (const std::string &library : job.libraries)
    command.insert(command.end(), {"-l", library});
  return command;
}

std::string quoteForShell(StringRef word) {
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

/// Returns the path of a script that repeats the job, or nothing if it cannot be saved.
std::string saveReproducer(StringRef tileiras, const AssemblyJob &job) {
  std::string folder;
  if (createTemporaryFolder("tilec-reproducer", folder))
    return "";
  std::string script =
      "#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit\nunset CUDA_HOME CUDA_PATH\nexec";
  for (const std::string &word : assemblyCommand(tileiras, job, "kernel"))
    script += " " + quoteForShell(word);
  std::string path = folder + "/reproduce.sh";
  if (llvm::errorToBool(writeFile(folder + "/kernel.tileirbc", job.bytecode)) ||
      llvm::errorToBool(writeFile(path, script + "\n")) ||
      fs::setPermissions(path, fs::owner_all)) {
    std::ignore = fs::remove_directories(folder);
    return "";
  }
  return path;
}

/// Hashing a program's hundred megabytes would take longer than the rest of a warm build.
std::string identityOf(const llvm::Twine &path) {
  fs::file_status status;
  if (fs::status(path, status))
    return "absent";
  return std::to_string(status.getSize()) + " " +
         std::to_string(status.getLastModificationTime().time_since_epoch().count());
}

std::string cacheKey(StringRef tileiras, const AssemblyJob &job) {
  std::vector<std::string> parts = assemblyCommand(tileiras, job, "kernel");
  llvm::append_values(parts, job.bytecode.str(), identityOf(tileiras));
  // What tileiras runs and loads, where a wheel and a toolkit have it.
  for (const char *companion : {"/ptxas", "/../lib/libnvvm.so.4", "/../nvvm/lib64/libnvvm.so.4",
                                "/../lib/libnvJitLink.so.13", "/../lib64/libnvJitLink.so.13",
                                "/../nvvm/libdevice/libdevice.10.bc"})
    parts.push_back(identityOf(llvm::sys::path::parent_path(tileiras) + companion));
  for (const std::string &library : job.libraries) {
    auto file = llvm::MemoryBuffer::getFile(library);
    parts.push_back(file ? (*file)->getBuffer().str() : "");
  }
  return Cache::key(parts);
}

/// What `program` prints about itself when it is given `option`.
llvm::Expected<std::string> ask(StringRef program, StringRef option) {
  const Cache cache = llvm::expectedToOptional(Cache::open()).value_or(Cache());
  const std::string key = Cache::key({program.str(), option.str(), identityOf(program)});
  if (std::optional<std::string> known = cache.find(key))
    return *known;
  llvm::Expected<std::string> printed = Workspace().run({program.str(), option.str()});
  if (printed)
    cache.store(key, *printed);
  return printed;
}

} // namespace

char AssemblyError::ID;

void AssemblyError::log(llvm::raw_ostream &stream) const {
  stream << text << "\n`tilec doctor` checks that tileiras has its matching ptxas and NVVM";
  if (!reproducer.empty())
    stream << "\nto repeat the failure, run " << reproducer;
}

llvm::Expected<std::string> findTileiras(StringRef option) {
  if (option.empty()) {
    if (auto program = findCudaTool("tileiras"))
      return *program;
    return llvm::createStringError("tileiras was not found beside tilec, in the CUDA toolkit or on "
                                   "PATH; `tilec doctor` says how to install it");
  }
  if (auto program = realProgram(option + (fs::is_directory(option) ? "/tileiras" : "")))
    return *program;
  return llvm::createStringError("`" + option + "` is neither tileiras nor a folder that holds it");
}

std::string releaseOf(StringRef program) {
  // It prints "Cuda compilation tools, release 13.5, V13.5.79".
  const std::string printed = llvm::expectedToOptional(ask(program, "--version")).value_or("");
  const StringRef release = StringRef(printed).split("release ").second.split(',').first;
  return release.empty() ? "unknown" : release.str();
}

llvm::Expected<llvm::VersionTuple> bytecodeVersion(StringRef tileiras) {
  // Each release reads its own version, and gives its name ten times as fast as its list.
  if (const llvm::VersionTuple newest(13, 5); releaseOf(tileiras) == newest.getAsString())
    return newest;
  llvm::Expected<std::string> listed = ask(tileiras, "--list-versions");
  const std::string needed = "tilec needs tileiras 13.3 or later, but `" + tileiras.str() + "`";
  if (!listed)
    return llvm::createStringError(
        needed + " does not list its bytecode versions: " + llvm::toString(listed.takeError()));
  llvm::SmallVector<StringRef> versions;
  llvm::SplitString(*listed, versions);
  for (const unsigned minor : {5, 4, 3})
    if (llvm::VersionTuple version(13, minor); llvm::is_contained(versions, version.getAsString()))
      return version;
  return llvm::createStringError(needed + " reads only bytecode " + llvm::join(versions, ", "));
}

llvm::Expected<std::vector<std::string>>
assemble(StringRef tileiras, llvm::ArrayRef<AssemblyJob> jobs, AssemblyOptions options) {
  llvm::Expected<Cache> cache = Cache::open();
  if (!cache)
    return cache.takeError();
  std::vector<std::string> cubins, keys;
  std::vector<AssemblyJob> missing;
  std::vector<size_t> places; // of the missing jobs among all
  for (auto [index, job] : llvm::enumerate(jobs)) {
    keys.push_back(cacheKey(tileiras, job));
    std::optional<std::string> known = cache->find(keys.back());
    if (!known) {
      missing.push_back(job);
      places.push_back(index);
    }
    cubins.push_back(std::move(known).value_or(""));
  }
  if (missing.empty())
    return cubins;

  llvm::Expected<std::vector<std::string>> made = assembleAfresh(tileiras, missing, options);
  if (!made)
    return llvm::handleErrors(made.takeError(), [&](std::unique_ptr<AssemblyError> failure) {
      failure->job = places[failure->job];
      return llvm::Error(std::move(failure));
    });
  for (auto [place, cubin] : llvm::zip(places, *made)) {
    // A tool or a tile library may have been replaced while the job ran.
    if (keys[place] == cacheKey(tileiras, jobs[place]))
      cache->store(keys[place], cubin);
    cubins[place] = std::move(cubin);
  }
  cache->prune();
  return cubins;
}

llvm::Expected<std::vector<std::string>>
assembleAfresh(StringRef tileiras, llvm::ArrayRef<AssemblyJob> jobs, AssemblyOptions options) {
  const Workspace workspace;
  std::vector<Command> commands;
  for (auto [index, job] : llvm::enumerate(jobs)) {
    if (llvm::Error error = workspace.write(std::to_string(index) + ".tileirbc", job.bytecode))
      return error;
    commands.push_back(assemblyCommand(tileiras, job, std::to_string(index)));
  }
  const auto fail = [&](size_t index, const std::string &text) {
    const bool saves = options.savesReproducer && !DeferredInterrupts().isPending();
    return llvm::make_error<AssemblyError>(index, text,
                                           saves ? saveReproducer(tileiras, jobs[index]) : "");
  };
  const unsigned parallelism = options.parallelism != 0
                                   ? options.parallelism
                                   : llvm::hardware_concurrency().compute_thread_count();
  if (auto failure = workspace.runAll(commands, parallelism, options.timeLimit))
    return fail(failure->index, failure->text);

  std::vector<std::string> cubins;
  for (size_t index = 0; index < jobs.size(); ++index) {
    auto cubin = llvm::expectedToOptional(workspace.read(std::to_string(index) + ".cubin"));
    if (!cubin || !cubin->starts_with("\177ELF"))
      return fail(index, "tileiras reported success but wrote no cubin");
    if (jobs[index].wantsRemarks) // there is no file if there are none
      cubin = llvm::expectedToOptional(workspace.read(std::to_string(index) + ".yaml"));
    cubins.push_back(std::move(cubin).value_or(""));
  }
  return cubins;
}

llvm::Expected<std::string> findDisassembler(StringRef tileiras) {
  if (auto program = realProgram(llvm::sys::path::parent_path(tileiras) + "/nvdisasm"))
    return *program;
  if (auto program = findCudaTool("nvdisasm"))
    return *program;
  return llvm::createStringError("nvdisasm was not found; it comes with the CUDA toolkit, and with "
                                 "`pip install nvidia-cuda-nvdisasm`");
}

llvm::Expected<std::string> disassemble(StringRef tileiras, StringRef cubin) {
  llvm::Expected<std::string> disassembler = findDisassembler(tileiras);
  if (!disassembler)
    return disassembler.takeError();
  const Workspace workspace;
  if (llvm::Error error = workspace.write("kernel.cubin", cubin))
    return error;
  return workspace.run({*disassembler, "--print-code", "--print-line-info", "kernel.cubin"});
}

} // namespace tilec::toolchain
