#include "driver/check.h"

#include "driver/toolchain/outputs.h"
#include "frontend/fixes.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <thread>

namespace tilec::driver {

namespace {

namespace fs = llvm::sys::fs;

/// What each file held when it was read, or nothing if it could not be.
using Contents = std::map<std::string, std::optional<std::string>>;

std::optional<std::string> contentsOf(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path, false, false, /*IsVolatile=*/true);
  return buffer ? std::optional((*buffer)->getBuffer().str()) : std::nullopt;
}

llvm::Error replace(const std::string &path, const std::string &original, const std::string &text) {
  if (!fs::is_regular_file(path) || fs::access(path, fs::AccessMode::Write))
    return llvm::createStringError("cannot fix `" + path + "`: it is not a writable file");
  if (contentsOf(path) != original)
    return llvm::createStringError("cannot fix `" + path + "`: it changed while it was checked");
  llvm::ErrorOr<fs::perms> permissions = fs::getPermissions(path);
  if (llvm::Error error = toolchain::writeOutputs({{path, text}}, {}))
    return error;
  return llvm::errorCodeToError(permissions ? fs::setPermissions(path, *permissions)
                                            : permissions.getError());
}

/// One fix can reveal the next, so it goes round in memory, and writes each file once.
llvm::Error fix(const SourceOptions &options, const std::string &path) {
  constexpr unsigned maxRounds = 100;
  struct Progress {
    std::string original;
    unsigned count = 0;
  };
  llvm::StringMap<std::string> texts;
  std::map<std::string, Progress> changed;
  for (unsigned round = 0, applied = 1; applied; ++round) {
    if (round == maxRounds)
      return llvm::createStringError("cannot fix `" + path + "`: the fixes never come to an end");
    Session session(options);
    session.sources.unsaved = &texts;
    session.check(path);
    std::vector<Diagnostic> found = session.diagnostics.sorted();
    // What looks unused beside an error may be needed once that is mended.
    if (llvm::any_of(found, [](const Diagnostic &each) { return lintOf(each.kind).empty(); }))
      std::erase_if(found, [](const Diagnostic &each) { return !lintOf(each.kind).empty(); });
    applied = 0;
    for (const SourceFile *file : session.userFiles()) {
      FixedText fixed = applyFixes(*file, found);
      if (!fixed.count)
        continue;
      changed.try_emplace(file->path, file->text).first->second.count += fixed.count;
      texts[file->path] = std::move(fixed.text);
      applied += fixed.count;
    }
  }
  for (const auto &[name, progress] : changed) {
    if (llvm::Error error = replace(name, progress.original, texts[name]))
      return error;
    if (options.format != MessageFormat::Json)
      llvm::errs() << "fixed " << name << ": " << counted(progress.count, "change") << '\n';
  }
  return llvm::Error::success();
}

ExitStatus checkOnce(const SourceOptions &source, const CheckOptions &options, Contents &seen) {
  ExitStatus worst = Success;
  for (const std::string &path : options.files) {
    llvm::Error failure = options.fix ? fix(source, path) : llvm::Error::success();
    if (options.watch)
      seen[path] = contentsOf(path);
    Session session(source);
    session.check(path);
    worst = std::max(worst, session.finish(std::move(failure)));
    if (!options.watch)
      continue;
    for (const SourceFile *file : session.userFiles())
      seen[file->path] = file->text;
    for (const std::string &absent : session.sources.sought)
      seen.try_emplace(absent);
  }
  return worst;
}

} // namespace

ExitStatus check(const SourceOptions &source, const CheckOptions &options) {
  for (;;) {
    Contents seen;
    ExitStatus status = checkOnce(source, options, seen);
    if (!options.watch)
      return status;
    if (source.format != MessageFormat::Json)
      llvm::errs() << (status == Success ? "no errors" : "found errors")
                   << "; waiting for a change\n";
    // Comparing contents sees every way of saving, on every kind of file system.
    do
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    while (
        llvm::all_of(seen, [](const auto &file) { return contentsOf(file.first) == file.second; }));
  }
}

} // namespace tilec::driver
