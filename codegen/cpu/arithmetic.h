// What ops compute from single elements, or from vectors of them.
#pragma once

#include "codegen/dialect/dialect.h"
#include "runtime/cpu/kernel.h"

#include "llvm/IR/IRBuilder.h"

namespace tilec::cpu {

/// One for a scalar.
unsigned getLaneCount(llvm::Value *value);

/// Whether each element of the result depends only on the operands' elements in the same place.
bool isElementwise(mlir::Operation *op);

/// In a register, `f32` and `f64` are themselves, other floats are their bits, and a pointer is
/// an `i64`. Each function takes scalars, or vectors of one length.
class Arithmetic : public llvm::IRBuilder<> {
public:
  Arithmetic(llvm::LLVMContext &context, bool hasHalfConversions)
      : IRBuilder(context), hasHalfConversions(hasHalfConversions) {}

  llvm::Value *compute(mlir::Operation *op, llvm::ArrayRef<llvm::Value *> operands);

  // formats.cpp

  llvm::Type *getRegisterType(mlir::Type element);
  llvm::Constant *getConstant(mlir::Attribute number);
  /// The exact value of a float: an `f64` for itself, and an `f32` for any other.
  llvm::Value *decode(llvm::Value *bits, mlir::Type element);
  /// Rounds an `f32` or an `f64`, once.
  llvm::Value *encode(llvm::Value *value, mlir::Type element,
                      ct::RoundingMode mode = ct::RoundingMode::NEAREST_EVEN);

  /// `element`, in as many lanes as `value` has.
  static llvm::Type *like(llvm::Value *value, llvm::Type *element) {
    return value->getType()->getWithNewType(element);
  }
  static llvm::Constant *integer(llvm::Value *typed, uint64_t value) {
    return llvm::ConstantInt::get(typed->getType(), value, false, /*ImplicitTrunc=*/true);
  }
  static llvm::Constant *real(llvm::Value *typed, double value) {
    return llvm::ConstantFP::get(typed->getType(), value);
  }
  /// A vector stays as it is.
  llvm::Value *spread(llvm::Value *value, unsigned lanes);
  llvm::Value *multiplyAdd(llvm::Value *a, llvm::Value *b, llvm::Value *c);
  llvm::Value *toBits(llvm::Value *value);
  llvm::Value *toDouble(llvm::Value *value) {
    return CreateFPExt(value, like(value, getDoubleTy()));
  }
  llvm::Value *call(llvm::StringRef name, llvm::Type *result,
                    llvm::ArrayRef<llvm::Value *> arguments);

private:
  using Operands = llvm::ArrayRef<llvm::Value *>;
  struct Format;

  // arithmetic.cpp
  llvm::Value *computeInteger(mlir::Operation *op, llvm::Value *a, llvm::Value *b);
  llvm::Value *divide(mlir::Operation *op, llvm::Value *a, llvm::Value *b, bool isSigned);
  llvm::Value *convert(mlir::Operation *op, llvm::Value *source);
  llvm::Value *convertInteger(ct::IToFOp op, llvm::Value *source);
  llvm::Value *computeFloat(mlir::Operation *op, Operands operands);
  llvm::Value *roundToNearest(runtime::RoundedOperation operation, Operands x, bool isNarrow);
  llvm::Value *roundTowards(runtime::RoundedOperation operation, Operands x, ct::RoundingMode mode);
  llvm::Value *flush(llvm::Value *value);

  // formats.cpp
  static Format getFormat(mlir::Type element);
  llvm::Value *roundMagnitude(llvm::Value *magnitude, llvm::Value *roundsUp, const Format &from,
                              const Format &to, ct::RoundingMode mode);
  llvm::Value *encodeAnyFormat(llvm::Value *value, const Format &to, ct::RoundingMode mode);

  // math.cpp
  llvm::Value *computeFunction(mlir::Operation *op, Operands x);
  /// Calls a function that gives a `double` once for each lane. Floats are passed as `double`s.
  llvm::Value *callEachLane(llvm::StringRef name, Operands arguments);
  llvm::Value *polynomial(llvm::Value *x, llvm::ArrayRef<double> coefficients);
  llvm::Value *exponential(llvm::Value *x, bool isBinary);
  llvm::Value *logarithm(llvm::Value *x, bool isBinary);
  llvm::Value *hyperbolicTangent(llvm::Value *x);

  bool hasHalfConversions;
};

} // namespace tilec::cpu
