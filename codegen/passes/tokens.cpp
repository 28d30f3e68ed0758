// Gives each `ordered` op the token that ownership calls for. There is one chain for each tensor
// that is written and one for prints; a read of any other tensor waits for nothing.
#include "codegen/passes/passes.h"
#include "codegen/passes/structure.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tilec::passes {
namespace {

/// What the next op of a chain must wait for. Null is nothing.
struct Chain {
  Value writes; // for a read
  Value all;    // for a write
};
using State = SmallVector<Chain>;

constexpr unsigned printChain = 0, everyChain = -1;

/// A chain that passes through an `if` or a loop, as two more tokens.
struct Carried {
  unsigned chain;
  /// If iterations don't wait for each other: the accesses of the earlier ones.
  Value earlierIterations;
};

Value join(OpBuilder &builder, Location location, Value a, Value b) {
  if (!a || !b || a == b)
    return a ? a : b;
  return ct::JoinTokensOp::create(builder, location, a.getType(), ValueRange{a, b});
}

class Orderer {
public:
  explicit Orderer(ct::EntryOp entry) {
    assignChains(entry);
    if (chains.empty())
      return;
    auto builder = OpBuilder::atBlockBegin(entry.getBody());
    nothing = ct::MakeTokenOp::create(builder, entry.getLoc());
    State state(chainCount);
    visit(*entry.getBody(), state);
  }

private:
  void assignChains(ct::EntryOp entry) {
    SetVector<Value> written;
    SmallVector<std::pair<Operation *, Value>> accesses; // with their roots
    bool hasCall = false;
    entry.walk([&](Operation *op) {
      if (auto tensor = dyn_cast<ct::MakeTensorViewOp>(op); tensor && tensor.removeExclusiveAttr())
        written.insert(getRoot(tensor));
      bool isExplicit = isa<ct::TensorTokenOp, ct::TensorWaitOp>(op);
      if (!isExplicit && !takeMark(op, "ordered"))
        return;
      if (isa<ct::PrintTkoOp, ct::PreviewCallOp>(op)) {
        hasCall |= isa<ct::PreviewCallOp>(op);
        chains[op] = isa<ct::PrintTkoOp>(op) ? printChain : everyChain;
        return;
      }
      accesses.emplace_back(op, getRoot(isExplicit ? op->getOperand(0) : Access::match(op)->view));
      if (!isa<ct::LoadViewTkoOp>(op))
        written.insert(accesses.back().second);
    });
    // A pointer that is no parameter, such as a choice between two, may be any of them.
    auto isParameter = [&](Value root) {
      return llvm::is_contained(entry.getBody()->getArguments(), root);
    };
    for (Value root : llvm::make_second_range(accesses))
      if (hasCall || (!isParameter(root) && !written.empty()))
        written.insert(root);
    bool areDistinct = llvm::all_of(written, isParameter);
    chainCount = 1 + written.size();
    for (auto [op, root] : accesses)
      if (auto *place = llvm::find(written, root); place != written.end())
        chains[op] = 1 + (areDistinct ? place - written.begin() : 0);
  }

