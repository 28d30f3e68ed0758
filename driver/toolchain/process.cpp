// Each command gets its own process group, which LLVM's process functions cannot give it: tileiras
// starts ptxas, and stopping one must stop both.
#include "driver/toolchain/process.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <list>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilec::toolchain {
namespace {

using Clock = std::chrono::steady_clock;

std::string outputName(size_t index) { return std::to_string(index) + ".stdout"; }
std::string errorsName(size_t index) { return std::to_string(index) + ".stderr"; }

/// With CUDA_HOME or CUDA_PATH set, tileiras takes ptxas and NVVM from there instead of its own.
std::vector<std::string> childEnvironment(const std::string &folder) {
  std::vector<std::string> variables = {"TMPDIR=" + folder};
  for (char **variable = environ; *variable; ++variable) {
    const llvm::StringRef name = llvm::StringRef(*variable).split('=').first;
    if (name != "CUDA_HOME" && name != "CUDA_PATH" && name != "TMPDIR")
      variables.emplace_back(*variable);
  }
  return variables;
}

std::vector<char *> nullTerminated(const std::vector<std::string> &strings) {
  std::vector<char *> pointers(strings.size() + 1);
  llvm::transform(strings, pointers.begin(),
                  [](const std::string &string) { return const_cast<char *>(string.c_str()); });
  return pointers;
}

/// A running command. Destroying it ends its whole process group.
class Child {
public:
  Child(const Command &command, size_t index, const std::string &folder, Clock::time_point deadline)
      : index(index), deadline(deadline) {
    constexpr int create = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, outputName(index).c_str(), create, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, errorsName(index).c_str(), create, 0600);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    llvm::SmallString<128> program(command.front());
    std::ignore = llvm::sys::fs::make_absolute(program); // starting it reports any failure
    startError =
        posix_spawn(&id, program.c_str(), &actions, &attributes, nullTerminated(command).data(),
                    nullTerminated(childEnvironment(folder)).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
  }

  Child(const Child &) = delete;
  Child &operator=(const Child &) = delete;

  ~Child() {
    if (startError)
      return;
    kill(-id, SIGKILL);
    waitpid(id, nullptr, 0);
  }

  /// Nothing while it runs; then what went wrong, which is empty if it succeeded.
  std::optional<std::string> outcome() const {
    if (startError)
      return std::string("could not be started: ") + strerror(startError);
    // It stays unreaped, so that its id cannot pass to another process before the destructor runs.
    siginfo_t end = {};
    if (waitid(P_PID, id, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0)
      return std::nullopt;
    if (end.si_code != CLD_EXITED)
      return std::string("crashed (") + strsignal(end.si_status) + ")";
    return end.si_status == 0 ? "" : "exited with status " + std::to_string(end.si_status);
  }

  const size_t index;
  const Clock::time_point deadline;

private:
  pid_t id = 0;
  int startError = 0;
};

llvm::Error describeCreationError(std::error_code error) {
  return llvm::createStringError("cannot create a temporary folder (check TMPDIR): " +
                                 error.message());
}

} // namespace

std::error_code createTemporaryFolder(llvm::StringRef prefix, std::string &folder) {
  llvm::SmallString<128> model;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, model);
  llvm::sys::path::append(model, prefix + "-XXXXXX");
  if (std::error_code error = llvm::sys::fs::make_absolute(model))
    return error;
  folder = model.str();
  return mkdtemp(folder.data()) ? std::error_code() : llvm::errnoAsErrorCode();
}

llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef bytes) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path.str(), error);
  if (!error) {
    stream << bytes;
    stream.flush();
    error = stream.error();
    stream.clear_error();
  }
  return error ? llvm::createStringError("cannot write `" + path + "`: " + error.message())
               : llvm::Error::success();
}

Workspace::Workspace() : creationError(createTemporaryFolder("tilec", folder)) {}

Workspace::~Workspace() {
  if (!creationError)
    std::ignore = llvm::sys::fs::remove_directories(folder);
}

std::string Workspace::path(llvm::StringRef name) const { return folder + "/" + name.str(); }

llvm::Error Workspace::write(llvm::StringRef name, llvm::StringRef bytes) const {
  return creationError ? describeCreationError(creationError) : writeFile(path(name), bytes);
}

llvm::Expected<std::string> Workspace::read(llvm::StringRef name) const {
  auto buffer = llvm::MemoryBuffer::getFile(path(name));
  if (!buffer)
    return llvm::createFileError(path(name), buffer.getError());
  return (*buffer)->getBuffer().str();
}

std::optional<CommandFailure> Workspace::runAll(llvm::ArrayRef<Command> commands,
                                                unsigned parallelism,
                                                std::chrono::seconds timeLimit) const {
  const auto failure = [&](size_t index, const std::string &problem) {
    std::string text = llvm::sys::path::filename(commands[index].front()).str() + " " + problem;
    const std::string printed = llvm::expectedToOptional(read(outputName(index))).value_or("") +
                                llvm::expectedToOptional(read(errorsName(index))).value_or("");
    if (const llvm::StringRef words = llvm::StringRef(printed).trim(); !words.empty())
      text += ":\n" + words.str();
    return CommandFailure{index, text};
  };
  std::list<Child> running; // oldest first
  for (size_t next = 0; next < commands.size() || !running.empty();) {
    for (; next < commands.size() && running.size() < parallelism; ++next)
      running.emplace_back(commands[next], next, folder, Clock::now() + timeLimit);
    if (interrupts.isPending())
      return failure(running.front().index, "was interrupted");
    const size_t before = running.size();
    for (auto child = running.begin(); child != running.end();) {
      const std::optional<std::string> outcome = child->outcome();
      if (outcome && !outcome->empty())
        return failure(child->index, *outcome);
      if (!outcome && Clock::now() >= child->deadline)
        return failure(child->index, llvm::formatv("did not finish in {0} s", timeLimit.count()));
      child = outcome ? running.erase(child) : std::next(child);
    }
    if (running.size() == before)
      interrupts.waitUntil(running.front().deadline);
  }
  return std::nullopt;
}

llvm::Expected<std::string> Workspace::run(const Command &command) const {
  if (creationError)
    return describeCreationError(creationError);
  if (std::optional<CommandFailure> failure = runAll(command, 1, usualTimeLimit))
    return llvm::createStringError(failure->text);
  return read(outputName(0));
}

} // namespace tilec::toolchain
