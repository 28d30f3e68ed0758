// Element-wise arithmetic, comparisons and matrix products.

class Elementwise<string mnemonic, int opcode, Type type, list<string> inputs, dag modifiers,
                  string modifierSyntax, list<Trait> traits = [Pure]>
    : TileOp<mnemonic, opcode, traits # [AllTypesMatch<inputs # ["result"]>]> {
  let arguments = !con(!dag(ins, !listsplat(type, !size(inputs)), inputs), modifiers);
  let results = (outs type:$result);
  let syntax = !interleave(!foreach(input, inputs, "$" # input), " `,` ") # " " # modifierSyntax #
               " attr-dict `:` {$result}";
}

defvar unary = ["source"];
defvar binary = ["lhs", "rhs"];
defvar overflowSyntax = "(`overflow` `<` $overflow^ `>`)?";
defvar roundingSyntax = "(`rounding` `<` $rounding_mode^ `>`)?";
defvar flushSyntax = "(`flush_to_zero` $flush_to_zero^)?";

// Integers. They wrap unless `overflow` promises that they need not.

class IntOp<string mnemonic, int opcode, list<string> inputs>
    : Elementwise<mnemonic, opcode, IntTile, inputs, (ins), "">;
class WrappingOp<string mnemonic, int opcode, list<string> inputs>
    : Elementwise<mnemonic, opcode, IntTile, inputs, (ins Overflow:$overflow), overflowSyntax>;
class SignedOp<string mnemonic, int opcode>
    : Elementwise<mnemonic, opcode, IntTile, binary, (ins Signedness:$signedness), "$signedness">;
class DivisionOp<string mnemonic, int opcode, dag modifiers, string modifierSyntax>
    : Elementwise<mnemonic, opcode, IntTile, binary,
        !con((ins Signedness:$signedness), modifiers, (ins Mark:$checked)),
        "$signedness " # modifierSyntax,
        [DeclareOpInterfaceMethods<ConditionallySpeculatable>,
         DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let definitions = [{
    ::mlir::Speculation::Speculatability $cppClass::getSpeculatability() {
      return !getChecked() && isHarmlessDivisor(getRhs()) ? ::mlir::Speculation::Speculatable
                                                          : ::mlir::Speculation::NotSpeculatable;
    }
    void $cppClass::getEffects(Effects &effects) {
      if (getChecked())
        effects.emplace_back(::mlir::MemoryEffects::Write::get());
    }
  }];
}

def AbsIOp : IntOp<"absi", 1, unary>;
def AddIOp : WrappingOp<"addi", 3, binary>;
def AndIOp : IntOp<"andi", 4, binary>;
let verifier = "verifyDivision" in
def DivIOp : DivisionOp<"divi", 21,
    (ins Rounding<["ZERO", "NEGATIVE_INF", "POSITIVE_INF"]>:$rounding_mode), roundingSyntax>;
def MaxIOp : SignedOp<"maxi", 70>;
def MinIOp : SignedOp<"mini", 72>;
def MulhiIOp : IntOp<"mulhii", 77, binary>; // unsigned only
def MulIOp : WrappingOp<"muli", 78, binary>;
def NegIOp : WrappingOp<"negi", 80, unary>;
def OrIOp : IntOp<"ori", 82, binary>;
def RemIOp : DivisionOp<"remi", 90, (ins), "">;
def ShLIOp : WrappingOp<"shli", 96, binary>;
def ShRIOp : SignedOp<"shri", 97>;
def SubIOp : WrappingOp<"subi", 104, binary>;
def XOrIOp : IntOp<"xori", 108, binary>;

// Floats.

class FloatOp<string mnemonic, int opcode, list<string> inputs>
    : Elementwise<mnemonic, opcode, ArithmeticFloatTile, inputs, (ins), "">;
class ModalFloatOp<string mnemonic, int opcode, list<string> inputs, dag modes, string modeSyntax>
    : Elementwise<mnemonic, opcode, ArithmeticFloatTile, inputs, modes, modeSyntax> {
  let verifier = "verifyFloatModes";
}
class RoundedOp<string mnemonic, int opcode, list<string> inputs, list<string> moreModes = []>
    : ModalFloatOp<mnemonic, opcode, inputs,
        (ins Rounding<ieeeModes # moreModes>:$rounding_mode, UnitAttr:$flush_to_zero),
        !strconcat(roundingSyntax, flushSyntax)>;
class FlushingOp<string mnemonic, int opcode>
    : ModalFloatOp<mnemonic, opcode, unary, (ins UnitAttr:$flush_to_zero), flushSyntax>;
class ApproximableOp<string mnemonic, int opcode>
    : ModalFloatOp<mnemonic, opcode, unary, (ins Rounding<["FULL", "APPROX"]>:$rounding_mode),
                   roundingSyntax>;
class ExtremumOp<string mnemonic, int opcode>
    : ModalFloatOp<mnemonic, opcode, binary, (ins UnitAttr:$propagate_nan, UnitAttr:$flush_to_zero),
        "oilist(`flush_to_zero` $flush_to_zero | `propagate_nan` $propagate_nan)">;

def AbsFOp : FloatOp<"absf", 0, unary>;
def AddFOp : RoundedOp<"addf", 2, binary>;
def Atan2Op : FloatOp<"atan2", 110, binary>;
def CeilOp : FloatOp<"ceil", 13, unary>;
def CosOp : FloatOp<"cos", 18, unary>;
def CosHOp : FloatOp<"cosh", 19, unary>;
def DivFOp : RoundedOp<"divf", 20, binary, ["APPROX", "FULL"]>;
def ExpOp : ApproximableOp<"exp", 23>;
def Exp2Op : FlushingOp<"exp2", 24>;
def FloorOp : FloatOp<"floor", 39, unary>;
def FmaOp : RoundedOp<"fma", 40, ["lhs", "rhs", "acc"]>;
def FPowFOp : FloatOp<"fpowf", 84, binary>;
def LogOp : FloatOp<"log", 63, unary>;
def Log2Op : FloatOp<"log2", 64, unary>;
def MaxFOp : ExtremumOp<"maxf", 69>;
def MinFOp : ExtremumOp<"minf", 71>;
def MulFOp : RoundedOp<"mulf", 76, binary>;
def NegFOp : FloatOp<"negf", 79, unary>;
def RemFOp : FloatOp<"remf", 89, binary>;
def RsqrtOp : FlushingOp<"rsqrt", 93>;
def SinOp : FloatOp<"sin", 98, unary>;
def SinHOp : FloatOp<"sinh", 99, unary>;
def SqrtOp : RoundedOp<"sqrt", 100, unary, ["APPROX"]>;
def SubFOp : RoundedOp<"subf", 103, binary>;
def TanOp : FloatOp<"tan", 105, unary>;
def TanHOp : ApproximableOp<"tanh", 106>;

def FPowIOp : TileOp<"fpowi", 121,
    [Pure, AllTypesMatch<["source", "result"]>, AllShapesMatch<["source", "exponent"]>]> {
  let since = 4;
  let arguments = (ins ArithmeticFloatTile:$source, IntTile:$exponent);
  let results = (outs ArithmeticFloatTile:$result);
  let syntax = "$source `,` $exponent attr-dict `:` {$source} `,` {$exponent}";
}

// Comparisons and choice.

class CompareOp<string mnemonic, int opcode, Type type, dag mode>
    : TileOp<mnemonic, opcode, [Pure, AllTypesMatch<["lhs", "rhs"]>,
        TypesMatchWith<"the result is a mask of the operands' shape", "lhs", "result",
                       "::tilec::ct::getMaskType($_self)">]> {
  let arguments = !con((ins type:$lhs, type:$rhs, ComparisonPredicate:$predicate), mode);
  let results = (outs BoolTile:$result);
}

let syntax = "$predicate $ordering $lhs `,` $rhs attr-dict `:` {$lhs} `->` {$result}" in
def CmpFOp : CompareOp<"cmpf", 14, ArithmeticFloatTile, (ins ComparisonOrdering:$ordering)>;
let syntax = "$predicate $lhs `,` $rhs `,` $signedness attr-dict `:` {$lhs} `->` {$result}" in
def CmpIOp : CompareOp<"cmpi", 15, IntTile, (ins Signedness:$signedness)>;

def SelectOp : TileOp<"select", 95, [Pure, AllTypesMatch<["if_true", "if_false", "result"]>,
                                     AllShapesMatch<["condition", "result"]>]> {
  let arguments = (ins BoolTile:$condition, TileType:$if_true, TileType:$if_false);
  let results = (outs TileType:$result);
  let syntax = "$condition `,` $if_true `,` $if_false attr-dict `:` {$condition} `,` {$result}";
}

// Matrix products: `acc + lhs * rhs`, with an optional batch axis in front.

class MmaOp<string mnemonic, int opcode, Type type, dag more, string moreSyntax,
            string moreTypes = "">
    : TileOp<mnemonic, opcode,
             [Pure, AllTypesMatch<["acc", "result"]>, AllElementTypesMatch<["lhs", "rhs"]>]> {
  let arguments = !con((ins type:$lhs, type:$rhs, type:$acc), more);
  let results = (outs type:$result);
  let syntax = "$lhs `,` $rhs `,` $acc " # moreSyntax #
               " attr-dict `:` {$lhs} `,` {$rhs} `,` {$acc}" # moreTypes;
  let verifier = "verifyMma";
}

def MmaFOp : MmaOp<"mmaf", 73, FloatTile, (ins UnitAttr:$fast_acc), "(`fast_acc` $fast_acc^)?">;
def MmaFScaledOp : MmaOp<"mmaf_scaled", 114, FloatTile,
    (ins FloatTile:$lhs_scale, FloatTile:$rhs_scale), "`,` $lhs_scale `,` $rhs_scale",
    "`,` {$lhs_scale} `,` {$rhs_scale}">;
def MmaIOp : MmaOp<"mmai", 74, IntTile,
    (ins Signedness:$signedness_lhs, Signedness:$signedness_rhs), "$signedness_lhs $signedness_rhs">;
