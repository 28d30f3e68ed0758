// Splits a file into tokens. It knows all of Rust's, so that host code can be skipped.
#pragma once

#include "frontend/diagnostics.h"

namespace tilec {

enum class TokenKind : uint8_t {
#define TOKEN(name, description) name,
#include "frontend/tokens.def"
};

StringRef describe(TokenKind kind);

struct Token {
  TokenKind kind;
  bool startsLine = false;
  Span span;
  /// For an opening bracket, the index of the token that closes it, or 0 if none does.
  uint32_t closer = 0;

  /// A brace that the text lacks. Its absence has been reported.
  bool isSupplied() const { return span.begin == span.end && kind != TokenKind::End; }
};

struct TokenList {
  std::vector<Token> tokens;     // the last is `End`
  std::vector<Span> docComments; // the text of each `///` line, in order
};

TokenList lex(const SourceFile &file, Diagnostics &diagnostics);

} // namespace tilec
