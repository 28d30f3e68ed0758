#include "driver/lsp/workspace.h"

#include "driver/toolchain/outputs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <filesystem>

namespace tilec::lsp {

namespace {

using Kind = sema::Index::Kind;

std::string libraryFolder() {
  llvm::SmallString<128> folder(StringRef(std::getenv("TILEC_CACHE_DIR")));
  if (folder.empty() && llvm::sys::path::cache_directory(folder))
    llvm::sys::path::append(folder, "tilec");
  llvm::sys::path::append(folder, "library");
  return std::filesystem::absolute(folder.c_str()).string() + "/";
}

/// A library file's is named by its contents, so that two releases never share one.
std::string pathOf(const SourceFile &file) {
  if (!file.isLibrary)
    return file.path;
  return libraryFolder() + llvm::utohexstr(llvm::xxh3_64bits(file.text)) + "/" +
         llvm::sys::path::filename(file.path).str();
}

unsigned utf16Length(char leadingByte) {
  unsigned char byte = leadingByte;
  return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1;
}

protocol::Position positionOf(const SourceFile &file, uint32_t offset) {
  unsigned line = file.position(offset).line;
  int column = 0;
  for (char byte : file.slice({file.lineSpan(line).begin, offset}))
    column += utf16Length(byte);
  return {int(line - 1), column};
}

/// The checker notes the uses of items and fields, and this adds their declarations.
void noteDeclarations(const sema::Program &program, bool library, sema::Index &index) {
  std::vector<sema::Index::Mention> declarations;
  for (const std::unique_ptr<sema::Decl> &decl : program.decls) {
    const auto *variant = llvm::dyn_cast<sema::Variant>(decl.get());
    if (decl->isLibrary != library || (!decl->item && !variant) || llvm::isa<sema::Impl>(*decl))
      continue;
    const auto *impl = llvm::dyn_cast_if_present<sema::Impl>(decl->owner);
    // The checker has tied a member of a trait's impl to the trait's.
    if (!(impl && impl->trait) && (!variant || variant->adt()->isEnum))
      declarations.push_back({Kind::Item, decl->span, decl->span, nullptr, decl.get()});
    if (variant && variant->syntax->form == ast::Variant::Form::Named)
      for (auto [field, type] : llvm::zip(variant->syntax->fields, variant->fields))
        declarations.push_back({Kind::Field, field.name.span, field.name.span, type});
  }
  llvm::append_range(index.mentions, declarations);
}

} // namespace

uint32_t offsetOf(const SourceFile &file, protocol::Position position) {
  if (unsigned(position.line) >= file.lineCount())
    return file.whole().end;
  Span line = file.lineSpan(position.line + 1);
  for (int column = 0; line.begin < line.end; ++line.begin) {
    column += utf16Length(file.slice(line).front());
    if (column > position.character)
      break;
  }
  return line.begin;
}

std::string uriOf(StringRef path) {
  return llvm::expectedToOptional(protocol::URIForFile::fromFile(path))
      .value_or(protocol::URIForFile())
      .uri()
      .str();
}

const SourceFile *Analysis::find(StringRef path) const {
  bool isLibrary = path.starts_with(libraryFolder());
  for (const SourceFile &file : session.sources.all())
    if (file.isLibrary == isLibrary && pathOf(file) == path)
      return &file;
  return nullptr;
}

protocol::Range Analysis::range(Span span) const {
  const SourceFile &file = session.sources.fileOf(span);
  return {positionOf(file, span.begin), positionOf(file, span.end)};
}

json::Value Analysis::location(Span span) const {
  const SourceFile &file = session.sources.fileOf(span);
  std::string path = pathOf(file);
  if (file.isLibrary && !llvm::sys::fs::exists(path) &&
      (llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path)) ||
       llvm::errorToBool(toolchain::writeOutputs({{path, file.text}}, {})) ||
       llvm::sys::fs::setPermissions(path, llvm::sys::fs::all_read)))
    return nullptr;
  return json::Object{{"uri", uriOf(path)}, {"range", range(span)}};
}

