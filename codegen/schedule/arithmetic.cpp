// Rewrites divisions, exponentials and roots.
#include "codegen/schedule/arithmetic.h"

#include <numbers>

using namespace mlir;

namespace tilec::schedule {

using ct::RoundingMode;

namespace {

ct::TileType typeOf(Value tile) { return cast<ct::TileType>(tile.getType()); }

/// Builds the replacement of one op, ahead of it.
class Rewriter {
public:
  explicit Rewriter(Operation *op) : builder(op), location(op->getLoc()) {}

  /// Null if the op has no approximation, or the source has chosen how it rounds.
  Value approximation(Operation *op) {
    return TypeSwitch<Operation *, Value>(op)
        .Case([&](ct::ExpOp exp) { return power(exponent(single(exp.getSource()))); })
        .Case([&](ct::Exp2Op exp) { return power(single(exp.getSource())); })
        .Case([&](ct::RsqrtOp root) { return create<ct::RsqrtOp>(single(root.getSource()), true); })
        .Case([&](ct::TanHOp tanh) {
          return create<ct::TanHOp>(single(tanh.getSource()), RoundingMode::APPROX);
        })
        .Case([&](ct::SqrtOp root) {
          return root.getRoundingMode() == RoundingMode::NEAREST_EVEN
                     ? create<ct::SqrtOp>(single(root.getSource()), RoundingMode::APPROX, true)
                     : nullptr;
        })
        .Case([&](ct::DivFOp division) {
          return division.getRoundingMode() == RoundingMode::NEAREST_EVEN
                     ? quotient(single(division.getLhs()), division.getRhs())
                     : nullptr;
        })
        .Default(Value());
  }

  Value convert(Value tile, Type element) {
    ct::TileType type = typeOf(tile);
    return type.getElementType() == element
               ? tile
               : create<ct::FToFOp>(type.cloneWith(std::nullopt, element), tile);
  }

private:
  template <class Op, class... Arguments>
  Value create(Arguments &&...arguments) {
    return Op::create(builder, location, std::forward<Arguments>(arguments)...);
  }

  /// The hardware approximates in `f32` only.
  Value single(Value tile) { return convert(tile, builder.getF32Type()); }

  Value number(Value like, double value) {
    ct::TileType type = typeOf(like);
    return create<ct::ConstantOp>(DenseElementsAttr::get(
        type, Attribute(builder.getFloatAttr(type.getElementType(), value))));
  }

  /// The smaller tile that `tile` repeats, or null.
  Value repeated(Value tile) {
    if (auto constant = tile.getDefiningOp<ct::ConstantOp>();
        constant && constant.getValue().isSplat() && typeOf(tile).getNumElements() > 1) {
      SmallVector<int64_t> ones(typeOf(tile).getRank(), 1);
      return create<ct::ConstantOp>(
          constant.getValue().resizeSplat(ct::TileType::get(ones, getElementTypeOrSelf(tile))));
    }
    auto broadcast = tile.getDefiningOp<ct::BroadcastOp>();
    return broadcast ? broadcast.getSource() : Value();
  }

  Value stretch(Value small, Value like) { return create<ct::BroadcastOp>(like.getType(), small); }

  Value times(Value tile, double factor) { return create<ct::MulFOp>(tile, number(tile, factor)); }
  Value power(Value exponent) { return create<ct::Exp2Op>(exponent, true); }

  Value quotient(Value dividend, Value divisor) {
    Value shared = repeated(divisor);
    if (!shared)
      return create<ct::DivFOp>(dividend, single(divisor), RoundingMode::APPROX, true);
    shared = single(shared);
    Value reciprocal = create<ct::DivFOp>(number(shared, 1), shared, RoundingMode::APPROX, true);
    return create<ct::MulFOp>(dividend, stretch(reciprocal, dividend));
  }

  /// For `tile * shared`, the tile and `shared * factor` at the tile's size. Else nulls.
  std::pair<Value, Value> scaledProduct(Value product, double factor) {
    if (auto multiply = product.getDefiningOp<ct::MulFOp>())
      for (unsigned side : {0, 1})
        if (Value shared = repeated(multiply->getOperand(side)))
          return {multiply->getOperand(1 - side), stretch(times(shared, factor), product)};
    return {};
  }

  /// `x * log2(e)`. A difference is taken apart only where contraction would fuse it anyway, since
  /// `a * c - b * c` is not zero when `a` and `b` are the same large mask.
  Value exponent(Value x) {
    constexpr double factor = std::numbers::log2e;
    if (auto negation = x.getDefiningOp<ct::NegFOp>())
      return times(negation.getSource(), -factor);
    if (auto [tile, scale] = scaledProduct(x, factor); tile)
      return create<ct::MulFOp>(tile, scale);
    if (auto difference = x.getDefiningOp<ct::SubFOp>())
      if (Value shared = repeated(difference.getRhs()))
        if (auto [tile, scale] = scaledProduct(difference.getLhs(), factor); tile)
          return create<ct::FmaOp>(tile, scale, stretch(times(shared, -factor), x));
    return times(x, factor);
  }

  OpBuilder builder;
  Location location;
};

} // namespace

void approximate(ct::EntryOp entry) {
  entry.walk([](Operation *op) {
    if (op->getNumResults() != 1)
      return;
    Type element = getElementTypeOrSelf(op->getResult(0));
    if (element.isF64())
      return;
    Rewriter rewriter(op);
    if (Value result = rewriter.approximation(op))
      op->getResult(0).replaceAllUsesWith(rewriter.convert(result, element));
  });
}

} // namespace tilec::schedule
