// Writes a module as Tile IR bytecode, the input of tileiras.
#pragma once

#include "codegen/dialect/dialect.h"

#include <string>

namespace tilec::bytecode {

enum class Version : uint8_t { V13_3 = 3, V13_4, V13_5 };

/// The module must verify, and the passes must have consumed its marks. Fails, with an error at the
/// op, if something in it is newer than `version`.
mlir::FailureOr<std::string> write(ct::ModuleOp module, Version version, bool withDebugInfo);

} // namespace tilec::bytecode
