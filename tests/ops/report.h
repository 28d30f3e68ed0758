// Passes a kernel's verdict on to Catch2.
#pragma once

#include "tests/ops/kernels.h"

#include <catch2/catch.hpp>

inline void report(const std::string &failures) {
  INFO(failures);
  CHECK(failures.empty());
}
