// The `cuda_tile` dialect: every attribute, type and op, and a few questions about them.
#pragma once

#include "codegen/dialect/wire.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

#include "codegen/dialect/dialect-decls.inc"
#include "codegen/dialect/enum-decls.inc"
#include "codegen/dialect/op-interface-decls.inc"
#define GET_ATTRDEF_CLASSES
#include "codegen/dialect/attrdef-decls.inc"
#define GET_TYPEDEF_CLASSES
#include "codegen/dialect/typedef-decls.inc"

namespace tilec::ct {

bool isFloat(mlir::Type element);
bool isNumber(mlir::Type element);
unsigned getBitWidth(mlir::Type number);

// Each of these gives null for a type of the wrong kind.

/// The tile of `i1` with a tile's shape.
TileType getMaskType(mlir::Type tile);
/// What a load through a tile of pointers gives.
TileType getPointeeTile(mlir::Type pointers);
/// What a load through a partition, strided or gather-scatter view gives.
TileType getViewTile(mlir::Type view);
/// The tensor under any view.
TensorViewType getTensorView(mlir::Type view);

/// A tile of integers, each `value` cut to the element's width.
mlir::Value createInteger(mlir::OpBuilder &builder, mlir::Location location, mlir::Type tile,
                          int64_t value);
/// The one value of a constant whose elements are all the same integer.
std::optional<llvm::APInt> matchInteger(mlir::Value value);

/// The op to which a terminator passes its operands: an `if`, a combiner, a loop or the entry.
/// Null if it stands where it may not.
mlir::Operation *getExitTarget(mlir::Operation *terminator);

} // namespace tilec::ct

#define GET_OP_CLASSES
#include "codegen/dialect/op-decls.inc"
