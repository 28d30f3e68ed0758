// A cubin is an ELF file whose `.nv.info` sections are lists of attributes.
#include "driver/cubin.h"

#include "llvm/Object/ELF.h"
#include "llvm/Support/DataExtractor.h"

namespace tilec::driver {

using llvm::StringRef;
using Elf = llvm::object::ELF64LEFile;

namespace {

enum Attribute : uint8_t { RequiredThreads = 0x10, StackSize = 0x12, RegisterCount = 0x2f };

/// Gives `visit` each attribute that has a payload, with the first two words of that.
void forEachAttribute(llvm::ArrayRef<uint8_t> section,
                      llvm::function_ref<void(uint8_t, uint32_t, uint32_t)> visit) {
  constexpr uint8_t hasPayload = 4;
  const llvm::DataExtractor data(section, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  for (uint64_t offset = 0; data.isValidOffsetForDataOfSize(offset, 4);) {
    const uint8_t format = data.getU8(&offset);
    const uint8_t attribute = data.getU8(&offset);
    const uint16_t size = data.getU16(&offset);
    if (format != hasPayload)
      continue;
    uint64_t payload = std::exchange(offset, offset + size);
    const uint32_t first = data.getU32(&payload);
    visit(attribute, first, data.getU32(&payload));
  }
}

/// What is malformed reads as empty.
template <class T>
T orEmpty(llvm::Expected<T> value) {
  return llvm::expectedToOptional(std::move(value)).value_or(T());
}

std::optional<size_t> indexOfSymbol(const Elf &file, StringRef name) {
  for (const Elf::Elf_Shdr &section : orEmpty(file.sections()))
    if (section.sh_type == llvm::ELF::SHT_SYMTAB)
      for (auto [index, symbol] : llvm::enumerate(orEmpty(file.symbols(&section))))
        if (orEmpty(symbol.getName(orEmpty(file.getStringTableForSymtab(section)))) == name)
          return index;
  return std::nullopt;
}

} // namespace

std::optional<schedule::Resources> readResources(StringRef cubin, StringRef symbol) {
  const std::optional<Elf> file = llvm::expectedToOptional(Elf::create(cubin));
  const std::optional<size_t> index = file ? indexOfSymbol(*file, symbol) : std::nullopt;
  if (!file || !index)
    return std::nullopt;
  schedule::Resources found;
  for (const Elf::Elf_Shdr &section : orEmpty(file->sections())) {
    StringRef name = orEmpty(file->getSectionName(section));
    const bool isOwn = name.consume_back(symbol);
    if (isOwn && name == ".nv.shared.")
      found.sharedBytes = static_cast<int64_t>(section.sh_size);
    else if (isOwn && name == ".nv.info.")
      forEachAttribute(orEmpty(file->getSectionContents(section)),
                       [&](uint8_t attribute, uint32_t x, uint32_t y) {
                         if (attribute == RequiredThreads)
                           found.threads = int64_t(x) * y;
                       });
    else if (orEmpty(file->getSectionName(section)) == ".nv.info")
      forEachAttribute(orEmpty(file->getSectionContents(section)),
                       [&](uint8_t attribute, uint32_t function, uint32_t value) {
                         if (function == *index && attribute == RegisterCount)
                           found.registers = value;
                         if (function == *index && attribute == StackSize)
                           found.stackBytes = value;
                       });
  }
  return found.registers > 0 && found.threads > 0 ? std::optional(found) : std::nullopt;
}

} // namespace tilec::driver
