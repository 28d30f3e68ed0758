// NumPy's file format.
#pragma once

#include "driver/run/array.h"

namespace tilec::driver {

/// Takes header versions 1 to 3, either byte order and either order of axes.
llvm::Expected<Array> readNpy(StringRef file);

/// Floats that NumPy lacks are written as `f32`, which holds them exactly.
llvm::Expected<std::string> writeNpy(Array array);

} // namespace tilec::driver
