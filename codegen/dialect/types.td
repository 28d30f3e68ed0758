// Tiles, pointers, views and tokens, and the constraints that ops put on them.

class TileIRType<string name, string keyword, list<Trait> traits = []>
    : TypeDef<CudaTileDialect, name, traits> {
  let mnemonic = keyword;
}

def TokenType : TileIRType<"Token", "token"> {
  let summary = "token";
}

// MLIR has no such builtin type, so it has no constants either.
def Float8E5M3FNUType : TileIRType<"Float8E5M3FNU", "fnv8E5M3FNU">;

def PointerType : TileIRType<"Pointer", "ptr"> {
  let parameters = (ins "::mlir::Type":$pointeeType, OptionalParameter<"PointerKindAttr">:$kind);
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$pointee), [{
    return $_get(pointee.getContext(), pointee, PointerKindAttr());
  }]>];
  let assemblyFormat = "`<` custom<Short>($pointeeType) (`,` $kind^)? `>`";
}

let hasCustomAssemblyFormat = 1, genVerifyDecl = 1 in {

def TileType : TileIRType<"Tile", "tile", [ShapedTypeInterface]> {
  let summary = "tile";
  let description = "An array of numbers or pointers. A scalar is a tile of rank zero.";
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "::mlir::Type":$elementType);
  let builders = [TypeBuilderWithInferredContext<
      (ins "::llvm::ArrayRef<int64_t>":$shape, "::mlir::Type":$element), [{
    return $_get(element.getContext(), shape, element);
  }]>];
  let extraClassDeclaration = [{
    bool hasRank() const { return true; }
    TileType cloneWith(std::optional<::llvm::ArrayRef<int64_t>> shape, ::mlir::Type element) const {
      return get(shape.value_or(getShape()), element);
    }
  }];
}

def TensorViewType : TileIRType<"TensorView", "tensor_view"> {
  let summary = "tensor view";
  let description = "Strided memory. `ShapedType::kDynamic` is a size given at run time.";
  let parameters = (ins "::mlir::Type":$elementType, ArrayRefParameter<"int64_t">:$shape,
                        ArrayRefParameter<"int64_t">:$strides, "PointerKindAttr":$kind);
  let builders = [TypeBuilderWithInferredContext<(ins "::mlir::Type":$element,
      "::llvm::ArrayRef<int64_t>":$shape, "::llvm::ArrayRef<int64_t>":$strides), [{
    return $_get(element.getContext(), element, shape, strides, PointerKindAttr());
  }]>];
}

def PartitionViewType : TileIRType<"PartitionView", "partition_view"> {
  let summary = "partition view";
  let description = "A tensor cut into tiles. The tile's axis `i` is the tensor's `dimMap[i]`.";
  let parameters = (ins ArrayRefParameter<"int32_t">:$tileShape, "TensorViewType":$tensorView,
      ArrayRefParameter<"int32_t">:$dimMap, "std::optional<PaddingValue>":$paddingValue);
}

def StridedViewType : TileIRType<"StridedView", "strided_view"> {
  let summary = "strided view";
  let description = "A partition whose tiles start a given distance apart.";
  let parameters = (ins ArrayRefParameter<"int32_t">:$tileShape,
      ArrayRefParameter<"int32_t">:$traversalStrides, "TensorViewType":$tensorView,
      ArrayRefParameter<"int32_t">:$dimMap, "std::optional<PaddingValue>":$paddingValue);
}

def GatherScatterViewType : TileIRType<"GatherScatterView", "gather_scatter_view"> {
  let summary = "gather-scatter view";
  let description = "A view with one axis whose index is a tile of positions.";
  let parameters = (ins ArrayRefParameter<"int32_t">:$tileShape, "TensorViewType":$tensorView,
      "uint32_t":$sparseDim, "std::optional<PaddingValue>":$paddingValue);
}

}

// `test` is a C++ condition on the tile's `element` and `rank`.
class TileWhere<string test, string summary> : Type<CPred<
    "::tilec::ct::isTileWhere($_self, []([[maybe_unused]] ::mlir::Type element, " #
    "[[maybe_unused]] int64_t rank) { return " # test # "; })">, summary, "::tilec::ct::TileType">;

def IntTile : TileWhere<"element.isSignlessInteger()", "tile of integers">;
def BoolTile : TileWhere<"element.isInteger(1)", "tile of i1">;
def ByteTile : TileWhere<"element.isInteger(8)", "tile of i8">;
def AddressTile : TileWhere<"element.isInteger(64)", "tile of i64">;
def FloatTile : TileWhere<"::tilec::ct::isFloat(element)", "tile of floats">;
def ArithmeticFloatTile : TileWhere<
    "element.isF16() || element.isBF16() || element.isF32() || element.isF64()",
    "tile of f16, bf16, f32 or f64">;
def NumberTile : TileWhere<"::tilec::ct::isNumber(element)", "tile of numbers">;
def PointerTile : TileWhere<"::llvm::isa<::tilec::ct::PointerType>(element)", "tile of pointers">;
def IntScalar : TileWhere<"rank == 0 && element.isSignlessInteger()", "integer scalar">;
def BoolScalar : TileWhere<"rank == 0 && element.isInteger(1)", "i1 scalar">,
                 BuildableType<"::tilec::ct::TileType::get({}, $_builder.getI1Type())">;
def I32Scalar : TileWhere<"rank == 0 && element.isInteger(32)", "i32 scalar">,
                BuildableType<"::tilec::ct::TileType::get({}, $_builder.getI32Type())">;
def PointerScalar : TileWhere<"rank == 0 && ::llvm::isa<::tilec::ct::PointerType>(element)",
                              "pointer scalar">;
def TileView : AnyTypeOf<[PartitionViewType, StridedViewType, GatherScatterViewType]>;
