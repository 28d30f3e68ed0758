// The driver's functions, refusing what the real ones refuse.
#include "tests/host/mock_cuda.h"

#include <cstdio>
#include <cstring>
#include <deque>
#include <mutex>
#include <sstream>

namespace {

enum Error {
  Success = 0,
  InvalidValue = 1,
  InvalidContext = 201,
  NoBinaryForGpu = 209,
  InvalidHandle = 400,
  NotFound = 500,
  CaptureUnsupported = 900
};

struct Module {
  unsigned long long contextId;
  std::string architecture;
  std::string symbol;
  std::vector<size_t> sizes;
};

constexpr int capabilities[] = {90, 100, 80};
std::mutex mutex;
std::deque<Module> modules;
thread_local int captureMode = 0;

CUctx_st *current() { return mock::contextStack().empty() ? nullptr : mock::contextStack().back(); }

CUctx_st *contextOf(CUstream_st *stream) {
  return reinterpret_cast<uintptr_t>(stream) <= 2 ? current() : stream->context;
}

int setting(const char *name, int usual) { return getenv(name) ? std::stoi(getenv(name)) : usual; }

template <typename T>
int give(T *place, T value) {
  *place = value;
  return Success;
}

} // namespace

mock::State &mock::state() {
  static State state;
  return state;
}

std::vector<CUctx_st *> &mock::contextStack() {
  thread_local std::vector<CUctx_st *> stack;
  return stack;
}

CUctx_st mock::newContext(int device) {
  static unsigned long long lastId = 0;
  const std::scoped_lock lock(mutex);
  return {device, ++lastId};
}

