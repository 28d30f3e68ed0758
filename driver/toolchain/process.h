// Runs other programs so that nothing of them outlives the call: no file and no process.
#pragma once

#include "driver/toolchain/interrupts.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace tilec::toolchain {

using Command = std::vector<std::string>; // the program's path, then its arguments

struct CommandFailure {
  size_t index;
  std::string text; // "ptxas exited with status 1", then what it printed
};

/// A temporary folder in which commands run. It is removed with the object, on Ctrl-C too.
class Workspace {
public:
  static constexpr std::chrono::seconds usualTimeLimit{120};

  Workspace();
  ~Workspace();

  llvm::Error write(llvm::StringRef name, llvm::StringRef bytes) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;

  /// Runs `parallelism` commands at a time, until all are done or one fails.
  std::optional<CommandFailure> runAll(llvm::ArrayRef<Command> commands, unsigned parallelism,
                                       std::chrono::seconds timeLimit) const;

  /// Returns what the command wrote to standard output.
  llvm::Expected<std::string> run(const Command &command) const;

private:
  std::string path(llvm::StringRef name) const;

  DeferredInterrupts interrupts; // first, so that it is destroyed last
  std::string folder;
  std::error_code creationError;
};

/// Creates a private folder named after `prefix` among the temporary files.
std::error_code createTemporaryFolder(llvm::StringRef prefix, std::string &folder);

llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef bytes);

} // namespace tilec::toolchain
