// Tokens and trees for the corners of Rust's grammar.
#include "frontend/lexer.h"
#include "frontend/parse.h"

#include <catch2/catch.hpp>

using namespace tilec;
using llvm::cast;

namespace {

struct Parsed {
  Parsed(std::string text, std::string path = "test.tile")
      : file(sources.add(std::move(path), std::move(text))) {}

  std::vector<std::string> tokens() {
    std::vector<std::string> texts;
    for (const Token &token : lex(file, diagnostics).tokens)
      if (token.kind != TokenKind::End)
        texts.push_back(file.slice(token.span).str());
    return texts;
  }

  ArrayRef<ast::Item *> items() { return parseFile(file, arena, diagnostics); }

  SourceManager sources;
  const SourceFile &file;
  Diagnostics diagnostics;
  Arena arena;
};

/// With parentheses round every operator.
std::string grouping(const ast::Expr &expr, const SourceFile &file) {
  if (const auto *binary = llvm::dyn_cast<ast::BinaryExpr>(&expr))
    return "(" + grouping(*binary->left, file) + std::string(spelling(binary->op)) +
           grouping(*binary->right, file) + ")";
  if (const auto *conversion = llvm::dyn_cast<ast::CastExpr>(&expr))
    return "(" + grouping(*conversion->operand, file) + " as)";
  return file.slice(expr.span).str();
}

std::string grouping(const std::string &text) {
  Parsed parsed("const X: i32 = " + text + ";");
  const ast::Expr &value = *cast<ast::ConstItem>(parsed.items()[0])->value;
  CHECK(parsed.diagnostics.count() == 0);
  return grouping(value, parsed.file);
}

using Texts = std::vector<std::string>;

} // namespace

TEST_CASE("a dot belongs to a number only where Rust says") {
  CHECK(Parsed("0i32..n").tokens() == Texts{"0i32", "..", "n"});
  CHECK(Parsed("pair.0.1").tokens() == Texts{"pair", ".", "0", ".", "1"});
  CHECK(Parsed("1.max(2.)").tokens() == Texts{"1", ".", "max", "(", "2.", ")"});
  CHECK(Parsed("1e-5f32-0x1e-2").tokens() == Texts{"1e-5f32", "-", "0x1e", "-", "2"});
}

TEST_CASE("comments, strings and characters hide brackets") {
  CHECK(Parsed("/* a /* } */ b */ x // }").tokens() == Texts{"x"});
  CHECK(Parsed(R"(r#"a"}"# '}' '\'' 'a b"\"")").tokens() ==
        Texts{R"(r#"a"}"#)", "'}'", R"('\'')", "'a", R"(b"\"")"});
}

TEST_CASE("operators group as Rust's do") {
  CHECK(grouping("a + b * c - d") == "((a+(b*c))-d)");
  CHECK(grouping("a | b ^ c & d << e + f") == "(a|(b^(c&(d<<(e+f)))))");
  CHECK(grouping("a || b && c == d | e") == "(a||(b&&(c==(d|e))))");
  CHECK(grouping("-a as u32 < b * c as u32") == "((-a as)<(b*(c as)))");
}

TEST_CASE("only the kernel modules of a Rust file are read") {
  Parsed parsed("macro_rules! m { ($x:tt) => { '{' } }\n"
                "mod outer { async fn host() -> Result<(), E> { f().await?; }\n"
                "  #[cutile::module] mod kernels { fn k<const S: [i32; 2]>(x: A<B<C>>) {} } }",
                "host.rs");
  ArrayRef<ast::Item *> items = parsed.items();
  CHECK(parsed.diagnostics.count() == 0);
  REQUIRE(items.size() == 1);
  const auto &kernels = cast<ast::ModuleItem>(*cast<ast::ModuleItem>(items[0])->items[0]);
  CHECK(kernels.name.text == "kernels");
  CHECK(kernels.items[0]->name.text == "k");
}

TEST_CASE("positions count lines and characters, however the file was saved") {
  for (const char *ending : {"\n", "\r\n", "\r"}) {
    Parsed parsed(std::string("\xEF\xBB\xBF// one") + ending + "\tgröße $");
    LineColumn at = parsed.file.position(lex(parsed.file, parsed.diagnostics).tokens[1].span.begin);
    CHECK(at.line == 2);
    CHECK(at.column == 8);
  }
}

TEST_CASE("nesting past the limit is one error") {
  for (const char *piece : {"(", "{", "-", "a+", "a.b(", "if a {} else ", "|a|"}) {
    std::string text = "fn f() {";
    for (int i = 0; i < 100000; ++i)
      text += piece;
    text.append(std::ranges::count(text, '{') - std::ranges::count(text, '}'), '}');
    Parsed parsed(text);
    CHECK(parsed.items().size() == 1);
    REQUIRE(parsed.diagnostics.count() == 1);
    CHECK(parsed.diagnostics.sorted()[0].kind == Diag::LimitExceeded);
  }
}
