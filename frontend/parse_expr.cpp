// Operators and operands. Blocks and control flow are in parse_control.cpp.
#include "frontend/literal.h"
#include "frontend/parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec {

namespace {

struct OperatorRow {
  BinaryOp op;
  TokenKind token, assignToken;
  int precedence;
};

constexpr OperatorRow operators[] = {
#define X(name, text, token, assignToken, precedence)                                              \
  {BinaryOp::name, TokenKind::token, TokenKind::assignToken, precedence},
    TILEC_BINARY_OPS(X)
#undef X
};

const OperatorRow *findOperator(TokenKind OperatorRow::*column, TokenKind kind) {
  const OperatorRow *row = std::ranges::find(operators, kind, column);
  return kind == TokenKind::End || row == std::end(operators) ? nullptr : row;
}

} // namespace

ast::Expr *Parser::expression() {
  llvm::SaveAndRestore allow(allowStructLiteral, true);
  return assignment();
}

ArrayRef<ast::Expr *> Parser::expressions(T close) {
  return list(close, [&] { return expression(); });
}

/// What stands between `if`, `while`, `in` or `match` and the brace that follows.
ast::Expr *Parser::condition() {
  llvm::SaveAndRestore forbid(allowStructLiteral, false);
  if (!at(T::Let))
    return assignment();
  auto *let = make<ast::LetExpr>(advance().span);
  let->pattern = pattern();
  expect(T::Eq);
  let->value = assignment();
  let->span = since(let->span);
  return let;
}

ast::Expr *Parser::assignment() {
  Nesting nesting(*this);
  ast::Expr *left = binary(0);
  if (at(T::DotDot) || at(T::DotDotEq)) {
    auto *range = make<ast::RangeExpr>(left->span);
    range->isInclusive = advance().kind == T::DotDotEq;
    range->low = left;
    if (at(T::LBrace) && !allowStructLiteral)
      expected("the end of the range");
    range->high = binary(0);
    range->span = since(left->span);
    return range;
  }
  const OperatorRow *row = findOperator(&OperatorRow::assignToken, peek().kind);
  if (failed || (!row && !at(T::Eq)))
    return left;
  auto *assign = make<ast::AssignExpr>(left->span);
  if (row)
    assign->op = row->op;
  assign->opSpan = advance().span;
  assign->target = left;
  assign->value = assignment();
  assign->span = since(left->span);
  return assign;
}

ast::Expr *Parser::binary(int lowest) {
  Nesting nesting(*this);
  ast::Expr *left = unary();
  while (eat(T::As)) {
    nesting.deepen();
    auto *cast = make<ast::CastExpr>(left->span);
    cast->operand = left;
    // A scalar type takes no arguments, so `n as u32 < limit` is a comparison.
    cast->type = at(T::Name) && peek(1).kind == T::Less ? pathType(name()) : type();
    cast->span = since(left->span);
    left = cast;
  }
  for (bool compared = false; !failed; nesting.deepen()) {
    const OperatorRow *row = findOperator(&OperatorRow::token, peek().kind);
    if (!row || row->precedence < lowest)
      break;
    if (isComparison(row->op) && std::exchange(compared, true))
      unsupported(peek().span,
                  "chained comparisons; join them with `&&`, or write `::<` for generics");
    auto *node = make<ast::BinaryExpr>(left->span);
    node->op = row->op;
    node->opSpan = advance().span;
    node->left = left;
    node->right = binary(row->precedence + 1);
    node->span = since(left->span);
    left = node;
  }
  return left;
}

