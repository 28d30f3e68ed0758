// Views of tensors, and memory reached through them.

// `exclusive` marks a tensor that this block may write; nothing writes the others during a launch.
def MakeTensorViewOp : TileOp<"make_tensor_view", 67, [AttrSizedOperandSegments, NoMemoryEffect]> {
  let arguments = (ins PointerScalar:$base, Variadic<IntScalar>:$dynamic_shape,
                       Variadic<IntScalar>:$dynamic_strides, Mark:$exclusive);
  let results = (outs TensorViewType:$result);
  let verifier = "verifyView";
}

class MakeTileViewOp<string mnemonic, int opcode, Type type>
    : TileOp<mnemonic, opcode, [Pure, TypesMatchWith<"the result is a view of the operand",
        "result", "tensor_view", "::tilec::ct::getTensorView($_self)">]> {
  let arguments = (ins TensorViewType:$tensor_view);
  let results = (outs type:$result);
  let syntax = "$tensor_view attr-dict `:` {$result}";
}

def MakeGatherScatterViewOp : MakeTileViewOp<"make_gather_scatter_view", 115, GatherScatterViewType>;
def MakePartitionViewOp : MakeTileViewOp<"make_partition_view", 66, PartitionViewType>;
def MakeStridedViewOp : MakeTileViewOp<"make_strided_view", 116, StridedViewType>;

// One result for each axis. The short builder makes them `i32`.
class ViewShapeOp<string mnemonic, int opcode, Type type> : TileOp<mnemonic, opcode, [Pure]> {
  let arguments = (ins type:$view);
  let results = (outs Variadic<IntScalar>:$sizes);
  let builders = [OpBuilder<(ins "::mlir::Value":$view), [{
    $_state.addOperands(view);
    $_state.types.append(getTensorView(view.getType()).getShape().size(),
                         TileType::get({}, $_builder.getI32Type()));
  }]>];
  let syntax = "$view attr-dict `:` {$view} `->` custom<PerAxis>(ref(type($view)), type($sizes))";
  let verifier = "verifyViewShape";
}

def GetIndexSpaceShapeOp : ViewShapeOp<"get_index_space_shape", 45, TileView>;
def GetTensorShapeOp : ViewShapeOp<"get_tensor_shape", 47, TensorViewType>;

// `inbounds` says, per axis, that the whole tile lies inside the tensor. Absent, it is all false.
defvar InBounds = OptionalAttr<DenseBoolArrayAttr>;
defvar indexAndToken = (ins Variadic<IntTile>:$index, Optional<TokenType>:$token);
defvar indexSyntax = "`` `[` $index `]` ";
defvar inBoundsSyntax = "(`inbounds` `=` $inbounds^)? ";
defvar indexTypes = " `` custom<IndexTypes>(ref($index), type($index)) ";
defvar indexAndTokenTypes = " `` custom<IndexTypes>(ref($index), type($index), ref($token)) ";

class ViewAccessOp<string mnemonic, int opcode, Trait effects = MemoryEffects<[MemRead, MemWrite]>>
    : TileOp<mnemonic, opcode, [AttrSizedOperandSegments, effects,
        TypesMatchWith<"the tile has the view's tile type", "view", "tile",
                       "::tilec::ct::getViewTile($_self)">]> {
  let results = (outs TokenType:$result_token);
  let verifier = "verifyViewAccess";
}

// `checked`: the index may be out of range. `ordered`: ownership decides what to wait for.
defvar plainAccess = (ins Hints:$optimization_hints, Since<4, InBounds>:$inbounds, Mark:$checked,
                          Mark:$ordered);

def LoadViewTkoOp : ViewAccessOp<"load_view_tko", 62,
                                 DeclareOpInterfaceMethods<MemoryEffectsOpInterface>> {
  let arguments = !con((ins TileView:$view), indexAndToken, loadOrdering, plainAccess);
  let results = (outs TileType:$tile, TokenType:$result_token);
  let builders = [OpBuilder<(ins "::mlir::Value":$view, "::mlir::ValueRange":$index,
                                 CArg<"::mlir::Value", "{}">:$token), [{
    build($_builder, $_state, view, index, token, MemoryOrderingSemantics::WEAK, {}, {}, {});
  }]>];
  let syntax = !strconcat(orderingSyntax, "$view", indexSyntax, tokenSyntax, hintSyntax, inBoundsSyntax,
      "attr-dict `:` {$view}", indexTypes, "`->` {$tile} `,` {$result_token}");
  let definitions = loadEffects;
}

