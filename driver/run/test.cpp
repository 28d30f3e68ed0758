// A failure on the GPU loses the context for good, and a stray access may crash. So tests run in
// a child process, and the one after a failure starts in a new child.
#include "driver/run/test.h"

#include "driver/run/executable.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/MemoryBuffer.h"

#include <chrono>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tilec::driver {

using llvm::Error;
using llvm::Expected;

namespace {

Error systemError() { return llvm::errorCodeToError(llvm::errnoAsErrorCode()); }

class TestRunner {
public:
  /// The session's first `count` instances are the tests.
  TestRunner(Session &session, const TestOptions &options, size_t count)
      : session(session), options(options), count(count) {}

  Expected<ExitStatus> run(size_t filteredOut) {
    void *shared =
        mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    captured = memfd_create("output", MFD_CLOEXEC);
    if (shared == MAP_FAILED || captured < 0)
      return systemError();
    progress = new (shared) Progress;
    const auto start = std::chrono::steady_clock::now();
    if (count == 0)
      llvm::outs() << "\nrunning 0 tests\n";
    while (progress->next < count) {
      llvm::outs().flush();
      progress->hasStarted = false;
      const pid_t child = fork();
      if (child == 0)
        _exit(runTheRest());
      int status = 0;
      if (child < 0 || llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) < 0)
        return systemError();
      if (!progress->hasStarted)
        return WIFEXITED(status) ? static_cast<ExitStatus>(WEXITSTATUS(status)) : CompilerBug;
      if (progress->next < count)
        noteFailure(status);
    }
    summarise(filteredOut, std::chrono::duration<double>(std::chrono::steady_clock::now() - start));
    return hasFoundBug ? CompilerBug : failures.empty() ? Success : InputError;
  }

private:
  struct Progress {
    size_t next = 0;
    bool hasStarted = false; // otherwise the child has said why it cannot run any test
  };

  const std::string &nameOf(size_t test) const { return session.instances[test].instance.name; }

  std::string takeOutput() const {
    auto text = llvm::MemoryBuffer::getOpenFile(captured, "output", -1, false, /*IsVolatile=*/true);
    if (!text || ftruncate(captured, 0) != 0 || lseek(captured, 0, SEEK_SET) != 0)
      llvm::report_fatal_error("a test's output cannot be read");
    return (*text)->getBuffer().str();
  }

  /// In the child. It stops at the first failure.
  ExitStatus runTheRest() {
    const Device device = chooseDevice(options.device, options.sanitize);
    Expected<Executable> executable =
        Executable::load(session, {device, options.sanitize, options.tileiras});
    if (!executable)
      return session.finish(executable.takeError());
    llvm::raw_fd_ostream console(dup(STDOUT_FILENO), /*shouldClose=*/true, /*unbuffered=*/true);
    dup2(captured, STDOUT_FILENO);
    dup2(captured, STDERR_FILENO);
    if (progress->next == 0)
      console << llvm::formatv("\nrunning {0} test{1} on {2}\n", count, count == 1 ? "" : "s",
                               device == Device::Cpu ? "cpu" : "cuda");
    for (progress->hasStarted = true; progress->next < count; ++progress->next) {
      console << "test " << nameOf(progress->next) << " ... ";
      Error error = executable->launch(progress->next, {});
      std::fflush(stdout);
      if (error.isA<AlreadyReported>())
        return session.finish(std::move(error));
      if (error) {
        llvm::errs() << llvm::toString(std::move(error)) << '\n';
        return InputError;
      }
      const std::string output = takeOutput();
      console << "ok\n" << (options.showOutput ? output : "");
    }
    return Success;
  }

  void noteFailure(int status) {
    std::string output = takeOutput();
    if (WIFSIGNALED(status))
      output += llvm::formatv("the test was ended by signal {0}\n", WTERMSIG(status));
    hasFoundBug |= WIFEXITED(status) && WEXITSTATUS(status) == CompilerBug;
    failures.emplace_back(nameOf(progress->next++), std::move(output));
    llvm::outs() << "FAILED\n";
  }

  void summarise(size_t filteredOut, std::chrono::duration<double> time) const {
    llvm::raw_ostream &out = llvm::outs();
    if (!failures.empty()) {
      out << "\nfailures:\n";
      for (const auto &[name, output] : failures)
        out << "\n---- " << name << " ----\n" << output;
      out << "\nfailures:\n";
      for (const std::string &name : llvm::make_first_range(failures))
        out << "    " << name << '\n';
    }
    out << llvm::formatv(
        "\ntest result: {0}. {1} passed; {2} failed; {3} filtered out; finished in {4:f2}s\n\n",
        failures.empty() ? "ok" : "FAILED", count - failures.size(), failures.size(), filteredOut,
        time.count());
  }

  Session &session;
  const TestOptions &options;
  size_t count;
  Progress *progress = nullptr; // shared with the child
  int captured = -1;            // what the running test has printed
  std::vector<std::pair<std::string, std::string>> failures;
  bool hasFoundBug = false;
};

} // namespace

ExitStatus test(const SourceOptions &source, const TestOptions &options) {
  Session session(source);
  if (!session.load(options.file))
    return session.finish();
  std::vector<sema::Instance> tests =
      sema::selectTests(session.program, session.entries, options.filter);
  const size_t count = tests.size();
  const size_t all = llvm::count_if(session.entries, [](const sema::Entry &entry) {
    return entry.function->role == sema::Function::Role::Test;
  });
  session.specialise(std::move(tests));
  if (ExitStatus status = session.finish())
    return status;
  Expected<ExitStatus> status = TestRunner(session, options, count).run(all - count);
  return status ? *status : session.finish(status.takeError());
}

} // namespace tilec::driver
