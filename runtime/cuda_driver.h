// The part of NVIDIA's driver that tilec calls, opened on first use so that programs start without
// it.
#pragma once

#include "runtime/tilec.h"

namespace tilec::runtime {

using CudaResult = int; // zero is success
using CudaContext = struct CUctx_st *;
using CudaModule = struct CUmod_st *;
using CudaFunction = struct CUfunc_st *;
using CudaEvent = struct CUevent_st *;
using CudaPool = struct CUmemPoolHandle_st *;

struct CudaLaunchAttribute {
  int id;
  alignas(8) int value[16];
};

struct CudaLaunchConfig {
  unsigned grid[3];
  unsigned block[3];
  unsigned sharedBytes;
  tilec_stream stream;
  const CudaLaunchAttribute *attributes;
  unsigned attributeCount;
};

struct CudaPoolProperties {
  int allocationType = 1; // pinned
  int handleTypes = 0;
  int locationType = 1; // a device
  int device = 0;
  uint64_t unused[9] = {};
};

// FUNCTION(exported name, parameters...)
#define TILEC_CUDA_FUNCTIONS(FUNCTION)                                                             \
  FUNCTION(cuInit, unsigned flags)                                                                 \
  FUNCTION(cuDriverGetVersion, int *version)                                                       \
  FUNCTION(cuGetErrorName, CudaResult error, const char **name)                                    \
  FUNCTION(cuGetErrorString, CudaResult error, const char **text)                                  \
  FUNCTION(cuDeviceGetCount, int *count)                                                           \
  FUNCTION(cuDeviceGet, int *device, int ordinal)                                                  \
  FUNCTION(cuDeviceGetName, char *name, int length, int device)                                    \
  FUNCTION(cuDeviceGetAttribute, int *value, int attribute, int device)                            \
  FUNCTION(cuDevicePrimaryCtxRetain, CudaContext *context, int device)                             \
  FUNCTION(cuCtxGetCurrent, CudaContext *context)                                                  \
  FUNCTION(cuCtxSetCurrent, CudaContext context)                                                   \
  FUNCTION(cuCtxPushCurrent_v2, CudaContext context)                                               \
  FUNCTION(cuCtxPopCurrent_v2, CudaContext *context)                                               \
  FUNCTION(cuCtxGetDevice, int *device)                                                            \
  FUNCTION(cuCtxGetId, CudaContext context, unsigned long long *id)                                \
  FUNCTION(cuCtxSynchronize, void)                                                                 \
  FUNCTION(cuMemAlloc_v2, void **address, size_t bytes)                                            \
  FUNCTION(cuMemFree_v2, void *address)                                                            \
  FUNCTION(cuMemAllocManaged, void **address, size_t bytes, unsigned flags)                        \
  FUNCTION(cuMemPoolCreate, CudaPool *pool, const CudaPoolProperties *properties)                  \
  FUNCTION(cuMemPoolSetAttribute, CudaPool pool, int attribute, const void *value)                 \
  FUNCTION(cuMemAllocFromPoolAsync, void **address, size_t bytes, CudaPool pool,                   \
           tilec_stream stream)                                                                    \
  FUNCTION(cuMemFreeAsync, void *address, tilec_stream stream)                                     \
  FUNCTION(cuMemsetD8Async, void *address, unsigned char value, size_t bytes, tilec_stream stream) \
  FUNCTION(cuMemcpyHtoD_v2, void *to, const void *from, size_t bytes)                              \
  FUNCTION(cuMemcpyDtoH_v2, void *to, const void *from, size_t bytes)                              \
  FUNCTION(cuEventCreate, CudaEvent *event, unsigned flags)                                        \
  FUNCTION(cuEventDestroy_v2, CudaEvent event)                                                     \
  FUNCTION(cuEventRecord, CudaEvent event, tilec_stream stream)                                    \
  FUNCTION(cuEventElapsedTime_v2, float *milliseconds, CudaEvent start, CudaEvent end)             \
  FUNCTION(cuPointerGetAttributes, unsigned count, const int *attributes, void **values,           \
           int64_t address)                                                                        \
  FUNCTION(cuStreamIsCapturing, tilec_stream stream, int *status)                                  \
  FUNCTION(cuStreamGetCtx, tilec_stream stream, CudaContext *context)                              \
  FUNCTION(cuThreadExchangeStreamCaptureMode, int *mode)                                           \
  FUNCTION(cuModuleLoadData, CudaModule *module, const void *image)                                \
  FUNCTION(cuModuleUnload, CudaModule module)                                                      \
  FUNCTION(cuModuleGetFunction, CudaFunction *function, CudaModule module, const char *name)       \
  FUNCTION(cuLaunchKernelEx, const CudaLaunchConfig *config, CudaFunction function,                \
           void **parameters, void **extra)                                                        \
  FUNCTION(cuLaunchKernel, CudaFunction function, unsigned gridX, unsigned gridY, unsigned gridZ,  \
           unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,                \
           tilec_stream stream, void **parameters, void **extra)

struct CudaDriver {
#define TILEC_DECLARE(name, ...) CudaResult (*name)(__VA_ARGS__);
  TILEC_CUDA_FUNCTIONS(TILEC_DECLARE)
#undef TILEC_DECLARE
  int version; // 13000 for CUDA 13.0
};

/// Usable once `openCudaDriver` has succeeded.
extern CudaDriver cuda;

/// Succeeds if there is a driver that is new enough, and a GPU. A failure is tried again next time.
tilec_status openCudaDriver();

/// Words a driver's error as "`action` failed: ...".
[[gnu::cold]] tilec_status cudaFailure(CudaResult result, const char *action);

inline tilec_status check(CudaResult result, const char *action) {
  return result == 0 ? TILEC_OK : cudaFailure(result, action);
}

/// Makes the first GPU's primary context current, as the CUDA runtime does in a new thread.
[[gnu::cold]] CudaResult usePrimaryContext(CudaContext &context);

struct Gpu {
  char name[128];
  char architecture[32]; // `sm_90`
};

tilec_status describeGpu(int device, Gpu &gpu);

} // namespace tilec::runtime
