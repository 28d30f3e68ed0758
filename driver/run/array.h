// A dense array in the host's memory, whose type is known only at run time.
#pragma once

#include "sema/constant.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tilec::driver {

template <class... Arguments>
llvm::Error failure(const char *format, const Arguments &...arguments) {
  return llvm::createStringError(llvm::Twine(llvm::formatv(format, arguments...)));
}

struct Array {
  Scalar element = Scalar::F32;
  std::vector<int64_t> shape;
  std::string bytes; // as a kernel sees them, with the last axis contiguous

  /// Fails if it would not fit this machine's memory.
  static llvm::Expected<Array> zeros(Scalar element, ArrayRef<int64_t> shape);
  /// Of rank 0.
  static Array of(Constant value);

  size_t size() const { return bytes.size() / elementBytes(); }
  size_t elementBytes() const { return llvm::divideCeil(info(element).bits, 8); }
  Constant get(size_t index) const;
  /// Converts `value` as `as` does.
  void set(size_t index, Constant value);

  /// Floats are rounded to another float type, and integers must fit another integer type.
  llvm::Expected<Array> convertTo(Scalar type) &&;

  /// Floats are standard normal, and integers uniform from 0 to 99.
  void randomise(uint64_t seed);

  /// `f32[4, 8]`
  std::string typeText() const;
  /// In nested brackets. A large array shows only the ends of each axis.
  void print(llvm::raw_ostream &out) const;
};

/// Block scales and packed pairs are read, written and printed as bytes.
constexpr Scalar shownType(Scalar type) {
  return isScale(type) || info(type).kind == ScalarClass::Packed ? Scalar::U8 : type;
}

/// The size of such an array, or nothing if it overflows.
std::optional<int64_t> byteSize(Scalar element, ArrayRef<int64_t> shape);

} // namespace tilec::driver
