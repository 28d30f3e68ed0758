// The library's primitives on views, pointers and tokens.
#include "codegen/emit/emitter.h"

namespace tilec::emit {

using mlir::Value;
using sema::Builtin;
using Ordering = ct::MemoryOrderingSemantics;

ct::OptimizationHintsAttr Emitter::accessHints(int64_t latency, bool allowsTma) {
  mlir::NamedAttrList hints;
  if (latency)
    hints.set("latency", builder.getI32IntegerAttr(latency));
  if (!allowsTma)
    hints.set("allow_tma", builder.getBoolAttr(false));
  if (hints.empty())
    return nullptr;
  return builder.getAttr<ct::OptimizationHintsAttr>(builder.getDictionaryAttr(
      builder.getNamedAttr("default", hints.getDictionary(builder.getContext()))));
}

/// A weak access has no scope. Any other that names none gets the widest.
ct::MemoryScopeAttr Emitter::scopeOf(ValueRef ordering, ValueRef optionalScope) {
  if (marker<Ordering>(ordering) == Ordering::WEAK)
    return nullptr;
  return builder.getAttr<ct::MemoryScopeAttr>(optionalScope ? marker<ct::MemoryScope>(optionalScope)
                                                            : ct::MemoryScope::SYS);
}

Value Emitter::partition(const sema::Op &op) {
  Value tensor = value(op.operands[0]);
  SmallVector<int32_t> tile(ArrayRef(sema::integersOf(op.results[0]->type->args[1])));
  auto order = llvm::to_vector(llvm::seq<int32_t>(tile.size()));
  if (Term map = op.operands[3]->type; map->decl == program.items.array)
    order = SmallVector<int32_t>(ArrayRef(sema::integersOf(map->args[0])));
  auto view = builder.getType<ct::PartitionViewType>(
      tile, llvm::cast<ct::TensorViewType>(tensor.getType()), order,
      ct::symbolizePaddingValue(spelling(op.operands[2])));
  return create<ct::MakePartitionViewOp>(view, tensor);
}

/// `options` are whether to check the index, the latency, and whether TMA is allowed.
template <class Access>
void Emitter::markAccess(Access access, ArrayRef<ValueRef> options) {
  access.setChecked(options[0]->bits && !instance.entry.uncheckedAccesses);
  access.setOrdered(true);
  ValueRef latency = contents(options[1]);
  access.setOptimizationHintsAttr(accessHints(latency ? latency->bits : 0, isEnabled(options[2])));
}

Values Emitter::memoryBuiltin(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto at = [&](size_t i) { return value(in[i]); };
  auto latency = [&] { return accessHints(in.back()->type->args[0]->value, true); };
  auto bound = [&](size_t i) {
    return contents(in[i]) ? std::optional(contents(in[i])->constant().toInt64()) : std::nullopt;
  };
  switch (op.builtin) {
  case Builtin::tensor_extents:
    return tensors.at(at(0)).extents;
  case Builtin::tensor_base:
    return {tensors.at(at(0)).base};
  case Builtin::make_partition_view:
    return {partition(op)};
  case Builtin::get_index_space_shape:
    return create<ct::GetIndexSpaceShapeOp>(at(0)).getResults();
  case Builtin::load_view: {
    auto load = create<ct::LoadViewTkoOp>(at(0), values(in[1]));
    markAccess(load, in.drop_front(2));
    return load.getResults();
  }
  case Builtin::store_view: {
    auto store = create<ct::StoreViewTkoOp>(at(1), at(0), values(in[2]));
    markAccess(store, in.drop_front(3));
    return {store};
  }
  case Builtin::offset:
    // The op reads its offset as signed.
    return {create<ct::OffsetOp>(
        at(0),
        stretch(convert(at(1), scalarOf(in[1]->type),
                        isSigned(scalarOf(in[1]->type)) ? scalarOf(in[1]->type) : Scalar::I64),
                type(in[0]->type).getShape()))};
  case Builtin::load_ptr: {
    Value mask = optional(in[3]);
    Value padding =
        mask && contents(in[4]) ? stretch(optional(in[4]), type(in[0]->type).getShape()) : nullptr;
    return create<ct::LoadPtrTkoOp>(at(0), mask, padding, optional(in[5]), marker<Ordering>(in[1]),
                                    scopeOf(in[1], contents(in[2])), latency())
        .getResults();
  }
  case Builtin::store_ptr:
    return {create<ct::StorePtrTkoOp>(at(0), at(1), optional(in[4]), optional(in[5]),
                                      marker<Ordering>(in[2]), scopeOf(in[2], contents(in[3])),
                                      latency())};
  case Builtin::atomic_rmw:
    return create<ct::AtomicRMWTkoOp>(at(0), at(1), optional(in[5]), optional(in[6]),
                                      marker<Ordering>(in[3]), marker<ct::MemoryScope>(in[4]),
                                      marker<ct::AtomicRMWMode>(in[2]))
        .getResults();
  case Builtin::atomic_cas:
    return create<ct::AtomicCASTkoOp>(at(0), at(1), at(2), optional(in[5]), optional(in[6]),
                                      marker<Ordering>(in[3]), marker<ct::MemoryScope>(in[4]))
        .getResults();
  case Builtin::make_token:
  case Builtin::join_tokens: {
    Values tokens = values(in);
    return {tokens.empty()       ? Value(create<ct::MakeTokenOp>())
            : tokens.size() == 1 ? tokens[0]
                                 : create<ct::JoinTokensOp>(mlir::ValueRange(tokens))};
  }
  case Builtin::assume_div_by:
    return {create<ct::AssumeOp>(at(0), builder.getAttr<ct::DivByAttr>(in[1]->bits))};
  case Builtin::assume_bounds:
    return {create<ct::AssumeOp>(at(0), builder.getAttr<ct::BoundedAttr>(bound(1), bound(2)))};
  default:
    llvm::report_fatal_error("a primitive that sema should have folded reached the emitter");
  }
}

} // namespace tilec::emit
