// Reads requests for instances, and checks each one's parameters and options.
#include "frontend/parse.h"
#include "sema/constant.h"
#include "sema/entry.h"
#include "sema/infer.h"
#include "sema/lower.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tilec::sema {

using llvm::dyn_cast;
using K = TermKind;

namespace {

std::string spell(Term argument, const GenericParameter &parameter) {
  if (parameter.constType && parameter.constType->isScalar(Scalar::Bool))
    return argument->value ? "true" : "false";
  return str(argument);
}

/// `[4, -1]` gives `4_neg1`.
std::string mangle(StringRef spelling) {
  std::string name;
  for (char c : spelling) {
    if (c == '-')
      name += "neg";
    else if (c == '<' || c == ',')
      name += '_';
    else if (!StringRef(" []>").contains(c))
      name += c;
  }
  return name;
}

class InstanceChecker {
public:
  InstanceChecker(Program &program, Instance &instance)
      : program(program), instance(instance), function(*instance.entry.function) {}

  void run() {
    for (auto [parameter, type] : llvm::zip(function.parameters, instance.parameterTypes))
      if (type->is(K::Reference))
        checkTensor(type->args[0]->args[1], type->value, parameter.syntax->type->span);
    for (Hint &hint : instance.entry.hints) {
      hint.value = program.terms.substitute(hint.value, instance.arguments);
      checkHint(hint);
    }
    for (LaunchTerm &side : instance.entry.grid)
      if (!magnitude(side.term = program.terms.substitute(side.term, instance.arguments)))
        refuse(side.span, "this side of the grid is not a launch expression")
            .note(launchExpressions);
    for (LaunchTerm &precondition : instance.entry.preconditions)
      checkPrecondition(precondition.term =
                            program.terms.substitute(precondition.term, instance.arguments),
                        precondition.span);
    bool hasOutput =
        llvm::any_of(instance.parameterTypes, [](Term type) { return type->isMutableReference(); });
    if (hasOutput && !instance.entry.grid.empty())
      refuse(instance.entry.grid[0].span, "a `&mut Tensor` already sets this entry's grid");
  }

private:
  static constexpr const char *launchExpressions =
      "those are made of constants, `dim(tensor, axis)` and integer parameters of up to 32 bits, "
      "with `+`, `-`, `*`, "
      "and `ceil_div` or `/` by a positive constant";

  Diagnostic &refuse(Span span, const llvm::Twine &message) {
    Diagnostic &error = program.diagnostics.report(Diag::BadEntry, span, message.str());
    return instance.arguments.empty() ? error
                                      : error.note("in the instance `" + instance.spelling + "`");
  }

  void checkTensor(Term shape, bool isMutable, Span span) {
    auto isExtent = [&](Term side) {
      return side->is(K::Int) && llvm::isInt<32>(side->value) &&
             (side->value > 0 || (side->value == -1 && !isMutable));
    };
    if (!shape->is(K::List) || shape->args.empty() || shape->args.size() > (isMutable ? 3 : 8))
      refuse(span, isMutable ? "a `&mut Tensor` has one to three axes, one for each of the grid's"
                             : "a `&Tensor` has one to eight axes");
    else if (!llvm::all_of(shape->args, isExtent))
      refuse(span,
             "`" + str(shape) +
                 (isMutable ? "` is not the shape of one block's piece: each side must be positive"
                            : "` is not a tensor's shape: each extent is positive, or -1 for any"));
  }

  void checkHint(const Hint &hint) {
    int64_t value = hint.value->value;
    int64_t highest = hint.key == "num_cta_in_cga" || hint.key == "max_divisibility" ? 16 : 32;
    if (hint.key == "num_cta_in_cga" && hint.architecture.starts_with("sm_8"))
      highest = 1;
    int64_t lowest = hint.key == "min_ctas_per_sm" ? 0 : 1;
    bool mustBePower = hint.key != "occupancy" && hint.key != "min_ctas_per_sm";
    if (!hint.value->is(K::Int) || value < lowest || value > highest ||
        (mustBePower && !llvm::isPowerOf2_64(value)))
      refuse(hint.span, llvm::formatv("`{0}` is {1} from {2} to {3} here, not {4}", hint.key,
                                      mustBePower ? "a power of two" : "an integer", lowest,
                                      highest, str(hint.value)));
  }

  void checkPrecondition(Term condition, Span span) {
    if (condition->is(K::Int)) {
      if (!condition->value)
        refuse(span, "this precondition can never hold");
      return;
    }
    auto op = static_cast<BinaryOp>(condition->value);
    if (!condition->is(K::Binary) || !isComparison(op) || op == BinaryOp::NotEqual) {
      refuse(span, "a precondition is one comparison with `==`, `<`, `<=`, `>` or `>=`");
      return;
    }
    Term left = condition->args[0];
    bool isMultiple = op == BinaryOp::Equal && condition->args[1] == program.terms.integer(0) &&
                      left->is(K::Binary) && left->value == int(BinaryOp::Rem) &&
                      isDivisor(left->args[1]);
    if (!magnitude(isMultiple ? left->args[0] : left) || !magnitude(condition->args[1]))
      refuse(span, "a precondition compares launch expressions, or has the form `x % n == 0`")
          .note(launchExpressions);
  }

