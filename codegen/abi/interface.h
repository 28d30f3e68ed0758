// What the host must know to launch an instance. The emitter and the passes fill it in; the
// launcher, the header and the JSON file are made from it alone.
#pragma once

#include "sema/scalar.h"

#include "mlir/IR/AffineExpr.h"
#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <variant>
#include <vector>

namespace tilec::abi {

inline constexpr int64_t dynamicExtent = -1;

struct SourcePosition {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
};

/// A parameter as the source declares it.
struct Parameter {
  enum class Kind : uint8_t { Scalar, Pointer, Tensor };

  std::string name;
  Kind kind = Kind::Scalar;
  Scalar element = Scalar::I32;
  bool isMutable = false;
  /// A shared tensor's extents, or `dynamicExtent`; for a mutable tensor, one block's piece.
  std::vector<int64_t> shape;
  SourcePosition position;
};

/// One argument of the device function. Every variant has the same slots: a scalar or a pointer
/// takes one; a tensor takes its address, its extents (`i32`), then its strides in elements.
struct Slot {
  enum class Kind : uint8_t { Value, Address, Extent, Stride };

  Kind kind;
  unsigned parameter;
  unsigned axis = 0;
};

std::vector<Slot> flatten(llvm::ArrayRef<Parameter> parameters);

/// A test on a launch. In both sides, symbol `i` is the value of slot `i` (an address, an extent,
/// a stride or an integer of at most 32 bits) and dimension `i` is the grid's size along axis `i`.
/// Neither side can overflow 64 bits, and every divisor is a positive constant.
struct Condition {
  enum class Relation : uint8_t { Equal, AtMost, MultipleOf };

  mlir::AffineExpr left;
  Relation relation;
  mlir::AffineExpr right;
  /// Why a launch needs it, as a noun phrase: "a precondition", "an access to `a`".
  std::string reason;
  SourcePosition position;
};

/// One compiled form of an instance, right for every launch that meets its facts.
struct Variant {
  std::string symbol;
  unsigned strideBits = 64; // 32 or 64; the facts of a 32-bit variant bound its strides
  std::vector<Condition> facts;
};

/// An element type, a boolean or an integer. Array generics are flattened.
using GenericArgument = std::variant<Scalar, bool, int64_t>;

struct Generic {
  std::string name; // `S_0`, `S_1` for the array `S`
  GenericArgument value;
};

struct Instance {
  std::string name;  // as exported: `gemm_bf16_128_256_64`
  std::string entry; // the source function: `gemm`
  std::string doc;   // its doc comment, without the slashes
  SourcePosition position;
  std::vector<Generic> generics;
  std::vector<Parameter> parameters;
  /// Three expressions over symbols, or none if the caller passes the grid.
  std::vector<mlir::AffineExpr> grid;

  /// It may start before the kernel ahead of it in the stream has ended.
  bool isDependent = false;
  /// A host function or a test has no variants. Its body is CPU code, with its name in ASCII.
  enum class Role : uint8_t { Kernel, Host, Test } role = Role::Kernel;
  /// The instances that such a body launches, by their number in it.
  std::vector<std::string> callees;
  /// What the source declares (static extents, preconditions, outputs that agree on the grid).
  /// Every variant assumes these, and the launcher refuses a launch that breaks one.
  std::vector<Condition> requirements;
  /// Bounds checks that every run would make. The launcher refuses a launch that fails one;
  /// the plain variant keeps them in the kernel too, because a bare cubin has no launcher.
  std::vector<Condition> boundsChecks;
  /// Fastest first. The last is the plain one: its symbol is `name` in ASCII, and it has no facts.
  std::vector<Variant> variants;
};

} // namespace tilec::abi
