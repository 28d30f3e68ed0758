// tilec-opt: parses a module, runs passes on it, and prints its contents or writes its bytecode.
// The module's own op may be left out, as it is by tileirdisasm. `// -----` parts two inputs.
//
// For the passes, an entry describes its instance in attributes, all optional:
//   parameters = ["a:2", "n"]      a tensor's rank follows its name; by default all are scalars
//   grid = affine_map<...>         three results over the slots
//   requires, facts = affine_set<...>
// An entry with `facts` is a fast variant, and the passes also run on a plain copy of it.
#include "codegen/abi/printing.h"
#include "codegen/bytecode/writer.h"
#include "codegen/passes/passes.h"

#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace tilec;
namespace cl = llvm::cl;

namespace {

enum class Pass : uint8_t { CleanUp, Checks, Tokens, All };

cl::opt<std::string> inputPath(cl::Positional, cl::desc("input"), cl::init("-"));
cl::list<Pass> passList(cl::desc("Passes, in order:"),
                        cl::values(clEnumValN(Pass::CleanUp, "clean-up", "fold, merge and remove"),
                                   clEnumValN(Pass::Checks, "checks", "place checks"),
                                   clEnumValN(Pass::Tokens, "tokens", "order accesses"),
                                   clEnumValN(Pass::All, "optimize", "all of them")));
cl::opt<bool> checkAllInPlace("in-place", cl::desc("prove and move no check"));
cl::opt<bool> fastMath("fast-math", cl::desc("fuse products into sums"));
cl::opt<bytecode::Version> version("bytecode", cl::desc("write bytecode of this version"),
                                   cl::values(clEnumValN(bytecode::Version::V13_3, "13.3", ""),
                                              clEnumValN(bytecode::Version::V13_4, "13.4", ""),
                                              clEnumValN(bytecode::Version::V13_5, "13.5", "")));
cl::opt<bool> withDebugInfo("g", cl::desc("keep locations"));
cl::opt<bool> verifyDiagnostics("verify-diagnostics",
                                cl::desc("match the input's expected-error lines"));

std::vector<abi::Condition> takeConditions(ct::EntryOp entry, StringRef name) {
  std::vector<abi::Condition> conditions;
  if (auto attribute = cast_or_null<IntegerSetAttr>(entry->removeDiscardableAttr(name))) {
    IntegerSet set = attribute.getValue();
    for (auto [expression, isEqual] : llvm::zip(set.getConstraints(), set.getEqFlags()))
      conditions.push_back(
          {getAffineConstantExpr(0, entry.getContext()),
           isEqual ? abi::Condition::Relation::Equal : abi::Condition::Relation::AtMost,
           expression});
  }
  return conditions;
}

abi::Instance takeInstance(ct::EntryOp entry) {
  abi::Instance instance{entry.getSymName().str()};
  auto names = cast_or_null<ArrayAttr>(entry->removeDiscardableAttr("parameters"));
  for (unsigned index = 0, slot = 0; slot < entry.getBody()->getNumArguments(); ++index, ++slot) {
    auto [name, rank] = (names ? cast<StringAttr>(names[index]).strref() : "p").split(':');
    abi::Parameter &parameter = instance.parameters.emplace_back(abi::Parameter{name.str()});
    if (!getElementTypeOrSelf(entry.getBody()->getArgument(slot)).isInteger(32))
      parameter.element = Scalar::F32;
    if (!rank.empty()) {
      parameter.kind = abi::Parameter::Kind::Tensor;
      parameter.shape.assign(std::stoi(rank.str()), abi::dynamicExtent);
      slot += 2 * parameter.shape.size();
    }
  }
  if (auto grid = cast_or_null<AffineMapAttr>(entry->removeDiscardableAttr("grid")))
    instance.grid = grid.getValue().getResults();
  instance.requirements = takeConditions(entry, "requires");
  if (entry->hasAttr("facts")) {
    instance.variants.push_back({instance.name, 32, takeConditions(entry, "facts")});
    instance.name += "_plain";
    OpBuilder builder(entry);
    builder.setInsertionPointAfter(entry);
    cast<ct::EntryOp>(builder.clone(*entry)).setSymName(instance.name);
  }
  instance.variants.push_back({instance.name});
  return instance;
}

void printConditions(raw_ostream &out, const Twine &title, const abi::Instance &instance,
                     ArrayRef<abi::Condition> conditions) {
  for (const abi::Condition &condition : conditions)
    if (!condition.reason.empty())
      out << "// " << title << ": " << abi::toString(instance, condition) << '\n';
}

LogicalResult runPasses(ct::ModuleOp module, abi::Instance instance, raw_ostream &log) {
  static constexpr std::array placements = {"proved",  "launcher", "variant fact",
                                            "hoisted", "in place", "always fails"};
  passes::Options options{.checkAllInPlace = checkAllInPlace, .fastMath = fastMath};
  auto report = [&](const FailureOr<passes::CheckReports> &reports) {
    for (const passes::CheckReport &check : reports.value_or(passes::CheckReports()))
      log << "// " << check.symbol << ": " << check.subject << ": "
          << placements[llvm::to_underlying(check.placement)] << ": " << check.reason << '\n';
    return succeeded(reports);
  };
  for (Pass pass : passList) {
    if (pass == Pass::All && !report(passes::optimize(module, instance, options)))
      return failure();
    for (abi::Variant &variant : llvm::reverse(instance.variants)) {
      auto entry = module.lookupSymbol<ct::EntryOp>(variant.symbol);
      if (pass == Pass::CleanUp)
        passes::cleanUp(entry);
      if (pass == Pass::Tokens)
        passes::orderAccesses(entry);
      if (pass == Pass::Checks && !report(passes::placeChecks(entry, instance, variant, options)))
        return failure();
    }
  }
  printConditions(log, "launcher", instance, instance.boundsChecks);
  printConditions(log, "fact", instance, instance.variants.front().facts);
  return success();
}

LogicalResult process(StringRef text, MLIRContext &context, llvm::SourceMgr &sources) {
  // Kept on the first line, so that locations stay right.
  bool isBare = !text.contains("cuda_tile.module");
  std::string whole = (isBare ? "cuda_tile.module @kernels { " + text + "\n}" : Twine(text)).str();
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(whole, inputPath), SMLoc());
  auto run = [&] {
    Block file;
    if (failed(parseSourceFile(sources, &file, &context)))
      return failure();
    auto module = cast<ct::ModuleOp>(file.front());
    raw_ostream &log = version.getNumOccurrences() ? llvm::nulls() : llvm::outs();
    for (ct::EntryOp entry : llvm::to_vector(module.getOps<ct::EntryOp>()))
      if (!passList.empty() && failed(runPasses(module, takeInstance(entry), log)))
        return failure();
    if (failed(verify(module)))
      return failure();
    if (version.getNumOccurrences()) {
      FailureOr<std::string> bytes = bytecode::write(module, version, withDebugInfo);
      llvm::outs() << bytes.value_or("");
      return LogicalResult(bytes);
    }
    for (Operation &op : *module.getBody()) {
      op.print(llvm::outs(), OpPrintingFlags().useLocalScope().enableDebugInfo(withDebugInfo));
      llvm::outs() << '\n';
    }
    return success();
  };
  if (verifyDiagnostics) {
    SourceMgrDiagnosticVerifierHandler handler(sources, &context);
    (void)run();
    return handler.verify();
  }
  SourceMgrDiagnosticHandler handler(sources, &context);
  return run();
}

} // namespace

int main(int argc, char **argv) {
  cl::ParseCommandLineOptions(argc, argv);
  auto input = llvm::MemoryBuffer::getFileOrSTDIN(inputPath);
  if (!input) {
    llvm::errs() << inputPath << ": " << input.getError().message() << '\n';
    return 1;
  }
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<ct::CudaTileDialect>();
  context.printOpOnDiagnostic(false);
  bool hasFailed = false;
  for (StringRef part : llvm::split((*input)->getBuffer(), "// -----")) {
    llvm::SourceMgr sources;
    hasFailed |= failed(process(part, context, sources));
  }
  return hasFailed ? 1 : 0;
}
