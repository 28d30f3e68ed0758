// Builds the function that runs one tile block of an entry.
#pragma once

#include "codegen/cpu/arithmetic.h"

#include "llvm/IR/Module.h"

#include <functional>
#include <map>

namespace tilec::cpu {

/// Elements in a vector. It is the same for every processor, so that sums are too.
inline constexpr int64_t vectorLanes = 16;

/// Of a tile; a token counts as a scalar.
llvm::ArrayRef<int64_t> getShape(mlir::Type type);
inline int64_t getCount(mlir::Type type) {
  return mlir::ShapedType::getNumElements(getShape(type));
}

/// One element, or a vector of neighbours.
struct Lanes {
  llvm::Value *bits = nullptr;
  /// With the sanitizer, which lanes come from undefined padding. Null if none can.
  llvm::Value *undefined = nullptr;
};

/// Memory for a tile, in row-major order, a byte or more to each element.
struct Storage {
  llvm::Value *address = nullptr;
  mlir::Type type;
  /// The memory is used again once every copy of this has gone.
  std::shared_ptr<void> lease;
};

/// How to get a tile's elements: from a register, from memory, or by computing them on the spot.
struct Tile {
  /// Gives a power of two of elements, from a row-major position that is a multiple of it.
  using Reader = std::function<Lanes(llvm::Value *position, unsigned lanes)>;

  Reader read;
  unsigned depth = 0;             // of the ops that a read computes
  Lanes uniform;                  // if every element is the same
  llvm::Value *address = nullptr; // if it is stored
};
using TileRef = std::shared_ptr<const Tile>;

/// What the entries of a module share.
struct Target {
  llvm::Module &module;
  bool sanitize;
  bool needsLevel3;
  bool hasHalfConversions;
  unsigned registerBytes;
  llvm::MapVector<mlir::StringAttr, llvm::GlobalVariable *> globals;
};

class KernelBuilder : Arithmetic {
public:
  explicit KernelBuilder(Target &target);

  void defineGlobal(ct::GlobalOp op);
  /// Gives the entry's `runtime::CpuKernel`. Null, after an error, if an op has no CPU form.
  llvm::Constant *build(ct::EntryOp entry);

private:
  using Value = llvm::Value;
  using Operation = mlir::Operation;

  /// A tensor, in `i64`s.
  struct View {
    Value *base = nullptr;
    llvm::SmallVector<Value *> extents, strides;
  };

  /// A carried tile has two buffers, which swap, so that no iteration overwrites what it reads.
  struct Carry {
    Storage storage;
    llvm::AllocaInst *current = nullptr, *next = nullptr; // null for a scalar
    llvm::Value *nextAddress = nullptr;
  };

  /// Where the terminators of an `if` or a loop go.
  struct Exits {
    llvm::SmallVector<Storage, 0> results;
    llvm::SmallVector<Carry, 0> carries;
    llvm::BasicBlock *end = nullptr, *again = nullptr;
  };

  /// An element in the kernel's memory.
  struct Place {
    Value *address;
    Value *bit; // where an element of four bits starts in its byte
    Value *isActive;
  };
  struct Window;
  struct Fold;

  // kernel.cpp: tiles, their memory, and loops over them.
  void emitOps(mlir::Block &block);
  void emitOp(Operation *op);
  void emitElementwise(Operation *op);
  Lanes computeLanes(Operation *op, llvm::ArrayRef<Lanes> operands);
  void countWork(Operation *op);
  TileRef get(mlir::Value value) { return tiles.at(value); }
  Value *getScalar(mlir::Value value) { return get(value)->uniform.bits; }
  /// Stores the tile unless it is cheap, or is read just once.
  void define(mlir::Value value, Tile::Reader read, unsigned depth);
  TileRef makeUniform(Lanes element);
  TileRef makeStored(const Storage &storage);
  /// The tile, in a form that is cheap to read many times.
  TileRef settle(const TileRef &tile, mlir::Type type);
  Storage reserve(int64_t bytes);
  Storage allocate(mlir::Type type);
  Storage allocateFor(mlir::Value value);
  llvm::Type *getMemoryType(mlir::Type element);
  Value *loadElements(Value *address, Value *position, mlir::Type element, unsigned lanes);
  void storeElements(Value *address, Value *position, mlir::Type element, Value *bits);
  Value *getShadow(const Storage &storage);
  Lanes load(const Storage &storage, Value *position, unsigned lanes);
  void store(const Storage &storage, Value *position, Lanes lanes);
  void fill(const Storage &storage, const Tile &tile);
  llvm::AllocaInst *makeVariable(llvm::Type *type);
  Value *read(llvm::AllocaInst *variable) {
    return CreateLoad(variable->getAllocatedType(), variable);
  }
  llvm::BasicBlock *makeBlock();
  void repeat(Value *begin, Value *end, int64_t step, llvm::function_ref<void(Value *)> body);
  void repeat(int64_t count, int64_t step, llvm::function_ref<void(Value *)> body);
  /// Covers a tile with vectors.
  void forEachVector(mlir::Type type, llvm::function_ref<void(Value *, unsigned)> body);
  void branch(Value *condition, llvm::function_ref<void()> then,
              llvm::function_ref<void()> otherwise = nullptr);
  Value *getCoordinate(Value *position, llvm::ArrayRef<int64_t> shape, unsigned axis);
  Value *getLanePositions(Value *position, unsigned lanes);
  Value *getBlockField(size_t offset, llvm::Type *type);
  llvm::GlobalVariable *makeGlobal(llvm::Constant *value);
  /// A struct of runtime/cpu/kernel.h, or an array of them.
  llvm::Constant *makeTable(llvm::ArrayRef<llvm::Constant *> fields);
  llvm::Constant *makeString(llvm::StringRef text);
  llvm::Constant *makeShape(mlir::Type type);

