// `tilec run`: one launch, on arrays from the command line.
#pragma once

#include "driver/run/executable.h"

namespace tilec::driver {

struct RunOptions {
  std::string file;
  std::vector<std::string> arguments;
  std::optional<Device> device;
  bool sanitize = false;
  bool time = false;
  std::vector<int64_t> grid;
  std::string outputFolder;
  std::string tileiras;
};

ExitStatus run(const SourceOptions &source, const RunOptions &options);

} // namespace tilec::driver
