// The generated ops, their registration and their hand-written builders.
#include "codegen/dialect/syntax.h"
#include "codegen/dialect/verifiers.h"

using namespace mlir;

namespace tilec::ct {

using Effects = SmallVectorImpl<MemoryEffects::EffectInstance>;

static bool isTileWhere(Type type, bool (*test)(Type element, int64_t rank)) {
  auto tile = dyn_cast<TileType>(type);
  return tile && test(tile.getElementType(), tile.getRank());
}

static bool isHarmlessDivisor(Value divisor) {
  std::optional<APInt> value = matchInteger(divisor);
  return value && value->isStrictlyPositive();
}

} // namespace tilec::ct

#include "codegen/dialect/op-interface-defs.inc"
#define GET_OP_CLASSES
#include "codegen/dialect/op-defs.inc"

namespace tilec::ct {

void CudaTileDialect::addOps() {
  addOperations<
#define GET_OP_LIST
#include "codegen/dialect/op-defs.inc"
      >();
}

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

static Block &addBlock(OperationState &state, TypeRange arguments = {}) {
  Block &block = state.addRegion()->emplaceBlock();
  for (Type type : arguments)
    block.addArgument(type, state.location);
  return block;
}

void PermuteOp::build(OpBuilder &builder, OperationState &state, Value source,
                      ArrayRef<int32_t> permutation) {
  auto type = cast<TileType>(source.getType());
  auto shape =
      llvm::map_to_vector(permutation, [&](int32_t axis) { return type.getShape()[axis]; });
  build(builder, state, TileType::get(shape, type.getElementType()), source, permutation);
}

void CatOp::build(OpBuilder &builder, OperationState &state, Value lhs, Value rhs, uint64_t dim) {
  auto type = cast<TileType>(lhs.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[dim] += cast<TileType>(rhs.getType()).getShape()[dim];
  build(builder, state, TileType::get(shape, type.getElementType()), lhs, rhs, dim);
}

template <typename Op>
static void buildCombiner(OpBuilder &builder, OperationState &state, ValueRange inputs,
                          uint32_t dim, ArrayRef<Attribute> identities) {
  state.addOperands(inputs);
  auto &properties = state.getOrAddProperties<typename Op::Properties>();
  properties.dim = builder.getI32IntegerAttr(dim);
  properties.identities = builder.getArrayAttr(identities);
  SmallVector<Type> arguments;
  for (Value input : inputs)
    arguments.append(2, TileType::get({}, getElementTypeOrSelf(input)));
  addBlock(state, arguments);
}

void ReduceOp::build(OpBuilder &builder, OperationState &state, ValueRange inputs, uint32_t dim,
                     ArrayRef<Attribute> identities) {
  buildCombiner<ReduceOp>(builder, state, inputs, dim, identities);
  for (Value input : inputs) {
    SmallVector<int64_t> shape(cast<TileType>(input.getType()).getShape());
    shape.erase(shape.begin() + dim);
    state.addTypes(TileType::get(shape, getElementTypeOrSelf(input)));
  }
}

void ScanOp::build(OpBuilder &builder, OperationState &state, ValueRange inputs, uint32_t dim,
                   bool reverse, ArrayRef<Attribute> identities) {
  buildCombiner<ScanOp>(builder, state, inputs, dim, identities);
  state.getOrAddProperties<Properties>().reverse = builder.getBoolAttr(reverse);
  state.addTypes(inputs.getTypes());
}

void IfOp::build(OpBuilder &, OperationState &state, TypeRange results, Value condition,
                 bool withElse) {
  state.addTypes(results);
  state.addOperands(condition);
  addBlock(state);
  if (withElse)
    addBlock(state);
  else
    state.addRegion();
}

void ForOp::build(OpBuilder &builder, OperationState &state, Value lowerBound, Value upperBound,
                  Value step, ValueRange initValues, bool unsignedCmp) {
  state.addOperands({lowerBound, upperBound, step});
  state.addOperands(initValues);
  state.addTypes(initValues.getTypes());
  if (unsignedCmp)
    state.getOrAddProperties<Properties>().unsigned_cmp = builder.getUnitAttr();
  addBlock(state, initValues.getTypes()).insertArgument(0U, lowerBound.getType(), state.location);
}

void LoopOp::build(OpBuilder &, OperationState &state, TypeRange results, ValueRange initValues) {
  state.addTypes(results);
  state.addOperands(initValues);
  addBlock(state, initValues.getTypes());
}

void ModuleOp::build(OpBuilder &builder, OperationState &state, StringRef name) {
  state.getOrAddProperties<Properties>().sym_name = builder.getStringAttr(name);
  addBlock(state);
}

void EntryOp::build(OpBuilder &builder, OperationState &state, StringRef name, TypeRange parameters,
                    OptimizationHintsAttr hints) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.sym_name = builder.getStringAttr(name);
  properties.optimization_hints = hints;
  addBlock(state, parameters);
}

} // namespace tilec::ct
