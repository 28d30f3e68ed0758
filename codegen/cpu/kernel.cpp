// Walks an entry's ops, and keeps its tiles in registers, in scratch memory or unevaluated.
#include "codegen/cpu/kernel.h"

#include "codegen/abi/host_calls.h"

#include "llvm/IR/Constants.h"

namespace tilec::cpu {

using llvm::Value;

/// Bounds both the recursion of a read and the size of a loop's body.
static constexpr unsigned maxFusionDepth = 24;

llvm::ArrayRef<int64_t> getShape(mlir::Type type) {
  auto tile = dyn_cast<ct::TileType>(type);
  return tile ? tile.getShape() : llvm::ArrayRef<int64_t>();
}

KernelBuilder::KernelBuilder(Target &target)
    : Arithmetic(target.module.getContext(), target.hasHalfConversions), target(target) {}

llvm::Constant *KernelBuilder::build(ct::EntryOp entry) {
  function = llvm::Function::Create(
      llvm::FunctionType::get(getVoidTy(), {getPtrTy(), getPtrTy(), getPtrTy()}, false),
      llvm::Function::InternalLinkage, entry.getSymName() + ".block", target.module);
  function->setDoesNotThrow();
  function->setUWTableKind(llvm::UWTableKind::Default);
  block = function->getArg(1);
  scratch = function->getArg(2);
  SetInsertPoint(makeBlock());
  for (mlir::BlockArgument argument : entry.getBody()->getArguments()) {
    Value *slot = CreateConstGEP1_64(getInt64Ty(), function->getArg(0), argument.getArgNumber());
    tiles[argument] =
        makeUniform({loadElements(slot, getInt64(0), getElementTypeOrSelf(argument), 1)});
  }
  emitRegion(*entry.getBody());
  if (hasFailed)
    return nullptr;

  llvm::SmallVector<llvm::Constant *> buffers;
  if (target.sanitize)
    for (auto [name, global] : target.globals)
      buffers.append({global, getInt64(target.module.getDataLayout().getTypeAllocSize(
                                  global->getValueType()))});
  return llvm::ConstantStruct::getAnon(
      {function, getInt64(scratchBytes), getInt64(std::clamp(work, 1.0, 1e12)),
       getInt64(target.needsLevel3), getInt64(target.sanitize ? narrowestAccess : 0),
       makeTable(buffers), getInt64(buffers.size() / 2)});
}

/// Leaves the terminator to the caller. A tile is forgotten after its last use, which frees its
/// memory unless an unevaluated tile still reads it.
void KernelBuilder::emitOps(mlir::Block &block) {
  llvm::DenseMap<Operation *, llvm::SmallVector<mlir::Value, 2>> lastUses;
  for (Operation &op : block.without_terminator()) {
    emitOp(&op);
    if (hasFailed)
      return;
    countWork(&op);
    for (mlir::Value result : op.getResults()) {
      if (getCount(result.getType()) == 1)
        continue;
      Operation *last = &op;
      for (Operation *user : result.getUsers())
        if (Operation *ancestor = block.findAncestorOpInBlock(*user);
            last->isBeforeInBlock(ancestor))
          last = ancestor;
      lastUses[last].push_back(result);
    }
    for (mlir::Value value : lastUses.lookup(&op))
      tiles.erase(value);
  }
}

void KernelBuilder::countWork(Operation *op) {
  constexpr int64_t scalarWork = 4;
  int64_t elements = op->getNumResults() ? getCount(op->getResultTypes().front()) : 1;
  for (mlir::Type type : op->getOperandTypes())
    elements = std::max(elements, getCount(type));
  if (isa<ct::MmaFOp, ct::MmaFScaledOp, ct::MmaIOp>(op))
    elements *= getShape(op->getOperand(0).getType()).back();
  work += repetitions * std::max(elements, scalarWork);
}

void KernelBuilder::emitOp(Operation *op) {
  using namespace ct;
  if (isElementwise(op))
    return emitElementwise(op);
  if (isa<PreviewCallOp>(op) && op->getParentOfType<ModuleOp>()->hasAttr(abi::hostCallMark))
    return emitHostCall(cast<PreviewCallOp>(op));
  auto readGrid = [&](size_t offset) {
    for (auto [axis, result] : llvm::enumerate(op->getResults()))
      tiles[result] = makeUniform({getBlockField(offset + axis * sizeof(int32_t), getInt32Ty())});
  };
  auto sameAxes = [&] {
    return llvm::to_vector(llvm::seq<int32_t>(getShape(op->getResultTypes()[0]).size()));
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](ConstantOp constant) { emitConstant(constant); })
      .Case([&](IotaOp iota) { emitIota(iota); })
      .Case([&](ReshapeOp reshape) {
        const TileRef source = get(reshape.getSource());
        if (source->depth == 0)
          tiles[reshape] = source;
        else
          define(reshape, source->read, source->depth);
      })
      .Case([&](BroadcastOp) { emitRearrangement(op, sameAxes(), getInt64(0)); })
      .Case(
          [&](PermuteOp permute) { emitRearrangement(op, permute.getPermutation(), getInt64(0)); })
      .Case([&](ExtractOp extract) {
        emitRearrangement(
            op, sameAxes(),
            getSliceOffset(extract.getType(), extract.getSource().getType(), extract.getIndices()));
      })
      .Case([&](InsertOp insert) { emitInsert(insert); })
      .Case([&](CatOp cat) { emitCat(cat); })
      .Case<PackOp, UnpackOp>([&](auto) { emitRepacking(op); })
      .Case<ReduceOp, ScanOp>([&](auto) { emitFold(op); })
      .Case<MmaFOp, MmaFScaledOp, MmaIOp>([&](auto) { emitMma(op); })
      .Case([&](IfOp branch) { emitIf(branch); })
      .Case([&](ForOp loop) { emitFor(loop); })
      .Case([&](LoopOp loop) { emitLoop(loop); })
      .Case([&](GetTileBlockIdOp) { readGrid(offsetof(runtime::Block, id)); })
      .Case([&](GetNumTileBlocksOp) { readGrid(offsetof(runtime::Block, grid)); })
      .Case([&](AssertOp check) { emitAssert(check); })
      .Case([&](AssumeOp assume) { emitAssume(assume); })
      .Case([&](PrintTkoOp print) { emitPrint(print); })
      // A launch starts after the previous one has ended, and memory has no aliased mappings.
      .Case<MakeTokenOp, JoinTokensOp, GdcLaunchDependentsTkoOp, GdcWaitTkoOp,
            MemoryFenceAliasTkoOp>([&](auto) { passTokens(op); })
      .Case([&](GetGlobalOp global) {
        tiles[global] = makeUniform(
            {CreatePtrToInt(target.globals.lookup(global.getNameAttr().getAttr()), getInt64Ty())});
      })
      .Case([&](AllocaOp alloca) { emitAlloca(alloca); })
      .Case([&](MakeTensorViewOp view) { emitTensorView(view); })
      .Case<MakePartitionViewOp, MakeStridedViewOp, MakeGatherScatterViewOp>(
          [&](auto view) { views.insert_or_assign(view, views.lookup(view.getTensorView())); })
      .Case<GetIndexSpaceShapeOp, GetTensorShapeOp>([&](auto) { emitViewShape(op); })
      .Case([&](LoadViewTkoOp load) { emitViewAccess(op, load.getView(), load.getIndex(), {}); })
      .Case<StoreViewTkoOp, AtomicRedViewTkoOp>([&](auto write) {
        emitViewAccess(op, write.getView(), write.getIndex(), write.getTile());
      })
      .Case(
          [&](LoadPtrTkoOp load) { emitPointerAccess(op, load.getMask(), {}, load.getPadding()); })
      .Case<StorePtrTkoOp, AtomicRMWTkoOp>(
          [&](auto write) { emitPointerAccess(op, write.getMask(), write.getValue(), {}); })
      .Case([&](AtomicCASTkoOp swap) {
        emitPointerAccess(op, swap.getMask(), swap.getValue(), swap.getExpected());
      })
      .Default([&](Operation *) {
        mlir::emitError(op->getLoc())
            << (isa<PreviewCallOp>(op) ? "a foreign call"
                                       : "`" + op->getName().stripDialect().str() + "`")
            << " cannot run on a CPU";
        hasFailed = true;
      });
}

