// The passes between the emitter and the bytecode writer.
#pragma once

#include "codegen/abi/interface.h"
#include "codegen/dialect/dialect.h"

namespace tilec::passes {

/// Where a check went, from best to worst. One with several parts is reported by its worst.
enum class Placement : uint8_t {
  Proved,
  Launcher,    // in `Instance::boundsChecks`; the plain variant has it in the kernel as well
  VariantFact, // in `Variant::facts`
  Hoisted,     // in the kernel, ahead of a loop
  InPlace,
  AlwaysFails, // whenever it is reached; it is checked in the kernel too
};

struct CheckReport {
  mlir::Location location;
  std::string symbol;  // of the variant
  std::string subject; // "an access to `a`", "a division"
  Placement placement;
  /// "the index is a block id", "needs `a.shape[1] <= b.shape[0]`"
  std::string reason;
};

struct Options {
  /// Proves, moves and rewrites nothing: the reference for differential tests.
  bool checkAllInPlace = false;
  /// Flags the axes on which a whole tile is inside its tensor. Needs Tile IR 13.4.
  bool markInBounds = true;
  /// Runs `contractMultiplyAdd`, the one pass that changes a result.
  bool fastMath = false;
};

using CheckReports = std::vector<CheckReport>;

/// Runs every pass on the entry of each of the instance's variants, leaving no marks. Adds to the
/// instance's bounds checks and to its fast variants' facts. Fails as `placeChecks` does.
mlir::FailureOr<CheckReports> optimize(ct::ModuleOp module, abi::Instance &instance,
                                       const Options &options = {});

/// Folds, merges equal ops, hoists what is pure out of loops, and removes what is dead.
void cleanUp(ct::EntryOp entry);

/// Consumes `checked`, and folds the conditions that it can decide. The plain variant must come
/// first: it alone adds bounds checks. Fails, with an error at the op, on an unproved division in a
/// combiner, where Tile IR allows no `assert`.
mlir::FailureOr<CheckReports> placeChecks(ct::EntryOp entry, abi::Instance &instance,
                                          abi::Variant &variant, const Options &options = {});

/// Splits each innermost `for` whose masks or branches are settled on its first iterations, so that
/// those run without them. Checks must have been placed. Returns whether it split any.
bool splitLoops(ct::EntryOp entry, const abi::Instance &instance, const abi::Variant &variant);

/// Makes a load whose tile is only transposed read through a permuted view instead.
void permuteViews(ct::EntryOp entry);

/// Fuses each product into the sums and differences that use it, which then round once.
void contractMultiplyAdd(ct::EntryOp entry);

/// States the alignment of the scalars from which the kernel makes views and tiles of pointers.
void propagateDivisibility(ct::EntryOp entry);

/// Consumes `ordered`, `exclusive`, `tensor_token` and `tensor_wait`. It leaves dead carries for
/// `cleanUp`.
void orderAccesses(ct::EntryOp entry);

} // namespace tilec::passes
