// Whether a list of patterns matches every value.
#pragma once

#include "sema/program.h"
#include "sema/tree.h"

namespace tilec::sema {

/// A value that none of the patterns matches, written as a pattern.
std::optional<std::string> findUncovered(Program &program, ArrayRef<Pattern *> patterns);

} // namespace tilec::sema
