// The library's primitives on values. Their operands are those of the library's declarations.
#include "codegen/emit/emitter.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::emit {

using mlir::Value;
using sema::Builtin;

std::string Emitter::spelling(ValueRef marker) {
  const sema::Decl &decl = *marker->type->decl;
  if (const ast::Attribute *spelt = decl.attribute("spelt"))
    return llvm::cast<ast::PathExpr>(spelt->arguments[0])->path.last().text.str();
  return llvm::convertToSnakeFromCamelCase(decl.name);
}

/// Tile IR's op is unsigned. Reading a negative factor as unsigned adds the other factor to the
/// upper half, so that is taken off again.
Value Emitter::highProduct(Value left, Value right, Scalar scalar) {
  Value high = create<ct::MulhiIOp>(left, right);
  if (!isSigned(scalar))
    return high;
  for (auto [factor, other] : {std::pair(left, right), std::pair(right, left)}) {
    Value sign =
        create<ct::ShRIOp>(factor, integer(factor, info(scalar).bits - 1), ct::Signedness::Signed);
    high = create<ct::SubIOp>(high, create<ct::AndIOp>(sign, other));
  }
  return high;
}

/// After the three tiles come the two signednesses, or whether to accumulate fast, or nothing.
Value Emitter::product(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  Values tiles = values(in);
  if (op.builtin == Builtin::mmaf_scaled)
    return create<ct::MmaFScaledOp>(tiles[0], tiles[1], tiles[2], tiles[3], tiles[4]);
  Scalar input = scalarOf(in[0]->type);
  if (isFloat(input))
    return create<ct::MmaFOp>(tiles[0], tiles[1], tiles[2],
                              in.size() == 4 && isEnabled(in[3]) && info(input).bits == 8);
  auto side = [&](size_t i) {
    return in.size() == 5 ? marker<ct::Signedness>(in[i]) : signedness(input);
  };
  return create<ct::MmaIOp>(tiles[0], tiles[1], tiles[2], side(3), side(4));
}

Value Emitter::roundedConversion(const sema::Op &op) {
  Scalar from = scalarOf(op.operands[0]->type);
  Scalar to = scalarOf(op.results[0]->type);
  Value operand = value(op.operands[0]);
  auto rounding = marker<ct::RoundingMode>(op.operands[1]);
  bool isExact = from == to || to == Scalar::F64 || (to == Scalar::F32 && from != Scalar::F64);
  if (rounding == ct::RoundingMode::NEAREST_EVEN || isExact)
    return convert(operand, from, to);
  bool isStored = info(from).kind == ScalarClass::StorageFloat;
  return create<ct::FToFOp>(type(op.results[0]->type),
                            isStored ? convert(operand, from, Scalar::F32) : operand, rounding);
}

