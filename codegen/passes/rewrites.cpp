// Rewrites of short chains of ops: a transposed load, and a product that is added.
#include "codegen/passes/passes.h"
#include "codegen/passes/structure.h"

using namespace mlir;

namespace tilec::passes {

/// The axes that are longer than one.
static SmallVector<unsigned> getLongAxes(ArrayRef<int64_t> shape) {
  return llvm::filter_to_vector(llvm::seq<unsigned>(shape.size()),
                                [&](unsigned axis) { return shape[axis] != 1; });
}

template <typename T>
static SmallVector<T> reorder(ArrayRef<T> items, ArrayRef<unsigned> order) {
  return llvm::map_to_vector(order, [&](unsigned axis) { return items[axis]; });
}

/// Looks through a reshape that only adds or drops axes of length one.
static void permuteView(ct::PermuteOp permute) {
  Value tile = permute.getSource();
  if (auto reshape = tile.getDefiningOp<ct::ReshapeOp>(); reshape && tile.hasOneUse())
    tile = reshape.getSource();
  auto load = tile.getDefiningOp<ct::LoadViewTkoOp>();
  auto view = load ? dyn_cast<ct::PartitionViewType>(load.getView().getType()) : nullptr;
  if (!view || !tile.hasOneUse())
    return;
  ArrayRef<int64_t> loaded = load.getTile().getType().getShape();
  ArrayRef<int64_t> shaped = permute.getSource().getType().getShape();
  SmallVector<unsigned> loadedAxes = getLongAxes(loaded), shapedAxes = getLongAxes(shaped);
  if (reorder(loaded, loadedAxes) != reorder(shaped, shapedAxes))
    return;
  auto order = llvm::to_vector(llvm::seq<unsigned>(loaded.size()));
  const unsigned *place = loadedAxes.begin();
  for (int32_t axis : permute.getPermutation())
    if (shaped[axis] != 1)
      order[*place++] = loadedAxes[llvm::find(shapedAxes, axis) - shapedAxes.begin()];

  OpBuilder builder(load);
  auto permuted = builder.getType<ct::PartitionViewType>(
      reorder(view.getTileShape(), order), view.getTensorView(), reorder(view.getDimMap(), order),
      view.getPaddingValue());
  load.getViewMutable().assign(
      ct::MakePartitionViewOp::create(builder, load.getLoc(), permuted, getTensor(load.getView())));
  load.getIndexMutable().assign(reorder<Value>(SmallVector<Value>(load.getIndex()), order));
  if (std::optional<ArrayRef<bool>> inside = load.getInbounds())
    load.setInbounds(ArrayRef<bool>(reorder(*inside, order)));
  tile.setType(ct::getViewTile(permuted));
  builder.setInsertionPoint(permute);
  permute.replaceAllUsesWith(
      ct::ReshapeOp::create(builder, permute.getLoc(), permute.getType(), tile).getResult());
  permute.erase();
}

void permuteViews(ct::EntryOp entry) { entry.walk(permuteView); }

template <typename Op>
static void contract(Op sum) {
  for (unsigned side : {0, 1}) {
    auto product = sum->getOperand(side).template getDefiningOp<ct::MulFOp>();
    if (!product || product.getRoundingMode() != sum.getRoundingMode() ||
        product.getFlushToZero() != sum.getFlushToZero() ||
        sum.getRoundingMode() != ct::RoundingMode::NEAREST_EVEN)
      continue;
    OpBuilder builder(sum);
    Value factor = product.getLhs(), addend = sum->getOperand(1 - side);
    if (isa<ct::SubFOp>(*sum)) {
      Value &subtracted = side == 0 ? addend : factor;
      subtracted = ct::NegFOp::create(builder, sum.getLoc(), subtracted);
    }
    // The clean-up removes the product only if nothing else uses it.
    sum.replaceAllUsesWith(ct::FmaOp::create(builder, sum.getLoc(), factor, product.getRhs(),
                                             addend, sum.getRoundingMode(), sum.getFlushToZero())
                               .getResult());
    return sum.erase();
  }
}

void contractMultiplyAdd(ct::EntryOp entry) {
  entry.walk([](Operation *op) {
    TypeSwitch<Operation *>(op).Case<ct::AddFOp, ct::SubFOp>([](auto sum) { contract(sum); });
  });
}

} // namespace tilec::passes
