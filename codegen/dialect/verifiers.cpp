// The rules of Tile IR that go beyond an op's type constraints.
#include "codegen/dialect/verifiers.h"

using namespace mlir;

namespace tilec::ct {

static ArrayRef<int64_t> shapeOf(Value tile) { return cast<TileType>(tile.getType()).getShape(); }
static int64_t countOf(Value tile) { return ShapedType::getNumElements(shapeOf(tile)); }
static unsigned widthOf(Value tile) { return getBitWidth(getElementTypeOrSelf(tile)); }

static LogicalResult require(Operation *op, bool holds, const Twine &rule) {
  return holds ? success() : op->emitOpError("needs ") << rule;
}

LogicalResult verifyDivision(DivIOp op) {
  return require(op,
                 op.getSignedness() == Signedness::Signed ||
                     op.getRoundingMode() != RoundingMode::NEGATIVE_INF,
                 "signed operands to round towards negative_inf");
}

LogicalResult verifyFloatModes(Operation *op) {
  auto rounding = op->getAttrOfType<RoundingModeAttr>("rounding_mode");
  bool isInexact = rounding && (rounding.getValue() == RoundingMode::APPROX ||
                                (rounding.getValue() == RoundingMode::FULL && isa<DivFOp>(op)));
  return require(op,
                 getElementTypeOrSelf(op->getResult(0)).isF32() ||
                     !(isInexact || op->hasAttr("flush_to_zero")),
                 "f32 to approximate or to flush to zero");
}

static bool accumulatesIn(Operation *op, Type input, Type sum) {
  if (isa<MmaIOp>(op))
    return input.isInteger(8) && sum.isInteger(32);
  if (isa<MmaFScaledOp>(op))
    return isa<Float8E4M3FNType, Float8E5M2Type, Float4E2M1FNType>(input) && sum.isF32();
  if (isa<Float16Type, Float8E4M3FNType, Float8E5M2Type>(input))
    return sum.isF16() || sum.isF32();
  if (isa<BFloat16Type, FloatTF32Type, Float32Type>(input))
    return sum.isF32();
  return input.isF64() && sum.isF64();
}

LogicalResult verifyMma(Operation *op) {
  ArrayRef<int64_t> a = shapeOf(op->getOperand(0)), b = shapeOf(op->getOperand(1)),
                    c = shapeOf(op->getOperand(2));
  size_t rank = c.size();
  if (rank < 2 || rank > 3 || a.size() != rank || b.size() != rank ||
      a.drop_back() != c.drop_back() || b.drop_back(2) != c.drop_back(2) ||
      a.back() != b[rank - 2] || b.back() != c.back())
    return op->emitOpError("needs shapes MxK, KxN and MxN, after at most one batch axis");
  return require(op,
                 accumulatesIn(op, getElementTypeOrSelf(op->getOperand(0)),
                               getElementTypeOrSelf(op->getOperand(2))),
                 "an accumulator that suits its operands' element type");
}

LogicalResult verifyConversion(Operation *op) {
  Value from = op->getOperand(0), to = op->getResult(0);
  if (isa<BitcastOp>(op))
    return require(op, widthOf(from) == widthOf(to), "elements of one width");
  if (isa<ExtIOp>(op))
    return require(op, widthOf(from) < widthOf(to), "a wider result");
  if (isa<TruncIOp>(op))
    return require(op, widthOf(from) > widthOf(to), "a narrower result");
  return require(op, from.getType() != to.getType(), "two different types");
}

static LogicalResult verifySlice(Operation *op, Value slice, Value whole, ValueRange indices) {
  return require(op,
                 indices.size() == shapeOf(whole).size() &&
                     std::ranges::equal(shapeOf(slice), shapeOf(whole), std::less_equal()),
                 "a slice that fits, and an index for each axis");
}

static LogicalResult verifyCat(CatOp op) {
  SmallVector<int64_t> expected(shapeOf(op.getLhs()));
  // Sides are powers of two, so the halves are equal.
  bool fits = op.getDim() < expected.size() && op.getLhs().getType() == op.getRhs().getType();
  if (fits)
    expected[op.getDim()] *= 2;
  return require(op, fits && llvm::equal(expected, shapeOf(op)),
                 "operands that make up the result along `dim`");
}

static LogicalResult verifyPermute(PermuteOp op) {
  ArrayRef<int64_t> from = shapeOf(op.getSource());
  auto axes = llvm::to_vector(llvm::seq<int32_t>(from.size()));
  auto moved = [&](int32_t axis, int64_t size) { return from[axis] == size; };
  return require(op,
                 std::ranges::is_permutation(op.getPermutation(), axes) &&
                     std::ranges::equal(op.getPermutation(), shapeOf(op), moved),
                 "a permutation that gives the result's shape");
}

LogicalResult verifyShapes(Operation *op) {
  Value result = op->getResult(0);
  return TypeSwitch<Operation *, LogicalResult>(op)
      .Case([&](IotaOp) {
        return require(
            op, shapeOf(result).size() == 1 && llvm::isUIntN(widthOf(result), countOf(result) - 1),
            "one axis, whose positions fit the element type");
      })
      .Case([&](BroadcastOp broadcast) {
        auto grows = [](int64_t from, int64_t to) { return from == to || from == 1; };
        return require(op,
                       std::ranges::equal(shapeOf(broadcast.getSource()), shapeOf(result), grows),
                       "equal ranks, and can grow only sides of one");
      })
      .Case([&](ReshapeOp reshape) {
        return require(op, countOf(reshape.getSource()) == countOf(result),
                       "equal numbers of elements");
      })
      .Case<PackOp, UnpackOp>([&](auto pack) {
        Value source = pack.getSource();
        return require(op,
                       shapeOf(source).size() == 1 && shapeOf(result).size() == 1 &&
                           countOf(source) * widthOf(source) == countOf(result) * widthOf(result),
                       "one axis and equal numbers of bits");
      })
      .Case([&](ExtractOp extract) {
        return verifySlice(op, result, extract.getSource(), extract.getIndices());
      })
      .Case([&](InsertOp insert) {
        return verifySlice(op, insert.getSource(), result, insert.getIndices());
      })
      .Case([](CatOp cat) { return verifyCat(cat); })
      .Case([](PermuteOp permute) { return verifyPermute(permute); });
}

LogicalResult verifyCombiner(Operation *op) {
  auto identities = op->getAttrOfType<ArrayAttr>("identities");
  uint64_t dim = op->getAttrOfType<IntegerAttr>("dim").getInt();
  if (identities.empty() || identities.size() != op->getNumOperands())
    return op->emitOpError("needs an identity for each input");
  SmallVector<Type> arguments, results;
  for (auto [input, identity] : llvm::zip(op->getOperands(), identities)) {
    Type element = getElementTypeOrSelf(input);
    SmallVector<int64_t> shape(shapeOf(input));
    if (shapeOf(input) != shapeOf(op->getOperand(0)) || dim >= shape.size())
      return op->emitOpError("needs inputs of one shape that has axis `dim`");
    if (!isa<IntegerAttr, FloatAttr>(identity) || cast<TypedAttr>(identity).getType() != element)
      return op->emitOpError("needs identities of its inputs' element types");
    if (isa<ReduceOp>(op))
      shape.erase(shape.begin() + dim);
    results.push_back(TileType::get(shape, element));
    arguments.append(2, TileType::get({}, element));
  }
  return require(op,
                 llvm::equal(op->getResultTypes(), results) &&
                     llvm::equal(op->getRegion(0).getArgumentTypes(), arguments),
                 "a result, and two scalar arguments, for each input");
}

/// tileiras ignores a hint that it does not know.
static LogicalResult verifyHints(Operation *op, ArrayRef<StringRef> known) {
  auto hints = op->getAttrOfType<OptimizationHintsAttr>("optimization_hints");
  if (!hints)
    return success();
  for (NamedAttribute target : hints.getValue()) {
    auto values = dyn_cast<DictionaryAttr>(target.getValue());
    if (!values || (target.getName() != "default" && !target.getName().strref().starts_with("sm_")))
      return op->emitOpError("needs a dictionary of hints for each architecture");
    for (NamedAttribute hint : values) {
      auto value = dyn_cast<IntegerAttr>(hint.getValue());
      if (!llvm::is_contained(known, hint.getName().strref()) || !value ||
          !value.getType().isInteger(hint.getName() == "allow_tma" ? 1 : 32))
        return op->emitOpError("takes no hint ") << hint.getName() << " = " << hint.getValue();
    }
  }
  return success();
}

static bool isAtomicOn(AtomicRMWMode mode, Type element) {
  if (mode == AtomicRMWMode::ADDF)
    return isFloat(element) && getBitWidth(element) >= 16;
  return getBitWidth(element) >= 32 && (mode == AtomicRMWMode::XCHG || element.isInteger());
}

static LogicalResult verifyAccess(Operation *op, Type element) {
  auto ordering = op->getAttrOfType<MemoryOrderingSemanticsAttr>("memory_ordering_semantics");
  if ((ordering.getValue() == MemoryOrderingSemantics::WEAK) == op->hasAttr("memory_scope"))
    return op->emitOpError("needs a scope unless it is weak, and none if it is");
  auto mode = op->getAttrOfType<AtomicRMWModeAttr>("mode");
  if ((mode || isa<AtomicCASTkoOp>(op)) &&
      !isAtomicOn(mode ? mode.getValue() : AtomicRMWMode::XCHG, element))
    return op->emitOpError("has no atomic form for ") << element;
  return verifyHints(op, {"allow_tma", "latency"});
}

LogicalResult verifyPointerAccess(Operation *op) {
  TileType pointee = getPointeeTile(op->getOperand(0).getType());
  for (Type type : op->getOperands().drop_front().getTypes())
    if (type != pointee && type != getMaskType(pointee) && !isa<TokenType>(type))
      return op->emitOpError("needs values and a mask that match its pointers, not ") << type;
  return verifyAccess(op, pointee.getElementType());
}

LogicalResult verifyView(MakeTensorViewOp op) {
  TensorViewType view = op.getType();
  if (getPointeeTile(op.getBase().getType()).getElementType() != view.getElementType())
    return op.emitOpError("needs a pointer to the view's element type");
  return require(op,
                 llvm::count(view.getShape(), ShapedType::kDynamic) ==
                         std::ssize(op.getDynamicShape()) &&
                     llvm::count(view.getStrides(), ShapedType::kDynamic) ==
                         std::ssize(op.getDynamicStrides()) &&
                     llvm::all_equal(op->getOperands().drop_front().getTypes()),
                 "an operand for each dynamic size, all of one type");
}

LogicalResult verifyViewShape(Operation *op) {
  size_t rank = getTensorView(op->getOperand(0).getType()).getShape().size();
  return require(op,
                 rank != 0 && op->getNumResults() == rank && llvm::all_equal(op->getResultTypes()),
                 "a result for each axis, all of one type");
}

LogicalResult verifyViewAccess(Operation *op) {
  Type view;
  ValueRange index;
  TypeSwitch<Operation *>(op)
      .Case<LoadViewTkoOp, StoreViewTkoOp, AtomicRedViewTkoOp, MultimemLoadReduceViewTkoOp,
            MultimemReduceViewTkoOp, MultimemStoreViewTkoOp>([&](auto access) {
        view = access.getView().getType();
        index = access.getIndex();
      });
  TileType tile = getViewTile(view);
  auto inBounds = op->getAttrOfType<DenseBoolArrayAttr>("inbounds");
  if (std::ssize(index) != tile.getRank() || (inBounds && inBounds.size() != tile.getRank()))
    return op->emitOpError("needs an index, and any `inbounds` flag, for each axis");
  auto gather = dyn_cast<GatherScatterViewType>(view);
  if (gather && op->hasAttr("checked"))
    return op->emitOpError("can't be `checked` on a gather-scatter view");
  for (auto [axis, position] : llvm::enumerate(index)) {
    bool isSparse = gather && gather.getSparseDim() == axis;
    if (shapeOf(position) != tile.getShape().slice(axis, isSparse ? 1 : 0) ||
        widthOf(position) != widthOf(index.front()))
      return op->emitOpError("needs indices of one width, scalar except on a sparse axis");
  }
  return verifyAccess(op, tile.getElementType());
}

LogicalResult verifyControl(Operation *op) {
  for (Type type : llvm::concat<const Type>(SmallVector<Type>(op->getOperandTypes()),
                                            SmallVector<Type>(op->getResultTypes())))
    if (!isa<TileType, TokenType>(type))
      return op->emitOpError("can carry only tiles and tokens, not ") << type;
  if (auto branch = dyn_cast<IfOp>(op))
    return require(op, op->getNumResults() == 0 || branch.getElseBlock(),
                   "an else branch to give results");
  auto counted = dyn_cast<ForOp>(op);
  if (counted && !llvm::equal(counted.getInitValues().getTypes(), op->getResultTypes()))
    return op->emitOpError("needs a result for each carried value");
  // The step stands for the counter, whose type it has.
  return require(op,
                 llvm::equal(op->getOperands().drop_front(counted ? 2 : 0).getTypes(),
                             op->getRegion(0).getArgumentTypes()),
                 "a block argument for each carried value");
}

LogicalResult verifyExit(Operation *op) {
  Operation *target = getExitTarget(op);
  if (!target)
    return op->emitOpError("has nothing to leave here");
  SmallVector<Type> expected(target->getResultTypes());
  if (isa<LoopOp>(target) && isa<ContinueOp>(op))
    expected = llvm::to_vector(target->getOperandTypes());
  if (isa<ReduceOp, ScanOp>(target))
    for (Type &type : expected)
      type = TileType::get({}, getElementTypeOrSelf(type));
  if (!llvm::equal(op->getOperandTypes(), expected))
    return op->emitOpError("needs operands of types (") << expected << ")";
  return success();
}

static LogicalResult verifyType(Operation *op, Type type) {
  auto error = [&] { return op->emitOpError(); };
  return TypeSwitch<Type, LogicalResult>(type)
      .Case([&](TileType t) { return TileType::verify(error, t.getShape(), t.getElementType()); })
      .Case([&](TensorViewType t) {
        return TensorViewType::verify(error, t.getElementType(), t.getShape(), t.getStrides(), {});
      })
      .Case([&](PartitionViewType t) {
        return PartitionViewType::verify(error, t.getTileShape(), t.getTensorView(), t.getDimMap(),
                                         t.getPaddingValue());
      })
      .Case([&](StridedViewType t) {
        return StridedViewType::verify(error, t.getTileShape(), t.getTraversalStrides(),
                                       t.getTensorView(), t.getDimMap(), t.getPaddingValue());
      })
      .Case([&](GatherScatterViewType t) {
        return GatherScatterViewType::verify(error, t.getTileShape(), t.getTensorView(),
                                             t.getSparseDim(), t.getPaddingValue());
      })
      .Default(success());
}

LogicalResult verifyEntry(EntryOp op) {
  for (Type type : op.getBody()->getArgumentTypes())
    if (!isa<TileType>(type) || cast<TileType>(type).getRank() != 0)
      return op.emitOpError("takes only scalars, not ") << type;
  // MLIR checks a type as it is made only when built with assertions.
  DenseSet<Type> seen;
  WalkResult walk = op.walk([&](Operation *inner) {
    for (Type type : inner->getResultTypes())
      if (seen.insert(type).second && failed(verifyType(inner, type)))
        return WalkResult::interrupt();
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  return verifyHints(op, {"num_cta_in_cga", "num_worker_warps_per_cta", "occupancy"});
}

LogicalResult verifyAssumption(AssumeOp op) {
  Type element = getElementTypeOrSelf(op.getType());
  if (auto bounds = dyn_cast<BoundedAttr>(op.getPredicate())) {
    int64_t low = bounds.getLb().value_or(bounds.getUb().value_or(0));
    int64_t high = bounds.getUb().value_or(low);
    return require(op,
                   element.isInteger() && low <= high && llvm::isIntN(widthOf(op), low) &&
                       llvm::isIntN(widthOf(op), high),
                   "integers, and ordered bounds that fit them");
  }
  if (isFloat(element) || isa<TokenType>(element))
    return op.emitOpError("needs integers or pointers");
  if (auto multiple = dyn_cast<DivByAttr>(op.getPredicate()))
    return require(op, llvm::isPowerOf2_64(multiple.getDivisor()), "a power of two as divisor");
  auto tile = dyn_cast<TileType>(op.getType());
  return require(
      op, tile && cast<SameElementsAttr>(op.getPredicate()).getValues().size() == tile.getRank(),
      "a group length for each axis");
}

LogicalResult GetGlobalOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto global = symbols.lookupNearestSymbolFrom<GlobalOp>(*this, getNameAttr());
  return require(*this,
                 global && global.getValue().getElementType() ==
                               getPointeeTile(getType()).getElementType(),
                 "a global with the pointer's element type");
}

} // namespace tilec::ct
