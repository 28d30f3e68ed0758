#include "sema/rules.h"

#include "sema/constant.h"

#include "llvm/ADT/StringSwitch.h"

namespace tilec::sema {

using K = TermKind;
using Domain = Inference::Domain;

namespace {

constexpr int64_t maxTileElements = 1 << 24;

const RuleResult holds{Verdict::Holds};

bool isOne(Term side) { return side->is(K::Int) && side->value == 1; }
bool isKnown(Term shape) {
  return shape->is(K::List) &&
         llvm::all_of(shape->args, [](Term side) { return side->is(K::Int); });
}

/// Saturates, since a shape is not yet known to be sensible.
uint64_t elementCount(Term shape) {
  uint64_t count = 1;
  for (Term side : shape->args)
    count = llvm::SaturatingMultiply<uint64_t>(count, side->value);
  return count;
}

class RuleChecker {
public:
  RuleChecker(ArrayRef<Term> args, Inference &inference, Span span)
      : args(args), inference(inference), terms(inference.terms), span(span) {}

  RuleResult float_type() { return elementIs("f16, bf16, f32 or f64", {ScalarClass::Float}); }
  RuleResult any_float() {
    return elementIs("a float type", {ScalarClass::Float, ScalarClass::StorageFloat});
  }
  RuleResult integer_type() {
    return elementIs("an integer type", {ScalarClass::Signed, ScalarClass::Unsigned});
  }
  RuleResult bits_type() {
    return elementIs("an integer type or bool",
                     {ScalarClass::Signed, ScalarClass::Unsigned, ScalarClass::Bool});
  }
  RuleResult number_type() {
    return elementIs("an integer type, f16, bf16, f32 or f64",
                     {ScalarClass::Signed, ScalarClass::Unsigned, ScalarClass::Float});
  }
  RuleResult signed_type() {
    return elementIs("a signed integer type, f16, bf16, f32 or f64",
                     {ScalarClass::Signed, ScalarClass::Float});
  }

  RuleResult integral() { return args[0]->isScalar(Scalar::I4) ? holds : bits_type(); }

  RuleResult reduction_type() {
    if (args[1]->is(K::Adt) && args[1]->decl->name == "Xchg")
      return typeRule(false, "`{1}` gives the old value back, so it needs `atomic_rmw_tko`");
    return atomic_type();
  }

  RuleResult rounds_to() {
    if (!areScalars() || !args[2]->is(K::Adt))
      return undecided();
    Scalar from = args[0]->scalar();
    Scalar to = args[1]->scalar();
    StringRef mode = args[2]->decl->name;
    bool isExact = from == to || to == Scalar::F64 || (to == Scalar::F32 && from != Scalar::F64);
    bool exists =
        mode == "NearestEven" || (mode == "Zero" && info(to).bits >= 16) ||
        (mode == "NearestAway" ? from == Scalar::F32 && to == Scalar::TF32 : to == Scalar::F32);
    if (to == Scalar::F8E8M0FNU)
      exists = mode == "Zero" || mode == "PositiveInf";
    return typeRule(isExact || exists, "`{0}` cannot be converted to `{1}` with `{2}`");
  }

  RuleResult aligns() {
    if (!args[0]->is(K::Scalar) || !args[1]->is(K::Int))
      return undecided();
    return rule(args[1]->value * 8 >= width(0), Diag::BadArgument,
                "an alignment of {1} is too little for `{0}`");
  }

  RuleResult packs() {
    if (!args[0]->is(K::Scalar))
      return undecided();
    if (width(0) == 1 || width(0) == 8)
      return typeRule(false, "`{0}` is not packed; use `bitcast` or a conversion");
    Term elements = args[1]->args[0];
    Term bytes = args[2]->args[0];
    auto scaled = [&](Term count, int64_t times, int64_t over) {
      return terms.binary(BinaryOp::Div, terms.binary(BinaryOp::Mul, count, terms.integer(times)),
                          terms.integer(over));
    };
    if (elements->is(K::Variable) && bytes->is(K::Variable))
      return undecided();
    bool fits = elements->is(K::Variable)
                    ? inference.unify(elements, scaled(bytes, 8, width(0)), span)
                    : inference.unify(bytes, scaled(elements, width(0), 8), span);
    return shapeRule(fits, "`{1}` of `{0}` is not `{2}` bytes");
  }

