// Modules and their symbols, the launch grid, and what a kernel assumes, asserts and prints.

def ModuleOp : RegionOp<"module", 75,
    [IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, SymbolTable]> {
  let arguments = (ins SymbolNameAttr:$sym_name);
  let regions = (region SizedRegion<1>:$region);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let syntax = "$sym_name attr-dict-with-keyword $region";
}

// A kernel. Its parameters are its block's arguments, and it returns nothing.
def EntryOp : RegionOp<"entry", 22, [HasParent<"ModuleOp">, IsolatedFromAbove, SingleBlock, Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, Hints:$optimization_hints);
  let regions = (region SizedRegion<1>:$region);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name, "::mlir::TypeRange":$parameters,
                                 CArg<"OptimizationHintsAttr", "{}">:$hints)>];
  let verifier = "verifyEntry";
}

def GlobalOp : TileOp<"global", 49, [HasParent<"ModuleOp">, Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, Elements:$value,
      DefaultValuedAttr<I64Attr, "0">:$alignment, UnitAttr:$constant,
      DefaultValuedAttr<SymbolVisibility, "SymbolVisibility::Public">:$symbol_visibility);
  let syntax = [{($symbol_visibility^)? (`constant` $constant^)? $sym_name
                 (`alignment` `=` $alignment^)? attr-dict custom<Elements>($value)}];
}

def GetGlobalOp : TileOp<"get_global", 44, [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins FlatSymbolRefAttr:$name);
  let results = (outs PointerScalar:$result);
  let syntax = "$name attr-dict `:` {$result}";
}

class GridOp<string mnemonic, int opcode> : TileOp<mnemonic, opcode, [Pure]> {
  let results = (outs I32Scalar:$x, I32Scalar:$y, I32Scalar:$z);
  let syntax = "attr-dict `:` {$x}";
}

def GetNumTileBlocksOp : GridOp<"get_num_tile_blocks", 46>;
def GetTileBlockIdOp : GridOp<"get_tile_block_id", 48>;

// A false assumption is undefined behaviour, so the op never leaves its branch or loop.
def AssumeOp : TileOp<"assume", 6, [NoMemoryEffect, AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins AnyType:$value, AssumePredicate:$predicate);
  let results = (outs AnyType:$result);
  let syntax = "custom<Predicate>($predicate) `,` $value attr-dict `:` {$value}";
  let verifier = "verifyAssumption";
}

// The launch fails if an element is false, but the kernel may run on. One that is `checked` is
// a check of the library's, on scalar comparisons joined by `andi`, which the passes may move.
def AssertOp : TileOp<"assert", 5, [MemoryEffects<[MemWrite]>]> {
  let arguments = (ins BoolTile:$condition, StrAttr:$message, Mark:$checked);
  let syntax = "$condition `,` $message attr-dict `:` {$condition}";
}

// Prints marked `ordered` keep their order among themselves.
def PrintTkoOp : TileOp<"print_tko", 85, [AttrSizedOperandSegments, MemoryEffects<[MemWrite]>]> {
  let arguments = (ins StrAttr:$format, Variadic<TileType>:$args, Optional<TokenType>:$token,
                       Mark:$ordered);
  let results = (outs TokenType:$result_token);
  let syntax = !strconcat("$format (`,` $args^)?", tightTokenSyntax,
               "attr-dict (`:` {$args}^)? `->` {$result_token}");
}

// Calls a function of a tile library, which tileiras links under `--preview=simt`. The constant
// arguments are strings, integers and element types. One that is `ordered` is given a last operand
// and a last result, both tokens, that order it against every other `ordered` op.
def PreviewCallOp : TileOp<"preview$call", 16386> {
  let since = 5;
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$args,
      DefaultValuedAttr<ArrayAttr, "{}">:$const_args, OptionalAttr<DictArrayAttr>:$arg_attrs,
      OptionalAttr<DictArrayAttr>:$res_attrs, Mark:$ordered);
  let results = (outs Variadic<AnyType>:$results);
  let syntax = [{$callee (`<` $const_args^ `>`)? `(` $args `)` attr-dict `:`
                 functional-type($args, $results)}];
}
