// The types that every library built by tilec shares: plain C, and typed C++17 over it.
// Each library has a copy of this file beside its own header, hence the include guard.
#ifndef TILEC_H
#define TILEC_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// How a call ended. After a failure nothing has run, unless it is one that stops a block.
typedef enum tilec_status {
  TILEC_OK = 0,
  TILEC_NULL_ARGUMENT = 1,
  TILEC_WRONG_TYPE = 2,
  TILEC_WRONG_RANK = 3,
  TILEC_MISALIGNED = 4,
  TILEC_BAD_EXTENT = 5,          ///< negative, or 2^31 or more
  TILEC_BAD_STRIDE = 6,          ///< negative, or reaching past the address space
  TILEC_OVERLAP = 7,             ///< a mutable tensor overlaps itself or another argument
  TILEC_FAILED_PRECONDITION = 8, ///< the arguments break what the kernel's source declares
  TILEC_OUT_OF_BOUNDS = 9,       ///< the kernel would reach outside a tensor
  TILEC_BAD_GRID = 10,
  TILEC_WRONG_DEVICE = 11, ///< the stream's GPU cannot reach a tensor
  TILEC_NO_DRIVER = 32,    ///< NVIDIA's driver is absent or too old
  TILEC_NO_GPU = 33,
  TILEC_NO_CODE_FOR_GPU = 34,    ///< the library was built for other architectures
  TILEC_NO_DRIVER_COMPILER = 35, ///< the driver lacks its own compiler library
  TILEC_DRIVER_ERROR = 36,
  TILEC_NO_CODE_FOR_CPU = 47, ///< the library was built without `cpu`
  TILEC_UNSUPPORTED_CPU = 48, ///< the processor lacks instructions that the kernel uses
  TILEC_OUT_OF_MEMORY = 49,
  TILEC_FAILED_CHECK = 50,     ///< on the CPU, an assertion stopped a block
  TILEC_SANITIZER_FINDING = 51 ///< on the CPU, the sanitizer stopped a block
} tilec_status;

/// What the calling thread's latest failed call had wrong. The next failure overwrites the text.
__attribute__((visibility("default"))) const char *tilec_last_error(void);

/// Element types. The language's `usize` is `TILEC_U64`.
typedef enum tilec_type {
  TILEC_BOOL = 1,
  TILEC_I8,
  TILEC_I16,
  TILEC_I32,
  TILEC_I64,
  TILEC_U8,
  TILEC_U16,
  TILEC_U32,
  TILEC_U64,
  TILEC_F16,
  TILEC_BF16,
  TILEC_F32,
  TILEC_F64,
  TILEC_TF32,
  TILEC_F8E4M3FN,
  TILEC_F8E5M2,
  TILEC_F8E8M0FNU,
  TILEC_F8E5M3FNU,
  TILEC_F4E2M1FNX2
} tilec_type;

// The floats that C lacks, as their bits.
// clang-format off
typedef struct tilec_f16 { uint16_t bits; } tilec_f16;
typedef struct tilec_bf16 { uint16_t bits; } tilec_bf16;
typedef struct tilec_tf32 { uint32_t bits; } tilec_tf32;
typedef struct tilec_f8e4m3fn { uint8_t bits; } tilec_f8e4m3fn;
typedef struct tilec_f8e5m2 { uint8_t bits; } tilec_f8e5m2;
typedef struct tilec_f8e8m0fnu { uint8_t bits; } tilec_f8e8m0fnu;
typedef struct tilec_f8e5m3fnu { uint8_t bits; } tilec_f8e5m3fnu;
typedef struct tilec_f4e2m1fnx2 { uint8_t bits; } tilec_f4e2m1fnx2; // the first in the low half
// clang-format on

/// A view of the memory of the GPU or the CPU. The view itself and its two arrays are read only
/// during the call.
typedef struct tilec_tensor {
  const void *data;
  int32_t type; ///< a `tilec_type`
  int32_t rank;
  const int64_t *extents;
  const int64_t *strides; ///< in elements; null means dense, with the last axis contiguous
} tilec_tensor;

/// The number of tile blocks along each axis.
typedef struct tilec_grid {
  int64_t x, y, z;
} tilec_grid;

/// The same type as `cudaStream_t` and `CUstream`. Null is the legacy default stream.
typedef struct CUstream_st *tilec_stream;