  // control.cpp
  void emitRegion(mlir::Block &block);
  void emitExit(Operation *op);
  void emitIf(ct::IfOp op);
  Exits startLoop(mlir::ValueRange initial);
  void bindCarries(Exits &loop, mlir::ValueRange values);
  void emitLoopBody(Operation *op, Exits &loop, mlir::ValueRange carried);
  void emitFor(ct::ForOp op);
  void emitLoop(ct::LoopOp op);

  // shapes.cpp
  llvm::GlobalVariable *makeElements(mlir::DenseElementsAttr elements, bool isPacked);
  void emitConstant(ct::ConstantOp op);
  void emitIota(ct::IotaOp op);
  Value *getSliceOffset(mlir::Type slice, mlir::Type whole, mlir::ValueRange indices);
  Value *moveBits(Value *position, llvm::ArrayRef<int> places);
  void emitRearrangement(Operation *op, llvm::ArrayRef<int32_t> axes, Value *offset);
  void storeSlice(const Storage &whole, mlir::Value slice, Value *offset);
  void emitCat(ct::CatOp op);
  void emitInsert(ct::InsertOp op);
  void emitRepacking(Operation *op);

  // combine.cpp
  llvm::SmallVector<Value *> combine(const Fold &fold, llvm::ArrayRef<Value *> earlier,
                                     llvm::ArrayRef<Value *> later);
  void foldLine(const Fold &fold, Value *line);
  void emitFold(Operation *op);
  Lanes readFactor(Operation *op, unsigned side, Value *position, unsigned lanes);
  void emitMma(Operation *op);

  // memory.cpp
  void emitTensorView(ct::MakeTensorViewOp op);
  void emitViewShape(Operation *op);
  void emitAlloca(ct::AllocaOp op);
  Window getWindow(mlir::Value view, mlir::ValueRange index);
  Place locate(const Window &window, Value *position, unsigned axes);
  Lanes getPadding(const Window &window);
  void accessRows(const Window &window, const Storage *loaded, const Tile *stored);
  void emitViewAccess(Operation *op, mlir::Value view, mlir::ValueRange index, mlir::Value written);
  void emitPointerAccess(Operation *op, mlir::Value mask, mlir::Value written,
                         mlir::Value fallback);
  void accessElements(Operation *op, mlir::Type type, mlir::Value written,
                      llvm::function_ref<Place(Value *)> find,
                      llvm::function_ref<Lanes(Value *)> fallback);
  Value *accessElement(Operation *op, mlir::Type element, Place place, Value *bits,
                       Value *expected);
  Value *addAtomically(Value *address, mlir::Type element, Value *bits, llvm::AtomicOrdering order);

  // checks.cpp
  llvm::Constant *makeSite(Operation *op, tilec_status status, const llvm::Twine &text,
                           mlir::Type shaped);
  void failIf(Value *condition, llvm::Constant *site, Value *position);
  /// Reads lanes whose values matter; `use` names what takes them.
  Value *readDefined(Operation *op, mlir::Value value, Value *position, unsigned lanes,
                     llvm::StringRef use);
  void requireDefined(Operation *op, mlir::Value value, llvm::StringRef use);
  void emitAssert(ct::AssertOp op);
  Value *breaksAssumption(ct::AssumeOp op, const Tile &tile, Value *position);
  void emitAssume(ct::AssumeOp op);
  /// Gives the op's result token all that its operand tokens stand for.
  void passTokens(Operation *op);
  llvm::Constant *beginAccess(Operation *op, mlir::Type tile, bool writes);
  void endAccess(Operation *op);

  // host_call.cpp
  void emitHostCall(ct::PreviewCallOp op);

  // print.cpp
  void emitPrint(ct::PrintTkoOp op);

  Target &target;
  llvm::Function *function = nullptr;
  Value *block = nullptr;
  Value *scratch = nullptr;
  bool hasFailed = false;

  int64_t scratchBytes = 0;
  std::multimap<int64_t, int64_t> freeOffsets; // by size; it outlives the leases below
  std::vector<Storage> allocas;
  llvm::DenseMap<mlir::Value, TileRef> tiles;
  llvm::DenseMap<mlir::Value, View> views;
  llvm::DenseMap<Operation *, Exits *> exits;
  /// Values that are best made where the next iteration will look for them.
  llvm::DenseMap<mlir::Value, Storage> destinations;

  double work = 0;
  double repetitions = 1;
  int64_t narrowestAccess = 64;
};

} // namespace tilec::cpu
