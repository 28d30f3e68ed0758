// The entry and its parameters, values, and control flow.
#include "codegen/emit/emitter.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tilec::emit {

using sema::TermKind;
using OpKind = sema::Op::Kind;
using ValueKind = sema::Value::Kind;
using Relation = abi::Condition::Relation;

Emitter::Emitter(ct::ModuleOp module, sema::Program &program, const sema::Instance &instance,
                 const sema::Kernel &kernel)
    : program(program), instance(instance), kernel(kernel),
      builder(mlir::OpBuilder::atBlockEnd(module.getBody())), location(module.getLoc()),
      runtimeValues(kernel.runtimeValueCount) {}

mlir::Location Emitter::locate(const sema::Location *place) {
  if (mlir::LocationAttr known = locations.lookup(place))
    return known;
  const SourceFile &file = program.sources.fileOf(place->span);
  LineColumn at = file.position(place->span.begin);
  mlir::Location result = mlir::NameLoc::get(
      builder.getStringAttr(place->function),
      mlir::FileLineColLoc::get(builder.getStringAttr(file.path), at.line, at.column));
  if (place->caller)
    result = mlir::CallSiteLoc::get(result, locate(place->caller));
  return locations[place] = result;
}

mlir::Type Emitter::elementType(Scalar scalar) {
  switch (scalar) {
  case Scalar::F16:
    return builder.getF16Type();
  case Scalar::BF16:
    return builder.getBF16Type();
  case Scalar::F32:
    return builder.getF32Type();
  case Scalar::F64:
    return builder.getF64Type();
  case Scalar::TF32:
    return builder.getTF32Type();
  case Scalar::F8E4M3FN:
    return builder.getType<mlir::Float8E4M3FNType>();
  case Scalar::F8E5M2:
    return builder.getType<mlir::Float8E5M2Type>();
  case Scalar::F8E8M0FNU:
    return builder.getType<mlir::Float8E8M0FNUType>();
  case Scalar::F8E5M3FNU:
    return builder.getType<ct::Float8E5M3FNUType>();
  case Scalar::F4E2M1FN:
    return builder.getType<mlir::Float4E2M1FNType>();
  default:
    return builder.getIntegerType(valueBits(scalar));
  }
}

ct::TileType Emitter::type(Term term) {
  if (term->is(TermKind::Adt))
    return ct::TileType::get(sema::integersOf(term->args[1]), type(term->args[0]).getElementType());
  if (term->is(TermKind::Pointer))
    return ct::TileType::get({}, ct::PointerType::get(elementType(term->args[0]->scalar())));
  return ct::TileType::get({}, elementType(term->scalar()));
}

SmallVector<mlir::Type> Emitter::types(ArrayRef<ValueRef> leaves) {
  return llvm::map_to_vector(leaves, [&](ValueRef leaf) -> mlir::Type {
    return leaf->type->decl == program.items.token ? mlir::Type(builder.getType<ct::TokenType>())
                                                   : type(leaf->type);
  });
}

mlir::TypedAttr Emitter::attribute(Constant constant) {
  if (isFloat(constant.scalar))
    return builder.getFloatAttr(elementType(constant.scalar), constant.real());
  return builder.getIntegerAttr(elementType(constant.scalar), constant.integer());
}

mlir::Value Emitter::splat(Constant constant, ct::TileType tile) {
  if (isScale(constant.scalar))
    return create<ct::BitcastOp>(
        tile, splat({Scalar::U8, constant.bits}, tile.cloneWith({}, builder.getI8Type())));
  return create<ct::ConstantOp>(
      mlir::DenseElementsAttr::get(tile, mlir::Attribute(attribute(constant))));
}

