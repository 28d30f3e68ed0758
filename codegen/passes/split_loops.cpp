// Splits a counted loop where its masks start to matter. The first part runs while a comparison
// `rising < limit` holds at every position of its tile, so there the comparison is a constant.
#include "codegen/passes/facts.h"
#include "codegen/passes/passes.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace tilec::passes {
namespace {

using enum ct::ComparisonPredicate;
using enum ct::Signedness;

/// `rising + slope * counter + gap <= limit`, with nothing else that the loop changes.
struct Boundary {
  ct::CmpIOp comparison;
  bool holds; // the comparison's value while that is so
  Spread rising, limit;
  int64_t slope, gap;
};

/// Takes out the counter's terms and gives their factor, unless something else varies.
std::optional<int64_t> takeSlope(Spread &spread, ct::ForOp loop) {
  int64_t slope = 0;
  llvm::erase_if(spread.terms, [&](auto term) {
    bool isCounter = term.first == loop.getInductionVar();
    slope += isCounter ? term.second : 0;
    return isCounter;
  });
  auto isInvariant = [&](auto term) { return isDefinedOutside(term.first, loop); };
  return llvm::all_of(spread.terms, isInvariant) ? std::optional(slope) : std::nullopt;
}

std::optional<Boundary> matchBoundary(ct::CmpIOp comparison, ct::ForOp loop) {
  ct::ComparisonPredicate predicate = comparison.getPredicate();
  std::optional<Spread> a = Spread::match(comparison.getLhs());
  std::optional<Spread> b = Spread::match(comparison.getRhs());
  if (!a || !b || predicate == EQUAL || predicate == NOT_EQUAL ||
      comparison.getSignedness() != Signed ||
      !getElementTypeOrSelf(comparison.getLhs()).isInteger(32))
    return std::nullopt;
  std::optional<int64_t> left = takeSlope(*a, loop), right = takeSlope(*b, loop);
  if (!left || !right || std::min(*left, *right) != 0 || *left == *right)
    return std::nullopt;
  bool holds = (*left != 0) == (predicate == LESS_THAN || predicate == LESS_THAN_OR_EQUAL);
  if (*left == 0)
    std::swap(a, b);
  bool isStrict = holds == (predicate == LESS_THAN || predicate == GREATER_THAN);
  return Boundary{comparison, holds, *a, *b, *left + *right, isStrict ? 1 : 0};
}

/// Finds the boundaries before which a condition gets nearer to the `wanted` value.
void findBoundaries(Value condition, bool wanted, ct::ForOp loop, SmallVector<Boundary> &found,
                    unsigned levels = 6) {
  Operation *op = condition.getDefiningOp();
  if (!op || levels == 0 || !loop->isProperAncestor(op))
    return;
  if (Value opposite = matchNot(condition))
    return findBoundaries(opposite, !wanted, loop, found, levels - 1);
  if (isa<ct::ReshapeOp, ct::BroadcastOp>(op) ||
      (wanted ? isa<ct::AndIOp>(op) : isa<ct::OrIOp>(op)))
    for (Value operand : op->getOperands())
      findBoundaries(operand, wanted, loop, found, levels - 1);
  auto comparison = dyn_cast<ct::CmpIOp>(op);
  if (!comparison || llvm::any_of(found, [&](auto &other) { return other.comparison == op; }))
    return;
  if (auto boundary = matchBoundary(comparison, loop); boundary && boundary->holds == wanted)
    found.push_back(*boundary);
}

SmallVector<Boundary> findBoundaries(ct::ForOp loop) {
  constexpr unsigned largestBody = 512; // in ops; it is about to be doubled
  std::optional<APInt> step = ct::matchInteger(loop.getStep());
  unsigned size = 0;
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    return ++size > largestBody || isa<ct::ForOp, ct::LoopOp>(op) ? WalkResult::interrupt()
                                                                  : WalkResult::advance();
  });
  SmallVector<Boundary> found;
  if (walk.wasInterrupted() || !step || !step->isOne() || loop.getUnsignedCmp())
    return found;
  loop.getBody()->walk([&](Operation *op) {
    if (auto select = dyn_cast<ct::SelectOp>(op); select && select.getType().getRank() != 0) {
      // The side that the loop computes is the one that the mask lets through.
      bool isFillFirst = isDefinedOutside(select.getIfTrue(), loop) &&
                         !isDefinedOutside(select.getIfFalse(), loop);
      findBoundaries(select.getCondition(), !isFillFirst, loop, found);
    } else if (auto branch = dyn_cast<ct::IfOp>(op); branch && !mayEscape(branch)) {
      for (bool wanted : {false, true})
        findBoundaries(branch.getCondition(), wanted, loop, found);
    } else if (auto load = dyn_cast<ct::LoadPtrTkoOp>(op); load && load.getMask()) {
      findBoundaries(load.getMask(), true, loop, found);
    } else if (auto store = dyn_cast<ct::StorePtrTkoOp>(op); store && store.getMask()) {
      findBoundaries(store.getMask(), true, loop, found);
    }
  });
  return found;
}

