// Hands a grid's blocks to threads, in order, and reports the first that fails.
#include "runtime/cpu/kernel.h"
#include "runtime/cpu/pool.h"
#include "runtime/cpu/sanitizer.h"
#include "runtime/failure.h"
#include "runtime/host_function.h"

#include <algorithm>
#include <atomic>
#include <cinttypes>
#include <pthread.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace tilec::runtime {
namespace {

/// Below this many elements, waking a thread takes longer than doing its share.
constexpr int64_t workPerThread = 1 << 17;

struct Launch {
  const CpuKernel &kernel;
  const int64_t *values;
  const int64_t *grid;
  int64_t blockCount;
  int threads = 1;
  char *scratch = nullptr;
  Sanitizer *sanitizer = nullptr;
  HostCall *host = nullptr;

  std::atomic<int64_t> nextBlock = 0;
  bool isStopping = false;
  pthread_mutex_t failureLock = PTHREAD_MUTEX_INITIALIZER;
  int64_t failedNumber = INT64_MAX;
  Block failed = {};
};

#ifdef __x86_64__
bool canRun(const CpuKernel &kernel) {
  __builtin_cpu_init();
  return !kernel.needsLevel3 || __builtin_cpu_supports("x86-64-v3");
}

/// The caller may flush subnormals, round another way or trap; a kernel does none of these.
class DefaultFloatModes {
public:
  DefaultFloatModes() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatModes() { _mm_setcsr(previous); }

private:
  unsigned previous = _mm_getcsr();
};
#else
bool canRun(const CpuKernel &) { return true; }
struct DefaultFloatModes {};
#endif

void recordFailure(Launch &launch, const Block &block, int64_t number) {
  pthread_mutex_lock(&launch.failureLock);
  if (number < launch.failedNumber) {
    launch.failedNumber = number;
    launch.failed = block;
  }
  pthread_mutex_unlock(&launch.failureLock);
  std::atomic_ref(launch.isStopping).store(true, std::memory_order_relaxed);
}

/// Runs are claimed in order and never abandoned. So the earliest unfinished block is always
/// running, and every block before a failed one has run.
void runBlocks(void *context, int thread) {
  Launch &launch = *static_cast<Launch *>(context);
  [[maybe_unused]] const DefaultFloatModes modes;
  char *scratch = launch.scratch + thread * launch.kernel.scratchBytes;
  Block block{.isStopping = &launch.isStopping, .sanitizer = launch.sanitizer, .host = launch.host};
  std::copy_n(launch.grid, 3, block.grid);
  while (!std::atomic_ref(launch.isStopping).load(std::memory_order_relaxed)) {
    // Long runs stream through memory; short ones at the end keep the threads level.
    const int64_t left = launch.blockCount - launch.nextBlock.load(std::memory_order_relaxed);
    const int64_t length = std::max<int64_t>(left / (8L * launch.threads), 1);
    const int64_t first = launch.nextBlock.fetch_add(length, std::memory_order_relaxed);
    if (first >= launch.blockCount)
      return;
    block.id[0] = first % launch.grid[0];
    block.id[1] = first / launch.grid[0] % launch.grid[1];
    block.id[2] = first / launch.grid[0] / launch.grid[1];
    for (int64_t number = first; number < std::min(first + length, launch.blockCount); ++number) {
      launch.kernel.run(launch.values, &block, scratch);
      if (block.failure)
        return recordFailure(launch, block, number);
      for (int axis = 0; axis < 3 && ++block.id[axis] == block.grid[axis]; ++axis)
        block.id[axis] = 0;
    }
  }
}

tilec_status describeFailure(const Block &block, const Signature &signature) {
  const Site &site = *block.failure;
  const char *position = *site.position ? site.position : signature.position;
  if (block.host && block.host->status != TILEC_OK)
    return locate(block.host->status, signature.name, position);
  const tilec_status status = block.sanitizer && block.sanitizer->hasFinding()
                                  ? block.sanitizer->describe()
                                  : fail(static_cast<tilec_status>(site.status), "%s", site.text);
  if (!block.host)
    explain(", in block [%d, %d, %d]", block.id[0], block.id[1], block.id[2]);
  int64_t stride = 1;
  for (int64_t axis = 0; axis < site.shape.rank; ++axis)
    stride *= site.shape.sides[axis];
  for (int64_t axis = 0; axis < site.shape.rank; ++axis) {
    stride /= site.shape.sides[axis];
    explain("%s%" PRId64 "%s", axis == 0 ? " at index [" : ", ",
            block.failedElement / stride % site.shape.sides[axis],
            axis + 1 == site.shape.rank ? "]" : "");
  }
  return locate(status, signature.name, position);
}

tilec_status run(Launch &launch, const Signature &signature) {
  if (!canRun(launch.kernel))
    return locate(fail(TILEC_UNSUPPORTED_CPU,
                       "the kernel needs a processor with x86-64-v3 (AVX2, FMA and F16C)"),
                  signature.name, signature.position);
  const size_t bytes = launch.threads * launch.kernel.scratchBytes;
  if (bytes != 0) {
    launch.scratch = static_cast<char *>(aligned_alloc(scratchAlignment, bytes));
    if (!launch.scratch)
      return locate(fail(TILEC_OUT_OF_MEMORY, "cannot allocate %zu bytes for tiles", bytes),
                    signature.name, signature.position);
  }
  shareTask(launch.threads, runBlocks, &launch);
  free(launch.scratch);
  return launch.failed.failure ? describeFailure(launch.failed, signature) : TILEC_OK;
}

/// Negative if the grid is not valid.
int64_t countBlocks(const int64_t *grid) {
  if (std::any_of(grid, grid + 3, [](int64_t size) { return size < 0 || size > INT32_MAX; }))
    return -1;
  int64_t count = 0;
  return __builtin_mul_overflow(grid[0] * grid[1], grid[2], &count) || count > INT64_MAX / 2
             ? -1
             : count;
}

} // namespace

