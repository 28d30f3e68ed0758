// Runs typed trees with known generics. What is constant is computed; the rest becomes a kernel.
// So one evaluator serves `const` items, `const fn`, inlining and dead branches.
#pragma once

#include "sema/entry.h"
#include "sema/kernel.h"

namespace tilec::sema {

/// Null after an error. Notes in `instance` what its launcher must know about the kernel.
std::unique_ptr<Kernel> specialise(Program &program, Instance &instance);

/// The value of a `Call` term whose arguments are known.
Term evaluateCall(Program &program, Term call);
/// Reports a `const` item that cannot be evaluated.
void checkConstant(Program &program, Function &item);
int32_t discriminantOf(Program &program, const Variant &variant);

} // namespace tilec::sema
