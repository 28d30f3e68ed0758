// Works out the edit that would mend a type error.
#include "sema/advice.h"
#include "sema/check/checker.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::sema {

namespace {

bool isOne(Term side) { return side->is(TermKind::Int) && side->value == 1; }

TermList longSides(Term shape) {
  return llvm::filter_to_vector<4>(shape->args, std::not_fn(isOne));
}

std::string shapeMacroFor(Term shape) {
  std::string text = str(shape);
  return text.starts_with("[") ? "shape!" + text : "shape![" + text + "]";
}

/// Whether `.method()` or `as` after this text would apply to all of it.
bool bindsTightly(StringRef text) {
  int depth = 0;
  for (auto [index, c] : llvm::enumerate(text)) {
    bool opensGenerics = c == '<' && (depth > 0 || text.take_front(index).ends_with("::"));
    bool isBracket = opensGenerics || StringRef("([{").contains(c);
    if (depth == 0 && !isBracket && !isNameByte(c) && !StringRef(".:!").contains(c))
      return false;
    depth += isBracket - StringRef(")]}>").contains(c);
  }
  return !text.starts_with("!");
}

/// The marker that keeps the plain meaning of an operation, for the module of such markers.
StringRef plainMarker(StringRef module) {
  constexpr std::pair<StringRef, StringRef> markers[] = {
      {"rounding", "NearestEven"}, {"ftz", "Disabled"}, {"nan", "Disabled"}, {"overflow", "None"}};
  const auto *found = std::ranges::find(markers, module, &std::pair<StringRef, StringRef>::first);
  return found == std::end(markers) ? "" : found->second;
}

/// The trait of markers, such as `rounding::Exact`, that a parameter of this type must implement.
Trait *markerTrait(const Function &function, Term type) {
  for (const Predicate &predicate : function.generics.predicates)
    if (predicate.trait && predicate.args[0] == type && predicate.trait->isLibrary &&
        predicate.trait->module->item)
      return llvm::cast<Trait>(predicate.trait);
  return nullptr;
}

} // namespace

void Checker::append(Diagnostic &mismatch, const Node &value, const std::string &suffix,
                     StringRef verb) {
  StringRef text = program.sources.text(value.span);
  std::string description = (verb + " it with `" + StringRef(suffix).ltrim() + "`").str();
  if (bindsTightly(text))
    mismatch.fix(value.span.after(), suffix, description);
  else
    mismatch.fix(value.span, "(" + text + ")" + suffix, description);
}

void Checker::offerConversion(Diagnostic &mismatch, const Node &value, Term to) {
  Term from = inference.resolve(value.type);
  auto fits = [&](Term a, Term b) {
    return inference.probe([&] { return inference.unify(a, b); });
  };
  auto isWritable = [](Term term) { return !term->hasVariables && !term->hasError; };
  bool areTiles = program.isTile(from) && program.isTile(to);
  StringRef text = program.sources.text(value.span);
  bool toFloat =
      inference.domainOf(to) == Domain::Float || (to->is(K::Scalar) && isFloat(to->scalar()));

  if (toFloat && value.is(N::Literal) && llvm::all_of(text.ltrim('-'), llvm::isDigit)) {
    mismatch.fix(value.span.after(), ".0", "write it as a float: `" + text + ".0`");
  } else if (isElement(from) && isElement(to) && isWritable(to) && !to->isScalar(Scalar::Bool) &&
             !from->isScalar(Scalar::Bool)) {
    append(mismatch, value, " as " + str(to), "convert");
  } else if (areTiles && fits(from->args[1], to->args[1]) && isWritable(to->args[0])) {
    append(mismatch, value, ".cast::<" + str(to->args[0]) + ">()", "convert");
  } else if (areTiles && fits(from->args[0], to->args[0]) && isWritable(to->args[1]) &&
             from->args[1]->is(K::List) && to->args[1]->is(K::List)) {
    ArrayRef<Term> have = from->args[1]->args;
    ArrayRef<Term> want = to->args[1]->args;
    if (longSides(from->args[1]) == longSides(to->args[1]))
      append(mismatch, value, ".reshape(" + shapeMacroFor(to->args[1]) + ")", "reshape");
    else if (std::ranges::equal(have, want, [](Term a, Term b) { return a == b || isOne(a); }))
      append(mismatch, value, ".broadcast(" + shapeMacroFor(to->args[1]) + ")", "stretch");
    else if (have.size() == 2 && llvm::equal(have, llvm::reverse(want)))
      append(mismatch, value, ".transpose()", "transpose");
  } else if (program.isTile(to) && isElement(from) && fits(from, to->args[0]) &&
             isWritable(to->args[1])) {
    std::string filled = ("constant(" + text + ", " + shapeMacroFor(to->args[1]) + ")").str();
    mismatch.fix(value.span, filled, "make a tile of it: `" + filled + "`");
  } else if (to->is(K::Reference) && fits(from, to->args[0]) && bindsTightly(text)) {
    mismatch.fix(value.span.start(), to->value ? "&mut " : "&", "borrow it");
  } else if (to->isMutableReference() && value.is(N::Borrow) && fits(from->args[0], to->args[0]) &&
             text.starts_with("&")) {
    mismatch.fix(value.operands[0]->span.start(), "mut ", "borrow it mutably");
  }
}

