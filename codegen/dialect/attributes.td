// Enumerations, whose values are their wire codes, and the attributes of `assume` and of hints.

// Cases are numbered from zero; each is spelt in the text as its name in lower case.
class TileEnum<string name, list<string> cases, list<string> spellings = cases>
    : I32EnumAttr<name, name, !foreach(i, !range(cases),
                                       I32EnumAttrCase<cases[i], i, !tolower(spellings[i])>)> {
  let cppNamespace = "::tilec::ct";
}

def Signedness : TileEnum<"Signedness", ["Unsigned", "Signed"]>;
def IntegerOverflow : TileEnum<"IntegerOverflow", ["NONE", "NSW", "NUW", "NW"],
    ["none", "no_signed_wrap", "no_unsigned_wrap", "no_wrap"]>;
def RoundingMode : TileEnum<"RoundingMode", ["NEAREST_EVEN", "ZERO", "NEGATIVE_INF",
    "POSITIVE_INF", "APPROX", "FULL", "NEAREST_INT_TO_ZERO", "NEAREST_AWAY"]>;
def ComparisonOrdering : TileEnum<"ComparisonOrdering", ["UNORDERED", "ORDERED"]>;
def ComparisonPredicate : TileEnum<"ComparisonPredicate", ["EQUAL", "NOT_EQUAL", "LESS_THAN",
    "LESS_THAN_OR_EQUAL", "GREATER_THAN", "GREATER_THAN_OR_EQUAL"]>;
def AtomicRMWMode : TileEnum<"AtomicRMWMode",
    ["AND", "OR", "XOR", "ADD", "ADDF", "MAX", "MIN", "UMAX", "UMIN", "XCHG"]>;
def MemoryScope : TileEnum<"MemoryScope", ["TL_BLK", "DEVICE", "SYS"]>;
def MemoryOrderingSemantics : TileEnum<"MemoryOrderingSemantics",
    ["WEAK", "RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL"]>;
def PaddingValue : TileEnum<"PaddingValue", ["Zero", "NegZero", "Nan", "PosInf", "NegInf"],
    ["zero", "neg_zero", "nan", "pos_inf", "neg_inf"]>;
def SymbolVisibility : TileEnum<"SymbolVisibility", ["Public", "Private"]>;
let genSpecializedAttr = 0 in {
  def PointerKind : TileEnum<"PointerKind", ["None", "Unicast", "Multicast"]>;
  def MultimemReductionKind : TileEnum<"MultimemReductionKind",
      ["ADD", "MIN", "MAX", "AND", "OR", "XOR", "UMIN", "UMAX"]>;
}

let assemblyFormat = "`<` $value `>`" in {
  def PointerKindAttr : EnumAttr<CudaTileDialect, PointerKind, "ptr_attr">;
  def MultimemReductionKindAttr
      : EnumAttr<CudaTileDialect, MultimemReductionKind, "multimem_reduction_kind">;
}

// An enumeration of which the op takes only some cases.
class OneOf<I32EnumAttr enum, list<string> cases> : ConfinedAttr<enum, [AttrConstraint<
    Or<!foreach(case, cases, CPred<"::llvm::cast<" # enum.storageType # ">($_self).getValue() == " #
                                   enum.returnType # "::" # case>)>,
    "that is one of " # !tolower(!interleave(cases, ", "))>]>;

// The first case is the default.
class Rounding<list<string> cases>
    : DefaultValuedAttr<OneOf<RoundingMode, cases>, "::tilec::ct::RoundingMode::" # cases[0]>;

defvar ieeeModes = ["NEAREST_EVEN", "ZERO", "NEGATIVE_INF", "POSITIVE_INF"];
defvar Overflow = DefaultValuedAttr<IntegerOverflow, "::tilec::ct::IntegerOverflow::NONE">;

class TileAttr<string name, string keyword> : AttrDef<CudaTileDialect, name> {
  let mnemonic = keyword;
}

def DivByAttr : TileAttr<"DivBy", "div_by"> {
  let summary = "each element, or every `every`th along an axis, is a multiple of a power of two";
  let parameters = (ins "uint64_t":$divisor, OptionalParameter<"std::optional<int64_t>">:$every,
                        OptionalParameter<"std::optional<int64_t>">:$along);
  let builders = [AttrBuilder<(ins "uint64_t":$divisor), [{
    return $_get($_ctxt, divisor, std::nullopt, std::nullopt);
  }]>];
  let assemblyFormat = "`<` $divisor (`,` `every` $every^ `along` $along)? `>`";
}

def BoundedAttr : TileAttr<"Bounded", "bounded"> {
  let summary = "each element, read as signed, lies between two inclusive bounds";
  let parameters = (ins OptionalParameter<"std::optional<int64_t>">:$lb,
                        OptionalParameter<"std::optional<int64_t>">:$ub);
  let assemblyFormat = "`<` custom<Bound>($lb) `,` custom<Bound>($ub) `>`";
}

def SameElementsAttr : TileAttr<"SameElements", "same_elements"> {
  let summary = "along each axis, elements are equal in groups of the given length";
  let parameters = (ins "::mlir::DenseI64ArrayAttr":$values);
  let assemblyFormat = "`<` $values `>`";
}

def OptimizationHintsAttr : TileAttr<"OptimizationHints", "optimization_hints"> {
  let summary = "a dictionary of hints for each architecture, or for `default`";
  let parameters = (ins "::mlir::DictionaryAttr":$value);
  let hasCustomAssemblyFormat = 1;
}

def AssumePredicate : AnyAttrOf<[DivByAttr, BoundedAttr, SameElementsAttr]>;
defvar Hints = OptionalAttr<OptimizationHintsAttr>;

def Elements : ElementsAttrBase<CPred<"::llvm::isa<::mlir::DenseElementsAttr>($_self)">,
                                "dense elements"> {
  let storageType = "::mlir::DenseElementsAttr";
  let returnType = "::mlir::DenseElementsAttr";
  let convertFromStorage = "$_self";
}
