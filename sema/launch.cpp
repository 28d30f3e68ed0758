// Flattens an instance's parameters, and checks what its options say about a launch.
#include "sema/entry.h"

#include <cmath>

namespace tilec::sema {

using K = TermKind;

namespace {

class InstanceChecker {
public:
  InstanceChecker(Program &program, Instance &instance)
      : program(program), instance(instance), function(*instance.entry.function) {}

  void run() {
    size_t errorsBefore = program.diagnostics.count();
    for (const Function::Parameter &parameter : function.parameters)
      flatten(parameter.syntax->pattern->name.text.str(),
              program.terms.substitute(parameter.type, instance.arguments), *parameter.syntax);
    if (program.diagnostics.count() > errorsBefore)
      return;
    for (Hint &hint : instance.entry.hints) {
      hint.value = program.terms.substitute(hint.value, instance.arguments);
      checkHint(hint);
    }
    for (LaunchTerm &side : instance.entry.grid) {
      side.term = bound(side.term);
      if (!magnitude(side.term))
        refuse(side.span, "this side of the grid is not a launch expression")
            .note(launchExpressions);
    }
    for (LaunchTerm &precondition : instance.entry.preconditions)
      checkPrecondition(precondition.term = bound(precondition.term), precondition.span);

    auto isMapped = [](const LaunchParameter &parameter) { return parameter.map; };
    auto mapped = llvm::find_if(instance.parameters, isMapped);
    if (mapped == instance.parameters.end())
      return;
    if (instance.entry.grid.size() > 1 || instance.entry.coversPrefix)
      refuse(mapped->span,
             "with a mapped output, the grid is a number of blocks, and they cover all of it")
          .help("give `grid = (blocks,)`, or leave it out for one block to each tile");
    for (const LaunchParameter &parameter : instance.parameters)
      if (parameter.type->isMutableReference() && !parameter.map)
        refuse(parameter.span, "beside a mapped output, a block has no piece of a `&mut Tensor`")
            .help("make it a `MappedPartitionMut` too");
  }

private:
  static constexpr int64_t maxParameters = 256;
  static constexpr const char *launchExpressions =
      "those are made of constants, `dim(tensor, axis)` and integer parameters of up to 32 bits, "
      "with `+`, `-`, `*`, "
      "`ceil_div` by a positive constant, and `/` by one where the dividend cannot be negative";

  Diagnostic &refuse(Span span, const llvm::Twine &message) {
    Diagnostic &error = program.diagnostics.report(Diag::BadEntry, span, message.str());
    return instance.arguments.empty() ? error
                                      : error.note("in the instance `" + instance.spelling + "`");
  }

  void flatten(const std::string &path, Term type, const ast::Parameter &syntax) {
    Span span = syntax.type->span;
    auto *adt = llvm::dyn_cast_if_present<Adt>(type->decl);
    bool isMapped = adt == program.items.mapped && !function.runsOnHost();
    if (type->is(K::Tuple) || (adt && !adt->isEnum && !adt->isLibrary)) {
      for (auto [index, part] :
           llvm::enumerate(adt ? program.fieldsOf(type) : TermList(type->args)))
        flatten(path + "." +
                    (adt ? adt->variants[0]->syntax->fields[index].name.text.str()
                         : std::to_string(index)),
                part, syntax);
      return;
    }
    if (type->is(K::Array) && type->args[1]->is(K::Int) && type->args[1]->value <= maxParameters) {
      for (int64_t index = 0; index < type->args[1]->value; ++index)
        flatten(path + "." + std::to_string(index), type->args[0], syntax);
      return;
    }
    LaunchParameter parameter{path, type, syntax.pattern->span};
    if (isMapped) {
      parameter.type = program.terms.reference(program.fieldsOf(type)[0], true);
      parameter.map = type->args[2];
    }
    Term pointee = parameter.type->args.empty() ? type : parameter.type->args[0];
    bool isTensor = parameter.type->is(K::Reference) && program.isTensor(pointee);
    if (!isTensor && !type->is(K::Scalar) && !type->is(K::Pointer))
      refuse(span, "`" + path + "` is a `" + str(type) +
                       "`, but an entry takes scalars, pointers, `&Tensor`, `&mut Tensor`, "
                       "`MappedPartitionMut`, and structs, tuples and arrays of them");
    else if (info((isTensor ? pointee->args[0] : pointee)->scalar()).bits < 8)
      refuse(span, "a parameter's elements are whole bytes")
          .help("pass `f4e2m1fnx2` or `u8`, and `unpack` it");
    else if (type->is(K::Pointer) && !function.isUnsafe)
      program.diagnostics.report(Diag::NeedsUnsafe, span, "a pointer parameter", "an `unsafe fn`");
    else if (isTensor)
      checkTensor(pointee->args[1], parameter, span);
    if (instance.parameters.size() == maxParameters)
      program.diagnostics.report(Diag::LimitExceeded, span, "the number of parameters",
                                 maxParameters);
    instance.parameters.push_back(std::move(parameter));
  }

