// Views, and the loads, stores and atomics that go through them or through pointers.
#include "codegen/cpu/kernel.h"

#include <cmath>

namespace tilec::cpu {

using llvm::AtomicOrdering;
using llvm::Value;

namespace {

/// How a view cuts up its tensor. Each list follows the tile's axes.
struct Tiling {
  llvm::SmallVector<int32_t> steps; // elements from one index to the next
  llvm::SmallVector<int32_t> axes;  // of the tensor
  std::optional<ct::PaddingValue> padding;
};

Tiling getTiling(mlir::Type view) {
  if (auto partition = dyn_cast<ct::PartitionViewType>(view))
    return {llvm::to_vector(partition.getTileShape()), llvm::to_vector(partition.getDimMap()),
            partition.getPaddingValue()};
  if (auto strided = dyn_cast<ct::StridedViewType>(view))
    return {llvm::to_vector(strided.getTraversalStrides()), llvm::to_vector(strided.getDimMap()),
            strided.getPaddingValue()};
  const int32_t rank = ct::getTensorView(view).getShape().size();
  auto gather = dyn_cast<ct::GatherScatterViewType>(view);
  return {llvm::SmallVector<int32_t>(rank, 1), llvm::to_vector(llvm::seq(rank)),
          gather ? gather.getPaddingValue() : std::nullopt};
}

AtomicOrdering getOrdering(mlir::Operation *op) {
  constexpr AtomicOrdering orderings[] = {AtomicOrdering::NotAtomic, AtomicOrdering::Monotonic,
                                          AtomicOrdering::Acquire, AtomicOrdering::Release,
                                          AtomicOrdering::AcquireRelease};
  return orderings[static_cast<int>(
      op->getAttrOfType<ct::MemoryOrderingSemanticsAttr>("memory_ordering_semantics").getValue())];
}

llvm::AtomicRMWInst::BinOp getIntegerOperation(ct::AtomicRMWMode mode) {
  using Rmw = llvm::AtomicRMWInst;
  constexpr Rmw::BinOp operations[] = {Rmw::And, Rmw::Or,  Rmw::Xor,  Rmw::Add,  Rmw::BAD_BINOP,
                                       Rmw::Max, Rmw::Min, Rmw::UMax, Rmw::UMin, Rmw::Xchg};
  return operations[static_cast<int>(mode)];
}

} // namespace

/// One tile of a view. Each list follows the tile's axes.
struct KernelBuilder::Window {
  ct::TileType type;
  std::optional<ct::PaddingValue> padding;
  View tensor;
  llvm::SmallVector<Value *> starts; // null on a sparse axis
  TileRef sparseIndices;
};

void KernelBuilder::emitTensorView(ct::MakeTensorViewOp op) {
  auto merge = [&](llvm::ArrayRef<int64_t> sizes, mlir::ValueRange dynamic) {
    auto next = dynamic.begin();
    return llvm::map_to_vector(sizes, [&](int64_t size) -> Value * {
      return mlir::ShapedType::isDynamic(size) ? CreateZExt(getScalar(*next++), getInt64Ty())
                                               : getInt64(size);
    });
  };
  views[op] = {getScalar(op.getBase()), merge(op.getType().getShape(), op.getDynamicShape()),
               merge(op.getType().getStrides(), op.getDynamicStrides())};
}

void KernelBuilder::emitViewShape(Operation *op) {
  const Tiling tiling = getTiling(op->getOperand(0).getType());
  const View &view = views.at(op->getOperand(0));
  for (auto [result, step, axis] : llvm::zip(op->getResults(), tiling.steps, tiling.axes)) {
    Value *count = CreateUDiv(CreateAdd(view.extents[axis], getInt64(step - 1)), getInt64(step));
    tiles[result] =
        makeUniform({CreateTrunc(count, getRegisterType(getElementTypeOrSelf(result)))});
  }
}

void KernelBuilder::emitAlloca(ct::AllocaOp op) {
  const mlir::Type element = ct::getPointeeTile(op.getType()).getElementType();
  const int64_t bytes = op.getNumElem() * getMemoryType(element)->getScalarSizeInBits() / 8;
  const uint64_t slack = op.getAlignment() - 1;
  Value *start = CreatePtrToInt(allocas.emplace_back(reserve(bytes + slack)).address, getInt64Ty());
  Value *address = CreateAnd(CreateAdd(start, getInt64(slack)), ~slack);
  if (target.sanitize)
    call("tilec_rt_cpu_allocate", getVoidTy(),
         {block, CreateIntToPtr(address, getPtrTy()), getInt64(bytes)});
  tiles[op] = makeUniform({address});
}

KernelBuilder::Window KernelBuilder::getWindow(mlir::Value view, mlir::ValueRange index) {
  const Tiling tiling = getTiling(view.getType());
  const View &tensor = views.at(view);
  Window window{ct::getViewTile(view.getType()), tiling.padding, {tensor.base}};
  for (auto [position, step, axis] : llvm::zip(index, tiling.steps, tiling.axes)) {
    window.tensor.extents.push_back(tensor.extents[axis]);
    window.tensor.strides.push_back(tensor.strides[axis]);
    const bool isSparse = getCount(position.getType()) > 1;
    if (isSparse)
      window.sparseIndices = settle(get(position), position.getType());
    window.starts.push_back(
        isSparse ? nullptr
                 : CreateMul(CreateZExt(getScalar(position), getInt64Ty()), getInt64(step)));
  }
  return window;
}

/// Follows only the tile's first `axes` axes.
KernelBuilder::Place KernelBuilder::locate(const Window &window, Value *position, unsigned axes) {
  Value *offset = getInt64(0), *isInside = getTrue();
  for (unsigned axis : llvm::seq(axes)) {
    Value *coordinate = getCoordinate(position, window.type.getShape(), axis);
    coordinate = window.starts[axis]
                     ? CreateAdd(window.starts[axis], coordinate)
                     : CreateZExt(window.sparseIndices->read(coordinate, 1).bits, getInt64Ty());
    isInside = CreateAnd(CreateICmpULT(coordinate, window.tensor.extents[axis]), isInside);
    offset = multiplyAdd(coordinate, window.tensor.strides[axis], offset);
  }
  const unsigned bits = ct::getBitWidth(window.type.getElementType());
  if (bits == 4)
    return {CreateAdd(window.tensor.base, CreateLShr(offset, 1)),
            CreateShl(CreateAnd(offset, 1), 2), isInside};
  return {multiplyAdd(offset, getInt64(llvm::divideCeil(bits, 8)), window.tensor.base), getInt64(0),
          isInside};
}

Lanes KernelBuilder::getPadding(const Window &window) {
  const mlir::Type element = window.type.getElementType();
  if (!window.padding || !ct::isFloat(element))
    return {llvm::Constant::getNullValue(getRegisterType(element)),
            window.padding ? nullptr : getTrue()};
  constexpr double values[] = {0.0, -0.0, NAN, INFINITY, -INFINITY};
  const double value = values[static_cast<int>(*window.padding)];
  // This format has infinities, although conversions to it saturate.
  if (isa<mlir::Float8E5M2Type>(element))
    return {getConstant(mlir::FloatAttr::get(element, value))};
  return {encode(llvm::ConstantFP::get(getFloatTy(), value), element)};
}

/// Moves whole vectors where a row is contiguous and inside the tensor, and the rest one by one.
void KernelBuilder::accessRows(const Window &window, const Storage *loaded, const Tile *stored) {
  const mlir::Type element = window.type.getElementType();
  const int64_t length = window.type.getShape().back(), lanes = std::min(length, vectorLanes);
  Value *start = window.starts.back(), *stride = window.tensor.strides.back();
  Value *room = CreateBinaryIntrinsic(
      llvm::Intrinsic::umin, getInt64(length),
      CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, window.tensor.extents.back(), start));
  Value *isContiguous = CreateICmpEQ(stride, getInt64(1));
  const TileRef padding = loaded ? makeUniform({getPadding(window).bits}) : nullptr;

