// The model is a ladder of candidates, from the fastest that may fit to the roomiest.
#include "codegen/schedule/model.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilec::schedule {

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;

namespace {

constexpr int64_t warpThreads = 32;
constexpr int64_t multiprocessorRegisters = 65536;
/// A spill no larger has cost nothing. An assertion's message takes stack of its own.
constexpr int64_t harmlessStackBytes = 40, assertionStackBytes = 32;
/// With fewer warps on a multiprocessor, nothing runs while a load is on its way.
constexpr int64_t starvedBelowWarps = 16;
constexpr size_t mostAttempts = 3;

struct Architecture {
  StringRef name;
  int64_t sharedKiB; // of a multiprocessor
  /// The rules were measured on it. Elsewhere they only mend what a cubin shows to be wrong.
  bool isTimed = false;
};

constexpr Architecture architectures[] = {{"sm_80", 164},  {"sm_86", 100},  {"sm_87", 164},
                                          {"sm_88", 100},  {"sm_89", 100},  {"sm_90", 228, true},
                                          {"sm_100", 228}, {"sm_103", 228}, {"sm_107", 228},
                                          {"sm_110", 228}, {"sm_120", 100}, {"sm_121", 100}};

/// A thread's share of a tile, in registers, as measured on sm_90.
namespace share {
/// Each warp pays for a reduction's shuffles and barrier, so few warps are best.
constexpr int64_t combining = 32;

/// For the rest. A masked or narrow load waits for the one before, so those take yet more warps.
constexpr int64_t streaming = 8;
/// Accumulators, beside operands in shared memory and beside operands that pass through registers.
constexpr int64_t productWithTma = 160;
constexpr int64_t productWithoutTma = 64;
/// More would spill; with fewer, the loads are the limit, and a deeper pipeline is worth more.
constexpr int64_t productInThreeBlocks = 64;
} // namespace share

/// A warp group multiplies 64 rows at a time.
constexpr int64_t groupWarps = 4, groupThreads = groupWarps * warpThreads, groupRows = 64;
/// Of each load in a loop, whose iterations wait for one another.
constexpr int64_t loopBytesPerThread = 8;
constexpr int64_t largestBlockProduct = int64_t(128) * 256;
/// For less than this, setting up a transfer takes longer than the transfer.
constexpr int64_t smallestTmaBytes = 4096;
/// It holds a thread to 64 registers or fewer.
constexpr int64_t streamingOccupancy = 8;

const Architecture &find(StringRef name) {
  const auto *found = llvm::find_if(architectures, [&](auto &each) { return each.name == name; });
  if (found == std::end(architectures))
    llvm::report_fatal_error("the scheduler does not know " + name);
  return *found;
}

int64_t warpsFor(int64_t registers, int64_t share, int64_t least, int64_t most) {
  return std::clamp<int64_t>(llvm::bit_ceil(uint64_t(registers / (share * warpThreads))), least,
                             most);
}

using Ladder = std::vector<Candidate>;

/// Without `mma`, speed comes from many blocks at once, and TMA's buffers and warps get in the way.
Ladder streamingLadder(const Profile &profile) {
  // What is carried stays live beside the largest tile; a row of running sums is too small to
  // count.
  const int64_t live =
      profile.largestTile + (profile.carried < profile.largestTile ? 0 : profile.carried);
  int64_t warps = warpsFor(live, share::combining, 1, 16);
  StringRef kind = "reduces";
  if (!profile.isAligned) {
    warps = warpsFor(live, share::streaming, 1, 16);
    kind = "has narrow accesses to";
  } else if (profile.bytesPerIteration > 0 && !profile.combinesInLoop) {
    warps = std::max(warps, warpsFor(profile.largestLoadBytes, loopBytesPerThread, 1, 8));
    kind = "loops over";
  } else if (!profile.combines) {
    warps = std::max(warps, warpsFor(live, share::streaming, 1, profile.isMasked ? 8 : 4));
    kind = profile.isMasked ? "has masked accesses to" : "maps";
  }
  Ladder ladder = {{{{warpsKey, warps}, {occupancyKey, streamingOccupancy}, {tmaKey, false}},
                    formatv("it has no `mma`, and {0} tiles that fill {1} registers", kind, live)}};
  // With no barrier or branch to wait at, a thread is better off with all its loads in flight.
  if (profile.isAligned && !profile.isMasked && !profile.combines && profile.bytesPerIteration == 0)
    ladder.front().hints.erase(occupancyKey);
  if (warps < 16)
    ladder.push_back({{{warpsKey, 2 * warps}, {occupancyKey, streamingOccupancy}, {tmaKey, false}},
                      "more warps each hold less"});
  ladder.push_back(
      {{{warpsKey, 2 * warps}, {tmaKey, false}}, "fewer blocks at once leave each more registers"});
  return ladder;
}

/// The operands pass through registers, in every warp.
Ladder directProductLadder(const Profile &profile, int64_t leastWarps, StringRef why) {
  const int64_t warps = warpsFor(profile.accumulators, share::productWithoutTma, leastWarps, 16);
  Ladder ladder = {
      {{{warpsKey, warps}, {tmaKey, false}},
       formatv("{0}, and its accumulators fill {1} registers", why, profile.accumulators)}};
  if (warps < 16)
    ladder.push_back({{{warpsKey, 2 * warps}, {tmaKey, false}}, "more warps each hold less"});
  return ladder;
}

/// Two warp groups keep the tensor cores busy, be they of one block or of two.
Ladder productLadder(const Profile &profile, const Architecture &architecture) {
  if (!profile.isAligned)
    return directProductLadder(profile, groupWarps, "its loads cannot use TMA");
  if (!profile.usesTensorCores)
    return directProductLadder(profile, groupWarps, "its products miss the tensor cores");
  if (profile.productRows < groupRows && profile.largestLoadBytes < smallestTmaBytes)
    return directProductLadder(profile, 1, "its tiles are too small for TMA");

  const int64_t perThread = profile.accumulators / groupThreads;
  const auto fit = [&](int64_t blocks, int64_t stages) {
    return blocks * stages * profile.bytesPerIteration <= architecture.sharedKiB * 1024;
  };
  const auto because = [&](StringRef what) {
    return formatv("its accumulators fill {0} registers, {1}", profile.accumulators, what).str();
  };
  Ladder ladder;
  if (perThread == share::productInThreeBlocks && fit(3, 2))
    ladder.push_back({{{occupancyKey, 3}}, because("so three blocks fit")});
  // While one block reduces the other multiplies, so neither needs a pipeline of its own.
  if (perThread <= share::productWithTma && fit(2, profile.combines ? 1 : 2))
    ladder.push_back({{{occupancyKey, 2}}, because("so two blocks fit")});
  if (perThread <= share::productWithTma)
    ladder.push_back({{{occupancyKey, 1}}, because("which one warp group holds")});
  if ((perThread <= 2 * share::productWithTma && profile.productElements <= largestBlockProduct) ||
      profile.combines) {
    ladder.push_back({{{warpsKey, 2 * groupWarps}}, because("which takes two warp groups")});
    if (profile.combines)
      ladder.back().hints[latencyKey] = 4;
  }
  // A reduction across a cluster is slower than any spill.
  if (!profile.combines)
    ladder.push_back({{{warpsKey, 2 * groupWarps}, {clusterKey, 2}},
                      because("which takes two blocks of two warp groups")});
  return ladder;
}

Ladder ladderFor(const Profile &profile, const Architecture &architecture) {
  if (!profile.given.empty())
    return {{profile.given, "they were given"}};
  if (profile.callsOut)
    return {{{}, "foreign code may count on the assembler's defaults"}};
  Ladder ladder;
  if (!architecture.isTimed)
    ladder.push_back({{}, formatv("the model has not been timed on {0}", architecture.name)});
  if (profile.accumulators == 0)
    llvm::append_range(ladder, streamingLadder(profile));
  else if (architecture.isTimed)
    ladder = productLadder(profile, architecture);
  else
    ladder.push_back({{{warpsKey, 2 * groupWarps}}, "more warps each hold less"});
  for (Candidate &candidate : ladder)
    if (auto warps = candidate.hints.find(warpsKey);
        warps != candidate.hints.end() && !profile.takesAnyWarps)
      warps->second = std::clamp<int64_t>(warps->second, 4, 8);
  return ladder;
}

/// Compared in order, and less is better.
struct Flaws {
  bool failed = false;
  int64_t spilledBytes = 0;
  int64_t missingWarps = 0;

