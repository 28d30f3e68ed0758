// What an instance asks of its launches, and which variants serve them.
#include "codegen/abi/printing.h"
#include "codegen/emit/emit.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::emit {

using abi::Condition;
using mlir::AffineExpr;
using sema::Term;
using sema::TermKind;
using Relation = Condition::Relation;

namespace {

/// What TMA and the widest loads and stores need.
constexpr int64_t alignmentBytes = 16;

class Describer {
public:
  Describer(mlir::MLIRContext &context, sema::Program &program, const sema::Instance &instance)
      : context(context), program(program), instance(instance), function(*instance.entry.function) {
  }

  abi::Instance run() {
    result.name = instance.name;
    result.entry = function.name;
    result.position = position(function.span);
    result.doc = llvm::join(llvm::map_range(function.item->doc,
                                            [&](Span line) {
                                              StringRef text = program.sources.text(line);
                                              text.consume_front(" ");
                                              return text;
                                            }),
                            "\n");
    for (auto [parameter, argument] : llvm::zip(function.generics.parameters, instance.arguments))
      addGeneric(parameter->name.str(), argument, parameter->constType);
    for (auto [parameter, type] : llvm::zip(function.parameters, instance.parameterTypes))
      addParameter(parameter.syntax->pattern->name, type);
    slots = abi::flatten(result.parameters);

    for (unsigned index = 0; index < result.parameters.size(); ++index)
      requireShape(index);
    for (const sema::LaunchTerm &side : instance.entry.grid)
      result.grid.push_back(expression(side.term));
    if (!result.grid.empty())
      result.grid.resize(3, number(1));
    for (const sema::LaunchTerm &precondition : instance.entry.preconditions)
      if (!precondition.term->is(TermKind::Int))
        requirePrecondition(precondition);

    std::string symbol = abi::spellInAscii(result.name);
    if (std::vector<Condition> facts = alignmentFacts(); !facts.empty())
      result.variants.push_back({symbol + "__aligned", 32, std::move(facts)});
    result.variants.push_back({symbol});
    return std::move(result);
  }

private:
  abi::SourcePosition position(Span span) const {
    const SourceFile &file = program.sources.fileOf(span);
    LineColumn at = file.position(span.begin);
    return {file.path, at.line, at.column};
  }

  AffineExpr number(int64_t value) const { return mlir::getAffineConstantExpr(value, &context); }

  AffineExpr slot(abi::Slot::Kind kind, unsigned parameter, unsigned axis = 0) const {
    auto found = llvm::find_if(slots, [&](const abi::Slot &each) {
      return each.kind == kind && each.parameter == parameter && each.axis == axis;
    });
    return mlir::getAffineSymbolExpr(found - slots.begin(), &context);
  }

  void addGeneric(const std::string &name, Term argument, Term constType) {
    if (argument->is(TermKind::List))
      for (auto [index, element] : llvm::enumerate(argument->args))
        addGeneric(name + "_" + std::to_string(index), element, constType->args[0]);
    else if (!constType)
      result.generics.push_back({name, argument->scalar()});
    else if (constType->isScalar(Scalar::Bool))
      result.generics.push_back({name, argument->value != 0});
    else
      result.generics.push_back({name, argument->value});
  }

  void addParameter(ast::Name name, Term type) {
    abi::Parameter &parameter = result.parameters.emplace_back(name.text.str());
    parameter.position = position(name.span);
    parameter.isMutable = !type->is(TermKind::Scalar) && type->value;
    if (type->is(TermKind::Reference)) {
      parameter.kind = abi::Parameter::Kind::Tensor;
      type = type->args[0];
      llvm::append_range(parameter.shape, sema::integersOf(type->args[1]));
    } else if (type->is(TermKind::Pointer)) {
      parameter.kind = abi::Parameter::Kind::Pointer;
    }
    parameter.element = (type->is(TermKind::Scalar) ? type : type->args[0])->scalar();
  }

