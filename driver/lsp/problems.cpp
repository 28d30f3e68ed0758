// Diagnostics and their quick fixes.
#include "driver/lsp/features.h"

namespace tilec::lsp {

namespace {

/// `span` is where to show it.
json::Object toJson(const Analysis &analysis, const Diagnostic &diagnostic, Span span) {
  std::string message = diagnostic.message;
  json::Array related;
  for (const Diagnostic::Label &label : diagnostic.labels) {
    if (label.span == diagnostic.span)
      message += "\n" + label.text;
    else if (json::Value location = analysis.location(label.span); location != nullptr)
      related.push_back(json::Object{{"location", std::move(location)}, {"message", label.text}});
  }
  for (const std::string &note : diagnostic.notes)
    message += "\nnote: " + note;
  for (const std::string &help : diagnostic.helps)
    message += "\nhelp: " + help;
  for (const Diagnostic::Fix &fix : diagnostic.fixes)
    message += "\nhelp: " + fix.description;
  using Severity = protocol::DiagnosticSeverity;
  json::Object result{
      {"range", analysis.range(span)},
      {"severity", int(diagnostic.level == Level::Error ? Severity::Error : Severity::Warning)},
      {"code", codeOf(diagnostic.kind)},
      {"source", "tilec"},
      {"message", json::isUTF8(message) ? message : json::fixUTF8(message)},
      {"relatedInformation", std::move(related)}};
  if (isAboutUnusedCode(diagnostic.kind))
    result["tags"] = json::Array{int(protocol::DiagnosticTag::Unnecessary)};
  return result;
}

} // namespace

std::map<std::string, json::Array> problems(const Workspace &workspace) {
  std::map<std::string, json::Array> byPath;
  for (const auto &[root, analysis] : workspace.analyses) {
    const SourceFile *home = analysis->find(root);
    if (!home || home->isLibrary)
      continue;
    // A file that two roots import shows what the first found.
    std::map<std::string, json::Array> own;
    for (const SourceFile *file : analysis->session.userFiles())
      own[file->path];
    for (const Diagnostic &diagnostic : analysis->diagnostics) {
      const SourceManager &sources = analysis->session.sources;
      bool hasPlace = diagnostic.span && !sources.fileOf(diagnostic.span).isLibrary;
      Span span = hasPlace ? diagnostic.span : home->lineSpan(1);
      own[sources.fileOf(span).path].push_back(toJson(*analysis, diagnostic, span));
    }
    byPath.merge(own);
  }
  return byPath;
}

json::Value quickFixes(const Cursor &cursor, uint32_t end) {
  const Analysis &analysis = cursor.analysis;
  const SourceFile &file = cursor.file;
  Span lines =
      file.lineSpan(file.position(cursor.offset).line).to(file.lineSpan(file.position(end).line));
  json::Array actions;
  for (const Diagnostic &diagnostic : analysis.diagnostics) {
    if (diagnostic.span.end < lines.begin || diagnostic.span.begin > lines.end)
      continue;
    for (const Diagnostic::Fix &fix : diagnostic.fixes) {
      json::Object edit{{"range", analysis.range(fix.span)}, {"newText", fix.replacement}};
      json::Object changes{
          {uriOf(analysis.session.sources.fileOf(fix.span).path), json::Array{std::move(edit)}}};
      actions.push_back(
          json::Object{{"title", fix.description},
                       {"kind", "quickfix"},
                       {"isPreferred", &fix == diagnostic.fixes.data()},
                       {"diagnostics", json::Array{toJson(analysis, diagnostic, diagnostic.span)}},
                       {"edit", json::Object{{"changes", std::move(changes)}}}});
    }
  }
  return actions;
}

} // namespace tilec::lsp
