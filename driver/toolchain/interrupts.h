// Holds back Ctrl-C until temporary files and child processes are gone.
#pragma once

#include <chrono>

namespace tilec::toolchain {

/// While one exists, a signal that would end the program is only noted; the last one's destructor
/// raises it again. They nest, but belong to one thread.
class DeferredInterrupts {
public:
  DeferredInterrupts();
  ~DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts &) = delete;
  DeferredInterrupts &operator=(const DeferredInterrupts &) = delete;

  bool isPending() const;

  /// Returns when such a signal has come or a child has ended since the last call, or at
  /// `deadline`.
  void waitUntil(std::chrono::steady_clock::time_point deadline) const;
};

} // namespace tilec::toolchain
