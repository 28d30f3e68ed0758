// Walks a body in the order that it runs. A borrow lasts as long as its holder is still used: an
// access that conflicts with it spoils the holder, and the error comes when that is used again.
#include "sema/check/ownership.h"

#include "llvm/Support/SaveAndRestore.h"

#include <map>

namespace tilec::sema {

namespace {

using K = TermKind;
using N = Node::Kind;

/// A variable, and the fields that lead from it.
struct Place {
  static constexpr int anyIndex = -1, throughReference = -2;

  const Local *local;
  SmallVector<int, 2> path;

  bool operator==(const Place &) const = default;
  bool overlaps(const Place &other) const {
    return local == other.local && llvm::all_of(llvm::zip(path, other.path), [](auto steps) {
             auto [a, b] = steps;
             return a == b || a < 0 || b < 0;
           });
  }
  /// What lies behind a reference outlives the variable that holds the reference.
  bool isBehindReference(size_t from = 0) const {
    return llvm::is_contained(ArrayRef(path).drop_front(std::min(from, path.size())),
                              throughReference);
  }
};

struct Loan {
  Place place;
  bool isMutable;
  Span span;

  bool operator==(const Loan &) const = default;
};
using Loans = SmallVector<Loan, 2>;

enum class Access : uint8_t { Read, Share, Mutate, Assign, Move, End };

struct Conflict {
  Access access;
  Span span;
  Loan loan;
};

struct Hole {
  Place place;
  Span movedAt; // empty if it never had a value

  bool operator==(const Hole &) const = default;
};

/// What may be so of a variable, on some path.
struct Facts {
  SmallVector<Hole, 1> holes;
  Loans loans;
  std::optional<Conflict> spoilt;
  Span assignedAt; // of one that was declared without a value
};

struct State {
  bool isReached = true;
  std::map<unsigned, Facts> variables; // by index; most have no entry
};

template <class List>
bool addMissing(List &into, const List &from) {
  size_t before = into.size();
  for (const auto &item : from)
    if (!llvm::is_contained(into, item))
      into.push_back(item);
  return into.size() > before;
}

/// True if `into` gained anything.
bool join(State &into, const State &from) {
  if (!from.isReached)
    return false;
  if (!into.isReached) {
    into = from;
    return true;
  }
  bool gained = false;
  for (const auto &[index, facts] : from.variables) {
    Facts &own = into.variables[index];
    gained |= addMissing(own.holes, facts.holes);
    gained |= addMissing(own.loans, facts.loans);
    gained |= (!own.spoilt && facts.spoilt) || (!own.assignedAt && facts.assignedAt);
    own.spoilt = own.spoilt ? own.spoilt : facts.spoilt;
    own.assignedAt = own.assignedAt ? own.assignedAt : facts.assignedAt;
  }
  return gained;
}

class Walker {
public:
  explicit Walker(Inference &inference) : inference(inference), program(inference.program) {}

  void run(const Body &body) {
    for (const Pattern *parameter : body.parameters)
      bind(*parameter, {}, nullptr);
    endScope(0, value(*body.root), body.root->span);
  }

private:
  struct Target {
    State state{false};
    Loans loans;
    size_t scopeSize;
  };

  StringRef text(Span span) const { return program.sources.text(span); }

  bool holdsLoans(Term type) const {
    if (type->is(K::Adt) && (type->decl->isLibrary && type->decl != program.items.option))
      return type->decl->isView();
    if (type->is(K::Adt))
      return llvm::any_of(llvm::cast<Adt>(type->decl)->variants, [&](const Variant *variant) {
        return llvm::any_of(program.fieldsOf(type, variant->index),
                            [&](Term field) { return holdsLoans(field); });
      });
    return type->is(K::Reference) || type->is(K::Function) ||
           llvm::any_of(type->args, [&](Term arg) { return holdsLoans(arg); });
  }

  void report(const Conflict &conflict, Span laterUse) {
    Diagnostics &diagnostics = program.diagnostics;
    if (conflict.access == Access::End) {
      diagnostics.report(Diag::DanglingReference, conflict.loan.span)
          .label(laterUse, "it is still used here");
      return;
    }
    constexpr const char *verbs[] = {"use", "borrow", "mutably borrow", "assign to", "move"};
    diagnostics
        .report(Diag::BorrowConflict, conflict.span, verbs[int(conflict.access)],
                conflict.loan.place.local->name,
                conflict.loan.isMutable ? "mutably borrowed" : "borrowed")
        .label(conflict.loan.span, "the borrow starts here")
        .label(laterUse, "and is still used here");
  }

