// Questions about control flow and views, and edits to them, that several passes share.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::passes {

/// The terminators that pass values to `target`.
llvm::SmallVector<mlir::Operation *> getExits(mlir::Operation *target);
/// Whether control can leave `op` other than by reaching its end.
bool mayEscape(mlir::Operation *op);
bool isDefinedOutside(mlir::Value value, mlir::Operation *op);

/// The values that an `if`, `for` or `loop` carries from one iteration to the next.
mlir::MutableOperandRange getInits(mlir::Operation *op);
mlir::Block::BlockArgListType getCarries(mlir::Operation *op);
/// Replaces `op` by one that lacks the `dropped` results, which are unused, and has `added` ones.
mlir::Operation *changeResults(mlir::Operation *op, const llvm::BitVector &dropped,
                               mlir::TypeRange added);

bool isIntegerScalar(mlir::Value value);

/// Removes a mark, and tells whether the op had it.
bool takeMark(mlir::Operation *op, llvm::StringRef mark);

mlir::Value skipAssumptions(mlir::Value value);

/// Whether an index is a loop's counter plus or minus something that the loop does not change.
/// It then differs on each iteration, even if it wraps.
bool followsCounter(mlir::Value index, ct::ForOp loop);

/// A `select`, or a result of an `if`.
struct Choice {
  static std::optional<Choice> match(mlir::Value value);

  mlir::Value test;
  std::array<mlir::Value, 2> values; // if it holds, and if not
};

/// The `x` of `!x`, or null.
mlir::Value matchNot(mlir::Value condition);

/// The integers of a tile as a sum, which wraps to them, of multiples of scalars and a part that
/// varies with the position between two constants.
struct Spread {
  /// None if the tile is made in some other way. A scalar is always at least its own one term.
  static std::optional<Spread> match(mlir::Value value);

  llvm::SmallVector<std::pair<mlir::Value, int64_t>, 4> terms;
  int64_t low = 0, high = 0;
};

/// The op that made the tensor under any view.
ct::MakeTensorViewOp getTensor(mlir::Value view);
/// The pointer from which a view's address is derived.
mlir::Value getRoot(mlir::Value view);

/// One axis of a partition or strided view. It has `ceil(extent / step)` tiles.
struct Axis {
  int64_t tile;
  int64_t step;
  int64_t staticExtent;
  mlir::Value extent; // null if it is static
};
/// Empty for a gather-scatter view.
llvm::SmallVector<Axis> getAxes(mlir::Value view);

/// A load from a view, or a store or an atomic reduction to one.
struct Access {
  static std::optional<Access> match(mlir::Operation *op);

  mlir::Value view;
  mlir::ValueRange index;
};

} // namespace tilec::passes
