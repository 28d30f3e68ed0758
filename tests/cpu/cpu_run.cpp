// tilec-cpu-run: runs each entry of a file of IR in turn, and says how it ended. The entries take
// no parameters; their memory is the module's globals.
#include "tests/cpu/program.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <cstdio>

namespace cl = llvm::cl;
using tilec::test::Program;

static cl::opt<std::string> path(cl::Positional, cl::desc("input"), cl::init("-"));
static cl::opt<Program::Mode>
    mode(cl::values(clEnumValN(Program::Mode::Portable, "portable", "compile as for a library"),
                    clEnumValN(Program::Mode::Sanitized, "sanitize", "use the sanitizer")));

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv);
  const auto text =
      llvm::ExitOnError()(llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path)));
  const Program program(text->getBuffer().str(), mode, path);
  for (const Program::Entry &entry : program.entries) {
    const tilec_status status = program.run(entry.name, {}, {entry.blocks, 1, 1});
    if (status == TILEC_OK)
      printf("%s: ok\n", entry.name.c_str());
    else
      printf("%s: status %d: %s\n", entry.name.c_str(), status, tilec_last_error());
  }
  return program.entries.empty() ? 1 : 0;
}