  auto operator<=>(const Flaws &) const = default;
};

Flaws flawsOf(const Attempt &attempt, const Profile &profile, const Architecture &architecture) {
  Flaws flaws{!attempt.isAssembled};
  if (!attempt.resources)
    return flaws;
  const Resources &used = *attempt.resources;
  if (!profile.needsStack &&
      used.stackBytes > harmlessStackBytes + (profile.asserts ? assertionStackBytes : 0))
    flaws.spilledBytes = used.stackBytes;
  const int64_t blocks =
      std::min(multiprocessorRegisters / (used.threads * used.registers),
               architecture.sharedKiB * 1024 / std::max<int64_t>(used.sharedBytes, 1));
  // A product hides its loads in a pipeline instead; and if the occupancy was set, this is the most
  // that the assembler could give.
  if (profile.accumulators == 0 && !attempt.candidate.hints.contains(occupancyKey))
    flaws.missingWarps =
        std::max<int64_t>(starvedBelowWarps - blocks * used.threads / warpThreads, 0);
  return flaws;
}

} // namespace

Candidate firstCandidate(const Profile &profile, StringRef architecture) {
  return ladderFor(profile, find(architecture)).front();
}

std::optional<Candidate> nextCandidate(const Profile &profile, StringRef architecture,
                                       ArrayRef<Attempt> attempts) {
  const Architecture &target = find(architecture);
  const Flaws flaws = flawsOf(attempts.back(), profile, target);
  const auto isNew = [&](const Hints &hints) {
    return llvm::none_of(attempts, [&](auto &each) { return each.candidate.hints == hints; });
  };
  if (flaws == Flaws() || !profile.given.empty())
    return std::nullopt;
  if (flaws.failed) {
    if (llvm::any_of(attempts, [](auto &each) { return each.isAssembled; }) || !isNew({}))
      return std::nullopt;
    return Candidate{{}, "the assembler failed with hints"};
  }
  if (attempts.size() < mostAttempts)
    for (Candidate &candidate : ladderFor(profile, target))
      if (isNew(candidate.hints)) {
        candidate.reason = formatv("the one before {0}; {1}",
                                   flaws.spilledBytes ? "spilled" : "starved the multiprocessor",
                                   candidate.reason);
        return candidate;
      }
  return std::nullopt;
}

size_t bestAttempt(const Profile &profile, StringRef architecture, ArrayRef<Attempt> attempts) {
  const Architecture &target = find(architecture);
  return std::ranges::min_element(attempts, {},
                                  [&](auto &each) { return flawsOf(each, profile, target); }) -
         attempts.begin();
}

} // namespace tilec::schedule
