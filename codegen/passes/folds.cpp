// Folds of single ops. Integers wrap and divide as in Rust; floats are only ever rearranged.
#include "codegen/passes/clean_up.h"
#include "codegen/passes/structure.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilec::passes {

using ct::ComparisonPredicate;
using ct::matchInteger;
using Folded = std::optional<APInt>;

static bool isSigned(auto op) { return op.getSignedness() == ct::Signedness::Signed; }

static bool canDivide(const APInt &a, const APInt &b, bool isSigned) {
  return !b.isZero() && !(isSigned && a.isMinSignedValue() && b.isAllOnes());
}

static Folded divide(ct::DivIOp op, const APInt &a, const APInt &b) {
  if (!canDivide(a, b, isSigned(op)))
    return std::nullopt;
  APInt::Rounding rounding = APInt::Rounding::TOWARD_ZERO;
  if (op.getRoundingMode() != ct::RoundingMode::ZERO)
    rounding = op.getRoundingMode() == ct::RoundingMode::POSITIVE_INF ? APInt::Rounding::UP
                                                                      : APInt::Rounding::DOWN;
  return isSigned(op) ? llvm::APIntOps::RoundingSDiv(a, b, rounding)
                      : llvm::APIntOps::RoundingUDiv(a, b, rounding);
}

static bool compare(ct::CmpIOp op, const APInt &a, const APInt &b) {
  bool isLess = isSigned(op) ? a.slt(b) : a.ult(b);
  switch (op.getPredicate()) {
  case ComparisonPredicate::EQUAL:
    return a == b;
  case ComparisonPredicate::NOT_EQUAL:
    return a != b;
  case ComparisonPredicate::LESS_THAN:
    return isLess;
  case ComparisonPredicate::LESS_THAN_OR_EQUAL:
    return isLess || a == b;
  case ComparisonPredicate::GREATER_THAN:
    return !isLess && a != b;
  case ComparisonPredicate::GREATER_THAN_OR_EQUAL:
    return !isLess;
  }
  llvm_unreachable("every predicate is handled");
}

/// For an op with one operand, `b` repeats `a`.
static Folded evaluate(Operation *op, const APInt &a, const APInt &b) {
  using namespace llvm::APIntOps;
  auto getWidth = [&] { return getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth(); };
  auto when = [](bool isDefined, APInt value) { return isDefined ? Folded(value) : std::nullopt; };
  bool canShift = b.ult(a.getBitWidth());
  return TypeSwitch<Operation *, Folded>(op)
      .Case([&](ct::AbsIOp) { return a.abs(); })
      .Case([&](ct::NegIOp) { return -a; })
      .Case([&](ct::AddIOp) { return a + b; })
      .Case([&](ct::SubIOp) { return a - b; })
      .Case([&](ct::MulIOp) { return a * b; })
      .Case([&](ct::MulhiIOp) { return mulhu(a, b); })
      .Case([&](ct::AndIOp) { return a & b; })
      .Case([&](ct::OrIOp) { return a | b; })
      .Case([&](ct::XOrIOp) { return a ^ b; })
      .Case([&](ct::MinIOp min) { return isSigned(min) ? smin(a, b) : umin(a, b); })
      .Case([&](ct::MaxIOp max) { return isSigned(max) ? smax(a, b) : umax(a, b); })
      .Case([&](ct::ShLIOp) { return when(canShift, a.shl(b)); })
      .Case(
          [&](ct::ShRIOp shift) { return when(canShift, isSigned(shift) ? a.ashr(b) : a.lshr(b)); })
      .Case([&](ct::DivIOp division) { return divide(division, a, b); })
      .Case([&](ct::RemIOp rem) -> Folded {
        if (!canDivide(a, b, isSigned(rem)))
          return std::nullopt;
        return isSigned(rem) ? a.srem(b) : a.urem(b);
      })
      .Case([&](ct::CmpIOp comparison) { return APInt(1, compare(comparison, a, b)); })
      .Case([&](ct::ExtIOp ext) { return isSigned(ext) ? a.sext(getWidth()) : a.zext(getWidth()); })
      .Case([&](ct::TruncIOp) { return a.trunc(getWidth()); })
      .Case([&](ct::AssumeOp) { return a; })
      .Default(std::nullopt);
}

