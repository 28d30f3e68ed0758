// The assembler's jobs and the doctor, against scripts that stand in for tileiras; and outputs.
#include "codegen/host/library.h"
#include "driver/toolchain/assembler.h"
#include "driver/toolchain/cache.h"
#include "driver/toolchain/doctor.h"
#include "driver/toolchain/outputs.h"
#include "driver/toolchain/process.h"

#include <catch2/catch.hpp>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

using namespace tilec::toolchain;
using namespace std::chrono_literals;
using Catch::Contains;
namespace fs = std::filesystem;

namespace {

/// Does what its "bytecode" says, which is a line of shell.
constexpr const char *obedientAssembler = R"(case $1 in
--list-versions) printf '13.1\n13.3\n13.4\n14.0\n'; exit;;
--version) echo 'Cuda compilation tools, release 13.4, V13.4.1'; exit;;
esac
touch "$TMPDIR/litter"
printf '\177ELF' >"$5"
. "./$1" >>"$5")";

constexpr const char *hang =
    R"(sleep 600 & echo $! >"$SANDBOX/new"; mv "$SANDBOX/new" "$SANDBOX/pid"; wait)";

std::string contents(const fs::path &path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

template <typename T>
std::string failure(llvm::Expected<T> result) {
  return result ? "succeeded" : llvm::toString(result.takeError());
}

bool eventually(llvm::function_ref<bool()> condition) {
  for (int attempt = 0; attempt < 3000 && !condition(); ++attempt)
    std::this_thread::sleep_for(10ms);
  return condition();
}

/// A folder with an awkward name, which is also where temporary files go.
struct Sandbox {
  Sandbox() {
    std::string created;
    REQUIRE_FALSE(createTemporaryFolder("tilec's 100% tést", created));
    root = fs::canonical(created);
    fs::create_directory(root / "tmp");
    setenv("TMPDIR", (root / "tmp").c_str(), 1);
    setenv("TILEC_CACHE_DIR", (root / "cache").c_str(), 1);
    unsetenv("TILEC_CACHE_MEGABYTES");
    setenv("SANDBOX", root.c_str(), 1);
    tileiras = script("tileiras", obedientAssembler);
  }

  ~Sandbox() {
    setenv("TMPDIR", root.parent_path().c_str(), 1);
    fs::remove_all(root);
  }

  std::string script(const std::string &name, const std::string &body) const {
    std::ofstream(root / name) << "#!/bin/sh\n" << body << "\n";
    fs::permissions(root / name, fs::perms::owner_all);
    return root / name;
  }

  std::ptrdiff_t countFiles(const fs::path &folder) const {
    return std::distance(fs::directory_iterator(root / folder), {});
  }

  /// Whether the process that `hang` started is gone, or waits only to be reaped.
  bool grandchildEnds() const {
    const std::string status =
        "/proc/" + std::to_string(std::stoi(contents(root / "pid"))) + "/stat";
    return eventually(
        [&] { return !fs::exists(status) || contents(status).find(") Z") != std::string::npos; });
  }

  AssemblyError failedAssembly(llvm::ArrayRef<AssemblyJob> jobs, AssemblyOptions options) const {
    AssemblyError found(SIZE_MAX, "succeeded", "");
    llvm::handleAllErrors(assemble(tileiras, jobs, options).takeError(),
                          [&](const AssemblyError &error) { found = error; });
    return found;
  }

  /// Assembles jobs that log their runs, and gives the log: `ab` if `a` and `b` were not cached.
  std::string ran(std::vector<AssemblyJob> jobs) const {
    fs::remove(root / "log");
    std::vector<std::string> scripts, expected;
    for (const AssemblyJob &job : jobs) {
      scripts.push_back("printf " + job.bytecode.str() + R"( | tee -a "$SANDBOX/log")");
      expected.push_back("\177ELF" + job.bytecode.str());
    }
    for (auto [job, text] : llvm::zip(jobs, scripts))
      job.bytecode = text;
    CHECK(llvm::cantFail(assemble(tileiras, jobs, {1})) == expected);
    return contents(root / "log");
  }

  std::vector<fs::path> cacheEntries() const {
    std::vector<fs::path> entries;
    for (const fs::path &file : fs::directory_iterator(root / "cache"))
      if (file.filename().native().starts_with("llvmcache-"))
        entries.push_back(file);
    return entries;
  }

  fs::path root;
  std::string tileiras;
};

} // namespace

