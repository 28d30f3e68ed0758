// What is known about an entry's integers at one point of a walk through it.
#pragma once

#include "codegen/passes/prover.h"
#include "codegen/passes/structure.h"

#include "llvm/ADT/MapVector.h"

namespace tilec::passes {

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
  /// An expression that wraps to the value. If it is within the type's range, the two are equal.
  Linear getUnwrapped(mlir::Value value);
  Linear getExtent(const Axis &axis);
  Linear countTiles(const Axis &axis) { return ceilDivide(getExtent(axis), Integer(axis.step)); }

  void assumeNonZero(const Linear &value) { nonZeros.push_back(value); }
  bool isKnownNonZero(const Linear &value) const { return llvm::is_contained(nonZeros, value); }
  void assumeCondition(mlir::Value condition, bool holds);
  /// An expression that is at least zero exactly when the loop runs, if there is one.
  std::optional<Linear> getSlack(ct::ForOp loop);
  /// Learns the range of the counter of a loop that has a slack.
  void enterLoop(ct::ForOp loop);

  /// How many of the assumptions hold for every launch, whatever the kernel does.
  size_t countLaunchAssumptions() const { return launchAssumptions; }

  static Range getTypeRange(mlir::Value value);

private:
  std::optional<Linear> fromAffine(mlir::AffineExpr expression);
  void assumeAtLaunch(const abi::Condition &condition);
  void assumeComparison(ct::CmpIOp comparison, bool holds);

  Linear getOpaque(mlir::Value value);
  /// Both operands, unless the op is unsigned and one of them may have its top bit set.
  std::optional<std::pair<Linear, Linear>> getOperands(mlir::Operation *op, ct::Signedness sign);
  Linear addBetween(mlir::Value value, const Linear &low, const Linear &high);
  std::optional<Linear> describe(mlir::OpResult result);
  std::optional<Linear> describeDivision(ct::DivIOp op);
  std::optional<Linear> describeRemainder(ct::RemIOp op);
  std::optional<Linear> describeBits(mlir::Operation *op);
  Linear describeAssumption(ct::AssumeOp op);
  std::optional<Linear> describeConstant(ct::ConstantOp op);

  std::vector<std::optional<Linear>> slots;
  std::array<Linear, 3> grid, blockId;
  size_t launchAssumptions = 0;
  std::vector<Linear> nonZeros;
  llvm::MapVector<mlir::Value, Linear> wrapping;
  llvm::DenseMap<mlir::Value, Linear> opaque;
};

} // namespace tilec::passes
