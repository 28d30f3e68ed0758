// Ops that make tiles, rearrange them, and combine their elements along an axis.

def ConstantOp : TileOp<"constant", 16, [ConstantLike, Pure, AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins Elements:$value);
  let results = (outs NumberTile:$result);
  let syntax = "attr-dict custom<Elements>($value)";
  let hasFolder = 1;
}

def IotaOp : TileOp<"iota", 58, [Pure]> {
  let results = (outs IntTile:$result);
  let syntax = "attr-dict `:` {$result}";
  let verifier = "verifyShapes";
}

class ShapeOp<string mnemonic, int opcode, dag more = (ins), string moreSyntax = "",
              list<Trait> traits = [AllElementTypesMatch<["source", "result"]>],
              Type from = TileType, Type to = TileType>
    : TileOp<mnemonic, opcode, traits # [Pure]> {
  let arguments = !con((ins from:$source), more);
  let results = (outs to:$result);
  let syntax = "$source " # moreSyntax # " attr-dict `:` {$source} `->` {$result}";
  let verifier = "verifyShapes";
}

def BroadcastOp : ShapeOp<"broadcast", 11>;
def ReshapeOp : ShapeOp<"reshape", 91>;
// The indices count slices of the result's shape.
def ExtractOp : ShapeOp<"extract", 38, (ins Variadic<I32Scalar>:$indices), "`[` $indices `]`">;
def PackOp : ShapeOp<"pack", 111, (ins), "", [], NumberTile, ByteTile>;
def UnpackOp : ShapeOp<"unpack", 112, (ins), "", [], ByteTile, NumberTile>;
def PermuteOp : ShapeOp<"permute", 83, (ins DenseI32ArrayAttr:$permutation), "$permutation"> {
  let builders = [OpBuilder<(ins "::mlir::Value":$source, "::llvm::ArrayRef<int32_t>":$permutation)>];
}

def InsertOp : TileOp<"insert", 118, [Pure, AllTypesMatch<["destination", "result"]>,
                                      AllElementTypesMatch<["source", "result"]>]> {
  let since = 4;
  let arguments = (ins TileType:$source, TileType:$destination, Variadic<I32Scalar>:$indices);
  let results = (outs TileType:$result);
  let syntax = "$source `,` $destination `[` $indices `]` attr-dict `:` {$source} `,` {$destination}";
  let verifier = "verifyShapes";
}

def CatOp : TileOp<"cat", 12, [Pure, AllElementTypesMatch<["lhs", "rhs", "result"]>]> {
  let arguments = (ins TileType:$lhs, TileType:$rhs, I64Attr:$dim);
  let results = (outs TileType:$result);
  let builders = [OpBuilder<(ins "::mlir::Value":$lhs, "::mlir::Value":$rhs, "uint64_t":$dim)>];
  let syntax = "$lhs `,` $rhs `dim` `=` $dim attr-dict `:` {$lhs} `,` {$rhs} `->` {$result}";
  let verifier = "verifyShapes";
}

// The body takes two scalars for each input, side by side, and yields one. The builders make its
// block and leave it empty.
class CombiningOp<string mnemonic, int opcode, dag direction, string directionSyntax>
    : RegionOp<mnemonic, opcode, [RecursiveMemoryEffects, RecursivelySpeculatable, SingleBlock]> {
  let arguments = !con((ins Variadic<TileType>:$inputs, I32Attr:$dim), direction,
                       (ins ArrayAttr:$identities));
  let results = (outs Variadic<TileType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let syntax = "$inputs attr-dict ` ` `dim` `` `=` `` $dim " # directionSyntax #
      " `identities` `` `=` `` $identities `:` {$inputs} `->` {$results} custom<Combiner>($region)";
  let verifier = "verifyCombiner";
}

def ReduceOp : CombiningOp<"reduce", 88, (ins), ""> {
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$inputs, "uint32_t":$dim,
                                 "::llvm::ArrayRef<::mlir::Attribute>":$identities)>];
}

def ScanOp : CombiningOp<"scan", 94, (ins BoolAttr:$reverse), "`reverse` `` `=` `` $reverse"> {
  let builders = [OpBuilder<(ins "::mlir::ValueRange":$inputs, "uint32_t":$dim, "bool":$reverse,
                                 "::llvm::ArrayRef<::mlir::Attribute>":$identities)>];
}
