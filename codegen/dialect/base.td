// The dialect, and the base class from which each op's syntax, verifier and wire form follow.
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def CudaTileDialect : Dialect {
  let name = "cuda_tile";
  let summary = "NVIDIA's Tile IR, versions 13.3 to 13.5";
  let cppNamespace = "::tilec::ct";
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = "void addOps();";
}

def WireOpInterface : OpInterface<"WireOpInterface"> {
  let cppNamespace = "::tilec::ct";
  let methods = [
    StaticInterfaceMethod<"How the op is laid out in bytecode.", "::tilec::ct::WireForm", "getWireForm">
  ];
}

// An attribute that joined its op in version 13.`minor`.
class Since<int minor, Attr attr> : ConfinedAttr<attr, []> {
  int firstMinor = minor;
}

// A note from the front end to the passes. It has no wire form.
def Mark : ConfinedAttr<UnitAttr, []> {
  let baseAttr = UnitAttr;
}

// The C++ initialiser of one argument's WireField.
class WireField<string name, Constraint arg> {
  string kind = !cond(
    !isa<Variadic>(arg): "VariadicOperand",
    !isa<Optional>(arg): "OptionalOperand",
    !isa<TypeConstraint>(arg): "Operand",
    !eq(arg, Mark): "Mark",
    !eq(name, "inbounds"): "InBounds",
    true: !if(!eq(arg.summary, UnitAttr.summary), "Flag",
              !if(!cast<Attr>(arg).isOptional, "OptionalAttribute", "Attribute")));
  int minor = !if(!isa<Since>(arg), !cast<Since>(arg).firstMinor, 3);
  string text = "{\"" # name # "\", WireField::" # kind # ", " # minor # "}";
}

// `arguments` lists the operands in wire order and the attributes in wire order. `since` is the
// first minor version; 3, the oldest that we write, also stands for the earlier ones.
class TileOp<string mnemonic, int opcode, list<Trait> traits = []>
    : Op<CudaTileDialect, mnemonic, traits # [DeclareOpInterfaceMethods<WireOpInterface>]> {
  int since = 3;
  // An assembly format in which `{$x}` is the type of `$x`, without the dialect's prefix.
  string syntax = "";
  // The function of verifiers.h that checks what the constraints can't.
  string verifier = "";
  code definitions = "";

  list<string> wireFields = !foreach(i, !range(!size(arguments)),
      WireField<!getdagname(arguments, i), !getdagarg<Constraint>(arguments, i)>.text);
  int variadicResults = !size(!filter(i, !range(!size(results)),
      !isa<Variadic>(!getdagarg<Constraint>(results, i))));

  let assemblyFormat = !if(!empty(syntax), ?,
      !subst("{", "custom<Short>(type(", !subst("}", "))", syntax)));
  let hasCustomAssemblyFormat = !empty(syntax);
  let hasVerifier = !not(!empty(verifier));
  let extraClassDefinition = definitions # [{
    WireForm $cppClass::getWireForm() {
      static constexpr std::array<WireField, }] # !size(wireFields) # "> fields{{" #
        !interleave(wireFields, ", ") # "}};\n" #
      "return {" # opcode # ", " # since # ", " # !if(variadicResults, "true", "false") #
        ", fields};\n}\n" #
    !if(!empty(verifier), "",
        "::llvm::LogicalResult $cppClass::verify() { return " # verifier # "(*this); }");
}

// Ops inside its regions are written without the dialect's prefix.
class RegionOp<string mnemonic, int opcode, list<Trait> traits = []>
    : TileOp<mnemonic, opcode, traits # [OpAsmOpInterface]> {
  code declarations = "";
  let skipDefaultBuilders = 1;
  let extraClassDeclaration = declarations # [{
    static ::llvm::StringRef getDefaultDialect() { return "cuda_tile"; }
  }];
}
