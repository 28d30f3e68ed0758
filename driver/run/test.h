// `tilec test`: runs the `#[test]` functions of a file.
#pragma once

#include "driver/run/device.h"
#include "driver/session.h"

namespace tilec::driver {

struct TestOptions {
  std::string file;
  std::string filter; // only tests whose path holds it run
  std::optional<Device> device;
  bool sanitize = false;
  bool showOutput = false; // of tests that pass too
  std::string tileiras;
};

ExitStatus test(const SourceOptions &source, const TestOptions &options);

} // namespace tilec::driver