extern "C" {

int cuInit(unsigned flags) { return flags ? InvalidValue : setting("MOCK_CUDA_INIT", Success); }
int cuDriverGetVersion(int *version) { return give(version, setting("MOCK_CUDA_VERSION", 13000)); }
int cuGetErrorName(int, const char **name) { return give(name, "CUDA_ERROR_MOCK"); }
int cuGetErrorString(int, const char **text) { return give(text, "the mock's description"); }
int cuDeviceGetCount(int *count) { return give<int>(count, std::size(capabilities)); }
int cuDeviceGet(int *device, int ordinal) { return give(device, ordinal); }

int cuDeviceGetName(char *name, int length, int device) {
  snprintf(name, length, "Mock GPU %d", device);
  return Success;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  if (attribute != 75 && attribute != 76)
    return InvalidValue;
  return give(value, attribute == 75 ? capabilities[device] / 10 : capabilities[device] % 10);
}

int cuDevicePrimaryCtxRetain(CUctx_st **context, int device) {
  static CUctx_st primary[] = {mock::newContext(0), mock::newContext(1), mock::newContext(2)};
  return give(context, &primary[device]);
}

int cuCtxGetCurrent(CUctx_st **context) { return give(context, current()); }
int cuCtxGetId(CUctx_st *context, unsigned long long *id) { return give(id, context->id); }
int cuCtxGetDevice(int *device) {
  return current() ? give(device, current()->device) : InvalidContext;
}

int cuCtxPushCurrent_v2(CUctx_st *context) {
  mock::contextStack().push_back(context);
  return Success;
}

int cuCtxPopCurrent_v2(CUctx_st **context) {
  if (!current())
    return InvalidContext;
  *context = current();
  mock::contextStack().pop_back();
  return Success;
}

int cuCtxSetCurrent(CUctx_st *context) {
  return current() ? give(&mock::contextStack().back(), context) : cuCtxPushCurrent_v2(context);
}

int cuCtxSynchronize() { return current() ? setting("MOCK_CUDA_SYNC", Success) : InvalidContext; }

int cuMemAlloc_v2(void **address, size_t bytes) {
  if (!current() || bytes == 0)
    return current() ? InvalidValue : InvalidContext;
  return give(address, aligned_alloc(256, (bytes + 255) / 256 * 256));
}

int cuMemFree_v2(void *address) {
  free(address);
  return Success;
}

int cuMemAllocManaged(void **address, size_t bytes, unsigned) {
  return cuMemAlloc_v2(address, bytes);
}
int cuMemPoolCreate(mock::State **pool, const void *) { return give(pool, &mock::state()); }
int cuMemPoolSetAttribute(mock::State *, int, const void *) { return Success; }

int cuMemAllocFromPoolAsync(void **address, size_t bytes, mock::State *, CUstream_st *) {
  fprintf(stderr, "mock: allocate %zu\n", bytes);
  return cuMemAlloc_v2(address, bytes);
}

int cuMemFreeAsync(void *address, CUstream_st *) {
  fprintf(stderr, "mock: free\n");
  return cuMemFree_v2(address);
}

int cuMemsetD8Async(void *address, unsigned char value, size_t bytes, CUstream_st *) {
  fprintf(stderr, "mock: fill %zu\n", bytes);
  memset(address, value, bytes);
  return Success;
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t bytes) {
  memcpy(to, from, bytes);
  return Success;
}

int cuMemcpyDtoH_v2(void *to, const void *from, size_t bytes) {
  return cuMemcpyHtoD_v2(to, from, bytes);
}

// An event holds the number of launches before it, and a launch takes 0.25 ms.
int cuEventCreate(size_t **event, unsigned) { return give(event, new size_t); }
int cuEventRecord(size_t *event, CUstream_st *) {
  return give(event, mock::state().launches.size());
}
int cuEventElapsedTime_v2(float *milliseconds, const size_t *start, const size_t *end) {
  return give(milliseconds, 0.25F * float(*end - *start));
}

int cuEventDestroy_v2(const size_t *event) {
  delete event;
  return Success;
}

int cuPointerGetAttributes(unsigned count, const int *attributes, const void ***mapped,
                           const void *address) {
  return count != 1 || *attributes != 3
             ? InvalidValue
             : give(*mapped, address == mock::state().unreachable ? nullptr : address);
}

int cuStreamIsCapturing(CUstream_st *, int *status) {
  return give<int>(status, mock::state().isCapturing);
}

int cuStreamGetCtx(CUstream_st *stream, CUctx_st **context) {
  return contextOf(stream) ? give(context, contextOf(stream)) : InvalidContext;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
  std::swap(*mode, captureMode);
  return Success;
}

int cuModuleLoadData(Module **loaded, const char *image) {
  if (!current())
    return InvalidContext;
  const std::scoped_lock lock(mutex);
  if (mock::state().loadError)
    return mock::state().loadError;
  if (mock::state().isCapturing && captureMode != 2)
    return CaptureUnsupported;
  Module module{current()->id};
  if (strncmp(image, "\177ELF", 4) == 0)
    return give(loaded, &modules.emplace_back(module));
  std::istringstream words(image);
  words >> module.architecture >> module.symbol;
  for (size_t size = 0; words >> size;)
    module.sizes.push_back(size);
  if (module.architecture != "sm_" + std::to_string(capabilities[current()->device]))
    return NoBinaryForGpu;
  ++mock::state().loads;
  return give(loaded, &modules.emplace_back(module));
}

int cuModuleUnload(Module *) { return Success; }

int cuModuleGetFunction(Module **function, Module *module, const char *name) {
  if (module->architecture.empty())
    module->symbol = name;
  return module->symbol == name ? give(function, module) : NotFound;
}

int cuLaunchKernel(Module *function, unsigned gridX, unsigned gridY, unsigned gridZ,
                   unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                   CUstream_st *stream, void **parameters, void **extra) {
  if (!current() || contextOf(stream) != current() || function->contextId != current()->id)
    return InvalidHandle;
  if (!gridX || !gridY || !gridZ || blockX != 1 || blockY != 1 || blockZ != 1 || sharedBytes ||
      extra)
    return InvalidValue;
  mock::Launch launch{
      function->symbol, function->architecture, function->contextId, stream, {gridX, gridY, gridZ}};
  for (size_t size : function->sizes)
    memcpy(&launch.arguments.emplace_back(), *parameters++, size);
  if (function->architecture.empty())
    fprintf(stderr, "mock: %s on %u,%u,%u\n", function->symbol.c_str(), gridX, gridY, gridZ);
  const std::scoped_lock lock(mutex);
  if (mock::state().launchError == Success)
    mock::state().launches.push_back(launch);
  return mock::state().launchError;
}

struct LaunchConfig {
  unsigned sizes[7];
  CUstream_st *stream;
  const int *attributes;
  unsigned attributeCount;
};

int cuLaunchKernelEx(const LaunchConfig *config, Module *function, void **parameters,
                     void **extra) {
  const unsigned *sizes = config->sizes;
  if (config->attributeCount == 1)
    fprintf(stderr, "mock: attribute %d is %d\n", config->attributes[0], config->attributes[2]);
  return cuLaunchKernel(function, sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5],
                        sizes[6], config->stream, parameters, extra);
}
}