  repeat(window.type.getNumElements(), length, [&](Value *row) {
    const Place place = locate(window, row, window.type.getRank() - 1);
    Value *address = CreateGEP(getMemoryType(element), CreateIntToPtr(place.address, getPtrTy()),
                               CreateMul(start, stride));
    auto move = [&](Value *column, Value *offset, unsigned count) {
      Value *position = CreateAdd(row, column);
      if (loaded)
        store(*loaded, position, {loadElements(address, offset, element, count)});
      else
        storeElements(address, offset, element, stored->read(position, count).bits);
    };
    Value *inside = CreateSelect(place.isActive, room, getInt64(0));
    Value *whole = CreateAnd(inside, -lanes);
    Value *moved = CreateSelect(isContiguous, whole, getInt64(0));
    repeat(getInt64(0), moved, lanes, [&](Value *column) { move(column, column, lanes); });
    if (loaded)
      repeat(whole, getInt64(length), lanes, [&](Value *column) {
        store(*loaded, CreateAdd(row, column), padding->read(column, lanes));
      });
    repeat(moved, inside, 1, [&](Value *column) { move(column, CreateMul(column, stride), 1); });
  });
}

void KernelBuilder::emitViewAccess(Operation *op, mlir::Value view, mlir::ValueRange index,
                                   mlir::Value written) {
  for (mlir::Value position : index)
    requireDefined(op, position, "an index");
  const Window window = getWindow(view, index);
  const ct::TileType type = window.type;
  if (!target.sanitize && getOrdering(op) == AtomicOrdering::NotAtomic && getCount(type) > 1 &&
      type.getShape().back() > 1 && window.starts.back() &&
      ct::getBitWidth(type.getElementType()) != 4) {
    const Storage loaded = written ? Storage() : allocateFor(op->getResult(0));
    accessRows(window, written ? nullptr : &loaded, written ? get(written).get() : nullptr);
    if (!written)
      tiles[op->getResult(0)] = makeStored(loaded);
    return passTokens(op);
  }
  if (auto inBounds = op->getAttrOfType<mlir::DenseBoolArrayAttr>("inbounds");
      inBounds && target.sanitize)
    for (auto [isPromised, start, side, extent] :
         llvm::zip(inBounds.asArrayRef(), window.starts, type.getShape(), window.tensor.extents))
      if (isPromised && start)
        failIf(CreateICmpUGT(CreateAdd(start, getInt64(side)), extent),
               makeSite(op, TILEC_SANITIZER_FINDING,
                        "false assumption: a tile marked as in bounds leaves its tensor",
                        view.getType()),
               getInt64(0));
  accessElements(
      op, type, written, [&](Value *position) { return locate(window, position, type.getRank()); },
      [&](Value *) { return getPadding(window); });
}

