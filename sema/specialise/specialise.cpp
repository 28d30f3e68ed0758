#include "sema/lower.h"
#include "sema/specialise/evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

Evaluator::Evaluator(Program &program, Kernel &kernel, const Instance *instance)
    : program(program), terms(program.terms), kernel(kernel), instance(instance),
      unitValue(aggregate(terms.unit(), {})), region(&kernel.body) {
  state.exit = integer(0);
  state.exits.insert(0);
}

/// Takes the kernel's parameters in the order that the instance flattened them.
ValueRef Evaluator::entryArgument(Term type) {
  if (std::optional<TermList> parts = partTypes(type))
    return aggregate(type,
                     llvm::map_to_vector(*parts, [&](Term part) { return entryArgument(part); }));
  ValueRef value = kernel.body.parameters.emplace_back(fresh(withoutReferences(type)));
  if (type->is(K::Reference) && !type->value)
    readOnlyTensors.insert(value);
  return type->isMutableReference() ? reference({allocate(value)}) : value;
}

bool Evaluator::runEntry() {
  Function *function = instance->entry.function;
  const Body *body = program.bodyOf(function);
  Frame outermost{function, instance->arguments, std::vector<Cell>(body->localCount), nullptr};
  llvm::SaveAndRestore current(frame, &outermost);
  span = function->span;
  kernel.location = here();
  ValueList arguments;
  for (const Function::Parameter &parameter : function->parameters)
    arguments.push_back(entryArgument(concrete(parameter.type)));
  enclose([&] { return enter(outermost, body->parameters, *body->root, arguments); });
  return !failed;
}

ValueRef Evaluator::runConstant(Function *function, ArrayRef<Term> generics,
                                ArrayRef<Term> arguments) {
  Frame outermost{function, TermList(generics), {}, nullptr};
  llvm::SaveAndRestore current(frame, &outermost);
  span = function->span;
  isCompileTime = true;
  ValueList values;
  for (auto [argument, parameter] : llvm::zip(arguments, function->parameters))
    values.push_back(fromTerm(argument, concrete(parameter.type)));
  return failed ? nullptr : call(function, TermList(generics), values);
}

std::unique_ptr<Kernel> specialise(Program &program, Instance &instance) {
  auto kernel = std::make_unique<Kernel>();
  Evaluator evaluator(program, *kernel, &instance);
  if (!evaluator.runEntry())
    return nullptr;
  instance.usesGlobals = evaluator.usesGlobals;
  instance.launches = std::move(evaluator.launches);
  return kernel;
}

namespace {
Term toTerm(Terms &terms, ValueRef value) {
  if (value && value->is(Value::Kind::Constant))
    return terms.integer(value->constant().toInt64());
  if (!value || !value->is(Value::Kind::Aggregate))
    return terms.error();
  return terms.list(
      llvm::map_to_vector(value->parts, [&](ValueRef part) { return toTerm(terms, part); }));
}
} // namespace

Term evaluateCall(Program &program, Term call) {
  auto *function = llvm::cast<Function>(call->decl);
  size_t genericCount = function->generics.parameters.size();
  Kernel scratch;
  return toTerm(program.terms, Evaluator(program, scratch, nullptr)
                                   .runConstant(function, call->args.take_front(genericCount),
                                                call->args.drop_front(genericCount)));
}

void checkConstant(Program &program, Function &item) {
  Kernel scratch;
  Evaluator(program, scratch, nullptr).runConstant(&item, {}, {});
}

int32_t discriminantOf(Program &program, const Variant &variant) {
  int64_t distance = 0;
  for (const Variant *earlier :
       llvm::reverse(ArrayRef(variant.adt()->variants).take_front(variant.index + 1))) {
    if (const ast::Expr *written = earlier->syntax->discriminant) {
      Term value = Lowerer(program, variant.module, &variant.adt()->generics)
                       .constant(*written, program.terms.scalar(Scalar::I32));
      if (!value->hasError &&
          (!value->is(TermKind::Int) || !llvm::isInt<32>(value->value + distance)))
        program.diagnostics.report(Diag::LiteralOutOfRange, written->span, str(value), "i32");
      return value->value + distance;
    }
    ++distance;
  }
  return variant.index;
}

} // namespace tilec::sema