/// In place of a stream: runs the kernel on the CPU, on host memory, and waits for it.
#ifdef __cplusplus
#define TILEC_CPU (reinterpret_cast<tilec_stream>(UINTPTR_MAX))
#else
#define TILEC_CPU ((tilec_stream)UINTPTR_MAX)
#endif

#ifdef __cplusplus
} // extern "C"

#include <array>
#include <cstring>
#include <optional>
#include <string>
#include <type_traits>

namespace tilec {

using Stream = tilec_stream;

// Declared apart, so that the compiler itself can have a namespace of the same name.
namespace streams {
/// In place of a stream: runs the kernel on the CPU, on host memory, and waits for it.
inline tilec_stream const cpu = TILEC_CPU; // NOLINT(performance-no-int-to-ptr)
} // namespace streams
using namespace streams;

/// How a launch ended; true if it succeeded. It keeps its own copy of the message.
class [[nodiscard]] Status {
public:
  Status(tilec_status code = TILEC_OK) : value(code) {
    if (code != TILEC_OK)
      text = tilec_last_error();
  }

  bool ok() const { return value == TILEC_OK; }
  explicit operator bool() const { return ok(); }
  tilec_status code() const { return value; }
  const char *message() const { return ok() ? "success" : text.c_str(); }

private:
  tilec_status value;
  std::string text;
};

namespace detail {

template <typename To, typename From>
To bitCast(From from) {
  To to;
  std::memcpy(static_cast<void *>(&to), &from, sizeof(To));
  return to;
}

enum class Overflow { ToInfinity, Saturate, SaturateWithNoInfinity };

/// A binary float narrower than `float`, held in the high bits of `Storage::bits`.
template <typename Storage, int exponentBits, int fractionBits, Overflow overflow>
class SmallFloat : public Storage {
public:
  SmallFloat() = default;
  /// Rounds to the nearest value, ties to even.
  SmallFloat(double value) : Storage{static_cast<Bits>(encode(value) << unusedBits)} {}

  operator float() const {
    const uint32_t pattern = static_cast<uint32_t>(this->bits) >> unusedBits;
    const float magnitude = decode(pattern & (signBit - 1));
    return pattern & signBit ? -magnitude : magnitude;
  }

private:
  using Bits = decltype(Storage::bits);
  static constexpr int unusedBits = 8 * sizeof(Bits) - 1 - exponentBits - fractionBits;
  static constexpr int bias = (1 << (exponentBits - 1)) - 1;
  static constexpr uint32_t signBit = 1U << (exponentBits + fractionBits);
  static constexpr uint32_t leadingOne = 1U << fractionBits;
  static constexpr bool hasInfinity = overflow != Overflow::SaturateWithNoInfinity;
  static constexpr uint32_t largest = signBit - (hasInfinity ? leadingOne : 1) - 1;

  static uint32_t encode(double value) {
    constexpr uint64_t one = 1;
    const auto wide = bitCast<uint64_t>(value);
    const uint32_t sign = wide >> 63 ? signBit : 0;
    if (wide << 1 > uint64_t{0x7ff} << 53)
      return sign | (signBit - 1); // NaN
    const int exponent = static_cast<int>(wide >> 52 & 0x7ff) - 1023 + bias;
    const int dropped = 52 - fractionBits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 53)
      return sign;
    const uint64_t significand = (wide & ((one << 52) - 1)) | one << 52;
    const uint64_t half = (one << (dropped - 1)) - 1 + (significand >> dropped & 1);
    // The leading one, and any carry out of the rounding, add to the exponent.
    const uint64_t magnitude = (significand + half) >> dropped;
    const uint64_t rounded =
        magnitude + static_cast<uint64_t>(exponent < 1 ? 0 : exponent - 1) * leadingOne;
    if (rounded > largest)
      return sign | (overflow == Overflow::ToInfinity ? largest + 1 : largest);
    return sign | static_cast<uint32_t>(rounded);
  }

  static float decode(uint32_t magnitude) {
    if (magnitude > largest)
      return bitCast<float>(hasInfinity && magnitude == largest + 1 ? 0x7f800000U : 0x7fc00000U);
    const int exponent = static_cast<int>(magnitude >> fractionBits);
    const uint32_t significand = magnitude % leadingOne + (exponent ? leadingOne : 0);
    const int scale = (exponent ? exponent : 1) - bias - fractionBits;
    return static_cast<float>(significand *
                              bitCast<double>(static_cast<uint64_t>(scale + 1023) << 52));
  }
};

} // namespace detail

