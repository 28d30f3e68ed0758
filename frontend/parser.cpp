// The parser's cursor, errors and recovery.
#include "frontend/parser.h"

#include <algorithm>

namespace tilec {

Parser::Parser(const SourceFile &file, Arena &arena, Diagnostics &diagnostics)
    : file(file), arena(arena), diagnostics(diagnostics) {
  TokenList lexed = lex(file, diagnostics);
  tokens = std::move(lexed.tokens);
  docs = std::move(lexed.docComments);
  previous = {file.base, file.base};
}

void Parser::Nesting::deepen() {
  if (++parser.depth <= maxNesting || parser.failed)
    return;
  parser.diagnostics.report(Diag::LimitExceeded, parser.peek().span, "the nesting of this code",
                            maxNesting);
  parser.failed = parser.gaveUp = true;
}

Token Parser::advance() {
  Token token = peek();
  previous = token.span;
  position += token.kind != T::End;
  return token;
}

bool Parser::eat(T kind) {
  if (!at(kind))
    return false;
  advance();
  return true;
}

bool Parser::eatPrefix(T kind) {
  struct Split {
    T whole, first, rest;
  };
  constexpr Split splits[] = {
      {T::Shr, T::Greater, T::Greater},  {T::ShrEq, T::Greater, T::GreaterEq},
      {T::GreaterEq, T::Greater, T::Eq}, {T::Shl, T::Less, T::Less},
      {T::AndAnd, T::And, T::And},       {T::OrOr, T::Or, T::Or}};
  for (Split split : splits) {
    if (kind != split.first || !at(split.whole))
      continue;
    Token &token = tokens[position];
    previous = {token.span.begin, token.span.begin + 1};
    token = {split.rest, false, {previous.end, token.span.end}};
    return true;
  }
  return eat(kind);
}

bool Parser::expect(T kind) {
  if (eatPrefix(kind))
    return true;
  expected(describe(kind));
  return false;
}

void Parser::expected(const llvm::Twine &what) {
  const Token &found = peek();
  if (std::exchange(failed, true) || found.kind == T::Invalid)
    return;
  std::string description =
      found.kind == T::Name ? ("`" + text(found) + "`").str() : describe(found.kind).str();
  // What is missing at the end of a line is that line's mistake, not the next one's.
  Span where = found.startsLine && position > 0 && position != statementStart ? previous.after()
                                                                              : found.span;
  diagnostics.report(Diag::Expected, where, what.str(), description);
}

void Parser::unsupported(Span span, StringRef what) {
  if (!std::exchange(failed, true))
    diagnostics.report(Diag::Unsupported, span, what);
}

void Parser::expectSemicolon() {
  if (failed || eat(T::Semicolon))
    return;
  if (!peek().startsLine && !at(T::RBrace))
    return expected("`;`");
  diagnostics.report(Diag::Expected, previous.after(), "`;`", "the end of the line")
      .fix(previous.after(), ";", "add `;`");
}

ast::Name Parser::name() {
  if (!at(T::Name)) {
    expected("a name");
    return {"", peek().span};
  }
  Token token = advance();
  return {text(token), token.span};
}

void Parser::separated(T close, llvm::function_ref<void()> parse) {
  while (!failed && !eatPrefix(close)) {
    parse();
    if (eat(T::Comma))
      continue;
    if (!eatPrefix(close))
      expected("`,` or " + describe(close));
    return;
  }
}

/// A whole bracketed group counts as one token.
void Parser::skipToken() {
  if (peek().closer)
    position = peek().closer;
  advance();
}

void Parser::skipStatement(size_t start) {
  size_t error = position;
  failed = gaveUp;
  for (position = start; !failed && !at(T::End) && !at(T::RBrace);) {
    bool startsStatement = at(T::Let) || at(T::For) || at(T::If) || at(T::While) || atItem();
    if (position > start && position >= error && peek().startsLine && startsStatement)
      return;
    bool isLast = at(T::Semicolon) && position >= error;
    skipToken();
    if (isLast)
      return;
  }
}

void Parser::skipItem(size_t start) {
  size_t error = position;
  failed = gaveUp;
  position = start;
  do
    skipToken();
  while (!failed && !at(T::End) && !at(T::RBrace) &&
         !(position >= error && peek().startsLine && (atItem() || at(T::Pound))));
}

ast::Attributes Parser::attributes() {
  SmallVector<ast::Attribute> found;
  while (at(T::Pound)) {
    Span start = advance().span;
    bool isInner = eat(T::Not);
    if (at(T::LBracket) && (isInner || peek(1).kind != T::Name)) {
      skipToken();
      continue;
    }
    expect(T::LBracket);
    ast::Attribute attribute{start, path(PathStyle::Expression)};
    if (eat(T::LParen))
      attribute.arguments = expressions(T::RParen);
    else if (eat(T::Eq))
      attribute.arguments = arena.copy(std::array{expression()});
    if (!expect(T::RBracket))
      break;
    attribute.span = since(start);
    found.push_back(attribute);
  }
  return arena.copy(found);
}

void Parser::lintAttributes(ast::Attributes found) {
  constexpr StringRef harmless[] = {"allow", "expect", "doc", "rustfmt"};
  for (const ast::Attribute &attribute : found)
    if (!llvm::is_contained(harmless, attribute.path.segments[0].name.text))
      diagnostics.report(Diag::BadAttribute, attribute.span, "this attribute cannot stand here");
}

ArrayRef<Span> Parser::docComments(uint32_t begin, uint32_t end) {
  auto first = std::ranges::lower_bound(docs, begin, {}, &Span::begin);
  auto last = std::ranges::lower_bound(docs, end, {}, &Span::begin);
  return arena.copy(ArrayRef(docs).slice(first - docs.begin(), last - first));
}

std::optional<InstanceSyntax> Parser::instance() {
  InstanceSyntax syntax;
  if (peek(1).kind == T::Eq) {
    syntax.exportedAs = name();
    advance();
  }
  syntax.path = path(PathStyle::Type);
  expect(T::End);
  return failed ? std::nullopt : std::optional(syntax);
}

ArrayRef<ast::Item *> parseFile(const SourceFile &file, Arena &arena, Diagnostics &diagnostics) {
  Parser parser(file, arena, diagnostics);
  return file.path.ends_with(".rs") ? parser.hostFile() : parser.moduleBody();
}

std::optional<InstanceSyntax> parseInstance(const SourceFile &file, Arena &arena,
                                            Diagnostics &diagnostics) {
  return Parser(file, arena, diagnostics).instance();
}

} // namespace tilec
