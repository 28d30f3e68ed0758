// Prints tiles as nested lists.
#include "runtime/cpu/kernel.h"

#include <bit>
#include <cstdio>

namespace tilec::runtime {

static void printTile(const PrintPiece &piece, int64_t axis, const int64_t *&elements) {
  if (axis < piece.shape.rank) {
    for (int64_t index = 0; index < piece.shape.sides[axis]; ++index) {
      fputs(index == 0 ? "[" : ", ", stdout);
      printTile(piece, axis + 1, elements);
    }
    fputs("]", stdout);
  } else if (piece.kind == PrintPiece::Float) {
    printf(piece.conversion, std::bit_cast<double>(*elements++));
  } else if (piece.kind == PrintPiece::Character) {
    printf(piece.conversion, static_cast<int>(*elements++));
  } else {
    printf(piece.conversion, static_cast<long long>(*elements++));
  }
}

void tilec_rt_cpu_print(const PrintPiece *pieces, int64_t count, const int64_t *elements) {
  flockfile(stdout);
  for (int64_t index = 0; index < count; ++index) {
    fputs(pieces[index].text, stdout);
    if (pieces[index].conversion)
      printTile(pieces[index], 0, elements);
  }
  // What was printed matters most when the kernel goes on to crash or hang.
  fflush(stdout);
  funlockfile(stdout);
}

} // namespace tilec::runtime
