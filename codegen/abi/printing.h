// Slots, conditions and parameters in the user's terms.
#pragma once

#include "codegen/abi/interface.h"

namespace tilec::abi {

/// ASCII letters, digits and underscores: `my-café` becomes `my_cafu00e9`.
std::string spellInAscii(llvm::StringRef name);

/// `gemm.tile:12:5`
std::string toString(const SourcePosition &position);

/// `bf16`, `true`, `128`
std::string toString(const GenericArgument &argument);

/// `alpha`, `a.address`, `a.shape[1]`, `a.strides[0]`
std::string slotName(const Instance &instance, const Slot &slot);

/// `ceil(c.shape[0] / 128)`. Division and remainder round down unless it says otherwise.
std::string toString(const Instance &instance, mlir::AffineExpr expression);

/// A term `floor(x / waiverDivisor) * weight` on the left of an `AtMost` is zero unless `x` is
/// negative, and then makes the condition hold. That is how a condition says "or `x < 0`".
inline constexpr int64_t waiverDivisor = int64_t(1) << 62;

/// `a.shape[1] == b.shape[0]`, `grid.x <= rows || n < 1`
std::string toString(const Instance &instance, const Condition &condition);

} // namespace tilec::abi
