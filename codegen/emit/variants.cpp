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

/// Every tensor's rows are dense, aligned, and a whole number of the widest accesses long.
std::vector<Condition> alignmentFacts(mlir::MLIRContext &context, const abi::Instance &interface) {
  std::vector<Condition> facts;
  for (auto [index, each] : llvm::enumerate(abi::flatten(interface.parameters))) {
    const abi::Parameter &parameter = interface.parameters[each.parameter];
    if (parameter.kind == abi::Parameter::Kind::Scalar)
      continue;
    auto assume = [&](Relation relation, int64_t value) {
      facts.push_back({mlir::getAffineSymbolExpr(index, &context), relation,
                       mlir::getAffineConstantExpr(value, &context), "the aligned variant",
                       parameter.position});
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

} // namespace

void chooseVariants(mlir::MLIRContext &context, const sema::Instance &instance,
                    abi::Instance &interface) {
  std::string symbol = abi::spellInAscii(interface.name);
  std::vector<Condition> facts = alignmentFacts(context, interface);
  llvm::erase_if(facts, [&](const Condition &fact) {
    return llvm::any_of(interface.requirements,
                        [&](const Condition &required) { return implies(required, fact); });
  });
  if (instance.entry.isAligned)
    for (Condition &fact : std::exchange(facts, {})) {
      fact.reason = "`#[entry(aligned)]`";
      interface.requirements.push_back(std::move(fact));
    }
  // Each variant would have its own copy of a global.
  if (!facts.empty() && !instance.usesGlobals)
    interface.variants.push_back({symbol + "__aligned", 32, facts});
  interface.variants.push_back({symbol, facts.empty() ? 32U : 64U});
}

} // namespace tilec::emit