  static bool conflicts(const Loan &loan, const Place &place, Access access) {
    if ((access == Access::Assign || access == Access::End) &&
        loan.place.isBehindReference(place.path.size()))
      return false;
    return loan.place.overlaps(place) && (loan.isMutable || access >= Access::Mutate);
  }

  void access(const Place &place, Access how, Span span) {
    if (!state.isReached)
      return;
    if (captures && how != Access::End && place.local->index < firstInnerLocal)
      addMissing(*captures, {{place, how == Access::Mutate || how == Access::Assign, span}});
    for (auto &[index, facts] : state.variables)
      for (const Loan &loan : facts.loans)
        if (!facts.spoilt && index != place.local->index && conflicts(loan, place, how))
          facts.spoilt = {how, span, loan};
    auto found = state.variables.find(place.local->index);
    if (how != Access::End && found != state.variables.end())
      checkUse(found->second, place, how, span);
    if (how == Access::Move)
      state.variables[place.local->index].holes.push_back({place, span});
  }

  void checkUse(Facts &facts, const Place &place, Access how, Span span) {
    if (how == Access::Assign && !place.isBehindReference()) {
      llvm::erase_if(facts.holes, [&](const Hole &hole) {
        return hole.place.overlaps(place) && hole.place.path.size() >= place.path.size();
      });
      if (place.path.empty()) {
        facts.loans.clear();
        facts.spoilt.reset();
      }
    }
    if (place.local->isDeferred && !place.local->isMutable && how == Access::Assign &&
        place.path.empty())
      if (Span earlier = std::exchange(facts.assignedAt, span))
        program.diagnostics
            .report(Diag::NotMutable, span, "assign twice to",
                    ("`" + place.local->name + "`, which is not declared `mut`").str())
            .label(earlier, "first assigned here")
            .fix(place.local->span.start(), "mut ",
                 "declare it as `mut " + place.local->name + "`");
    if (std::optional<Conflict> conflict = std::exchange(facts.spoilt, std::nullopt)) {
      report(*conflict, span);
      facts.loans.clear();
    }
    auto *hole =
        llvm::find_if(facts.holes, [&](const Hole &each) { return each.place.overlaps(place); });
    if (hole == facts.holes.end())
      return;
    program.diagnostics
        .report(Diag::NoValue, span, text(span),
                hole->movedAt ? "after it was moved" : "where it may have no value")
        .label(hole->movedAt ? hole->movedAt : place.local->span,
               hole->movedAt ? "moved here" : "declared here");
    facts.holes.clear();
  }

  /// Evaluates the indices. With no variable at its root, `loans` are the temporary's.
  std::optional<Place> placeOf(const Node &node, Loans &loans) {
    if (node.is(N::Local)) {
      if (auto found = state.variables.find(node.local->index); found != state.variables.end())
        loans = found->second.loans;
      return Place{node.local};
    }
    if (!node.is(N::Field) && !node.is(N::Index) && !node.is(N::Deref)) {
      loans = value(node);
      return std::nullopt;
    }
    std::optional<Place> place = placeOf(*node.operands[0], loans);
    if (node.is(N::Index))
      value(*node.operands[1]);
    if (place)
      place->path.push_back(node.is(N::Field)   ? int(node.index)
                            : node.is(N::Index) ? Place::anyIndex
                                                : Place::throughReference);
    return place;
  }

  void take(const Place &place, Term type, Span span) {
    if (inference.isCopy(type))
      return access(place, Access::Read, span);
    if (place.isBehindReference() || llvm::is_contained(place.path, Place::anyIndex))
      program.diagnostics
          .report(Diag::MoveOutOfReference, span, text(span),
                  place.isBehindReference() ? "a reference" : "an array")
          .help("borrow it, or derive `Copy` for its type");
    else
      access(place, Access::Move, span);
  }

  Loans borrow(const Node &operand, bool isMutable, Span span) {
    Loans loans;
    std::optional<Place> place = placeOf(operand, loans);
    if (!place)
      return loans;
    access(*place, isMutable ? Access::Mutate : Access::Share, span);
    // Through a shared reference, nothing is borrowed but what that already borrows.
    for (const Node *root = operand.placeRoot(); root->is(N::Deref);
         root = root->operands[0]->placeRoot())
      if (!root->operands[0]->type->value)
        return loans;
    loans.push_back({*place, isMutable, span});
    return loans;
  }

