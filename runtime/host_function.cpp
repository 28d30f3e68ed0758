#include "runtime/host_function.h"

#include "runtime/context.h"
#include "runtime/cpu/kernel.h"
#include "runtime/failure.h"

#include <alloca.h>
#include <atomic>
#include <cinttypes>
#include <cstdlib>
#include <cstring>

namespace tilec::runtime {
namespace {

/// That of the GPU's allocations, so that a launch picks the same variant on both devices.
constexpr size_t alignment = 256;
/// The driver's own pool gives its memory back at every wait, and maps it again for the next call.
constexpr uint64_t keptBytes = uint64_t{256} << 20;
constexpr int releaseThreshold = 4;
constexpr unsigned reachableFromAnyStream = 1;
constexpr CudaResult outOfMemory = 2;

struct DevicePool {
  int device;
  CudaPool pool;
  DevicePool *next;
};

std::atomic<DevicePool *> pools;
pthread_mutex_t creatingPool = PTHREAD_MUTEX_INITIALIZER;

bool isCpu(tilec_stream stream) {
  return stream == TILEC_CPU; // NOLINT(performance-no-int-to-ptr)
}

CudaPool findPool(int device) {
  const DevicePool *entry = pools.load(std::memory_order_acquire);
  while (entry && entry->device != device)
    entry = entry->next;
  return entry ? entry->pool : nullptr;
}

[[gnu::cold]] CudaResult createPool(int device, CudaPool &pool) {
  const SetUpGuard guard(creatingPool);
  pool = findPool(device);
  if (pool)
    return 0;
  const CudaPoolProperties properties{.device = device};
  if (CudaResult result = cuda.cuMemPoolCreate(&pool, &properties))
    return result;
  auto *entry = static_cast<DevicePool *>(malloc(sizeof(DevicePool)));
  if (!entry)
    return outOfMemory;
  *entry = {device, pool, pools};
  pools.store(entry, std::memory_order_release);
  return cuda.cuMemPoolSetAttribute(pool, releaseThreshold, &keptBytes);
}

CudaResult allocate(const HostCall &call, size_t bytes, void *&address) {
  if (isCpu(call.stream))
    return posix_memalign(&address, alignment, bytes) == 0 ? 0 : outOfMemory;
  if (call.function.isTest)
    return cuda.cuMemAllocManaged(&address, bytes, reachableFromAnyStream);
  int device = 0;
  if (CudaResult result = cuda.cuCtxGetDevice(&device))
    return result;
  CudaPool pool = findPool(device);
  if (!pool)
    if (CudaResult result = createPool(device, pool))
      return result;
  return cuda.cuMemAllocFromPoolAsync(&address, bytes, pool, call.stream);
}

CudaResult release(const HostCall &call, void *address) {
  if (!isCpu(call.stream))
    return call.function.isTest ? cuda.cuMemFree_v2(address)
                                : cuda.cuMemFreeAsync(address, call.stream);
  free(address);
  return 0;
}

tilec_status addScratch(HostCall &call, int64_t bytes, bool isZeroed, void *&address) {
  void *grown = realloc(call.scratch, (call.scratchCount + 1) * sizeof(Buffer));
  if (grown)
    call.scratch = static_cast<Buffer *>(grown);
  const CudaResult result = grown ? allocate(call, bytes == 0 ? 1 : bytes, address) : outOfMemory;
  if (result == outOfMemory)
    return fail(TILEC_OUT_OF_MEMORY, "cannot allocate %" PRId64 " bytes of scratch memory", bytes);
  if (result != 0)
    return cudaFailure(result, "allocating scratch memory");
  call.scratch[call.scratchCount++] = {address, bytes};
  if (isCpu(call.stream) || call.function.isTest)
    memset(address, isZeroed ? 0 : 0xff, bytes); // an element that is never written reads as NaN
  else if (isZeroed)
    return check(cuda.cuMemsetD8Async(address, 0, bytes, call.stream), "zeroing scratch memory");
  return TILEC_OK;
}

tilec_status launch(const HostCall &call, const Callee &callee, const int64_t *given) {
  const Signature &signature = *callee.signature;
  auto *words = static_cast<uint64_t *>(alloca((signature.slotCount + 2) * sizeof(uint64_t)));
  auto *tensors =
      static_cast<tilec_tensor *>(alloca(signature.parameterCount * sizeof(tilec_tensor)));
  uint64_t *next = words;
  *next++ = reinterpret_cast<uintptr_t>(call.launcherStream);
  if (callee.takesGrid)
    *next++ = reinterpret_cast<uintptr_t>(given);
  const int64_t *slots = given + (callee.takesGrid ? 3 : 0);
  for (int64_t slot = 0, index = 0; slot < signature.slotCount; ++slot) {
    const Parameter *parameter = signature.parameters + index;
    const bool isListed = index < signature.parameterCount && parameter->slot == slot;
    index += isListed;
    if (!isListed || parameter->rank == Parameter::pointer) {
      *next++ = slots[slot];
      continue;
    }
    *tensors = {detail::bitCast<void *>(slots[slot]), static_cast<int32_t>(parameter->type),
                static_cast<int32_t>(parameter->rank), slots + slot + 1,
                slots + slot + 1 + parameter->rank};
    *next++ = reinterpret_cast<uintptr_t>(tensors++);
    slot += 2 * parameter->rank;
  }
  if (tilec_status status = callee.launcher(words))
    return status;
  if (!call.function.isTest || isCpu(call.stream))
    return TILEC_OK;
  const tilec_status status = check(cuda.cuCtxSynchronize(), "the kernel");
  return status == TILEC_OK ? status : locate(status, signature.name, signature.position);
}

} // namespace

tilec_status callHostFunction(const Signature &signature, const int64_t *values, HostCall &call) {
  StreamContext scope;
  if (!isCpu(call.stream))
    if (tilec_status status = scope.enter(call.stream))
      return locate(status, signature.name, signature.position);
  tilec_status status = runHostBody(signature, values, *call.function.body, call);
  for (int64_t index = 0; index < call.scratchCount; ++index)
    if (CudaResult result = release(call, const_cast<void *>(call.scratch[index].begin));
        result != 0 && status == TILEC_OK)
      status = locate(cudaFailure(result, "releasing scratch memory"), signature.name,
                      signature.position);
  free(call.scratch);
  return status;
}

tilec_status tilec_rt_call_host(const Signature *signature, const int64_t *values,
                                const HostFunction *function, tilec_stream stream) {
  HostCall call{*function, stream};
  return callHostFunction(*signature, values, call);
}

int32_t tilec_rt_host_allocate(Block *block, int64_t *words) {
  void *address = nullptr;
  block->host->status = addScratch(*block->host, words[0], words[1] != 0, address);
  words[0] = reinterpret_cast<intptr_t>(address);
  return block->host->status;
}

int32_t tilec_rt_host_launch(Block *block, int64_t *words) {
  HostCall &call = *block->host;
  return call.status = launch(call, call.function.callees[words[0]], words + 1);
}

} // namespace tilec::runtime