mlir::Value Emitter::value(ValueRef leaf) {
  if (leaf->is(ValueKind::Runtime))
    return runtimeValues[leaf->bits];
  if (leaf->is(ValueKind::Constant))
    return splat(leaf->constant(), type(leaf->type));
  // Nothing reads an undefined value, so any will do.
  if (leaf->type->decl == program.items.token)
    return create<ct::MakeTokenOp>();
  ct::TileType tile = type(leaf->type);
  if (!llvm::isa<ct::PointerType>(tile.getElementType()))
    return splat({scalarOf(leaf->type), 0}, tile);
  return create<ct::IntToPtrOp>(tile,
                                splat({Scalar::I64, 0}, tile.cloneWith({}, builder.getI64Type())));
}

Values Emitter::values(ArrayRef<ValueRef> trees) {
  Values leaves;
  for (ValueRef tree : trees)
    leaves.append(tree->is(ValueKind::Aggregate) ? values(tree->parts) : Values{value(tree)});
  return leaves;
}

void Emitter::define(ArrayRef<ValueRef> trees, mlir::ValueRange leaves) {
  SmallVector<ValueRef> unvisited(llvm::reverse(trees));
  for (size_t next = 0; !unvisited.empty();) {
    ValueRef tree = unvisited.pop_back_val();
    llvm::append_range(unvisited, llvm::reverse(tree->parts));
    if (tree->is(ValueKind::Runtime))
      runtimeValues[tree->bits] = leaves[next++];
  }
}

ct::OptimizationHintsAttr Emitter::entryHints() {
  llvm::MapVector<StringRef, mlir::NamedAttrList> groups;
  // Variants test the divisibility that they assume, so it needs no cap. The scheduler gives
  // the other two to the accesses.
  for (const sema::Hint &hint : instance.entry.hints)
    if (hint.key != "max_divisibility" && hint.key != "allow_tma" && hint.key != "latency")
      groups[hint.architecture].set(hint.key, builder.getI32IntegerAttr(hint.value->value));
  mlir::NamedAttrList all;
  for (auto &[architecture, hints] : groups)
    all.set(architecture, hints.getDictionary(builder.getContext()));
  return all.empty()
             ? nullptr
             : builder.getAttr<ct::OptimizationHintsAttr>(all.getDictionary(builder.getContext()));
}

/// A slot as the conditions that compare it with a constant describe it.
mlir::Value Emitter::assumeFacts(mlir::Value slot, unsigned index,
                                 ArrayRef<abi::Condition> conditions) {
  uint64_t divisor = 1;
  for (const abi::Condition &condition : conditions) {
    auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(condition.right);
    if (!constant || condition.left != builder.getAffineSymbolExpr(index))
      continue;
    if (condition.relation == Relation::Equal &&
        llvm::isa<mlir::IntegerType>(mlir::getElementTypeOrSelf(slot)))
      return integer(slot, constant.getValue());
    if (condition.relation == Relation::MultipleOf)
      divisor = std::max(divisor, uint64_t(1) << llvm::countr_zero(uint64_t(constant.getValue())));
  }
  return divisor == 1 ? slot : create<ct::AssumeOp>(slot, builder.getAttr<ct::DivByAttr>(divisor));
}

