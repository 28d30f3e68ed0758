// The header that tilec-scan reads in place of `<stem>.tile.h`, before the instances are known.
#pragma once

#include "codegen/abi/interface.h"

#include "llvm/ADT/ArrayRef.h"

namespace tilec::host {

/// A name by which C++ can ask for an instance.
struct Callable {
  std::string name;
  /// As for `-i`, with a `$` for each of `generics`.
  std::string request;
  /// Only their names and the types of their values count.
  std::vector<abi::Generic> generics;
  /// It is an instance's name, which C has too, and not just an entry's.
  bool isExported = false;
};

/// Declares each name as something that takes any arguments, annotated with its request.
std::string writeDraft(llvm::StringRef stem, llvm::ArrayRef<Callable> callables);

/// An end for the real header: the generic entries that have no instance, which templates that are
/// never instantiated may still name.
std::string declareUnbuilt(llvm::StringRef stem, llvm::ArrayRef<Callable> callables,
                           llvm::ArrayRef<abi::Instance> built);

} // namespace tilec::host