  /// A shared tensor has the extents that it declares; a mutable one sets the grid, or agrees with
  /// it.
  void requireShape(unsigned index) {
    const abi::Parameter &parameter = result.parameters[index];
    if (parameter.kind != abi::Parameter::Kind::Tensor)
      return;
    std::vector<AffineExpr> grid(3, number(1));
    for (auto [axis, side] : llvm::enumerate(parameter.shape)) {
      AffineExpr extent = slot(abi::Slot::Kind::Extent, index, axis);
      if (parameter.isMutable)
        grid[axis] = extent.ceilDiv(side);
      else if (side != abi::dynamicExtent)
        result.requirements.push_back({extent, Relation::Equal, number(side),
                                       "the type of `" + parameter.name + "`", parameter.position});
    }
    if (!parameter.isMutable)
      return;
    for (auto [own, agreed] : llvm::zip(grid, result.grid))
      if (own != agreed)
        result.requirements.push_back(
            {own, Relation::Equal, agreed, "a grid that fits every output", parameter.position});
    if (result.grid.empty())
      result.grid = std::move(grid);
  }

  AffineExpr expression(Term term) const {
    if (term->is(TermKind::Int))
      return number(term->value);
    if (term->is(TermKind::Apply) && term->value == int(sema::ConstOp::Argument))
      return slot(abi::Slot::Kind::Value, term->args[0]->value);
    if (term->is(TermKind::Apply) && term->value == int(sema::ConstOp::Extent))
      return slot(abi::Slot::Kind::Extent, term->args[0]->args[0]->value, term->args[1]->value);
    AffineExpr a = expression(term->args[0]);
    AffineExpr b = expression(term->args[1]);
    if (term->is(TermKind::Apply))
      return a.ceilDiv(b);
    auto op = static_cast<BinaryOp>(term->value);
    return op == BinaryOp::Add   ? a + b
           : op == BinaryOp::Sub ? a - b
           : op == BinaryOp::Mul ? a * b
                                 : a.floorDiv(b);
  }

  void requirePrecondition(const sema::LaunchTerm &precondition) {
    auto op = static_cast<BinaryOp>(precondition.term->value);
    ArrayRef<Term> sides = precondition.term->args;
    bool isMultiple = sides[0]->is(TermKind::Binary) && sides[0]->value == int(BinaryOp::Rem);
    if (isMultiple)
      sides = sides[0]->args;
    AffineExpr left = expression(sides[0]);
    AffineExpr right = expression(sides[1]);
    if (op == BinaryOp::Greater || op == BinaryOp::GreaterEqual)
      std::swap(left, right);
    if (op == BinaryOp::Greater || op == BinaryOp::Less)
      left = left + 1;
    Relation relation = isMultiple              ? Relation::MultipleOf
                        : op == BinaryOp::Equal ? Relation::Equal
                                                : Relation::AtMost;
    result.requirements.push_back(
        {left, relation, right, "a precondition", position(precondition.span)});
  }

  /// Every tensor's rows are dense, aligned, and a whole number of the widest accesses long.
  std::vector<Condition> alignmentFacts() const {
    std::vector<Condition> facts;
    for (auto [index, each] : llvm::enumerate(slots)) {
      const abi::Parameter &parameter = result.parameters[each.parameter];
      if (parameter.kind != abi::Parameter::Kind::Tensor)
        continue;
      auto assume = [&](Relation relation, int64_t value) {
        facts.push_back({mlir::getAffineSymbolExpr(index, &context), relation, number(value),
                         "the aligned variant", parameter.position});
      };
      int64_t unit = alignmentBytes * 8 / info(parameter.element).bits;
      bool isLast = each.axis + 1 == parameter.shape.size();
      if (each.kind == abi::Slot::Kind::Address) {
        assume(Relation::MultipleOf, alignmentBytes);
      } else if (each.kind == abi::Slot::Kind::Extent) {
        if (isLast && (parameter.isMutable || parameter.shape.back() == abi::dynamicExtent))
          assume(Relation::MultipleOf, unit);
      } else if (isLast) {
        assume(Relation::Equal, 1);
      } else {
        assume(Relation::MultipleOf, unit);
        assume(Relation::AtMost, INT32_MAX);
      }
    }
    return facts;
  }

  mlir::MLIRContext &context;
  sema::Program &program;
  const sema::Instance &instance;
  const sema::Function &function;
  abi::Instance result;
  std::vector<abi::Slot> slots;
};

} // namespace

abi::Instance describe(mlir::MLIRContext &context, sema::Program &program,
                       const sema::Instance &instance) {
  return Describer(context, program, instance).run();
}

} // namespace tilec::emit
