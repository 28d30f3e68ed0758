// The runtime's archive is embedded in tilec, so linking needs no file of ours.
#include "driver/toolchain/linker.h"

#include "driver/toolchain/process.h"
#include "frontend/embedded.h"

#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Program.h"

TILEC_EMBEDDED_FILES(runtimeArchive)

namespace tilec::toolchain {

static llvm::StringRef runtimeArchive() { return embedded::runtimeArchive().front().bytes; }

llvm::Expected<std::string> linkStatic(llvm::StringRef launchers) {
  using llvm::object::Archive;
  std::vector<llvm::NewArchiveMember> members;
  members.emplace_back(llvm::MemoryBufferRef(launchers, "launchers.o"));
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

llvm::Expected<std::string> linkShared(llvm::StringRef launchers) {
  llvm::Expected<std::string> linker = findLinker();
  if (!linker)
    return linker.takeError();
  const Workspace workspace;
  if (llvm::Error error = workspace.write("launchers.o", launchers))
    return error;
  if (llvm::Error error = workspace.write("runtime.a", runtimeArchive()))
    return error;
  llvm::Expected<std::string> printed =
      workspace.run({*linker, "-shared", "-o", "library.so", "launchers.o", "runtime.a", "-pthread",
                     "-ldl", "-Wl,-z,noexecstack,-z,defs,--gc-sections"});
  if (!printed)
    return printed.takeError();
  return workspace.read("library.so");
}

} // namespace tilec::toolchain
