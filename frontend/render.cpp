#include "frontend/render.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Unicode.h"

#include <algorithm>

namespace tilec {

namespace {

using Colour = llvm::raw_ostream::Colors;

/// Source text as a terminal should show it: tabs as four spaces, and nothing unprintable.
struct Displayed {
  std::string text;
  unsigned width = 0;

  explicit Displayed(StringRef bytes) {
    while (!bytes.empty()) {
      StringRef character = bytes.take_front(llvm::getNumBytesForUTF8(bytes.front()));
      int columns = llvm::sys::unicode::columnWidthUTF8(character);
      if (character == "\t") {
        text += "    ";
        width += 4;
      } else {
        text += columns < 0 ? "\uFFFD" : character;
        width += columns < 0 ? 1 : columns;
      }
      bytes = bytes.drop_front(columns < 0 ? 1 : character.size());
    }
  }
};

class HumanPrinter {
public:
  HumanPrinter(const SourceManager &sources, llvm::raw_ostream &out) : sources(sources), out(out) {}

  void print(const Diagnostic &diagnostic) {
    accent = diagnostic.level == Level::Error ? Colour::RED : Colour::YELLOW;
    paint(accent, diagnostic.levelName() + "[" + codeOf(diagnostic.kind) + "]");
    paint(Colour::SAVEDCOLOR, ": " + diagnostic.message);
    out << '\n';
    std::vector<Diagnostic::Label> labels = diagnostic.labels;
    if (diagnostic.span && !std::ranges::count(labels, diagnostic.span, &Diagnostic::Label::span))
      labels.push_back({diagnostic.span, ""});
    printLabels(labels, diagnostic.span);
    for (const std::string &note : diagnostic.notes)
      footer("note", note);
    for (const std::string &help : diagnostic.helps)
      footer("help", help);
    for (const Diagnostic::Fix &fix : diagnostic.fixes)
      footer("help", fix.description);
    if (StringRef lint = lintOf(diagnostic.kind); !lint.empty())
      footer("note", ("`#[allow(" + lint + ")]` turns this off").str());
    out << '\n';
  }

private:
  static constexpr unsigned context = 120; // bytes of a long line shown on each side of a span

  void paint(Colour colour, const llvm::Twine &text) {
    out.changeColor(colour, true) << text;
    out.resetColor();
  }

  void margin(StringRef number = "") {
    paint(Colour::BLUE, std::string(gutter - number.size(), ' ') + number + " |");
  }

  void footer(StringRef kind, StringRef text) {
    paint(Colour::BLUE, std::string(gutter, ' ') + " = ");
    paint(Colour::SAVEDCOLOR, kind);
    out << ": " << text << '\n';
  }

  void printLabels(std::vector<Diagnostic::Label> &labels, Span primary) {
    const SourceFile *home = primary ? &sources.fileOf(primary) : nullptr;
    std::ranges::sort(labels, {}, [&](const Diagnostic::Label &label) {
      return std::tuple(&sources.fileOf(label.span) != home, label.span.begin, label.text);
    });
    for (const Diagnostic::Label &label : labels) {
      unsigned line = sources.fileOf(label.span).position(label.span.begin).line;
      gutter = std::max(gutter, std::to_string(line).size());
    }
    const SourceFile *current = nullptr;
    unsigned lastLine = 0;
    for (ArrayRef<Diagnostic::Label> rest = labels; !rest.empty();) {
      uint32_t begin = rest.front().span.begin;
      const SourceFile &file = sources.fileOf(rest.front().span);
      unsigned line = file.position(begin).line;
      if (&file != current) {
        if (current)
          marginLine();
        LineColumn at = file.position(&file == home ? primary.begin : begin);
        paint(Colour::BLUE, std::string(gutter, ' ') + (current ? "::: " : "--> "));
        out << file.path << ':' << at.line << ':' << at.column << '\n';
        marginLine();
      } else if (line > lastLine + 1) {
        paint(Colour::BLUE, "...");
        out << '\n';
      }
      current = &file;
      lastLine = line;
      uint32_t limit = std::max(begin, std::min(file.lineSpan(line).end, begin + context));
      ArrayRef<Diagnostic::Label> together = rest.take_while([&](const Diagnostic::Label &label) {
        return begin <= label.span.begin && label.span.begin <= limit;
      });
      printLine(file, line, together, primary);
      rest = rest.drop_front(together.size());
    }
  }

