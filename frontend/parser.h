// The recursive-descent parser, shared by the parse_*.cpp files. Others use parse.h.
#pragma once

#include "frontend/lexer.h"
#include "frontend/parse.h"

namespace tilec {

/// After an error the parser stays quiet and unwinds to the enclosing statement or item, which
/// skips to the next one. So one mistake gives one message.
class Parser {
public:
  Parser(const SourceFile &file, Arena &arena, Diagnostics &diagnostics);

  ArrayRef<ast::Item *> moduleBody();
  ArrayRef<ast::Item *> hostFile(size_t end);
  ArrayRef<ast::Item *> hostFile() { return hostFile(tokens.size() - 1); }
  std::optional<InstanceSyntax> instance();

private:
  using T = TokenKind;
  static constexpr unsigned maxNesting = 500;

  /// Counts depth in the tree, which bounds the recursion of every later phase.
  class Nesting {
  public:
    explicit Nesting(Parser &parser) : parser(parser), outer(parser.depth) { deepen(); }
    ~Nesting() { parser.depth = outer; }
    void deepen();

  private:
    Parser &parser;
    unsigned outer;
  };

  // parser.cpp
  const Token &peek(size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  bool at(T kind) const { return !failed && peek().kind == kind; }
  bool atWord(StringRef word) const { return at(T::Name) && text(peek()) == word; }
  StringRef text(const Token &token) const { return file.slice(token.span); }
  Span groupAt(const Token &opener) const { return opener.span.to(tokens[opener.closer].span); }
  Span since(Span start) const { return start.to(previous); }
  Token advance();
  bool eat(T kind);
  /// Also takes `kind` off the front of a longer token: `>` from `>>`.
  bool eatPrefix(T kind);
  bool expect(T kind);
  void expected(const llvm::Twine &what);
  void unsupported(Span span, StringRef what);
  void expectSemicolon();
  /// Takes a name that is nearly `keyword`, and reports it.
  bool eatMisspelt(StringRef keyword);
  bool atStatement() const;
  ast::Name name();
  void skipToken();
  void skipStatement(size_t start);
  void skipItem(size_t start);
  std::optional<ast::Attribute> attribute();
  ast::Attributes attributes();
  void setLintLevels(ast::Attributes found, Span scope);
  /// Where only lints can stand.
  void lintAttributes(ast::Attributes found);
  ArrayRef<Span> docComments(uint32_t begin, uint32_t end);

  /// Elements separated by commas, up to and including `close`.
  void separated(T close, llvm::function_ref<void()> parse);
  template <class Parse>
  auto list(T close, Parse parse) {
    SmallVector<decltype(parse())> elements;
    separated(close, [&] { elements.push_back(parse()); });
    return arena.copy(elements);
  }

  template <class Node>
  Node *make(Span span) {
    Node *node = arena.make<Node>({});
    node->span = span;
    return node;
  }

  // parse_type.cpp
  enum class PathStyle : uint8_t { Type, Expression };
  ast::Type *type();
  ast::Type *pathType(ast::Name name);
  void typeAfterSigil(ast::Type &type);
  ast::Path path(PathStyle style);
  ast::PathSegment segment(PathStyle style);
  ArrayRef<ast::GenericArgument> genericArguments();
  ArrayRef<ast::Path> bounds();
  void boundsOn(ast::Type *subject, ast::Generics &generics);
  ast::Generics genericParameters();
  void whereClause(ast::Generics &generics);

  // parse_pattern.cpp
  ast::Pattern *pattern();
  ast::Pattern *simplePattern();
  void namedPattern(ast::Pattern &pattern);
  void structPattern(ast::Pattern &pattern);
  void valuePattern(ast::Pattern &pattern);

  // parse_expr.cpp
  ast::Expr *expression();
  ast::Expr *condition();
  ast::Expr *assignment();
  ast::Expr *binary(int lowest);
  ast::Expr *unary();
  ast::Expr *postfix(ast::Expr *base);
  void acceptWhereAsName();
  ast::Expr *member(ast::Expr *base);
  ast::Expr *primary();
  ast::Expr *literal();
  ast::Expr *pathOrLiteral();
  ast::Expr *parenthesised();
  ast::Expr *array();
  ast::Expr *named();
  ast::Expr *structLiteral(ast::Path path);
  ast::Expr *closure();
  ast::Expr *jump();
  ArrayRef<ast::Expr *> expressions(T close);

  // parse_control.cpp
  bool atBlockLike() const;
  ast::Expr *blockLike();
  ast::BlockExpr *block();
  ast::Expr *ifExpression();
  ast::Expr *matchExpression();
  ast::Expr *forExpression(ast::Name label);
  ast::Statement statement();
  void letStatement(ast::Statement &statement);

  // parse_item.cpp
  bool atItem() const;
  ArrayRef<ast::Item *> items(T close);
  ast::Item *item();
  ast::Item *itemAfterVisibility();
  bool visibility();
  ast::Item *function();
  ast::Parameter parameter(bool &hasSelf);
  template <class Node>
  ast::Item *valueItem();
  void variantBody(ast::Variant &variant, bool isPublic);
  ast::Item *structItem();
  ast::Item *enumItem();
  ast::Item *traitItem();
  ast::Item *implItem();
  ast::Item *aliasItem();
  ast::Item *moduleItem();
  void useTree(SmallVector<ast::Name> prefix, SmallVector<ast::UseItem::Import> &imports);
  bool atKernelModule() const;

  const SourceFile &file;
  Arena &arena;
  Diagnostics &diagnostics;
  std::vector<Token> tokens;
  std::vector<Span> docs;
  size_t position = 0;
  size_t statementStart = 0; // or the start of the item
  Span previous;
  Span enclosing; // what an inner attribute covers
  unsigned depth = 0;
  bool failed = false;
  bool gaveUp = false;
  bool allowStructLiteral = true;
};

} // namespace tilec
