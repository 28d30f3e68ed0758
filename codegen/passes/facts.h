// What is known about an entry's integers at one point of a walk through it.
#pragma once

#include "codegen/passes/prover.h"
#include "codegen/passes/structure.h"

#include "llvm/ADT/MapVector.h"

namespace tilec::passes {

struct Inequalities {
  llvm::SmallVector<Linear, 2> rows;
  /// They all hold exactly when the condition does.
  bool isExact = true;
};

class Facts : public Prover {
public:
  /// Starts from the instance's grid and requirements and from the variant's facts.
  Facts(ct::EntryOp entry, const abi::Instance &instance, const abi::Variant &variant);

  /// What is learnt during its life is forgotten at its end.
  class Scope {
  public:
    explicit Scope(Facts &facts)
        : facts(facts), assumptions(facts.countAssumptions()), values(facts.wrapping.size()),
          nonZeros(facts.nonZeros.size()) {}
    Scope(const Scope &) = delete;
    ~Scope();

  private:
    Facts &facts;
    size_t assumptions, values, nonZeros;
  };

  /// The value read as signed; for a tile, its element at some one position.
  Linear getValue(mlir::Value value);
  /// None if it is read as unsigned and nothing is known of its top bit.
  std::optional<Linear> getValue(mlir::Value value, ct::Signedness sign);
  /// An expression that wraps to the value. If it is within the type's range, the two are equal.
  Linear getUnwrapped(mlir::Value value);
  Linear getExtent(const Axis &axis);
  Linear countTiles(const Axis &axis) { return ceilDivide(getExtent(axis), Integer(axis.step)); }

  void assumeNonZero(const Linear &value) { nonZeros.push_back(value); }
  bool isKnownNonZero(const Linear &value) const { return llvm::is_contained(nonZeros, value); }
  /// Learns that a condition holds, or does not. The rows, each at least zero, say what follows.
  Inequalities assumeCondition(mlir::Value condition, bool holds);
  /// Learns what getting past an `if` says, when one of its branches leaves.
  void passBranch(ct::IfOp branch);
  /// The rows, each at least zero, are enough for the comparison to come out so.
  Inequalities getInequalities(ct::CmpIOp comparison, bool holds);
  /// Whether the condition, or every element of a mask, surely comes out so.
  bool proveCondition(mlir::Value condition, bool holds, unsigned levels = 5);

  /// An expression that is at least zero exactly when the loop runs, if there is one.
  std::optional<Linear> getSlack(ct::ForOp loop);
  /// Learns the counter of a loop that has a slack, and the carries that count along with it.
  void enterLoop(ct::ForOp loop);
  /// Learns which carries never fall below their first value, and which never rise above it.
  void enterLoop(ct::LoopOp loop);

  /// How many of the assumptions hold for every launch, whatever the kernel does.
  size_t countLaunchAssumptions() const { return launchAssumptions; }

  static Range getTypeRange(mlir::Value value);

private:
  std::optional<Linear> fromAffine(mlir::AffineExpr expression);
  void assumeAtLaunch(const abi::Condition &condition);
  void assumeParts(mlir::Value condition, bool holds, Inequalities &found, unsigned &stepsLeft);
  void narrowChoice(const Linear &value, unsigned levels);
  std::optional<std::pair<Linear, Linear>> getBounds(ct::ForOp loop);
  void visitContinues(mlir::Block &block, llvm::function_ref<void(mlir::Operation *)> visit);

  Linear getOpaque(mlir::Value value);
  std::optional<std::pair<Linear, Linear>> getOperands(mlir::Operation *op, ct::Signedness sign);
  Linear addBetween(mlir::Value value, const Linear &low, const Linear &high);
  std::optional<Linear> describe(mlir::OpResult result);
  std::optional<Linear> describeDivision(ct::DivIOp op);
  std::optional<Linear> describeRemainder(ct::RemIOp op);
  std::optional<Linear> describeShift(mlir::Operation *op);
  std::optional<Linear> describeBits(mlir::Operation *op);
  std::optional<Linear> describeChoice(mlir::OpResult result);
  std::optional<Linear> describeExtremum(mlir::Operation *op, ct::Signedness sign);
  std::optional<Linear> describeRearranged(mlir::Operation *op);
  Linear describeAssumption(ct::AssumeOp op);
  std::optional<Linear> describeConstant(ct::ConstantOp op);

  std::vector<std::optional<Linear>> slots;
  std::array<Linear, 3> grid, blockId;
  size_t launchAssumptions = 0;
  std::vector<Linear> nonZeros;
  llvm::MapVector<mlir::Value, Linear> wrapping;
  /// Limits on the effort of describing one value.
  unsigned depth = 0, choicesLeft = 0;
};

} // namespace tilec::passes
