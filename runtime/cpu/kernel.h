// What compiled CPU kernels are given, and what they call. Every field of a table takes eight
// bytes, as in runtime/launcher.h.
#pragma once

#include "runtime/cpu/cpu.h"

namespace tilec::runtime {

class Sanitizer;
struct Site;

/// One running tile block.
struct Block {
  int32_t id[3];
  int32_t grid[3];
  /// Set once any block of the launch has failed, so that none waits for it for ever.
  const bool *isStopping;
  Sanitizer *sanitizer;
  HostCall *host; // null in a kernel

  // Why it stopped early, if it did.
  const Site *failure;
  int64_t failedElement;
};

struct CpuKernel {
  void (*run)(const int64_t *values, Block *block, void *scratch);
  int64_t scratchBytes;
  int64_t work;          // roughly, the elements that one block handles
  int64_t needsLevel3;   // of x86-64
  int64_t sanitizedBits; // the narrowest element that it accesses; zero without the sanitizer
  const Buffer *globals;
  int64_t globalCount;
};

inline constexpr int64_t scratchAlignment = 64;

/// A tile's sides, to turn an element's number into its index.
struct Shape {
  const int64_t *sides;
  int64_t rank;
};

/// An op that may stop a block.
struct Site {
  int64_t status;
  const char *text;
  const char *position;
  Shape shape;
};

/// A memory op, as the sanitizer sees it.
struct Access {
  enum Flag : uint8_t {
    Reads = 1,
    Writes = 2,
    Atomic = 4,
    AcrossBlocks = 8, // its scope is wider than a block
    Acquires = 16,
    Releases = 32,
  };

  const Site *site;
  int64_t flags;
  int64_t elementBits;
};

/// Literal text, then a tile unless `conversion` is null.
struct PrintPiece {
  enum Kind : uint8_t { Integer, Character, Float };

  const char *text;
  const char *conversion; // for printf, of a `long long`, an `int` or a `double`
  int64_t kind;
  Shape shape;
};

enum class RoundedOperation : uint8_t { Add, Subtract, Multiply, Divide, SquareRoot, Fma };
enum class Direction : uint8_t { Zero, Down, Up };

/// Stands for all the accesses that are ordered before it. Zero stands for none.
using Token = uint32_t;

extern "C" {

/// Records why the block stops. The kernel then returns.
void tilec_rt_cpu_fail(Block *block, const Site *site, int64_t element);

/// `elements` holds each piece's tile in turn, eight bytes to an element.
void tilec_rt_cpu_print(const PrintPiece *pieces, int64_t count, const int64_t *elements);

/// Takes a `RoundedOperation` and a `Direction`.
double tilec_rt_cpu_round(int32_t operation, int32_t direction, double a, double b, double c);

/// Within Tile IR's bound of one unit in the last place, which libm's `tanh` is not.
double tilec_rt_cpu_tanh(double x);

// Only kernels with the sanitizer call the rest.

void tilec_rt_cpu_allocate(Block *block, const void *begin, int64_t bytes);
Token tilec_rt_cpu_join(Block *block, Token first, Token second);
void tilec_rt_cpu_begin_access(Block *block, const Access *access, Token token);
/// Comes before the access to each element, which starts `bit` bits into `address`. Gives zero
/// if the block must fail.
int32_t tilec_rt_cpu_touch(Block *block, uint64_t address, int64_t bit);
Token tilec_rt_cpu_end_access(Block *block);
}

} // namespace tilec::runtime
