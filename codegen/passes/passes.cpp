// The order of the passes.
#include "codegen/passes/passes.h"

using namespace mlir;

namespace tilec::passes {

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
    orderAccesses(entry);
    cleanUp(entry);
  }
  return reports;
}

} // namespace tilec::passes
