// Traces values back to their sources.
#include "codegen/passes/origins.h"

#include "codegen/passes/structure.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilec::passes {
namespace {

/// What a value depends on, from the most predictable to the least.
enum class Origin : uint8_t { Constant, Launch, BlockId, Counter, Carry, Memory };

Origin getOwnOrigin(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op) {
    op = value.getParentBlock()->getParentOp();
    auto loop = dyn_cast<ct::ForOp>(op);
    if (loop && value == loop.getInductionVar())
      return Origin::Counter;
    return isa<ct::EntryOp>(op) ? Origin::Launch : Origin::Carry;
  }
  if (isa<ct::ForOp, ct::LoopOp>(op))
    return Origin::Carry;
  if (isa<ct::GetTileBlockIdOp, ct::GetNumTileBlocksOp>(op))
    return isa<ct::GetTileBlockIdOp>(op) ? Origin::BlockId : Origin::Launch;
  bool isAccess = op->getNumRegions() == 0 && isa<ct::TokenType>(op->getResults().back().getType());
  return isAccess ? Origin::Memory : Origin::Constant;
}

} // namespace

std::string describeOrigin(StringRef noun, ValueRange values) {
  static constexpr std::array<std::array<const char *, 2>, 6> phrases = {{
      {"is a constant", "is a constant"},
      {"is fixed by the launch", "is fixed by the launch"},
      {"is a block id", "comes from a block id"},
      {"is a loop's counter", "comes from a loop's counter"},
      {"is changed by a loop", "is changed by a loop"},
      {"is loaded from memory", "is loaded from memory"},
  }};
  constexpr size_t valueLimit = 64;
  SetVector<Value> sources(values.begin(), values.end());
  size_t direct = sources.size();
  std::pair<Origin, bool> worst{Origin::Constant, false};
  for (size_t next = 0; next < std::min(sources.size(), valueLimit); ++next) {
    Value value = sources[next];
    Origin origin = getOwnOrigin(value);
    worst = std::max(worst, {origin, next >= direct});
    if (origin != Origin::Constant)
      continue;
    if (std::optional<Choice> choice = Choice::match(value))
      sources.insert_range(choice->values);
    sources.insert_range(value.getDefiningOp()->getOperands());
  }
  return (noun + " " + phrases[llvm::to_underlying(worst.first)][worst.second]).str();
}

} // namespace tilec::passes
