// Decides whether strided views share memory.
#pragma once

#include <cstdint>

namespace tilec::runtime {

/// A view with at least one element and no negative stride, which ends below 2^62.
struct Layout {
  int64_t begin; // the address of the first byte
  int64_t end;   // and of the one after the last
  int64_t elementBytes;
  int64_t rank;
  const int64_t *extents;
  const int64_t *strides;
};

/// False if each axis steps over all that the axes with smaller strides cover, as in every slice or
/// permutation of a dense array.
bool mayOverlapItself(const Layout &view);

/// Exact, except that it gives up and says true for views that interleave too intricately.
bool mayOverlap(const Layout &first, const Layout &second);

} // namespace tilec::runtime
