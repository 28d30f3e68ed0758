// The runtime's archive is embedded in tilec, so linking needs no file of ours.
#include "driver/toolchain/linker.h"

#include "driver/toolchain/process.h"
#include "frontend/embedded.h"

#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Program.h"

TILEC_EMBEDDED_FILES(runtimeArchive)

namespace tilec::toolchain {

static llvm::StringRef runtimeArchive() { return embedded::runtimeArchive().front().bytes; }

static std::vector<std::string> objectNames(size_t count) {
  std::vector<std::string> names(count);
  for (auto [index, name] : llvm::enumerate(names))
    name = "kernels" + std::to_string(index) + ".o";
  return names;
}

llvm::Expected<std::string> linkStatic(llvm::ArrayRef<std::string> objects) {
  using llvm::object::Archive;
  std::vector<llvm::NewArchiveMember> members;
  const std::vector<std::string> names = objectNames(objects.size());
  for (auto [object, name] : llvm::zip(objects, names))
    members.emplace_back(llvm::MemoryBufferRef(object, name));
  // A program with two of these archives takes the runtime's members from the first alone.
  const auto runtime = llvm::cantFail(Archive::create({runtimeArchive(), "runtime"}));
  llvm::Error error = llvm::Error::success();
  for (const Archive::Child &child : runtime->children(error))
    members.emplace_back(llvm::cantFail(child.getMemoryBufferRef()));
  if (error)
    return error;
  auto archive = llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                            Archive::K_GNU, /*Deterministic=*/true, /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  return (*archive)->getBuffer().str();
}

llvm::Expected<std::string> findLinker() {
  if (auto path = llvm::sys::findProgramByName("cc"))
    return *path;
  return llvm::createStringError("`cc`, which links shared libraries, is not on PATH; install gcc "
                                 "or clang, or use `--emit static`");
}

llvm::Expected<std::string> linkShared(llvm::ArrayRef<std::string> objects) {
  llvm::Expected<std::string> linker = findLinker();
  if (!linker)
    return linker.takeError();
  const Workspace workspace;
  Command command = {*linker, "-shared", "-o", "library.so"};
  for (auto [object, name] : llvm::zip(objects, objectNames(objects.size()))) {
    if (llvm::Error error = workspace.write(name, object))
      return error;
    command.push_back(name);
  }
  if (llvm::Error error = workspace.write("runtime.a", runtimeArchive()))
    return error;
  // The CPU's worker threads outlive any call, so the library must never be unloaded.
  llvm::append_values(command, "runtime.a", "-pthread", "-ldl", "-lm",
                      "-Wl,-z,noexecstack,-z,defs,-z,nodelete,--gc-sections");
  llvm::Expected<std::string> printed = workspace.run(command);
  if (!printed)
    return printed.takeError();
  return workspace.read("library.so");
}

} // namespace tilec::toolchain
