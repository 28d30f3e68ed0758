// Functions of floats. The common ones of `f32` are inline polynomials; libm gives the rest.
#include "codegen/cpu/arithmetic.h"

#include <cmath>
#include <numbers>

namespace tilec::cpu {

using llvm::Value;
using std::numbers::ln2, std::numbers::log2e;

/// The leading bits of ln 2, few enough that a product with an exponent is exact.
static constexpr double ln2High = 0x1.62ep-1;

Value *Arithmetic::callEachLane(llvm::StringRef name, Operands arguments) {
  Value *result = llvm::PoisonValue::get(like(arguments.back(), getDoubleTy()));
  for (unsigned lane : llvm::seq(getLaneCount(result))) {
    auto scalars = llvm::map_to_vector(arguments, [&](Value *argument) {
      if (argument->getType()->isVectorTy())
        argument = CreateExtractElement(argument, lane);
      return argument->getType()->isFloatTy() ? toDouble(argument) : argument;
    });
    Value *scalar = call(name, getDoubleTy(), scalars);
    result = result->getType()->isVectorTy() ? CreateInsertElement(result, scalar, lane) : scalar;
  }
  return result;
}

Value *Arithmetic::polynomial(Value *x, llvm::ArrayRef<double> coefficients) {
  Value *sum = real(x, coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = multiplyAdd(sum, x, real(x, coefficient));
  return sum;
}

/// The start of the series of `exp(x * scale)`.
static llvm::SmallVector<double> getExponentialSeries(unsigned degree, double scale) {
  llvm::SmallVector<double> series{1};
  for (unsigned power = 1; power <= degree; ++power)
    series.push_back(series.back() * scale / power);
  return series;
}

Value *Arithmetic::exponential(Value *x, bool isBinary) {
  // Beyond these limits the result is zero or infinite. NaN passes through.
  Value *low = real(x, isBinary ? -151 : -105), *high = real(x, isBinary ? 129 : 89);
  x = CreateSelect(CreateFCmpOLT(x, low), low, x);
  x = CreateSelect(CreateFCmpOGT(x, high), high, x);
  // Adding this leaves the nearest integer in the low bits.
  Value *shifter = real(x, 0x1.8p23);
  Value *shifted = multiplyAdd(x, real(x, isBinary ? 1 : log2e), shifter);
  Value *whole = CreateFSub(shifted, shifter);
  Value *rest = isBinary ? CreateFSub(x, whole)
                         : multiplyAdd(whole, real(x, ln2High - ln2),
                                       multiplyAdd(whole, real(x, -ln2High), x));
  Value *result = polynomial(rest, getExponentialSeries(7, isBinary ? ln2 : 1));
  // Two factors reach the subnormals and infinity, which one could not.
  Value *power = CreateSub(toBits(shifted), toBits(shifter));
  Value *half = CreateAShr(power, 1);
  for (Value *part : {half, CreateSub(power, half)})
    result = CreateFMul(
        result, CreateBitCast(CreateShl(CreateAdd(part, integer(part, 127)), 23), x->getType()));
  return result;
}

Value *Arithmetic::logarithm(Value *x, bool isBinary) {
  Value *isSubnormal = CreateFCmpOLT(x, real(x, 0x1p-126));
  Value *bits = toBits(CreateSelect(isSubnormal, CreateFMul(x, real(x, 0x1p23)), x));
  // x is (1 + f) * 2^e, with 1 + f between the roots of a half and of two.
  Value *exponent = CreateAShr(CreateSub(bits, toBits(real(x, std::numbers::sqrt2 / 2))), 23);
  Value *f =
      CreateFSub(CreateBitCast(CreateSub(bits, CreateShl(exponent, 23)), x->getType()), real(x, 1));
  Value *e = CreateFSub(CreateSIToFP(exponent, x->getType()),
                        CreateSelect(isSubnormal, real(x, 23), real(x, 0)));
  // log(1 + f) is 2 atanh(s), and 2s is f - sf.
  Value *s = CreateFDiv(f, CreateFAdd(f, real(x, 2)));
  Value *square = CreateFMul(s, s);
  Value *tail = CreateFMul(square, polynomial(square, {2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9}));
  Value *fraction = multiplyAdd(s, CreateFSub(tail, f), f);
  Value *result =
      isBinary ? multiplyAdd(fraction, real(x, log2e), e)
               : multiplyAdd(e, real(x, ln2High), multiplyAdd(e, real(x, ln2 - ln2High), fraction));
  result = CreateSelect(CreateFCmpOEQ(x, real(x, INFINITY)), x, result);
  result = CreateSelect(CreateFCmpOEQ(x, real(x, 0)), real(x, -INFINITY), result);
  return CreateSelect(CreateFCmpULT(x, real(x, 0)), real(x, NAN), result);
}

/// With m = exp(2|x|) - 1, it is m / (m + 2). Working in `f64` leaves one rounding that matters.
Value *Arithmetic::hyperbolicTangent(Value *x) {
  Value *size = CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
  size = toDouble(CreateSelect(CreateFCmpOGT(size, real(x, 10)), real(x, 10), size));
  Value *shifter = real(size, 0x1.8p52 + 1023);
  Value *shifted = multiplyAdd(size, real(size, 2 * log2e), shifter);
  Value *rest = multiplyAdd(CreateFSub(shifted, shifter), real(size, -ln2), CreateFAdd(size, size));
  Value *power = CreateBitCast(CreateShl(toBits(shifted), 52), size->getType());
  const llvm::SmallVector<double> series = getExponentialSeries(8, 1);
  Value *m = multiplyAdd(CreateFMul(rest, polynomial(rest, llvm::ArrayRef(series).drop_front())),
                         power, CreateFSub(power, real(size, 1)));
  return CreateCopySign(CreateFPTrunc(CreateFDiv(m, CreateFAdd(m, real(m, 2))), x->getType()), x);
}

Value *Arithmetic::computeFunction(mlir::Operation *op, Operands x) {
  if (x[0]->getType()->getScalarType()->isFloatTy()) {
    if (isa<ct::ExpOp, ct::Exp2Op>(op))
      return exponential(x[0], isa<ct::Exp2Op>(op));
    if (isa<ct::LogOp, ct::Log2Op>(op))
      return logarithm(x[0], isa<ct::Log2Op>(op));
    if (isa<ct::TanHOp>(op))
      return hyperbolicTangent(x[0]);
  }
  return callEachLane(llvm::TypeSwitch<mlir::Operation *, llvm::StringRef>(op)
                          .Case<ct::FPowFOp, ct::FPowIOp>([](auto) { return "pow"; })
                          .Case([](ct::RemFOp) { return "fmod"; })
                          .Case([](ct::TanHOp) { return "tilec_rt_cpu_tanh"; })
                          .Default(op->getName().stripDialect()),
                      x);
}

} // namespace tilec::cpu
