// Passes a kernel's verdict on to Catch2.
#pragma once

#include "tests/ops/kernels.h"

#include <catch2/catch.hpp>

inline void report(const ops::Verdict &verdict) {
  if (!verdict.knownFaults.empty())
    WARN(verdict.knownFaults);
  INFO(verdict.failures);
  CHECK(verdict.failures.empty());
}
