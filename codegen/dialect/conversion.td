// Ops that change a tile's element type and keep its shape.

class ConversionOp<string mnemonic, int opcode, Type from, Type to, dag modifiers = (ins),
                   string modifierSyntax = "">
    : TileOp<mnemonic, opcode, [Pure, AllShapesMatch<["source", "result"]>]> {
  let arguments = !con((ins from:$source), modifiers);
  let results = (outs to:$result);
  let syntax = "$source " # modifierSyntax # " attr-dict `:` {$source} `->` {$result}";
}

let verifier = "verifyConversion" in {
  def BitcastOp : ConversionOp<"bitcast", 9, NumberTile, NumberTile>;
  def ExtIOp : ConversionOp<"exti", 37, IntTile, IntTile, (ins Signedness:$signedness), "$signedness">;
  def TruncIOp : ConversionOp<"trunci", 107, IntTile, IntTile, (ins Overflow:$overflow), overflowSyntax>;
  def FToFOp : ConversionOp<"ftof", 42, FloatTile, FloatTile,
      (ins Rounding<ieeeModes # ["NEAREST_AWAY"]>:$rounding_mode), roundingSyntax>;
}
def FToIOp : ConversionOp<"ftoi", 43, FloatTile, IntTile,
    (ins Signedness:$signedness, Rounding<["NEAREST_INT_TO_ZERO"]>:$rounding_mode,
         Since<4, UnitAttr>:$saturating),
    !strconcat("$signedness", roundingSyntax, "(`saturating` $saturating^)?")>;
def IToFOp : ConversionOp<"itof", 59, IntTile, FloatTile,
    (ins Signedness:$signedness, Rounding<ieeeModes>:$rounding_mode),
    !strconcat("$signedness", roundingSyntax)>;
def IntToPtrOp : ConversionOp<"int_to_ptr", 51, AddressTile, PointerTile>;
def PtrToIntOp : ConversionOp<"ptr_to_int", 86, PointerTile, AddressTile>;
def PtrToPtrOp : ConversionOp<"ptr_to_ptr", 87, PointerTile, PointerTile>;