  static bool isDivisor(Term term) { return term->is(K::Int) && term->value > 0; }
  static bool isApplied(Term term, ConstOp op) {
    return term->is(K::Apply) && term->value == int(op);
  }

  /// The launcher rounds down, which is Rust's division only for such a dividend.
  static bool isNonNegative(Term term) {
    if (term->is(K::Binary))
      return term->value != int(BinaryOp::Sub) && llvm::all_of(term->args, isNonNegative);
    return isApplied(term, ConstOp::Extent) || (term->is(K::Int) && term->value >= 0) ||
           (isApplied(term, ConstOp::CeilDiv) && isNonNegative(term->args[0]));
  }

  Term typeOfArgument(Term term) const {
    bool isValid = isApplied(term, ConstOp::Argument) &&
                   uint64_t(term->args[0]->value) < instance.parameterTypes.size();
    return isValid ? instance.parameterTypes[term->args[0]->value] : program.terms.error();
  }

  /// A bound on a launch expression's size; nothing if it is none, or could overflow.
  std::optional<double> magnitude(Term term) const {
    if (term->is(K::Int))
      return std::abs(double(term->value));
    if (Term type = typeOfArgument(term);
        type->is(K::Scalar) && isInteger(type->scalar()) && info(type->scalar()).bits <= 32)
      return std::ldexp(1.0, info(type->scalar()).bits - isSigned(type->scalar())) - 1;
    if (isApplied(term, ConstOp::Extent)) {
      Term type = typeOfArgument(term->args[0]);
      bool hasAxis = type->is(K::Reference) && term->args[1]->is(K::Int) &&
                     uint64_t(term->args[1]->value) < type->args[0]->args[1]->args.size();
      return hasAxis ? std::optional<double>(INT32_MAX) : std::nullopt;
    }
    auto op = static_cast<BinaryOp>(term->value);
    if (!isApplied(term, ConstOp::CeilDiv) &&
        !(term->is(K::Binary) && isArithmetic(op) && op != BinaryOp::Rem))
      return std::nullopt;
    std::optional<double> a = magnitude(term->args[0]);
    std::optional<double> b = magnitude(term->args[1]);
    if (!a || !b)
      return std::nullopt;
    if (term->is(K::Apply) || op == BinaryOp::Div)
      return isDivisor(term->args[1]) && (term->is(K::Apply) || isNonNegative(term->args[0]))
                 ? a
                 : std::nullopt;
    double bound = op == BinaryOp::Mul ? *a * *b : *a + *b;
    return bound < 0x1.8p62 ? std::optional(bound) : std::nullopt;
  }

  Program &program;
  Instance &instance;
  Function &function;
};

bool fitsItsType(Term argument, Term type) {
  if (type->is(K::Array))
    return argument->is(K::List) && llvm::all_of(argument->args, [&](Term each) {
             return fitsItsType(each, type->args[0]);
           });
  return argument->is(K::Int) &&
         Constant::ofInteger(type->scalar(), argument->value).toInt64() == argument->value;
}

class Selector {
public:
  Selector(Program &program, ArrayRef<Entry> entries) : program(program), entries(entries) {}

  void addDefaults() {
    for (const Entry &entry : entries) {
      Function &function = *entry.function;
      if (function.generics.parameters.empty() && !function.attribute("instance"))
        add(entry, {}, "", function.span);
      for (const ast::Attribute &attribute : function.item->attributes)
        if (attribute.path.last().text == "instance")
          addDeclared(entry, attribute);
    }
  }

  void addRequested(const std::string &request) {
    std::optional<InstanceSyntax> syntax = parseInstance(
        program.sources.add(instanceSourceName.str(), request), program.arena, program.diagnostics);
    if (!syntax)
      return;
    const ast::Path &path = syntax->path;
    const Entry *entry = findEntry(path);
    if (!entry)
      return;
    Lowerer lowerer(program, entry->function->module, &noGenerics);
    TermList arguments;
    lowerer.arguments(entry->function, &path.segments.back(), path.span, arguments);
    add(*entry, arguments, syntax->exportedAs.text, path.span);
  }

  std::vector<Instance> instances;

private:
  Diagnostic &refuse(Span span, const llvm::Twine &message) {
    return program.diagnostics.report(Diag::BadInstance, span, message.str());
  }

  const Entry *findEntry(const ast::Path &path) {
    auto isNamed = [&](const Entry &entry) {
      const Decl *decl = entry.function;
      for (const ast::PathSegment &segment : llvm::reverse(path.segments)) {
        if (!decl || decl->name != segment.name.text)
          return false;
        decl = decl->module;
      }
      return true;
    };
    SmallVector<const Entry *> found;
    SmallVector<StringRef> names;
    for (const Entry &entry : entries) {
      names.push_back(entry.function->name);
      if (isNamed(entry))
        found.push_back(&entry);
    }
    const ast::Name &name = path.last();
    if (found.empty())
      program.diagnostics.report(Diag::UnknownName, name.span, "the entry", name.text, "this file")
          .suggestName(name.text, names)
          .note(names.empty() ? "it has no `#[entry]` function"
                              : "its entries are " + llvm::join(names, ", "));
    else if (found.size() > 1)
      program.diagnostics.report(Diag::Ambiguous, name.span, name.text)
          .help("put its module in front: `" + found[0]->function->module->name + "::" + name.text +
                "`");
    return found.size() == 1 ? found[0] : nullptr;
  }

