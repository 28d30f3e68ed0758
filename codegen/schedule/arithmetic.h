// Cheaper forms of floating-point operations. docs/scheduling.md states their errors.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::schedule {

/// Fast math: the hardware's approximations, and factors moved to where they are computed once.
/// It leaves dead ops behind.
void approximate(ct::EntryOp entry);

} // namespace tilec::schedule
