// The order of the passes.
#include "codegen/passes/passes.h"

using namespace mlir;

namespace tilec::passes {

static void speedUp(ct::EntryOp entry, abi::Instance &instance, abi::Variant &variant,
                    const Options &options) {
  // What was checked is now free to leave its loop, which may leave a mask's limit invariant.
  cleanUp(entry);
  // A fallback is slow to assemble as it is, and is not worth a second copy of its loops.
  const bool isFallback = &variant == &instance.variants.back() && instance.variants.size() > 1;
  if (!isFallback && splitLoops(entry, instance, variant)) {
    cleanUp(entry);
    // No check is left, but each part knows more of its counter.
    (void)placeChecks(entry, instance, variant, options);
  }
  permuteViews(entry);
}

FailureOr<CheckReports> optimize(ct::ModuleOp module, abi::Instance &instance,
                                 const Options &options) {
  CheckReports reports;
  for (abi::Variant &variant : llvm::reverse(instance.variants)) {
    auto entry = module.lookupSymbol<ct::EntryOp>(variant.symbol);
    if (!entry)
      llvm::report_fatal_error("the variant `" + Twine(variant.symbol) + "` has no entry");
    cleanUp(entry);
    FailureOr<CheckReports> placed = placeChecks(entry, instance, variant, options);
    if (failed(placed))
      return failure();
    llvm::append_range(reports, *placed);
    if (!options.checkAllInPlace)
      speedUp(entry, instance, variant, options);
    if (options.fastMath)
      contractMultiplyAdd(entry);
    orderAccesses(entry);
    cleanUp(entry);
    if (!options.checkAllInPlace)
      propagateDivisibility(entry);
  }
  return reports;
}

} // namespace tilec::passes
