// Patterns.
#include "frontend/parser.h"

namespace tilec {

using Kind = ast::Pattern::Kind;

ast::Pattern *Parser::pattern() {
  eat(T::Or);
  SmallVector<ast::Pattern *> choices{simplePattern()};
  while (eat(T::Or))
    choices.push_back(simplePattern());
  if (choices.size() == 1)
    return choices[0];
  auto *result = make<ast::Pattern>(since(choices[0]->span));
  result->kind = Kind::Or;
  result->parts = arena.copy(choices);
  return result;
}

ast::Pattern *Parser::simplePattern() {
  Nesting nesting(*this);
  auto *result = make<ast::Pattern>(peek().span);
  if (eat(T::Underscore)) {
    result->kind = Kind::Wildcard;
  } else if (eat(T::DotDot)) {
    result->kind = Kind::Rest;
  } else if (eatPrefix(T::And)) {
    eat(T::Mut);
    result->kind = Kind::Reference;
    result->parts = arena.copy(std::array{simplePattern()});
  } else if (eat(T::LParen)) {
    result->kind = Kind::Tuple;
    result->parts = list(T::RParen, [&] { return pattern(); });
    if (!failed && result->parts.size() == 1 && result->parts[0]->kind != Kind::Rest &&
        tokens[position - 2].kind != T::Comma)
      return result->parts[0];
  } else if (eat(T::LBracket)) {
    result->kind = Kind::Array;
    result->parts = list(T::RBracket, [&] { return pattern(); });
  } else if (at(T::Ref)) {
    unsupported(peek().span, "`ref` patterns; match on a reference instead");
  } else if (at(T::Mut) || at(T::Name)) {
    namedPattern(*result);
  } else if (at(T::Integer) || at(T::Float) || at(T::Minus) || at(T::True) || at(T::False) ||
             at(T::DotDotEq)) {
    valuePattern(*result);
  } else {
    expected("a pattern");
  }
  result->span = since(result->span);
  return result;
}

void Parser::namedPattern(ast::Pattern &result) {
  result.isMutable = eat(T::Mut);
  constexpr T pathFollowers[] = {T::ColonColon, T::LParen, T::LBrace, T::DotDot, T::DotDotEq};
  if (result.isMutable || !llvm::is_contained(pathFollowers, peek(1).kind)) {
    result.name = name();
    result.kind = failed ? Kind::Error : Kind::Binding;
    if (eat(T::At))
      result.parts = arena.copy(std::array{simplePattern()});
    return;
  }
  size_t start = position;
  result.path = path(PathStyle::Expression);
  if (eat(T::LParen)) {
    result.kind = Kind::TupleStruct;
    result.parts = list(T::RParen, [&] { return pattern(); });
  } else if (eat(T::LBrace)) {
    structPattern(result);
  } else if (!failed) {
    position = start;
    valuePattern(result);
  }
}

void Parser::structPattern(ast::Pattern &result) {
  result.kind = Kind::Struct;
  SmallVector<ast::Name> fields;
  SmallVector<ast::Pattern *> parts;
  separated(T::RBrace, [&] {
    result.hasRest = eat(T::DotDot);
    if (result.hasRest)
      return;
    bool isShorthand = peek(1).kind != T::Colon;
    if (!isShorthand) {
      Token field = advance();
      fields.push_back({text(field), field.span});
      advance();
    }
    parts.push_back(pattern());
    if (isShorthand)
      fields.push_back(parts.back()->name);
  });
  result.fields = arena.copy(fields);
  result.parts = arena.copy(parts);
}

void Parser::valuePattern(ast::Pattern &result) {
  result.kind = Kind::Value;
  if (!at(T::DotDotEq))
    result.low = pathOrLiteral();
  if (!at(T::DotDot) && !at(T::DotDotEq))
    return;
  result.kind = Kind::Range;
  result.isInclusive = advance().kind == T::DotDotEq;
  if (result.isInclusive || at(T::Integer) || at(T::Float) || at(T::Minus) || at(T::Name))
    result.high = pathOrLiteral();
}

} // namespace tilec
