// The language's name and the size of each `tilec_type`.
#pragma once

#include "runtime/tilec.h"

namespace tilec::runtime {

struct ElementType {
  tilec_type type;
  const char *name;
  int64_t bytes;
};

inline constexpr ElementType elementTypes[] = {
    {TILEC_BOOL, "bool", 1},
    {TILEC_I8, "i8", 1},
    {TILEC_I16, "i16", 2},
    {TILEC_I32, "i32", 4},
    {TILEC_I64, "i64", 8},
    {TILEC_U8, "u8", 1},
    {TILEC_U16, "u16", 2},
    {TILEC_U32, "u32", 4},
    {TILEC_U64, "u64", 8},
    {TILEC_F16, "f16", 2},
    {TILEC_BF16, "bf16", 2},
    {TILEC_F32, "f32", 4},
    {TILEC_F64, "f64", 8},
    {TILEC_TF32, "tf32", 4},
    {TILEC_F8E4M3FN, "f8e4m3fn", 1},
    {TILEC_F8E5M2, "f8e5m2", 1},
    {TILEC_F8E8M0FNU, "f8e8m0fnu", 1},
    {TILEC_F8E5M3FNU, "f8e5m3fnu", 1},
    {TILEC_F4E2M1FNX2, "f4e2m1fnx2", 1},
};

/// Null if `type` is not a `tilec_type`.
constexpr const ElementType *findElementType(int64_t type) {
  constexpr int64_t count = sizeof elementTypes / sizeof *elementTypes;
  return type >= 1 && type <= count ? &elementTypes[type - 1] : nullptr;
}

} // namespace tilec::runtime
