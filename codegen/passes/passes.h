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
};

struct Options {
  /// Proves and moves nothing: the reference for differential tests.
  bool checkAllInPlace = false;
  /// Flags the axes on which a whole tile is inside its tensor. Needs Tile IR 13.4.
  bool markInBounds = true;
};

using CheckReports = std::vector<CheckReport>;

/// Runs every pass on the entry of each of the instance's variants, leaving no marks. Adds to the
/// instance's bounds checks and to its fast variants' facts. Fails as `placeChecks` does.
mlir::FailureOr<CheckReports> optimize(ct::ModuleOp module, abi::Instance &instance,
                                       const Options &options = {});

/// Folds, merges equal ops, hoists what is pure out of loops, and removes what is dead.
void cleanUp(ct::EntryOp entry);

/// Consumes `checked`. The plain variant must come first: it alone adds bounds checks. Fails, with
/// an error at the op, on an unproved division in a combiner, where Tile IR allows no `assert`.
mlir::FailureOr<CheckReports> placeChecks(ct::EntryOp entry, abi::Instance &instance,
                                          abi::Variant &variant, const Options &options = {});

/// Consumes `ordered` and `exclusive`. It leaves dead carries for `cleanUp`.
void orderAccesses(ct::EntryOp entry);

} // namespace tilec::passes