  RuleResult scales() {
    if (!areScalars() || !isKnown(args[2]) || !isKnown(args[3]) || args[2]->args.empty())
      return undecided();
    int64_t run = args[2]->args.back()->value / std::max<int64_t>(args[3]->args.back()->value, 1);
    Scalar scale = args[1]->scalar();
    bool isPower = scale == Scalar::F8E8M0FNU;
    if (args[0]->isScalar(Scalar::F4E2M1FN) &&
        (isPower || scale == Scalar::F8E4M3FN || scale == Scalar::F8E5M3FNU))
      return shapeRule(run == 16 || (isPower && run == 32),
                       "`{2}` of `{0}` does not have the right number of `{1}` scales");
    if (isPower && (args[0]->isScalar(Scalar::F8E4M3FN) || args[0]->isScalar(Scalar::F8E5M2)))
      return shapeRule(run == 32, "`{2}` of `{0}` needs one scale for each 32 elements");
    return typeRule(false, "`{0}` cannot be scaled by `{1}`");
  }

  RuleResult view_of() {
    if (!args[0]->is(K::Adt) && !args[0]->isGround())
      return undecided();
    if (!args[0]->is(K::Adt) || !args[0]->decl->isView())
      return typeRule(false, "`{0}` is not a view");
    return typeRule(inference.unify(terms.tuple(args[0]->args.take_front(2)),
                                    terms.tuple(args.drop_front()), span),
                    "the tiles of `{0}` are not `Tile<{1}, {2}>`");
  }

  RuleResult indexes() {
    if (!args[0]->is(K::Adt) || !args[0]->decl->isView() || !args[0]->args[1]->is(K::List) ||
        args[1]->is(K::Variable))
      return undecided();
    ArrayRef<Term> tile = args[0]->args[1]->args;
    Term position = terms.scalar(Scalar::I32);
    TermList wanted(tile.size(), position);
    if (args[0]->decl->name == "GatherScatterView") {
      Term sparse = args[0]->args[2];
      if (!sparse->is(K::Int) || uint64_t(sparse->value) >= tile.size())
        return undecided();
      wanted[sparse->value] =
          terms.adt(inference.program.items.tile, {position, terms.list(tile[sparse->value])});
    }
    bool isArray = args[1]->is(K::Array) && llvm::all_equal(wanted);
    Term type =
        isArray ? terms.array(wanted[0], terms.integer(wanted.size())) : terms.tuple(wanted);
    if (inference.unify(args[1], type, span))
      return holds;
    return {Verdict::Fails, Diag::BadArgument,
            "this view is indexed by `" + str(type) + "`, not `" + inference.describe(args[1]) +
                "`"};
  }

  RuleResult views() {
    if (!isKnown(args[0]))
      return undecided();
    return shapeRule(
        !args[0]->args.empty() &&
            llvm::all_of(args[0]->args,
                         [](Term side) { return side->value > 0 || side->value == -1; }),
        "`{0}` is not a tensor's shape: it has an axis, and each extent is positive or -1");
  }

  RuleResult orders() {
    if (!args[0]->is(K::Adt))
      return undecided();
    if (args[0]->args.empty())
      return holds;
    RuleResult rank = checkRule(Rule::same_rank, {args[0]->args[0], args[1]}, inference, span);
    return rank.verdict == Verdict::Holds
               ? checkRule(Rule::permutation, args[0]->args[0], inference, span)
               : rank;
  }

  RuleResult positive() {
    if (!isKnown(args[0]))
      return undecided();
    return shapeRule(llvm::all_of(args[0]->args, [](Term side) { return side->value > 0; }),
                     "each of `{0}` must be positive");
  }

