// Loads a kernel into the context of a stream, once, and launches it.
#include "runtime/context.h"
#include "runtime/failure.h"
#include "runtime/launcher.h"

#include <algorithm>
#include <alloca.h>
#include <atomic>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <span>

namespace tilec::runtime {

/// Never changed or freed once it is in a kernel's list, so launches read it with no lock. The
/// driver reuses the address of a destroyed context, but never its id.
struct LoadedKernel {
  unsigned long long contextId;
  CudaFunction function;
  LoadedKernel *next;
};

namespace {

// The hardware allows more along x, but block ids are corrupted once a dimension reaches 2^24.
constexpr int64_t gridLimits[] = {(1 << 24) - 1, 65535, 65535};

pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

tilec_status refuseGrid(const Signature &signature, const int64_t *grid) {
  fail(TILEC_BAD_GRID,
       "the grid is [%" PRId64 ", %" PRId64 ", %" PRId64
       "], but must be from [0, 0, 0] to [%" PRId64 ", %" PRId64 ", %" PRId64 "]",
       grid[0], grid[1], grid[2], gridLimits[0], gridLimits[1], gridLimits[2]);
  return locate(TILEC_BAD_GRID, signature.name, signature.position);
}

CudaFunction findLoaded(Kernel &kernel, unsigned long long contextId) {
  const LoadedKernel *entry = std::atomic_ref(kernel.loaded).load(std::memory_order_acquire);
  while (entry && entry->contextId != contextId)
    entry = entry->next;
  return entry ? entry->function : nullptr;
}

tilec_status chooseCubin(const Kernel &kernel, const void *&bytes) {
  int device = 0;
  Gpu gpu;
  if (tilec_status status = check(cuda.cuCtxGetDevice(&device), "finding the stream's GPU"))
    return status;
  if (tilec_status status = describeGpu(device, gpu))
    return status;
  for (int64_t index = 0; index < kernel.cubinCount; ++index) {
    if (strcmp(kernel.cubins[index].architecture, gpu.architecture) == 0) {
      bytes = kernel.cubins[index].bytes;
      return TILEC_OK;
    }
  }
  fail(TILEC_NO_CODE_FOR_GPU, "GPU %d (%s) is %s, but the kernel was built for", device, gpu.name,
       gpu.architecture);
  for (int64_t index = 0; index < kernel.cubinCount; ++index)
    explain("%s %s", index == 0 ? "" : ",", kernel.cubins[index].architecture);
  explain("; add %s to --arch", gpu.architecture);
  return TILEC_NO_CODE_FOR_GPU;
}

/// Loads into the current context. The caller holds `loading`.
tilec_status load(Kernel &kernel, unsigned long long contextId, CudaFunction &function) {
  const void *cubin = nullptr;
  CudaModule module = nullptr;
  if (tilec_status status = chooseCubin(kernel, cubin))
    return status;
  if (tilec_status status = check(cuda.cuModuleLoadData(&module, cubin), "loading the kernel"))
    return status;
  const CudaResult result = cuda.cuModuleGetFunction(&function, module, kernel.symbol);
  auto *entry = result == 0 ? static_cast<LoadedKernel *>(malloc(sizeof(LoadedKernel))) : nullptr;
  if (!entry) {
    cuda.cuModuleUnload(module);
    return result == 0 ? fail(TILEC_DRIVER_ERROR, "loading the kernel failed: out of memory")
                       : cudaFailure(result, "loading the kernel");
  }
  *entry = {contextId, function, kernel.loaded};
  std::atomic_ref(kernel.loaded).store(entry, std::memory_order_release);
  return TILEC_OK;
}

[[gnu::cold]] tilec_status loadOnce(Kernel &kernel, unsigned long long contextId,
                                    CudaFunction &function) {
  const SetUpGuard guard(loading);
  function = findLoaded(kernel, contextId);
  return function ? TILEC_OK : load(kernel, contextId, function);
}

CudaResult launchEarly(CudaFunction function, tilec_stream stream, const int64_t *grid,
                       void **arguments) {
  const CudaLaunchAttribute mayOverlapPrevious{.id = 6, .value = {1}};
  const CudaLaunchConfig config{{unsigned(grid[0]), unsigned(grid[1]), unsigned(grid[2])},
                                {1, 1, 1},
                                0,
                                stream,
                                &mayOverlapPrevious,
                                1};
  return cuda.cuLaunchKernelEx(&config, function, arguments, nullptr);
}

/// The driver's call for one attribute fails on such an address, which compute-sanitizer reports.
bool isUnmapped(int64_t address) {
  constexpr int addressInCurrentContext = 3;
  int64_t mapped = 0;
  void *answer = &mapped;
  return cuda.cuPointerGetAttributes(1, &addressInCurrentContext, &answer, address) == 0 &&
         mapped == 0;
}

/// Some systems let a GPU reach all of the process's memory, and what a graph allocates is mapped
/// only when the graph runs.
[[gnu::cold]] bool mayReachUnknownMemory(tilec_stream stream) {
  constexpr int pageableMemoryAccess = 88;
  int device = 0, reachesAll = 0, isCapturing = 0;
  cuda.cuCtxGetDevice(&device);
  cuda.cuDeviceGetAttribute(&reachesAll, pageableMemoryAccess, device);
  cuda.cuStreamIsCapturing(stream, &isCapturing);
  return reachesAll || isCapturing;
}

tilec_status checkDevice(const Signature &signature, const int64_t *values, tilec_stream stream) {
  for (const Parameter &parameter : std::span(signature.parameters, signature.parameterCount)) {
    const int64_t *slots = values + parameter.slot;
    if (parameter.rank != Parameter::pointer &&
        std::count(slots + 1, slots + 1 + parameter.rank, 0) == 0 && isUnmapped(*slots) &&
        !mayReachUnknownMemory(stream))
      return fail(
          TILEC_WRONG_DEVICE,
          "`%s` is at 0x%" PRIx64
          ", which the stream's GPU cannot reach; is it in the host's memory, or on another GPU?",
          parameter.name, *slots);
  }
  return TILEC_OK;
}

tilec_status launch(Kernel &kernel, const Signature &signature, const int64_t *values,
                    tilec_stream stream, void **arguments) {
  const int64_t *grid = values + signature.slotCount;
  if (kernel.cubinCount == 0)
    return fail(TILEC_NO_CODE_FOR_GPU, "the kernel was built only for the CPU; pass TILEC_CPU or "
                                       "tilec::cpu as the stream, or add a GPU to --arch");
  StreamContext scope;
  if (tilec_status status = scope.enter(stream))
    return status;
  if (tilec_status status = checkDevice(signature, values, stream))
    return status;
  unsigned long long contextId = 0;
  if (tilec_status status =
          check(cuda.cuCtxGetId(scope.context, &contextId), "identifying the context"))
    return status;
  CudaFunction function = findLoaded(kernel, contextId);
  if (!function)
    if (tilec_status status = loadOnce(kernel, contextId, function))
      return status;
  return check(signature.isDependent ? launchEarly(function, stream, grid, arguments)
                                     : cuda.cuLaunchKernel(function, grid[0], grid[1], grid[2], 1,
                                                           1, 1, 0, stream, arguments, nullptr),
               "launching the kernel");
}

} // namespace

tilec_status tilec_rt_read_grid(const Signature *signature, int64_t *values,
                                const tilec_grid *grid) {
  if (!grid)
    return locate(fail(TILEC_NULL_ARGUMENT, "the grid is null"), signature->name,
                  signature->position);
  int64_t *sizes = values + signature->slotCount;
  memcpy(sizes, grid, sizeof *grid);
  // The launcher's conditions are free of overflow only for sizes of 32 bits.
  for (int axis = 0; axis < 3; ++axis)
    if (sizes[axis] < 0 || sizes[axis] > INT32_MAX)
      return refuseGrid(*signature, sizes);
  return TILEC_OK;
}

tilec_status tilec_rt_launch(const Signature *signature, int64_t *values, Kernel *kernel,
                             tilec_stream stream) {
  const int64_t *grid = values + signature->slotCount;
  for (int axis = 0; axis < 3; ++axis)
    if (grid[axis] < 0 || grid[axis] > gridLimits[axis])
      return refuseGrid(*signature, grid);
  if (stream == TILEC_CPU) // NOLINT(performance-no-int-to-ptr)
    return kernel->cpu ? kernel->runOnCpu(signature, values, kernel->cpu, nullptr, 0)
                       : locate(fail(TILEC_NO_CODE_FOR_CPU,
                                     "the kernel was not built for the CPU; add cpu to --arch"),
                                signature->name, signature->position);
  // The driver copies as many bytes from each value as the kernel's parameter has.
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  auto **arguments = static_cast<void **>(alloca(signature->slotCount * sizeof(void *)));
  for (int64_t slot = 0; slot < signature->slotCount; ++slot)
    arguments[slot] = &values[slot];
  const tilec_status status = launch(*kernel, *signature, values, stream, arguments);
  return status == TILEC_OK ? status : locate(status, signature->name, signature->position);
}

} // namespace tilec::runtime