/// Converts the side that would lose less.
void Checker::offerElementConversion(Diagnostic &mismatch, const Node &left, const Node &right) {
  auto elementOf = [&](const Node &side) {
    Term type = inference.resolve(side.type);
    return program.isTile(type) ? type->args[0] : type;
  };
  auto worth = [&](const Node &side) {
    Term element = elementOf(side);
    if (element->is(K::Scalar))
      return std::pair<int, unsigned>(isFloat(element->scalar()) ? 2 : 0,
                                      info(element->scalar()).bits);
    return std::pair<int, unsigned>(
        element->is(K::Parameter) || inference.domainOf(element) == Domain::Float ? 1 : -1, 0);
  };
  const Node &lesser = worth(left) < worth(right) ? left : right;
  Term wanted = elementOf(&lesser == &left ? right : left);
  if (inference.domainOf(wanted) == Domain::Float && !lesser.is(N::Literal))
    wanted = scalar(Scalar::F32);
  Term type = inference.resolve(lesser.type);
  offerConversion(mismatch, lesser,
                  program.isTile(type) ? terms.adt(type->decl, {wanted, type->args[1]}) : wanted);
}

/// For `[M, N]` against `[M]`, offers `[M, 1]`, unless there is more than one such way.
void Checker::offerUnitSides(Diagnostic &mismatch, const Node &left, const Node &right) {
  for (auto [small, large] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    Term part = inference.resolve(small->type);
    Term whole = inference.resolve(large->type)->args[1];
    if (!whole->is(K::List) || !part->args[1]->is(K::List) ||
        part->args[1]->args.size() + 1 != whole->args.size())
      continue;
    SmallVector<Term> ways;
    for (size_t axis = 0; axis < whole->args.size(); ++axis)
      if (terms.apply(ConstOp::WithoutAxis, {whole, terms.integer(axis)}) == part->args[1])
        ways.push_back(terms.apply(ConstOp::WithUnitAxis, {whole, terms.integer(axis)}));
    if (ways.size() == 1)
      offerConversion(mismatch, *small, terms.adt(part->decl, {part->args[0], ways[0]}));
    else
      mismatch.help("`reshape` adds sides of 1");
  }
}

void Checker::offerMarkers(Diagnostic &wrongCount, const Function &called, size_t missing,
                           ArrayRef<ast::Expr *> given) {
  std::string markers;
  for (const Function::Parameter &parameter : ArrayRef(called.parameters).take_back(missing)) {
    const Trait *trait = markerTrait(called, parameter.type);
    StringRef plain = trait ? plainMarker(trait->module->name) : "";
    const auto *marker =
        plain.empty() ? nullptr
                      : llvm::cast<Adt>(program.lookup(trait->module, plain, Namespace::Type));
    if (!marker || !marker->derives(trait->name) || given.empty())
      return;
    markers += ", " + marker->qualifiedName();
  }
  wrongCount.fix(given.back()->span.after(), markers, "add `" + markers.substr(2) + "`");
}

