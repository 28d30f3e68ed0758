// What compiled launchers call, and the tables that they pass. Every field takes eight bytes, so
// that codegen/host can write a table as a row of pointers and integers.
//
// A launcher keeps one array of 64-bit `values`: a value for each slot of the kernel, then the
// grid. A narrower slot is its value's low bytes.
#pragma once

#include "runtime/tilec.h"

namespace tilec::runtime {

inline constexpr int64_t maxRank = 16;

/// A tensor or pointer parameter. Its address is in `values[slot]`; a tensor's extents and strides
/// follow.
struct Parameter {
  static constexpr int64_t pointer = -1; // as a rank

  const char *name;
  const char *position;
  int64_t type;
  int64_t rank;
  int64_t isMutable;
  int64_t slot;
};

struct Signature {
  const char *name;
  const char *position;
  const Parameter *parameters;
  int64_t parameterCount;
  int64_t slotCount;
  int64_t isDependent; // it may start before the kernel ahead of it has ended
};

struct Operand {
  const char *name;
  int64_t slot;
  int64_t isAddress;
};

/// What to say when a condition fails.
struct Refusal {
  int64_t status;
  const char *text;
  const char *position;
  const Operand *operands;
  int64_t operandCount;
};

struct Cubin {
  const char *architecture;
  const void *bytes;
};

struct LoadedKernel;
struct CpuKernel;
struct Buffer;

struct Kernel {
  const char *symbol;
  const Cubin *cubins;
  int64_t cubinCount;
  LoadedKernel *loaded; // starts null; one entry for each context that has launched it
  const CpuKernel *cpu; // null without `--arch cpu`
  /// `tilec_rt_run_on_cpu`, which a library without CPU code thus need not link.
  tilec_status (*runOnCpu)(const Signature *, const int64_t *, const CpuKernel *, const Buffer *,
                           int64_t);
};

extern "C" {

/// Checks the tensors and pointers. On entry each one's slot holds what the caller passed; on
/// success a tensor's slots hold its address, extents and strides.
tilec_status tilec_rt_read_arguments(const Signature *signature, int64_t *values);

/// Checks a grid that the caller passed, and copies it behind the slots.
tilec_status tilec_rt_read_grid(const Signature *signature, int64_t *values,
                                const tilec_grid *grid);

tilec_status tilec_rt_refuse(const Signature *signature, const int64_t *values,
                             const Refusal *refusal);

/// Checks the grid against the GPU's limits, which hold on the CPU too, and launches.
tilec_status tilec_rt_launch(const Signature *signature, int64_t *values, Kernel *kernel,
                             tilec_stream stream);
}

} // namespace tilec::runtime
