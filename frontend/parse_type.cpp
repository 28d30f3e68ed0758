// Types, paths and generics. Lifetimes are parsed and dropped.
#include "frontend/parser.h"

namespace tilec {

using Kind = ast::Type::Kind;

ast::Type *Parser::pathType(ast::Name name) {
  auto *type = make<ast::Type>(name.span);
  type->kind = Kind::Path;
  type->path = {name.span, nullptr, arena.copy(std::array{ast::PathSegment{name}})};
  return type;
}

void Parser::typeAfterSigil(ast::Type &result) {
  eat(T::Label);
  result.isMutable = eat(T::Mut);
  if (result.kind == Kind::Pointer && !result.isMutable && !eat(T::Const))
    expected("`mut` or `const`");
  result.elements = arena.copy(std::array{type()});
}

ast::Type *Parser::type() {
  Nesting nesting(*this);
  auto *result = make<ast::Type>(peek().span);
  if (eat(T::Underscore)) {
    result->kind = Kind::Infer;
  } else if (eat(T::Not)) {
    result->kind = Kind::Never;
  } else if (eatPrefix(T::And)) {
    result->kind = Kind::Reference;
    typeAfterSigil(*result);
  } else if (eat(T::Star)) {
    result->kind = Kind::Pointer;
    typeAfterSigil(*result);
  } else if (eat(T::LParen)) {
    result->kind = Kind::Tuple;
    result->elements = list(T::RParen, [&] { return type(); });
    if (!failed && result->elements.size() == 1 && tokens[position - 2].kind != T::Comma)
      return result->elements[0];
  } else if (eat(T::LBracket)) {
    result->elements = arena.copy(std::array{type()});
    result->kind = eat(T::Semicolon) ? Kind::Array : Kind::Slice;
    if (result->kind == Kind::Array)
      result->length = expression();
    expect(T::RBracket);
  } else if (eat(T::Impl)) {
    result->kind = Kind::Impl;
    result->bounds = bounds();
  } else if (at(T::Dyn) || at(T::Fn)) {
    unsupported(peek().span, at(T::Dyn) ? "`dyn`; take an `impl Trait`"
                                        : "function pointers; take an `impl Fn`");
  } else if (at(T::Name) || at(T::Less) || at(T::ColonColon)) {
    result->kind = Kind::Path;
    result->path = path(PathStyle::Type);
  } else {
    expected("a type");
  }
  result->span = since(result->span);
  if (failed)
    result->kind = Kind::Error;
  return result;
}

ast::Path Parser::path(PathStyle style) {
  ast::Path result{peek().span};
  SmallVector<ast::PathSegment> segments;
  if (eatPrefix(T::Less)) {
    result.selfType = type();
    if (eat(T::As))
      llvm::append_range(segments, path(PathStyle::Type).segments);
    expect(T::Greater);
    expect(T::ColonColon);
  }
  eat(T::ColonColon);
  do
    segments.push_back(segment(style));
  while (eat(T::ColonColon));
  result.segments = arena.copy(segments);
  result.span = since(result.span);
  return result;
}

ast::PathSegment Parser::segment(PathStyle style) {
  ast::PathSegment result{name()};
  bool isTurbofish = at(T::ColonColon) && (peek(1).kind == T::Less || peek(1).kind == T::Shl);
  if (isTurbofish)
    advance();
  if ((isTurbofish && eatPrefix(T::Less)) || (style == PathStyle::Type && eat(T::Less))) {
    result.arguments = genericArguments();
  } else if (style == PathStyle::Type && result.name.text.starts_with("Fn") && eat(T::LParen)) {
    result.isCallable = true;
    result.arguments = list(T::RParen, [&] {
      ast::Type *parameter = type();
      return ast::GenericArgument{parameter, nullptr, parameter->span};
    });
    if (eat(T::Arrow))
      result.result = type();
  }
  return result;
}

ArrayRef<ast::GenericArgument> Parser::genericArguments() {
  while (eat(T::Label))
    eat(T::Comma);
  return list(T::Greater, [&] {
    // Rust wants braces round a shape; `Tile<f32, [4, 8]>` is unambiguous without them.
    bool isArray = at(T::LBracket) && peek().closer;
    for (size_t i = position + 1; isArray && i < peek().closer;
         i = std::max<size_t>(i, tokens[i].closer) + 1)
      isArray = tokens[i].kind != T::Semicolon || tokens[i - 1].kind == T::Integer;
    bool isValue =
        isArray || at(T::LBrace) || at(T::Integer) || at(T::Minus) || at(T::True) || at(T::False);
    ast::GenericArgument argument;
    argument.span = peek().span;
    if (isValue)
      argument.value = at(T::LBrace) ? block() : unary();
    else
      argument.type = type();
    argument.span = since(argument.span);
    return argument;
  });
}

ArrayRef<ast::Path> Parser::bounds() {
  SmallVector<ast::Path> traits;
  do {
    if (eat(T::Question))
      path(PathStyle::Type);
    else if (!eat(T::Label))
      traits.push_back(path(PathStyle::Type));
  } while (eat(T::Plus));
  return arena.copy(traits);
}

void Parser::boundsOn(ast::Type *subject, ast::Generics &generics) {
  SmallVector<ast::Bound> all(generics.bounds);
  for (const ast::Path &trait : bounds())
    all.push_back({subject, trait});
  generics.bounds = arena.copy(all);
}

ast::Generics Parser::genericParameters() {
  ast::Generics generics;
  if (!eat(T::Less))
    return generics;
  while (eat(T::Label)) {
    if (eat(T::Colon))
      while (eat(T::Label) && eat(T::Plus)) {
      }
    eat(T::Comma);
  }
  generics.parameters = list(T::Greater, [&] {
    bool isConst = eat(T::Const);
    ast::GenericParameter parameter{name()};
    if (isConst && expect(T::Colon))
      parameter.constType = type();
    else if (eat(T::Colon))
      boundsOn(pathType(parameter.name), generics);
    if (at(T::Eq))
      unsupported(peek().span, "defaults for generic parameters");
    return parameter;
  });
  return generics;
}

void Parser::whereClause(ast::Generics &generics) {
  if (!eat(T::Where))
    return;
  while (!failed && !at(T::LBrace) && !at(T::Semicolon)) {
    ast::Type *subject = type();
    expect(T::Colon);
    boundsOn(subject, generics);
    if (!eat(T::Comma))
      return;
  }
}

} // namespace tilec
