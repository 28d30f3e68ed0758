#include "tests/gpu/device.h"

#include <dlfcn.h>

namespace {

void *openDriver() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    FAIL("these tests need NVIDIA's driver");
  void *context = nullptr;
  bool isReady = !reinterpret_cast<int (*)(unsigned)>(dlsym(library, "cuInit"))(0) &&
                 !reinterpret_cast<int (*)(void **, int)>(
                     dlsym(library, "cuDevicePrimaryCtxRetain"))(&context, 0) &&
                 !reinterpret_cast<int (*)(void *)>(dlsym(library, "cuCtxSetCurrent"))(context);
  if (!isReady)
    FAIL("these tests need a GPU");
  return library;
}

} // namespace

void *driverFunction(const char *name) {
  static void *library = openDriver();
  return dlsym(library, name);
}
