// Blocks, statements and the expressions that end in a block.
#include "frontend/parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec {

bool Parser::atBlockLike() const {
  return at(T::LBrace) || at(T::Unsafe) || at(T::If) || at(T::Match) || at(T::Loop) ||
         at(T::While) || at(T::For) || at(T::Label);
}

ast::Expr *Parser::blockLike() {
  Nesting nesting(*this);
  Span start = peek().span;
  ast::Name label;
  if (at(T::Label)) {
    label = {text(peek()), advance().span};
    expect(T::Colon);
  } else if (at(T::If)) {
    return ifExpression();
  } else if (at(T::Match)) {
    return matchExpression();
  }
  if (at(T::For))
    return forExpression(label);
  if (at(T::Loop) || at(T::While)) {
    auto *loop = make<ast::LoopExpr>(start);
    loop->label = label;
    if (advance().kind == T::While)
      loop->condition = condition();
    loop->body = block();
    loop->span = since(start);
    return loop;
  }
  bool isUnsafe = eat(T::Unsafe);
  ast::BlockExpr *result = block();
  result->isUnsafe = isUnsafe;
  result->label = label;
  result->span = since(start);
  return result;
}

ast::Expr *Parser::ifExpression() {
  auto *node = make<ast::IfExpr>(advance().span);
  node->condition = condition();
  node->then = block();
  if (eat(T::Else))
    node->otherwise = at(T::If) ? blockLike() : block();
  node->span = since(node->span);
  return node;
}

ast::Expr *Parser::matchExpression() {
  auto *node = make<ast::MatchExpr>(advance().span);
  node->subject = condition();
  expect(T::LBrace);
  SmallVector<ast::MatchExpr::Arm> arms;
  while (!failed && !eat(T::RBrace)) {
    ast::Attributes marks = attributes();
    lintAttributes(marks);
    ast::MatchExpr::Arm arm{pattern()};
    if (eat(T::If))
      arm.guard = expression();
    expect(T::FatArrow);
    bool isBlock = atBlockLike();
    arm.body = isBlock ? blockLike() : expression();
    arms.push_back(arm);
    setLintLevels(marks, since(arm.pattern->span));
    if (!eat(T::Comma) && !isBlock && !at(T::RBrace))
      expected("`,` or `}`");
  }
  node->arms = arena.copy(arms);
  node->span = since(node->span);
  return node;
}

ast::Expr *Parser::forExpression(ast::Name label) {
  auto *node = make<ast::ForExpr>(advance().span);
  node->label = label;
  node->pattern = pattern();
  expect(T::In);
  node->iterated = condition();
  node->body = block();
  node->span = since(node->span);
  return node;
}

ast::BlockExpr *Parser::block() {
  Token opener = peek();
  auto *node = make<ast::BlockExpr>(opener.span);
  if (!expect(T::LBrace))
    return node;
  llvm::SaveAndRestore outer(enclosing, groupAt(opener));
  SmallVector<ast::Statement> statements;
  while (!failed && !eat(T::RBrace)) {
    if (at(T::End)) {
      diagnostics.report(Diag::Unterminated, opener.span, "block");
      failed = gaveUp = true;
      break;
    }
    if (eat(T::Semicolon))
      continue;
    size_t start = statementStart = position;
    ast::Statement next = statement();
    if (failed) {
      // A `let` keeps its names, so that their uses raise nothing further.
      next = {.span = next.span,
              .pattern = next.pattern,
              .value = make<ast::Expr>(next.span),
              .fragment = next.value};
      skipStatement(start);
      diagnostics.markUnparsed(since(next.span));
    }
    if (!next.pattern && !next.item && !next.hasSemicolon && !next.fragment && at(T::RBrace))
      node->tail = next.value;
    else
      statements.push_back(next);
  }
  // A block that was cut short may have been going to have a value.
  if (previous.begin == previous.end && !node->tail)
    statements.push_back({.span = previous, .value = make<ast::Expr>(previous)});
  node->statements = arena.copy(statements);
  node->span = since(opener.span);
  return node;
}

ast::Statement Parser::statement() {
  Nesting nesting(*this);
  ast::Statement result{peek().span};
  size_t start = position;
  ast::Attributes marks = attributes();
  if (atItem()) {
    position = start;
    result.item = item();
  } else if (eat(T::Let) || ((peek(1).kind == T::Name || peek(1).kind == T::Mut) &&
                             !peek(1).startsLine && eatMisspelt("let"))) {
    letStatement(result);
  } else if (at(T::Mut) || (at(T::Name) && peek(1).kind == T::Colon)) {
    diagnostics.report(Diag::Expected, peek().span, "`let`", "a declaration without it")
        .fix(peek().span.start(), "let ", "add `let`");
    letStatement(result);
  } else {
    bool isBlock = atBlockLike();
    result.value = isBlock ? blockLike() : expression();
    if (isBlock && at(T::Dot)) {
      result.value = postfix(result.value);
      isBlock = false;
    }
    result.hasSemicolon = at(T::Semicolon) || (!isBlock && !at(T::RBrace));
    if (result.hasSemicolon)
      expectSemicolon();
  }
  if (auto *loop = llvm::dyn_cast_if_present<ast::ForExpr>(result.pattern ? nullptr : result.value))
    loop->attributes = marks;
  else if (!result.item)
    lintAttributes(marks);
  result.span = since(result.span);
  if (!result.item)
    setLintLevels(marks, result.span);
  return result;
}

void Parser::letStatement(ast::Statement &result) {
  result.pattern = pattern();
  if (eat(T::Colon))
    result.type = type();
  if (eat(T::Eq))
    result.value = expression();
  if (result.value && eat(T::Else))
    result.otherwise = block();
  expectSemicolon();
}

} // namespace tilec
