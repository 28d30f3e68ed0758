// Items, and the search for kernel modules in host Rust.
#include "frontend/parser.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec {

bool Parser::atItem() const {
  constexpr T starters[] = {T::Fn,   T::Const, T::Static, T::Struct, T::Enum, T::Trait,
                            T::Impl, T::Type,  T::Mod,    T::Use,    T::Pub,  T::Extern};
  return !failed && llvm::is_contained(starters, peek(at(T::Unsafe) ? 1 : 0).kind);
}

ArrayRef<ast::Item *> Parser::moduleBody() { return items(T::End); }

ArrayRef<ast::Item *> Parser::items(T close) {
  Nesting nesting(*this);
  llvm::SaveAndRestore outer(enclosing,
                             close == T::End || failed ? enclosing : groupAt(tokens[position - 1]));
  SmallVector<ast::Item *> found;
  while (!failed && !eat(close)) {
    if (at(T::End)) {
      expected(describe(close));
      gaveUp = true;
      break;
    }
    size_t start = position;
    ast::Item *next = item();
    if (next)
      found.push_back(next);
    if (failed)
      skipItem(start);
  }
  return arena.copy(found);
}

bool Parser::visibility() {
  if (!eat(T::Pub))
    return false;
  StringRef scope = text(peek(1));
  if (at(T::LParen) && (scope == "crate" || scope == "super" || scope == "self" || scope == "in"))
    skipToken();
  return true;
}

ast::Item *Parser::item() {
  Span start = peek().span;
  uint32_t docStart = previous.end;
  ast::Attributes marks = attributes();
  if (marks.empty() && start != peek().span && (at(T::End) || at(T::RBrace)))
    return nullptr; // only inner attributes
  ArrayRef<Span> doc = docComments(docStart, peek().span.begin);
  statementStart = position;
  bool isPublic = visibility();
  ast::Item *result = itemAfterVisibility();
  if (!result)
    return nullptr;
  result->span = since(start);
  result->attributes = marks;
  result->doc = doc;
  result->isPublic = isPublic;
  result->isBroken = failed;
  setLintLevels(marks, result->span);
  return result;
}

ast::Item *Parser::itemAfterVisibility() {
  if (at(T::Unsafe) && (peek(1).kind == T::Impl || peek(1).kind == T::Trait))
    advance();
  switch (failed ? T::End : peek().kind) {
  case T::Const:
    return peek(1).kind == T::Fn || peek(1).kind == T::Unsafe ? function()
                                                              : valueItem<ast::ConstItem>();
  case T::Fn:
  case T::Unsafe:
    return function();
  case T::Static:
    return valueItem<ast::StaticItem>();
  case T::Struct:
    return structItem();
  case T::Enum:
    return enumItem();
  case T::Trait:
    return traitItem();
  case T::Impl:
    return implItem();
  case T::Type:
    return aliasItem();
  case T::Mod:
    return moduleItem();
  case T::Use: {
    auto *use = make<ast::UseItem>(advance().span);
    SmallVector<ast::UseItem::Import> imports;
    useTree({}, imports);
    expectSemicolon();
    use->imports = arena.copy(imports);
    return use;
  }
  default:
    if (atWord("macro_rules"))
      unsupported(peek().span, "`macro_rules!`; write a generic function");
    expected("an item, such as `fn`");
    return nullptr;
  }
}

ast::Item *Parser::function() {
  auto *node = make<ast::FunctionItem>({});
  node->isConst = eat(T::Const);
  node->isUnsafe = eat(T::Unsafe);
  node->keyword = peek().span;
  expect(T::Fn);
  node->name = name();
  node->generics = genericParameters();
  expect(T::LParen);
  node->parameters = list(T::RParen, [&] { return parameter(node->hasSelf); });
  if (eat(T::Arrow))
    node->result = type();
  whereClause(node->generics);
  if (!eat(T::Semicolon))
    node->body = block();
  return node;
}

ast::Parameter Parser::parameter(bool &hasSelf) {
  ast::Parameter result{attributes()};
  size_t self = at(T::And) ? 1 + (peek(1).kind == T::Label) : 0;
  self += peek(self).kind == T::Mut;
  if (text(peek(self)) != "self") {
    result.pattern = simplePattern();
    expect(T::Colon);
    result.type = type();
    setLintLevels(result.attributes, result.pattern->span);
    return result;
  }
  hasSelf = true;
  result.type = pathType({"Self", peek(self).span});
  if (eat(T::And)) {
    auto *reference = make<ast::Type>(previous.to(result.type->span));
    reference->kind = ast::Type::Kind::Reference;
    eat(T::Label);
    reference->isMutable = eat(T::Mut);
    reference->elements = arena.copy(std::array{result.type});
    result.type = reference;
  }
  result.pattern = simplePattern();
  if (eat(T::Colon))
    result.type = type();
  return result;
}

template <class Node>
ast::Item *Parser::valueItem() {
  auto *node = make<Node>(advance().span);
  node->name = at(T::Underscore) ? ast::Name{"_", advance().span} : name();
  expect(T::Colon);
  node->type = type();
  if (eat(T::Eq))
    node->value = expression();
  expectSemicolon();
  return node;
}