ast::Expr *Parser::unary() {
  Span start = peek().span;
  if (eatPrefix(T::And)) {
    Nesting nesting(*this);
    auto *borrow = make<ast::BorrowExpr>(start);
    borrow->isMutable = eat(T::Mut);
    borrow->operand = unary();
    borrow->span = since(start);
    return borrow;
  }
  if (!at(T::Minus) && !at(T::Not) && !at(T::Star))
    return postfix(primary());
  Nesting nesting(*this);
  auto *node = make<ast::UnaryExpr>(start);
  node->op = at(T::Minus) ? UnaryOp::Negate : at(T::Not) ? UnaryOp::Not : UnaryOp::Deref;
  advance();
  node->operand = unary();
  node->span = since(start);
  return node;
}

ast::Expr *Parser::postfix(ast::Expr *base) {
  for (Nesting nesting(*this);; nesting.deepen()) {
    Span start = base->span;
    // A bracket that starts the line after a block starts a statement: a `;` is missing.
    if (llvm::isa<ast::BlockExpr, ast::IfExpr>(base) && peek().startsLine && !at(T::Dot))
      return base;
    if (eat(T::Dot)) {
      base = member(base);
    } else if (eat(T::LParen)) {
      auto *call = make<ast::CallExpr>(start);
      call->callee = base;
      call->arguments = expressions(T::RParen);
      base = call;
    } else if (eat(T::LBracket)) {
      auto *index = make<ast::IndexExpr>(start);
      index->base = base;
      index->index = expression();
      expect(T::RBracket);
      base = index;
    } else {
      if (at(T::Question))
        unsupported(peek().span, "the `?` operator");
      return base;
    }
    base->span = since(start);
  }
}

/// Python's `where(...)` gets better advice as an unknown name than as a syntax error.
void Parser::acceptWhereAsName() {
  if (at(T::Where) && peek(1).kind == T::LParen)
    tokens[position].kind = T::Name;
}

ast::Expr *Parser::member(ast::Expr *base) {
  ast::PathSegment named;
  acceptWhereAsName();
  if (at(T::Integer)) {
    Token position = advance();
    named.name = {text(position), position.span};
  } else {
    named = segment(PathStyle::Expression);
    if (eat(T::LParen)) {
      auto *call = make<ast::MethodCallExpr>(base->span);
      call->receiver = base;
      call->method = named;
      call->arguments = expressions(T::RParen);
      return call;
    }
  }
  auto *field = make<ast::FieldExpr>(base->span);
  field->base = base;
  field->field = named.name;
  return field;
}

ast::Expr *Parser::primary() {
  if (atBlockLike())
    return blockLike();
  if (allowStructLiteral && peek(1).kind == T::LBrace && eatMisspelt("unsafe")) {
    ast::BlockExpr *body = block();
    body->isUnsafe = true;
    return body;
  }
  acceptWhereAsName();
  switch (failed ? T::End : peek().kind) {
  case T::Integer:
  case T::Float:
  case T::String:
  case T::True:
  case T::False:
    return literal();
  case T::LParen:
    return parenthesised();
  case T::LBracket:
    return array();
  case T::Name:
  case T::Less:
  case T::ColonColon:
    return named();
  case T::Move:
  case T::Or:
  case T::OrOr:
    return closure();
  case T::Break:
  case T::Continue:
  case T::Return:
    return jump();
  default:
    expected("an expression");
    return make<ast::Expr>(peek().span);
  }
}

ast::Expr *Parser::literal() {
  Token token = advance();
  auto *node = make<ast::LiteralExpr>(token.span);
  if (token.kind == T::True || token.kind == T::False) {
    node->literal = {ast::Literal::Kind::Bool, token.kind == T::True};
    return node;
  }
  llvm::Expected<ast::Literal> decoded =
      token.kind == T::String ? decodeString(text(token), arena)
                              : decodeNumber(text(token), token.kind == T::Float, arena);
  if (!decoded) {
    diagnostics.report(Diag::BadLiteral, token.span, llvm::toString(decoded.takeError()));
    return make<ast::Expr>(token.span);
  }
  node->literal = *decoded;
  return node;
}

ast::Expr *Parser::pathOrLiteral() {
  if (!at(T::Name))
    return unary();
  auto *node = make<ast::PathExpr>({});
  node->path = path(PathStyle::Expression);
  node->span = node->path.span;
  return node;
}

