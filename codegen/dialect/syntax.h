// The custom directives of the assembly formats. The text is the one that tileirdisasm prints.
#pragma once

#include "codegen/dialect/dialect.h"

namespace tilec::ct {

using Operand = mlir::OpAsmParser::UnresolvedOperand;
using TypeList = llvm::SmallVectorImpl<mlir::Type>;

/// Types without the dialect's prefix.
mlir::ParseResult parseShort(mlir::AsmParser &parser, mlir::Type &type);
mlir::ParseResult parseShort(mlir::AsmParser &parser, TypeList &types);
void printShort(mlir::AsmPrinter &printer, mlir::Type type);
void printShort(mlir::AsmPrinter &printer, mlir::Operation *, mlir::TypeRange types);

/// `div_by<16>`
mlir::ParseResult parsePredicate(mlir::AsmParser &parser, mlir::Attribute &predicate);
void printPredicate(mlir::AsmPrinter &printer, mlir::Operation *, mlir::Attribute predicate);

/// `<i32: [1, 2]> : tile<2xi32>`
mlir::ParseResult parseElements(mlir::AsmParser &parser, mlir::DenseElementsAttr &elements);
void printElements(mlir::AsmPrinter &printer, mlir::Operation *, mlir::DenseElementsAttr elements);

/// A comma before each type, or one type for all the indices; then `, token` if asked for.
mlir::ParseResult parseIndexTypes(mlir::AsmParser &parser, llvm::ArrayRef<Operand> index,
                                  TypeList &types, std::optional<Operand> token = {});
void printIndexTypes(mlir::AsmPrinter &printer, mlir::Operation *op, mlir::ValueRange,
                     mlir::TypeRange types, mlir::Value token = {});

/// One type that stands for a result on each axis of the view.
mlir::ParseResult parsePerAxis(mlir::AsmParser &parser, mlir::Type view, TypeList &types);
void printPerAxis(mlir::AsmPrinter &printer, mlir::Operation *op, mlir::Type,
                  mlir::TypeRange types);

/// No text: a type that repeats another.
inline mlir::ParseResult parseSameAs(mlir::AsmParser &, mlir::Type model, mlir::Type &type) {
  type = model;
  return mlir::success();
}
inline void printSameAs(mlir::AsmPrinter &, mlir::Operation *, mlir::Type, mlir::Type) {}

/// A region in which a bare `yield` is left out.
mlir::ParseResult parseBranch(mlir::OpAsmParser &parser, mlir::Region &region);
void printBranch(mlir::OpAsmPrinter &printer, mlir::Operation *, mlir::Region &region);

/// A region after its list of arguments.
mlir::ParseResult parseCombiner(mlir::OpAsmParser &parser, mlir::Region &region);
void printCombiner(mlir::OpAsmPrinter &printer, mlir::Operation *, mlir::Region &region);

} // namespace tilec::ct
