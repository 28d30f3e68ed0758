// Tokens, and memory reached through pointers.

def MakeTokenOp : TileOp<"make_token", 68, [Pure]> {
  let results = (outs TokenType:$result);
  let syntax = "attr-dict `:` {$result}";
}

def JoinTokensOp : TileOp<"join_tokens", 60, [Pure, PredOpTrait<"there are two tokens or more",
                                                                CPred<"$_op.getNumOperands() > 1">>]> {
  let arguments = (ins Variadic<TokenType>:$tokens);
  let results = (outs TokenType:$result);
  let syntax = "$tokens attr-dict `:` {$result}";
}

defvar tokenSyntax = "(`token` `=` $token^)?";
defvar hintSyntax = "(`optimization_hints` `=` $optimization_hints^)?";
defvar orderingSyntax = "$memory_ordering_semantics ($memory_scope^)? ";

// Dependent launches: let the next kernel start, and wait for the previous one to end.
class LaunchOrderOp<string mnemonic, int opcode> : TileOp<mnemonic, opcode> {
  let since = 4;
  let arguments = (ins Optional<TokenType>:$token);
  let results = (outs TokenType:$result_token);
  let syntax = tokenSyntax # "attr-dict `->` {$result_token}";
}

def GdcLaunchDependentsTkoOp : LaunchOrderOp<"gdc_launch_dependents_tko", 119>;
def GdcWaitTkoOp : LaunchOrderOp<"gdc_wait_tko", 120>;

def MemoryFenceAliasTkoOp : TileOp<"memory_fence_alias_tko", 122> {
  let since = 4;
  let arguments = (ins TokenType:$token);
  let results = (outs TokenType:$result_token);
  let syntax = "$token attr-dict";
}

def AllocaOp : TileOp<"alloca", 113, [MemoryEffects<[MemAlloc]>]> {
  let arguments = (ins I64Attr:$num_elem, ConfinedAttr<I64Attr, [IntPowerOf2]>:$alignment,
                       UnitAttr:$global);
  let results = (outs PointerScalar:$result);
  let syntax = [{`num_elem` `=` $num_elem `,` `alignment` `=` $alignment (`global` $global^)?
                 attr-dict `:` {$result} }];
}

def OffsetOp : TileOp<"offset", 81,
    [Pure, AllTypesMatch<["ptr", "result"]>, AllShapesMatch<["ptr", "offset"]>]> {
  let arguments = (ins PointerTile:$ptr, IntTile:$offset);
  let results = (outs PointerTile:$result);
  let syntax = "$ptr `,` $offset attr-dict `:` {$ptr} `,` {$offset} `->` {$result}";
}

class Ordering<list<string> cases> {
  defvar Semantics = OneOf<MemoryOrderingSemantics, cases>;
  // A weak access has no scope, and any other has one.
  dag maybeWeak = (ins Semantics:$memory_ordering_semantics, OptionalAttr<MemoryScope>:$memory_scope);
  dag scoped = (ins Semantics:$memory_ordering_semantics, MemoryScope:$memory_scope);
}

defvar loadOrdering = Ordering<["WEAK", "RELAXED", "ACQUIRE"]>.maybeWeak;
defvar storeOrdering = Ordering<["WEAK", "RELAXED", "RELEASE"]>.maybeWeak;
defvar atomicOrdering = Ordering<["RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL"]>.scoped;

// A load that synchronises, or whose check may fail, counts as a write, so that it is neither
// merged nor dropped.
defvar loadEffects = [{
  void $cppClass::getEffects(Effects &effects) {
    effects.emplace_back(::mlir::MemoryEffects::Read::get());
    if (getMemoryOrderingSemantics() != MemoryOrderingSemantics::WEAK ||
        (*this)->hasAttr("checked"))
      effects.emplace_back(::mlir::MemoryEffects::Write::get());
  }
}];

class PointerAccessOp<string mnemonic, int opcode, string pointee, Trait effects>
    : TileOp<mnemonic, opcode, [AttrSizedOperandSegments, effects,
        TypesMatchWith<"the pointers point to the tile's elements", "pointers", pointee,
                       "::tilec::ct::getPointeeTile($_self)">]> {
  let verifier = "verifyPointerAccess";
}

defvar maskSyntax = "(`,` $mask^)? ";
defvar maskType = "(`,` {$mask}^)? ";
defvar tightTokenSyntax = "(`token` `` `=` `` $token^)? ";

def LoadPtrTkoOp : PointerAccessOp<"load_ptr_tko", 61, "result",
                                   DeclareOpInterfaceMethods<MemoryEffectsOpInterface>> {
  let arguments = !con((ins PointerTile:$pointers, Optional<BoolTile>:$mask,
      Optional<NumberTile>:$padding, Optional<TokenType>:$token), loadOrdering,
      (ins Hints:$optimization_hints));
  let results = (outs TileType:$result, TokenType:$result_token);
  let syntax = !strconcat(orderingSyntax, "$pointers", maskSyntax, "(`,` $padding^)?", tightTokenSyntax,
      hintSyntax, "attr-dict `:` {$pointers}", maskType,
      "(`,` {$padding}^)? `->` {$result} `,` {$result_token}");
  let definitions = loadEffects;
}

def StorePtrTkoOp : PointerAccessOp<"store_ptr_tko", 101, "value", MemoryEffects<[MemWrite]>> {
  let arguments = !con((ins PointerTile:$pointers, TileType:$value, Optional<BoolTile>:$mask,
      Optional<TokenType>:$token), storeOrdering, (ins Hints:$optimization_hints));
  let results = (outs TokenType:$result_token);
  let syntax = !strconcat(orderingSyntax, "$pointers `,` $value", maskSyntax, tightTokenSyntax,
      hintSyntax, "attr-dict `:` {$pointers} `,` {$value}", maskType, "`->` {$result_token}");
}

class AtomicOp<string mnemonic, int opcode, list<string> values, dag mode, string valueSyntax>
    : PointerAccessOp<mnemonic, opcode, "result", MemoryEffects<[MemRead, MemWrite]>> {
  let arguments = !con((ins PointerTile:$pointers),
      !dag(ins, !listsplat(TileType, !size(values)), values),
      (ins Optional<BoolTile>:$mask, Optional<TokenType>:$token), atomicOrdering, mode);
  let results = (outs TileType:$result, TokenType:$result_token);
  let syntax = !strconcat("$memory_ordering_semantics $memory_scope $pointers `,` ", valueSyntax, maskSyntax,
      tightTokenSyntax, "attr-dict `:` {$pointers} `,` {$value}", maskType,
      "`->` {$result} `,` {$result_token}",
      !if(!eq(!size(values), 2), " `` custom<SameAs>(ref(type($value)), type($expected))", ""));
}

def AtomicCASTkoOp : AtomicOp<"atomic_cas_tko", 7, ["expected", "value"], (ins), "$expected `,` $value">;
def AtomicRMWTkoOp : AtomicOp<"atomic_rmw_tko", 8, ["value"], (ins AtomicRMWMode:$mode), "$mode `,` $value">;