Lanes KernelBuilder::computeLanes(Operation *op, llvm::ArrayRef<Lanes> operands) {
  // In a combiner, vectors meet scalars from outside it.
  unsigned lanes = 1;
  for (const Lanes &operand : operands)
    lanes = std::max(lanes, getLaneCount(operand.bits));
  auto bits =
      llvm::map_to_vector(operands, [&](Lanes operand) { return spread(operand.bits, lanes); });
  Lanes result{compute(op, bits)};
  if (llvm::none_of(operands, [](Lanes operand) { return operand.undefined; }))
    return result;

  auto undefined = llvm::map_to_vector(operands, [&](Lanes operand) {
    return spread(operand.undefined ? operand.undefined : getFalse(), lanes);
  });
  if (isa<ct::SelectOp>(op)) {
    result.undefined = CreateOr(undefined[0], CreateSelect(bits[0], undefined[1], undefined[2]));
    return result;
  }
  result.undefined = CreateOr(undefined);
  // A defined zero decides an `and` alone, and defined ones an `or`.
  if (isa<ct::AndIOp, ct::OrIOp>(op))
    for (auto [value, isUndefined] : llvm::zip(bits, undefined))
      result.undefined = CreateAnd(
          result.undefined,
          CreateOr(isUndefined, CreateICmpNE(value, integer(value, isa<ct::OrIOp>(op) ? -1 : 0))));
  return result;
}

