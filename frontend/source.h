// Source files, and spans into them.
#pragma once

#include "frontend/arena.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

#include <deque>
#include <string>
#include <vector>

namespace tilec {

/// A range of bytes. All files share one space of offsets, in which 0 means "nowhere".
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  explicit operator bool() const { return begin != 0; }
  bool operator==(const Span &) const = default;
  Span to(Span last) const { return {begin, std::max(end, last.end)}; }
  bool contains(Span inner) const { return begin <= inner.begin && inner.end <= end; }
  Span start() const { return {begin, begin}; }
  Span after() const { return {end, end}; }
};

/// Both count from 1, and a column counts characters.
struct LineColumn {
  unsigned line;
  unsigned column;
};

class SourceFile {
public:
  SourceFile(std::string path, std::string text, uint32_t base, bool isLibrary);

  const std::string path;
  const std::string text;
  const uint32_t base; // the offset of the first byte
  const bool isLibrary;

  /// Where the first line starts in `text`: after any byte order mark.
  size_t contentStart() const;
  LineColumn position(uint32_t offset) const;
  /// The name or number that starts there, or else one character.
  Span wordAt(LineColumn position) const;
  unsigned lineCount() const { return lineStarts().size(); }
  Span whole() const { return {base, uint32_t(base + text.size())}; }
  /// The white space that starts the line that holds `offset`.
  StringRef indentation(uint32_t offset) const;
  /// What a new line in this file should end with.
  StringRef lineEnding() const { return StringRef(text).contains("\r\n") ? "\r\n" : "\n"; }
  /// Without its line ending.
  Span lineSpan(unsigned line) const;
  StringRef slice(Span span) const {
    return StringRef(text).slice(span.begin - base, span.end - base);
  }

private:
  const std::vector<uint32_t> &lineStarts() const;
  mutable std::vector<uint32_t> cachedLineStarts;
};

class SourceManager {
public:
  static constexpr size_t maxFileSize = 16 << 20;

  const SourceFile &add(std::string path, std::string text, bool isLibrary = false);
  llvm::Expected<const SourceFile &> read(StringRef path);
  /// If it does not, the path joins `sought`.
  bool exists(StringRef path);

  /// Files that would have been read, had they existed.
  std::vector<std::string> sought;

  /// Texts that stand in for the files at these paths: an editor's buffers.
  const llvm::StringMap<std::string> *unsaved = nullptr;

  const SourceFile &fileOf(Span span) const;
  StringRef text(Span span) const { return fileOf(span).slice(span); }
  const std::deque<SourceFile> &all() const { return files; }

private:
  std::deque<SourceFile> files;
  uint32_t nextBase = 1;
};

/// Whether a byte can be part of a name.
bool isNameByte(char byte);
/// Whether `name` stands in `text` as a whole word.
bool mentions(StringRef text, StringRef name);

} // namespace tilec