const sema::Index::Mention *Cursor::mention() const {
  const sema::Index::Mention *best = nullptr;
  auto merit = [&](const sema::Index::Mention &each) {
    return std::tuple(each.span.end > offset, each.kind != Kind::Field, each.type != nullptr);
  };
  for (const sema::Index::Mention &each : analysis.index.mentions)
    if (each.span.contains({offset, offset}) && (!best || merit(each) > merit(*best)))
      best = &each;
  return best;
}

sema::Decl *Cursor::enclosing() const {
  sema::Program &program = analysis.session.program;
  sema::Decl *best = file.isLibrary ? program.core : program.root;
  uint32_t begin = 0;
  for (const std::unique_ptr<sema::Decl> &decl : program.decls) {
    auto *module = llvm::dyn_cast<sema::Module>(decl.get());
    if (module && !begin && !module->isBlock && module->firstItem &&
        file.whole().contains(module->firstItem) &&
        !(module->item && file.whole().contains(module->item->span)))
      best = module;
    if (!decl->item || !(module || llvm::isa<sema::Function>(*decl)))
      continue;
    Span span = decl->item->span;
    // A block that is still being typed goes on to the next item.
    bool isOpen = span.end <= offset && span.begin >= file.base &&
                  file.slice({span.end, offset}).trim().empty() &&
                  !analysis.text(span).ends_with("}");
    if ((span.contains({offset, offset}) || isOpen) && span.begin >= begin) {
      best = decl.get();
      begin = span.begin;
    }
  }
  return best;
}

void Workspace::open(StringRef path, std::string text) {
  buffers[path] = std::move(text);
  refresh(path);
}

void Workspace::change(StringRef path, ArrayRef<protocol::TextDocumentContentChangeEvent> changes) {
  auto buffer = buffers.find(path);
  if (buffer == buffers.end())
    return;
  for (const protocol::TextDocumentContentChangeEvent &edit : changes) {
    SourceFile before("", buffer->second, 0, false);
    Span span = before.whole();
    if (edit.range)
      span = Span{offsetOf(before, edit.range->start), offsetOf(before, edit.range->end)};
    buffer->second.replace(span.begin, std::max(span.begin, span.end) - span.begin, edit.text);
  }
  refresh(path);
}

void Workspace::close(StringRef path) {
  buffers.erase(path);
  refresh(path);
}

void Workspace::reload() {
  analyses.clear();
  refresh("");
}

std::unique_ptr<Analysis> Workspace::analyse(const std::string &path) {
  auto analysis = std::make_unique<Analysis>(options);
  driver::Session &session = analysis->session;
  session.sources.unsaved = &buffers;
  session.program.index = &analysis->index;
  bool isLibrary = path.starts_with(libraryFolder());
  if (isLibrary)
    session.program.check(/*library=*/true);
  else
    session.check(path);
  noteDeclarations(session.program, isLibrary, analysis->index);
  analysis->diagnostics = session.diagnostics.sorted();
  // Answering a question must not change the answers.
  session.program.index = nullptr;
  return analysis;
}

void Workspace::refresh(StringRef changed) {
  bool isLibrary = changed.starts_with(libraryFolder());
  std::erase_if(analyses, [&](const auto &entry) {
    return entry.first == changed ||
           llvm::is_contained(entry.second->session.sources.sought, changed) ||
           (!isLibrary && entry.second->find(changed));
  });
  for (StringRef path : buffers.keys()) {
    auto imports = [](const Analysis &analysis, StringRef file) {
      return !file.starts_with(libraryFolder()) && analysis.find(file);
    };
    if (analyses.contains(path.str()) ||
        llvm::any_of(analyses, [&](const auto &entry) { return imports(*entry.second, path); }))
      continue;
    std::unique_ptr<Analysis> added = analyse(path.str());
    std::erase_if(analyses, [&](const auto &entry) { return imports(*added, entry.first); });
    analyses[path.str()] = std::move(added);
  }
}

std::optional<Cursor> Workspace::cursor(StringRef path, protocol::Position position) {
  for (const auto &[root, analysis] : analyses)
    if (const SourceFile *file = analysis->find(path); file && (!file->isLibrary || root == path))
      return Cursor{*analysis, *file, offsetOf(*file, position)};
  return std::nullopt;
}

} // namespace tilec::lsp
