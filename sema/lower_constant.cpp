// Constant expressions inside types and attributes, kept symbolic.
#include "sema/infer.h"
#include "sema/lower.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tilec::sema {

using llvm::cast;
using llvm::dyn_cast;
using K = TermKind;

Term Lowerer::notConstant(Span span) {
  if (!isQuiet)
    program.diagnostics
        .report(Diag::NotConstant, span, ("`" + program.sources.text(span) + "`").str())
        .help(
            "use literals, `const` items, const generics, `const fn` calls and arithmetic on them");
  return terms.error();
}

Term Lowerer::constantIfPlain(const ast::Expr &syntax) {
  llvm::SaveAndRestore quiet(isQuiet, true);
  Term value = constantOfAnyType(syntax, nullptr);
  return value->hasError ? nullptr : value;
}

Term Lowerer::constant(const ast::Expr &syntax, Term constType) {
  return checkedAgainst(constantOfAnyType(syntax, constType), constType, syntax.span);
}

bool Lowerer::isArray(Term constant) {
  if (const auto *parameter = llvm::dyn_cast_if_present<GenericParameter>(constant->decl))
    return parameter->constType->is(K::Array);
  if (constant->is(K::Call))
    return cast<Function>(constant->decl)->result->is(K::Array);
  return constant->is(K::List) ||
         (constant->is(K::Apply) && constant->value >= int(ConstOp::Repeat) &&
          constant->value <= int(ConstOp::Permuted));
}

/// Terms carry no types, so this tells only arrays from scalars, and lengths apart.
Term Lowerer::checkedAgainst(Term value, Term constType, Span span) {
  if (!constType || constType->hasError || value->hasError || value->is(K::Variable))
    return value;
  bool fits = isArray(value) == constType->is(K::Array);
  if (fits && value->is(K::List) && constType->args[1]->is(K::Int))
    fits = value->args.size() == uint64_t(constType->args[1]->value);
  if (fits && value->is(K::Int) && constType->isScalar(Scalar::Bool))
    fits = uint64_t(value->value) <= 1;
  if (fits)
    return value;
  if (!isQuiet)
    program.diagnostics.report(
        Diag::TypeMismatch, span,
        constType->is(K::Array) && !constType->args[1]->is(K::Int) ? "[i32; _]" : str(constType),
        str(value));
  return terms.error();
}

Term Lowerer::constantOfAnyType(const ast::Expr &syntax, Term constType) {
  using Kind = ast::Expr::Kind;
  Term number = terms.scalar(Scalar::I32);
  switch (syntax.kind) {
  case Kind::Error:
    return terms.error();
  case Kind::Literal: {
    const ast::Literal &literal = cast<ast::LiteralExpr>(syntax).literal;
    bool isInteger =
        literal.kind == ast::Literal::Kind::Integer || literal.kind == ast::Literal::Kind::Bool;
    if (literal.kind == ast::Literal::Kind::Float && !isQuiet) {
      program.diagnostics
          .report(Diag::BadArgument, syntax.span, "expected an integer, found a float")
          .help("sides and axes are integers; to bound a tile by a value, use `maximum` or "
                "`minimum`");
      return terms.error();
    }
    return isInteger && llvm::isUInt<63>(literal.integer) ? terms.integer(literal.integer)
                                                          : notConstant(syntax.span);
  }
  case Kind::Path:
    return constantPath(cast<ast::PathExpr>(syntax).path, {}, false);
  case Kind::Unary: {
    const auto &unary = cast<ast::UnaryExpr>(syntax);
    if (unary.op == UnaryOp::Negate)
      return terms.binary(BinaryOp::Sub, terms.integer(0), constant(*unary.operand, number));
    if (unary.op == UnaryOp::Not && constType && constType->isScalar(Scalar::Bool))
      return terms.binary(BinaryOp::Equal, constant(*unary.operand, constType), terms.integer(0));
    return notConstant(syntax.span);
  }
  case Kind::Binary: {
    const auto &binary = cast<ast::BinaryExpr>(syntax);
    Term operands = isLogical(binary.op) ? terms.scalar(Scalar::Bool) : number;
    Term left = constant(*binary.left, operands);
    return terms.binary(binary.op, left, constant(*binary.right, operands));
  }
  case Kind::Cast: {
    // A cast that could change the value is left to `const fn`.
    const auto &conversion = cast<ast::CastExpr>(syntax);
    StringRef to = program.sources.text(conversion.type->span);
    return to == "usize" || to == "i32" || to == "i64" ? constant(*conversion.operand, number)
                                                       : notConstant(syntax.span);
  }
  case Kind::Array: {
    TermList elements;
    for (const ast::Expr *element : cast<ast::ArrayExpr>(syntax).elements)
      elements.push_back(constant(*element, number));
    return terms.list(elements);
  }
  case Kind::Repeat: {
    const auto &repeat = cast<ast::RepeatExpr>(syntax);
    return terms.apply(ConstOp::Repeat,
                       {constant(*repeat.element, number), constant(*repeat.count, number)});
  }
  case Kind::Field: {
    std::optional<Term> part = localConstant && allowsAllConstOps
                                   ? localConstant({program.sources.text(syntax.span), syntax.span})
                                   : std::nullopt;
    return part.value_or(nullptr) ? *part : notConstant(syntax.span);
  }
  case Kind::Index: {
    const auto &index = cast<ast::IndexExpr>(syntax);
    Term array = constant(*index.base, terms.array(number, terms.never()));
    return terms.apply(ConstOp::Index, {array, constant(*index.index, number)});
  }
  case Kind::Block: {
    const auto &block = cast<ast::BlockExpr>(syntax);
    if (llvm::any_of(block.statements, [](const ast::Statement &each) {
          return each.value && each.value->kind == Kind::Error;
        }))
      return terms.error();
    return block.statements.empty() && block.tail ? constantOfAnyType(*block.tail, constType)
                                                  : notConstant(syntax.span);
  }
  case Kind::Call:
    return constantCall(cast<ast::CallExpr>(syntax));
  default:
    return notConstant(syntax.span);
  }
}