void KernelBuilder::emitElementwise(Operation *op) {
  auto operands =
      llvm::map_to_vector(op->getOperands(), [&](mlir::Value value) { return get(value); });
  if (llvm::all_of(operands, [](const TileRef &tile) { return tile->uniform.bits; })) {
    tiles[op->getResult(0)] = makeUniform(computeLanes(
        op, llvm::map_to_vector(operands, [](const TileRef &tile) { return tile->uniform; })));
    return;
  }
  unsigned depth = 0;
  for (const TileRef &operand : operands)
    depth = std::max(depth, operand->depth);
  auto read = [this, op, operands](Value *position, unsigned lanes) {
    return computeLanes(op, llvm::map_to_vector(operands, [&](const TileRef &tile) {
                          return tile->read(position, lanes);
                        }));
  };
  define(op->getResult(0), read, depth + 1);
}

void KernelBuilder::define(mlir::Value value, Tile::Reader read, unsigned depth) {
  TileRef tile = std::make_shared<Tile>(Tile{std::move(read), depth});
  const bool isReadOnce =
      value.hasOneUse() && value.user_begin()->getBlock() == value.getParentBlock();
  if (getCount(value.getType()) == 1)
    tile = makeUniform(tile->read(getInt64(0), 1));
  else if (!isReadOnce || depth >= maxFusionDepth)
    tile = settle(tile, value.getType());
  tiles[value] = tile;
}

TileRef KernelBuilder::makeUniform(Lanes element) {
  auto read = [this, element](Value *, unsigned lanes) {
    return Lanes{spread(element.bits, lanes),
                 element.undefined ? spread(element.undefined, lanes) : nullptr};
  };
  return std::make_shared<Tile>(Tile{read, 0, element});
}

TileRef KernelBuilder::makeStored(const Storage &storage) {
  if (getCount(storage.type) == 1)
    return makeUniform(load(storage, getInt64(0), 1));
  auto read = [this, storage](Value *position, unsigned lanes) {
    return load(storage, position, lanes);
  };
  return std::make_shared<Tile>(Tile{read, 0, {}, storage.address});
}