/// Null if the primitive is not element-wise arithmetic.
Value Emitter::arithmetic(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto at = [&](size_t i) { return value(in[i]); };
  auto scalar = [&] { return scalarOf(in[0]->type); };
  // A method has no markers.
  auto rounding = [&](size_t i, ct::RoundingMode usual = ct::RoundingMode::NEAREST_EVEN) {
    return i < in.size() ? marker<ct::RoundingMode>(in[i]) : usual;
  };
  auto flushes = [&](size_t i) { return i < in.size() && isEnabled(in[i]); };
  switch (op.builtin) {
#define UNARY(name, Op)                                                                            \
  case Builtin::name:                                                                              \
    return create<ct::Op>(at(0));
#define ROUNDED(name, Op)                                                                          \
  case Builtin::name:                                                                              \
    return create<ct::Op>(at(0), at(1), rounding(2), isEnabled(in[3]));
    // clang-format off
  UNARY(ceil, CeilOp) UNARY(floor, FloorOp)  UNARY(log, LogOp) UNARY(log2, Log2Op)
  UNARY(sin, SinOp) UNARY(cos, CosOp) UNARY(tan, TanOp)
  UNARY(sinh, SinHOp) UNARY(cosh, CosHOp) 
  ROUNDED(addf, AddFOp) ROUNDED(subf, SubFOp) ROUNDED(mulf, MulFOp) ROUNDED(divf, DivFOp)
    // clang-format on
#undef UNARY
#undef ROUNDED
              case Builtin::min:
    return isFloat(scalar()) ? Value(create<ct::MinFOp>(at(0), at(1)))
                             : create<ct::MinIOp>(at(0), at(1), signedness(scalar()));
  case Builtin::max:
    return isFloat(scalar()) ? Value(create<ct::MaxFOp>(at(0), at(1)))
                             : create<ct::MaxIOp>(at(0), at(1), signedness(scalar()));
  case Builtin::abs:
    return isFloat(scalar())    ? Value(create<ct::AbsFOp>(at(0)))
           : isSigned(scalar()) ? create<ct::AbsIOp>(at(0))
                                : at(0);
  case Builtin::divi:
    return divide(at(0), at(1), scalar(), rounding(2));
  case Builtin::ceil_div:
    return divide(at(0), at(1), scalar(), ct::RoundingMode::POSITIVE_INF);
  case Builtin::mulhii:
    return highProduct(at(0), at(1), scalar());
  case Builtin::cmpi:
    return create<ct::CmpIOp>(at(0), at(1), marker<ct::ComparisonPredicate>(in[2]),
                              signedness(scalar()));
  case Builtin::cmpf:
    return create<ct::CmpFOp>(at(0), at(1), marker<ct::ComparisonPredicate>(in[2]),
                              marker<ct::ComparisonOrdering>(in[3]));
  case Builtin::true_div:
    return scalar() == Scalar::F32
               ? create<ct::DivFOp>(at(0), at(1), ct::RoundingMode::APPROX, true)
               : create<ct::DivFOp>(at(0), at(1));
  case Builtin::fma:
    return create<ct::FmaOp>(at(0), at(1), at(2), rounding(3), isEnabled(in[4]));
  case Builtin::maxf:
    return create<ct::MaxFOp>(at(0), at(1), isEnabled(in[2]), isEnabled(in[3]));
  case Builtin::minf:
    return create<ct::MinFOp>(at(0), at(1), isEnabled(in[2]), isEnabled(in[3]));
  case Builtin::atan2:
    return create<ct::Atan2Op>(at(0), at(1));
  case Builtin::fpowf:
    return create<ct::FPowFOp>(at(0), at(1));
  case Builtin::fpowi:
    return create<ct::FPowIOp>(at(0), at(1));
  case Builtin::exp:
    return create<ct::ExpOp>(at(0), rounding(1, ct::RoundingMode::FULL));
  case Builtin::tanh:
    return create<ct::TanHOp>(at(0), rounding(1, ct::RoundingMode::FULL));
  case Builtin::exp2:
    return create<ct::Exp2Op>(at(0), flushes(1));
  case Builtin::sqrt:
    return create<ct::SqrtOp>(at(0), rounding(1), flushes(2));
  case Builtin::rsqrt:
    return create<ct::RsqrtOp>(at(0), flushes(1));
    default : return nullptr;
  }
}

Values Emitter::builtin(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto at = [&](size_t i) { return value(in[i]); };
  auto result = [&] { return type(op.results[0]->type); };
  switch (op.builtin) {
  case Builtin::get_tile_block_id:
    return create<ct::GetTileBlockIdOp>().getResults();
  case Builtin::get_num_tile_blocks:
    return create<ct::GetNumTileBlocksOp>().getResults();
  case Builtin::foreign:
    return foreignCall(op);
  case Builtin::allocate:
  case Builtin::launch:
    return hostCall(op);
  case Builtin::retype:
    return {at(0)};
  case Builtin::splat:
    return {in[0]->is(sema::Value::Kind::Constant) ? splat(in[0]->constant(), result())
                                                   : stretch(at(0), result().getShape())};
  case Builtin::iota:
    return {create<ct::IotaOp>(result())};
  case Builtin::broadcast:
    return {stretch(at(0), result().getShape())};
  case Builtin::reshape:
    return {reshape(at(0), result().getShape())};
  case Builtin::permute:
    return {create<ct::PermuteOp>(
        at(0), SmallVector<int32_t>(ArrayRef(sema::integersOf(in[1]->type->args[0]))))};
  case Builtin::cat:
    return {create<ct::CatOp>(at(0), at(1), in[2]->bits)};
  case Builtin::extract:
    return {create<ct::ExtractOp>(result(), at(0), values(in[1]))};
  case Builtin::select:
    return {create<ct::SelectOp>(at(0), at(1), at(2))};
  case Builtin::bitcast:
    return {reinterpret(at(0), scalarOf(in[0]->type), scalarOf(op.results[0]->type))};
  case Builtin::reduce:
  case Builtin::scan:
    return combine(op);
  case Builtin::mma:
  case Builtin::mmaf_scaled:
    return {product(op)};
  case Builtin::insert:
    return {create<ct::InsertOp>(at(0), at(1), values(in[2]))};
  case Builtin::pack:
    return {create<ct::PackOp>(result(), at(0))};
  case Builtin::unpack:
    return {create<ct::UnpackOp>(result(), at(0))};
  case Builtin::ftof:

    return {roundedConversion(op)};
  default:
    Value computed = arithmetic(op);
    return computed ? Values{computed} : viewBuiltin(op);
  }
}

} // namespace tilec::emit
