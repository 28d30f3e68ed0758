#include "frontend/lexer.h"

#include "frontend/brackets.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ConvertUTF.h"

namespace tilec {

StringRef describe(TokenKind kind) {
  static constexpr const char *descriptions[] = {
#define TOKEN(name, description) description,
#include "frontend/tokens.def"
  };
  return descriptions[static_cast<int>(kind)];
}

namespace {

/// Close to Unicode's XID classes: all but the blocks of spaces, punctuation and symbols.
bool isLetter(llvm::UTF32 c) {
  return c >= 0xC0 && c != 0xD7 && c != 0xF7 && (c < 0x2000 || c > 0x303F) &&
         (c < 0xE000 || c > 0xFFFF) && c < 0x1F000;
}

class Lexer {
public:
  Lexer(const SourceFile &file, Diagnostics &diagnostics)
      : file(file), text(file.text), diagnostics(diagnostics), at(file.contentStart()) {}

  TokenList run() {
    list.tokens.reserve(text.size() / 3);
    if (!isValidUtf8())
      at = text.size();
    if (rest().starts_with("#!") && !rest().starts_with("#!["))
      skipLine();
    for (skipTrivia(); at < text.size(); skipTrivia()) {
      start = at;
      TokenKind kind = next();
      list.tokens.push_back({kind, std::exchange(sawNewline, false), current()});
    }
    Span end = list.tokens.empty() ? current() : list.tokens.back().span;
    list.tokens.push_back({TokenKind::End, true, end.after()});
    matchBrackets(list.tokens, file, diagnostics);
    return std::move(list);
  }

private:
  char peek(size_t ahead = 0) const { return at + ahead < text.size() ? text[at + ahead] : '\0'; }
  StringRef rest() const { return text.substr(at); }
  Span spanOf(size_t begin, size_t end) const {
    return {uint32_t(file.base + begin), uint32_t(file.base + end)};
  }
  Span current() const { return spanOf(start, at); }
  void skipLine() {
    StringRef line = rest().take_front(rest().find('\n'));
    at += std::min(line.find('\r'), line.size());
  }

  bool isValidUtf8() {
    const llvm::UTF8 *cursor = text.bytes_begin();
    if (file.isLibrary ||
        (llvm::isLegalUTF8String(&cursor, text.bytes_end()) && !text.contains('\0')))
      return true;
    size_t bad = std::min<size_t>(cursor - text.bytes_begin(), text.find('\0'));
    diagnostics.report(Diag::NotUtf8, spanOf(bad, bad + 1)).help("save it with the UTF-8 encoding");
    return false;
  }

  llvm::UTF32 characterAt(size_t offset) const {
    const llvm::UTF8 *cursor = text.bytes_begin() + offset;
    llvm::UTF32 character = 0;
    llvm::convertUTF8Sequence(&cursor, text.bytes_end(), &character, llvm::strictConversion);
    return character;
  }

  bool isNameCharacter(size_t ahead = 0) const {
    char c = peek(ahead);
    return llvm::isAlnum(c) || c == '_' || (!llvm::isASCII(c) && isLetter(characterAt(at + ahead)));
  }

  void skipName() {
    for (;; at += llvm::getNumBytesForUTF8(peek())) {
      at += rest().take_while([](char c) { return llvm::isAlnum(c) || c == '_'; }).size();
      if (llvm::isASCII(peek()) || !isNameCharacter())
        return;
    }
  }

  void skipTrivia() {
    while (at < text.size()) {
      start = at;
      if (peek() == ' ') {
        ++at;
      } else if (llvm::isSpace(peek())) {
        sawNewline |= peek() == '\n' || peek() == '\r';
        ++at;
      } else if (rest().starts_with("//")) {
        bool isDoc = peek(2) == '/' && peek(3) != '/';
        skipLine();
        if (isDoc)
          list.docComments.push_back(spanOf(start + 3, at));
      } else if (rest().starts_with("/*")) {
        skipBlockComment();
      } else {
        return;
      }
    }
  }

  void skipBlockComment() {
    for (unsigned depth = 0; at < text.size();) {
      if (rest().starts_with("/*")) {
        ++depth;
        at += 2;
      } else if (rest().starts_with("*/")) {
        at += 2;
        if (--depth == 0)
          return;
      } else {
        ++at;
      }
    }
    diagnostics.report(Diag::Unterminated, spanOf(start, start + 2), "comment");
  }

