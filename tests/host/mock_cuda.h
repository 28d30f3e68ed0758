// A stand-in for libcuda.so.1 that records what it is asked. Its "cubin" is a line of text: the
// architecture, the symbol, and each parameter's size in bytes. It takes a real cubin too, and
// prints that one's launches.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

struct CUctx_st {
  int device;
  unsigned long long id;
};

struct CUstream_st {
  CUctx_st *context;
};

namespace mock {

struct Launch {
  std::string symbol;
  std::string architecture;
  unsigned long long contextId;
  CUstream_st *stream;
  std::array<unsigned, 3> grid;
  std::vector<uint64_t> arguments; // each zero-extended from its size
};

struct State {
  std::vector<Launch> launches;
  int loads = 0;
  int loadError = 0;
  int launchError = 0;
  const void *unreachable = nullptr; // an address that no GPU can reach
  bool isCapturing = false; // loading then fails, unless the thread's capture mode is relaxed
};

/// Devices 0, 1 and 2 are sm_90, sm_100 and sm_80. MOCK_CUDA_INIT in the environment sets what
/// cuInit returns, MOCK_CUDA_SYNC what cuCtxSynchronize does, and MOCK_CUDA_VERSION the driver's
/// version.
State &state();

/// The calling thread's contexts; the last is current.
std::vector<CUctx_st *> &contextStack();

/// A context with an id that none had before.
CUctx_st newContext(int device);

} // namespace mock
