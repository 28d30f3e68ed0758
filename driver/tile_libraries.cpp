// tileiras does not say which call it could not link, and often not even that a call is the cause.
// So after a failure it is run again, with fewer calls, until the first bad one is known.
#include "driver/tile_libraries.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace tilec::driver {
namespace {

namespace fs = llvm::sys::fs;
using toolchain::AssemblyError;
using toolchain::AssemblyJob;

/// tileiras runs in another folder, and refuses a library that it is given twice.
llvm::Expected<std::vector<std::string>> realPaths(ArrayRef<std::string> paths) {
  std::vector<std::string> distinct;
  for (const std::string &path : paths) {
    llvm::SmallString<128> real;
    if (std::error_code error = fs::real_path(path, real))
      return llvm::createFileError(path, error);
    if (!llvm::is_contained(distinct, real))
      distinct.emplace_back(real);
  }
  return distinct;
}

/// Reports the first call without which `job` would assemble, if there is one.
bool blameCall(Session &session, const Compilation &compilation, StringRef tileiras,
               StringRef symbol, AssemblyJob job) {
  const std::vector<ForeignCall> calls = compilation.foreignCalls(symbol);
  if (calls.empty())
    return false;
  job.debugInfo = toolchain::DebugInfo::None;
  std::string complaint;
  auto counts = llvm::seq_inclusive<size_t>(0, calls.size());
  auto firstBad = llvm::partition_point(counts, [&](size_t count) {
    const std::string bytecode = compilation.bytecodeWithFirstCalls(count, symbol);
    job.bytecode = bytecode;
    llvm::Error error = toolchain::assemble(tileiras, job, {.savesReproducer = false}).takeError();
    const bool assembles = !error;
    llvm::consumeError(llvm::handleErrors(
        std::move(error), [&](const AssemblyError &failure) { complaint = failure.text; }));
    return assembles;
  });
  if (firstBad == counts.begin() || firstBad == counts.end())
    return false;
  const ForeignCall &call = calls[*firstBad - 1];
  session.diagnostics
      .report(Diag::CannotBuild, call.span,
              "cannot link this call of `" + call.name + "` for " + job.architecture)
      .note(complaint)
      .help("a library given with `-l` must declare `" + call.name +
            "` with these types, and have code for these constants and this architecture");
  return true;
}

} // namespace

llvm::Expected<std::vector<std::string>>
assembleAndLink(Session &session, const Compilation &compilation, StringRef tileiras,
                ArrayRef<std::string> symbols, std::vector<AssemblyJob> jobs,
                toolchain::AssemblyOptions options) {
  llvm::Expected<std::vector<std::string>> libraries = realPaths(session.options.tileLibraries);
  if (!libraries)
    return libraries.takeError();
  for (auto [symbol, job] : llvm::zip_equal(symbols, jobs)) {
    const std::vector<ForeignCall> calls = compilation.foreignCalls(symbol);
    if (calls.empty())
      continue;
    if (libraries->empty()) {
      session.diagnostics
          .report(Diag::CannotBuild, calls.front().span,
                  "`" + calls.front().name + "` is foreign, but no tile library was given")
          .help("name the library that has it with `-l FILE.tilelib`");
      return llvm::make_error<AlreadyReported>();
    }
    job.libraries = *libraries;
  }

  llvm::Expected<std::vector<std::string>> cubins = toolchain::assemble(tileiras, jobs, options);
  if (cubins)
    return cubins;
  return llvm::handleErrors(
      cubins.takeError(), [&](std::unique_ptr<AssemblyError> failure) -> llvm::Error {
        if (!blameCall(session, compilation, tileiras, symbols[failure->job], jobs[failure->job]))
          return {std::move(failure)};
        if (!failure->reproducer.empty()) // the mistake is not one to show NVIDIA
          std::ignore = fs::remove_directories(llvm::sys::path::parent_path(failure->reproducer));
        return llvm::make_error<AlreadyReported>();
      });
}

} // namespace tilec::driver
