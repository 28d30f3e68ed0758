// Calls that leave the function being specialised: launches, and foreign functions.
#include "sema/specialise/evaluator.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::sema {

/// A test's tensors are in memory that the host can reach. A host function's are not.
bool Evaluator::canRunHere(Builtin which) {
  Function::Role role = instance ? instance->entry.function->role : Function::Role::Helper;
  bool needsBlock = which == Builtin::get_tile_block_id || which == Builtin::get_num_tile_blocks ||
                    which == Builtin::global_cells;
  bool touchesMemory = (which >= Builtin::load_view && which <= Builtin::multimem_store) ||
                       (which >= Builtin::load_ptr && which <= Builtin::atomic_cas);
  if (role == Function::Role::Kernel && which >= Builtin::allocate)
    fail(Diag::Unsupported, which == Builtin::launch
                                ? "launches; those are for `#[host]` functions"
                                : "new tensors; those are for `#[host]` functions");
  else if ((role == Function::Role::Host && touchesMemory) ||
           (role != Function::Role::Kernel && (needsBlock || which == Builtin::foreign)))
    fail(Diag::BadEntry, "only a kernel can do this; put it in an `#[entry]`, and call that");
  return !failed;
}

ValueRef Evaluator::launch(const Node &node, ValueList arguments) {
  ValueRef grid = node.flag ? arguments.pop_back_val() : unitValue;
  if (node.flag && (grid->parts.empty() || grid->parts.size() > 3))
    return fail(Diag::BadArgument, "a grid has one, two or three sides");
  ValueList operands{integer(launches.size()), grid};
  for (ValueList unvisited(llvm::reverse(arguments)); !unvisited.empty();) {
    ValueRef next = loadThrough(unvisited.pop_back_val());
    llvm::append_range(unvisited, llvm::reverse(partsOf(next)));
    if (!partTypes(next->type))
      operands.push_back(next);
  }
  launches.push_back(
      {node.function, terms.substitute(node.generics, frame->generics), node.flag, here()->span});
  return builtin(Builtin::launch, operands, terms.unit());
}

/// The constants are the `&str` parameters and then the generics, or those that `const_args` lists.
/// The results are the `#[inout]` operands and then pure outputs, which are passed as zeros.
ValueRef Evaluator::foreignCall(const Function &function, ArrayRef<Term> generics,
                                ArrayRef<ValueRef> arguments) {
  SmallVector<std::pair<StringRef, ValueRef>> constants;
  ValueList operands;
  TermList updated;
  for (auto [parameter, argument] : llvm::zip(function.parameters, arguments)) {
    if (argument->is(V::String)) {
      constants.emplace_back(parameter.syntax->pattern->name.text, argument);
      continue;
    }
    operands.push_back(argument);
    if (llvm::any_of(parameter.syntax->attributes,
                     [](const ast::Attribute &mark) { return mark.path.last().text == "inout"; }))
      updated.push_back(argument->type);
  }
  for (auto [parameter, argument] : llvm::zip(function.generics.parameters, generics))
    constants.emplace_back(parameter->name, parameter->constType
                                                ? fromTerm(argument, parameter->constType)
                                                : undefined(argument));

  StringRef name = function.name;
  auto chosen = llvm::to_vector<4>(llvm::make_second_range(constants));
  for (const ast::Expr *option : function.attribute("foreign")->arguments) {
    const auto *assignment = llvm::dyn_cast<ast::AssignExpr>(option);
    const auto *value = assignment ? llvm::dyn_cast<ast::LiteralExpr>(assignment->value) : nullptr;
    StringRef key = value ? program.sources.text(assignment->target->span) : "";
    if (key == "name") {
      name = value->literal.text;
      continue;
    }
    if (key != "const_args")
      return fail(Diag::BadAttribute,
                  "a foreign function's options are `name = \"...\"` and `const_args = \"...\"`");
    chosen.clear();
    for (StringRef listed : llvm::split(value->literal.text, ',')) {
      auto *found =
          llvm::find_if(constants, [&](const auto &each) { return each.first == listed.trim(); });
      if (found == constants.end())
        return fail(Diag::BadAttribute, ("`const_args` lists `" + listed.trim() +
                                         "`, which is no generic or `&str` parameter")
                                            .str());
      chosen.push_back(found->second);
    }
  }

  Term type = terms.substitute(function.result, generics);
  ArrayRef<Term> results = type->is(K::Tuple) ? type->args : ArrayRef(type);
  if (results.take_front(updated.size()) != ArrayRef(updated))
    return fail(Diag::BadArgument,
                "a foreign function's results must start with its `#[inout]` operands");
  for (Term output : results.drop_front(updated.size()))
    operands.push_back(undefined(output));
  auto isOperand = [&](ValueRef each) {
    return isMergeable(each->type) && each->type->decl != program.items.token;
  };
  auto isConstant = [](ValueRef each) { return each->is(V::String) || each->type->is(K::Scalar); };
  if (!llvm::all_of(operands, isOperand) || !llvm::all_of(chosen, isConstant))
    return fail(Diag::BadArgument,
                "a foreign function takes and gives tiles, scalars and pointers, and its constants "
                "are strings, integers and element types");
  operands.insert(operands.begin(), {string(name), aggregate(terms.unit(), chosen)});
  return builtin(Builtin::foreign, operands, type);
}

} // namespace tilec::sema
