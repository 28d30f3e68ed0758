// Hover, signature help and inlay hints.
#include "driver/lsp/features.h"
#include "frontend/lexer.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::lsp {

namespace {

using Kind = sema::Index::Kind;
using T = TokenKind;

std::string oneLine(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

SmallVector<std::string> parameterTexts(const Analysis &analysis, const ast::FunctionItem &item) {
  return llvm::map_to_vector(item.parameters, [&](const ast::Parameter &parameter) {
    Span pattern = parameter.pattern->span;
    Span type = parameter.type->span;
    return oneLine(analysis.text(type.begin < pattern.begin ? type : pattern.to(type)));
  });
}

/// As it is written, without its attributes or its body.
std::string declarationOf(const Analysis &analysis, const sema::Decl &decl) {
  const ast::Item *item = decl.item;
  if (const auto *variant = llvm::dyn_cast<sema::Variant>(&decl))
    return variant->adt()->isEnum ? (decl.owner->name + "::" + decl.name).str()
                                  : declarationOf(analysis, *decl.owner);
  if (!item)
    return (decl.describe() + " " + decl.name).str();
  Span span{item->attributes.empty() ? item->span.begin : item->attributes.back().span.end,
            item->span.end};
  if (const auto *function = llvm::dyn_cast<ast::FunctionItem>(item); function && function->body)
    span.end = std::min(span.end, function->body->span.begin);
  StringRef text = analysis.text(span).trim().rtrim(';');
  while (text.starts_with("//"))
    text = text.split('\n').second.ltrim();
  if (llvm::isa<sema::Module, sema::Trait>(decl))
    text = text.split('{').first.rtrim();
  return text.str();
}

json::Object markdown(const std::string &text) {
  return json::Object{{"kind", "markdown"}, {"value", text}};
}

std::string shapeNote(const sema::Program &program, sema::Term type) {
  type = sema::withoutReferences(type);
  if (!program.isTile(type) || !type->isGround() || type->hasError ||
      !type->args[0]->is(sema::TermKind::Scalar))
    return "";
  uint64_t count = 1;
  for (sema::Term side : type->args[1]->args)
    count = llvm::SaturatingMultiply<uint64_t>(count, side->value);
  return counted(count, "element") + ", " +
         counted(llvm::divideCeil(count * info(type->args[0]->scalar()).bits, 8), "byte");
}

struct OpenCall {
  Span name;
  unsigned argument;
  bool isMethod;
};

/// The innermost call whose parentheses hold the cursor.
std::optional<OpenCall> openCall(const Cursor &cursor) {
  Diagnostics ignored;
  std::vector<Token> tokens = lex(cursor.file, ignored).tokens;
  std::erase_if(tokens, [&](const Token &token) {
    return token.span.begin >= cursor.offset || token.span.begin == token.span.end;
  });
  unsigned commas = 0;
  int depth = 0;
  for (size_t i = tokens.size(); i-- > 1;) {
    T kind = tokens[i].kind;
    depth += kind == T::RParen || kind == T::RBracket || kind == T::RBrace;
    commas += kind == T::Comma && depth == 0;
    if (kind == T::Let && depth == 0)
      break;
    if ((kind != T::LParen && kind != T::LBracket && kind != T::LBrace) || depth-- > 0)
      continue;
    size_t name = i - 1;
    for (int angles = 0; name > 1 && (angles > 0 || tokens[name].kind == T::Greater ||
                                      tokens[name].kind == T::ColonColon);
         --name)
      angles += (tokens[name].kind == T::Greater) - (tokens[name].kind == T::Less);
    if (kind == T::LParen && tokens[name].kind == T::Name)
      return OpenCall{tokens[name].span, commas, name > 0 && tokens[name - 1].kind == T::Dot};
    commas = depth = 0;
  }
  return std::nullopt;
}

} // namespace

std::string signatureOf(const Analysis &analysis, const sema::Function &function) {
  const auto *item = llvm::dyn_cast<ast::FunctionItem>(function.item);
  if (!item || item->isBroken)
    return oneLine(declarationOf(analysis, function));
  return llvm::formatv("{0}fn {1}({2}){3}", item->isUnsafe ? "unsafe " : "", function.name,
                       llvm::join(parameterTexts(analysis, *item), ", "),
                       item->result ? " -> " + oneLine(analysis.text(item->result->span)) : "");
}

std::string documentationOf(const Analysis &analysis, const sema::Decl &decl) {
  const ast::Item *item = decl.item ? decl.item : decl.owner ? decl.owner->item : nullptr;
  std::string text;
  for (Span line : item ? item->doc : ArrayRef<Span>()) {
    StringRef words = analysis.text(line);
    words.consume_front(" ");
    text += (words + "\n").str();
  }
  return StringRef(text).rtrim().str();
}

json::Value hover(const Cursor &cursor) {
  const sema::Index::Mention *mention = cursor.mention();
  if (!mention)
    return nullptr;
  const Analysis &analysis = cursor.analysis;
  std::string name = analysis.text(mention->span).str();
  sema::Term type = mention->type;
  std::string code =
      mention->decl ? declarationOf(analysis, *mention->decl)
      : !type       ? "type " + name
                    : (mention->kind == Kind::Generic ? "const " : "") + name + ": " + str(type);
  SmallVector<std::string> parts{"```rust\n" + code + "\n```"};
  if (mention->decl && type && !type->isUnit() && !type->hasError)
    parts.push_back("Here it gives `" + str(type) + "`.");
  if (type)
    parts.push_back(shapeNote(analysis.session.program, type));
  if (mention->decl)
    parts.push_back(documentationOf(analysis, *mention->decl));
  llvm::erase(parts, "");
  return json::Object{{"contents", markdown(llvm::join(parts, "\n\n"))},
                      {"range", analysis.range(mention->span)}};
}

json::Value signatureHelp(const Cursor &cursor) {
  std::optional<OpenCall> call = openCall(cursor);
  const sema::Index::Mention *mention =
      call ? Cursor{cursor.analysis, cursor.file, call->name.begin}.mention() : nullptr;
  const auto *function =
      llvm::dyn_cast_if_present<sema::Function>(mention ? mention->decl : nullptr);
  if (!function || function->isValue || function->item->isBroken)
    return nullptr;
  json::Array parameters;
  for (std::string &text :
       parameterTexts(cursor.analysis, *llvm::cast<ast::FunctionItem>(function->item)))
    parameters.push_back(json::Object{{"label", std::move(text)}});
  json::Object signature{{"label", signatureOf(cursor.analysis, *function)},
                         {"documentation", markdown(documentationOf(cursor.analysis, *function))},
                         {"parameters", std::move(parameters)}};
  return json::Object{{"signatures", json::Array{std::move(signature)}},
                      {"activeSignature", 0},
                      {"activeParameter", call->argument + call->isMethod}};
}

json::Value inlayHints(const Cursor &cursor, uint32_t end) {
  json::Array hints;
  for (const sema::Index::Variable &variable : cursor.analysis.index.variables)
    if (variable.isInferred && Span{cursor.offset, end}.contains(variable.name.span) &&
        !variable.type->hasError && !variable.type->is(sema::TermKind::Function))
      hints.push_back(json::Object{{"position", cursor.analysis.range(variable.name.span).end},
                                   {"label", ": " + str(variable.type)},
                                   {"kind", int(protocol::InlayHintKind::Type)}});
  return hints;
}

} // namespace tilec::lsp