  void checkTensor(Term shape, const LaunchParameter &parameter, Span span) {
    auto isExtent = [&](Term side) {
      return side->is(K::Int) && llvm::isInt<32>(side->value) &&
             (side->value > 0 || (side->value == -1 && !parameter.map));
    };
    if (!shape->is(K::List) || shape->args.empty() || shape->args.size() > (parameter.map ? 3 : 8))
      refuse(span, parameter.map ? "a mapped output has one to three axes"
                                 : "a tensor has one to eight axes");
    else if (!llvm::all_of(shape->args, isExtent))
      refuse(span,
             "`" + str(shape) + "` is not a tensor's shape: each side is positive, or -1 for any");
    else if (Term map = parameter.map;
             map &&
             (llvm::any_of(map->args,
                           [](Term side) { return side->value < 0 || side->value > 1024; }) ||
              (map->args.size() == 3 && map->args[0]->value > 1)))
      refuse(span,
             "`" + str(map) +
                 "` is not a map: each entry is from 0 to 1024, and a leading axis has 0 or 1");
  }

  /// With the instance's generics, and its own numbers for its parameters.
  Term bound(Term term) const {
    if (!term->isApplied(ConstOp::Argument))
      return program.terms.substitute(program.terms.map(term, [&](Term arg) { return bound(arg); }),
                                      instance.arguments);
    ArrayRef<std::string> names = instance.entry.launchNames;
    uint64_t index = term->args[0]->value;
    auto found = std::ranges::find(instance.parameters, index < names.size() ? names[index] : "",
                                   &LaunchParameter::path);
    return program.terms.apply(ConstOp::Argument,
                               program.terms.integer(found - instance.parameters.begin()));
  }

  void checkHint(const Hint &hint) {
    if (hint.key == "allow_tma")
      return;
    int64_t value = hint.value->value;
    int64_t highest = hint.key == "num_cta_in_cga" || hint.key == "max_divisibility" ? 16 : 32;
    if (hint.key == "num_cta_in_cga" && hint.architecture.starts_with("sm_8"))
      highest = 1;
    if (hint.key == "latency")
      highest = 10;
    int64_t lowest = hint.key == "min_ctas_per_sm" ? 0 : 1;
    bool mustBePower =
        hint.key != "occupancy" && hint.key != "min_ctas_per_sm" && hint.key != "latency";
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
    auto isSide = [&](Term side) { return isLayout(side) || magnitude(side); };
    if (!isSide(isMultiple ? left->args[0] : left) || !isSide(condition->args[1]))
      refuse(span, "a precondition compares launch expressions, or has the form `x % n == 0`; a "
                   "side may also be `stride(tensor, axis)` or `address(tensor)`")
          .note(launchExpressions);
  }

  static bool isDivisor(Term term) { return term->is(K::Int) && term->value > 0; }

  bool hasAxis(Term applied) const {
    Term type = typeOfArgument(applied->args[0]);
    return type->is(K::Reference) && applied->args[1]->is(K::Int) &&
           uint64_t(applied->args[1]->value) < type->args[0]->args[1]->args.size();
  }

  /// These have 64 bits, so they take part in no arithmetic.
  bool isLayout(Term term) const {
    if (term->isApplied(ConstOp::Address))
      return typeOfArgument(term->args[0])->is(K::Reference) ||
             typeOfArgument(term->args[0])->is(K::Pointer);
    return term->isApplied(ConstOp::Stride) && hasAxis(term);
  }

  /// The launcher rounds down, which is Rust's division only for such a dividend.
  static bool isNonNegative(Term term) {
    if (term->is(K::Binary))
      return term->value != int(BinaryOp::Sub) && llvm::all_of(term->args, isNonNegative);
    return term->isApplied(ConstOp::Extent) || (term->is(K::Int) && term->value >= 0) ||
           (term->isApplied(ConstOp::CeilDiv) && isNonNegative(term->args[0]));
  }

  Term typeOfArgument(Term term) const {
    bool isValid = term->isApplied(ConstOp::Argument) &&
                   uint64_t(term->args[0]->value) < instance.parameters.size();
    return isValid ? instance.parameters[term->args[0]->value].type : program.terms.error();
  }

  /// A bound on a launch expression's size; nothing if it is none, or could overflow.
  std::optional<double> magnitude(Term term) const {
    if (term->is(K::Int))
      return std::abs(double(term->value));
    if (Term type = typeOfArgument(term);
        type->is(K::Scalar) && isInteger(type->scalar()) && info(type->scalar()).bits <= 32)
      return std::ldexp(1.0, info(type->scalar()).bits - isSigned(type->scalar())) - 1;
    if (term->isApplied(ConstOp::Extent))
      return hasAxis(term) ? std::optional<double>(INT32_MAX) : std::nullopt;
    auto op = static_cast<BinaryOp>(term->value);
    if (!term->isApplied(ConstOp::CeilDiv) &&
        (!term->is(K::Binary) || !isArithmetic(op) || op == BinaryOp::Rem))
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

} // namespace

void checkLaunch(Program &program, Instance &instance) { InstanceChecker(program, instance).run(); }

} // namespace tilec::sema
