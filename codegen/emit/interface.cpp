// What an instance asks of its launches.
#include "codegen/emit/emit.h"
#include "codegen/emit/variants.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::emit {

using abi::Condition;
using mlir::AffineExpr;
using sema::Term;
using sema::TermKind;
using Relation = Condition::Relation;

namespace {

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
    for (const sema::LaunchParameter &parameter : instance.parameters)
      addParameter(parameter);
    slots = abi::flatten(result.parameters);

    for (const sema::LaunchTerm &side : instance.entry.grid)
      result.grid.push_back(expression(side.term));
    if (!result.grid.empty() || function.runsOnHost())
      result.grid.resize(3, number(1));
    for (unsigned index = 0; index < result.parameters.size(); ++index)
      requireShape(index);
    for (const sema::LaunchTerm &precondition : instance.entry.preconditions)
      if (!precondition.term->is(TermKind::Int))
        requirePrecondition(precondition);

    result.isDependent = instance.entry.isDependentLaunch;
    for (const sema::Launch &launch : instance.launches)
      result.callees.push_back(launch.instanceName);
    if (function.runsOnHost())
      result.role = function.role == sema::Function::Role::Test ? abi::Instance::Role::Test
                                                                : abi::Instance::Role::Host;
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

  void addParameter(const sema::LaunchParameter &source) {
    abi::Parameter &parameter = result.parameters.emplace_back(source.path);
    std::ranges::replace(parameter.name, '.', '_');
    parameter.position = position(source.span);
    Term type = source.type;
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
    bool isDivided = parameter.isMutable && !function.runsOnHost();
    std::vector<AffineExpr> grid(3, number(1));
    for (auto [axis, side] : llvm::enumerate(parameter.shape)) {
      AffineExpr extent = slot(abi::Slot::Kind::Extent, index, axis);
      // Past the grid's axes, one piece must cover an output.
      if (isDivided && axis < grid.size())
        grid[axis] = blocksAlong(extent, side, instance.parameters[index].map, axis);
      else if (side != abi::dynamicExtent)
        result.requirements.push_back({extent, isDivided ? Relation::AtMost : Relation::Equal,
                                       number(side), "the type of `" + parameter.name + "`",
                                       parameter.position});
    }
    if (!isDivided)
      return;
    if (instance.parameters[index].map) {
      if (result.grid.empty())
        result.grid = {grid[0] * grid[1] * grid[2], number(1), number(1)};
      else if (!instance.entry.grid.empty() &&
               llvm::none_of(ArrayRef(instance.parameters).take_front(index),
                             [](const sema::LaunchParameter &earlier) { return earlier.map; }))
        result.requirements.push_back(
            {number(1), Relation::AtMost, result.grid[0], "a mapped output", parameter.position});

      return;
    }
    bool isPrefix = instance.entry.coversPrefix || !instance.entry.grid.empty();
    if (result.grid.empty() && !isPrefix)
      result.grid = grid;
    for (auto [axis, own] : llvm::enumerate(grid)) {
      AffineExpr chosen =
          result.grid.empty() ? mlir::getAffineDimExpr(axis, &context) : result.grid[axis];
      if (chosen != own)
        result.requirements.push_back({chosen, isPrefix ? Relation::AtMost : Relation::Equal, own,
                                       "a grid that fits `" + parameter.name + "`",
                                       parameter.position});
    }
  }

  /// One block takes the whole of an axis that is -1 in its piece, or owned in its map.
  AffineExpr blocksAlong(AffineExpr extent, int64_t side, Term map, size_t axis) const {
    return side == abi::dynamicExtent || (map && map->args[axis]->value == 0)
               ? number(1)
               : extent.ceilDiv(side);
  }

  AffineExpr expression(Term term) const {
    if (term->is(TermKind::Int))
      return number(term->value);
    if (term->isApplied(sema::ConstOp::Argument))
      return slot(abi::Slot::Kind::Value, term->args[0]->value);
    if (term->isApplied(sema::ConstOp::Address))
      return slot(abi::Slot::Kind::Address, term->args[0]->args[0]->value);
    if (bool isStride = term->isApplied(sema::ConstOp::Stride);
        isStride || term->isApplied(sema::ConstOp::Extent))
      return slot(isStride ? abi::Slot::Kind::Stride : abi::Slot::Kind::Extent,
                  term->args[0]->args[0]->value, term->args[1]->value);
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

  mlir::MLIRContext &context;
  sema::Program &program;
  const sema::Instance &instance;
  const sema::Function &function;
  abi::Instance result;
  std::vector<abi::Slot> slots;
};

} // namespace

abi::Instance describe(mlir::MLIRContext &context, sema::Program &program,
                       const sema::Instance &instance, const sema::Kernel &kernel) {
  abi::Instance interface = Describer(context, program, instance).run();
  if (interface.role == abi::Instance::Role::Kernel)
    chooseVariants(context, instance, kernel, interface);
  return interface;
}

} // namespace tilec::emit