// Storage types: they convert from and to `float`, and have the layout of CUDA's.
struct f16 : detail::SmallFloat<tilec_f16, 5, 10, detail::Overflow::ToInfinity> {
  using SmallFloat::SmallFloat;
};
struct bf16 : detail::SmallFloat<tilec_bf16, 8, 7, detail::Overflow::ToInfinity> {
  using SmallFloat::SmallFloat;
};
struct tf32 : detail::SmallFloat<tilec_tf32, 8, 10, detail::Overflow::ToInfinity> {
  using SmallFloat::SmallFloat;
};
struct f8e4m3fn
    : detail::SmallFloat<tilec_f8e4m3fn, 4, 3, detail::Overflow::SaturateWithNoInfinity> {
  using SmallFloat::SmallFloat;
};
struct f8e5m2 : detail::SmallFloat<tilec_f8e5m2, 5, 2, detail::Overflow::Saturate> {
  using SmallFloat::SmallFloat;
};

// Block scales and pairs of 4-bit floats, which the host handles only as bits.
using f8e8m0fnu = tilec_f8e8m0fnu;
using f8e5m3fnu = tilec_f8e5m3fnu;
using f4e2m1fnx2 = tilec_f4e2m1fnx2;

namespace detail {

constexpr tilec_type typeOf(const bool *) { return TILEC_BOOL; }
constexpr tilec_type typeOf(const int8_t *) { return TILEC_I8; }
constexpr tilec_type typeOf(const int16_t *) { return TILEC_I16; }
constexpr tilec_type typeOf(const int32_t *) { return TILEC_I32; }
constexpr tilec_type typeOf(const int64_t *) { return TILEC_I64; }
constexpr tilec_type typeOf(const uint8_t *) { return TILEC_U8; }
constexpr tilec_type typeOf(const uint16_t *) { return TILEC_U16; }
constexpr tilec_type typeOf(const uint32_t *) { return TILEC_U32; }
constexpr tilec_type typeOf(const uint64_t *) { return TILEC_U64; }
constexpr tilec_type typeOf(const f16 *) { return TILEC_F16; }
constexpr tilec_type typeOf(const bf16 *) { return TILEC_BF16; }
constexpr tilec_type typeOf(const float *) { return TILEC_F32; }
constexpr tilec_type typeOf(const double *) { return TILEC_F64; }
constexpr tilec_type typeOf(const tf32 *) { return TILEC_TF32; }
constexpr tilec_type typeOf(const f8e4m3fn *) { return TILEC_F8E4M3FN; }
constexpr tilec_type typeOf(const f8e5m2 *) { return TILEC_F8E5M2; }
constexpr tilec_type typeOf(const f8e8m0fnu *) { return TILEC_F8E8M0FNU; }
constexpr tilec_type typeOf(const f8e5m3fnu *) { return TILEC_F8E5M3FNU; }
constexpr tilec_type typeOf(const f4e2m1fnx2 *) { return TILEC_F4E2M1FNX2; }

/// The `tilec_type` for a `DLDataType`, or zero if there is none.
template <typename DLDataType>
constexpr int32_t typeOfDLPack(DLDataType type) {
  constexpr struct {
    tilec_type type;
    int code, bits;
  } known[] = {{TILEC_F32, 2, 32},       {TILEC_BF16, 4, 16},      {TILEC_F16, 2, 16},
               {TILEC_F64, 2, 64},       {TILEC_I8, 0, 8},         {TILEC_I16, 0, 16},
               {TILEC_I32, 0, 32},       {TILEC_I64, 0, 64},       {TILEC_U8, 1, 8},
               {TILEC_U16, 1, 16},       {TILEC_U32, 1, 32},       {TILEC_U64, 1, 64},
               {TILEC_BOOL, 6, 8},       {TILEC_F8E4M3FN, 10, 8},  {TILEC_F8E5M2, 12, 8},
               {TILEC_F8E8M0FNU, 14, 8}, {TILEC_F4E2M1FNX2, 17, 4}};
  for (const auto &row : known)
    if (type.code == row.code && type.bits == row.bits && type.lanes == (row.bits == 4 ? 2 : 1))
      return row.type;
  return 0;
}

/// Any integer, so that braces take a `size_t` as they take an `int`.
struct Integer {
  template <typename T, typename = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>>
  constexpr Integer(T number) : value(static_cast<int64_t>(number)) {}
  int64_t value;
};

/// A temporary that a C function takes by address.
template <typename T>
struct ByAddress {
  T value;
  operator const T *() const { return &value; }
};

} // namespace detail