  RuleResult has_rank() {
    if (!args[0]->isGround() || !args[1]->is(K::Int))
      return undecided();
    return shapeRule(int64_t(shapeOfFirst().size()) == args[1]->value,
                     "`{0}` does not have rank {1}");
  }

  RuleResult runs() {
    if (!args[0]->isGround() || !args[1]->is(K::Int) || !args[2]->is(K::Int))
      return undecided();
    ArrayRef<Term> shape = shapeOfFirst();
    return shapeRule(uint64_t(args[2]->value) < shape.size() && args[1]->value > 0 &&
                         args[1]->value <= shape[args[2]->value]->value,
                     "`{0}` has no run of {1} along axis {2}");
  }

  RuleResult exchangeable() {
    if (!args[0]->is(K::Scalar))
      return undecided();
    return typeRule(width(0) >= 32 && !args[0]->isScalar(Scalar::TF32),
                    "an atomic exchange needs 32 or 64 bits, not `{0}`");
  }

  RuleResult countable() {
    Term element = elementOfFirst();
    if (!element->isGround())
      return undecided();
    return typeRule(element->is(K::Pointer) ||
                        (element->is(K::Scalar) && isInteger(element->scalar())),
                    "expected an integer, a pointer or a tile of them, found `{0}`");
  }

  RuleResult bounded() {
    Term element = elementOfFirst();
    if (!element->isGround() || !args[1]->is(K::Int) || !args[2]->is(K::Int))
      return undecided();
    if (!element->is(K::Scalar) || !isSigned(element->scalar()))
      return typeRule(false, "expected a signed integer or a tile of them, found `{0}`");
    unsigned bits = info(element->scalar()).bits;
    return rule(args[1]->value <= args[2]->value && llvm::isIntN(bits, args[1]->value) &&
                    llvm::isIntN(bits, args[2]->value),
                Diag::BadArgument, "{1} to {2} is not a range of `{0}`");
  }

  RuleResult counts_to() {
    // Like a literal, a count is `i32` unless something says otherwise.
    if (inference.domainOf(args[0]) == Domain::Any)
      inference.unify(args[0], inference.fresh(span, "this count's type", Domain::Integer), span);
    if (!args[0]->is(K::Scalar) || !args[1]->is(K::Int))
      return undecided();
    return typeRule(args[1]->value <= 0 ||
                        uint64_t(args[1]->value - 1) <= Constant::largest(args[0]->scalar()).bits,
                    "`{0}` cannot count {1} elements");
  }

  RuleResult same_type() {
    return typeRule(inference.unify(args[0], args[1], span),
                    "expected `{1}`, but the elements are `{0}`");
  }

  RuleResult same_width() {
    if (!areScalars())
      return undecided();
    return typeRule(width(0) == width(1), "`{0}` and `{1}` differ in width");
  }

  RuleResult narrower() {
    if (!areScalars())
      return undecided();
    return typeRule(width(0) < width(1), "`{0}` is not narrower than `{1}`");
  }

  RuleResult accumulates() {
    if (!areScalars())
      return undecided();
    Scalar input = args[0]->scalar();
    Scalar sum = args[1]->scalar();
    if (input == Scalar::I8 || input == Scalar::U8)
      return typeRule(sum == Scalar::I32, "products of `{0}` accumulate in `i32`, not `{1}`");
    if (!isFloat(input) || isScale(input))
      return typeRule(false, "matrices of `{0}` cannot be multiplied; use floats, `i8` or `u8`");
    if (input == Scalar::F64)
      return typeRule(sum == input, "products of `{0}` accumulate in `f64`, not `{1}`");
    if (input == Scalar::F16 || info(input).bits <= 8)
      return typeRule(sum == Scalar::F32 || sum == Scalar::F16,
                      "products of `{0}` accumulate in `f32` or `f16`, not `{1}`");
    return typeRule(sum == Scalar::F32, "products of `{0}` accumulate in `f32`, not `{1}`");
  }

