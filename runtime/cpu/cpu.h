// Runs a kernel that was compiled for the CPU.
#pragma once

#include "runtime/launcher.h"

namespace tilec::runtime {

/// What codegen/cpu defines for each entry. Only the runtime looks inside.
struct CpuKernel;

/// Memory that a kernel may reach through a pointer.
struct Buffer {
  const void *begin;
  int64_t bytes;
};

struct HostCall;

/// Runs a host function's body on the calling thread.
tilec_status runHostBody(const Signature &signature, const int64_t *values, const CpuKernel &body,
                         HostCall &call);

extern "C" {

/// Runs every block of the grid, and returns when all have ended. `values` holds the slots, then
/// the grid; of `signature`, only the name, the position and the slot count are read. A kernel
/// with the sanitizer may reach only `buffers`; any other kernel ignores them.
///
/// Fails with TILEC_BAD_GRID, TILEC_UNSUPPORTED_CPU or TILEC_OUT_OF_MEMORY before any block runs,
/// and with TILEC_FAILED_CHECK or TILEC_SANITIZER_FINDING once one has stopped.
tilec_status tilec_rt_run_on_cpu(const Signature *signature, const int64_t *values,
                                 const CpuKernel *kernel, const Buffer *buffers,
                                 int64_t bufferCount);
}

} // namespace tilec::runtime