  /// `place` is what the pattern takes apart, if that is one and is not behind a reference.
  void bind(const Pattern &pattern, const Loans &loans, const Place *place) {
    if (pattern.kind == Pattern::Kind::Binding) {
      if (place)
        take(*place, pattern.local->type, pattern.span);
      scope.push_back(pattern.local);
      state.variables.erase(pattern.local->index);
      if (pattern.local->isDeferred)
        state.variables[pattern.local->index].holes.push_back({{pattern.local}});
      else if (!loans.empty() && holdsLoans(pattern.local->type))
        state.variables[pattern.local->index].loans = loans;
    }
    for (auto [index, part] : llvm::enumerate(pattern.parts)) {
      std::optional<Place> inner;
      if (place &&
          (pattern.kind == Pattern::Kind::Fields || pattern.kind == Pattern::Kind::Variant))
        inner.emplace(*place).path.push_back(index);
      bind(*part, loans,
           inner && !(part->local && part->local->type->is(K::Reference)) ? &*inner : nullptr);
    }
  }

  struct Subject {
    Loans loans;
    std::optional<Place> place;
  };

  /// A pattern moves only the parts that it names.
  Subject subject(const Node &node, ArrayRef<Pattern *> patterns) {
    Subject result;
    if (patterns.size() == 1 && patterns[0]->kind == Pattern::Kind::Binding)
      return {value(node)};
    if (node.type->isMutableReference() && node.is(N::Local)) {
      Place behind = *placeOf(node, result.loans);
      behind.path.push_back(Place::throughReference);
      access(behind, Access::Mutate, node.span);
      result.loans.push_back({behind, true, node.span});
      return result;
    }
    result.place = placeOf(node, result.loans);
    if (result.place)
      access(*result.place, Access::Read, node.span);
    if (node.type->is(K::Reference))
      result.place.reset();
    return result;
  }
  void bind(const Pattern &pattern, const Subject &from) {
    bind(pattern, from.loans, from.place ? &*from.place : nullptr);
  }

  void endScope(size_t size, const Loans &escaping, Span span) {
    for (const Local *local : ArrayRef(scope).drop_front(size)) {
      for (const Loan &loan : escaping)
        if (state.isReached && conflicts(loan, {local}, Access::End))
          report({Access::End, span, loan}, {});
      state.variables.erase(local->index);
    }
    for (const Local *local : ArrayRef(scope).drop_front(size))
      access({local}, Access::End, span);
  }

  Loans scoped(Span span, llvm::function_ref<Loans()> body) {
    size_t size = scope.size();
    Loans loans = body();
    endScope(size, loans, span);
    llvm::erase_if(loans, [&](const Loan &loan) {
      return llvm::is_contained(ArrayRef(scope).drop_front(size), loan.place.local);
    });
    scope.resize(size);
    return loans;
  }

  Loans block(const Node &node) {
    if (node.local)
      targets[node.local] = {State{false}, {}, scope.size()};
    Loans loans = scoped(node.span, [&] {
      Loans last;
      for (const Node *statement : node.operands)
        last = value(*statement);
      return node.flag ? last : Loans();
    });
    if (node.local) {
      join(state, targets[node.local].state);
      addMissing(loans, targets[node.local].loans);
    }
    return loans;
  }

  /// `arm` runs from the state so far, which `outcome` then takes in.
  void alternative(State &outcome, Loans &loans, Span span, llvm::function_ref<Loans()> arm) {
    State before = state;
    addMissing(loans, scoped(span, arm));
    join(outcome, state);
    state = std::move(before);
  }

  Loans branches(const Node &node) {
    State outcome{false};
    Loans loans;
    if (node.is(N::Match)) {
      Subject tested = subject(*node.operands[0], {});
      for (size_t arm = 0; arm < node.patterns.size(); ++arm)
        alternative(outcome, loans, node.span, [&] {
          bind(*node.patterns[arm], tested);
          value(*node.operands[1 + 2 * arm]);
          return value(*node.operands[2 + 2 * arm]);
        });
    } else {
      std::optional<Subject> tested = test(*node.operands[0]);
      alternative(outcome, loans, node.span, [&] {
        if (tested)
          bind(*node.operands[0]->patterns[0], *tested);
        return value(*node.operands[1]);
      });
      alternative(outcome, loans, node.span, [&] { return value(*node.operands[2]); });
    }
    state = std::move(outcome);
    return loans;
  }

  /// For an `if let`, gives what the names are to be bound to.
  std::optional<Subject> test(const Node &condition) {
    if (condition.is(N::Matches))
      return subject(*condition.operands[0], {});
    value(condition);
    return std::nullopt;
  }

  void loop(const Node &node) {
    if (node.is(N::For))
      value(*node.operands[0]);
    State head = state;
    State left{false};
    do {
      state = head;
      std::optional<Subject> tested = node.is(N::Loop) ? test(*node.operands[0]) : std::nullopt;
      if (!node.type->is(K::Never))
        join(left, state);
      scoped(node.span, [&] {
        if (tested)
          bind(*node.operands[0]->patterns[0], *tested);
        return value(*node.operands[1]);
      });
    } while (join(head, state) && program.diagnostics.count() == errorsAtStart);
    state = std::move(left);
  }

