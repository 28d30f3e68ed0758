// Two views overlap if a sum of bounded multiples of their strides can equal the gap between them.
#include "runtime/overlap.h"

#include "runtime/launcher.h"

namespace tilec::runtime {
namespace {

/// The sums of `step * i` over some terms, each with its own `i` in `0..=last`.
class Sums {
public:
  void add(int64_t step, int64_t last) {
    if (step == 0 || last == 0)
      return;
    int index = count++;
    for (; index > 0 && terms[index - 1].step > step; --index)
      terms[index] = terms[index - 1];
    terms[index] = {step, last, 0};
  }

  bool mayContain(int64_t target) {
    merge();
    return search(count - 1, target);
  }

private:
  struct Term {
    int64_t step;
    int64_t last;
    int64_t below; // the largest sum of the terms with smaller steps
  };

  /// Joins a term to the one before if together they leave no gap. Slices of one array then have
  /// one or two candidates for each term.
  void merge() {
    int kept = 0;
    int64_t reach = 0;
    for (int index = 0; index < count; ++index) {
      const Term term = terms[index];
      Term *previous = kept > 0 ? &terms[kept - 1] : nullptr;
      if (previous && term.step % previous->step == 0 &&
          term.step / previous->step <= previous->last + 1)
        previous->last += term.step / previous->step * term.last;
      else
        terms[kept++] = {term.step, term.last, reach};
      reach += term.step * term.last;
    }
    count = kept;
  }

  bool search(int index, int64_t target) {
    if (index < 0)
      return target == 0;
    const Term &term = terms[index];
    int64_t multiple = target / term.step < term.last ? target / term.step : term.last;
    for (; multiple >= 0 && target - multiple * term.step <= term.below; --multiple)
      if (--budget < 0 || search(index - 1, target - multiple * term.step))
        return true;
    return false;
  }

  Term terms[2 * maxRank + 1];
  int count = 0;
  int budget = 1 << 16;
};

} // namespace

bool mayOverlapItself(const Layout &view) {
  for (int64_t axis = 0; axis < view.rank; ++axis) {
    int64_t covered = 0;
    for (int64_t other = 0; other < view.rank; ++other)
      if (other != axis && view.strides[other] <= view.strides[axis])
        covered += view.strides[other] * (view.extents[other] - 1);
    if (view.extents[axis] > 1 && view.strides[axis] <= covered)
      return true;
  }
  return false;
}

bool mayOverlap(const Layout &first, const Layout &second) {
  if (first.end <= second.begin || second.end <= first.begin)
    return false;
  // Count up from the first byte of one view and down from the last byte of the other.
  Sums sums;
  sums.add(1, first.elementBytes + second.elementBytes - 2);
  for (const Layout *view : {&first, &second})
    for (int64_t axis = 0; axis < view->rank; ++axis)
      sums.add(view->strides[axis] * view->elementBytes, view->extents[axis] - 1);
  return sums.mayContain(second.end - 1 - first.begin);
}

} // namespace tilec::runtime