TileRef KernelBuilder::settle(const TileRef &tile, mlir::Type type) {
  if (tile->depth == 0)
    return tile;
  const Storage storage = allocate(type);
  fill(storage, *tile);
  return makeStored(storage);
}

Storage KernelBuilder::reserve(int64_t bytes) {
  // The spare line keeps tiles, whose sizes are powers of two, out of each other's cache sets.
  bytes = llvm::alignTo(bytes, runtime::scratchAlignment) + runtime::scratchAlignment;
  int64_t offset = scratchBytes;
  if (auto unused = freeOffsets.extract(bytes))
    offset = unused.mapped();
  else
    scratchBytes += bytes;
  auto release = [this, bytes, offset](void *) { freeOffsets.emplace(bytes, offset); };
  return {CreatePtrAdd(scratch, getInt64(offset)), {}, std::shared_ptr<void>(this, release)};
}

Storage KernelBuilder::allocate(mlir::Type type) {
  const int64_t elementBytes = getMemoryType(getElementTypeOrSelf(type))->getScalarSizeInBits() / 8;
  const int64_t bytes = getCount(type) * (elementBytes + (target.sanitize ? 1 : 0));
  Storage storage = getCount(type) == 1
                        ? Storage{makeVariable(llvm::ArrayType::get(getInt8Ty(), bytes))}
                        : reserve(bytes);
  storage.type = type;
  return storage;
}

Storage KernelBuilder::allocateFor(mlir::Value value) {
  auto destination = destinations.find(value);
  return destination == destinations.end() ? allocate(value.getType()) : destination->second;
}

llvm::Type *KernelBuilder::getMemoryType(mlir::Type element) {
  llvm::Type *type = getRegisterType(element);
  return type->getScalarSizeInBits() < 8 ? getInt8Ty() : type;
}

Value *KernelBuilder::loadElements(Value *address, Value *position, mlir::Type element,
                                   unsigned lanes) {
  llvm::Type *type = getMemoryType(element);
  Value *bits = CreateAlignedLoad(lanes == 1 ? type : llvm::FixedVectorType::get(type, lanes),
                                  CreateGEP(type, address, position), llvm::Align(1));
  return element.isInteger(1) ? CreateIsNotNull(bits)
                              : CreateTrunc(bits, like(bits, getRegisterType(element)));
}

void KernelBuilder::storeElements(Value *address, Value *position, mlir::Type element,
                                  Value *bits) {
  llvm::Type *type = getMemoryType(element);
  CreateAlignedStore(CreateZExt(bits, like(bits, type)), CreateGEP(type, address, position),
                     llvm::Align(1));
}

/// With the sanitizer, the elements are followed by a byte each that says if it is undefined.
Value *KernelBuilder::getShadow(const Storage &storage) {
  return CreateConstGEP1_64(getMemoryType(getElementTypeOrSelf(storage.type)), storage.address,
                            getCount(storage.type));
}

Lanes KernelBuilder::load(const Storage &storage, Value *position, unsigned lanes) {
  Lanes result{loadElements(storage.address, position, getElementTypeOrSelf(storage.type), lanes)};
  if (target.sanitize)
    result.undefined = loadElements(getShadow(storage), position,
                                    mlir::IntegerType::get(storage.type.getContext(), 1), lanes);
  return result;
}

void KernelBuilder::store(const Storage &storage, Value *position, Lanes lanes) {
  storeElements(storage.address, position, getElementTypeOrSelf(storage.type), lanes.bits);
  if (target.sanitize)
    storeElements(getShadow(storage), position,
                  mlir::IntegerType::get(storage.type.getContext(), 1),
                  lanes.undefined ? lanes.undefined : spread(getFalse(), getLaneCount(lanes.bits)));
}

void KernelBuilder::fill(const Storage &storage, const Tile &tile) {
  if (tile.address != storage.address)
    forEachVector(storage.type, [&](Value *position, unsigned lanes) {
      store(storage, position, tile.read(position, lanes));
    });
}

