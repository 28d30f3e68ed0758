// Reductions and scans. Tile IR may hand a combiner its operands in any order, so one that is not
// plainly commutative is applied to whole tiles instead, in halving steps that keep the order.
#include "codegen/emit/emitter.h"

#include "mlir/IR/IRMapping.h"

#include <map>

namespace tilec::emit {

using mlir::Value;

namespace {

/// Numbers expressions so that equal numbers mean equal values.
class Numbering {
public:
  /// With `swapped`, as if the combiner's two operands had changed places.
  size_t of(Value value, mlir::Block &body, bool swapped) {
    if (auto known = values.find({value.getAsOpaquePointer(), swapped}); known != values.end())
      return known->second;
    mlir::Operation *op = value.getDefiningOp();
    std::vector<const void *> head{value.getAsOpaquePointer()};
    std::vector<size_t> operands;
    if (auto argument = llvm::dyn_cast<mlir::BlockArgument>(value);
        argument && argument.getOwner() == &body) {
      head = {body.getArgument(argument.getArgNumber() ^ swapped).getAsOpaquePointer()};
    } else if (op && op->getBlock() == &body && op->getNumRegions()) {
      head.push_back(swapped ? op : nullptr);
    } else if (op && op->getBlock() == &body && op->getNumResults() == 1) {
      head = {op->getName().getAsOpaquePointer(), op->getAttrDictionary().getAsOpaquePointer(),
              value.getType().getAsOpaquePointer()};
      for (Value operand : op->getOperands())
        operands.push_back(of(operand, body, swapped));
      if (llvm::isa<ct::AddFOp, ct::MulFOp, ct::MaxFOp, ct::MinFOp, ct::AddIOp, ct::MulIOp,
                    ct::MaxIOp, ct::MinIOp, ct::AndIOp, ct::OrIOp, ct::XOrIOp>(op))
        llvm::sort(operands);
    }
    size_t number = expressions.try_emplace({head, operands}, expressions.size()).first->second;
    return values[{value.getAsOpaquePointer(), swapped}] = number;
  }

private:
  std::map<std::pair<const void *, bool>, size_t> values;
  std::map<std::pair<std::vector<const void *>, std::vector<size_t>>, size_t> expressions;
};

bool commutes(mlir::Block &body) {
  Numbering numbering;
  return llvm::all_of(body.getTerminator()->getOperands(), [&](Value result) {
    return numbering.of(result, body, false) == numbering.of(result, body, true);
  });
}

bool hasProduct(const sema::Region &region) {
  return llvm::any_of(region.ops, [](const sema::Op &op) {
    return llvm::any_of(op.regions, hasProduct) ||
           (op.kind == sema::Op::Kind::Builtin &&
            (op.builtin == sema::Builtin::mma || op.builtin == sema::Builtin::mmaf_scaled));
  });
}

ArrayRef<int64_t> shapeOf(Value tile) {
  return llvm::cast<ct::TileType>(tile.getType()).getShape();
}

} // namespace

/// Runs a block of scalar ops on tiles of `shape`. Both sides of an `if` are computed.
Values Emitter::applyToTiles(mlir::Block &block, mlir::IRMapping &tiles, ArrayRef<int64_t> shape) {
  auto tileOf = [&](Value scalar) {
    return tiles.contains(scalar) ? tiles.lookup(scalar) : stretch(scalar, shape);
  };
  for (mlir::Operation &op : block.without_terminator()) {
    if (auto branch = llvm::dyn_cast<ct::IfOp>(op)) {
      Values ifTrue = applyToTiles(*branch.getThenBlock(), tiles, shape);
      Values ifFalse = applyToTiles(*branch.getElseBlock(), tiles, shape);
      for (auto [result, a, b] : llvm::zip(branch.getResults(), ifTrue, ifFalse))
        tiles.map(result, create<ct::SelectOp>(tileOf(branch.getCondition()), a, b));
    } else if (llvm::isa<ct::ConstantOp>(op)) {
      tiles.map(op.getResult(0), stretch(builder.clone(op)->getResult(0), shape));
    } else {
      Values operands = llvm::map_to_vector<4>(op.getOperands(), tileOf);
      mlir::Operation *wide = builder.clone(op);
      wide->setOperands(operands);
      wide->getResult(0).setType(
          llvm::cast<ct::TileType>(op.getResult(0).getType())
              .cloneWith(shape, mlir::getElementTypeOrSelf(op.getResult(0))));
      tiles.map(op.getResult(0), wide->getResult(0));
    }
  }
  return llvm::map_to_vector<4>(block.getTerminator()->getOperands(), tileOf);
}

/// Each step pairs up neighbouring runs along the axis. A reduction keeps only their combination;
/// a scan combines the whole of one run into each element of the next.
Values Emitter::combineInOrder(Values tiles, size_t axis, mlir::Block &body, bool isScan,
                               bool isReversed) {
  ArrayRef<int64_t> shape = shapeOf(tiles[0]);
  int64_t outer = llvm::product_of(shape.take_front(axis));
  int64_t inner = llvm::product_of(shape.drop_front(axis + 1));
  mlir::Type indexType = ct::TileType::get({}, builder.getI32Type());
  auto slice = [&](Value tile, size_t along, int64_t position) -> Value {
    SmallVector<int64_t> part(shapeOf(tile));
    part[along] = 1;
    Values index(part.size(), ct::createInteger(builder, location, indexType, 0));
    index[along] = ct::createInteger(builder, location, indexType, position);
    return create<ct::ExtractOp>(ct::TileType::get(part, mlir::getElementTypeOrSelf(tile)), tile,
                                 index);
  };
  for (int64_t done = 1; done < shape[axis]; done *= 2) {
    int64_t run = isScan ? done : 1;
    int64_t pairs = outer * shape[axis] / (2 * done);
    SmallVector<int64_t> half{pairs, 1, run, inner};
    mlir::IRMapping operands;
    Values leading;
    for (auto [number, tile] : llvm::enumerate(tiles)) {
      Value paired = reshape(tile, {pairs, 2, run, inner});
      leading.push_back(slice(paired, 1, isReversed));
      operands.map(body.getArgument(2 * number),
                   run == 1 ? leading.back()
                            : stretch(slice(leading.back(), 2, isReversed ? 0 : run - 1), half));
      operands.map(body.getArgument(2 * number + 1), slice(paired, 1, !isReversed));
    }
    tiles = applyToTiles(body, operands, half);
    for (auto [tile, first] : llvm::zip(tiles, isScan ? leading : Values()))
      tile = create<ct::CatOp>(isReversed ? tile : first, isReversed ? first : tile, 1);
  }
  return tiles;
}

/// The operands are the tiles, the axis, a scan's direction, and the identities.
Values Emitter::combine(const sema::Op &op) {
  auto leavesOf = [](const ValueRef &tree) {
    return tree->parts.empty() ? ArrayRef(tree) : tree->parts;
  };
  Values inputs = values(op.operands[0]);
  uint32_t axis = op.operands[1]->bits;
  bool isScan = op.builtin == sema::Builtin::scan;
  bool isReversed = isScan && spelling(op.operands[2]) == "reverse";
  auto identities =
      llvm::map_to_vector(leavesOf(op.operands.back()), [&](ValueRef identity) -> mlir::Attribute {
        return attribute(identity->constant());
      });
  mlir::Operation *combiner =
      isScan ? create<ct::ScanOp>(inputs, axis, isReversed, identities).getOperation()
             : create<ct::ReduceOp>(inputs, axis, identities);

  mlir::Block &body = combiner->getRegion(0).front();
  {
    mlir::OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(&body);
    // The block has the two operands of each input side by side.
    for (auto [side, parameter] : llvm::enumerate(op.regions[0].parameters))
      for (auto [input, leaf] : llvm::enumerate(leavesOf(parameter)))
        define(leaf, body.getArgument(2 * input + side));
    emitAll(op.regions[0]);
    create<ct::YieldOp>(values(op.regions[0].yields));
  }
  Values results = combiner->getResults();
  // tileiras's scans go wrong in some layouts, such as a matrix product's or that of a single warp.
  bool isRisky =
      isScan && (isReversed || llvm::product_of(shapeOf(inputs[0]).drop_front(axis + 1)) > 1 ||
                 hasProduct(kernel.body));
  if (isRisky || (op.mayNotCommute && !commutes(body))) {
    results = combineInOrder(inputs, axis, body, isScan, isReversed);
    combiner->erase();
  }
  for (auto [result, declared] : llvm::zip(results, leavesOf(op.results[0])))
    result = reshape(result, type(declared->type).getShape());
  return results;
}

} // namespace tilec::emit
