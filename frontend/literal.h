// Decodes the text of literal tokens.
#pragma once

#include "frontend/ast.h"

#include "llvm/Support/Error.h"

namespace tilec {

llvm::Expected<ast::Literal> decodeNumber(StringRef token, bool isFloat, Arena &arena);
llvm::Expected<ast::Literal> decodeString(StringRef token, Arena &arena);

} // namespace tilec
