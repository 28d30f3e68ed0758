// What can stop a block: assertions, and the sanitizer's checks.
#include "codegen/cpu/kernel.h"

#include "llvm/IR/MDBuilder.h"

namespace tilec::cpu {

using llvm::Value;
using runtime::Access;

llvm::Constant *KernelBuilder::makeSite(Operation *op, tilec_status status, const llvm::Twine &text,
                                        mlir::Type shaped) {
  std::string position;
  if (auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>())
    llvm::raw_string_ostream(position)
        << place.getFilename().strref() << ':' << place.getLine() << ':' << place.getColumn();
  return makeTable(
      {getInt64(status), makeString(text.str()), makeString(position), makeShape(shaped)});
}

/// Of a vector of conditions, the first that holds is reported.
void KernelBuilder::failIf(Value *condition, llvm::Constant *site, Value *position) {
  Value *lanes = CreateBitCast(condition, getIntNTy(getLaneCount(condition)));
  llvm::BasicBlock *failure = makeBlock(), *success = makeBlock();
  CreateCondBr(CreateIsNotNull(lanes), failure, success,
               llvm::MDBuilder(getContext()).createUnlikelyBranchWeights());
  SetInsertPoint(failure);
  if (lanes != condition)
    position =
        CreateAdd(position, CreateBinaryIntrinsic(llvm::Intrinsic::cttz,
                                                  CreateZExt(lanes, getInt64Ty()), getTrue()));
  call("tilec_rt_cpu_fail", getVoidTy(), {block, site, position});
  CreateRetVoid();
  SetInsertPoint(success);
}

Value *KernelBuilder::readDefined(Operation *op, mlir::Value value, Value *position, unsigned lanes,
                                  llvm::StringRef use) {
  const Lanes elements = get(value)->read(position, lanes);
  if (elements.undefined)
    failIf(
        elements.undefined,
        makeSite(op, TILEC_SANITIZER_FINDING, "undefined padding reaches " + use, value.getType()),
        position);
  return elements.bits;
}

void KernelBuilder::requireDefined(Operation *op, mlir::Value value, llvm::StringRef use) {
  if (target.sanitize)
    forEachVector(value.getType(), [&](Value *position, unsigned lanes) {
      readDefined(op, value, position, lanes, use);
    });
}

void KernelBuilder::emitAssert(ct::AssertOp op) {
  const mlir::Type type = op.getCondition().getType();
  // The message starts with its place for the GPU's sake; here the site has that.
  llvm::StringRef message = op.getMessage();
  if (auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>())
    message.consume_front(
        (place.getFilename().strref() + ":" + llvm::Twine(place.getLine()) + ": ").str());
  llvm::Constant *site = makeSite(op, TILEC_FAILED_CHECK, message, type);
  forEachVector(type, [&](Value *position, unsigned lanes) {
    failIf(CreateNot(readDefined(op, op.getCondition(), position, lanes, "a condition")), site,
           position);
  });
}

Value *KernelBuilder::breaksAssumption(ct::AssumeOp op, const Tile &tile, Value *position) {
  const llvm::ArrayRef<int64_t> shape = getShape(op.getType());
  const Lanes element = tile.read(position, 1);
  Value *value = CreateSExt(element.bits, getInt64Ty());
  // Gives the element's distance from the start of its group along an axis, and moves there.
  Value *leader = position;
  auto joinGroup = [&](int64_t axis, int64_t length) {
    Value *distance =
        CreateURem(getCoordinate(position, shape, axis), getInt64(std::max(length, 1L)));
    leader = multiplyAdd(
        distance, getInt64(-mlir::ShapedType::getNumElements(shape.drop_front(axis + 1))), leader);
    return distance;
  };
  auto readLeader = [&] { return CreateSExt(tile.read(leader, 1).bits, getInt64Ty()); };

  Value *isBroken = nullptr;
  if (auto bounds = dyn_cast<ct::BoundedAttr>(op.getPredicate())) {
    isBroken = CreateOr(CreateICmpSLT(value, getInt64(bounds.getLb().value_or(INT64_MIN))),
                        CreateICmpSGT(value, getInt64(bounds.getUb().value_or(INT64_MAX))));
  } else if (auto multiple = dyn_cast<ct::DivByAttr>(op.getPredicate())) {
    // Within a group, integers count up by one and pointers by an element.
    const ct::TileType pointee = ct::getPointeeTile(op.getType());
    const int64_t unit =
        pointee ? getMemoryType(pointee.getElementType())->getScalarSizeInBits() / 8 : 1;
    Value *distance = multiple.getEvery() && uint64_t(*multiple.getAlong()) < shape.size()
                          ? joinGroup(*multiple.getAlong(), *multiple.getEvery())
                          : getInt64(0);
    Value *first = readLeader();
    isBroken = CreateOr(CreateIsNotNull(CreateAnd(first, multiple.getDivisor() - 1)),
                        CreateICmpNE(value, multiplyAdd(distance, getInt64(unit), first)));
  } else {
    for (auto [axis, length] :
         llvm::enumerate(cast<ct::SameElementsAttr>(op.getPredicate()).getValues().asArrayRef()))
      joinGroup(axis, length);
    isBroken = CreateICmpNE(value, readLeader());
  }
  // Undefined padding is reported where it is used.
  return element.undefined ? CreateAnd(isBroken, CreateNot(element.undefined)) : isBroken;
}

void KernelBuilder::emitAssume(ct::AssumeOp op) {
  TileRef tile;
  if (auto view = views.find(op.getValue()); view != views.end()) {
    tile = makeUniform({view->second.base});
    views.insert_or_assign(op, View(view->second));
  } else {
    tile = settle(get(op.getValue()), op.getType());
    tiles[op] = tile;
  }
  if (!target.sanitize)
    return;
  std::string predicate;
  llvm::raw_string_ostream(predicate) << op.getPredicate();
  llvm::Constant *site = makeSite(
      op, TILEC_SANITIZER_FINDING,
      "false assumption: `" + llvm::StringRef(predicate).split('.').second + "`", op.getType());
  repeat(getCount(op.getType()), 1,
         [&](Value *position) { failIf(breaksAssumption(op, *tile, position), site, position); });
}

/// A block runs its ops in order, so only the sanitizer has a use for tokens.
void KernelBuilder::passTokens(Operation *op) {
  Value *token = nullptr;
  for (mlir::Value operand : op->getOperands())
    if (target.sanitize && isa<ct::TokenType>(operand.getType()))
      token = token
                  ? call("tilec_rt_cpu_join", token->getType(), {block, token, getScalar(operand)})
                  : getScalar(operand);
  tiles[op->getResults().back()] = makeUniform({token ? token : getInt32(0)});
}

static int64_t getAccessFlags(mlir::Operation *op, bool writes) {
  using Ordering = ct::MemoryOrderingSemantics;
  const Ordering ordering =
      op->getAttrOfType<ct::MemoryOrderingSemanticsAttr>("memory_ordering_semantics").getValue();
  auto scope = op->getAttrOfType<ct::MemoryScopeAttr>("memory_scope");
  return (writes ? Access::Writes : 0) |
         (isa<ct::StorePtrTkoOp, ct::StoreViewTkoOp>(op) ? 0 : Access::Reads) |
         (scope ? Access::Atomic : 0) |
         (scope && scope.getValue() != ct::MemoryScope::TL_BLK ? Access::AcrossBlocks : 0) |
         (ordering == Ordering::ACQUIRE || ordering == Ordering::ACQ_REL ? Access::Acquires : 0) |
         (ordering == Ordering::RELEASE || ordering == Ordering::ACQ_REL ? Access::Releases : 0);
}

/// Gives the op's site, or null without the sanitizer.
llvm::Constant *KernelBuilder::beginAccess(Operation *op, mlir::Type tile, bool writes) {
  passTokens(op);
  if (!target.sanitize)
    return nullptr;
  const int64_t flags = getAccessFlags(op, writes);
  const unsigned width = ct::getBitWidth(getElementTypeOrSelf(tile));
  const int64_t bits = width == 1 ? 8 : width;
  narrowestAccess = std::min(narrowestAccess, bits);
  const char *name = !writes ? "a load" : flags & Access::Reads ? "an atomic update" : "a store";
  llvm::Constant *site = makeSite(op, TILEC_SANITIZER_FINDING, name, tile);
  call("tilec_rt_cpu_begin_access", getVoidTy(),
       {block, makeTable({site, getInt64(flags), getInt64(bits)}),
        getScalar(op->getResults().back())});
  return site;
}

void KernelBuilder::endAccess(Operation *op) {
  if (target.sanitize)
    tiles[op->getResults().back()] =
        makeUniform({call("tilec_rt_cpu_end_access", getInt32Ty(), {block})});
}

} // namespace tilec::cpu