/// A typed view of memory, which it does not own. A kernel's `&Tensor` takes a view of
/// `const T`; its `&mut Tensor` takes a view of `T`.
///
///     tilec::Tensor dense(pointer, {rows, columns});
///     tilec::Tensor transposed(pointer, {columns, rows}, {1, columns});
template <typename T, size_t rank>
struct Tensor {
  /// Dense, with the last axis contiguous.
  template <size_t n, typename = std::enable_if_t<n == rank>>
  Tensor(T *first, const detail::Integer (&shape)[n]) : data(first) {
    for (size_t axis = 0; axis < rank; ++axis)
      extents[axis] = shape[axis].value;
    makeDense();
  }

  /// Strides count elements.
  template <size_t n, typename = std::enable_if_t<n == rank>>
  Tensor(T *first, const detail::Integer (&shape)[n], const detail::Integer (&steps)[n])
      : Tensor(first, shape) {
    for (size_t axis = 0; axis < rank; ++axis)
      strides[axis] = steps[axis].value;
  }

  /// A single element.
  template <size_t n = rank, typename = std::enable_if_t<n == 0>>
  Tensor(T *element) : data(element) {}

  template <typename Mutable, typename = std::enable_if_t<std::is_same_v<const Mutable, T>>>
  Tensor(const Tensor<Mutable, rank> &view)
      : data(view.data), extents(view.extents), strides(view.strides) {}

  /// A view of a `DLTensor`, or nothing if its element type or rank is another. The caller picks a
  /// stream that suits its device.
  template <typename DLTensor>
  static std::optional<Tensor> fromDLPack(const DLTensor &tensor) {
    Tensor view;
    if (detail::typeOfDLPack(tensor.dtype) != detail::typeOf(view.data) ||
        tensor.ndim != static_cast<int32_t>(rank))
      return std::nullopt;
    void *first = static_cast<char *>(tensor.data) + tensor.byte_offset;
    view.data = static_cast<T *>(first);
    for (size_t axis = rank; axis-- > 0;)
      view.extents[axis] = tensor.shape[axis];
    view.makeDense();
    for (size_t axis = rank; tensor.strides && axis-- > 0;)
      view.strides[axis] = tensor.strides[axis];
    return view;
  }

  /// The view as the C interface takes it, valid to the end of the calling expression.
  detail::ByAddress<tilec_tensor> raw() const {
    return {{data, detail::typeOf(data), rank, extents.data(), strides.data()}};
  }

  T *data;
  std::array<int64_t, rank> extents{};
  std::array<int64_t, rank> strides{};

private:
  Tensor() : data(nullptr) {}

  void makeDense() {
    uint64_t stride = 1;
    for (size_t axis = rank; axis-- > 0;) {
      strides[axis] = static_cast<int64_t>(stride);
      stride *= static_cast<uint64_t>(extents[axis]);
    }
  }
};

template <typename T, size_t rank>
Tensor(T *, const detail::Integer (&)[rank]) -> Tensor<T, rank>;
template <typename T, size_t rank>
Tensor(T *, const detail::Integer (&)[rank], const detail::Integer (&)[rank]) -> Tensor<T, rank>;

/// The number of tile blocks along each axis, for a kernel whose arguments do not fix it.
struct Grid : tilec_grid {
  template <typename T, typename = std::enable_if_t<std::is_convertible_v<T, detail::Integer>>>
  Grid(T alongX, detail::Integer alongY = 1, detail::Integer alongZ = 1)
      : tilec_grid{static_cast<int64_t>(alongX), alongY.value, alongZ.value} {}
};

/// What a generic kernel's name means with arguments that its library was not built for.
template <typename Argument>
struct NotBuilt {
  static_assert(sizeof(Argument *) == 0,
                "this instance of the kernel was not built: ask for it with tilec's -i, with "
                "INSTANCES in tilec_add_library, or with #[instance] in the kernel's source");
  template <typename... Arguments>
  Status operator()(const Arguments &...) const;
};

} // namespace tilec

#endif // __cplusplus
#endif // TILEC_H