ast::Expr *Parser::parenthesised() {
  auto *tuple = make<ast::TupleExpr>(advance().span);
  tuple->elements = expressions(T::RParen);
  tuple->span = since(tuple->span);
  if (failed || tuple->elements.size() != 1 || tokens[position - 2].kind == T::Comma)
    return tuple;
  tuple->elements[0]->span = tuple->span;
  return tuple->elements[0];
}

ast::Expr *Parser::array() {
  Span start = advance().span;
  SmallVector<ast::Expr *> elements;
  if (!at(T::RBracket))
    elements.push_back(expression());
  if (eat(T::Semicolon)) {
    auto *repeat = make<ast::RepeatExpr>(start);
    repeat->element = elements[0];
    repeat->count = expression();
    expect(T::RBracket);
    repeat->span = since(start);
    return repeat;
  }
  if (eat(T::Comma))
    llvm::append_range(elements, expressions(T::RBracket));
  else if (!eat(T::RBracket))
    expected("`,` or `]`");
  auto *node = make<ast::ArrayExpr>(since(start));
  node->elements = arena.copy(elements);
  return node;
}

ast::Expr *Parser::named() {
  ast::Path name = path(PathStyle::Expression);
  if (at(T::LBrace) && allowStructLiteral)
    return structLiteral(name);
  if (!eat(T::Not)) {
    auto *node = make<ast::PathExpr>(name.span);
    node->path = name;
    return node;
  }
  auto *macro = make<ast::MacroExpr>(name.span);
  macro->name = name.last();
  if (eat(T::LBracket))
    macro->arguments = expressions(T::RBracket);
  else if (eat(T::LBrace))
    macro->arguments = expressions(T::RBrace);
  else if (expect(T::LParen))
    macro->arguments = expressions(T::RParen);
  macro->span = since(name.span);
  return macro;
}

ast::Expr *Parser::structLiteral(ast::Path path) {
  auto *node = make<ast::StructExpr>(path.span);
  node->path = path;
  advance();
  SmallVector<ast::StructExpr::Field> fields;
  separated(T::RBrace, [&] {
    ast::Name field{text(peek()), peek().span};
    if (eat(T::DotDot)) {
      node->base = expression();
    } else if (peek(1).kind == T::Colon) {
      advance();
      advance();
      fields.push_back({field, expression()});
    } else {
      if (!at(T::Name))
        expected("a field");
      fields.push_back({field, pathOrLiteral()});
    }
  });
  node->fields = arena.copy(fields);
  node->span = since(path.span);
  return node;
}

ast::Expr *Parser::closure() {
  auto *node = make<ast::ClosureExpr>(peek().span);
  node->isMove = eat(T::Move);
  expect(T::Or);
  node->parameters = list(T::Or, [&] {
    ast::Parameter parameter{{}, simplePattern()};
    if (eat(T::Colon))
      parameter.type = type();
    return parameter;
  });
  if (eat(T::Arrow))
    node->result = type();
  node->body = node->result ? block() : assignment();
  node->span = since(node->span);
  return node;
}

ast::Expr *Parser::jump() {
  using Jump = ast::JumpExpr::Jump;
  auto *node = make<ast::JumpExpr>(peek().span);
  node->jump = at(T::Break) ? Jump::Break : at(T::Continue) ? Jump::Continue : Jump::Return;
  advance();
  if (node->jump != Jump::Return && at(T::Label)) {
    Token label = advance();
    node->label = {text(label), label.span};
  }
  constexpr T enders[] = {T::Semicolon, T::RBrace, T::RParen, T::RBracket, T::Comma, T::End};
  if (node->jump != Jump::Continue && !llvm::is_contained(enders, peek().kind))
    node->value = assignment();
  node->span = since(node->span);
  return node;
}

} // namespace tilec