TEST_CASE_METHOD(Sandbox, "tileiras is found through links, and its version is agreed") {
  fs::create_symlink(tileiras, root / "link");
  CHECK(llvm::cantFail(findTileiras((root / "link").native())) == tileiras);
  CHECK(llvm::cantFail(findTileiras(root.native())) == tileiras);
  CHECK_THAT(failure(findTileiras((root / "tmp").native())), Contains("neither tileiras nor"));
  CHECK(llvm::cantFail(bytecodeVersion(tileiras)).getAsString() == "13.4");
  const std::string current =
      script("current", "[ $1 = --version ] && echo 'release 13.5, V13.5.1'");
  CHECK(llvm::cantFail(bytecodeVersion(current)).getAsString() == "13.5");
  CHECK_THAT(failure(bytecodeVersion(script("old", "echo 13.1; echo 13.2"))),
             Contains("only bytecode 13.1, 13.2"));
  CHECK_THAT(failure(bytecodeVersion(script("older", "exit 1"))), Contains("13.3 or later"));
}

TEST_CASE_METHOD(Sandbox, "jobs get their options and no CUDA_HOME, and leave nothing behind") {
  setenv("CUDA_HOME", root.c_str(), 1);
  setenv("CUDA_PATH", root.c_str(), 1);
  const char *report = "echo $3 $6 $7 $CUDA_HOME $CUDA_PATH";
  const auto cubins = llvm::cantFail(assemble(tileiras, {{report, "sm_90"},
                                                         {report, "sm_80", DebugInfo::Lines},
                                                         {report, "sm_100", DebugInfo::Full}}));
  CHECK(cubins == std::vector<std::string>{"\177ELFsm_90\n", "\177ELFsm_80 --lineinfo\n",
                                           "\177ELFsm_100 --device-debug --opt-level=0\n"});
  CHECK(countFiles("tmp") == 0);
}

TEST_CASE_METHOD(Sandbox, "as many jobs run at once as were asked for") {
  const AssemblyJob waits = {"touch a; until [ -e b ]; do sleep 0.01; done", "sm_90"};
  const AssemblyJob answers = {"until [ -e a ]; do sleep 0.01; done; touch b", "sm_90"};
  CHECK(failure(assemble(tileiras, {waits, answers}, {2})) == "succeeded");
  const AssemblyJob alone = {"mkdir lock || exit 1; sleep 0.05; rmdir lock", "sm_90"};
  CHECK(failure(assemble(tileiras, {alone, alone, alone}, {1})) == "succeeded");
}

TEST_CASE_METHOD(Sandbox, "a failed job stops the others and can be repeated") {
  const AssemblyError error = failedAssembly(
      {{hang, "sm_90"},
       {R"(until [ -e "$SANDBOX/pid" ]; do sleep 0.01; done; echo bad tile >&2; exit 5)", "sm_90"}},
      {2});
  CHECK(error.job == 1);
  CHECK(error.text == "tileiras exited with status 5:\nbad tile");
  CHECK_THAT(error.message(), Contains(error.reproducer));
  CHECK(grandchildEnds());
  CHECK(countFiles("tmp") == 1);
  CHECK_THAT(failure(Workspace().run({error.reproducer})), Contains("status 5:\nbad tile"));
}

TEST_CASE_METHOD(Sandbox, "a crash, a hang and a missing cubin are errors") {
  CHECK_THAT(failedAssembly({{"ulimit -c 0; kill -SEGV $$", "sm_90"}}, {}).text,
             Contains("crashed (Segmentation fault)"));
  CHECK_THAT(failedAssembly({{"rm $5", "sm_90"}}, {}).text, Contains("wrote no cubin"));
  CHECK(failedAssembly({{hang, "sm_90"}}, {1, 2s}).text == "tileiras did not finish in 2 s");
  CHECK(grandchildEnds());
}

TEST_CASE_METHOD(Sandbox, "Ctrl-C leaves no file and no process") {
  const pid_t build = fork();
  if (build == 0) {
    signal(SIGINT, SIG_DFL);
    llvm::consumeError(assemble(tileiras, {{hang, "sm_90"}}).takeError());
    _exit(0);
  }
  CHECK(eventually([&] { return fs::exists(root / "pid"); }));
  kill(build, SIGINT);
  int status = 0;
  waitpid(build, &status, 0);
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGINT));
  CHECK(grandchildEnds());
  CHECK(countFiles("tmp") == 0);
}

