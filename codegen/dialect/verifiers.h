// The rules that ops name in their `verifier` field.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::ct {

mlir::LogicalResult verifyDivision(DivIOp op);
mlir::LogicalResult verifyFloatModes(mlir::Operation *op);
mlir::LogicalResult verifyMma(mlir::Operation *op);
mlir::LogicalResult verifyConversion(mlir::Operation *op);
mlir::LogicalResult verifyShapes(mlir::Operation *op);
mlir::LogicalResult verifyCombiner(mlir::Operation *op);
mlir::LogicalResult verifyPointerAccess(mlir::Operation *op);
mlir::LogicalResult verifyView(MakeTensorViewOp op);
mlir::LogicalResult verifyViewShape(mlir::Operation *op);
mlir::LogicalResult verifyViewAccess(mlir::Operation *op);
mlir::LogicalResult verifyControl(mlir::Operation *op);
mlir::LogicalResult verifyExit(mlir::Operation *op);
mlir::LogicalResult verifyEntry(EntryOp op);
mlir::LogicalResult verifyAssumption(AssumeOp op);

} // namespace tilec::ct
