// Pairs brackets, and tells from the indentation where a brace is missing.
#pragma once

#include "frontend/lexer.h"

namespace tilec {

/// Sets each opener's `closer`. If the braces do not balance, it first supplies those that the
/// layout calls for, and makes the others `Unmatched`, so that one slip spoils only its own line.
void matchBrackets(std::vector<Token> &tokens, const SourceFile &file, Diagnostics &diagnostics);

} // namespace tilec
