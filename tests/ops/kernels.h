// The table's cases as kernels, and how to judge what one of them did.
#pragma once

#include "tests/ops/cases.h"

namespace ops {

/// Cases that have the same inputs. Its parameters are `out: &mut Tensor<u64>`, `x: &Tensor<E>`,
/// `memory: *mut E` and `zero: i32`, and each array has one axis.
struct Kernel {
  std::string name;
  std::vector<Case> cases;

  const Type &type() const { return *cases.front().type; }
  const std::string &needs() const { return cases.front().options.needs; }
  std::string source() const;
};

const std::vector<Kernel> &allKernels();

/// What the kernels' source must follow.
extern const char *const prelude;

struct Arrays {
  std::string out, x, memory;
};

/// `launch` runs the kernel and updates the arrays. Gives a line for each case that is wrong.
std::string runAndJudge(const Kernel &kernel, const std::function<void(Arrays &)> &launch);

/// For each block, a tile of `a`, of `b` and of `c`.
std::vector<Real> makeInputs(const Type &type, Inputs kind);

} // namespace ops
