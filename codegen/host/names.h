// Turns the source's names and types into ones that C and C++ accept.
#pragma once

#include "codegen/abi/printing.h"

#include "llvm/ADT/StringRef.h"

#include <string>

namespace tilec::host {

using abi::spellInAscii;

/// A keyword, or a macro or type that the header or its users are likely to have in scope.
bool isReserved(llvm::StringRef identifier);

/// Also true for the names of tilec.h and of the C library's functions.
bool isReservedGlobally(llvm::StringRef identifier);

/// `spellInAscii`, with an underscore after a reserved name.
std::string identifier(llvm::StringRef name);

/// The type that the host uses for `scalar`.
constexpr Scalar hostScalar(Scalar scalar) {
  return scalar == Scalar::Usize ? Scalar::U64 : scalar;
}

enum class Language : uint8_t { C, Cpp };

std::string typeName(Scalar scalar, Language language);

} // namespace tilec::host
