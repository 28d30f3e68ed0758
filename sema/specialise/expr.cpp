// Evaluates each kind of node, or hands it on.
#include "sema/specialise/evaluator.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

/// Inside the library, this is the user's call.
const Location *Evaluator::here() {
  if (frame->function->isLibrary && frame->call)
    return frame->call;
  return kernel.arena.make<Location>({span, frame->function->name, frame->call});
}

void Evaluator::explain(Diagnostic &error) {
  unsigned shown = 0;
  for (const Location *at = here(); instance && at->caller && shown < 8; at = at->caller, ++shown)
    if (at->caller->span != error.span)
      error.label(at->caller->span, "in this call of `" + at->function + "`");
  if (instance && !instance->arguments.empty())
    error.note("in the instance `" + instance->spelling + "`");
}

bool Evaluator::satisfies(Rule rule, ArrayRef<Term> args, const Decl *requiredBy) {
  Inference nothingToInfer(program, nullptr);
  RuleResult result = checkRule(rule, args, nothingToInfer, span);
  if (result.verdict == Verdict::Holds)
    return true;
  if (result.verdict != Verdict::Fails)
    result = {Verdict::Fails, Diag::AlwaysFails,
              "a constant in `" + str(terms.tuple(args)) + "` overflows or divides by zero"};
  if (!std::exchange(failed, true))
    explain(reportBrokenRule(result, frame->function->isLibrary ? nullptr : requiredBy,
                             here()->span, program.diagnostics));
  return false;
}

Op &Evaluator::append(Op::Kind kind, ArrayRef<ValueRef> operands) {
  if (isCompileTime)
    fail(Diag::NotConstant, "this value");
  return region->ops.emplace_back(kind, here(), ValueList(operands));
}

ValueRef Evaluator::resultOf(Op &op, Term type) { return op.results.emplace_back(fresh(type)); }

ValueRef Evaluator::eval(const Node &node) {
  llvm::SaveAndRestore current(span, node.span);
  llvm::SaveAndRestore deeper(nesting, nesting + 1);
  if (++steps > maxSteps)
    fail(Diag::LimitExceeded, "the work of inlining, unrolling and evaluating constants",
         std::to_string(maxSteps) + " steps");
  if (nesting > maxNesting || openIfs.size() > maxNesting)
    fail(Diag::LimitExceeded, "the nesting of this code, with its calls inlined,", maxNesting);
  ValueRef value = failed ? nullptr : dispatch(node);
  return failed ? nullptr : value;
}

bool Evaluator::evalAll(ArrayRef<Node *> nodes, ValueList &into) {
  return llvm::all_of(nodes,
                      [&](const Node *node) { return into.emplace_back(eval(*node)) != nullptr; });
}

ValueRef Evaluator::dispatch(const Node &node) {
  ValueList operands;
  auto hasOperands = [&] { return evalAll(node.operands, operands); };
  switch (node.kind) {
  case N::Error:
    failed = true;
    return nullptr;
  case N::Literal:
    return literal(node);
  case N::Constant:
    return fromTerm(concrete(node.term), concrete(node.type));
  case N::Local:
    return load({frame->cells[node.local->index]});
  case N::Function:
  case N::Closure:
    return callable(node);
  case N::Call:
    return hasOperands()
               ? call(node.function, terms.substitute(node.generics, frame->generics), operands)
               : nullptr;
  case N::Launch:
    return hasOperands() ? launch(node, std::move(operands)) : nullptr;
  case N::Invoke:
    return hasOperands() ? invoke(operands[0], ArrayRef(operands).drop_front()) : nullptr;
  case N::Aggregate:
  case N::Repeat:
    return construct(node);
  case N::Field:
    return hasOperands() ? element(operands[0], integer(node.index)) : nullptr;
  case N::Index: {
    // The array is read last, because computing the index may change it.
    std::optional<Place> target = place(node);
    return target ? load(*target) : nullptr;
  }
  case N::Deref:
    if (!hasOperands())
      return nullptr;
    return concrete(node.operands[0]->type)->value && operands[0]->is(V::Reference)
               ? load(places[operands[0]->bits])
               : operands[0];
  case N::Borrow: {
    if (!node.flag)
      return eval(*node.operands[0]);
    std::optional<Place> target = place(*node.operands[0]);
    return target ? reference(std::move(*target)) : nullptr;
  }
  case N::Unary:
    return hasOperands() ? unary(node.unaryOp, operands[0]) : nullptr;
  case N::Binary:
    return hasOperands() ? binary(node.binaryOp, operands[0], operands[1], concrete(node.type))
                         : nullptr;
  case N::Cast:
    return hasOperands() ? convert(operands[0], concrete(node.type)) : nullptr;
  case N::Unreachable:
    return hasOperands() ? undefined(concrete(node.type)) : nullptr;
  case N::Assign:
    return assign(node);
  case N::Block:
    return block(node);
  case N::Let:
    return let(node);
  case N::Matches:
    if (!hasOperands())
      return nullptr;
    bind(*node.patterns[0], operands[0]);
    return matches(*node.patterns[0], operands[0]);
  case N::If:
    return branch(
        eval(*node.operands[0]), [&] { return eval(*node.operands[1]); },
        [&] { return eval(*node.operands[2]); });
  case N::Match:
    return matchArms(node, eval(*node.operands[0]), 0);
  case N::Loop:
    return loop(node);
  case N::For:
    return forLoop(node);
  case N::Jump:
    return jump(node);
  case N::Print:
    if (!hasOperands())
      return nullptr;
    append(Op::Kind::Print, operands).format = node.format;
    return unitValue;
  case N::Assert:
    return assertion(node);
  case N::RequireEqual:
    if (Term a = concrete(node.generics[0]), b = concrete(node.generics[1]); a != b)
      return fail(Diag::ShapeMismatch,
                  llvm::formatv("`{0}` must equal `{1}`, but they are {2} and {3}",
                                str(node.generics[0]), str(node.generics[1]), str(a), str(b)));
    return unitValue;
  }
  return nullptr;
}

