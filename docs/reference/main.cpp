// tilec-reference FILE...: prints docs/library.md from the library's declarations and doc comments.
#include "frontend/parse.h"
#include "frontend/render.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

namespace tilec {
namespace {

using llvm::dyn_cast;

std::string replaceAll(StringRef pattern, StringRef replacement, std::string text) {
  for (llvm::Regex regex(pattern); regex.match(text);)
    text = regex.sub(replacement, text);
  return text;
}

std::string onOneLine(StringRef text) {
  std::string line = replaceAll("[ \n]{2,}|\n", " ", text.rtrim(" \n;=").str());
  return replaceAll(", ([)>])", "\\1", replaceAll("([(<]) ", "\\1", line));
}

/// A line of a doc comment, without its slashes or the brackets of rustdoc's links.
std::string prose(StringRef line) {
  line = line.trim().ltrim('/');
  line.consume_front("!");
  return replaceAll("\\[(`[[:alnum:]_:]+`)\\]", "\\1", line.trim().str());
}

class Page {
public:
  void add(const SourceFile &file) {
    size_t start = text.size();
    std::string title = llvm::sys::path::stem(file.path).str();
    text += "\n## " + title + "\n\n";
    for (StringRef line : llvm::split(file.text, '\n'))
      if (line.starts_with("//!"))
        text += prose(line) + "\n";
    size_t firstItem = text.size();
    for (const ast::Item *item : parseFile(file, arena, diagnostics))
      add(*item, 0, item->isPublic);
    if (text.size() == firstItem)
      text.resize(start);
    else
      contents.push_back("[" + title + "](#" + title + ")");
  }

  bool print() {
    for (const Diagnostic &error : diagnostics.sorted())
      render(error, sources, MessageFormat::Short, llvm::errs());
    llvm::outs()
        << "# Library\n\n"
           "Everything in `core`, which is always in scope. `scripts/reference` writes "
           "this page from [stdlib/core](../stdlib/core).\n\n"
           "An undeclared `N` or `M` in `[i32; N]` is any rank. \"Needs\" lists the rules "
           "that shapes and types must keep;\nan error explains the one that is broken. "
           "A `#[constant]` or `#[compile_time]` argument must be known at compile time.\n\n"
        << llvm::join(contents, ", ") << "\n"
        << text;
    return isComplete && !diagnostics.count();
  }

  SourceManager sources;

private:
  /// The declaration without its attributes, its body or its members.
  std::string signature(const ast::Item &item) {
    Span span = item.span;
    if (!item.attributes.empty())
      span.begin = item.attributes.back().span.end;
    const auto *function = dyn_cast<ast::FunctionItem>(&item);
    const auto *constant = dyn_cast<ast::ConstItem>(&item);
    if (function && function->body)
      span.end = function->body->span.begin;
    if (constant && constant->value)
      span.end = constant->value->span.begin;
    StringRef written = sources.text(span).ltrim();
    if (!function && !llvm::isa<ast::UseItem, ast::EnumItem>(item))
      written = written.split(" {\n").first;
    written.consume_front("pub ");
    written.consume_back(" {}");
    return onOneLine(written);
  }

  static ArrayRef<ast::Item *> membersOf(const ast::Item &item) {
    if (const auto *module = dyn_cast<ast::ModuleItem>(&item))
      return module->items;
    if (const auto *trait = dyn_cast<ast::TraitItem>(&item))
      return trait->members;
    const auto *impl = dyn_cast<ast::ImplItem>(&item);
    return impl && !impl->trait ? impl->members : ArrayRef<ast::Item *>();
  }

  void add(const ast::Item &item, size_t depth, bool isPublic) {
    bool isImpl = llvm::isa<ast::ImplItem>(item);
    if (isImpl ? llvm::none_of(membersOf(item), [](auto *member) { return member->isPublic; })
               : !isPublic)
      return;
    if (item.doc.empty() && !isImpl && !llvm::isa<ast::UseItem>(item)) {
      const SourceFile &file = sources.fileOf(item.span);
      llvm::errs() << file.path << ":" << file.position(item.span.begin).line << ": `"
                   << item.name.text << "` has no doc comment\n";
      isComplete = false;
    }
    std::string indent(2 * depth, ' ');
    text += (depth ? "" : "\n") + indent + "- `" + signature(item) + "`";
    for (auto [index, line] : llvm::enumerate(item.doc))
      text += (index ? " " : "\\\n" + indent + "  ") + prose(sources.text(line));
    for (const ast::Attribute &attribute : item.attributes) {
      StringRef name = attribute.path.last().text;
      if (name != "requires" && name != "marks")
        continue;
      auto quoted = llvm::map_range(attribute.arguments, [&](const ast::Expr *each) {
        return "`" + onOneLine(sources.text(each->span)) + "`";
      });
      text += (name == "marks" ? " Implements " : " Needs ") + llvm::join(quoted, ", ") + ".";
    }
    text += "\n";
    for (const ast::Item *member : membersOf(item))
      add(*member, depth + 1, member->isPublic || llvm::isa<ast::TraitItem>(item));
  }

  Arena arena;
  Diagnostics diagnostics;
  std::string text;
  std::vector<std::string> contents;
  bool isComplete = true;
};

} // namespace
} // namespace tilec

int main(int argc, char **argv) {
  llvm::ExitOnError orExit("tilec-reference: ");
  tilec::Page page;
  for (const char *path : llvm::ArrayRef(argv + 1, argc - 1))
    page.add(orExit(page.sources.read(path)));
  return page.print() ? 0 : 1;
}
