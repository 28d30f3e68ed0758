#include "frontend/literal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

namespace tilec {

llvm::Expected<ast::Literal> decodeNumber(StringRef token, bool isFloat, Arena &arena) {
  std::string spelling = token.str();
  std::erase(spelling, '_');
  StringRef rest = arena.save(spelling);
  unsigned radix = 10;
  if (rest.consume_front("0x"))
    radix = 16;
  else if (rest.consume_front("0o"))
    radix = 8;
  else if (rest != "0bf16" && rest.consume_front("0b"))
    radix = 2;

  ast::Literal literal{isFloat ? ast::Literal::Kind::Float : ast::Literal::Kind::Integer};
  literal.text = rest.take_while([&](char c) {
    return radix == 16 ? llvm::isHexDigit(c)
                       : llvm::isDigit(c) || (isFloat && StringRef(".eE+-").contains(c));
  });
  literal.suffix = rest.drop_front(literal.text.size());
  if (radix == 10 && (literal.suffix.starts_with("f") || literal.suffix.ends_with("f16") ||
                      literal.suffix == "tf32"))
    literal.kind = ast::Literal::Kind::Float;

  double ignored = 0;
  if (literal.kind == ast::Literal::Kind::Float ? !llvm::to_float(literal.text, ignored)
                                                : literal.text.getAsInteger(radix, literal.integer))
    return llvm::createStringError("`" + token + "` is not a number of at most 64 bits");
  return literal;
}

namespace {

/// Consumes what follows a backslash. False if it is no escape.
bool decodeEscape(StringRef &rest, std::string &out) {
  constexpr llvm::StringLiteral letters = "nrt0\\'\"";
  constexpr char meanings[] = "\n\r\t\0\\'\"";
  if (size_t index = letters.find(rest.front()); index != StringRef::npos) {
    out += meanings[index];
    rest = rest.drop_front();
    return true;
  }
  if (rest.front() == '\n' || rest.front() == '\r') {
    rest = rest.ltrim();
    return true;
  }
  unsigned code = 0;
  if (rest.consume_front("x")) {
    if (rest.size() < 2 || rest.take_front(2).getAsInteger(16, code) || code > 0x7F)
      return false;
    rest = rest.drop_front(2);
  } else if (!rest.consume_front("u{") || rest.consumeInteger(16, code) ||
             !rest.consume_front("}")) {
    return false;
  }
  char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
  char *end = bytes;
  bool isCharacter = llvm::ConvertCodePointToUTF8(code, end);
  out.append(bytes, end);
  return isCharacter;
}

} // namespace

llvm::Expected<ast::Literal> decodeString(StringRef token, Arena &arena) {
  bool isRaw = token.take_until([](char c) { return c == '"'; }).contains('r');
  StringRef rest = token.slice(token.find('"') + 1, token.rfind('"'));
  std::string text;
  while (!rest.empty()) {
    if (!isRaw && rest.consume_front("\\")) {
      if (!decodeEscape(rest, text))
        return llvm::createStringError("unknown escape in a string");
    } else if (rest.consume_front("\r\n")) {
      text += '\n';
    } else {
      text += rest.front();
      rest = rest.drop_front();
    }
  }
  return ast::Literal{ast::Literal::Kind::String, 0, arena.save(text)};
}

} // namespace tilec
