// Source files, and spans into them.
#pragma once

#include "frontend/arena.h"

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

  const SourceFile &fileOf(Span span) const;
  StringRef text(Span span) const { return fileOf(span).slice(span); }
  const std::deque<SourceFile> &all() const { return files; }

private:
  std::deque<SourceFile> files;
  uint32_t nextBase = 1;
};

} // namespace tilec
