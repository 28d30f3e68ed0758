// Asks the runtime which GPUs this machine has.
#include "driver/toolchain/architectures.h"

#include "runtime/cuda_driver.h"

#include "llvm/ADT/STLExtras.h"

namespace tilec::toolchain {

llvm::Expected<std::vector<Gpu>> findGpus() {
  using runtime::cuda;
  int count = 0;
  if (runtime::openCudaDriver() || runtime::check(cuda.cuDeviceGetCount(&count), "counting GPUs"))
    return llvm::createStringError(llvm::Twine(tilec_last_error()));
  std::vector<Gpu> gpus;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    runtime::Gpu gpu;
    if (runtime::check(cuda.cuDeviceGet(&device, ordinal), "finding a GPU") ||
        runtime::describeGpu(device, gpu))
      return llvm::createStringError(llvm::Twine(tilec_last_error()));
    gpus.push_back({gpu.name, gpu.architecture});
  }
  return gpus;
}

std::string defaultArchitecture() {
  for (const Gpu &gpu : llvm::expectedToOptional(findGpus()).value_or(std::vector<Gpu>()))
    if (llvm::is_contained(gpuArchitectures, gpu.architecture))
      return gpu.architecture;
  return "sm_90";
}

} // namespace tilec::toolchain
