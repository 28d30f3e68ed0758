// The GPU architectures that tilec builds for, and those of this machine.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tilec::toolchain {

inline constexpr llvm::StringLiteral gpuArchitectures[] = {"sm_80",  "sm_86",  "sm_87",  "sm_88",
                                                           "sm_89",  "sm_90",  "sm_100", "sm_103",
                                                           "sm_107", "sm_110", "sm_120", "sm_121"};

inline constexpr llvm::StringLiteral cpuArchitecture = "cpu";

struct Gpu {
  std::string name;
  std::string architecture;
};

/// At least one GPU, or why there is none. This starts NVIDIA's driver, which is slow.
llvm::Expected<std::vector<Gpu>> findGpus();

/// That of the first GPU that tilec can build for, else `sm_90`.
std::string defaultArchitecture();

} // namespace tilec::toolchain