  void marginLine() {
    margin();
    out << '\n';
  }

  /// A label's place on the screen.
  struct Mark {
    unsigned begin, end;
    bool isPrimary;
    StringRef text;
  };
  Colour colourOf(const Mark &mark) const { return mark.isPrimary ? accent : Colour::BLUE; }

  void printLine(const SourceFile &file, unsigned number, ArrayRef<Diagnostic::Label> labels,
                 Span primary) {
    Span line = file.lineSpan(number);
    auto clamp = [&](uint32_t offset) { return std::clamp(offset, line.begin, line.end); };
    uint32_t first = clamp(labels.front().span.begin);
    Span window{first - std::min(first - line.begin, context),
                clamp(labels.back().span.begin + 2 * context)};
    margin(std::to_string(number));
    out << ' ' << Displayed(file.slice(window)).text << '\n';

    auto column = [&](uint32_t offset) {
      return Displayed(file.slice({window.begin, std::min(clamp(offset), window.end)})).width;
    };
    SmallVector<Mark> marks;
    for (const Diagnostic::Label &label : labels) {
      unsigned begin = column(label.span.begin);
      marks.push_back(
          {begin, std::max(begin + 1, column(label.span.end)), label.span == primary, label.text});
    }
    unsigned width = underline(marks);
    // The last text stands beside its marks. The others hang below, the leftmost lowest.
    llvm::erase_if(marks, [](const Mark &mark) { return mark.text.empty(); });
    if (!marks.empty() && marks.back().end == width &&
        llvm::all_of(ArrayRef(marks).drop_back(),
                     [&](const Mark &mark) { return mark.end <= marks.back().begin; })) {
      paint(colourOf(marks.back()), " " + marks.back().text);
      marks.pop_back();
    }
    out << '\n';
    if (!marks.empty())
      hang(marks, false);
    for (; !marks.empty(); marks.pop_back())
      hang(marks, true);
  }

  /// Gives the width of what it drew.
  unsigned underline(ArrayRef<Mark> marks) {
    std::string row;
    // A mark that lies inside another is drawn over it.
    SmallVector<Mark> widestFirst(marks);
    std::ranges::sort(widestFirst, {}, [](const Mark &mark) {
      return std::pair(int(mark.begin) - int(mark.end), mark.isPrimary);
    });
    for (const Mark &mark : widestFirst) {
      row.resize(std::max<size_t>(row.size(), mark.end), ' ');
      std::fill(row.begin() + mark.begin, row.begin() + mark.end, mark.isPrimary ? '^' : '-');
    }
    margin();
    out << ' ';
    for (StringRef rest = row; !rest.empty();) {
      StringRef run = rest.take_front(rest.find_first_not_of(rest.front()));
      paint(run.front() == '^' ? accent : Colour::BLUE, run);
      rest = rest.drop_front(run.size());
    }
    return row.size();
  }

  /// One row of bars, which may end in the last mark's text.
  void hang(ArrayRef<Mark> marks, bool withText) {
    margin();
    out << ' ';
    unsigned column = 0;
    for (const Mark &mark : marks) {
      bool isText = withText && &mark == &marks.back();
      if (mark.begin < column || (withText && !isText && mark.begin == marks.back().begin))
        continue;
      out.indent(mark.begin - column);
      paint(colourOf(mark), isText ? mark.text : "|");
      column = mark.begin + 1;
    }
    out << '\n';
  }

