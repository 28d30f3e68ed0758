// Operators and conversions, with Rust's meaning.
#include "codegen/emit/emitter.h"

namespace tilec::emit {

using mlir::Value;

namespace {
ct::TileType tileOf(Value tile) { return llvm::cast<ct::TileType>(tile.getType()); }
} // namespace

Value Emitter::reshape(Value tile, ArrayRef<int64_t> shape) {
  ct::TileType from = tileOf(tile);
  return from.getShape() == shape
             ? tile
             : create<ct::ReshapeOp>(from.cloneWith(shape, from.getElementType()), tile);
}

Value Emitter::stretch(Value tile, ArrayRef<int64_t> shape) {
  if (tileOf(tile).getShape().empty())
    tile = reshape(tile, SmallVector<int64_t>(shape.size(), 1));
  ct::TileType from = tileOf(tile);
  return from.getShape() == shape
             ? tile
             : create<ct::BroadcastOp>(from.cloneWith(shape, from.getElementType()), tile);
}

Value Emitter::unary(UnaryOp op, Value operand, Scalar scalar) {
  if (op == UnaryOp::Not)
    return create<ct::XOrIOp>(operand, integer(operand, -1));
  return isFloat(scalar) ? Value(create<ct::NegFOp>(operand)) : create<ct::NegIOp>(operand);
}

Value Emitter::compare(BinaryOp op, Value left, Value right, Scalar scalar) {
  using Predicate = ct::ComparisonPredicate;
  constexpr Predicate predicates[] = {Predicate::EQUAL,        Predicate::NOT_EQUAL,
                                      Predicate::LESS_THAN,    Predicate::LESS_THAN_OR_EQUAL,
                                      Predicate::GREATER_THAN, Predicate::GREATER_THAN_OR_EQUAL};
  Predicate predicate = predicates[int(op) - int(BinaryOp::Equal)];
  if (!isFloat(scalar))
    return create<ct::CmpIOp>(left, right, predicate, signedness(scalar));
  return create<ct::CmpFOp>(left, right, predicate,
                            op == BinaryOp::NotEqual ? ct::ComparisonOrdering::UNORDERED
                                                     : ct::ComparisonOrdering::ORDERED);
}

Value Emitter::divide(Value left, Value right, Scalar scalar, ct::RoundingMode rounding) {
  if (!isSigned(scalar) && rounding == ct::RoundingMode::NEGATIVE_INF)
    rounding = ct::RoundingMode::ZERO;
  return create<ct::DivIOp>(left, right, signedness(scalar), rounding,
                            !instance.entry.uncheckedAccesses);
}

Value Emitter::binary(const sema::Op &op) {
  Scalar scalar = scalarOf(op.operands[0]->type);
  ArrayRef<int64_t> shape = type(op.results[0]->type).getShape();
  Value left = stretch(value(op.operands[0]), shape);
  Value right = convert(value(op.operands[1]), scalarOf(op.operands[1]->type), scalar);
  if (isShift(op.binaryOp))
    right = create<ct::AndIOp>(right, integer(right, info(scalar).bits - 1));
  right = stretch(right, shape);

  bool isReal = isFloat(scalar);
  switch (op.binaryOp) {
  case BinaryOp::Add:
    return isReal ? Value(create<ct::AddFOp>(left, right)) : create<ct::AddIOp>(left, right);
  case BinaryOp::Sub:
    return isReal ? Value(create<ct::SubFOp>(left, right)) : create<ct::SubIOp>(left, right);
  case BinaryOp::Mul:
    return isReal ? Value(create<ct::MulFOp>(left, right)) : create<ct::MulIOp>(left, right);
  case BinaryOp::Div:
    return isReal ? create<ct::DivFOp>(left, right)
                  : divide(left, right, scalar, ct::RoundingMode::ZERO);
  case BinaryOp::Rem:
    return isReal ? Value(create<ct::RemFOp>(left, right))
                  : create<ct::RemIOp>(left, right, signedness(scalar),
                                       !instance.entry.uncheckedAccesses);
  case BinaryOp::Shl:
    return create<ct::ShLIOp>(left, right);
  case BinaryOp::Shr:
    return create<ct::ShRIOp>(left, right, signedness(scalar));
  case BinaryOp::BitAnd:
    return create<ct::AndIOp>(left, right);
  case BinaryOp::BitOr:
    return create<ct::OrIOp>(left, right);
  case BinaryOp::BitXor:
    return create<ct::XOrIOp>(left, right);
  default:
    return compare(op.binaryOp, left, right, scalar);
  }
}

/// A 64-bit integer that `f64` holds exactly, and that rounds to any much narrower float as the
/// given one does.
Value Emitter::keepStickyBit(Value wide, Scalar scalar) {
  constexpr int64_t lowBits = 0x7ff, limit = int64_t{1} << 53;
  Value raised =
      create<ct::AddIOp>(create<ct::AndIOp>(wide, integer(wide, lowBits)), integer(wide, lowBits));
  Value sticky = create<ct::AndIOp>(create<ct::OrIOp>(wide, raised), integer(wide, ~lowBits));
  Value shifted = create<ct::AddIOp>(wide, integer(wide, isSigned(scalar) ? limit / 2 : 0));
  return create<ct::SelectOp>(compare(BinaryOp::Less, shifted, integer(wide, limit), Scalar::U64),
                              wide, sticky);
}

Value Emitter::convert(Value operand, Scalar from, Scalar to) {
  ct::TileType result = tileOf(operand).cloneWith({}, elementType(to));
  if (result == operand.getType())
    return operand;
  // The storage formats convert only to and from other floats, and `f32` holds them all exactly.
  if (info(from).kind == ScalarClass::StorageFloat && to != Scalar::F32)
    return convert(convert(operand, from, Scalar::F32), Scalar::F32, to);
  if ((from == Scalar::I4 && (isFloat(to) || to == Scalar::Bool)) ||
      (to == Scalar::I4 && (isFloat(from) || from == Scalar::Bool)))
    return convert(convert(operand, from, Scalar::I8), Scalar::I8, to);
  if (to == Scalar::TF32 && !isFloat(from) && valueBits(from) >= 32)
    return convert(
        convert(valueBits(from) == 64 ? keepStickyBit(operand, from) : operand, from, Scalar::F64),
        Scalar::F64, to);
  if (info(to).kind == ScalarClass::StorageFloat && from != Scalar::F32 &&
      (isScale(to) || !isFloat(from)))
    return convert(convert(operand, from, Scalar::F32), Scalar::F32, to);
  if (to == Scalar::F8E8M0FNU)
    return create<ct::FToFOp>(result, operand, ct::RoundingMode::ZERO);
  if (to == Scalar::Bool)
    return compare(BinaryOp::NotEqual, operand, splat({from, 0}, tileOf(operand)), from);
  if (isFloat(from) && isFloat(to))
    return create<ct::FToFOp>(result, operand);
  if (isFloat(from))
    return create<ct::FToIOp>(result, operand, signedness(to),
                              ct::RoundingMode::NEAREST_INT_TO_ZERO, true);
  if (isFloat(to) && from == Scalar::Bool)
    return convert(convert(operand, from, Scalar::I32), Scalar::I32, to);
  if (isFloat(to))
    return create<ct::IToFOp>(result, operand, signedness(from));
  if (valueBits(from) < valueBits(to))
    return create<ct::ExtIOp>(result, operand, signedness(from));
  return create<ct::TruncIOp>(result, operand);
}

/// Tile IR's `tf32` has 19 bits, where the language's is an `f32` whose last 13 are zero.
Value Emitter::reinterpret(Value operand, Scalar from, Scalar to) {
  if (from == Scalar::TF32)
    return reinterpret(convert(operand, from, Scalar::F32), Scalar::F32, to);
  if (to != Scalar::TF32)
    return create<ct::BitcastOp>(tileOf(operand).cloneWith({}, elementType(to)), operand);
  Value bits = reinterpret(operand, from, Scalar::I32);
  bits = create<ct::AndIOp>(bits, integer(bits, -(1 << 13)));
  return convert(reinterpret(bits, Scalar::I32, Scalar::F32), Scalar::F32, to);
}

Value Emitter::convert(const sema::Op &op) {
  Value operand = value(op.operands[0]);
  ct::TileType result = type(op.results[0]->type);
  bool fromPointer = llvm::isa<ct::PointerType>(tileOf(operand).getElementType());
  if (auto pointer = llvm::dyn_cast<ct::PointerType>(result.getElementType());
      pointer && fromPointer)
    result = result.cloneWith(
        {}, builder.getType<ct::PointerType>(
                pointer.getPointeeType(),
                llvm::cast<ct::PointerType>(tileOf(operand).getElementType()).getKind()));
  if (result == operand.getType())
    return operand;
  if (llvm::isa<ct::PointerType>(result.getElementType()))
    return fromPointer ? Value(create<ct::PtrToPtrOp>(result, operand))
                       : create<ct::IntToPtrOp>(result, operand);
  if (fromPointer)
    return create<ct::PtrToIntOp>(result, operand);
  return convert(operand, scalarOf(op.operands[0]->type), scalarOf(op.results[0]->type));
}

} // namespace tilec::emit