void Checker::checkMarkers(const Function &called, ArrayRef<Node *> operands, TermList &generics) {
  for (auto [parameter, operand] : llvm::zip(called.parameters, operands)) {
    Trait *trait =
        operand && parameter.type->is(K::Parameter) ? markerTrait(called, parameter.type) : nullptr;
    Term given = trait ? inference.resolve(operand->type) : nullptr;
    if (!trait || given->hasError || inference.mayImplement(given, trait))
      continue;
    SmallVector<const Decl *> fitting;
    for (const auto &entry : trait->module->names[int(Namespace::Type)])
      if (const auto *marker = llvm::dyn_cast<Adt>(entry.second);
          marker && marker->derives(trait->name))
        fitting.push_back(marker);
    std::ranges::sort(fitting, {}, [](const Decl *marker) { return marker->span.begin; });
    auto names =
        llvm::map_to_vector(fitting, [](const Decl *marker) { return marker->qualifiedName(); });
    Diagnostic &wrong =
        report(Diag::UnmetBound, operand->span, describe(given), trait->qualifiedName());
    if (!names.empty())
      wrong.note("`" + called.name + "` takes one of `" + llvm::join(names, "`, `") + "`");
    // Orderings and scopes are listed weakest first, and a stronger one is always sound.
    StringRef name = given->decl ? given->decl->name : "";
    if (!names.empty() && given->decl && given->decl->module == trait->module &&
        (name == "Weak" || name == "TileBlock"))
      wrong.fix(operand->span, names[0], "use the weakest of them, `" + names[0] + "`");
    generics[llvm::cast<GenericParameter>(parameter.type->decl)->index] = terms.error();
  }
}

bool Checker::offerCast(Diagnostic &unknown, ast::Name name, ArrayRef<ast::Expr *> arguments,
                        Span call) {
  if ((name.text != "to" && name.text != "astype") || arguments.size() != 1)
    return false;
  StringRef type = program.sources.text(arguments[0]->span);
  Diagnostic renamed{unknown.kind, arguments[0]->span};
  if (adviseOnForeignName(renamed, type.substr(type.rfind('.') + 1)) && !renamed.fixes.empty())
    type = renamed.fixes[0].replacement;
  if (scalarNamed(type) || function.generics.find(type))
    unknown.fix({name.span.begin, call.end}, "cast::<" + type + ">()",
                "write `.cast::<" + type + ">()`");
  return true;
}

bool Checker::rejectPythonCall(const ast::MethodCallExpr &syntax) {
  const auto *prefix = llvm::dyn_cast<ast::PathExpr>(syntax.receiver);
  StringRef module = prefix && prefix->path.isName() ? prefix->path.last().text : "";
  if ((module != "tl" && module != "ct") || visible.lookup(module) ||
      program.lookup(lowerer.module, module, Namespace::Value))
    return false;
  StringRef name = syntax.method.name.text;
  Span span = prefix->span.to(syntax.method.name.span);
  Diagnostic &unknown =
      report(Diag::UnknownName, span, "the function", program.sources.text(span), "this scope");
  if (name == "zeros")
    unknown.help("write `constant(0.0, shape![M, N])`");
  else if ((name == "max" || name == "min") && syntax.arguments.size() == 2)
    unknown.fix(span, "reduce_" + name, "here, it is `reduce_" + name + "`");
  else if (!adviseOnForeignName(unknown, name) &&
           program.lookup(lowerer.module, name, Namespace::Value))
    unknown.fix(span, name, "here, it needs no `" + module + ".`");
  return true;
}

} // namespace tilec::sema
