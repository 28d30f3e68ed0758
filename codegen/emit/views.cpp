// The library's primitives on tensors and their views.
#include "codegen/abi/printing.h"
#include "codegen/emit/emitter.h"

namespace tilec::emit {

using mlir::Value;
using sema::Builtin;

namespace {

SmallVector<int32_t> narrowed(Term list) {
  return SmallVector<int32_t>(ArrayRef(sema::integersOf(list)));
}

/// The fields of the library's `Access`.
enum AccessField : uint8_t { Token, Ordering, Scope, Latency, Tma, InBounds, IsChecked, IsOrdered };

} // namespace

Value Emitter::tensorView(ArrayRef<Value> slots) {
  size_t rank = slots.size() / 2;
  mlir::Type sizeType = slots.back().getType();
  SmallVector<int64_t> sizes[2];
  Values dynamic[2];
  for (size_t index = 0; index < 2 * rank; ++index) {
    Value slot = slots[index + 1];
    std::optional<llvm::APInt> known = ct::matchInteger(slot);
    bool isStatic = known && known->isStrictlyPositive();
    // tileiras takes a tile that is as wide as a static stride to be within its row.
    if (isStatic && index >= rank && !known->isOne() && known->isPowerOf2() &&
        !llvm::is_contained(sizes[0], known->getSExtValue())) {
      isStatic = false;
      slot = create<ct::AssumeOp>(slot, builder.getAttr<ct::DivByAttr>(known->getZExtValue()));
    }
    sizes[index / rank].push_back(isStatic ? known->getSExtValue() : mlir::ShapedType::kDynamic);
    if (!isStatic)
      dynamic[index / rank].push_back(
          slot.getType() == sizeType ? slot
                                     : create<ct::ExtIOp>(sizeType, slot, ct::Signedness::Signed));
  }
  auto pointer = llvm::cast<ct::PointerType>(mlir::getElementTypeOrSelf(slots[0]));
  Value view = create<ct::MakeTensorViewOp>(
      builder.getType<ct::TensorViewType>(pointer.getPointeeType(), sizes[0], sizes[1],
                                          pointer.getKind()),
      slots[0], dynamic[0], dynamic[1]);
  tensors[view] = {slots[0], Values(slots.slice(1, rank)), Values(slots.take_back(rank))};
  return view;
}

/// A global as a tensor, made once at the start of the entry so that all its accesses are ordered.
Value Emitter::globalCells(ValueRef global) {
  ArrayRef<ValueRef> parts =
      global->parts; // its first value, name, constancy, privacy and alignment
  Value &cells = globals[parts[1]->text];
  if (cells)
    return cells;
  mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(entry);
  std::string name = abi::spellInAscii((entry.getSymName() + "__" + parts[1]->text).str());
  int64_t count = program.terms.apply(sema::ConstOp::ElementCount, global->type->args[1])->value;
  mlir::TypedAttr first = attribute(parts[0]->constant());
  create<ct::GlobalOp>(name,
                       mlir::DenseElementsAttr::get(ct::TileType::get(count, first.getType()),
                                                    mlir::Attribute(first)),
                       parts[4]->bits, parts[2]->bits,
                       parts[3]->bits ? ct::SymbolVisibility::Private
                                      : ct::SymbolVisibility::Public);
  builder.setInsertionPointToStart(entry.getBody());
  auto size = [&](int64_t number) {
    return ct::createInteger(builder, location, ct::TileType::get({}, builder.getI32Type()),
                             number);
  };
  return cells =
             tensorView({create<ct::GetGlobalOp>(
                             ct::TileType::get({}, ct::PointerType::get(first.getType())), name),
                         size(count), size(1)});
}

/// The result's type says which kind of view to make.
Value Emitter::makeView(const sema::Op &op) {
  Value tensor = value(op.operands[0]);
  auto whole = llvm::cast<ct::TensorViewType>(tensor.getType());
  ArrayRef<Term> args = op.results[0]->type->args;
  SmallVector<int32_t> tile = narrowed(args[1]);
  std::optional<ct::PaddingValue> padding = ct::symbolizePaddingValue(spelling(op.operands[2]));
  if (args.size() == 3)
    return create<ct::MakeGatherScatterViewOp>(
        builder.getType<ct::GatherScatterViewType>(tile, whole, args[2]->value, padding), tensor);
  if (args.size() == 4)
    return create<ct::MakeStridedViewOp>(
        builder.getType<ct::StridedViewType>(tile, narrowed(args[2]), whole, narrowed(args[3]),
                                             padding),
        tensor);
  Term map = op.operands[3]->type;
  SmallVector<int32_t> order =
      map->args.empty() ? llvm::to_vector(llvm::seq<int32_t>(tile.size())) : narrowed(map->args[0]);
  return create<ct::MakePartitionViewOp>(
      builder.getType<ct::PartitionViewType>(tile, whole, order, padding), tensor);
}

/// The operands are the view, the index, the `Access`, and then what the op needs.
Values Emitter::viewAccess(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  Values index = values(in[1]);
  // The library's other views wrap a partition, with a `PartitionMut`'s piece beside it.
  ValueRef wrapped = in[0];
  for (; !wrapped->parts.empty(); wrapped = wrapped->parts[0])
    if (ValueRef piece = wrapped->parts.size() == 2 ? contents(wrapped->parts[1]) : nullptr)
      for (auto [position, first] : llvm::zip(index, values(piece->parts[0])))
        position = create<ct::AddIOp>(position, first);
  Value view = value(wrapped);

  ArrayRef<ValueRef> access = in[2]->parts;
  Value token = optional(access[Token]);
  auto ordering = marker<ct::MemoryOrderingSemantics>(access[Ordering]);
  ct::MemoryScopeAttr scope = scopeOf(access[Ordering], access[Scope]);
  auto promises =
      llvm::map_to_vector(access[InBounds]->parts, [](ValueRef flag) { return bool(flag->bits); });
  mlir::DenseBoolArrayAttr inBounds =
      llvm::is_contained(promises, true) ? builder.getDenseBoolArrayAttr(promises) : nullptr;
  int64_t latency = contents(access[Latency])          ? contents(access[Latency])->bits
                    : op.builtin == Builtin::load_view ? prefetch
                                                       : 0;
  ct::OptimizationHintsAttr hints = accessHints(latency, isEnabled(access[Tma]));
  bool isChecked = access[IsChecked]->bits && !instance.entry.uncheckedAccesses;
  bool isOrdered = access[IsOrdered]->bits;
  auto reduction = [&] { return marker<ct::MultimemReductionKind>(in.back()); };

  if (op.builtin == Builtin::load_view)
    return create<ct::LoadViewTkoOp>(view, index, token, ordering, scope, hints, inBounds,
                                     isChecked, isOrdered)
        .getResults();
  view.getDefiningOp()->getOperand(0).getDefiningOp<ct::MakeTensorViewOp>().setExclusive(true);
  if (op.builtin == Builtin::store_view)
    return {create<ct::StoreViewTkoOp>(value(in[3]), view, index, token, ordering, scope, hints,
                                       inBounds, isChecked, isOrdered)};

  // The rest take no padding, which they would not use.
  needsVerifier = true;
  if (auto padded = llvm::dyn_cast<ct::PartitionViewType>(view.getType());
      padded && op.builtin != Builtin::multimem_load)
    view = create<ct::MakePartitionViewOp>(
        builder.getType<ct::PartitionViewType>(padded.getTileShape(), padded.getTensorView(),
                                               padded.getDimMap(), std::nullopt),
        view.getDefiningOp()->getOperand(0));
  switch (op.builtin) {
  case Builtin::atomic_red_view:
    return {create<ct::AtomicRedViewTkoOp>(view, index, value(in[3]), token, ordering,
                                           scope.getValue(), marker<ct::AtomicRMWMode>(in[4]),
                                           inBounds, isChecked, isOrdered)};
  case Builtin::multimem_load:
    return create<ct::MultimemLoadReduceViewTkoOp>(view, index, token, ordering, scope, reduction(),
                                                   inBounds)
        .getResults();
  case Builtin::multimem_reduce:
    return {create<ct::MultimemReduceViewTkoOp>(view, value(in[3]), index, token, ordering,
                                                scope.getValue(), reduction(), inBounds)};
  default:
    return {create<ct::MultimemStoreViewTkoOp>(view, value(in[3]), index, token, ordering, scope,
                                               inBounds)};
  }
}

Values Emitter::viewBuiltin(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto first = [&] { return value(in[0]); };
  switch (op.builtin) {
  case Builtin::make_tensor_view: {
    Values slots = values(in);
    for (Value &size : llvm::drop_begin(slots))
      if (!ct::matchInteger(size))
        size = create<ct::AssumeOp>(size, builder.getAttr<ct::BoundedAttr>(0, std::nullopt));
    return {tensorView(slots)};
  }
  case Builtin::global_cells:
    return {globalCells(in[0])};
  case Builtin::tensor_base:
    return {tensors.at(first()).base};
  case Builtin::tensor_extents:
    return tensors.at(first()).extents;
  case Builtin::tensor_strides:
    return llvm::map_to_vector<4>(tensors.at(first()).strides, [&](Value stride) {
      return convert(stride,
                     mlir::getElementTypeOrSelf(stride).isInteger(32) ? Scalar::I32 : Scalar::I64,
                     Scalar::I64);
    });
  case Builtin::tensor_token:
    return {create<ct::TensorTokenOp>(first())};
  case Builtin::tensor_wait:
    if (Value token = value(in[1]); !token.getDefiningOp<ct::MakeTokenOp>())
      create<ct::TensorWaitOp>(first(), token);
    return {};
  case Builtin::make_view:
    return {makeView(op)};
  case Builtin::get_index_space_shape:
    return create<ct::GetIndexSpaceShapeOp>(first()).getResults();
  case Builtin::load_view:
  case Builtin::store_view:
  case Builtin::atomic_red_view:
  case Builtin::multimem_load:
  case Builtin::multimem_reduce:
  case Builtin::multimem_store:
    return viewAccess(op);
  default:
    return pointerBuiltin(op);
  }
}

} // namespace tilec::emit
