// Stages outputs in temporary files, and renames them once all are whole.
#include "driver/toolchain/outputs.h"

#include "driver/toolchain/interrupts.h"
#include "driver/toolchain/process.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <filesystem>
#include <unistd.h>

namespace tilec::toolchain {
namespace {

namespace fs = llvm::sys::fs;

struct Replacement {
  const Output *output;
  std::filesystem::path target; // with links followed, so that a link stays one
  std::string temporary;
};

llvm::Error cannotWrite(const Output &output, const llvm::Twine &reason) {
  return llvm::createStringError("cannot write `" + output.path + "`: " + reason);
}

bool isUnchanged(const Output &output) {
  auto earlier = llvm::MemoryBuffer::getFile(output.path);
  return earlier && (*earlier)->getBuffer() == output.bytes;
}

/// Standard output, a device or a pipe, which renaming would destroy.
bool isStream(const Output &output) {
  fs::file_status status;
  return output.path == "-" || (!fs::status(output.path, status) && fs::is_other(status));
}

llvm::Expected<std::vector<Replacement>> plan(llvm::ArrayRef<Output> outputs,
                                              llvm::ArrayRef<std::string> inputs) {
  std::vector<Replacement> replacements;
  llvm::StringSet<> targets;
  for (const Output &output : outputs) {
    if (isStream(output))
      continue;
    std::error_code error;
    std::filesystem::path target = std::filesystem::absolute(output.path, error);
    if (!error)
      target = std::filesystem::weakly_canonical(target, error);
    if (error)
      return cannotWrite(output, error.message());
    if (fs::is_directory(target.native()))
      return cannotWrite(output, "it is a folder");
    for (const std::string &input : inputs)
      if (fs::equivalent(input, target.native()))
        return cannotWrite(output, "it is the input `" + input + "`");
    if (!targets.insert(target.native()).second)
      return cannotWrite(output, "two outputs have that path");
    if (!output.keepIfUnchanged || !isUnchanged(output))
      replacements.push_back({&output, target});
  }
  return replacements;
}

std::error_code stage(Replacement &replacement) {
  // Not LLVM's unique files: they would fill in each `%` of the user's folder too.
  llvm::SmallString<32> leaf;
  fs::createUniquePath(".tilec-%%%%%%%%%%%%", leaf, /*MakeAbsolute=*/false);
  const std::string path = replacement.target.parent_path() / leaf.c_str();
  int descriptor = -1;
  if (std::error_code error = fs::openFileForWrite(path, descriptor, fs::CD_CreateNew, fs::OF_None,
                                                   replacement.output->isExecutable ? 0777 : 0666))
    return error;
  replacement.temporary = path;
  llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
  stream << replacement.output->bytes;
  stream.close();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

llvm::Error replaceAll(std::vector<Replacement> &replacements) {
  const DeferredInterrupts interrupts;
  const llvm::scope_exit removeTemporaries([&] {
    for (const Replacement &replacement : replacements)
      if (!replacement.temporary.empty())
        unlink(replacement.temporary.c_str());
  });
  for (Replacement &replacement : replacements)
    if (std::error_code error = stage(replacement))
      return cannotWrite(*replacement.output, error.message());
  for (Replacement &replacement : replacements) {
    if (std::error_code error = fs::rename(replacement.temporary, replacement.target.native()))
      return cannotWrite(*replacement.output, error.message());
    replacement.temporary.clear();
  }
  return llvm::Error::success();
}

std::string escapeForMake(llvm::StringRef path) {
  std::string text;
  size_t backslashes = 0; // just before this character
  for (char character : path) {
    if (character == ' ' || character == '\t')
      text.append(backslashes + 1, '\\');
    else if (character == '#' || character == ':')
      text += '\\';
    else if (character == '$')
      text += '$';
    text += character;
    backslashes = character == '\\' ? backslashes + 1 : 0;
  }
  return text;
}

} // namespace

llvm::Error writeOutputs(llvm::ArrayRef<Output> outputs, llvm::ArrayRef<std::string> inputs) {
  llvm::Expected<std::vector<Replacement>> replacements = plan(outputs, inputs);
  if (!replacements)
    return replacements.takeError();
  for (const Output &output : outputs)
    if (isStream(output))
      if (llvm::Error error = writeFile(output.path, output.bytes))
        return error;
  return replaceAll(*replacements);
}

llvm::Expected<std::string> formatDepfile(llvm::ArrayRef<std::string> targets,
                                          llvm::ArrayRef<std::string> inputs) {
  for (const std::string &path : llvm::concat<const std::string>(targets, inputs))
    if (path.find_first_of("\r\n") != std::string::npos)
      return llvm::createStringError("a depfile cannot name `" + path + "`: it has a line break");
  std::string text;
  for (const std::string &target : targets)
    text += (text.empty() ? "" : " ") + escapeForMake(target);
  text += ":";
  for (const std::string &input : inputs)
    text += " \\\n  " + escapeForMake(input);
  return text + "\n";
}

} // namespace tilec::toolchain