/// Whether the loop surely starts past the boundary, as one that was split by hand does.
bool startsPast(const Boundary &boundary, ct::ForOp loop, Facts &facts) {
  Facts::Scope scope(facts);
  Linear room = Linear(boundary.limit.low - boundary.rising.high - boundary.gap) -
                facts.getValue(loop.getLowerBound()) * Integer(boundary.slope);
  for (auto [scalar, factor] : boundary.limit.terms)
    room = room + facts.getValue(scalar) * Integer(factor);
  for (auto [scalar, factor] : boundary.rising.terms)
    room = room - facts.getValue(scalar) * Integer(factor);
  return facts.prove(-1 - room);
}

/// Works in 64 bits, where nothing here can wrap.
class Splitter : OpBuilder {
public:
  explicit Splitter(ct::ForOp loop)
      : OpBuilder(loop), loop(loop), wide(ct::TileType::get({}, getI64Type())) {}

  void run(ArrayRef<Boundary> boundaries) {
    Value start = widen(loop.getLowerBound()), end = widen(loop.getUpperBound());
    for (const Boundary &boundary : boundaries)
      end = make<ct::MinIOp>(end, findEnd(boundary, start), Signed);
    Value middle =
        make<ct::TruncIOp>(loop.getLowerBound().getType(), make<ct::MaxIOp>(end, start, Signed));

    IRMapping copies;
    auto first = cast<ct::ForOp>(clone(*loop, copies));
    first.getUpperBoundMutable().assign(middle);
    loop.getLowerBoundMutable().assign(middle);
    loop.getInitValuesMutable().assign(first.getResults());
    setInsertionPoint(first);
    for (Boundary boundary : boundaries) {
      Value mask = copies.lookup(boundary.comparison.getResult());
      mask.replaceAllUsesWith(
          ct::createInteger(*this, loop.getLoc(), mask.getType(), boundary.holds ? 1 : 0));
    }
  }

private:
  template <typename Op>
  Value make(auto... arguments) {
    return Op::create(*this, loop.getLoc(), arguments...);
  }
  Value number(int64_t value) { return ct::createInteger(*this, loop.getLoc(), wide, value); }
  Value widen(Value value) { return make<ct::ExtIOp>(wide, value, Signed); }
  Value plus(Value a, int64_t b) { return make<ct::AddIOp>(a, number(b)); }

  Value sum(const Spread &spread) {
    Value total = number(0);
    for (auto [scalar, factor] : spread.terms)
      total = make<ct::AddIOp>(total, make<ct::MulIOp>(widen(scalar), number(factor)));
    return total;
  }

  /// The first counter past the boundary, or `start` if a side of the comparison might wrap.
  Value findEnd(const Boundary &boundary, Value start) {
    Value rising = sum(boundary.rising), limit = sum(boundary.limit),
          slope = number(boundary.slope);
    Value least =
        plus(make<ct::AddIOp>(rising, make<ct::MulIOp>(start, slope)), boundary.rising.low);
    Value fits =
        make<ct::AndIOp>(make<ct::CmpIOp>(least, number(INT32_MIN), GREATER_THAN_OR_EQUAL, Signed),
                         make<ct::CmpIOp>(plus(limit, boundary.limit.high), number(INT32_MAX),
                                          LESS_THAN_OR_EQUAL, Signed));
    Value room = plus(make<ct::SubIOp>(limit, rising),
                      boundary.limit.low - boundary.rising.high - boundary.gap + boundary.slope);
    Value end = llvm::isPowerOf2_64(boundary.slope)
                    ? make<ct::ShRIOp>(room, number(llvm::Log2_64(boundary.slope)), Signed)
                    : make<ct::DivIOp>(room, slope, Signed, ct::RoundingMode::NEGATIVE_INF);
    return make<ct::SelectOp>(fits, end, start);
  }

  ct::ForOp loop;
  Type wide;
};

} // namespace

bool splitLoops(ct::EntryOp entry, const abi::Instance &instance, const abi::Variant &variant) {
  SmallVector<ct::ForOp> loops;
  entry.walk([&](ct::ForOp loop) { loops.push_back(loop); });
  std::optional<Facts> facts;
  bool hasSplit = false;
  for (ct::ForOp loop : loops) {
    SmallVector<Boundary> boundaries = findBoundaries(loop);
    if (!boundaries.empty() && !facts)
      facts.emplace(entry, instance, variant);
    llvm::erase_if(boundaries, [&](auto &boundary) { return startsPast(boundary, loop, *facts); });
    if (!boundaries.empty())
      Splitter(loop).run(boundaries);
    hasSplit |= !boundaries.empty();
  }
  return hasSplit;
}

} // namespace tilec::passes
