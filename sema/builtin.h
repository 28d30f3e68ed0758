// The primitives that `#[builtin(...)]` binds library functions to.
#pragma once

#include <cstdint>

namespace tilec::sema {

enum class Builtin : uint8_t {
#define BUILTIN(name) name,
#include "sema/builtins.def"
};

} // namespace tilec::sema
