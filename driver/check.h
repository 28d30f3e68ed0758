// `tilec check`: reports mistakes, mends them, or does so on every save.
#pragma once

#include "driver/session.h"

namespace tilec::driver {

struct CheckOptions {
  std::vector<std::string> files;
  bool fix = false;
  bool watch = false;
};

ExitStatus check(const SourceOptions &source, const CheckOptions &options);

} // namespace tilec::driver