ct::EntryOp Emitter::run(const abi::Instance &interface, const abi::Variant &variant) {
  using Slot = abi::Slot::Kind;
  location = locate(kernel.location);
  std::vector<abi::Slot> slots = abi::flatten(interface.parameters);
  SmallVector<mlir::Type> slotTypes;
  for (const abi::Slot &slot : slots) {
    mlir::Type element = elementType(interface.parameters[slot.parameter].element);
    if (slot.kind == Slot::Address)
      element = ct::PointerType::get(element);
    else if (slot.kind != Slot::Value)
      element = builder.getIntegerType(slot.kind == Slot::Extent ? 32 : variant.strideBits);
    slotTypes.push_back(ct::TileType::get({}, element));
  }
  entry = create<ct::EntryOp>(variant.symbol, slotTypes, entryHints());
  builder.setInsertionPointToEnd(entry.getBody());

  std::vector<abi::Condition> conditions = interface.requirements;
  llvm::append_range(conditions, variant.facts);
  std::vector<Values> byParameter(interface.parameters.size());
  for (auto [index, slot] : llvm::enumerate(slots)) {
    mlir::Value argument = entry.getBody()->getArgument(index);
    if (slot.kind == Slot::Extent || slot.kind == Slot::Stride)
      argument = create<ct::AssumeOp>(argument, builder.getAttr<ct::BoundedAttr>(0, std::nullopt));
    byParameter[slot.parameter].push_back(assumeFacts(argument, index, conditions));
  }
  for (auto [parameter, own, declared] :
       llvm::zip(interface.parameters, byParameter, kernel.body.parameters))
    define(declared, parameter.kind == abi::Parameter::Kind::Tensor ? tensorView(own) : own[0]);
  emitAll(kernel.body);
  create<ct::ReturnOp>();
  if (needsVerifier)
    (void)mlir::verify(entry);
  return entry;
}

void Emitter::emitAll(const sema::Region &region) {
  mlir::Location outer = location;
  for (const sema::Op &op : region.ops) {
    location = locate(op.location);
    define(op.results, emit(op));
  }
  location = outer;
}

template <class Terminator>
void Emitter::emitRegion(const sema::Region &region, mlir::Block *block) {
  mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(block);
  define(region.parameters, block->getArguments());
  emitAll(region);
  create<Terminator>(values(region.yields));
}

Values Emitter::countedFor(const sema::Op &op, ArrayRef<mlir::Value> operands) {
  llvm::SaveAndRestore outer(prefetch, op.prefetch ? op.prefetch : prefetch);
  auto loop = create<ct::ForOp>(operands[0], operands[1], operands[2], operands.drop_front(3),
                                !isSigned(scalarOf(op.operands[0]->type)));
  emitRegion<ct::ContinueOp>(op.regions[0], loop.getBody());
  return loop.getResults();
}

/// Only a `for` is pipelined, and only a `loop` can end early. So a `loop` runs the `for` over a
/// short stretch of the range at a time.
Values Emitter::exitingFor(const sema::Op &op) {
  constexpr int64_t stretchLength = 64;
  Values all = values(op.operands);
  mlir::Value start = all[0], end = all[1], step = all[2];
  Scalar scalar = scalarOf(op.operands[0]->type);
  std::optional<llvm::APInt> knownStart = ct::matchInteger(start), knownEnd = ct::matchInteger(end);
  if (knownStart && knownEnd && (*knownEnd - *knownStart).ule(stretchLength))
    return countedFor(op, all);

  Values carried(all.begin() + 3, all.end());
  mlir::TypeRange resultTypes{mlir::ValueRange(carried)};
  Values initial = carried;
  initial.push_back(start);
  auto loop = create<ct::LoopOp>(resultTypes, mlir::ValueRange(initial));
  mlir::OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(loop.getBody());
  // The limits change nothing, but they let accesses in the body be proved.
  mlir::Value from =
      create<ct::MaxIOp>(loop.getBody()->getArguments().back(), start, signedness(scalar));
  mlir::Value length = integer(start, stretchLength);
  mlir::Value share =
      create<ct::DivIOp>(create<ct::SubIOp>(end, from), length, ct::Signedness::Unsigned);
  mlir::Value isLast = create<ct::OrIOp>(compare(BinaryOp::GreaterEqual, from, end, scalar),
                                         compare(BinaryOp::LessEqual, share, step, Scalar::U64));
  mlir::Value next = create<ct::AddIOp>(from, create<ct::MulIOp>(step, length));
  Values operands{
      from, create<ct::MinIOp>(create<ct::SelectOp>(isLast, end, next), end, signedness(scalar)),
      step};
  llvm::append_range(operands, loop.getBody()->getArguments().drop_back());
  Values results = countedFor(op, operands);
  mlir::Value hasLeft =
      compare(BinaryOp::NotEqual, results.back(), integer(results.back(), 0), Scalar::I32);
  auto leaving = create<ct::IfOp>(mlir::TypeRange(), create<ct::OrIOp>(isLast, hasLeft), false);
  Values again = results;
  again.push_back(next);
  create<ct::ContinueOp>(again);
  builder.setInsertionPointToEnd(leaving.getThenBlock());
  create<ct::BreakOp>(results);
  return loop.getResults();
}

