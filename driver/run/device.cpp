#include "driver/run/device.h"

#include "driver/toolchain/architectures.h"
#include "runtime/cuda_driver.h"

#include "llvm/ADT/ScopeExit.h"

#include <chrono>

namespace tilec::driver {

using llvm::Error;
using llvm::Expected;
using runtime::cuda;

namespace {

/// That of the GPU's allocations, so that a launch picks the same variant on both devices.
constexpr size_t alignment = 256;

Error check(runtime::CudaResult result, const char *action) {
  return toError(runtime::check(result, action));
}

Error enterContext() {
  runtime::CudaContext context = nullptr;
  if (Error error = toError(runtime::openCudaDriver()))
    return error;
  return check(runtime::usePrimaryContext(context), "opening the GPU");
}

void freeOnGpu(void *address) { cuda.cuMemFree_v2(address); }

Expected<double> measureOnGpu(llvm::function_ref<Error()> launch) {
  runtime::CudaEvent events[2] = {};
  llvm::scope_exit destroy([&] {
    for (runtime::CudaEvent event : events)
      if (event)
        cuda.cuEventDestroy_v2(event);
  });
  constexpr const char *action = "timing the kernel";
  for (runtime::CudaEvent &event : events)
    if (Error error = check(cuda.cuEventCreate(&event, 0), action))
      return error;
  if (Error error = check(cuda.cuEventRecord(events[0], nullptr), action))
    return error;
  if (Error error = launch())
    return error;
  if (Error error = check(cuda.cuEventRecord(events[1], nullptr), action))
    return error;
  if (Error error = synchronise(Device::Cuda))
    return error;
  float milliseconds = 0;
  if (Error error = check(cuda.cuEventElapsedTime_v2(&milliseconds, events[0], events[1]), action))
    return error;
  return milliseconds / 1e3;
}

} // namespace

Error toError(tilec_status status) {
  return status == TILEC_OK ? Error::success() : failure("{0}", tilec_last_error());
}

Expected<std::string> openGpu() {
  Expected<std::vector<toolchain::Gpu>> gpus = toolchain::findGpus();
  if (!gpus)
    return gpus.takeError();
  const toolchain::Gpu &gpu = gpus->front();
  if (!llvm::is_contained(toolchain::gpuArchitectures, gpu.architecture))
    return failure("the GPU, {0}, is {1}, which tile kernels do not run on", gpu.name,
                   gpu.architecture);
  if (Error error = enterContext())
    return error;
  return gpu.architecture;
}

Device chooseDevice(std::optional<Device> asked, bool sanitize) {
  return asked                                              ? *asked
         : !sanitize && llvm::expectedToOptional(openGpu()) ? Device::Cuda
                                                            : Device::Cpu;
}

Error synchronise(Device device) {
  return device == Device::Cpu ? Error::success() : check(cuda.cuCtxSynchronize(), "the kernel");
}

Expected<double> measure(Device device, llvm::function_ref<Error()> launch) {
  if (device == Device::Cuda)
    return measureOnGpu(launch);
  const auto start = std::chrono::steady_clock::now();
  if (Error error = launch())
    return error;
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

DeviceArray::DeviceArray(const Array &array, Device device, void *address)
    : device(device), element(array.element), shape(array.shape), byteCount(array.bytes.size()),
      memory(address, device == Device::Cpu ? std::free : freeOnGpu) {}

Expected<DeviceArray> DeviceArray::copyOf(const Array &array, Device device) {
  const size_t bytes = std::max<size_t>(array.bytes.size(), 1);
  void *address = nullptr;
  if (device == Device::Cpu) {
    if (posix_memalign(&address, alignment, bytes) != 0)
      return failure("there is no memory for {0}", array.typeText());
  } else {
    if (Error error = enterContext())
      return error;
    if (Error error = check(cuda.cuMemAlloc_v2(&address, bytes), "allocating the GPU's memory"))
      return error;
  }
  DeviceArray copy(array, device, address);
  if (Error error = copy.write(array))
    return error;
  return copy;
}

Error DeviceArray::write(const Array &array) {
  if (array.bytes.size() != byteCount)
    llvm::report_fatal_error("an array is copied to one of another size");
  if (device == Device::Cuda)
    return check(cuda.cuMemcpyHtoD_v2(data(), array.bytes.data(), byteCount), "copying to the GPU");
  std::memcpy(data(), array.bytes.data(), byteCount);
  return Error::success();
}

Expected<Array> DeviceArray::read() const {
  if (device == Device::Cpu)
    return Array{element, shape, {static_cast<const char *>(data()), byteCount}};
  Array array{element, shape, std::string(byteCount, 0)};
  if (Error error = check(cuda.cuMemcpyDtoH_v2(array.bytes.data(), data(), byteCount),
                          "copying from the GPU"))
    return error;
  return array;
}

} // namespace tilec::driver