void KernelBuilder::emitPointerAccess(Operation *op, mlir::Value mask, mlir::Value written,
                                      mlir::Value fallback) {
  const mlir::Value pointers = op->getOperand(0);
  const ct::TileType type = ct::getPointeeTile(pointers.getType());
  auto find = [&](Value *position) {
    Value *isActive = mask ? readDefined(op, mask, position, 1, "a mask") : getTrue();
    const Lanes address = get(pointers)->read(position, 1);
    if (address.undefined)
      branch(isActive, [&] { readDefined(op, pointers, position, 1, "an address"); });
    return Place{address.bits, getInt64(0), isActive};
  };
  accessElements(op, type, written, find, [&](Value *position) {
    return fallback ? get(fallback)->read(position, 1)
                    : Lanes{llvm::Constant::getNullValue(getRegisterType(type.getElementType())),
                            getTrue()};
  });
}

/// `fallback` gives the result for an element that is masked, or outside its tensor.
void KernelBuilder::accessElements(Operation *op, mlir::Type type, mlir::Value written,
                                   llvm::function_ref<Place(Value *)> find,
                                   llvm::function_ref<Lanes(Value *)> fallback) {
  const bool hasResult = op->getNumResults() == 2;
  const Storage result = hasResult ? allocateFor(op->getResult(0)) : Storage();
  llvm::Constant *site = beginAccess(op, type, written != nullptr);
  repeat(getCount(type), 1, [&](Value *position) {
    const Place place = find(position);
    auto access = [&] {
      Value *bits = written ? readDefined(op, written, position, 1, "a store") : nullptr;
      auto swap = dyn_cast<ct::AtomicCASTkoOp>(op);
      Value *expected =
          swap ? readDefined(op, swap.getExpected(), position, 1, "a condition") : nullptr;
      if (site)
        failIf(CreateIsNull(
                   call("tilec_rt_cpu_touch", getInt32Ty(), {block, place.address, place.bit})),
               site, position);
      Value *old = accessElement(op, getElementTypeOrSelf(type), place, bits, expected);
      if (hasResult)
        store(result, position, {old});
    };
    branch(place.isActive, access, [&] {
      if (hasResult)
        store(result, position, fallback(position));
    });
  });
  endAccess(op);
  if (hasResult)
    tiles[op->getResult(0)] = makeStored(result);
}