  RuleResult takes_mode() {
    if (!args[0]->is(K::Scalar) || !args[1]->is(K::Adt))
      return undecided();
    if (args[1]->decl->attribute("f32_only"))
      return typeRule(args[0]->isScalar(Scalar::F32), "`{1}` exists only for `f32`, not `{0}`");
    // tileiras writes such a padding to the wrong bits.
    if (args[1]->decl->attribute("float_only") && args[1]->decl->module->name == "padding" &&
        args[0]->isScalar(Scalar::TF32))
      return typeRule(false, "`{0}` can be padded only with zero; load `f32` and convert it");
    if (args[1]->decl->attribute("float_only"))
      return typeRule(isFloat(args[0]->scalar()), "`{1}` exists only for floats, not `{0}`");
    return holds;
  }

  RuleResult atomic_type() {
    if (!args[0]->is(K::Scalar) || !args[1]->is(K::Adt))
      return undecided();
    Scalar element = args[0]->scalar();
    if (args[1]->decl->name == "AddF")
      return typeRule(info(element).kind == ScalarClass::Float,
                      "`{1}` needs f16, bf16, f32 or f64, not `{0}`");
    if (args[1]->decl->name == "Xchg")
      return exchangeable();
    return typeRule(width(0) >= 32 && isInteger(element),
                    "`{1}` needs an integer of 32 or 64 bits, not `{0}`");
  }

  RuleResult same_rank() {
    Term a = terms.apply(ConstOp::Rank, args[0]);
    Term b = terms.apply(ConstOp::Rank, args[1]);
    if (!a->is(K::Int) && !b->is(K::Int))
      return a == b ? holds : undecided();
    if (!args[0]->is(K::Variable) && !args[1]->is(K::Variable) && !(a->is(K::Int) && b->is(K::Int)))
      return undecided();
    return shapeRule(inference.unify(a, b, span), "ranks differ: `{0}` against `{1}`");
  }

  RuleResult has_axis() { return axisOf(args[0], args[1]); }

  RuleResult within() {
    if (!args[0]->is(K::Int))
      return undecided();
    return rule(args[0]->value >= args[1]->value && args[0]->value <= args[2]->value,
                Diag::BadArgument, "`{0}` is not between {1} and {2}");
  }

  RuleResult power_of_two() {
    if (!args[0]->is(K::Int))
      return undecided();
    return rule(args[0]->value > 0 && llvm::isPowerOf2_64(args[0]->value), Diag::BadArgument,
                "`{0}` is not a power of two");
  }

  RuleResult broadcasts() {
    if (!areListsOfOneRank(args[0], args[1]))
      return undecided();
    for (auto [from, to] : llvm::zip(args[0]->args, args[1]->args))
      if (from->is(K::Int) && to->is(K::Int) && from != to && !isOne(from))
        return shapeRule(false, "cannot broadcast `{0}` to `{1}`: only a side of 1 can grow");
    return isKnown(args[0]) && isKnown(args[1]) ? holds : undecided();
  }

  RuleResult reshapes() {
    if (!isKnown(args[0]) || !isKnown(args[1]))
      return undecided();
    return shapeRule(elementCount(args[0]) == elementCount(args[1]),
                     "cannot reshape `{0}` to `{1}`: the numbers of elements differ");
  }

  /// The result may be annotated with more or fewer sides of 1, as cutile-rs's kernels do.
  RuleResult reduces() {
    if (RuleResult axis = axisOf(args[0], args[1]);
        axis.verdict == Verdict::Fails || args[0]->is(K::Variable))
      return axis;
    Term reduced = terms.apply(ConstOp::WithoutAxis, {args[0], args[1]});
    if (args[2] == reduced || (args[2]->is(K::Variable) && inference.unify(args[2], reduced, span)))
      return holds;
    if (reduced->is(K::List) && args[2]->is(K::List) && inference.unify(args[2], reduced, span))
      return holds;
    if (!reduced->is(K::List) || !args[2]->is(K::List))
      return undecided();
    auto longSides = [&](Term shape) {
      return terms.list(llvm::filter_to_vector<4>(shape->args, std::not_fn(isOne)));
    };
    Term computed = longSides(reduced);
    Term written = longSides(args[2]);
    // A symbolic side may turn out to be 1.
    if (computed->args.size() > written->args.size() && computed->hasParameters)
      return undecided();
    return result(inference.unify(computed, written, span), reduced,
                  "reducing `{0}` along axis {1}");
  }

