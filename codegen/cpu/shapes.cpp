// Ops that make tiles or move their elements. Every side is a power of two, so an index is a field
// of bits in an element's position, and a rearrangement moves those bits.
#include "codegen/cpu/kernel.h"

namespace tilec::cpu {

using llvm::Value;

static int64_t getStride(mlir::Type type, unsigned axis) {
  return mlir::ShapedType::getNumElements(getShape(type).drop_front(axis + 1));
}

/// For each bit of a position in `from`, lowest first, its place in a position in `to`, or -1.
/// Axis `i` of `from` runs along axis `axes[i]` of `to`.
static llvm::SmallVector<int> getBitPlaces(mlir::Type from, mlir::Type to,
                                           llvm::ArrayRef<int32_t> axes) {
  llvm::SmallVector<int> places;
  for (auto [side, axis] : llvm::zip(llvm::reverse(getShape(from)), llvm::reverse(axes)))
    for (int64_t step = 1; step < side; step *= 2)
      places.push_back(step < getShape(to)[axis] ? int(llvm::Log2_64(step * getStride(to, axis)))
                                                 : -1);
  return places;
}

Value *KernelBuilder::moveBits(Value *position, llvm::ArrayRef<int> places) {
  std::map<int, uint64_t> masks; // by distance
  for (auto [bit, place] : llvm::enumerate(places))
    if (place >= 0)
      masks[place - int(bit)] |= 1ULL << bit;
  Value *result = getInt64(0);
  for (auto [distance, mask] : masks) {
    Value *field = CreateAnd(position, mask);
    result =
        CreateOr(distance < 0 ? CreateLShr(field, -distance) : CreateShl(field, distance), result);
  }
  return result;
}

/// Packed elements of four bits share a byte, low half first.
llvm::GlobalVariable *KernelBuilder::makeElements(mlir::DenseElementsAttr elements, bool isPacked) {
  const unsigned bits = ct::getBitWidth(elements.getElementType());
  const unsigned stride = bits == 4 && isPacked ? 4 : llvm::alignTo(bits, 8);
  std::vector<uint8_t> bytes(llvm::divideCeil(elements.size() * stride, 8));
  for (auto [index, element] : llvm::enumerate(elements.getValues<mlir::Attribute>())) {
    const uint64_t value = cast<llvm::ConstantInt>(toBits(getConstant(element)))->getZExtValue();
    for (unsigned bit = 0; bit < bits; bit += 8)
      bytes[(index * stride + bit) / 8] |= value >> bit << (index * stride % 8);
  }
  return makeGlobal(llvm::ConstantDataArray::get(getContext(), bytes));
}

void KernelBuilder::defineGlobal(ct::GlobalOp op) {
  llvm::GlobalVariable *global = makeElements(op.getValue(), /*isPacked=*/true);
  global->setConstant(false);
  global->setAlignment(llvm::Align(llvm::PowerOf2Ceil(std::max<uint64_t>(op.getAlignment(), 16))));
  target.globals[op.getSymNameAttr()] = global;
}

void KernelBuilder::emitConstant(ct::ConstantOp op) {
  const mlir::DenseElementsAttr elements = op.getValue();
  if (elements.isSplat()) {
    tiles[op] = makeUniform({getConstant(elements.getSplatValue<mlir::Attribute>())});
    return;
  }
  Value *address = makeElements(elements, /*isPacked=*/false);
  auto read = [=, this](Value *position, unsigned lanes) {
    return Lanes{loadElements(address, position, elements.getElementType(), lanes)};
  };
  define(op, read, 0);
}

void KernelBuilder::emitIota(ct::IotaOp op) {
  llvm::Type *type = getRegisterType(op.getType().getElementType());
  auto read = [this, type](Value *position, unsigned lanes) {
    return Lanes{getLanePositions(CreateTrunc(position, type), lanes)};
  };
  define(op, read, 0);
}

/// An index that is out of range is undefined; here it wraps, and stays inside the tile.
Value *KernelBuilder::getSliceOffset(mlir::Type slice, mlir::Type whole, mlir::ValueRange indices) {
  Value *offset = getInt64(0);
  for (auto [axis, index] : llvm::enumerate(indices)) {
    const int64_t side = getShape(slice)[axis];
    Value *number =
        CreateAnd(CreateZExt(getScalar(index), getInt64Ty()), getShape(whole)[axis] / side - 1);
    offset = CreateOr(CreateMul(number, getInt64(side * getStride(whole, axis))), offset);
  }
  return offset;
}

void KernelBuilder::emitRearrangement(Operation *op, llvm::ArrayRef<int32_t> axes, Value *offset) {
  const mlir::Value operand = op->getOperand(0), result = op->getResult(0);
  const TileRef source = settle(get(operand), operand.getType());
  if (source->uniform.bits) {
    tiles[result] = source;
    return;
  }
  const llvm::SmallVector<int> places = getBitPlaces(result.getType(), operand.getType(), axes);
  auto read = [=, this](Value *position, unsigned lanes) {
    // The lanes come from whole runs of the source, each as long as their own bits can span.
    const auto laneBits = llvm::ArrayRef(places).take_front(llvm::Log2_32(lanes));
    unsigned run = 1;
    while (llvm::is_contained(laneBits, int(llvm::Log2_32(run))))
      run *= 2;
    Value *first = CreateOr(moveBits(position, places), offset);
    std::map<uint64_t, Lanes> runs;
    auto sources = llvm::map_to_vector(llvm::seq(lanes), [&](unsigned lane) {
      const uint64_t place =
          cast<llvm::ConstantInt>(moveBits(getInt64(lane), places))->getZExtValue();
      if (!runs.contains(place / run))
        runs[place / run] = source->read(CreateAdd(first, getInt64(place / run * run)), run);
      return place;
    });
    auto gather = [&](Value *Lanes::*field) -> Value * {
      Value *result = runs[0].*field;
      if (!result)
        return nullptr;
      result = run == 1
                   ? spread(result, lanes)
                   : CreateShuffleVector(result, llvm::map_to_vector(sources, [&](uint64_t place) {
                                           return int(place % run);
                                         }));
      for (auto [lane, place] : llvm::enumerate(sources))
        if (Value *part = runs[place / run].*field; place >= run)
          result = CreateInsertElement(
              result, run == 1 ? part : CreateExtractElement(part, place % run), lane);
      return result;
    };
    return Lanes{gather(&Lanes::bits), gather(&Lanes::undefined)};
  };
  // A broadcast costs no more to read than its copy would.
  define(result, read, isa<ct::BroadcastOp>(op) ? 0 : 1);
}

void KernelBuilder::storeSlice(const Storage &whole, mlir::Value slice, Value *offset) {
  const mlir::Type type = slice.getType();
  const llvm::SmallVector<int> places =
      getBitPlaces(type, whole.type, llvm::to_vector(llvm::seq<int32_t>(getShape(type).size())));
  int64_t lanes = 1;
  for (auto [bit, place] : llvm::enumerate(places))
    if (place == int(bit) && lanes < vectorLanes)
      lanes *= 2;
  repeat(getCount(type), lanes, [&](Value *position) {
    store(whole, CreateOr(moveBits(position, places), offset), get(slice)->read(position, lanes));
  });
}

void KernelBuilder::emitCat(ct::CatOp op) {
  const Storage result = allocateFor(op);
  storeSlice(result, op.getLhs(), getInt64(0));
  storeSlice(result, op.getRhs(),
             getInt64(op.getLhs().getType().getDimSize(op.getDim()) *
                      getStride(op.getType(), op.getDim())));
  tiles[op] = makeStored(result);
}

void KernelBuilder::emitInsert(ct::InsertOp op) {
  const Storage result = allocateFor(op);
  fill(result, *get(op.getDestination()));
  storeSlice(result, op.getSource(),
             getSliceOffset(op.getSource().getType(), op.getType(), op.getIndices()));
  tiles[op] = makeStored(result);
}

/// The first of the narrow elements is the low part of the wide one.
void KernelBuilder::emitRepacking(Operation *op) {
  const mlir::Type from = op->getOperand(0).getType();
  const TileRef source = get(op->getOperand(0));
  const Storage result = allocateFor(op->getResult(0));
  const int64_t groups = std::min(getCount(from), getCount(result.type));
  const int64_t inputs = getCount(from) / groups, outputs = getCount(result.type) / groups;
  llvm::Type *type = getRegisterType(getElementTypeOrSelf(result.type));
  const unsigned outputBits = type->getScalarSizeInBits(), groupBits = outputs * outputBits;
  repeat(groups, 1, [&](Value *group) {
    Value *bits = getIntN(groupBits, 0), *undefined = nullptr;
    for (int64_t part : llvm::seq(inputs)) {
      const Lanes input = source->read(multiplyAdd(group, getInt64(inputs), getInt64(part)), 1);
      bits = CreateOr(
          CreateShl(CreateZExt(toBits(input.bits), bits->getType()), part * groupBits / inputs),
          bits);
      undefined = undefined ? CreateOr(undefined, input.undefined) : input.undefined;
    }
    for (int64_t part : llvm::seq(outputs))
      store(result, multiplyAdd(group, getInt64(outputs), getInt64(part)),
            {CreateBitCast(CreateTrunc(CreateLShr(bits, part * outputBits), getIntNTy(outputBits)),
                           type),
             undefined});
  });
  tiles[op->getResult(0)] = makeStored(result);
}

} // namespace tilec::cpu
