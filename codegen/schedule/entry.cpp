// Reads a profile off an entry's ops, and writes hints on to them.
#include "codegen/schedule/entry.h"

using namespace mlir;

namespace tilec::schedule {

namespace {

constexpr StringLiteral hintsName = "optimization_hints";

/// The longest row that one load by one warp can cover.
constexpr int64_t warpRow = 256;

int64_t elementBits(ct::TileType tile) {
  return ct::isNumber(tile.getElementType()) ? ct::getBitWidth(tile.getElementType()) : 32;
}

int64_t bytesOf(Type type) {
  auto tile = dyn_cast<ct::TileType>(type);
  return tile ? tile.getNumElements() * elementBits(tile) / 8 : 0;
}

int64_t registersOf(Type type) { return bytesOf(type) / 4; }

bool isInLoop(Operation *op) {
  return op->getParentOfType<ct::ForOp>() || op->getParentOfType<ct::LoopOp>();
}

bool isAligned(Value view) {
  auto tensor = view.getDefiningOp<ct::MakePartitionViewOp>();
  auto made = tensor ? tensor.getTensorView().getDefiningOp<ct::MakeTensorViewOp>() : nullptr;
  if (!made || !llvm::is_contained(made.getType().getStrides(), 1))
    return false;
  for (Value base = made.getBase(); auto assumption = base.getDefiningOp<ct::AssumeOp>();
       base = assumption.getValue())
    if (auto multiple = dyn_cast<ct::DivByAttr>(assumption.getPredicate());
        multiple && multiple.getDivisor() >= 16)
      return true;
  return false;
}

class Measurer {
public:
  Profile run(ct::EntryOp entry) {
    entry.walk([&](Operation *op) { visit(op); });
    profile.isAligned = alignedBytes >= otherBytes;
    return profile;
  }

private:
  void visit(Operation *op) {
    for (Type type : op->getResultTypes())
      profile.largestTile = std::max(profile.largestTile, registersOf(type));
    TypeSwitch<Operation *>(op)
        .Case<ct::MmaFOp, ct::MmaFScaledOp, ct::MmaIOp>([&](auto) { addProduct(op); })
        .Case<ct::ReduceOp, ct::ScanOp>([&](auto combiner) {
          ArrayRef<int64_t> shape = cast<ct::TileType>(op->getOperand(0).getType()).getShape();
          const bool isInOneWarp = combiner.getDim() + 1 == shape.size() && shape.back() <= warpRow;
          profile.combines = true;
          profile.combinesInLoop |= isInLoop(op) && !isInOneWarp;
        })
        .Case<ct::PrintTkoOp, ct::AllocaOp>([&](auto) { profile.needsStack = true; })
        .Case([&](ct::AssertOp) { profile.asserts = true; })
        .Case([&](ct::PreviewCallOp) { profile.callsOut = true; })
        .Case<ct::ForOp, ct::LoopOp>([&](auto loop) {
          int64_t carried = 0;
          for (Value value : loop.getIterValues())
            carried += registersOf(value.getType());
          profile.carried = std::max(profile.carried, carried);
        })
        .Case([&](ct::LoadViewTkoOp load) {
          addLoad(op, isAligned(load.getView()));
          addMask(load.getInboundsAttr());
        })
        .Case([&](ct::StoreViewTkoOp store) { addMask(store.getInboundsAttr()); })
        .Case([&](ct::LoadPtrTkoOp) { addLoad(op, false); });
  }

  void addProduct(Operation *op) {
    auto result = cast<ct::TileType>(op->getResult(0).getType());
    profile.productRows = std::max(profile.productRows, result.getShape().take_back(2).front());
    profile.productElements = std::max(profile.productElements, result.getNumElements());
    Type operand = getElementTypeOrSelf(op->getOperand(0));
    profile.usesTensorCores |= !operand.isF32() && result.getShape().back() >= 8;
    // A chain of products shares one accumulator.
    Operation *source = op->getOperand(2).getDefiningOp();
    if (source && source->getName() == op->getName() && source->getBlock() == op->getBlock())
      return;
    // The tensor cores sum 8-bit floats too coarsely, so those sums are added to a second tile.
    const bool isTwice =
        ct::isFloat(operand) && ct::getBitWidth(operand) == 8 && !op->hasAttr("fast_acc");
    int64_t &sum = accumulators[op->getBlock()];
    sum += registersOf(result) * (isTwice ? 2 : 1);
    profile.accumulators = std::max({profile.accumulators, sum, int64_t(1)});
  }

  void addLoad(Operation *load, bool isAligned) {
    const int64_t bytes = bytesOf(load->getResult(0).getType());
    (isAligned ? alignedBytes : otherBytes) += bytes;
    profile.largestLoadBytes = std::max(profile.largestLoadBytes, bytes);
    if (isInLoop(load))
      profile.bytesPerIteration =
          std::max(profile.bytesPerIteration, loaded[load->getBlock()] += bytes);
  }

  void addMask(DenseBoolArrayAttr inBounds) {
    profile.isMasked |= !inBounds || llvm::is_contained(inBounds.asArrayRef(), false);
  }

  Profile profile;
  int64_t alignedBytes = 0;
  int64_t otherBytes = 0;
  DenseMap<Block *, int64_t> accumulators;
  DenseMap<Block *, int64_t> loaded;
};

/// Adds those of `keys` that `hints` has and `op` lacks. TMA needs no hint to allow it.
void addHints(Operation *op, StringRef architecture, const Hints &hints, ArrayRef<StringRef> keys) {
  Builder builder(op);
  auto existing = op->getAttrOfType<ct::OptimizationHintsAttr>(hintsName);
  NamedAttrList groups(existing ? existing.getValue() : nullptr);
  Attribute inForce = groups.get(architecture) ? groups.get(architecture) : groups.get("default");
  NamedAttrList own(cast_or_null<DictionaryAttr>(inForce));
  const size_t before = own.getAttrs().size();
  for (auto [key, value] : hints)
    if (llvm::is_contained(keys, key) && !own.get(key) && !(key == tmaKey && value))
      own.set(key, builder.getIntegerAttr(builder.getIntegerType(key == tmaKey ? 1 : 32), value));
  if (own.getAttrs().size() == before)
    return;
  groups.set(architecture, own.getDictionary(op->getContext()));
  op->setAttr(hintsName,
              builder.getAttr<ct::OptimizationHintsAttr>(groups.getDictionary(op->getContext())));
}

} // namespace

Profile measure(ct::EntryOp entry) { return Measurer().run(entry); }

void applyHints(ct::EntryOp entry, StringRef architecture, const Hints &hints) {
  addHints(entry, architecture, hints, {warpsKey, occupancyKey, clusterKey});
  entry.walk([&](Operation *op) {
    if (isa<ct::LoadViewTkoOp>(op))
      addHints(op, architecture, hints, {tmaKey, latencyKey});
    else if (isa<ct::StoreViewTkoOp>(op))
      addHints(op, architecture, hints, {tmaKey});
    else if (isa<ct::LoadPtrTkoOp>(op))
      addHints(op, architecture, hints, {latencyKey});
  });
}

} // namespace tilec::schedule
