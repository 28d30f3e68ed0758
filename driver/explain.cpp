#include "driver/explain.h"

#include "frontend/embedded.h"

TILEC_EMBEDDED_FILES(explanations);

namespace tilec::driver {

ExitStatus explain(StringRef name) {
  SmallVector<StringRef> sections;
  StringRef(embedded::explanations().front().bytes).split(sections, "\n## ");
  for (StringRef section : llvm::drop_begin(sections)) {
    StringRef heading = section.split('\n').first;
    if (heading.split(':').first.equals_insensitive(name) ||
        heading.ends_with(("(`" + name + "`)").str())) {
      llvm::outs() << section.rtrim() << '\n';
      return Success;
    }
  }
  llvm::errs() << "error: `" << name
               << "` is not one of tilec's codes, which look like E0301 and W0001\n";
  return UsageError;
}

} // namespace tilec::driver