void Parser::variantBody(ast::Variant &variant, bool isPublic) {
  using Form = ast::Variant::Form;
  variant.form = eat(T::LBrace) ? Form::Named : eat(T::LParen) ? Form::Tuple : Form::Unit;
  if (variant.form == Form::Unit)
    return;
  size_t index = 0;
  variant.fields = list(variant.form == Form::Named ? T::RBrace : T::RParen, [&] {
    lintAttributes(attributes());
    ast::Variant::Field field{{}, nullptr, visibility() || isPublic};
    if (variant.form == Form::Named) {
      field.name = name();
      expect(T::Colon);
    } else {
      field.name = {arena.save(std::to_string(index++)), peek().span};
    }
    field.type = type();
    return field;
  });
}

ast::Item *Parser::structItem() {
  auto *node = make<ast::StructItem>(advance().span);
  node->name = node->body.name = name();
  node->generics = genericParameters();
  whereClause(node->generics);
  variantBody(node->body, false);
  whereClause(node->generics);
  if (node->body.form != ast::Variant::Form::Named)
    expectSemicolon();
  return node;
}

ast::Item *Parser::enumItem() {
  auto *node = make<ast::EnumItem>(advance().span);
  node->name = name();
  node->generics = genericParameters();
  whereClause(node->generics);
  expect(T::LBrace);
  node->variants = list(T::RBrace, [&] {
    lintAttributes(attributes());
    ast::Variant variant{name()};
    variantBody(variant, true);
    if (eat(T::Eq))
      variant.discriminant = expression();
    return variant;
  });
  return node;
}

ast::Item *Parser::traitItem() {
  auto *node = make<ast::TraitItem>(advance().span);
  node->name = name();
  node->generics = genericParameters();
  if (eat(T::Colon))
    boundsOn(pathType({"Self", node->name.span}), node->generics);
  whereClause(node->generics);
  expect(T::LBrace);
  node->members = items(T::RBrace);
  return node;
}

ast::Item *Parser::implItem() {
  auto *node = make<ast::ImplItem>(advance().span);
  node->generics = genericParameters();
  node->selfType = type();
  if (eat(T::For))
    node->trait = std::exchange(node->selfType, type());
  node->name = {"impl", node->selfType->span};
  whereClause(node->generics);
  expect(T::LBrace);
  node->members = items(T::RBrace);
  return node;
}

ast::Item *Parser::aliasItem() {
  auto *node = make<ast::AliasItem>(advance().span);
  node->name = name();
  node->generics = genericParameters();
  if (at(T::Semicolon) || at(T::Colon))
    unsupported(node->name.span, "associated types; give the trait a generic parameter");
  expect(T::Eq);
  node->type = type();
  expectSemicolon();
  return node;
}

ast::Item *Parser::moduleItem() {
  auto *node = make<ast::ModuleItem>(advance().span);
  node->name = name();
  node->isInline = !eat(T::Semicolon);
  if (node->isInline && expect(T::LBrace))
    node->items = items(T::RBrace);
  return node;
}

void Parser::useTree(SmallVector<ast::Name> prefix, SmallVector<ast::UseItem::Import> &imports) {
  Nesting nesting(*this);
  eat(T::ColonColon);
  do {
    if (!prefix.empty() && eat(T::Star))
      return imports.push_back({arena.copy(prefix)});
    if (eat(T::LBrace))
      return separated(T::RBrace, [&] { useTree(prefix, imports); });
    prefix.push_back(name());
  } while (eat(T::ColonColon));
  if (prefix.size() > 1 && prefix.back().text == "self")
    prefix.pop_back();
  ast::Name as = prefix.back();
  if (eat(T::As))
    as = at(T::Underscore) ? ast::Name{"_", advance().span} : name();
  if (!failed)
    imports.push_back({arena.copy(prefix), as});
}

/// At `#[cutile::module]`, or `#[cutile_macro::module(...)]`.
bool Parser::atKernelModule() const {
  return at(T::Pound) && peek(1).kind == T::LBracket && text(peek(2)).starts_with("cutile") &&
         peek(3).kind == T::ColonColon && text(peek(4)) == "module";
}

ArrayRef<ast::Item *> Parser::hostFile(size_t end) {
  Nesting nesting(*this);
  SmallVector<ast::Item *> found;
  while (!failed && position < end) {
    size_t start = position;
    if (atKernelModule()) {
      if (ast::Item *module = item())
        found.push_back(module);
      if (failed)
        skipItem(start);
    } else if (position == 0 && at(T::Pound) && peek(1).kind == T::Not) {
      while (at(T::Pound) && peek(1).kind == T::Not)
        attribute();
    } else if (at(T::Mod) && peek(1).kind == T::Name && peek(2).kind == T::LBrace &&
               peek(2).closer) {
      auto *host = make<ast::ModuleItem>(advance().span);
      host->name = name();
      host->isInline = host->isPublic = true;
      host->span = host->span.to(groupAt(peek()));
      host->items = hostFile(advance().closer);
      if (!host->items.empty())
        found.push_back(host);
    } else {
      advance();
    }
  }
  return arena.copy(found);
}

} // namespace tilec
