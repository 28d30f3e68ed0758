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
  enclosing = file.whole();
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

namespace {

StringRef nearestKeyword(StringRef word) {
  constexpr std::pair<StringRef, StringRef> foreign[] = {
      {"def", "fn"}, {"fun", "fn"}, {"func", "fn"}, {"var", "let"}, {"auto", "let"}};
  for (auto [theirs, ours] : foreign)
    if (word == theirs)
      return ours;
  return nearestName(word, {"let", "for", "while", "loop", "match", "return", "unsafe", "const",
                            "static", "struct", "enum", "trait", "impl", "use", "mod", "pub"});
}

} // namespace

void Parser::expected(const llvm::Twine &what) {
  const Token &found = peek();
  if (std::exchange(failed, true) || found.kind == T::Invalid || found.isSupplied())
    return;
  if (found.kind == T::Unmatched && text(found) == "{") {
    diagnostics.report(Diag::Unterminated, found.span, "brace");
    return;
  }
  std::string description =
      found.kind == T::Name ? ("`" + text(found) + "`").str() : describe(found.kind).str();
  // What is missing at the end of a line is that line's mistake, not the next one's.
  constexpr T lineEnders[] = {T::Comma, T::Semicolon, T::LParen, T::LBracket, T::LBrace};
  bool isAbove = found.startsLine && position > 0 && position != statementStart &&
                 !llvm::is_contained(lineEnders, tokens[position - 1].kind);
  Diagnostic &error = diagnostics.report(Diag::Expected, isAbove ? previous.after() : found.span,
                                         what.str(), description);
  const Token &first = tokens[statementStart];
  if (StringRef keyword = nearestKeyword(text(first));
      first.kind == T::Name && !keyword.empty() && position - statementStart <= 1)
    error.fix(first.span, keyword, "did you mean `" + keyword + "`?");
}

void Parser::unsupported(Span span, StringRef what) {
  if (!std::exchange(failed, true))
    diagnostics.report(Diag::Unsupported, span, what);
}

void Parser::expectSemicolon() {
  if (failed || eat(T::Semicolon))
    return;
  if (peek().isSupplied())
    return;
  // A line that cannot start a statement goes on from this one.
  if (!at(T::RBrace) && !at(T::End) && !(peek().startsLine && atStatement()))
    return expected("`;`");
  diagnostics.report(Diag::Expected, previous.after(), "`;`", "the end of the line")
      .fix(previous.after(), ";", "add `;`");
}

bool Parser::eatMisspelt(StringRef keyword) {
  if (!at(T::Name) || nearestKeyword(text(peek())) != keyword)
    return false;
  Token word = advance();
  diagnostics
      .report(Diag::Expected, word.span, ("`" + keyword + "`").str(),
              ("`" + text(word) + "`").str())
      .fix(word.span, keyword, "write `" + keyword + "`");
  return true;
}

bool Parser::atStatement() const {
  constexpr T starters[] = {T::Name,   T::Let,  T::Pound,   T::Return, T::Break, T::Continue,
                            T::LParen, T::Star, T::Integer, T::Float,  T::True,  T::False};
  return llvm::is_contained(starters, peek().kind) || atBlockLike() || atItem();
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
    if (eatPrefix(close))
      return;
    // The next line starts another parameter or field.
    bool lacksComma = at(T::Name) && peek().startsLine && peek(1).kind == T::Colon;
    if (!lacksComma)
      return expected("`,` or " + describe(close));
    diagnostics.report(Diag::Expected, previous.after(), "`,`", "the end of the line")
        .fix(previous.after(), ",", "add `,`");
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
    bool isLast = at(T::Semicolon) && position >= error && peek(1).startsLine;
    skipToken();
    if (isLast)
      return;
  }
}

void Parser::skipItem(size_t start) {
  size_t error = position;
  failed = gaveUp;
  position = start;
  size_t indentation = file.indentation(peek().span.begin).size();
  Span header = file.lineSpan(file.position(tokens[error].span.begin).line);
  auto atNextItem = [&] {
    return position >= error && peek().startsLine && (atItem() || at(T::Pound)) &&
           file.indentation(peek().span.begin).size() <= indentation;
  };
  do
    skipToken();
  while (!failed && !at(T::End) && !at(T::RBrace) && !atNextItem());
  diagnostics.markUnparsed({header.begin, std::min(header.end, previous.end)});
}

/// Gives nothing for an inner attribute, of which only lint levels mean anything.
std::optional<ast::Attribute> Parser::attribute() {
  Span start = advance().span;
  bool isInner = eat(T::Not);
  StringRef word = text(peek(1));
  bool isLint = word == "allow" || word == "warn" || word == "deny";
  if (at(T::LBracket) && ((isInner && !isLint) || peek(1).kind != T::Name)) {
    skipToken();
    return std::nullopt;
  }
  expect(T::LBracket);
  ast::Attribute result{start, path(PathStyle::Expression)};
  if (eat(T::LParen))
    result.arguments = expressions(T::RParen);
  else if (eat(T::Eq))
    result.arguments = arena.copy(std::array{expression()});
  expect(T::RBracket);
  result.span = since(start);
  if (isInner)
    setLintLevels(result, enclosing);
  return isInner || failed ? std::nullopt : std::optional(result);
}

ast::Attributes Parser::attributes() {
  SmallVector<ast::Attribute> found;
  while (at(T::Pound))
    if (std::optional<ast::Attribute> next = attribute())
      found.push_back(*next);
  return arena.copy(found);
}

void Parser::setLintLevels(ast::Attributes found, Span scope) {
  for (const ast::Attribute &attribute : found) {
    std::optional<Level> level = attribute.lintLevel();
    for (const ast::Expr *argument : level ? attribute.arguments : ArrayRef<ast::Expr *>())
      if (const auto *lint = llvm::dyn_cast<ast::PathExpr>(argument); lint && lint->path.isName())
        diagnostics.setLevel(scope, lint->path.last().text, lint->span, *level);
  }
}

void Parser::lintAttributes(ast::Attributes found) {
  constexpr StringRef harmless[] = {"doc", "rustfmt"};
  for (const ast::Attribute &attribute : found)
    if (!attribute.lintLevel() &&
        !llvm::is_contained(harmless, attribute.path.segments[0].name.text))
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