Term Lowerer::constantCall(const ast::CallExpr &call) {
  const auto *callee = dyn_cast<ast::PathExpr>(call.callee);
  if (!callee)
    return notConstant(call.span);
  struct Row {
    ConstOp op;
    StringRef spelling;
    size_t arity;
  };
  static constexpr Row rows[] = {
#define X(name, spelling, arity) {ConstOp::name, spelling, arity},
      TILEC_CONST_OPS(X)
#undef X
  };
  StringRef name = callee->path.last().text;
  const Row *row = std::ranges::find(rows, name, &Row::spelling);
  Decl *named = program.lookup(module, name, Namespace::Value);
  bool isOurs = row != std::end(rows) && callee->path.isName() &&
                call.arguments.size() == row->arity &&
                (named ? named->isLibrary : allowsAllConstOps || module->isLibrary);
  if (!isOurs)
    return constantPath(callee->path, call.arguments, true);
  TermList args;
  for (const ast::Expr *argument : call.arguments)
    args.push_back(constant(*argument, nullptr));
  return terms.apply(row->op, args);
}

Term Lowerer::constantPath(const ast::Path &path, ArrayRef<ast::Expr *> callArguments,
                           bool isCall) {
  StringRef name = path.last().text;
  if (path.isName() && !isCall) {
    if (std::optional<Term> local = localConstant ? localConstant(path.last()) : std::nullopt)
      return *local ? *local : notConstant(path.span);
    if (const Generics::Name *generic = generics->find(name); generic && generic->constType) {
      program.mention(path.last().span, *generic);
      return generic->term;
    }
  }
  // Anything else could report an error here that the checker will report again.
  if (isQuiet && !(path.isName() && program.lookup(module, name, Namespace::Value)))
    return terms.error();

  Resolution found;
  Term owner = leadingType(path, Namespace::Value, isCall ? "the function" : "the constant", found);
  if (owner && owner->hasError)
    return owner;
  TermList args;
  auto *function = llvm::dyn_cast_if_present<Function>(owner ? nullptr : found.decl);
  if (owner && found.rest.size() == 1) {
    Inference scratch(program, generics);
    function = scratch.findMember(owner, name, path.span, args).function;
    if (function)
      program.mention(path.last().span, function);
    scratch.solve();
    for (Term &arg : args)
      arg = scratch.resolve(arg);
    if (llvm::any_of(args, [](Term arg) { return arg->hasVariables; }))
      function = nullptr;
  }
  if (!function || !function->isConst || function->isValue == isCall)
    return notConstant(path.span);
  program.resolved(function);
  if (!function->result || callArguments.size() != function->parameters.size())
    return notConstant(path.span);
  Term element = function->result->is(K::Array) ? function->result->args[0] : function->result;
  if (!element->hasParameters && (!element->is(K::Scalar) || isFloat(element->scalar())))
    return notConstant(path.span);
  if (isQuiet && function->generics.written)
    return terms.error();
  arguments(function, &path.segments.back(), path.span, args);
  for (auto [argument, parameter] : llvm::zip(callArguments, function->parameters))
    args.push_back(constant(*argument, parameter.type));
  return terms.make(K::Call, args, 0, function);
}

} // namespace tilec::sema
