// Keeps what NVIDIA's tools answered, so that a later build need not ask again.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>

namespace tilec::toolchain {

/// A folder that any number of builds may share. An entry that is damaged, or that cannot be read
/// or written, is only a miss.
class Cache {
public:
  /// The one that TILEC_CACHE_DIR and TILEC_CACHE_MEGABYTES describe.
  static llvm::Expected<Cache> open();

  /// A name for the entry that depends on `parts` and on nothing else.
  static std::string key(llvm::ArrayRef<std::string> parts);

  std::optional<std::string> find(llvm::StringRef key) const;
  void store(llvm::StringRef key, llvm::StringRef bytes) const;

  /// Removes the entries read longest ago until the rest fit. It looks at most once a minute.
  void prune() const;

private:
  std::string folder; // empty if nothing is kept
  uint64_t maxBytes = 0;
};

} // namespace tilec::toolchain