tilec_status runHostBody(const Signature &signature, const int64_t *values, const CpuKernel &body,
                         HostCall &call) {
  Launch launch{.kernel = body,
                .values = values,
                .grid = values + signature.slotCount,
                .blockCount = 1,
                .host = &call};
  return run(launch, signature);
}

void tilec_rt_cpu_fail(Block *block, const Site *site, int64_t element) {
  block->failure = site;
  block->failedElement = element;
}

tilec_status tilec_rt_run_on_cpu(const Signature *signature, const int64_t *values,
                                 const CpuKernel *kernel, const Buffer *buffers,
                                 int64_t bufferCount) {
  const int64_t *grid = values + signature->slotCount;
  Launch launch{*kernel, values, grid, countBlocks(grid)};
  if (launch.blockCount < 0)
    return locate(fail(TILEC_BAD_GRID,
                       "the grid is [%" PRId64 ", %" PRId64 ", %" PRId64
                       "], but each size must be from 0 to 2^31 - 1, and their product below 2^62",
                       grid[0], grid[1], grid[2]),
                  signature->name, signature->position);
  if (kernel->sanitizedBits != 0) {
    Sanitizer sanitizer(kernel->sanitizedBits);
    for (int64_t index = 0; index < bufferCount; ++index)
      sanitizer.allow(buffers[index]);
    for (int64_t index = 0; index < kernel->globalCount; ++index)
      sanitizer.allow(kernel->globals[index]);
    launch.sanitizer = &sanitizer;
    return run(launch, *signature);
  }
  const int64_t blocksPerThread = (workPerThread + kernel->work - 1) / kernel->work;
  if (const int64_t useful = launch.blockCount / blocksPerThread; useful > 1)
    launch.threads = std::min<int64_t>(useful, getThreadCount());
  return run(launch, *signature);
}

} // namespace tilec::runtime
