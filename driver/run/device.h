// Where kernels run, and arrays in that place's memory.
#pragma once

#include "driver/run/array.h"
#include "runtime/tilec.h"

namespace tilec::driver {

enum class Device : uint8_t { Cpu, Cuda };

/// Success, or the runtime's message for the failure.
llvm::Error toError(tilec_status status);

/// The first GPU's architecture. Its context becomes the calling thread's.
llvm::Expected<std::string> openGpu();

/// The device that was asked for; otherwise the GPU, if there is one and no sanitizer.
Device chooseDevice(std::optional<Device> asked, bool sanitize);

/// Waits for the launches so far, and reports one that failed.
llvm::Error synchronise(Device device);

/// The seconds that the device spends on what `launch` gives it.
llvm::Expected<double> measure(Device device, llvm::function_ref<llvm::Error()> launch);

class DeviceArray {
public:
  static llvm::Expected<DeviceArray> copyOf(const Array &array, Device device);

  /// `array` has this one's size.
  llvm::Error write(const Array &array);
  /// Waits for the launches so far.
  llvm::Expected<Array> read() const;

  void *data() const { return memory.get(); }

  Device device;
  Scalar element;
  std::vector<int64_t> shape;
  size_t byteCount;

private:
  DeviceArray(const Array &array, Device device, void *address);

  std::unique_ptr<void, void (*)(void *)> memory;
};

} // namespace tilec::driver