Value *KernelBuilder::addAtomically(Value *address, mlir::Type element, Value *bits,
                                    AtomicOrdering order) {
  llvm::LoadInst *first = CreateLoad(toBits(bits)->getType(), address);
  first->setAtomic(AtomicOrdering::Monotonic);
  llvm::BasicBlock *before = GetInsertBlock(), *retry = makeBlock(), *done = makeBlock();
  CreateBr(retry);
  SetInsertPoint(retry);
  llvm::PHINode *seen = CreatePHI(first->getType(), 2);
  Value *old = CreateBitCast(seen, bits->getType());
  Value *sum = encode(CreateFAdd(decode(old, element), decode(bits, element)), element);
  Value *outcome =
      CreateAtomicCmpXchg(address, seen, toBits(sum), {}, order, AtomicOrdering::Monotonic);
  seen->addIncoming(first, before);
  seen->addIncoming(CreateExtractValue(outcome, 0), retry);
  CreateCondBr(CreateExtractValue(outcome, 1), done, retry);
  SetInsertPoint(done);
  return old;
}

/// Writes `bits` unless they are null. Gives what was read, if anything was.
Value *KernelBuilder::accessElement(Operation *op, mlir::Type element, Place place, Value *bits,
                                    Value *expected) {
  const AtomicOrdering order = getOrdering(op);
  const bool isHalfByte = ct::getBitWidth(element) == 4;
  llvm::Type *type = getRegisterType(element);
  llvm::Type *word = getIntNTy(getMemoryType(element)->getScalarSizeInBits());
  Value *address = CreateIntToPtr(place.address, getPtrTy());
  if (!bits) {
    llvm::LoadInst *loaded = CreateLoad(word, address);
    loaded->setAtomic(order);
    if (isHalfByte)
      return CreateTrunc(CreateLShr(loaded, CreateTrunc(place.bit, word)), type);
    return element.isInteger(1) ? CreateIsNotNull(loaded) : CreateBitCast(loaded, type);
  }
  Value *value = CreateZExt(toBits(bits), word);
  if (expected) {
    Value *outcome =
        CreateAtomicCmpXchg(address, toBits(expected), value, {}, order,
                            llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order));
    return CreateBitCast(CreateExtractValue(outcome, 0), type);
  }
  if (auto mode = op->getAttrOfType<ct::AtomicRMWModeAttr>("mode"))
    return mode.getValue() == ct::AtomicRMWMode::ADDF
               ? addAtomically(address, element, bits, order)
               : CreateBitCast(CreateAtomicRMW(getIntegerOperation(mode.getValue()), address, value,
                                               {}, order),
                               type);
  if (!isHalfByte) {
    CreateStore(value, address)->setAtomic(order);
    return nullptr;
  }
  // The byte's other half may be another block's, so only the bits that differ are flipped.
  llvm::LoadInst *old = CreateLoad(word, address);
  old->setAtomic(AtomicOrdering::Monotonic);
  Value *shift = CreateTrunc(place.bit, word);
  Value *change = CreateAnd(CreateXor(CreateLShr(old, shift), value), 0xF);
  CreateAtomicRMW(llvm::AtomicRMWInst::Xor, address, CreateShl(change, shift), {},
                  order == AtomicOrdering::NotAtomic ? AtomicOrdering::Monotonic : order);
  return nullptr;
}

} // namespace tilec::cpu
