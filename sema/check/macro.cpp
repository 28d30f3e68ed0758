// The built-in macros: shapes, printing and assertions.
#include "sema/check/checker.h"

namespace tilec::sema {

Node *Checker::macro(const ast::MacroExpr &syntax) {
  StringRef name = syntax.name.text;
  if (name == "shape" || name == "const_shape")
    return shapeMacro(syntax, program.items.shape);
  if (name == "const_array")
    return shapeMacro(syntax, program.items.array);
  if (name == "print" || name == "cuda_tile_print" || name == "println")
    return print(syntax, name == "println" ? "\n" : "");
  if (name == "assert" || name == "cuda_tile_assert")
    return assertion(syntax, 1, std::nullopt);
  if (name == "assert_eq" || name == "assert_ne")
    return assertion(syntax, 2, name == "assert_eq" ? BinaryOp::Equal : BinaryOp::NotEqual);
  if (name == "assert_close")
    return assertClose(syntax);
  if (name == "launch")
    return launchOnGrid(syntax);
  if (name == "panic" || name == "unreachable")
    return assertion(syntax, 0, std::nullopt);
  report(Diag::UnknownName, syntax.name.span, "the macro", name, "this scope")
      .suggestName(name, {"shape", "const_shape", "const_array", "print", "println",
                          "cuda_tile_print", "assert", "cuda_tile_assert", "assert_eq", "assert_ne",
                          "assert_close", "launch", "panic", "unreachable"});
  return error(syntax.span);
}

Node *Checker::shapeMacro(const ast::MacroExpr &syntax, Adt *adt) {
  TermList sides;
  for (const ast::Expr *side : syntax.arguments)
    sides.push_back(
        lowerer.constant(*side, syntax.arguments.size() == 1 ? nullptr : scalar(Scalar::I32)));
  // One array stands for its elements.
  Term shape = sides.size() == 1 && Lowerer::isArray(sides[0]) ? sides[0] : terms.list(sides);
  Node *noDynamicSides =
      make(N::Aggregate, syntax.span, terms.array(scalar(Scalar::I32), terms.integer(0)));
  return make(N::Aggregate, syntax.span, terms.adt(adt, shape), noDynamicSides);
}

/// Reads `"x = {} and {y:.3}"` and the arguments that follow it.
bool Checker::format(ArrayRef<ast::Expr *> arguments, Span span, SmallVector<FormatPiece> &pieces,
                     SmallVector<Node *> &operands) {
  if (!arguments.empty() && arguments[0]->kind == ast::Expr::Kind::Error)
    return false;
  const auto *string =
      arguments.empty() ? nullptr : llvm::dyn_cast<ast::LiteralExpr>(arguments.consume_front());
  auto fail = [&](const llvm::Twine &message) {
    report(Diag::BadFormat, string ? string->span : span, message.str());
    return false;
  };
  if (!string || string->literal.kind != ast::Literal::Kind::String)
    return fail("the first argument must be a string literal");
  size_t searched = 0; // in the literal as it is written
  for (StringRef rest = string->literal.text; !rest.empty();) {
    size_t brace = std::min(rest.find_first_of("{}"), rest.size());
    bool isEscaped = rest.substr(brace).starts_with("{{") || rest.substr(brace).starts_with("}}");
    FormatPiece &piece = pieces.emplace_back(rest.take_front(brace + isEscaped));
    rest = rest.substr(brace + (isEscaped ? 2 : 0));
    if (isEscaped || rest.empty())
      continue;
    size_t close = rest.find('}');
    if (rest.front() != '{' || close == StringRef::npos)
      return fail("unmatched brace; write `{{` or `}}` for a brace itself");
    auto [variable, style] = rest.slice(1, close).split(':');
    rest = rest.substr(close + 1);
    style.consume_back("?");
    if (!style.empty() &&
        (!style.consume_front(".") || style.getAsInteger(10, piece.precision.emplace()) ||
         *piece.precision > 99))
      return fail("a placeholder is `{}`, `{name}` or `{:.N}`");
    if (variable.empty() && arguments.empty())
      return fail("there are more placeholders than arguments");
    Span named = string->span;
    if (size_t at = program.sources.text(named).find(("{" + variable).str(), searched);
        at != StringRef::npos) {
      searched = at + 1;
      named = {uint32_t(named.begin + searched),
               uint32_t(named.begin + searched + variable.size())};
    }
    ast::PathSegment captured{{variable, named}};
    operands.push_back(derefAll(variable.empty() ? check(*arguments.consume_front())
                                                 : path({named, nullptr, captured}, nullptr)));
    piece.hasOperand = true;
  }
  return arguments.empty() || fail("there are more arguments than placeholders");
}

Node *Checker::print(const ast::MacroExpr &syntax, StringRef ending) {
  SmallVector<FormatPiece> pieces;
  SmallVector<Node *> operands;
  if ((ending.empty() || !syntax.arguments.empty()) &&
      !format(syntax.arguments, syntax.span, pieces, operands))
    return error(syntax.span);
  for (Node *operand : operands)
    if (Term type = known(operand); !isElement(type) && !program.isTile(type) && !type->hasError)
      report(Diag::BadFormat, operand->span,
             "only scalars and tiles can be printed, not `" + describe(type) + "`");
  pieces.push_back({ending});
  Node *node = make(N::Print, syntax.span, terms.unit(), operands);
  node->format = program.arena.copy(pieces);
  return node;
}

/// `assert_close!(actual, expected)`, then perhaps a relative tolerance and an absolute one.
Node *Checker::assertClose(const ast::MacroExpr &syntax) {
  ArrayRef<ast::Expr *> arguments = syntax.arguments;
  if (!checkCount("assert_close", std::clamp<size_t>(arguments.size(), 2, 4), arguments,
                  syntax.name.span, nullptr))
    return abandon(arguments, syntax.span);
  SmallVector<Node *> operands;
  for (const ast::Expr *tensor : arguments.take_front(2))
    operands.push_back(borrow(derefAll(check(*tensor)), false, tensor->span));
  SmallVector<Node *> tolerances;
  for (const ast::Expr *tolerance : arguments.drop_front(2))
    tolerances.push_back(checkAs(*tolerance, scalar(Scalar::F64)));
  operands.push_back(make(N::Aggregate, syntax.span,
                          terms.array(scalar(Scalar::F64), terms.integer(tolerances.size())),
                          tolerances));
  Callee target{
      llvm::cast<Function>(program.lookup(program.core, "assert_close", Namespace::Value))};
  target.generics = inference.freshArguments(target.function, syntax.span);
  return callFunction(std::move(target), operands, {}, syntax.name.span, syntax.span, nullptr);
}

/// The first `tested` arguments are the condition, and the rest its message.
Node *Checker::assertion(const ast::MacroExpr &syntax, size_t tested, std::optional<BinaryOp> op) {
  ArrayRef<ast::Expr *> arguments = syntax.arguments;
  if (arguments.size() < tested) {
    checkCount(syntax.name.text, tested, arguments, syntax.name.span, nullptr);
    return error(syntax.span);
  }
  Node *test = tested ? derefAll(check(*arguments[0])) : boolean(false, syntax.span);
  if (op) {
    Node *right = derefAll(check(*arguments[1]));
    test = make(N::Binary, test->span.to(right->span),
                operatorType(*op, syntax.name.span, test, right), {test, right});
    test->binaryOp = *op;
  }
  Term flag = scalar(Scalar::Bool);
  test = coerce(test, program.isTile(known(test))
                          ? terms.adt(program.items.tile, {flag, known(test)->args[1]})
                          : flag);

  SmallVector<FormatPiece> pieces;
  SmallVector<Node *> operands;
  if (arguments.size() == tested)
    pieces.push_back({program.arena.save(
        ("`" + program.sources.text(syntax.span) + (tested ? "` failed" : "` was reached"))
            .str())});
  else if (format(arguments.drop_front(tested), syntax.span, pieces, operands) && !operands.empty())
    report(Diag::BadFormat, operands[0]->span,
           "a failure's message cannot hold values; `println!` them first");
  Node *node = make(N::Assert, syntax.span, tested ? terms.unit() : terms.never(), test);
  node->format = program.arena.copy(pieces);
  node->flag = !tested;
  return node;
}

} // namespace tilec::sema
