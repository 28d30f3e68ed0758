// Compiles the dialect's text for the CPU, and runs its entries.
#pragma once

#include "runtime/tilec.h"

#include "llvm/ADT/ArrayRef.h"

#include <memory>
#include <string>
#include <vector>

namespace llvm::orc {
class LLJIT;
}

namespace tilec::test {

class Program {
public:
  enum class Mode : uint8_t { Native, Portable, Sanitized };

  struct Entry {
    std::string name;
    int64_t blocks; // its `blocks` attribute, or one
  };

  /// `text` is a module's body. Errors go to standard error, and leave no entries.
  explicit Program(const std::string &text, Mode mode = Mode::Native,
                   const std::string &path = "text");
  ~Program();

  tilec_status run(const std::string &entry, llvm::ArrayRef<const void *> pointers,
                   tilec_grid grid = {1, 1, 1}) const;

  std::vector<Entry> entries;

private:
  std::unique_ptr<llvm::orc::LLJIT> jit;
};

} // namespace tilec::test