/// `x op constant` where the constant leaves `x` alone or hides it.
static Value foldIdentity(Operation *op, Value x, Value constant) {
  Folded value = matchInteger(constant);
  if (!value)
    return {};
  if ((value->isZero() &&
       isa<ct::AddIOp, ct::SubIOp, ct::OrIOp, ct::XOrIOp, ct::ShLIOp, ct::ShRIOp>(op)) ||
      (value->isOne() && value->isStrictlyPositive() && isa<ct::MulIOp, ct::DivIOp>(op)) ||
      (value->isAllOnes() && isa<ct::AndIOp>(op)))
    return x;
  if ((value->isZero() && isa<ct::MulIOp, ct::AndIOp>(op)) ||
      (value->isAllOnes() && isa<ct::OrIOp>(op)))
    return constant;
  return {};
}

static Value foldArithmetic(OpBuilder &builder, Operation *op) {
  Value lhs = op->getOperands().front(), rhs = op->getOperands().back();
  Folded a = matchInteger(lhs), b = matchInteger(rhs);
  if (Folded value = a && b ? evaluate(op, *a, *b) : std::nullopt)
    return ct::createInteger(builder, op->getLoc(), op->getResult(0).getType(),
                             value->getSExtValue());
  if (lhs == rhs && isa<ct::MinIOp, ct::MaxIOp, ct::AndIOp, ct::OrIOp>(op))
    return lhs;
  if (Value simpler = foldIdentity(op, lhs, rhs))
    return simpler;
  bool commutes = isa<ct::AddIOp, ct::MulIOp, ct::AndIOp, ct::OrIOp, ct::XOrIOp>(op);
  return commutes ? foldIdentity(op, rhs, lhs) : Value();
}

static Value foldRearrangement(OpBuilder &builder, Operation *op) {
  Value source = op->getOperand(0);
  auto type = cast<ct::TileType>(op->getResult(0).getType());
  if (auto constant = source.getDefiningOp<ct::ConstantOp>();
      constant && constant.getValue().isSplat())
    return ct::ConstantOp::create(builder, op->getLoc(), constant.getValue().resizeSplat(type));
  if (auto permute = dyn_cast<ct::PermuteOp>(op))
    return llvm::is_sorted(permute.getPermutation()) ? source : Value();
  if (source.getType() == type)
    return source;
  Operation *inner = source.getDefiningOp();
  if (!inner || inner->getName() != op->getName())
    return {};
  Operation *direct = builder.clone(*op);
  direct->setOperand(0, inner->getOperand(0));
  return direct->getResult(0);
}

static Value foldJoin(OpBuilder &builder, ct::JoinTokensOp join) {
  SetVector<Value> tokens;
  for (Value token : join.getTokens())
    if (!token.getDefiningOp<ct::MakeTokenOp>())
      tokens.insert(token);
  // A load's token already follows the one that the load waited for.
  for (Value token : join.getTokens())
    if (auto load = token.getDefiningOp<ct::LoadViewTkoOp>())
      tokens.remove(load.getToken());
  if (tokens.size() <= 1)
    return tokens.empty() ? join.getTokens().front() : tokens.front();
  if (tokens.size() == join.getNumOperands())
    return {};
  return ct::JoinTokensOp::create(builder, join.getLoc(), join.getType(), tokens.getArrayRef());
}

Value fold(OpResult result) {
  Operation *op = result.getOwner();
  OpBuilder builder(op);
  if (isa<ct::ReshapeOp, ct::BroadcastOp, ct::PermuteOp>(op))
    return foldRearrangement(builder, op);
  if (auto join = dyn_cast<ct::JoinTokensOp>(op))
    return foldJoin(builder, join);
  if (auto select = dyn_cast<ct::SelectOp>(op)) {
    if (Folded condition = matchInteger(select.getCondition()))
      return condition->isZero() ? select.getIfFalse() : select.getIfTrue();
    return select.getIfTrue() == select.getIfFalse() ? select.getIfTrue() : Value();
  }
  if (auto shape = dyn_cast<ct::GetIndexSpaceShapeOp>(op)) {
    SmallVector<Axis> axes = getAxes(shape.getView());
    if (axes.empty() || axes[result.getResultNumber()].extent)
      return {};
    const Axis &axis = axes[result.getResultNumber()];
    return ct::createInteger(builder, op->getLoc(), result.getType(),
                             llvm::divideCeilSigned(axis.staticExtent, axis.step));
  }
  bool isUnaryOrBinary = op->getNumOperands() == 1 || op->getNumOperands() == 2;
  return isUnaryOrBinary ? foldArithmetic(builder, op) : Value();
}

} // namespace tilec::passes
