// The facts that make a kernel faster, grouped into variants.
#include "codegen/emit/variants.h"

#include "codegen/abi/printing.h"

namespace tilec::emit {

using abi::Condition;
using Relation = Condition::Relation;

namespace {

/// What TMA and the widest loads and stores need.
constexpr int64_t alignmentBytes = 16;

bool implies(const Condition &known, const Condition &wanted) {
  auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(known.right);
  if (known.left != wanted.left || !constant ||
      (known.relation != wanted.relation && known.relation != Relation::Equal))
    return false;
  int64_t limit = llvm::cast<mlir::AffineConstantExpr>(wanted.right).getValue();
  return wanted.relation == Relation::MultipleOf ? constant.getValue() % limit == 0
         : wanted.relation == Relation::AtMost   ? constant.getValue() <= limit
                                                 : constant.getValue() == limit;
}

using Facts = std::vector<Condition>;
using SlotKind = abi::Slot::Kind;

class Chooser {
public:
  Chooser(mlir::MLIRContext &context, const sema::Kernel &kernel, const abi::Instance &interface)
      : context(context), kernel(kernel), interface(interface),
        slots(abi::flatten(interface.parameters)) {
    survey(kernel.body);
  }

  /// Each tensor's elements are adjacent along its last axis, and its strides fit 32 bits.
  Facts dense() const {
    Facts facts;
    for (auto [index, slot] : llvm::enumerate(slots))
      if (slot.kind == SlotKind::Stride)
        isLast(slot) ? assume(facts, index, Relation::Equal, 1, "a dense row")
                     : assume(facts, index, Relation::AtMost, INT32_MAX, "a 32-bit stride");
    return facts;
  }

  /// Its rows also start at, and are a whole number of, the widest accesses.
  Facts aligned() const {
    Facts facts = dense();
    for (auto [index, slot] : llvm::enumerate(slots)) {
      const abi::Parameter &parameter = interface.parameters[slot.parameter];
      int64_t unit = alignmentBytes * 8 / info(parameter.element).bits;
      if (slot.kind == SlotKind::Address)
        assume(facts, index, Relation::MultipleOf, alignmentBytes, "the aligned variant");
      else if (slot.kind == SlotKind::Stride ? !isLast(slot) : isFreeExtent(index) && isLast(slot))
        assume(facts, index, Relation::MultipleOf, unit, "the aligned variant");
    }
    return facts;
  }

  /// It is also a whole number of the kernel's tiles, so that no access needs a mask.
  Facts whole() const {
    Facts facts = aligned();
    for (auto [index, slot] : llvm::enumerate(slots)) {
      if (!isFreeExtent(index))
        continue;
      const abi::Parameter &parameter = interface.parameters[slot.parameter];
      int64_t side = std::max(tileSides.lookup({slot.parameter, slot.axis}),
                              parameter.isMutable ? parameter.shape[slot.axis] : 1);
      if (side > 1)
        assume(facts, index, Relation::MultipleOf, side, "whole tiles");
    }
    return facts;
  }

  bool hasRows() const {
    return llvm::any_of(interface.parameters, [](auto &each) { return each.shape.size() > 1; });
  }

  bool multiplies = false;

private:
  void survey(const sema::Region &region) {
    using enum sema::Builtin;
    for (const sema::Op &op : region.ops) {
      for (const sema::Region &inner : op.regions)
        survey(inner);
      if (op.kind != sema::Op::Kind::Builtin)
        continue;
      multiplies |= op.builtin == mma || op.builtin == mmaf_scaled;
      if (op.builtin == make_view && op.results[0]->type->args.size() == 2)
        addPartition(op);
    }
  }

  void addPartition(const sema::Op &op) {
    const auto *parameter = llvm::find(kernel.body.parameters, op.operands[0]);
    if (parameter == kernel.body.parameters.end())
      return;
    ArrayRef<sema::Term> order = op.operands[3]->type->args;
    for (auto [axis, side] : llvm::enumerate(op.results[0]->type->args[1]->args)) {
      int64_t &largest = tileSides[{parameter - kernel.body.parameters.begin(),
                                    order.empty() ? axis : order[0]->args[axis]->value}];
      largest = std::max(largest, side->value);
    }
  }

  bool isLast(const abi::Slot &slot) const {
    return slot.axis + 1 == interface.parameters[slot.parameter].shape.size();
  }

  /// An extent that the source does not fix.
  bool isFreeExtent(size_t index) const {
    return slots[index].kind == SlotKind::Extent &&
           llvm::none_of(interface.requirements, [&](const Condition &required) {
             return required.left == mlir::getAffineSymbolExpr(index, &context) &&
                    required.relation == Relation::Equal &&
                    llvm::isa<mlir::AffineConstantExpr>(required.right);
           });
  }

  /// Adds a fact, unless it is known already.
  void assume(Facts &facts, size_t slot, Relation relation, int64_t value,
              const char *reason) const {
    Condition fact{mlir::getAffineSymbolExpr(slot, &context), relation,
                   mlir::getAffineConstantExpr(value, &context), reason,
                   interface.parameters[slots[slot].parameter].position};
    auto settles = [&](const Condition &known) { return implies(known, fact); };
    if (llvm::none_of(interface.requirements, settles) && llvm::none_of(facts, settles))
      facts.push_back(std::move(fact));
  }

  mlir::MLIRContext &context;
  const sema::Kernel &kernel;
  const abi::Instance &interface;
  std::vector<abi::Slot> slots;
  /// The largest side of a tile, by parameter and axis.
  llvm::DenseMap<std::pair<unsigned, unsigned>, int64_t> tileSides;
};

} // namespace

void chooseVariants(mlir::MLIRContext &context, const sema::Instance &instance,
                    const sema::Kernel &kernel, abi::Instance &interface) {
  const Chooser chooser(context, kernel, interface);
  if (instance.entry.isAligned)
    for (Condition &fact : chooser.aligned()) {
      fact.reason = "`#[entry(aligned)]`";
      interface.requirements.push_back(std::move(fact));
    }

  const std::string symbol = abi::spellInAscii(interface.name);
  interface.variants = {{symbol, chooser.dense().empty() ? 32U : 64U}};
  // Each variant would have its own copy of a global.
  if (instance.entry.isAligned || instance.usesGlobals)
    return;
  // Each list of facts extends the one before, so a longer one says more.
  auto addFaster = [&](const char *suffix, Facts facts) {
    if (facts.size() > interface.variants.front().facts.size())
      interface.variants.insert(interface.variants.begin(),
                                {symbol + suffix, 32, std::move(facts)});
  };
  // The other two gain nothing beside `mma`, where TMA does the masking and assembly is slow.
  if (!chooser.multiplies && chooser.hasRows() && chooser.dense().size() < chooser.aligned().size())
    addFaster("__dense", chooser.dense());
  addFaster("__aligned", chooser.aligned());
  if (!chooser.multiplies)
    addFaster("__whole", chooser.whole());
}

} // namespace tilec::emit
