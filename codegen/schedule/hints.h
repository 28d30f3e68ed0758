// What the assembler is told about a whole kernel.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>

namespace tilec::schedule {

inline constexpr llvm::StringLiteral warpsKey = "num_worker_warps_per_cta";
inline constexpr llvm::StringLiteral occupancyKey = "occupancy";
inline constexpr llvm::StringLiteral clusterKey = "num_cta_in_cga";
// These two go on each access that does not give its own.
inline constexpr llvm::StringLiteral tmaKey = "allow_tma";
inline constexpr llvm::StringLiteral latencyKey = "latency";

struct Key {
  llvm::StringRef name;
  int64_t least;
  int64_t most;
  bool isPowerOfTwo = false;
};

/// Null for a name that is none of those.
const Key *findKey(llvm::StringRef name);

/// By the keys of `optimization_hints`. What is absent is left to the assembler.
using Hints = std::map<llvm::StringRef, int64_t>;

/// As the source spells them: `optimization_hints = (sm_90 = (occupancy = 2))`.
std::string spell(const Hints &hints, llvm::StringRef architecture);

} // namespace tilec::schedule
