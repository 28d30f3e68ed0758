// The element-wise ops. None can trap or give poison, since lanes of padding pass through them too.
#include "codegen/cpu/arithmetic.h"

#include "llvm/IR/Module.h"

namespace tilec::cpu {

using ct::RoundingMode;
using llvm::CmpInst;
using llvm::Value;
using mlir::Operation;
using runtime::RoundedOperation;
namespace Intrinsic = llvm::Intrinsic;

static bool isIntegerArithmetic(Operation *op) {
  using namespace ct;
  return isa<AbsIOp, AddIOp, AndIOp, CmpIOp, DivIOp, MaxIOp, MinIOp, MulhiIOp, MulIOp, NegIOp,
             OffsetOp, OrIOp, RemIOp, ShLIOp, ShRIOp, SubIOp, XOrIOp>(op);
}

static bool isConversion(Operation *op) {
  using namespace ct;
  return isa<BitcastOp, ExtIOp, FToFOp, FToIOp, IntToPtrOp, IToFOp, PtrToIntOp, PtrToPtrOp,
             TruncIOp>(op);
}

bool isElementwise(Operation *op) {
  using namespace ct;
  return isIntegerArithmetic(op) || isConversion(op) ||
         isa<AbsFOp, AddFOp, Atan2Op, CeilOp, CmpFOp, CosHOp, CosOp, DivFOp, Exp2Op, ExpOp, FloorOp,
             FmaOp, FPowFOp, FPowIOp, Log2Op, LogOp, MaxFOp, MinFOp, MulFOp, NegFOp, RemFOp,
             RsqrtOp, SelectOp, SinHOp, SinOp, SqrtOp, SubFOp, TanHOp, TanOp>(op);
}

unsigned getLaneCount(Value *value) {
  auto *vector = dyn_cast<llvm::FixedVectorType>(value->getType());
  return vector ? vector->getNumElements() : 1;
}

static bool hasSignedOperands(Operation *op) {
  auto signedness = op->getAttrOfType<ct::SignednessAttr>("signedness");
  return signedness && signedness.getValue() == ct::Signedness::Signed;
}

/// An op that may approximate is computed as exactly as one that may not.
static RoundingMode getRounding(Operation *op) {
  auto mode = op->getAttrOfType<ct::RoundingModeAttr>("rounding_mode");
  return !mode || mode.getValue() == RoundingMode::APPROX || mode.getValue() == RoundingMode::FULL
             ? RoundingMode::NEAREST_EVEN
             : mode.getValue();
}

static CmpInst::Predicate getPredicate(ct::CmpIOp op) {
  constexpr CmpInst::Predicate predicates[] = {CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,
                                               CmpInst::ICMP_ULT, CmpInst::ICMP_ULE,
                                               CmpInst::ICMP_UGT, CmpInst::ICMP_UGE};
  const CmpInst::Predicate predicate = predicates[static_cast<int>(op.getPredicate())];
  return hasSignedOperands(op) ? llvm::ICmpInst::getSignedPredicate(predicate) : predicate;
}

static CmpInst::Predicate getPredicate(ct::CmpFOp op) {
  constexpr CmpInst::Predicate predicates[] = {CmpInst::FCMP_OEQ, CmpInst::FCMP_ONE,
                                               CmpInst::FCMP_OLT, CmpInst::FCMP_OLE,
                                               CmpInst::FCMP_OGT, CmpInst::FCMP_OGE};
  const CmpInst::Predicate predicate = predicates[static_cast<int>(op.getPredicate())];
  return op.getOrdering() == ct::ComparisonOrdering::ORDERED
             ? predicate
             : CmpInst::getUnorderedPredicate(predicate);
}

Value *Arithmetic::spread(Value *value, unsigned lanes) {
  return getLaneCount(value) == lanes ? value : CreateVectorSplat(lanes, value);
}

Value *Arithmetic::multiplyAdd(Value *a, Value *b, Value *c) {
  if (a->getType()->isIntOrIntVectorTy())
    return CreateAdd(CreateMul(a, b), c);
  return CreateIntrinsic(Intrinsic::fmuladd, a->getType(), {a, b, c});
}

Value *Arithmetic::call(llvm::StringRef name, llvm::Type *result, Operands arguments) {
  auto types = llvm::map_to_vector(arguments, [](Value *value) { return value->getType(); });
  llvm::CallInst *call = CreateCall(GetInsertBlock()->getModule()->getOrInsertFunction(
                                        name, llvm::FunctionType::get(result, types, false)),
                                    arguments);
  // LLVM might otherwise call a function that `getRuntimeSymbols` lacks.
  call->addFnAttr(llvm::Attribute::NoBuiltin);
  return call;
}

Value *Arithmetic::divide(Operation *op, Value *a, Value *b, bool isSigned) {
  Value *traps = CreateIsNull(b);
  if (isSigned) {
    Value *lowest = integer(a, 1ULL << (a->getType()->getScalarSizeInBits() - 1));
    traps = CreateOr(traps, CreateAnd(CreateICmpEQ(a, lowest), CreateICmpEQ(b, integer(b, -1))));
  }
  // The only divisor of one bit is all ones.
  if (a->getType()->isIntOrIntVectorTy(1))
    return isa<ct::RemIOp>(op) ? integer(a, 0) : a;
  b = CreateSelect(traps, integer(b, 1), b);
  if (isa<ct::RemIOp>(op))
    return isSigned ? CreateSRem(a, b) : CreateURem(a, b);
  Value *quotient = isSigned ? CreateSDiv(a, b) : CreateUDiv(a, b);
  const RoundingMode mode = cast<ct::DivIOp>(op).getRoundingMode();
  if (mode == RoundingMode::ZERO)
    return quotient;
  Value *isInexact = CreateICmpNE(CreateMul(quotient, b), a);
  Value *isNegative = isSigned ? CreateIsNeg(CreateXor(a, b)) : integer(isInexact, 0);
  const bool isUp = mode == RoundingMode::POSITIVE_INF;
  Value *moves = CreateAnd(isInexact, CreateXor(isNegative, isUp));
  return CreateAdd(quotient, CreateIntCast(moves, a->getType(), /*isSigned=*/!isUp));
}

Value *Arithmetic::computeInteger(Operation *op, Value *a, Value *b) {
  const bool isSigned = hasSignedOperands(op);
  const unsigned width = a->getType()->getScalarSizeInBits();
  // As on a GPU, a shift by the width or more moves every bit out.
  auto ifShiftFits = [&](Value *value, Value *otherwise) {
    return CreateSelect(CreateICmpULE(b, integer(b, width - 1)), value, otherwise);
  };
  return llvm::TypeSwitch<Operation *, Value *>(op)
      .Case([&](ct::AbsIOp) { return CreateBinaryIntrinsic(Intrinsic::abs, a, getFalse()); })
      .Case([&](ct::AddIOp) { return CreateAdd(a, b); })
      .Case([&](ct::AndIOp) { return CreateAnd(a, b); })
      .Case([&](ct::CmpIOp compare) { return CreateICmp(getPredicate(compare), a, b); })
      .Case<ct::DivIOp, ct::RemIOp>([&](auto) { return divide(op, a, b, isSigned); })
      .Case([&](ct::MaxIOp) {
        return CreateBinaryIntrinsic(isSigned ? Intrinsic::smax : Intrinsic::umax, a, b);
      })
      .Case([&](ct::MinIOp) {
        return CreateBinaryIntrinsic(isSigned ? Intrinsic::smin : Intrinsic::umin, a, b);
      })
      .Case([&](ct::MulhiIOp) {
        llvm::Type *wide = like(a, getIntNTy(2 * width));
        return CreateTrunc(CreateLShr(CreateMul(CreateZExt(a, wide), CreateZExt(b, wide)), width),
                           a->getType());
      })
      .Case([&](ct::MulIOp) { return CreateMul(a, b); })
      .Case([&](ct::NegIOp) { return CreateNeg(a); })
      .Case([&](ct::OffsetOp offset) {
        const unsigned bits =
            ct::getBitWidth(ct::getPointeeTile(offset.getType()).getElementType());
        Value *count = CreateSExt(b, a->getType());
        return CreateAdd(a, bits == 4 ? CreateAShr(count, 1)
                                      : CreateMul(count, integer(a, llvm::divideCeil(bits, 8))));
      })
      .Case([&](ct::OrIOp) { return CreateOr(a, b); })
      .Case([&](ct::ShLIOp) { return ifShiftFits(CreateShl(a, b), integer(a, 0)); })
      .Case([&](ct::ShRIOp) {
        return isSigned ? CreateAShr(a, ifShiftFits(b, integer(b, width - 1)))
                        : ifShiftFits(CreateLShr(a, b), integer(a, 0));
      })
      .Case([&](ct::SubIOp) { return CreateSub(a, b); })
      .Case([&](ct::XOrIOp) { return CreateXor(a, b); });
}

Value *Arithmetic::convertInteger(ct::IToFOp op, Value *source) {
  const mlir::Type element = op.getType().getElementType();
  const RoundingMode mode = getRounding(op);
  const unsigned width = source->getType()->getScalarSizeInBits();
  auto toFloat = [&](Value *value, llvm::Type *type) {
    return hasSignedOperands(op) ? CreateSIToFP(value, like(value, type))
                                 : CreateUIToFP(value, like(value, type));
  };
  if (mode == RoundingMode::NEAREST_EVEN && (element.isF32() || element.isF64()))
    return toFloat(source, getRegisterType(element));
  if (width <= 32)
    return encode(toFloat(source, width <= 16 ? getFloatTy() : getDoubleTy()), element, mode);

  // An `f64` holds either part of the bits exactly.
  constexpr uint64_t lowBits = 0x7FF;
  Value *high = CreateAnd(source, ~lowBits), *low = CreateAnd(source, lowBits);
  if (mode != RoundingMode::NEAREST_EVEN) {
    Value *parts[] = {toFloat(high, getDoubleTy()), toFloat(low, getDoubleTy())};
    return encode(roundTowards(RoundedOperation::Add, parts, mode), element, mode);
  }
  // Of a large number's low part, a narrow format needs to know only whether it is zero.
  Value *rough = toFloat(source, getDoubleTy());
  Value *sticky = CreateOr(high, CreateAnd(CreateAdd(low, integer(low, lowBits)), lowBits + 1));
  Value *isLarge = CreateFCmpOGE(CreateUnaryIntrinsic(Intrinsic::fabs, rough), real(rough, 0x1p53));
  return encode(CreateSelect(isLarge, toFloat(sticky, getDoubleTy()), rough), element);
}

Value *Arithmetic::convert(Operation *op, Value *source) {
  const mlir::Type from = getElementTypeOrSelf(op->getOperand(0));
  const mlir::Type to = getElementTypeOrSelf(op->getResult(0));
  llvm::Type *type = like(source, getRegisterType(to));
  return llvm::TypeSwitch<Operation *, Value *>(op)
      .Case<ct::ExtIOp, ct::TruncIOp>(
          [&](auto) { return CreateIntCast(source, type, hasSignedOperands(op)); })
      .Case([&](ct::FToFOp) { return encode(decode(source, from), to, getRounding(op)); })
      .Case([&](ct::FToIOp) {
        return CreateIntrinsic(
            type, hasSignedOperands(op) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat,
            {decode(source, from)});
      })
      .Case([&](ct::IToFOp conversion) { return convertInteger(conversion, source); })
      .Default([&](Operation *) { return CreateBitCast(source, type); });
}

/// Rounding twice in one direction is the same as rounding once, so `f64` serves every format.
Value *Arithmetic::roundTowards(RoundedOperation operation, Operands x, RoundingMode mode) {
  using runtime::Direction;
  const Direction direction = mode == RoundingMode::ZERO           ? Direction::Zero
                              : mode == RoundingMode::NEGATIVE_INF ? Direction::Down
                                                                   : Direction::Up;
  llvm::SmallVector<Value *> arguments{getInt32(static_cast<int>(operation)),
                                       getInt32(static_cast<int>(direction))};
  llvm::append_range(arguments, x);
  arguments.resize(5, x[0]);
  return callEachLane("tilec_rt_cpu_round", arguments);
}

/// `f32` has enough bits that rounding it again to 16 does no harm, except after an `fma`.
Value *Arithmetic::roundToNearest(RoundedOperation operation, Operands x, bool isNarrow) {
  switch (operation) {
  case RoundedOperation::Add:
    return CreateFAdd(x[0], x[1]);
  case RoundedOperation::Subtract:
    return CreateFSub(x[0], x[1]);
  case RoundedOperation::Multiply:
    return CreateFMul(x[0], x[1]);
  case RoundedOperation::Divide:
    return CreateFDiv(x[0], x[1]);
  case RoundedOperation::SquareRoot:
    return CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]);
  case RoundedOperation::Fma:
    break;
  }
  if (!isNarrow)
    return CreateFMA(x[0], x[1], x[2]);
  // The product is exact. An inexact sum becomes its odd neighbour, which is never a tie.
  Value *product = CreateFMul(toDouble(x[0]), toDouble(x[1])), *addend = toDouble(x[2]);
  Value *sum = CreateFAdd(product, addend), *part = CreateFSub(sum, product);
  Value *error = CreateFAdd(CreateFSub(product, CreateFSub(sum, part)), CreateFSub(addend, part));
  Value *bits = toBits(sum);
  Value *odd = CreateOr(CreateAdd(bits, CreateAShr(CreateXor(bits, toBits(error)), 63)), 1);
  return CreateSelect(CreateFCmpONE(error, real(error, 0)), CreateBitCast(odd, sum->getType()),
                      sum);
}