  TokenKind next() {
    if (llvm::isDigit(peek()))
      return number();
    if (peek() == '"')
      return string();
    if (peek() == '\'')
      return characterOrLabel();
    if (llvm::isAlpha(peek()) || peek() == '_' || (!llvm::isASCII(peek()) && isNameCharacter()))
      return word();
#define PUNCTUATION(name, spelling)                                                                \
  if (rest().starts_with(spelling)) {                                                              \
    at += sizeof(spelling) - 1;                                                                    \
    return TokenKind::name;                                                                        \
  }
#include "frontend/tokens.def"
    uint32_t character = characterAt(at);
    at += llvm::getNumBytesForUTF8(peek());
    Diagnostic &unknown = diagnostics.report(Diag::UnknownCharacter, current(),
                                             llvm::formatv("U+{0:X-4}", character));
    // What a word processor or a web page puts in place of plain characters.
    constexpr std::pair<uint32_t, StringRef> lookalikes[] = {
        {0xA0, " "}, {0xD7, "*"}, {0x2013, "-"}, {0x2212, "-"}, {0xFF0C, ","}, {0xFF1B, ";"}};
    for (auto [code, plain] : lookalikes)
      if (code == character)
        unknown.fix(current(), plain, "it only looks like `" + plain + "`");
    return TokenKind::Invalid;
  }

  TokenKind word() {
    skipName();
    StringRef name = text.slice(start, at);
    if ((name == "r" || name == "br" || name == "cr") && rest().ltrim('#').starts_with("\""))
      return rawString();
    if ((name == "b" || name == "c") && peek() == '"')
      return string();
    if (name == "r" && peek() == '#' && isNameCharacter(1)) {
      start = ++at;
      skipName();
      return TokenKind::Name;
    }
    return llvm::StringSwitch<TokenKind>(name)
#define KEYWORD(name, spelling) .Case(spelling, TokenKind::name)
#include "frontend/tokens.def"
        .Default(TokenKind::Name);
  }

  void skipDigits() {
    while (llvm::isDigit(peek()) || peek() == '_')
      ++at;
  }

  TokenKind number() {
    skipDigits();
    size_t integerEnd = at;
    // In `pair.0.1` the digits are fields, and in `1..2` and `1.max(2)` the dot is not theirs.
    bool isField = !list.tokens.empty() && list.tokens.back().kind == TokenKind::Dot;
    if (!isField && peek() == '.' && peek(1) != '.' &&
        (llvm::isDigit(peek(1)) || !isNameCharacter(1))) {
      ++at;
      skipDigits();
    }
    size_t sign = peek(1) == '+' || peek(1) == '-';
    if (llvm::toLower(peek()) == 'e' && (llvm::isDigit(peek(1 + sign)) || peek(1 + sign) == '_')) {
      at += 1 + sign;
      skipDigits();
    }
    bool isFloat = at != integerEnd;
    skipName();
    return isFloat ? TokenKind::Float : TokenKind::Integer;
  }

  TokenKind closeString(size_t closing, size_t length) {
    if (closing < text.size()) {
      at = closing + length;
      return TokenKind::String;
    }
    diagnostics.report(Diag::Unterminated, spanOf(start, start + 1), "string");
    skipLine();
    return TokenKind::Invalid;
  }

  TokenKind string() {
    size_t closing = at + 1;
    while (closing < text.size() && text[closing] != '"')
      closing += text[closing] == '\\' ? 2 : 1;
    return closeString(closing, 1);
  }

  TokenKind rawString() {
    size_t hashes = rest().find('"');
    return closeString(text.find('"' + std::string(hashes, '#'), at + hashes + 1), hashes + 1);
  }

  TokenKind characterOrLabel() {
    ++at;
    size_t length =
        peek() == '\\' ? rest().take_front(12).find('\'', 2) : llvm::getNumBytesForUTF8(peek());
    if (length != StringRef::npos && peek(length) == '\'') {
      at += length + 1;
      return TokenKind::Character;
    }
    skipName();
    return TokenKind::Label;
  }

  const SourceFile &file;
  StringRef text;
  Diagnostics &diagnostics;
  size_t at;
  size_t start = 0;
  bool sawNewline = true;
  TokenList list;
};

} // namespace

TokenList lex(const SourceFile &file, Diagnostics &diagnostics) {
  return Lexer(file, diagnostics).run();
}

} // namespace tilec