ValueRef Evaluator::literal(const Node &node) {
  Term type = concrete(node.type);
  if (node.literal->kind == ast::Literal::Kind::String)
    return string(node.literal->text);
  if (std::optional<Constant> value = Constant::ofLiteral(*node.literal, node.flag, type->scalar()))
    return constant(*value);
  return fail(Diag::LiteralOutOfRange, program.sources.text(node.span), str(type));
}

ValueRef Evaluator::construct(const Node &node) {
  ValueList operands;
  if (!evalAll(node.operands, operands))
    return nullptr;
  Term type = concrete(node.type);
  if (node.is(N::Repeat))
    return aggregate(type, ValueList(partTypes(type)->size(), operands[0]));
  ValueList fields = node.flag ? partsOf(operands.back()) : operands;
  for (auto [place, value] : llvm::zip(node.fields, operands))
    fields[place] = value;
  const auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl);
  return adt && adt->isEnum ? variant(type, node.index, fields) : aggregate(type, fields);
}

ValueRef Evaluator::checkedIndex(ValueRef array, const Node &node) {
  ValueRef index = eval(node);
  if (!index)
    return nullptr;
  uint64_t length = partsOf(array).size();
  if (index->is(V::Constant)) {
    if (uint64_t(index->constant().toInt64()) < length)
      return index;
    // Under a run-time condition, the program may never get here.
    if (region == &kernel.body || frame->function->isLibrary || !length)
      return fail(Diag::AlwaysFails, llvm::formatv("index {0} is outside an array of {1}",
                                                   index->constant().str(), length));
  }
  ValueRef wide =
      index->type->isScalar(Scalar::I32) ? index : convert(index, terms.scalar(Scalar::I64));
  auto number = [&](int64_t value) {
    return constant(Constant::ofInteger(wide->type->scalar(), value));
  };
  ValueRef holds = test(BinaryOp::BitAnd, test(BinaryOp::GreaterEqual, wide, number(0)),
                        test(BinaryOp::Less, wide, number(length)));
  static constexpr FormatPiece message[] = {{"an array's index is out of bounds"}};
  Op &added = append(Op::Kind::Assert, holds);
  added.format = message;
  added.isCheck = !index->is(V::Constant);
  return index->is(V::Constant) ? integer(0) : wide;
}

std::optional<Evaluator::Place> Evaluator::place(const Node &node) {
  if (node.is(N::Local))
    return Place{frame->cells[node.local->index]};
  if (node.is(N::Field) || node.is(N::Index)) {
    std::optional<Place> whole = place(*node.operands[0]);
    ValueRef step = !whole              ? nullptr
                    : node.is(N::Field) ? integer(node.index)
                                        : checkedIndex(load(*whole), *node.operands[1]);
    if (!step)
      return std::nullopt;
    whole->path.push_back(step);
    return whole;
  }
  ValueRef value = eval(node.is(N::Deref) ? *node.operands[0] : node);
  if (!value)
    return std::nullopt;
  if (!node.is(N::Deref))
    return Place{allocate(value)};
  if (!concrete(node.operands[0]->type)->value)
    return Place{allocate(value)};
  return value->is(V::Reference) ? places[value->bits]
                                 : Place{allocate(undefined(concrete(node.type)))};
}

ValueRef Evaluator::assign(const Node &node) {
  ValueRef value = eval(*node.operands[1]);
  std::optional<Place> target = value ? place(*node.operands[0]) : std::nullopt;
  if (!target)
    return nullptr;
  store(*target, node.flag
                     ? binary(node.binaryOp, load(*target), value, concrete(node.operands[0]->type))
                     : value);
  return unitValue;
}

ValueRef Evaluator::check(ValueRef holds, StringRef message) {
  if (holds->is(V::Constant))
    return holds->bits ? unitValue : fail(Diag::AlwaysFails, message);
  if (!instance->entry.uncheckedAccesses) {
    Op &added = append(Op::Kind::Assert, holds);
    added.format = kernel.arena.copy(std::array{FormatPiece{message}});
    added.isCheck = true;
  }
  return unitValue;
}

/// An assertion that is false for an instance is a compile error. So is a panic that every run
/// would reach.
ValueRef Evaluator::assertion(const Node &node) {
  ValueRef condition = eval(*node.operands[0]);
  if (!condition || (condition->is(V::Constant) && condition->bits))
    return condition ? unitValue : nullptr;
  bool isPanic = node.flag || node.operands[0]->is(N::Literal);
  if (condition->is(V::Constant) && (!isPanic || isCompileTime || region == &kernel.body)) {
    std::string message;
    for (const FormatPiece &piece : node.format)
      message += piece.text;
    return fail(Diag::AlwaysFails, message);
  }
  append(Op::Kind::Assert, condition).format = node.format;
  return undefined(concrete(node.type));
}

} // namespace tilec::sema