  RuleResult permutation() {
    if (!isKnown(args[0]))
      return undecided();
    SmallVector<int64_t> order = integersOf(args[0]);
    llvm::sort(order);
    return shapeRule(llvm::equal(order, llvm::seq<int64_t>(order.size())),
                     "`{0}` does not name each axis once");
  }

  RuleResult permutes() {
    Term permuted = terms.apply(ConstOp::Permuted, {args[0], args[1]});
    if (permuted->isStuck() && permuted->hasVariables)
      return undecided();
    return result(inference.unify(args[2], permuted, span), permuted, "permuting `{0}` by `{1}`");
  }

  RuleResult concatenates() {
    if (RuleResult axis = axisOf(args[0], args[2]); axis.verdict != Verdict::Holds)
      return axis;
    if (!areListsOfOneRank(args[0], args[1]))
      return undecided();
    TermList sides(args[0]->args);
    for (auto [axis, side] : llvm::enumerate(args[1]->args)) {
      if (axis == uint64_t(args[2]->value))
        sides[axis] = terms.binary(BinaryOp::Add, sides[axis], side);
      else if (!inference.unify(sides[axis], side, span))
        return shapeRule(false,
                         "cannot join `{0}` and `{1}` along axis {2}: their other sides differ");
    }
    return result(inference.unify(args[3], terms.list(sides), span), terms.list(sides),
                  "joining `{0}` and `{1}`");
  }

  RuleResult slices() {
    if (!isKnown(args[0]) || !isKnown(args[1]))
      return undecided();
    return shapeRule(llvm::all_of(llvm::zip(args[0]->args, args[1]->args),
                                  [](auto sides) {
                                    auto [whole, part] = sides;
                                    return part->value > 0 && whole->value % part->value == 0;
                                  }),
                     "`{0}` does not divide into slices of `{1}`");
  }

  RuleResult multiplies() {
    if (!areListsOfOneRank(args[0], args[1]) || !areListsOfOneRank(args[0], args[2]))
      return undecided();
    ArrayRef<Term> a = args[0]->args;
    ArrayRef<Term> b = args[1]->args;
    if (a.size() != 2 && a.size() != 3)
      return shapeRule(false, "a matrix has two axes, or three in a batch, but this is `{0}`");
    if (!inference.unify(a.back(), b[b.size() - 2], span))
      return shapeRule(false, "inner dimensions differ: `{0}` against `{1}`");
    if (a.size() == 3 && !inference.unify(a[0], b[0], span))
      return shapeRule(false, "batch sizes differ: `{0}` against `{1}`");
    TermList product(a);
    product.back() = b.back();
    return result(inference.unify(args[2], terms.list(product), span), terms.list(product),
                  "multiplying `{0}` by `{1}`");
  }

private:
  RuleResult undecided() const {
    return {llvm::any_of(args, [](Term arg) { return arg->hasVariables; }) ? Verdict::Waiting
                                                                           : Verdict::PerInstance};
  }

  /// In `format`, `{0}` and so on are the rule's arguments.
  RuleResult rule(bool isMet, Diag kind, const char *format) const {
    if (isMet)
      return holds;
    auto text = [&](size_t i) { return i < args.size() ? inference.describe(args[i]) : ""; };
    return {Verdict::Fails, kind, llvm::formatv(false, format, text(0), text(1), text(2))};
  }
  RuleResult typeRule(bool isMet, const char *format) const {
    return rule(isMet, Diag::BadElementType, format);
  }
  RuleResult shapeRule(bool isMet, const char *format) const {
    return rule(isMet, Diag::ShapeMismatch, format);
  }

