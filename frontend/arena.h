// Bump allocation for trees that are freed all at once.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Allocator.h"

#include <memory>
#include <type_traits>

namespace tilec {

using llvm::ArrayRef;
using llvm::SmallVector;
using llvm::StringRef;

/// Runs no destructors, so it accepts only types that need none.
class Arena {
public:
  template <class T>
  T *make(T value = {}) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocator.Allocate<T>()) T(std::move(value));
  }

  template <class Range, class T = Range::value_type>
  llvm::MutableArrayRef<T> copy(const Range &range) {
    static_assert(std::is_trivially_destructible_v<T>);
    T *items = allocator.Allocate<T>(std::size(range));
    std::uninitialized_copy(std::begin(range), std::end(range), items);
    return {items, std::size(range)};
  }

  StringRef save(StringRef text) { return text.copy(allocator); }

private:
  llvm::BumpPtrAllocator allocator;
};

} // namespace tilec
