// Element types, shared by the type checker, the emitter and the host interface.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tilec {

enum class Scalar : uint8_t {
#define SCALAR(name, spelling, kind, bits) name,
#include "sema/scalars.def"
};

/// A `StorageFloat` can be converted, stored and given to `mma`, but has no arithmetic.
/// A `Packed` type has none either, and converts as an integer of its width.
enum class ScalarClass : uint8_t { Bool, Signed, Unsigned, Float, StorageFloat, Packed };

struct ScalarInfo {
  Scalar scalar;
  std::string_view spelling;
  ScalarClass kind;
  unsigned bits; // in memory
};

inline constexpr ScalarInfo scalarTable[] = {
#define SCALAR(name, spelling, kind, bits) {Scalar::name, spelling, ScalarClass::kind, bits},
#include "sema/scalars.def"
};

constexpr const ScalarInfo &info(Scalar scalar) { return scalarTable[static_cast<int>(scalar)]; }
constexpr bool isSigned(Scalar scalar) {
  return info(scalar).kind == ScalarClass::Signed || scalar == Scalar::I4;
}
constexpr bool isInteger(Scalar scalar) {
  return info(scalar).kind == ScalarClass::Signed || info(scalar).kind == ScalarClass::Unsigned;
}
constexpr bool isFloat(Scalar scalar) {
  return info(scalar).kind == ScalarClass::Float || info(scalar).kind == ScalarClass::StorageFloat;
}

/// The unsigned formats of block scales, whose values only the kernel computes.
constexpr bool isScale(Scalar scalar) {
  return scalar == Scalar::F8E8M0FNU || scalar == Scalar::F8E5M3FNU;
}

constexpr std::optional<Scalar> scalarNamed(std::string_view spelling) {
  for (const ScalarInfo &row : scalarTable)
    if (row.spelling == spelling)
      return row.scalar;
  return std::nullopt;
}

} // namespace tilec