  /// For a rule whose last argument should have been `computed`.
  RuleResult result(bool isMet, Term computed, const char *action) const {
    RuleResult outcome = shapeRule(isMet, action);
    if (!isMet)
      outcome.message +=
          " gives `" + inference.describe(computed) + "`, not `" + str(args.back()) + "`";
    return outcome;
  }

  RuleResult elementIs(StringRef wanted, ArrayRef<ScalarClass> classes) const {
    std::optional<Domain> domain = inference.domainOf(args[0]);
    if (domain == Domain::Any || args[0]->is(K::Parameter))
      return undecided();
    // Whichever type a literal gets, each instance checks it again.
    ScalarClass actual = domain == Domain::Integer ? ScalarClass::Signed : ScalarClass::Float;
    if (args[0]->is(K::Scalar))
      actual = info(args[0]->scalar()).kind;
    return typeRule((domain || args[0]->is(K::Scalar)) && llvm::is_contained(classes, actual),
                    ("expected " + wanted + ", found `{0}`").str().c_str());
  }

  RuleResult axisOf(Term shape, Term axis) const {
    if (!shape->is(K::List) || !axis->is(K::Int))
      return undecided();
    if (uint64_t(axis->value) < shape->args.size())
      return holds;
    return {Verdict::Fails, Diag::ShapeMismatch,
            llvm::formatv("`{0}` has no axis {1}", str(shape), axis->value)};
  }

  Term elementOfFirst() const {
    const LanguageItems &items = inference.program.items;
    return args[0]->decl == items.tile || args[0]->decl == items.pointerTile ? args[0]->args[0]
                                                                             : args[0];
  }
  ArrayRef<Term> shapeOfFirst() const {
    return elementOfFirst() == args[0] ? ArrayRef<Term>() : args[0]->args[1]->args;
  }
  bool areScalars() const { return args[0]->is(K::Scalar) && args[1]->is(K::Scalar); }
  unsigned width(size_t i) const {
    return args[i]->isScalar(Scalar::Bool) ? 1 : info(args[i]->scalar()).bits;
  }
  static bool areListsOfOneRank(Term a, Term b) {
    return a->is(K::List) && b->is(K::List) && a->args.size() == b->args.size();
  }

  ArrayRef<Term> args;
  Inference &inference;
  Terms &terms;
  Span span;
};

} // namespace

Rule ruleNamed(StringRef name) {
  return llvm::StringSwitch<Rule>(name)
#define X(rule) .Case(#rule, Rule::rule)
      TILEC_RULES(X);
#undef X
}

RuleResult checkRule(Rule rule, ArrayRef<Term> args, Inference &inference, Span span) {
  RuleChecker checker(args, inference, span);
  switch (rule) {
#define X(name)                                                                                    \
  case Rule::name:                                                                                 \
    return checker.name();
    TILEC_RULES(X)
#undef X
  }
  return holds;
}

Diagnostic &reportBrokenRule(const RuleResult &result, const Decl *requiredBy, Span span,
                             Diagnostics &diagnostics) {
  Diagnostic &error = diagnostics.report(result.kind, span, result.message);
  if (requiredBy && llvm::isa<Function>(requiredBy))
    error.label(span, "in this use of `" + requiredBy->name + "`");
  return error;
}

Rule ruleFor(BinaryOp op) {
  return isArithmetic(op) ? Rule::number_type : isShift(op) ? Rule::integer_type : Rule::bits_type;
}

std::optional<std::string> tileShapeFault(Term shape) {
  if (!isKnown(shape))
    return "it cannot be evaluated";
  for (Term side : shape->args)
    if (side->value <= 0 || !llvm::isPowerOf2_64(side->value))
      return str(side) + " is not a power of two";
  if (elementCount(shape) > maxTileElements)
    return "it has more than 2^24 elements";
  return std::nullopt;
}

} // namespace tilec::sema
