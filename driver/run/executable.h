// A session's instances, loaded into this process and called with arguments known at run time.
#pragma once

#include "driver/compilation.h"
#include "driver/run/device.h"

namespace tilec::driver {

struct ExecutableOptions {
  Device device = Device::Cpu;
  bool sanitize = false; // on the CPU
  std::string tileiras;
  const passes::Options *passes = nullptr;
};

/// A tensor, or a pointer to the first element, in the memory of the executable's device.
struct View {
  View(const DeviceArray &array) : array(&array), extents(array.shape) {}

  const DeviceArray *array;
  std::vector<int64_t> extents;
  std::vector<int64_t> strides; // none for a dense tensor
  int64_t offset = 0;           // in elements, like the strides
};

/// A scalar has its parameter's type.
using Argument = std::variant<Constant, View>;

/// It calls the launchers that a library would have. A variant is compiled or assembled when a
/// launch first picks it. Errors with a place in the source go to the session, which must outlive
/// the executable; the call then fails with `AlreadyReported`.
class Executable {
public:
  static llvm::Expected<Executable> load(Session &session, const ExecutableOptions &options);
  Executable(Executable &&) noexcept;
  Executable &operator=(Executable &&) noexcept;
  ~Executable();

  /// Its `interfaces` describe the instances, in the session's order.
  const Compilation &compilation() const;

  /// On a GPU this does not wait; see `synchronise`. `grid` is for an instance that fixes none.
  llvm::Error launch(size_t instance, ArrayRef<Argument> arguments, tilec_grid grid = {1, 1, 1});

private:
  struct State;
  explicit Executable(std::unique_ptr<State> state);

  std::unique_ptr<State> state;
};

/// Whether a crash now would be a kernel's fault. A signal handler may ask.
bool isRunningOnCpu();

} // namespace tilec::driver
