// Chooses a variant's hints from what it computes, and judges them by what its cubin uses.
#pragma once

#include "codegen/schedule/hints.h"

#include "llvm/ADT/ArrayRef.h"

#include <optional>

namespace tilec::schedule {

/// All that the model knows of a variant. Tiles are measured in the 32-bit registers that they
/// fill.
struct Profile {
  int64_t largestTile = 1;
  int64_t carried = 0;      // round a loop
  int64_t accumulators = 0; // of the products of one block of code; zero without `mma`
  int64_t productRows = 0;
  int64_t productElements = 0;
  int64_t largestLoadBytes = 0;
  int64_t bytesPerIteration = 0; // that a loop loads
  bool usesTensorCores = false;
  bool combines = false;       // it has a reduction or a scan
  bool combinesInLoop = false; // across warps
  bool isAligned = false;      // most of what it loads suits TMA and 16-byte accesses
  bool isMasked = false;       // a tile may cross its tensor's edge
  bool asserts = false;
  bool needsStack = false;   // for something other than spills
  bool callsOut = false;     // to code that may count on the number of threads
  bool takesAnyWarps = true; // before Tile IR 13.5 there are four or eight
  /// The user's hints for the architecture.
  Hints given;
};

/// What one block takes of a multiprocessor.
struct Resources {
  int64_t threads = 0;
  int64_t registers = 0;  // of each thread
  int64_t stackBytes = 0; // of each thread
  int64_t sharedBytes = 0;
};

struct Candidate {
  Hints hints;
  std::string reason; // a clause that can follow "because"
};

struct Attempt {
  Candidate candidate;
  bool isAssembled = false;
  std::optional<Resources> resources;
};

Candidate firstCandidate(const Profile &profile, llvm::StringRef architecture);

/// Another, if the last attempt failed, spills or starves the multiprocessor.
std::optional<Candidate> nextCandidate(const Profile &profile, llvm::StringRef architecture,
                                       llvm::ArrayRef<Attempt> attempts);

/// The index of the attempt to keep.
size_t bestAttempt(const Profile &profile, llvm::StringRef architecture,
                   llvm::ArrayRef<Attempt> attempts);

} // namespace tilec::schedule
