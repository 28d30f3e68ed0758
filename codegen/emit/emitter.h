// The state of emitting one entry, shared by this folder's files. Others use emit.h.
#pragma once

#include "codegen/emit/emit.h"

namespace tilec::emit {

using sema::Term;
using sema::ValueRef;
using Values = SmallVector<mlir::Value, 4>;

class Emitter {
public:
  Emitter(ct::ModuleOp module, sema::Program &program, const sema::Instance &instance,
          const sema::Kernel &kernel);
  ct::EntryOp run(const abi::Instance &interface, const abi::Variant &variant);

private:
  /// What the IR's type for a tensor does not give back in the language's terms.
  struct TensorParts {
    mlir::Value base;
    Values extents; // `i32`
    Values strides;
  };

  // emit.cpp
  mlir::Location locate(const sema::Location *place);
  mlir::Type elementType(Scalar scalar);
  ct::TileType type(Term term);
  /// The element type of a scalar or a tile.
  static Scalar scalarOf(Term type) {
    return (type->is(sema::TermKind::Adt) ? type->args[0] : type)->scalar();
  }
  mlir::TypedAttr attribute(Constant constant);
  mlir::Value splat(Constant constant, ct::TileType type);
  mlir::Value value(ValueRef leaf);
  /// The leaves of each, in order.
  Values values(ArrayRef<ValueRef> trees);
  void define(ArrayRef<ValueRef> trees, mlir::ValueRange leaves);
  SmallVector<mlir::Type> types(ArrayRef<ValueRef> leaves);
  ct::OptimizationHintsAttr entryHints();
  mlir::Value assumeFacts(mlir::Value slot, unsigned index, ArrayRef<abi::Condition> conditions);

  void emitAll(const sema::Region &region);
  template <class Terminator>
  void emitRegion(const sema::Region &region, mlir::Block *block);
  Values countedFor(const sema::Op &op, ArrayRef<mlir::Value> operands);
  Values exitingFor(const sema::Op &op);
  Values emit(const sema::Op &op);
  mlir::Value print(ArrayRef<sema::FormatPiece> pieces, ArrayRef<ValueRef> operands,
                    mlir::Value token);
  template <class Op, class... Arguments>
  Op create(Arguments &&...arguments) {
    return Op::create(builder, location, std::forward<Arguments>(arguments)...);
  }

  // operators.cpp
  mlir::Value integer(mlir::Value like, int64_t number) {
    return ct::createInteger(builder, location, like.getType(), number);
  }
  mlir::Value stretch(mlir::Value tile, ArrayRef<int64_t> shape);
  mlir::Value reshape(mlir::Value tile, ArrayRef<int64_t> shape);
  mlir::Value unary(UnaryOp op, mlir::Value operand, Scalar scalar);
  mlir::Value binary(const sema::Op &op);
  mlir::Value compare(BinaryOp op, mlir::Value left, mlir::Value right, Scalar scalar);
  mlir::Value divide(mlir::Value left, mlir::Value right, Scalar scalar, ct::RoundingMode rounding);
  mlir::Value keepStickyBit(mlir::Value wide, Scalar scalar);
  mlir::Value convert(mlir::Value operand, Scalar from, Scalar to);
  mlir::Value convert(const sema::Op &op);
  mlir::Value reinterpret(mlir::Value operand, Scalar from, Scalar to);
  static ct::Signedness signedness(Scalar scalar) {
    return isSigned(scalar) ? ct::Signedness::Signed : ct::Signedness::Unsigned;
  }

  // builtins.cpp
  Values builtin(const sema::Op &op);
  mlir::Value arithmetic(const sema::Op &op);
  mlir::Value highProduct(mlir::Value left, mlir::Value right, Scalar scalar);
  mlir::Value product(const sema::Op &op);
  mlir::Value roundedConversion(const sema::Op &op);
  /// The dialect's name for a marker of the library.
  static std::string spelling(ValueRef marker);
  template <class Enum>
  static Enum marker(ValueRef operand) {
    return ct::symbolizeEnum<Enum>(spelling(operand)).value();
  }
  static bool isEnabled(ValueRef operand) { return operand->type->decl->name == "Enabled"; }
  /// What is in a `Some`, or null.
  static ValueRef contents(ValueRef option) {
    return option->parts[0]->bits ? option->parts[2]->parts[0] : nullptr;
  }
  mlir::Value optional(ValueRef option) {
    return contents(option) ? value(contents(option)) : nullptr;
  }

  // foreign.cpp
  Values foreignCall(const sema::Op &op);

  // combiners.cpp
  Values combine(const sema::Op &op);
  Values applyToTiles(mlir::Block &block, mlir::IRMapping &tiles, ArrayRef<int64_t> shape);
  Values combineInOrder(Values tiles, size_t axis, mlir::Block &body, bool isScan, bool isReversed);

  // host_calls.cpp
  Values hostCall(const sema::Op &op);

  // views.cpp
  Values viewBuiltin(const sema::Op &op);
  /// `slots` are the address, the extents and the strides.
  mlir::Value tensorView(ArrayRef<mlir::Value> slots);
  mlir::Value globalCells(ValueRef global);
  mlir::Value makeView(const sema::Op &op);
  Values viewAccess(const sema::Op &op);

  // pointers.cpp
  Values pointerBuiltin(const sema::Op &op);
  mlir::Value assumption(const sema::Op &op);
  ct::OptimizationHintsAttr accessHints(int64_t latency, bool allowsTma);
  ct::MemoryScopeAttr scopeOf(ValueRef ordering, ValueRef optionalScope);

  sema::Program &program;
  const sema::Instance &instance;
  const sema::Kernel &kernel;
  mlir::OpBuilder builder;
  mlir::Location location;
  std::vector<mlir::Value> runtimeValues;
  llvm::DenseMap<const sema::Location *, mlir::LocationAttr> locations;
  llvm::DenseMap<mlir::Value, TensorParts> tensors;
  llvm::StringMap<mlir::Value> globals;
  ct::EntryOp entry;
  int64_t prefetch = 0; // of the innermost loop that gives one
  /// Set by the raw operations whose rules sema leaves to the dialect's verifier.
  bool needsVerifier = false;
};

} // namespace tilec::emit