  /// The arguments are all evaluated before the callee uses any, so only then can they conflict.
  Loans call(const Node &node) {
    Loans all;
    Loans first;
    for (const Node *operand : node.operands) {
      Loans loans = node.is(N::Invoke) && operand == node.operands[0]
                        ? borrow(*operand, false, operand->span)
                        : value(*operand);
      for (const Loan &earlier : all)
        for (const Loan &loan : loans)
          if (Access how = loan.isMutable ? Access::Mutate : Access::Share;
              earlier != loan && conflicts(earlier, loan.place, how))
            report({how, loan.span, earlier}, {});
      addMissing(all, loans);
      if (operand == node.operands[0])
        first = all;
    }
    if (!holdsLoans(node.type) || node.is(N::Invoke) || (node.function && node.function->isUnsafe))
      return {};
    return node.function && node.function->hasSelf && node.operands[0]->type->is(K::Reference)
               ? first
               : all;
  }

  Loans closure(const Node &node) {
    Loans used;
    {
      llvm::SaveAndRestore outerCaptures(captures, &used);
      llvm::SaveAndRestore outerFirst(firstInnerLocal, node.index);
      State before = state;
      scoped(node.span, [&] {
        for (const Pattern *parameter : node.patterns)
          bind(*parameter, {}, nullptr);
        return value(*node.operands[0]);
      });
      join(state, before);
    }
    Loans loans;
    for (const Loan &use : used) {
      if (auto found = state.variables.find(use.place.local->index); found != state.variables.end())
        addMissing(loans, found->second.loans);
      if (!node.flag)
        loans.push_back(use);
      if (captures && use.place.local->index < firstInnerLocal)
        addMissing(*captures, {use});
    }
    return loans;
  }

  void assign(const Node &node) {
    Loans loans = value(*node.operands[1]);
    Loans held;
    std::optional<Place> place = placeOf(*node.operands[0], held);
    if (!place)
      return;
    if (node.flag)
      access(*place, Access::Read, node.operands[0]->span);
    access(*place, Access::Assign, node.operands[0]->span);
    if (!loans.empty() && holdsLoans(node.operands[0]->type))
      addMissing(state.variables[place->local->index].loans, loans);
  }

  /// What the node's value borrows.
  Loans value(const Node &node) {
    Loans loans;
    switch (node.kind) {
    case N::Local:
    case N::Field:
    case N::Index:
    case N::Deref:
      if (std::optional<Place> place = placeOf(node, loans))
        take(*place, node.type, node.span);
      return loans.empty() || holdsLoans(node.type) ? loans : Loans();
    case N::Borrow:
      return borrow(*node.operands[0], node.flag, node.span);
    case N::Binary:
    case N::Cast:
    case N::Print:
      for (const Node *operand : node.operands)
        borrow(*operand, false, operand->span);
      return {};
    case N::Call:
    case N::Launch:
    case N::Invoke:
    case N::Aggregate:
      return call(node);
    case N::Closure:
      return closure(node);
    case N::Assign:
      assign(node);
      return {};
    case N::Block:
      return block(node);
    case N::Let: {
      Subject bound = node.operands.empty() ? Subject() : subject(*node.operands[0], node.patterns);
      if (State ignored; node.operands.size() == 2)
        alternative(ignored, loans, node.span, [&] { return value(*node.operands[1]); });
      bind(*node.patterns[0], bound);
      return {};
    }
    case N::If:
    case N::Match:
      return branches(node);
    case N::Loop:
    case N::For:
      loop(node);
      return {};
    case N::Jump: {
      loans = value(*node.operands[0]);
      Target &target = targets[node.local];
      endScope(target.scopeSize, loans, node.span);
      addMissing(target.loans, loans);
      join(target.state, state);
      state = {false};
      return {};
    }
    default:
      for (const Node *operand : node.operands)
        addMissing(loans, value(*operand));
      if (node.type->is(K::Never))
        state = {false};
      return loans;
    }
  }

  Inference &inference;
  Program &program;
  const size_t errorsAtStart = program.diagnostics.count();
  State state;
  std::vector<const Local *> scope;
  std::map<const Local *, Target> targets;
  /// Inside a closure: its accesses to the variables declared before it.
  Loans *captures = nullptr;
  unsigned firstInnerLocal = 0;
};

} // namespace

void checkOwnership(Inference &inference, const Body &body) { Walker(inference).run(body); }

} // namespace tilec::sema