  void visit(Block &block, State &state) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (auto member = chains.find(&op); member != chains.end()) {
        unsigned chain = member->second;
        chains.erase(member);
        if (chain == everyChain)
          linkCall(&op, state);
        else if (isa<ct::TensorTokenOp, ct::TensorWaitOp>(op))
          linkExplicit(&op, state[chain]);
        else
          link(&op, state[chain]);
      } else if (isa<ct::IfOp, ct::ForOp, ct::LoopOp>(op)) {
        visitControl(&op, state);
      } else if (op.hasTrait<OpTrait::IsTerminator>()) {
        passOn(&op, state);
      }
    }
  }

  static void link(Operation *op, Chain &chain) {
    OpBuilder builder(op);
    bool isRead = isa<ct::LoadViewTkoOp>(op);
    TypeSwitch<Operation *>(op)
        .Case<ct::LoadViewTkoOp, ct::StoreViewTkoOp, ct::AtomicRedViewTkoOp, ct::PrintTkoOp>(
            [&](auto access) {
              Value earlier = isRead ? chain.writes : chain.all;
              if (Value token = join(builder, op->getLoc(), access.getToken(), earlier))
                access.getTokenMutable().assign(token);
            });
    Value done = op->getResults().back();
    builder.setInsertionPointAfter(op);
    if (isRead)
      chain.all =
          join(builder, op->getLoc(), chain.all == chain.writes ? Value() : chain.all, done);
    else
      chain = {done, done};
  }

  void linkExplicit(Operation *op, Chain &chain) const {
    OpBuilder builder(op);
    if (auto wait = dyn_cast<ct::TensorWaitOp>(op)) {
      Value writes = join(builder, op->getLoc(), chain.writes, wait.getToken());
      chain = {writes, chain.all == chain.writes
                           ? writes
                           : join(builder, op->getLoc(), chain.all, wait.getToken())};
    } else {
      op->getResult(0).replaceAllUsesWith(chain.all ? chain.all : nothing);
    }
    op->erase();
  }

  /// A foreign function may touch anything.
  void linkCall(Operation *call, State &state) const {
    OpBuilder builder(call);
    SetVector<Value> earlier;
    for (const Chain &chain : state)
      if (chain.all)
        earlier.insert(chain.all);
    Value token;
    for (Value each : earlier)
      token = join(builder, call->getLoc(), token, each);
    call->insertOperands(call->getNumOperands(), token ? token : nothing);
    Value done = changeResults(call, {}, nothing.getType())->getResults().back();
    llvm::fill(state, Chain{done, done});
  }

  void append(SmallVectorImpl<Value> &tokens, const Chain &chain) const {
    for (Value token : {chain.writes, chain.all})
      tokens.push_back(token ? token : nothing);
  }

  void passOn(Operation *exit, const State &state) {
    OpBuilder builder(exit);
    SmallVector<Value> tokens;
    for (const Carried &carried : carriedBy.lookup(ct::getExitTarget(exit))) {
      Chain chain = state[carried.chain];
      if (carried.earlierIterations)
        chain.writes = chain.all =
            join(builder, exit->getLoc(), carried.earlierIterations, chain.all);
      append(tokens, chain);
    }
    exit->insertOperands(exit->getNumOperands(), tokens);
  }

  /// Whether these ops of one chain touch different tiles on each iteration.
  static bool areIndependent(ArrayRef<Operation *> ops, ct::ForOp loop) {
    std::optional<Access> first = Access::match(ops.front());
    if (!first || !isa<ct::PartitionViewType>(first->view.getType()))
      return false;
    ct::MakeTensorViewOp tensor = getTensor(first->view);
    if (!llvm::all_of(tensor->getOperands(), [&](Value v) { return isDefinedOutside(v, loop); }))
      return false;
    auto tiling = cast<ct::PartitionViewType>(first->view.getType());
    return llvm::any_of(llvm::seq(first->index.size()), [&](size_t axis) {
      return followsCounter(first->index[axis], loop) && llvm::all_of(ops, [&](Operation *op) {
               std::optional<Access> access = Access::match(op);
               auto other =
                   access ? dyn_cast<ct::PartitionViewType>(access->view.getType()) : nullptr;
               return other && getTensor(access->view) == tensor &&
                      other.getDimMap() == tiling.getDimMap() &&
                      other.getTileShape() == tiling.getTileShape() &&
                      access->index[axis] == first->index[axis];
             });
    });
  }

  void visitControl(Operation *op, State &state) {
    SmallVector<SmallVector<Operation *>> members(chainCount);
    op->walk([&](Operation *inner) {
      if (auto own = chains.find(inner); own != chains.end())
        for (auto [chain, ops] : llvm::enumerate(members))
          if (own->second == chain || own->second == everyChain)
            ops.push_back(inner);
    });
    SmallVector<Carried> carried;
    State inside = state;
    for (auto [chain, ops] : llvm::enumerate(members)) {
      if (ops.empty())
        continue;
      carried.push_back({unsigned(chain), {}});
      if (auto branch = dyn_cast<ct::IfOp>(op)) {
        if (!branch.getElseBlock()) {
          auto builder = OpBuilder::atBlockEnd(&branch.getElseRegion().emplaceBlock());
          ct::YieldOp::create(builder, op->getLoc());
        }
        continue;
      }
      SmallVector<Value> inits;
      append(inits, state[chain]);
      getInits(op).append(inits);
      Value writes = op->getRegion(0).addArgument(nothing.getType(), op->getLoc());
      Value all = op->getRegion(0).addArgument(nothing.getType(), op->getLoc());
      if (auto loop = dyn_cast<ct::ForOp>(op); loop && areIndependent(ops, loop))
        carried.back().earlierIterations = all;
      else
        inside[chain] = {writes, all};
    }
    if (!carried.empty())
      op = changeResults(op, {}, SmallVector<Type>(2 * carried.size(), nothing.getType()));
    carriedBy[op] = carried;
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        State copy = inside;
        visit(block, copy);
      }
    carriedBy.erase(op);
    ValueRange tokens = op->getResults().take_back(2 * carried.size());
    for (auto [index, each] : llvm::enumerate(carried))
      state[each.chain] = {tokens[2 * index], tokens[2 * index + 1]};
  }

  DenseMap<Operation *, unsigned> chains;
  unsigned chainCount = 0;
  DenseMap<Operation *, SmallVector<Carried>> carriedBy;
  Value nothing;
};

} // namespace

void orderAccesses(ct::EntryOp entry) { Orderer{entry}; }

} // namespace tilec::passes
