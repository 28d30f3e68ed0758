// The `NAME=VALUE` arguments of `tilec run`.
#pragma once

#include "codegen/abi/interface.h"
#include "driver/run/array.h"

namespace tilec::driver {

/// As much as can be read without knowing the parameter.
struct GivenArgument {
  enum class Kind : uint8_t { File, Zeros, Random, Literal };

  std::string name; // `x`, or for a part of a parameter, `pair.0`
  std::string text;
  Kind kind = Kind::Literal;
  /// Only a file gives the element type and the bytes. A lone literal has rank 0.
  Array array;
  std::vector<std::string> literals; // one for each element

  StringRef parameterName() const { return StringRef(name).split('.').first; }
  /// An error that names the argument.
  llvm::Error refuse(llvm::Error why) const;
};

llvm::Expected<std::vector<GivenArgument>> readArguments(ArrayRef<std::string> texts);

/// An array of each parameter's type, in order; a scalar's has rank 0. `names` has one for each.
llvm::Expected<std::vector<Array>> bindArguments(const abi::Instance &instance,
                                                 ArrayRef<std::string> names,
                                                 std::vector<GivenArgument> given);

} // namespace tilec::driver
