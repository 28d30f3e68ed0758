// Opens libcuda.so.1 and turns its errors into statuses.
#include "runtime/cuda_driver.h"

#include "runtime/failure.h"

#include <atomic>
#include <cstdio>
#include <dlfcn.h>
#include <pthread.h>

namespace tilec::runtime {

CudaDriver cuda;

namespace {

constexpr int oldestVersion = 13000;
constexpr CudaResult stubLibrary = 34;
constexpr CudaResult noDevice = 100;
constexpr CudaResult noBinaryForGpu = 209;
constexpr CudaResult compilerNotFound = 221;
constexpr int computeCapabilityMajor = 75;
constexpr int computeCapabilityMinor = 76;

std::atomic<bool> isOpen;
pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

tilec_status open() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return fail(TILEC_NO_DRIVER, "no NVIDIA driver was found (%s)", dlerror());
#define TILEC_FIND(name, ...)                                                                      \
  cuda.name = reinterpret_cast<decltype(cuda.name)>(dlsym(library, #name));                        \
  if (!cuda.name)                                                                                  \
    return fail(TILEC_NO_DRIVER, "the NVIDIA driver lacks %s: install release 580 or later", #name);
  TILEC_CUDA_FUNCTIONS(TILEC_FIND)
#undef TILEC_FIND
  if (tilec_status status = check(cuda.cuInit(0), "starting the NVIDIA driver"))
    return status;
  if (tilec_status status = check(cuda.cuDriverGetVersion(&cuda.version), "asking for its version"))
    return status;
  if (cuda.version < oldestVersion)
    return fail(TILEC_NO_DRIVER,
                "the NVIDIA driver is for CUDA %d.%d, but tile kernels need 13.0: install release "
                "580 or later",
                cuda.version / 1000, cuda.version % 1000 / 10);
  int count = 0;
  const CudaResult result = cuda.cuDeviceGetCount(&count);
  return check(result == 0 && count == 0 ? noDevice : result, "counting GPUs");
}

} // namespace

tilec_status openCudaDriver() {
  if (isOpen.load(std::memory_order_acquire))
    return TILEC_OK;
  pthread_mutex_lock(&opening);
  const tilec_status status = isOpen ? TILEC_OK : open();
  isOpen = status == TILEC_OK;
  pthread_mutex_unlock(&opening);
  return status;
}

tilec_status cudaFailure(CudaResult result, const char *action) {
  if (result == stubLibrary)
    return fail(TILEC_NO_DRIVER, "no NVIDIA driver was found (libcuda.so.1 is the toolkit's stub)");
  if (result == noDevice)
    return fail(TILEC_NO_GPU, "the NVIDIA driver found no GPU; check nvidia-smi and "
                              "CUDA_VISIBLE_DEVICES");
  if (result == compilerNotFound)
    return fail(TILEC_NO_DRIVER_COMPILER,
                "%s failed with error 221: the NVIDIA driver's compiler libraries are missing; "
                "install the whole driver, or have the container mount all its libraries",
                action);
  const char *name = nullptr;
  const char *text = nullptr;
  cuda.cuGetErrorName(result, &name);
  cuda.cuGetErrorString(result, &text);
  return fail(result == noBinaryForGpu ? TILEC_NO_CODE_FOR_GPU : TILEC_DRIVER_ERROR,
              "%s failed with error %d, %s: %s", action, result, name ? name : "unnamed",
              text ? text : "the driver has no description of it");
}

CudaResult usePrimaryContext(CudaContext &context) {
  int device = 0;
  if (CudaResult result = cuda.cuDeviceGet(&device, 0))
    return result;
  if (CudaResult result = cuda.cuDevicePrimaryCtxRetain(&context, device))
    return result;
  return cuda.cuCtxSetCurrent(context);
}

tilec_status describeGpu(int device, Gpu &gpu) {
  int major = 0;
  int minor = 0;
  CudaResult result = cuda.cuDeviceGetName(gpu.name, sizeof gpu.name, device);
  if (result == 0)
    result = cuda.cuDeviceGetAttribute(&major, computeCapabilityMajor, device);
  if (result == 0)
    result = cuda.cuDeviceGetAttribute(&minor, computeCapabilityMinor, device);
  snprintf(gpu.architecture, sizeof gpu.architecture, "sm_%d%d", major, minor);
  return check(result, "asking for the GPU's architecture");
}

} // namespace tilec::runtime
