// Warnings: code that is valid, but probably not what its author meant.
#pragma once

#include "sema/entry.h"
#include "sema/kernel.h"

namespace tilec::sema {

/// For the user's declarations, once they are checked. Bodies with errors are left out.
void lintProgram(Program &program);
/// For what only the values of an instance's generics show.
void lintInstance(Program &program, const Instance &instance, const Kernel &kernel);

} // namespace tilec::sema