def StoreViewTkoOp : ViewAccessOp<"store_view_tko", 102, MemoryEffects<[MemWrite]>> {
  let arguments = !con((ins TileType:$tile, TileView:$view), indexAndToken, storeOrdering, plainAccess);
  let builders = [OpBuilder<(ins "::mlir::Value":$tile, "::mlir::Value":$view,
                                 "::mlir::ValueRange":$index, CArg<"::mlir::Value", "{}">:$token), [{
    build($_builder, $_state, tile, view, index, token, MemoryOrderingSemantics::WEAK, {}, {}, {});
  }]>];
  let syntax = !strconcat(orderingSyntax, "$tile `,` $view", indexSyntax, tokenSyntax, hintSyntax,
      inBoundsSyntax, "attr-dict `:` {$tile} `,` {$view}", indexTypes, "`->` {$result_token}");
}

def AtomicRedViewTkoOp : ViewAccessOp<"atomic_red_view_tko", 117> {
  let arguments = !con(
      (ins TileView:$view, Variadic<IntTile>:$index, TileType:$tile, Optional<TokenType>:$token),
      Ordering<["RELAXED"]>.scoped, (ins AtomicRMWMode:$mode, Since<5, InBounds>:$inbounds,
                                         Mark:$checked, Mark:$ordered));
  let syntax = !strconcat("$memory_ordering_semantics $memory_scope $view", indexSyntax,
      "`,` $mode `,` $tile", tokenSyntax, inBoundsSyntax, "attr-dict `:` {$tile} `,` {$view}",
      indexTypes, "`->` {$result_token}");
}

// Where explicit tokens meet ownership. They take any view of a tensor, and have no wire form.

def AnyView : AnyTypeOf<[TensorViewType, TileView]>;

// A token that follows every earlier `ordered` access to the tensor.
def TensorTokenOp : Op<CudaTileDialect, "tensor_token", [MemoryEffects<[MemRead]>]> {
  let arguments = (ins AnyView:$view);
  let results = (outs TokenType:$result);
  let assemblyFormat = "$view attr-dict `:` custom<Short>(type($view))";
}

// Every later `ordered` access to the tensor waits for the token.
def TensorWaitOp : Op<CudaTileDialect, "tensor_wait", [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins AnyView:$view, TokenType:$token);
  let assemblyFormat = "$view `,` $token attr-dict `:` custom<Short>(type($view))";
}

// Accesses to every copy of memory that several GPUs share through a multicast pointer.
defvar Reduction = DefaultValuedAttr<MultimemReductionKindAttr, "MultimemReductionKind::ADD">;
defvar multimemSyntax = !strconcat(indexSyntax, tokenSyntax, inBoundsSyntax, "attr-dict-with-keyword `:` {$view}");
defvar multimemWriteTypes = !strconcat("`,` {$tile}", indexAndTokenTypes, "`->` {$result_token}");

let since = 5 in {

def MultimemLoadReduceViewTkoOp : ViewAccessOp<"multimem_load_reduce_view_tko", 123> {
  let arguments = !con((ins TileView:$view), indexAndToken, loadOrdering,
                       (ins Reduction:$reduction, InBounds:$inbounds));
  let results = (outs TileType:$tile, TokenType:$result_token);
  let syntax = !strconcat(orderingSyntax, "$view", multimemSyntax, indexAndTokenTypes,
      "`->` {$tile} `,` {$result_token}");
}

def MultimemReduceViewTkoOp : ViewAccessOp<"multimem_reduce_view_tko", 124> {
  let arguments = !con((ins TileView:$view, TileType:$tile), indexAndToken,
      Ordering<["RELAXED", "RELEASE"]>.scoped, (ins Reduction:$reduction, InBounds:$inbounds));
  let syntax = !strconcat("$memory_ordering_semantics $memory_scope $view `,` $tile", multimemSyntax,
      multimemWriteTypes);
}

def MultimemStoreViewTkoOp : ViewAccessOp<"multimem_store_view_tko", 125> {
  let arguments = !con((ins TileView:$view, TileType:$tile), indexAndToken, storeOrdering,
                       (ins InBounds:$inbounds));
  let syntax = !strconcat(orderingSyntax, "$view `,` $tile", multimemSyntax, multimemWriteTypes);
}

}
