// Structured control flow. Builders make each region's block, with its arguments, and leave it
// empty: the caller adds the terminator.

// A branch ends in `yield`, or leaves through `continue`, `break` or `return`.
def IfOp : RegionOp<"if", 50, [NoRegionArguments, RecursiveMemoryEffects]> {
  let arguments = (ins BoolScalar:$condition);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$then_region, MaxSizedRegion<1>:$else_region);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$results, "::mlir::Value":$condition,
                                 CArg<"bool", "true">:$withElse)>];
  let declarations = [{
    ::mlir::Block *getThenBlock() { return &getThenRegion().front(); }
    ::mlir::Block *getElseBlock() {
      return getElseRegion().empty() ? nullptr : &getElseRegion().front();
    }
  }];
  let syntax = [{$condition (`->` `(` {$results}^ `)`)? custom<Branch>($then_region)
                 (`else` custom<Branch>($else_region)^)? attr-dict}];
  let verifier = "verifyControl";
}

// The step is positive. Only `continue` ends an iteration.
def ForOp : RegionOp<"for", 41, [AllTypesMatch<["lower_bound", "upper_bound", "step"]>,
                                 RecursiveMemoryEffects, SingleBlock]> {
  let arguments = (ins IntScalar:$lower_bound, IntScalar:$upper_bound, IntScalar:$step,
                       Variadic<AnyType>:$init_values, UnitAttr:$unsigned_cmp);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let builders = [OpBuilder<(ins "::mlir::Value":$lowerBound, "::mlir::Value":$upperBound,
      "::mlir::Value":$step, CArg<"::mlir::ValueRange", "{}">:$initValues,
      CArg<"bool", "false">:$unsignedCmp)>];
  let declarations = [{
    ::mlir::BlockArgument getInductionVar() { return getBody()->getArgument(0); }
    ::mlir::Block::BlockArgListType getIterValues() { return getBody()->getArguments().drop_front(); }
  }];
  let verifier = "verifyControl";
}

// `continue` gives the next iteration's values and `break` the results. It may never end, so its
// effects are left unknown.
def LoopOp : RegionOp<"loop", 65, [SingleBlock]> {
  let arguments = (ins Variadic<AnyType>:$init_values);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let builders = [OpBuilder<(ins "::mlir::TypeRange":$results, "::mlir::ValueRange":$initValues)>];
  let declarations = [{
    ::mlir::Block::BlockArgListType getIterValues() { return getBody()->getArguments(); }
  }];
  let verifier = "verifyControl";
}

class ExitOp<string mnemonic, int opcode, list<Trait> traits = []>
    : TileOp<mnemonic, opcode, traits # [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), "// No operands.">];
  let syntax = "attr-dict ($values^ `:` {$values})?";
  let verifier = "verifyExit";
}

def BreakOp : ExitOp<"break", 10>;
def ContinueOp : ExitOp<"continue", 17, [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  // An `if` that skips the rest of an iteration is not dead code.
  let definitions = [{
    void $cppClass::getEffects(Effects &effects) {
      if (::llvm::isa<IfOp>((*this)->getParentOp()))
        effects.emplace_back(::mlir::MemoryEffects::Write::get());
    }
  }];
}
def ReturnOp : ExitOp<"return", 92>;
def YieldOp : ExitOp<"yield", 109, [Pure]>;