  const SourceManager &sources;
  llvm::raw_ostream &out;
  size_t gutter = 1;
  Colour accent = Colour::RED;
};

namespace json = llvm::json;

json::Value jsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

json::Object jsonSpan(const SourceManager &sources, Span span, bool isPrimary, StringRef label) {
  const SourceFile &file = sources.fileOf(span);
  LineColumn first = file.position(span.begin);
  LineColumn last = file.position(span.end);
  json::Array lines;
  for (unsigned line = first.line; line <= last.line; ++line) {
    Span whole = file.lineSpan(line);
    lines.push_back(json::Object{
        {"text", jsonText(file.slice(whole))},
        {"highlight_start", line == first.line ? first.column : 1},
        {"highlight_end", line == last.line ? last.column : file.position(whole.end).column}});
  }
  return json::Object{{"file_name", jsonText(file.path)},
                      {"byte_start", span.begin - file.base},
                      {"byte_end", span.end - file.base},
                      {"line_start", first.line},
                      {"line_end", last.line},
                      {"column_start", first.column},
                      {"column_end", last.column},
                      {"is_primary", isPrimary},
                      {"text", std::move(lines)},
                      {"label", label.empty() ? nullptr : jsonText(label)},
                      {"suggested_replacement", nullptr},
                      {"suggestion_applicability", nullptr},
                      {"expansion", nullptr}};
}

json::Object jsonMessage(StringRef level, StringRef message, json::Array spans = {}) {
  return json::Object{
      {"message", jsonText(message)}, {"code", nullptr},           {"level", level},
      {"spans", std::move(spans)},    {"children", json::Array()}, {"rendered", nullptr}};
}

json::Value toJson(const Diagnostic &diagnostic, const SourceManager &sources) {
  json::Array spans;
  StringRef primaryLabel;
  for (const Diagnostic::Label &label : diagnostic.labels) {
    if (label.span == diagnostic.span)
      primaryLabel = label.text;
    else
      spans.push_back(jsonSpan(sources, label.span, false, label.text));
  }
  if (diagnostic.span)
    spans.insert(spans.begin(), jsonSpan(sources, diagnostic.span, true, primaryLabel));

  json::Array children;
  for (const std::string &note : diagnostic.notes)
    children.push_back(jsonMessage("note", note));
  for (const std::string &help : diagnostic.helps)
    children.push_back(jsonMessage("help", help));
  for (const Diagnostic::Fix &fix : diagnostic.fixes) {
    json::Object span = jsonSpan(sources, fix.span, true, "");
    span["suggested_replacement"] = jsonText(fix.replacement);
    span["suggestion_applicability"] = "MachineApplicable";
    children.push_back(jsonMessage("help", fix.description, json::Array{std::move(span)}));
  }

  std::string rendered;
  llvm::raw_string_ostream stream(rendered);
  HumanPrinter(sources, stream).print(diagnostic);

  json::Object result = jsonMessage(diagnostic.levelName(), diagnostic.message, std::move(spans));
  result["$message_type"] = "diagnostic";
  result["code"] = json::Object{{"code", codeOf(diagnostic.kind)}, {"explanation", nullptr}};
  result["children"] = std::move(children);
  result["rendered"] = jsonText(rendered);
  return result;
}

} // namespace

void render(const Diagnostic &diagnostic, const SourceManager &sources, MessageFormat format,
            llvm::raw_ostream &out) {
  switch (format) {
  case MessageFormat::Human:
    HumanPrinter(sources, out).print(diagnostic);
    return;
  case MessageFormat::Short:
    if (diagnostic.span) {
      const SourceFile &file = sources.fileOf(diagnostic.span);
      LineColumn at = file.position(diagnostic.span.begin);
      out << file.path << ':' << at.line << ':' << at.column << ": ";
    }
    out << diagnostic.levelName() << '[' << codeOf(diagnostic.kind) << "]: " << diagnostic.message
        << '\n';
    return;
  case MessageFormat::Json:
    out << toJson(diagnostic, sources) << '\n';
    return;
  }
}

} // namespace tilec