llvm::AllocaInst *KernelBuilder::makeVariable(llvm::Type *type) {
  llvm::BasicBlock &entry = function->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

llvm::BasicBlock *KernelBuilder::makeBlock() {
  return llvm::BasicBlock::Create(getContext(), "", function);
}

void KernelBuilder::repeat(Value *begin, Value *end, int64_t step,
                           llvm::function_ref<void(Value *)> body) {
  branch(CreateICmpULT(begin, end), [&] {
    llvm::BasicBlock *before = GetInsertBlock(), *start = makeBlock();
    CreateBr(start);
    SetInsertPoint(start);
    llvm::PHINode *counter = CreatePHI(getInt64Ty(), 2);
    counter->addIncoming(begin, before);
    body(counter);
    Value *next = CreateNUWAdd(counter, getInt64(step));
    counter->addIncoming(next, GetInsertBlock());
    llvm::BasicBlock *after = makeBlock();
    CreateCondBr(CreateICmpULT(next, end), start, after);
    SetInsertPoint(after);
  });
}

void KernelBuilder::repeat(int64_t count, int64_t step, llvm::function_ref<void(Value *)> body) {
  if (count == step)
    return body(getInt64(0));
  repeat(getInt64(0), getInt64(count), step, body);
}

void KernelBuilder::forEachVector(mlir::Type type,
                                  llvm::function_ref<void(Value *, unsigned)> body) {
  const int64_t lanes = std::min(getCount(type), vectorLanes);
  repeat(getCount(type), lanes, [&](Value *position) { body(position, lanes); });
}

void KernelBuilder::branch(Value *condition, llvm::function_ref<void()> then,
                           llvm::function_ref<void()> otherwise) {
  if (auto *known = dyn_cast<llvm::ConstantInt>(condition)) {
    if (llvm::function_ref<void()> taken = known->isOne() ? then : otherwise)
      taken();
    return;
  }
  llvm::BasicBlock *first = makeBlock(), *second = makeBlock();
  llvm::BasicBlock *after = otherwise ? makeBlock() : second;
  CreateCondBr(condition, first, second);
  for (auto [start, body] : {std::pair(first, then), std::pair(second, otherwise)}) {
    if (!body)
      continue;
    SetInsertPoint(start);
    body();
    CreateBr(after);
  }
  SetInsertPoint(after);
}

Value *KernelBuilder::getCoordinate(Value *position, llvm::ArrayRef<int64_t> shape, unsigned axis) {
  if (shape[axis] == 1)
    return getInt64(0);
  const int64_t stride = mlir::ShapedType::getNumElements(shape.drop_front(axis + 1));
  return CreateAnd(CreateLShr(position, llvm::Log2_64(stride)), shape[axis] - 1);
}

Value *KernelBuilder::getLanePositions(Value *position, unsigned lanes) {
  Value *first = spread(position, lanes);
  return lanes == 1 ? first : CreateAdd(first, CreateStepVector(first->getType()));
}

Value *KernelBuilder::getBlockField(size_t offset, llvm::Type *type) {
  return CreateLoad(type, CreatePtrAdd(block, getInt64(offset)));
}

llvm::GlobalVariable *KernelBuilder::makeGlobal(llvm::Constant *value) {
  return new llvm::GlobalVariable(target.module, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value);
}

llvm::Constant *KernelBuilder::makeTable(llvm::ArrayRef<llvm::Constant *> fields) {
  if (fields.empty())
    return llvm::ConstantPointerNull::get(getPtrTy());
  return makeGlobal(llvm::ConstantStruct::getAnon(fields));
}

llvm::Constant *KernelBuilder::makeString(llvm::StringRef text) {
  return CreateGlobalString(text, "", 0, &target.module);
}

llvm::Constant *KernelBuilder::makeShape(mlir::Type type) {
  auto sides = llvm::map_to_vector(
      getShape(type), [&](int64_t side) -> llvm::Constant * { return getInt64(side); });
  return llvm::ConstantStruct::getAnon({makeTable(sides), getInt64(sides.size())});
}

} // namespace tilec::cpu
