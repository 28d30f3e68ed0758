// Rust's rules of initialisation, moves and borrows.
#pragma once

#include "sema/infer.h"
#include "sema/tree.h"

namespace tilec::sema {

/// The body must be free of type errors.
void checkOwnership(Inference &inference, const Body &body);

} // namespace tilec::sema
