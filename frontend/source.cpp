#include "frontend/source.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <algorithm>

namespace tilec {

SourceFile::SourceFile(std::string path, std::string text, uint32_t base, bool isLibrary)
    : path(std::move(path)), text(std::move(text)), base(base), isLibrary(isLibrary) {}

size_t SourceFile::contentStart() const { return text.starts_with("\xEF\xBB\xBF") ? 3 : 0; }

const std::vector<uint32_t> &SourceFile::lineStarts() const {
  if (cachedLineStarts.empty()) {
    cachedLineStarts.push_back(base + contentStart());
    for (size_t i = 0; i < text.size(); ++i)
      if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
        cachedLineStarts.push_back(base + i + 1);
  }
  return cachedLineStarts;
}

LineColumn SourceFile::position(uint32_t offset) const {
  const std::vector<uint32_t> &starts = lineStarts();
  offset = std::max(offset, starts.front());
  unsigned line = std::ranges::upper_bound(starts, offset) - starts.begin();
  unsigned characters = std::ranges::count_if(slice({starts[line - 1], offset}),
                                              [](char byte) { return (byte & 0xC0) != 0x80; });
  return {line, characters + 1};
}

Span SourceFile::wordAt(LineColumn position) const {
  Span span = lineSpan(position.line);
  for (unsigned column = 1; column < position.column && span.begin < span.end; ++column)
    span.begin += llvm::getNumBytesForUTF8(slice(span).front());
  StringRef word = slice(span).take_while(isNameByte);
  span.end = std::min<uint32_t>(span.end, span.begin + std::max<size_t>(word.size(), 1));
  return span;
}

StringRef SourceFile::indentation(uint32_t offset) const {
  return slice(lineSpan(position(offset).line)).take_while(llvm::isSpace);
}

Span SourceFile::lineSpan(unsigned line) const {
  const std::vector<uint32_t> &starts = lineStarts();
  Span span{starts[line - 1], line < starts.size() ? starts[line] : uint32_t(base + text.size())};
  span.end = span.begin + slice(span).rtrim("\r\n").size();
  return span;
}

const SourceFile &SourceManager::add(std::string path, std::string text, bool isLibrary) {
  uint32_t base = nextBase;
  nextBase += text.size() + 1;
  return files.emplace_back(std::move(path), std::move(text), base, isLibrary);
}

llvm::Expected<const SourceFile &> SourceManager::read(StringRef path) {
  if (unsaved && unsaved->contains(path))
    return add(path.str(), unsaved->at(path));
  uint64_t size = 0;
  if (!llvm::sys::fs::file_size(path, size) && size > maxFileSize)
    return llvm::createStringError("it is larger than the limit of %zu MiB", maxFileSize >> 20);
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::errorCodeToError(buffer.getError());
  return add(path.str(), (*buffer)->getBuffer().str());
}

bool SourceManager::exists(StringRef path) {
  bool found = (unsaved && unsaved->contains(path)) || llvm::sys::fs::exists(path);
  if (!found)
    sought.push_back(path.str());
  return found;
}

bool isNameByte(char byte) { return llvm::isAlnum(byte) || byte == '_' || !llvm::isASCII(byte); }

bool mentions(StringRef text, StringRef name) {
  for (size_t at = text.find(name); at != StringRef::npos; at = text.find(name, at + 1))
    if ((at == 0 || !isNameByte(text[at - 1])) &&
        text.substr(at + name.size()).take_while(isNameByte).empty())
      return true;
  return false;
}

const SourceFile &SourceManager::fileOf(Span span) const {
  return *std::prev(std::ranges::upper_bound(files, span.begin, {}, &SourceFile::base));
}

} // namespace tilec
