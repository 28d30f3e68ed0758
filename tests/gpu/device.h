// Memory for tests: the GPU's, through the driver alone, or with TILEC_TEST_ON_CPU set, the CPU's.
#pragma once

#include "runtime/tilec.h"

#include <catch2/catch.hpp>

#include <cmath>
#include <random>
#include <vector>

inline bool isOnCpu() { return std::getenv("TILEC_TEST_ON_CPU"); }

/// Where a test tagged [any-device] launches.
inline tilec::Stream testStream() { return isOnCpu() ? tilec::cpu : nullptr; }

/// A function of NVIDIA's driver. The first use makes the first GPU's context current.
void *driverFunction(const char *name);

template <class... Arguments>
int tryDriver(const char *name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(driverFunction(name))(arguments...);
}

template <class... Arguments>
void driver(const char *name, Arguments... arguments) {
  if (int result = tryDriver(name, arguments...))
    FAIL(name << " failed with " << result);
}

/// An array on the device, and the values that it was given.
template <class T>
class Buffer {
public:
  explicit Buffer(std::vector<T> values) : host(std::move(values)) {
    if (isOnCpu()) {
      onCpu = host;
      device = onCpu.data();
      return;
    }
    driver("cuMemAlloc_v2", &device, bytes());
    driver("cuMemcpyHtoD_v2", device, host.data(), bytes());
  }
  ~Buffer() {
    if (!isOnCpu())
      tryDriver("cuMemFree_v2", device);
  }
  Buffer(const Buffer &) = delete;
  Buffer &operator=(const Buffer &) = delete;

  static Buffer random(size_t count) {
    static std::mt19937 engine(Catch::rngSeed());
    std::normal_distribution<float> normal;
    std::vector<T> values(count);
    for (T &value : values)
      value = T(normal(engine));
    return Buffer(std::move(values));
  }

  /// So that an element that is never written cannot pass.
  static Buffer poisoned(size_t count) { return Buffer(std::vector<T>(count, T(NAN))); }

  /// Waits for the device.
  std::vector<T> read() const {
    if (isOnCpu())
      return onCpu;
    std::vector<T> values(host.size());
    driver("cuMemcpyDtoH_v2", values.data(), device, bytes());
    return values;
  }

  double operator[](size_t index) const { return host[index]; }

  T *device = nullptr;
  const std::vector<T> host;

private:
  size_t bytes() const { return host.size() * sizeof(T); }

  std::vector<T> onCpu;
};

/// Fails at the first element that is further than `relative * |expected| + absolute` from its
/// expected value. An expected NaN means that the element must still be poisoned.
template <class T>
void requireClose(const Buffer<T> &buffer, const std::vector<double> &expected, double relative,
                  double absolute) {
  std::vector<T> actual = buffer.read();
  REQUIRE(actual.size() == expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    double value = actual[i];
    if (std::isnan(expected[i])
            ? !std::isnan(value)
            : !(std::abs(value - expected[i]) <= relative * std::abs(expected[i]) + absolute))
      FAIL("element " << i << " is " << value << ", not " << expected[i]);
  }
}

#define REQUIRE_LAUNCH(...)                                                                        \
  do {                                                                                             \
    tilec::Status status = __VA_ARGS__;                                                            \
    INFO(status.message());                                                                        \
    REQUIRE(status.ok());                                                                          \
  } while (false)
