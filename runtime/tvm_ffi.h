// Calls a launcher with the arguments of TVM-FFI's C interface, by which Python reaches a library.
#pragma once

#include "runtime/host_function.h"

namespace tilec::runtime {

/// A parameter of any kind, as the source declares it.
struct FfiParameter {
  enum Kind : int64_t { Scalar, Pointer, Tensor };

  const char *name;
  Kind kind;
  int64_t type;
};

struct FfiFunction {
  Callee callee;
  const FfiParameter *parameters;
  int64_t parameterCount;
  int64_t hasGpuCode; // decides where a call with no tensor runs
};

struct FfiValue;

/// Returns 0, or -1 after raising an error with TVM-FFI.
extern "C" int32_t tilec_rt_call_from_ffi(const FfiFunction *function, const FfiValue *arguments,
                                          int32_t count);

} // namespace tilec::runtime