  void addDeclared(const Entry &entry, const ast::Attribute &attribute) {
    ArrayRef<GenericParameter *> parameters = entry.function->generics.parameters;
    Lowerer lowerer(program, entry.function->module, &noGenerics);
    TermList arguments(parameters.size());
    StringRef name;
    for (const ast::Expr *element : attribute.arguments) {
      const auto *assignment = dyn_cast<ast::AssignExpr>(element);
      StringRef key = assignment ? program.sources.text(assignment->target->span) : "";
      const auto *found = std::ranges::find(parameters, key, &GenericParameter::name);
      const auto *string = assignment ? dyn_cast<ast::LiteralExpr>(assignment->value) : nullptr;
      const auto *path = assignment ? dyn_cast<ast::PathExpr>(assignment->value) : nullptr;
      if (key == "name" && string && string->literal.kind == ast::Literal::Kind::String) {
        name = string->literal.text;
      } else if (found == parameters.end() || arguments[(*found)->index]) {
        refuse(element->span, "expected `name = \"...\"`, or one value for each generic of `" +
                                  entry.function->name + "`");
        return;
      } else {
        ast::Type type{ast::Type::Kind::Path, assignment->value->span,
                       path ? path->path : ast::Path()};
        arguments[(*found)->index] = lowerer.argument(
            {path ? &type : nullptr, path ? nullptr : assignment->value, type.span}, **found);
      }
    }
    if (const Term *missing = llvm::find(arguments, nullptr); missing != arguments.end())
      refuse(attribute.span, "this instance gives no value for `" +
                                 parameters[missing - arguments.begin()]->name + "`");
    else
      add(entry, arguments, name, attribute.span);
  }

  void add(const Entry &entry, const TermList &arguments, StringRef name, Span span) {
    std::optional<Instance> instance = makeInstance(program, entry, arguments, name, span);
    if (!instance)
      return;
    auto twin = std::ranges::find(instances, instance->name, &Instance::name);
    if (twin == instances.end())
      instances.push_back(std::move(*instance));
    else if (twin->entry.function != entry.function || twin->arguments != arguments)
      refuse(span, "two instances would be exported as `" + instance->name + "`")
          .label(twin->span, "the other")
          .help("name one of them: `-i NAME=...`, or `#[instance(name = \"...\")]`");
  }

  Program &program;
  ArrayRef<Entry> entries;
  Generics noGenerics;
};

} // namespace

std::optional<Instance> makeInstance(Program &program, const Entry &entry, TermList arguments,
                                     StringRef name, Span span) {
  if (llvm::any_of(arguments, [](Term argument) { return argument->hasError; }))
    return std::nullopt;
  size_t errorsBefore = program.diagnostics.count();
  Function &function = *entry.function;
  SmallVector<std::string> spellings;
  for (auto [argument, parameter] : llvm::zip(arguments, function.generics.parameters)) {
    spellings.push_back(spell(argument, *parameter));
    if (parameter->constType ? !fitsItsType(argument, parameter->constType)
                             : !argument->is(K::Scalar))
      program.diagnostics.report(
          Diag::BadInstance, span,
          llvm::formatv("`{0}` must be {1}, not `{2}`", parameter->name,
                        parameter->constType ? "a value of `" + str(parameter->constType) + "`"
                                             : "an element type",
                        str(argument)));
  }
  if (!name.empty() && (llvm::isDigit(name[0]) || !llvm::all_of(name, [](char c) {
                          return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c);
                        })))
    program.diagnostics.report(Diag::BadInstance, span, "an instance's name must be an identifier");
  Inference inference(program, nullptr);
  inference.requirePredicatesOf(&function, arguments, span);
  inference.solve();
  if (program.diagnostics.count() > errorsBefore)
    return std::nullopt;

  Instance instance{entry, std::move(arguments)};
  instance.spelling =
      function.name.str() + (spellings.empty() ? "" : "<" + llvm::join(spellings, ", ") + ">");
  instance.name = name.empty() ? mangle(instance.spelling) : name.str();
  instance.span = span;
  for (const Function::Parameter &parameter : function.parameters)
    instance.parameterTypes.push_back(program.terms.substitute(parameter.type, instance.arguments));
  InstanceChecker(program, instance).run();
  return program.diagnostics.count() > errorsBefore ? std::nullopt
                                                    : std::optional(std::move(instance));
}

std::vector<Instance> selectInstances(Program &program, ArrayRef<Entry> entries,
                                      ArrayRef<std::string> requests) {
  Selector selector(program, entries);
  if (requests.empty())
    selector.addDefaults();
  for (const std::string &request : requests)
    selector.addRequested(request);
  return std::move(selector.instances);
}

} // namespace tilec::sema
