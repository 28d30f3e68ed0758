// An entry is one file: a checksum of its key and bytes, then the bytes. It appears by a rename.
#include "driver/toolchain/cache.h"

#include "driver/toolchain/process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace tilec::toolchain {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

/// LLVM prunes only files with this prefix, so the user's own files in the folder are safe.
static constexpr StringRef entryPrefix = "/llvmcache-";

llvm::Expected<Cache> Cache::open() {
  uint32_t megabytes = 512;
  const StringRef size = getenv("TILEC_CACHE_MEGABYTES");
  if (!size.empty() && size.getAsInteger(10, megabytes))
    return llvm::createStringError("TILEC_CACHE_MEGABYTES must be a whole number, but is `" + size +
                                   "`");
  Cache cache;
  if (megabytes == 0)
    return cache;
  cache.maxBytes = uint64_t{megabytes} << 20;
  cache.folder = StringRef(getenv("TILEC_CACHE_DIR"));
  if (llvm::SmallString<128> usual; cache.folder.empty() && llvm::sys::path::cache_directory(usual))
    cache.folder = (usual + "/tilec").str();
  return cache;
}

std::string Cache::key(llvm::ArrayRef<std::string> parts) {
  llvm::BLAKE3 hash;
  for (const std::string &part : parts) {
    hash.update(std::to_string(part.size()) + ":");
    hash.update(part);
  }
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

std::optional<std::string> Cache::find(StringRef name) const {
  if (folder.empty())
    return std::nullopt;
  // Read rather than mapped: a mapped file that shrinks would crash the reader.
  auto file = llvm::MemoryBuffer::getFileAsStream(folder + entryPrefix + name);
  if (!file)
    return std::nullopt;
  const auto [checksum, bytes] = (*file)->getBuffer().split('\n');
  return checksum == key({name.str(), bytes.str()}) ? std::optional(bytes.str()) : std::nullopt;
}

void Cache::store(StringRef name, StringRef bytes) const {
  if (folder.empty() || fs::create_directories(folder))
    return;
  // What a killed build leaves under this name is pruned like any entry.
  llvm::SmallString<32> suffix;
  fs::createUniquePath(".%%%%%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  const std::string path = (folder + entryPrefix + name).str();
  const std::string entry = key({name.str(), bytes.str()}) + "\n" + bytes.str();
  if (llvm::errorToBool(writeFile(path + suffix, entry)) || fs::rename(path + suffix, path))
    std::ignore = fs::remove(path + suffix);
}

void Cache::prune() const {
  llvm::pruneCache(folder, {.Interval = std::chrono::minutes(1),
                            .Expiration = std::chrono::days(30),
                            .MaxSizeBytes = maxBytes});
}

} // namespace tilec::toolchain