Value *Arithmetic::flush(Value *value) {
  Value *bits = toBits(value);
  Value *zero = CreateBitCast(CreateAnd(bits, 0x80000000), value->getType());
  return CreateSelect(CreateIsNull(CreateAnd(bits, 0x7F800000)), zero, value);
}

static std::optional<RoundedOperation> getRoundedOperation(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<RoundedOperation>>(op)
      .Case([](ct::AddFOp) { return RoundedOperation::Add; })
      .Case([](ct::SubFOp) { return RoundedOperation::Subtract; })
      .Case([](ct::MulFOp) { return RoundedOperation::Multiply; })
      .Case([](ct::DivFOp) { return RoundedOperation::Divide; })
      .Case([](ct::SqrtOp) { return RoundedOperation::SquareRoot; })
      .Case([](ct::FmaOp) { return RoundedOperation::Fma; })
      .Default(std::nullopt);
}

Value *Arithmetic::computeFloat(Operation *op, Operands operands) {
  const mlir::Type element = getElementTypeOrSelf(op->getOperand(0));
  const unsigned width = ct::getBitWidth(element);
  if (isa<ct::AbsFOp, ct::NegFOp>(op)) {
    Value *bits = toBits(operands[0]), *sign = integer(bits, 1ULL << (width - 1));
    return CreateBitCast(isa<ct::NegFOp>(op) ? CreateXor(bits, sign)
                                             : CreateAnd(bits, CreateNot(sign)),
                         operands[0]->getType());
  }
  const bool flushes = op->hasAttr("flush_to_zero"), keepsNaN = op->hasAttr("propagate_nan");
  llvm::SmallVector<Value *> x;
  for (auto [operand, type] : llvm::zip(operands, op->getOperandTypes())) {
    const bool isExponent = getElementTypeOrSelf(type).isInteger();
    Value *value =
        isExponent ? CreateSIToFP(operand, like(operand, getDoubleTy())) : decode(operand, element);
    x.push_back(flushes ? flush(value) : value);
  }
  if (auto compare = dyn_cast<ct::CmpFOp>(op))
    return CreateFCmp(getPredicate(compare), x[0], x[1]);

  const RoundingMode mode = getRounding(op);
  Value *result = nullptr;
  if (const std::optional<RoundedOperation> operation = getRoundedOperation(op))
    result = mode == RoundingMode::NEAREST_EVEN ? roundToNearest(*operation, x, width < 32)
                                                : roundTowards(*operation, x, mode);
  else if (isa<ct::MaxFOp>(op))
    result =
        CreateBinaryIntrinsic(keepsNaN ? Intrinsic::maximum : Intrinsic::maximumnum, x[0], x[1]);
  else if (isa<ct::MinFOp>(op))
    result =
        CreateBinaryIntrinsic(keepsNaN ? Intrinsic::minimum : Intrinsic::minimumnum, x[0], x[1]);
  else if (isa<ct::CeilOp, ct::FloorOp>(op))
    result = CreateUnaryIntrinsic(isa<ct::CeilOp>(op) ? Intrinsic::ceil : Intrinsic::floor, x[0]);
  else if (isa<ct::RsqrtOp>(op))
    result = CreateFDiv(real(x[0], 1), CreateUnaryIntrinsic(Intrinsic::sqrt, x[0]));
  else
    result = computeFunction(op, x);
  result = encode(result, element, mode);
  return flushes ? flush(result) : result;
}

Value *Arithmetic::compute(Operation *op, Operands operands) {
  if (isa<ct::SelectOp>(op))
    return CreateSelect(operands[0], operands[1], operands[2]);
  if (isIntegerArithmetic(op))
    return computeInteger(op, operands.front(), operands.back());
  return isConversion(op) ? convert(op, operands[0]) : computeFloat(op, operands);
}

} // namespace tilec::cpu