Values Emitter::emit(const sema::Op &op) {
  ArrayRef<ValueRef> operands = op.operands;
  switch (op.kind) {
  case OpKind::Builtin:
    return builtin(op);
  case OpKind::Unary:
    return {unary(op.unaryOp, value(operands[0]), scalarOf(operands[0]->type))};
  case OpKind::Binary:
    return {binary(op)};
  case OpKind::Convert:
    return {convert(op)};
  case OpKind::Print:
    print(op.format, operands, nullptr);
    return {};
  case OpKind::Assert: {
    auto place = location->findInstanceOf<mlir::FileLineColLoc>();
    std::string message =
        llvm::formatv("{0}:{1}: ", place.getFilename().getValue(), place.getLine());
    for (const sema::FormatPiece &piece : op.format)
      message += piece.text;
    create<ct::AssertOp>(value(operands[0]), message, op.isCheck);
    return {};
  }
  case OpKind::If: {
    auto branch = create<ct::IfOp>(types(op.results), value(operands[0]));
    emitRegion<ct::YieldOp>(op.regions[0], branch.getThenBlock());
    emitRegion<ct::YieldOp>(op.regions[1], branch.getElseBlock());
    return branch.getResults();
  }
  case OpKind::For:
    return op.mayExit ? exitingFor(op) : countedFor(op, values(operands));
  case OpKind::Loop: {
    auto loop =
        create<ct::LoopOp>(mlir::TypeRange(types(op.results)), mlir::ValueRange(values(operands)));
    emitRegion<ct::ContinueOp>(op.regions[0], loop.getBody());
    return loop.getResults();
  }
  case OpKind::BreakIf: {
    auto branch = create<ct::IfOp>(mlir::TypeRange(), value(operands[0]), false);
    emitRegion<ct::BreakOp>({{}, {}, sema::ValueList(operands.drop_front())},
                            branch.getThenBlock());
    return {};
  }
  }
  return {};
}

/// Each operand is widened to a type that C's `printf` takes.
mlir::Value Emitter::print(ArrayRef<sema::FormatPiece> pieces, ArrayRef<ValueRef> operands,
                           mlir::Value token) {
  std::string format;
  Values arguments;
  for (const sema::FormatPiece &piece : pieces) {
    for (char c : piece.text)
      format += c == '%' ? "%%" : std::string(c != '\0', c);
    if (!piece.hasOperand)
      continue;
    ValueRef operand = operands[arguments.size()];
    Scalar from = scalarOf(operand->type);
    Scalar narrow = isFloat(from) ? Scalar::F32 : isSigned(from) ? Scalar::I32 : Scalar::U32;
    bool isWide = info(from).bits == 64;
    arguments.push_back(convert(value(operand), from, isWide ? from : narrow));
    if (isFloat(from))
      format += "%." + std::to_string(piece.precision.value_or(6)) + "f";
    else
      format += std::string(isWide ? "%ll" : "%") + (isSigned(from) ? "d" : "u");
  }
  return create<ct::PrintTkoOp>(format, arguments, token, true);
}

ct::EntryOp emitEntry(ct::ModuleOp module, sema::Program &program, const sema::Instance &instance,
                      const sema::Kernel &kernel, const abi::Instance &interface,
                      const abi::Variant &variant) {
  return Emitter(module, program, instance, kernel).run(interface, variant);
}

} // namespace tilec::emit
