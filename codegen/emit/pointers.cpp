// The library's primitives on pointers, tokens and assumptions.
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

Value Emitter::assumption(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto number = [](ValueRef known) {
    return known ? std::optional(known->constant().toInt64()) : std::nullopt;
  };
  mlir::Attribute predicate;
  if (op.builtin == Builtin::assume_bounds) {
    predicate = builder.getAttr<ct::BoundedAttr>(number(contents(in[1])), number(contents(in[2])));
  } else if (op.builtin == Builtin::assume_same_elements) {
    predicate = builder.getAttr<ct::SameElementsAttr>(builder.getDenseI64ArrayAttr(
        llvm::map_to_vector(in[1]->parts, [&](ValueRef group) { return *number(group); })));
  } else {
    ValueRef run = contents(in[2]);
    predicate = builder.getAttr<ct::DivByAttr>(in[1]->bits, number(run ? run->parts[0] : nullptr),
                                               number(run ? run->parts[1] : nullptr));
  }
  needsVerifier = true;
  return create<ct::AssumeOp>(value(in[0]), predicate);
}

Values Emitter::pointerBuiltin(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto at = [&](size_t i) { return value(in[i]); };
  auto latency = [&] { return accessHints(in.back()->type->args[0]->value, true); };
  switch (op.builtin) {
  case Builtin::alloca:
    return {create<ct::AllocaOp>(type(op.results[0]->type), in[0]->bits, in[1]->bits,
                                 spelling(in[2]) == "global")};
  case Builtin::classify_pointer: {
    ct::TileType plain = type(in[0]->type);
    auto kind = builder.getAttr<ct::PointerKindAttr>(static_cast<ct::PointerKind>(in[1]->bits));
    needsVerifier = true;
    return {create<ct::PtrToPtrOp>(
        plain.cloneWith(
            {}, builder.getType<ct::PointerType>(
                    llvm::cast<ct::PointerType>(plain.getElementType()).getPointeeType(), kind)),
        at(0))};
  }
  case Builtin::gdc_launch_dependents:
    return {create<ct::GdcLaunchDependentsTkoOp>(optional(in[0]))};
  case Builtin::gdc_wait:
    return {create<ct::GdcWaitTkoOp>(optional(in[0]))};
  case Builtin::memory_fence_alias:
    return {create<ct::MemoryFenceAliasTkoOp>(at(0))};
  case Builtin::print: {
    // The operand's type chooses the conversion, so that no format can misread it.
    auto [before, rest] = in[0]->text.split('%');
    return {print({{before, true}, {rest.ltrim("0123456789.+-# lh").substr(1)}}, in[1],
                  optional(in[2]))};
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
  case Builtin::assume_bounds:
  case Builtin::assume_same_elements:
    return {assumption(op)};
  default:
    llvm::report_fatal_error("a primitive that sema should have folded reached the emitter");
  }
}

} // namespace tilec::emit
