// Runs a `#[host]` or `#[test]` function, whose body is compiled as a CPU kernel of one block.
#pragma once

#include "runtime/cpu/cpu.h"

namespace tilec::runtime {

struct Block;

/// A launcher that takes each argument from the low bytes of a word.
using PackedLauncher = tilec_status(const uint64_t *arguments);

/// The kernel that one call in the source launches.
struct Callee {
  PackedLauncher *launcher;
  const Signature *signature;
  int64_t takesGrid;
};

struct HostFunction {
  const CpuKernel *body;
  const Callee *callees;
  /// A test reads and writes its tensors between launches, so it waits for each.
  int64_t isTest;
};

/// One running call.
struct HostCall {
  const HostFunction &function;
  tilec_stream stream;
  /// What launchers are given in place of `stream`.
  tilec_stream launcherStream = stream;
  Buffer *scratch = nullptr;
  int64_t scratchCount = 0;
  tilec_status status = TILEC_OK; // of the allocation or launch that stopped it
};

/// Releases the scratch memory, in the stream's order, whether or not the call succeeds.
tilec_status callHostFunction(const Signature &signature, const int64_t *values, HostCall &call);

extern "C" {

tilec_status tilec_rt_call_host(const Signature *signature, const int64_t *values,
                                const HostFunction *function, tilec_stream stream);

// A body calls these two, and stops if one gives anything but zero.

/// `words` holds the size in bytes, and whether to zero them. The address replaces the size.
int32_t tilec_rt_host_allocate(Block *block, int64_t *words);

/// `words` holds the callee's number, a grid if it takes one, and then its slots.
int32_t tilec_rt_host_launch(Block *block, int64_t *words);
}

} // namespace tilec::runtime
