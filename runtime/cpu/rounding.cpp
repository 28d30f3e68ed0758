// Arithmetic that rounds in a given direction, or more closely than libm does.
#include "runtime/cpu/kernel.h"

#include <cfenv>
#include <cmath>

namespace tilec::runtime {

static double compute(RoundedOperation operation, double a, double b, double c) {
  switch (operation) {
  case RoundedOperation::Add:
    return a + b;
  case RoundedOperation::Subtract:
    return a - b;
  case RoundedOperation::Multiply:
    return a * b;
  case RoundedOperation::Divide:
    return a / b;
  case RoundedOperation::SquareRoot:
    return std::sqrt(a);
  case RoundedOperation::Fma:
    return std::fma(a, b, c);
  }
  __builtin_unreachable();
}

double tilec_rt_cpu_round(int32_t operation, int32_t direction, double a, double b, double c) {
  constexpr int modes[] = {FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  // Being volatile, these keep the arithmetic between the two changes of mode.
  const volatile double operands[] = {a, b, c};
  const int previous = fegetround();
  fesetround(modes[direction]);
  const volatile double result =
      compute(static_cast<RoundedOperation>(operation), operands[0], operands[1], operands[2]);
  fesetround(previous);
  return result;
}

double tilec_rt_cpu_tanh(double x) { return static_cast<double>(tanhl(x)); }

} // namespace tilec::runtime
