// Reductions, scans and matrix products.
#include "codegen/cpu/kernel.h"

namespace tilec::cpu {

using llvm::SmallVector;
using llvm::Value;

/// A reduction or a scan. A line is the elements along its axis.
struct KernelBuilder::Fold {
  Operation *op;
  int64_t length; // of a line
  int64_t stride; // between the elements of a line
  /// A vector holds parts of one line if it is split, and otherwise neighbouring lines.
  int64_t lanes = 1;
  bool isSplit = false;
  /// A sum of 16-bit floats runs in `f32`: in its own type, a long one would stop growing.
  bool isWidened = false;
  SmallVector<Storage, 0> results;
};

/// The op that is the whole combiner, if its operands may be swapped.
static mlir::Operation *getCommutativeOp(mlir::Block &body) {
  using namespace ct;
  mlir::Operation *op = &body.front();
  const bool isAlone = body.getNumArguments() == 2 && op->getNextNode() == body.getTerminator() &&
                       llvm::equal(op->getResults(), body.getTerminator()->getOperands()) &&
                       std::ranges::is_permutation(SmallVector<mlir::Value>(op->getOperands()),
                                                   SmallVector<mlir::Value>(body.getArguments()));
  return isAlone && isa<AddFOp, AddIOp, AndIOp, MaxFOp, MaxIOp, MinFOp, MinIOp, MulFOp, MulIOp,
                        OrIOp, XOrIOp>(op)
             ? op
             : nullptr;
}

SmallVector<Value *> KernelBuilder::combine(const Fold &fold, llvm::ArrayRef<Value *> earlier,
                                            llvm::ArrayRef<Value *> later) {
  if (fold.isWidened)
    return {CreateFAdd(earlier[0], later[0])};
  mlir::Block &body = fold.op->getRegion(0).front();
  for (unsigned input : llvm::seq(earlier.size())) {
    tiles[body.getArgument(2 * input)] = makeUniform({earlier[input]});
    tiles[body.getArgument(2 * input + 1)] = makeUniform({later[input]});
  }
  emitOps(body);
  if (hasFailed)
    return llvm::to_vector(earlier);
  return llvm::map_to_vector(body.getTerminator()->getOperands(), [&](mlir::Value value) {
    return spread(getScalar(value), getLaneCount(earlier[0]));
  });
}

/// `line` is also the position of a reduction's result.
void KernelBuilder::foldLine(const Fold &fold, Value *line) {
  Operation *op = fold.op;
  auto scan = dyn_cast<ct::ScanOp>(op);
  const mlir::Type element = getElementTypeOrSelf(op->getOperand(0));
  auto widen = [&](Value *bits) { return fold.isWidened ? decode(bits, element) : bits; };
  auto write = [&](Value *position, llvm::ArrayRef<Value *> values) {
    for (auto [storage, value] : llvm::zip(fold.results, values))
      store(storage, position, {fold.isWidened ? encode(value, element) : value});
  };
  SmallVector<llvm::AllocaInst *> variables;
  for (mlir::Attribute identity : op->getAttrOfType<mlir::ArrayAttr>("identities")) {
    Value *start = spread(widen(getConstant(identity)), fold.lanes);
    CreateStore(start, variables.emplace_back(makeVariable(start->getType())));
  }
  auto readTotals = [&] {
    return llvm::map_to_vector(variables, [&](llvm::AllocaInst *total) { return read(total); });
  };

  Value *first = multiplyAdd(CreateAnd(line, -fold.stride), getInt64(fold.length),
                             CreateAnd(line, fold.stride - 1));
  repeat(fold.length, fold.isSplit ? fold.lanes : 1, [&](Value *step) {
    if (scan && scan.getReverse())
      step = CreateSub(getInt64(fold.length - 1), step);
    Value *position = multiplyAdd(step, getInt64(fold.stride), first);
    auto inputs = llvm::map_to_vector(op->getOperands(), [&](mlir::Value input) {
      return widen(readDefined(op, input, position, fold.lanes, scan ? "a scan" : "a reduction"));
    });
    const SmallVector<Value *> totals = combine(fold, readTotals(), inputs);
    for (auto [total, variable] : llvm::zip(totals, variables))
      CreateStore(total, variable);
    if (scan)
      write(position, totals);
  });
  if (scan)
    return;
  SmallVector<Value *> totals = readTotals();
  for (int half = fold.isSplit ? fold.lanes / 2 : 0; half > 0; half /= 2) {
    auto take = [&](int start) {
      return half == 1
                 ? CreateExtractElement(totals[0], start)
                 : CreateShuffleVector(totals[0], llvm::to_vector(llvm::seq(start, start + half)));
    };
    Value *low = take(0), *high = take(half);
    totals = combine(fold, low, high);
  }
  write(line, totals);
}

void KernelBuilder::emitFold(Operation *op) {
  const mlir::Type type = op->getOperand(0).getType();
  const int64_t axis = op->getAttrOfType<mlir::IntegerAttr>("dim").getInt();
  Fold fold{op, getShape(type)[axis],
            mlir::ShapedType::getNumElements(getShape(type).drop_front(axis + 1))};
  mlir::Block &body = op->getRegion(0).front();
  Operation *commutative = getCommutativeOp(body);
  auto sum = dyn_cast_or_null<ct::AddFOp>(commutative);
  fold.isWidened = sum && sum.getRoundingMode() == ct::RoundingMode::NEAREST_EVEN &&
                   ct::getBitWidth(getElementTypeOrSelf(type)) == 16;
  fold.isSplit = commutative && isa<ct::ReduceOp>(op) && fold.stride == 1;
  if (llvm::all_of(body.without_terminator(), [](Operation &inner) {
        return (isElementwise(&inner) || isa<ct::ConstantOp>(inner)) &&
               getShape(inner.getResult(0).getType()).empty();
      }))
    fold.lanes = std::min(fold.isSplit ? fold.length : fold.stride, vectorLanes);
  for (mlir::Value result : op->getResults())
    fold.results.push_back(allocateFor(result));
  repeat(getCount(type) / fold.length, fold.isSplit ? 1 : fold.lanes,
         [&](Value *line) { foldLine(fold, line); });
  for (auto [result, storage] : llvm::zip(op->getResults(), fold.results))
    tiles[result] = makeStored(storage);
}

/// Neighbours in a row of the left or the right factor, widened and scaled.
Lanes KernelBuilder::readFactor(Operation *op, unsigned side, Value *position, unsigned lanes) {
  const mlir::Value factor = op->getOperand(side);
  Value *bits = readDefined(op, factor, position, lanes, "a matrix product");
  if (auto integers = dyn_cast<ct::MmaIOp>(op)) {
    const ct::Signedness signedness =
        side == 0 ? integers.getSignednessLhs() : integers.getSignednessRhs();
    return {CreateIntCast(bits, like(bits, getInt32Ty()), signedness == ct::Signedness::Signed)};
  }
  Value *value = decode(bits, getElementTypeOrSelf(factor));
  if (!isa<ct::MmaFScaledOp>(op))
    return {value};
  const mlir::Value scales = op->getOperand(3 + side);
  const llvm::ArrayRef<int64_t> shape = getShape(factor.getType());
  Value *place = getInt64(0);
  for (auto [axis, count] : llvm::enumerate(getShape(scales.getType())))
    place = multiplyAdd(
        place, getInt64(count),
        CreateUDiv(getCoordinate(position, shape, axis), getInt64(shape[axis] / count)));
  // On the left, a vector lies within one scale's block.
  Value *scale = readDefined(op, scales, place, side == 0 ? 1 : lanes, "a matrix product");
  return {CreateFMul(value, spread(decode(scale, getElementTypeOrSelf(scales)), lanes))};
}

/// Sums a few rows of a panel of columns at a time, in registers.
void KernelBuilder::emitMma(Operation *op) {
  const mlir::Value result = op->getResult(0);
  const auto leftType = cast<ct::TileType>(op->getOperand(0).getType());
  const auto rightType = cast<ct::TileType>(op->getOperand(1).getType());
  const mlir::Type element = getElementTypeOrSelf(result);
  const mlir::Type wide = element.isF16() ? mlir::Float32Type::get(op->getContext()) : element;
  const int64_t rows = leftType.getShape().drop_back().back(), depth = leftType.getShape().back();
  const int64_t columns = rightType.getShape().back();
  // The sums take half of the registers: 16 of AVX-512's 32, or 8 of 16.
  const int64_t registerLanes = 8 * target.registerBytes / ct::getBitWidth(wide);
  const int64_t panel = std::min(columns, registerLanes * (target.registerBytes == 64 ? 4 : 2));
  const int64_t band = std::min<int64_t>(rows, panel <= registerLanes ? 8 : 4);

  Storage left{get(op->getOperand(0))->address, leftType.cloneWith(std::nullopt, wide)};
  if (!left.address || left.type != leftType || target.sanitize) {
    left = allocate(left.type);
    int64_t lanes = std::min(depth, vectorLanes);
    if (isa<ct::MmaFScaledOp>(op))
      lanes = std::min(lanes, depth / getShape(op->getOperand(3).getType()).back());
    repeat(leftType.getNumElements(), lanes,
           [&](Value *position) { store(left, position, readFactor(op, 0, position, lanes)); });
  }
  const Storage right = allocate(ct::TileType::get({depth, panel}, wide));
  const Storage sums = allocateFor(result);
  auto at = [&](Value *major, int64_t stride, Value *minor) {
    return multiplyAdd(major, getInt64(stride), minor);
  };
  auto multiplyBand = [&](Value *row, Value *column) {
    SmallVector<llvm::AllocaInst *> totals;
    for (int64_t line : llvm::seq(band)) {
      Value *start =
          readDefined(op, op->getOperand(2), at(CreateAdd(row, getInt64(line)), columns, column),
                      panel, "a matrix product");
      start = element == wide ? start : decode(start, element);
      CreateStore(start, totals.emplace_back(makeVariable(start->getType())));
    }
    Value *leftBand =
        CreateGEP(getRegisterType(wide), left.address, CreateMul(row, getInt64(depth)));
    repeat(depth, 1, [&](Value *k) {
      Value *b = loadElements(right.address, CreateMul(k, getInt64(panel)), wide, panel);
      for (auto [line, total] : llvm::enumerate(totals)) {
        Value *a = loadElements(leftBand, CreateAdd(k, getInt64(line * depth)), wide, 1);
        CreateStore(multiplyAdd(spread(a, panel), b, read(total)), total);
      }
    });
    for (auto [line, total] : llvm::enumerate(totals))
      store(sums, at(CreateAdd(row, getInt64(line)), columns, column),
            {element == wide ? read(total) : encode(read(total), element)});
  };
  repeat(leftType.getNumElements() / (rows * depth), 1, [&](Value *batch) {
    repeat(columns, panel, [&](Value *column) {
      const int64_t lanes = std::min(panel, vectorLanes);
      repeat(depth * panel, lanes, [&](Value *position) {
        Value *k = at(batch, depth, CreateLShr(position, llvm::Log2_64(panel)));
        Value *source = at(k, columns, CreateAdd(column, CreateAnd(position, panel - 1)));
        store(right, position, readFactor(op, 1, source, lanes));
      });
      repeat(rows, band, [&](Value *row) { multiplyBand(at(batch, rows, row), column); });
    });
  });
  tiles[result] = makeStored(sums);
}

} // namespace tilec::cpu