TEST_CASE_METHOD(Sandbox, "a job is run again only if something that it reads has changed") {
  const AssemblyJob a = {"a", "sm_90"}, b = {"b", "sm_90"};
  CHECK(ran({a}) == "a");
  CHECK(ran({a, b, a}) == "b");
  CHECK(ran({b, a}).empty());
  CHECK(ran({{"a", "sm_100"}}) == "a");
  CHECK(ran({{"a", "sm_90", DebugInfo::Lines}}) == "a");

  const std::string library = script("library", "one");
  const AssemblyJob linked = {"a", "sm_90", DebugInfo::None, library};
  CHECK(ran({linked}) == "a");
  script("library", "one");
  CHECK(ran({linked}).empty());
  script("library", "two");
  CHECK(ran({linked}) == "a");

  fs::last_write_time(tileiras, fs::last_write_time(tileiras) - 1h);
  CHECK(ran({a}) == "a");
  script("ptxas", "");
  CHECK(ran({a}) == "a");
}

TEST_CASE_METHOD(Sandbox, "a failure is not cached, and keeps its place among cached jobs") {
  const AssemblyJob good = {"true", "sm_90"}, flaky = {R"(test -e "$SANDBOX/fixed")", "sm_90"};
  CHECK(failure(assemble(tileiras, good)) == "succeeded");
  CHECK(failedAssembly({good, flaky}, {}).job == 1);
  script("fixed", "");
  CHECK(failure(assemble(tileiras, {good, flaky})) == "succeeded");
}

TEST_CASE_METHOD(Sandbox, "tileiras is asked its version once") {
  const std::string logs = script("logs", R"(printf x >>"$SANDBOX/log"; echo 'release 13.5, V')");
  CHECK(releaseOf(logs) == "13.5");
  CHECK(releaseOf(logs) == "13.5");
  CHECK(contents(root / "log") == "x");
  CHECK(releaseOf(script("logs", "echo 'release 13.6, V'")) == "13.6");
}

TEST_CASE_METHOD(Sandbox, "a damaged entry is made again") {
  const std::vector<AssemblyJob> jobs = {{"a", "sm_90"}, {"b", "sm_90"}};
  CHECK(ran(jobs) == "ab");
  const std::vector<fs::path> entries = cacheEntries();
  REQUIRE(entries.size() == 2);
  const std::string whole = contents(entries[0]), cut = whole.substr(0, whole.size() - 1);
  for (const std::string &damaged : {std::string(), cut, cut + "z", contents(entries[1])}) {
    std::ofstream(entries[0]) << damaged;
    CHECK(ran(jobs).size() == 1);
    CHECK(contents(entries[0]) == whole);
  }
}

TEST_CASE_METHOD(Sandbox, "a build goes on without a cache") {
  SECTION("that is turned off") { setenv("TILEC_CACHE_MEGABYTES", "0", 1); }
  SECTION("that cannot be written") { script("cache", ""); }
  CHECK(ran({{"a", "sm_90"}}) == "a");
  CHECK(ran({{"a", "sm_90"}}) == "a");
  CHECK_FALSE(fs::is_directory(root / "cache"));
}

TEST_CASE_METHOD(Sandbox, "the cache keeps to its size, and removes only its own files") {
  const auto large = [](const char *architecture) {
    return AssemblyJob{"head -c 400000 /dev/zero", architecture};
  };
  fs::create_directory(root / "cache");
  const std::string own = script("cache/notes", std::string(2 << 20, '#'));
  setenv("TILEC_CACHE_MEGABYTES", "1", 1);
  llvm::cantFail(assemble(tileiras, {large("a"), large("b"), large("c"), large("d")}));
  CHECK(cacheEntries().size() == 2);
  CHECK(fs::exists(own));
  setenv("TILEC_CACHE_MEGABYTES", "1G", 1);
  CHECK_THAT(failure(assemble(tileiras, large("a"))), Contains("whole number, but is `1G`"));
}

TEST_CASE_METHOD(Sandbox, "builds share an entry while others are killed writing it") {
  const Cache cache = llvm::cantFail(Cache::open());
  const std::string bytes(1 << 20, 'x');
  cache.store("key", bytes);
  for (int round = 0; round < 5; ++round) {
    std::array<pid_t, 2> writers{};
    for (pid_t &writer : writers) {
      writer = fork();
      REQUIRE(writer >= 0);
      while (writer == 0)
        cache.store("key", bytes);
    }
    for (int read = 0; read < 10; ++read)
      CHECK((cache.find("key") == bytes));
    for (const pid_t writer : writers) {
      kill(writer, SIGKILL);
      waitpid(writer, nullptr, 0);
    }
    CHECK((cache.find("key") == bytes));
  }
}

