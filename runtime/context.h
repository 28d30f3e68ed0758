// Makes the context of a stream current for a while.
#pragma once

#include "runtime/cuda_driver.h"

#include <pthread.h>

namespace tilec::runtime {

class StreamContext {
public:
  StreamContext() = default;
  StreamContext(const StreamContext &) = delete;
  ~StreamContext() {
    if (isPushed)
      cuda.cuCtxPopCurrent_v2(&context);
  }

  /// Opens the driver if need be.
  tilec_status enter(tilec_stream stream) {
    CudaContext current = nullptr;
    if (tilec_status status = openCudaDriver())
      return status;
    if (tilec_status status = check(find(stream, current), "finding the context"))
      return status;
    if (context == current)
      return TILEC_OK;
    const CudaResult result = cuda.cuCtxPushCurrent_v2(context);
    isPushed = result == 0;
    return check(result, "entering the stream's context");
  }

  CudaContext context = nullptr;

private:
  CudaResult find(tilec_stream stream, CudaContext &current) {
    if (CudaResult result = cuda.cuCtxGetCurrent(&current))
      return result;
    // The null, legacy and per-thread streams belong to whichever context is current.
    const bool isDefault = reinterpret_cast<uintptr_t>(stream) <= 2;
    if (!isDefault && cuda.cuStreamGetCtx(stream, &context) == 0)
      return 0;
    if (!current)
      if (CudaResult result = usePrimaryContext(current))
        return result;
    context = current;
    return isDefault ? 0 : cuda.cuStreamGetCtx(stream, &context);
  }

  bool isPushed = false;
};

/// Holds a lock, and allows the calls that the default mode forbids while a graph is captured.
class SetUpGuard {
public:
  explicit SetUpGuard(pthread_mutex_t &lock) : lock(lock) {
    cuda.cuThreadExchangeStreamCaptureMode(&mode);
    pthread_mutex_lock(&lock);
  }
  SetUpGuard(const SetUpGuard &) = delete;
  ~SetUpGuard() {
    pthread_mutex_unlock(&lock);
    cuda.cuThreadExchangeStreamCaptureMode(&mode);
  }

private:
  pthread_mutex_t &lock;
  int mode = 2; // relaxed
};

} // namespace tilec::runtime
