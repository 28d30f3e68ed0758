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
    paint(Colour::RED, "error[" + codeOf(diagnostic.kind) + "]");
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
    for (const Diagnostic::Label &label : labels) {
      const SourceFile &file = sources.fileOf(label.span);
      if (&file != current) {
        LineColumn at = file.position(&file == home ? primary.begin : label.span.begin);
        paint(Colour::BLUE, std::string(gutter, ' ') + (current ? "::: " : "--> "));
        out << file.path << ':' << at.line << ':' << at.column << '\n';
        margin();
        out << '\n';
        current = &file;
        shown = {};
      }
      printLabel(file, label, label.span == primary);
    }
  }

  void printLabel(const SourceFile &file, const Diagnostic::Label &label, bool isPrimary) {
    unsigned number = file.position(label.span.begin).line;
    Span line = file.lineSpan(number);
    uint32_t begin = std::clamp(label.span.begin, line.begin, line.end);
    uint32_t end = std::clamp(label.span.end, begin, std::min(line.end, begin + context));
    Span window{begin - std::min(begin - line.begin, context), std::min(line.end, end + context)};
    if (window != shown) {
      margin(std::to_string(number));
      out << ' ' << Displayed(file.slice(window)).text << '\n';
      shown = window;
    }
    margin();
    out.indent(1 + Displayed(file.slice({window.begin, begin})).width);
    std::string marks(std::max(1U, Displayed(file.slice({begin, end})).width),
                      isPrimary ? '^' : '-');
    paint(isPrimary ? Colour::RED : Colour::BLUE,
          marks + (label.text.empty() ? "" : " ") + label.text);
    out << '\n';
  }

  const SourceManager &sources;
  llvm::raw_ostream &out;
  size_t gutter = 1;
  Span shown;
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

  json::Object result = jsonMessage("error", diagnostic.message, std::move(spans));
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
    out << "error[" << codeOf(diagnostic.kind) << "]: " << diagnostic.message << '\n';
    return;
  case MessageFormat::Json:
    out << toJson(diagnostic, sources) << '\n';
    return;
  }
}

} // namespace tilec