TEST_CASE_METHOD(Sandbox, "a build that is killed while it assembles leaves no entry") {
  // The cubin is half written when the first run kills its build.
  const AssemblyJob job = {
      R"(if mkdir "$SANDBOX/once"; then kill -KILL $PPID; else printf whole; fi)", "sm_90"};
  const pid_t build = fork();
  if (build == 0)
    _exit(llvm::errorToBool(assemble(tileiras, job).takeError()));
  int status = 0;
  waitpid(build, &status, 0);
  CHECK(WIFSIGNALED(status));
  CHECK(llvm::cantFail(assemble(tileiras, job)).front() == "\177ELFwhole");
}

TEST_CASE_METHOD(Sandbox, "the doctor explains a mismatched ptxas") {
  script("ptxas", "echo 'Cuda compilation tools, release 13.0, V13.0.88'");
  std::string report;
  llvm::raw_string_ostream stream(report);
  CHECK(runDoctor(
            tileiras, [](llvm::VersionTuple) { return "echo failed to compile >&2; exit 5"; },
            stream) == 1);
  CHECK_THAT(report, Contains("is release 13.0, but tileiras is 13.4") &&
                         Contains("failed to compile") && Contains("libnvvm.so.4 is not") &&
                         Contains("pip install"));
  CHECK(runDoctor(tileiras, [](llvm::VersionTuple) { return "true"; }, stream) == 0);
  CHECK(runDoctor("absent", [](llvm::VersionTuple) { return "true"; }, stream) == 1);
}

TEST_CASE_METHOD(Sandbox, "outputs are replaced together or not at all") {
  const std::string library = root / "tmp/lib.a";
  const std::string header = root / "tmp/lib.h";
  const auto write = [&](const Output &second) {
    return llvm::toString(writeOutputs({{library, "new"}, second}, {tileiras}));
  };
  llvm::cantFail(writeOutputs({{library, "old"}, {header, "header"}}, {}));
  fs::create_symlink(tileiras, root / "link");
  CHECK_THAT(write({root / "absent/lib.h", ""}), Contains("No such file"));
  CHECK_THAT(write({root / "link", ""}), Contains("it is the input"));
  CHECK_THAT(write({root / "tmp", ""}), Contains("it is a folder"));
  CHECK_THAT(write({root / "tmp/./lib.a", ""}), Contains("two outputs"));

  rlimit usual = {};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight = {100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string tooLarge = write({header, std::string(1000, 'x')});
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK_THAT(tooLarge, Contains("File too large"));
  CHECK(contents(library) == "old");
  CHECK(contents(header) == "header");
  CHECK(countFiles("tmp") == 2);

  fs::last_write_time(header, fs::last_write_time(header) - 1h);
  const auto stamp = fs::last_write_time(header);
  CHECK(write({header, "header", true}).empty());
  CHECK(contents(library) == "new");
  CHECK((fs::last_write_time(header) == stamp));
  CHECK(write({header, "changed", true}).empty());
  CHECK(contents(header) == "changed");
}

TEST_CASE_METHOD(Sandbox, "an output that is a link stays one") {
  fs::create_symlink(tileiras, root / "link");
  llvm::cantFail(writeOutputs({{root / "link", "through"}}, {}));
  CHECK(contents(tileiras) == "through");
}

TEST_CASE("a depfile escapes what Make and Ninja would misread") {
  CHECK(llvm::cantFail(formatDepfile({"my lib.a"}, {"a#b$c.tile", "d\\ é.tile"})) ==
        "my\\ lib.a: \\\n  a\\#b$$c.tile \\\n  d\\\\\\ é.tile\n");
  CHECK_THAT(failure(formatDepfile({"a"}, {"b\nc"})), Contains("line break"));
}

TEST_CASE("names that would break a header are reported") {
  using tilec::abi::Instance;
  const auto header = [](const std::string &stem, llvm::ArrayRef<Instance> instances) {
    return failure(tilec::host::writeHeader({stem, instances}));
  };
  CHECK_THAT(header("k", {{"new"}, {"new_"}}), Contains("would both be named `new_`"));
  CHECK_THAT(header("static", {{"cast"}}), Contains("`static_cast`, which is reserved"));
  CHECK_THAT(header("tilec", {{"last_error"}}), Contains("reserved"));
  Instance deep{"deep"};
  deep.parameters = {{.name = "x", .shape = std::vector<int64_t>(17, 1)}};
  CHECK_THAT(header("k", deep), Contains("`x` has 17 axes"));
}
