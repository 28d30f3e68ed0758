#include "codegen/emit/targets.h"

#include <cmath>

namespace tilec::emit {

using mlir::Value;

namespace {

struct Need {
  const char *what;
  const char *architectures;
};

std::optional<Need> unmetNeed(mlir::Type type, unsigned generation) {
  mlir::Type element = ct::getTensorView(type) ? ct::getTensorView(type).getElementType()
                                               : mlir::getElementTypeOrSelf(type);
  if (auto pointer = llvm::dyn_cast<ct::PointerType>(element)) {
    if (pointer.getKind() && pointer.getKind().getValue() != ct::PointerKind::None &&
        generation / 10 != 10)
      return Need{"a unicast or multicast pointer", "sm_100, sm_103 or sm_107"};
    element = pointer.getPointeeType();
  }
  if (llvm::isa<mlir::Float8E4M3FNType, mlir::Float8E5M2Type>(element) && generation < 89)
    return Need{"an 8-bit float", "sm_89 or later"};
  if (llvm::isa<mlir::Float8E8M0FNUType, mlir::Float4E2M1FNType>(element) && generation < 100)
    return Need{llvm::isa<mlir::Float4E2M1FNType>(element) ? "`f4e2m1fn`" : "`f8e8m0fnu`",
                "sm_100 or later"};
  if (llvm::isa<ct::Float8E5M3FNUType>(element) && generation != 107)
    return Need{"`f8e5m3fnu`", "sm_107"};
  return std::nullopt;
}

std::optional<Need> unmetNeed(mlir::Operation *op, unsigned generation) {
  for (mlir::Type type : op->getResultTypes())
    if (std::optional<Need> need = unmetNeed(type, generation))
      return need;
  bool isOfBf16 = llvm::any_of(op->getOperandTypes(), [](mlir::Type type) {
    return mlir::getElementTypeOrSelf(type).isBF16();
  });
  if (llvm::isa<ct::AtomicRMWTkoOp, ct::AtomicRedViewTkoOp>(op) && isOfBf16 && generation < 89)
    return Need{"an atomic addition of `bf16`", "sm_89 or later"};
  return std::nullopt;
}

/// The plain conversion is undefined out of range, so those lanes are replaced before and after.
Value saturate(ct::FToIOp conversion) {
  mlir::OpBuilder builder(conversion);
  mlir::Location at = conversion.getLoc();
  Value real = conversion.getSource();
  auto wide = llvm::cast<ct::TileType>(real.getType());
  if (!wide.getElementType().isF32() && !wide.getElementType().isF64())
    real = ct::FToFOp::create(builder, at, wide = wide.cloneWith({}, builder.getF32Type()), real);
  auto number = [&](double value) -> Value {
    return ct::ConstantOp::create(
        builder, at,
        mlir::DenseElementsAttr::get(
            wide, mlir::Attribute(builder.getFloatAttr(wide.getElementType(), value))));
  };
  auto compare = [&](ct::ComparisonPredicate predicate, double limit) -> Value {
    return ct::CmpFOp::create(builder, at, real, number(limit), predicate,
                              ct::ComparisonOrdering::ORDERED);
  };
  bool isSigned = conversion.getSignedness() == ct::Signedness::Signed;
  unsigned bits = mlir::getElementTypeOrSelf(conversion.getType()).getIntOrFloatBitWidth();
  double top = std::ldexp(1.0, bits - isSigned);
  double bottom = isSigned ? -top : 0;
  Value isBelowTop = compare(ct::ComparisonPredicate::LESS_THAN, top);
  Value raised = ct::MaxFOp::create(builder, at, real, number(bottom));
  Value inRange = ct::SelectOp::create(builder, at, isBelowTop, raised, number(0));
  Value whole =
      ct::FToIOp::create(builder, at, conversion.getType(), inRange, conversion.getSignedness());
  Value largest =
      ct::createInteger(builder, at, conversion.getType(), llvm::maxUIntN(bits - isSigned));
  return ct::SelectOp::create(
      builder, at, compare(ct::ComparisonPredicate::GREATER_THAN_OR_EQUAL, top), largest, whole);
}

void widen(ct::ForOp loop) {
  mlir::BlockArgument counter = loop.getInductionVar();
  mlir::Type narrow = counter.getType();
  mlir::OpBuilder builder(loop);
  auto wide = ct::TileType::get({}, builder.getI64Type());
  for (mlir::OpOperand &bound : loop->getOpOperands().take_front(3))
    bound.set(ct::ExtIOp::create(builder, loop.getLoc(), wide, bound.get(),
                                 loop.getUnsignedCmp() ? ct::Signedness::Unsigned
                                                       : ct::Signedness::Signed));
  loop.setUnsignedCmp(false);
  counter.setType(wide);
  builder.setInsertionPointToStart(loop.getBody());
  auto narrowed = ct::TruncIOp::create(builder, loop.getLoc(), narrow, counter);
  counter.replaceAllUsesExcept(narrowed, narrowed);
}

void countTrips(ct::ForOp loop) {
  mlir::OpBuilder builder(loop);
  mlir::Location at = loop.getLoc();
  Value start = loop.getLowerBound(), step = loop.getStep();
  const auto signedness = loop.getUnsignedCmp() ? ct::Signedness::Unsigned : ct::Signedness::Signed;
  Value end = ct::MaxIOp::create(builder, at, loop.getUpperBound(), start, signedness);
  Value trips = ct::DivIOp::create(builder, at, ct::SubIOp::create(builder, at, end, start), step,
                                   ct::Signedness::Unsigned, ct::RoundingMode::POSITIVE_INF);
  loop->setOperands(0, 3,
                    {ct::createInteger(builder, at, step.getType(), 0), trips,
                     ct::createInteger(builder, at, step.getType(), 1)});
  builder.setInsertionPointToStart(loop.getBody());
  auto distance = ct::MulIOp::create(builder, at, loop.getInductionVar(), step);
  loop.getInductionVar().replaceAllUsesExcept(ct::AddIOp::create(builder, at, start, distance),
                                              distance);
}

} // namespace

mlir::LogicalResult checkArchitecture(ct::EntryOp entry, llvm::StringRef architecture) {
  unsigned generation = 0;
  (void)architecture.drop_front(3).getAsInteger(10, generation);
  mlir::WalkResult result = entry.walk([&](mlir::Operation *op) {
    std::optional<Need> need = unmetNeed(op, generation);
    if (need)
      mlir::emitError(op->getLoc()) << need->what << " needs " << need->architectures
                                    << ", but the target is " << architecture;
    return need ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
  });
  return mlir::failure(result.wasInterrupted());
}

void keepCountersInRange(ct::EntryOp entry) {
  entry.walk([](ct::ForOp loop) {
    const unsigned bits = mlir::getElementTypeOrSelf(loop.getStep()).getIntOrFloatBitWidth();
    const auto start = ct::matchInteger(loop.getLowerBound()),
               end = ct::matchInteger(loop.getUpperBound()),
               step = ct::matchInteger(loop.getStep());
    auto isSmall = [&](const std::optional<llvm::APInt> &bound) {
      return bound && bound->isIntN(bits - 2);
    };
    if (isSmall(start) && isSmall(end) && isSmall(step))
      return;
    if (bits < 32 || (bits == 32 && (loop.getUnsignedCmp() || (start && start->isNegative()))))
      widen(loop);
    else if (!step || !step->isOne())
      countTrips(loop);
  });
}

void avoidNewOps(ct::EntryOp entry) {
  entry.walk([](ct::FToIOp conversion) {
    conversion.replaceAllUsesWith(saturate(conversion));
    conversion.erase();
  });
}

} // namespace tilec::emit
