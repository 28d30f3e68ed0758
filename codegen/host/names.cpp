// The names that generated code must avoid, and what it writes in their place.
#include "codegen/host/names.h"

#include "codegen/host/library.h"
#include "frontend/embedded.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

#include "llvm/TargetParser/Host.h"

TILEC_EMBEDDED_FILES(runtimeHeader)

namespace tilec::host {
namespace {

constexpr llvm::StringLiteral reservedWords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "restrict return short signed sizeof static static_assert static_cast struct switch template "
    "this thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned "
    "using virtual void volatile wchar_t while xor xor_eq "
    "assert complex errno linux offsetof stderr stdin stdout unix EOF I INFINITY NAN NULL "
    "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t std tilec";

/// Functions of the C library and of CUDA that LLVM's own list lacks.
constexpr llvm::StringLiteral otherFunctions =
    "clock div drem erfc erfinv exit finite gamma index isinf isnan j0 j1 lgamma link main max min "
    "norm pipe rand random rsqrt select signal sincos sleep step sync time truncate wait y0 y1";

bool isListed(llvm::StringRef list, llvm::StringRef word) {
  return llvm::is_contained(llvm::split(list, ' '), word);
}

bool isWordCharacter(char character) { return llvm::isAlnum(character) || character == '_'; }

bool isInRuntimeHeader(llvm::StringRef word) {
  const llvm::StringRef text = runtimeHeader();
  const bool hasPrefix = word.starts_with_insensitive("tilec_");
  for (size_t at = 0; hasPrefix && (at = text.find(word, at)) != llvm::StringRef::npos; ++at)
    if (!isWordCharacter(text[at + word.size()]))
      return true;
  return false;
}

} // namespace

llvm::StringRef runtimeHeader() { return embedded::runtimeHeader().front().bytes; }

bool isReserved(llvm::StringRef identifier) {
  return isListed(reservedWords, identifier) || isInRuntimeHeader(identifier);
}

bool isReservedGlobally(llvm::StringRef identifier) {
  static const llvm::TargetLibraryInfoImpl library{llvm::Triple(llvm::sys::getProcessTriple())};
  llvm::LibFunc function;
  return isReserved(identifier) || isListed(otherFunctions, identifier) ||
         identifier.starts_with("tilec_rt_") || library.getLibFunc(identifier, function);
}

std::string identifier(llvm::StringRef name) {
  const std::string text = spellInAscii(name);
  return isReserved(text) ? text + "_" : text;
}

std::string launcherSymbol(llvm::StringRef stem, const abi::Instance &instance) {
  return spellInAscii(stem.str() + "_" + instance.name);
}

std::string typeName(Scalar scalar, Language language) {
  if (scalar == Scalar::Bool)
    return "bool";
  if (scalar == Scalar::F32 || scalar == Scalar::F64)
    return scalar == Scalar::F32 ? "float" : "double";
  if (isInteger(scalar))
    return (isSigned(scalar) ? "int" : "uint") + std::to_string(info(scalar).bits) + "_t";
  return (language == Language::C ? "tilec_" : "tilec::") + std::string(info(scalar).spelling);
}

} // namespace tilec::host
