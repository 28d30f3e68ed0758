// The partial evaluator behind specialise.h.
#pragma once

#include "sema/rules.h"
#include "sema/specialise/specialise.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"

#include <unordered_map>

namespace tilec::sema {

/// Variables live in a stack of cells, which hold immutable values. Evaluation gives null when
/// control does not reach the end of the node, because of a jump or an error.
///
/// Tile IR has only structured control flow, so a jump sets the state's `exit` to its target and
/// the code that follows goes inside an `if` that stays open until the enclosing construct ends.
class Evaluator {
public:
  Evaluator(Program &program, Kernel &kernel, const Instance *instance);

  bool runEntry();
  bool usesGlobals = false;
  std::vector<Launch> launches;
  /// Evaluates a `const` item or a call of a `const fn`.
  ValueRef runConstant(Function *function, ArrayRef<Term> generics, ArrayRef<Term> arguments);

private:
  using K = TermKind;
  using N = Node::Kind;
  using V = Value::Kind;
  using Thunk = llvm::function_ref<ValueRef()>;

  static constexpr size_t maxSteps = 4'000'000;
  static constexpr size_t maxCalls = 128;
  static constexpr size_t maxNesting = 2000;
  static constexpr int64_t maxArrayLength = 4096;

  /// `serial` tells a cell from a later one in the same place.
  struct Cell {
    uint32_t index = 0;
    uint32_t serial = 0;
  };
  /// A step of the path is an integer, which only an array's may leave to run time.
  struct Place {
    Cell cell;
    ValueList path;
  };
  struct Frame {
    Function *function;
    TermList generics;
    std::vector<Cell> cells; // by local
    const Location *call;    // null for the outermost
  };
  struct Callable {
    const Node *node;
    std::shared_ptr<Frame> frame;
  };
  struct State {
    std::vector<ValueRef> cells;
    /// Zero while running; after a jump, one more than the index of its target's cell.
    ValueRef exit = nullptr;
    llvm::SmallSetVector<uint32_t, 4> exits; // the values that it may have
  };
  /// An `if` of which one side is finished, and the other is still being written.
  struct OpenIf {
    Op *op;
    Region *outer;
    unsigned openSide;
    State finished;
    size_t firstInnerValue;
  };
  /// What a loop or a closure does with the variables declared outside it.
  struct Usage {
    llvm::SmallSetVector<const Local *, 8> mentioned, changed, jumpTargets;
    llvm::DenseSet<const Local *> declared;
  };
  /// The cells that a loop passes from one iteration to the next.
  struct Carried {
    SmallVector<uint32_t> cells;
    ValueList shapes; // of each, with the loop's parameters as leaves
  };

  // specialise.cpp
  ValueRef entryArgument(Term type);

  // values.cpp
  ValueRef make(Value value) { return kernel.arena.make(value); }
  ValueRef constant(Constant value) {
    return make({V::Constant, terms.scalar(value.scalar), value.bits});
  }
  ValueRef boolean(bool value) { return constant(Constant::ofBool(value)); }
  ValueRef integer(int64_t value) { return constant(Constant::ofInteger(Scalar::I32, value)); }
  ValueRef aggregate(Term type, ArrayRef<ValueRef> parts) {
    return make({V::Aggregate, type, 0, kernel.arena.copy(parts)});
  }
  ValueRef string(StringRef text) {
    return make({V::String, terms.make(K::Str), 0, {}, kernel.arena.save(text)});
  }
  ValueRef undefined(Term type);
  ValueRef fresh(Term type);
  ValueRef fromTerm(Term term, Term type);
  ValueRef variant(Term type, unsigned index, ArrayRef<ValueRef> fields);
  std::optional<TermList> partTypes(Term type);
  ValueList partsOf(ValueRef value);
  bool isMergeable(Term type) const;
  Cell allocate(ValueRef value);
  void truncate(size_t cellCount);
  bool isLive(Cell cell);
  ValueRef reference(Place place);
  ValueRef load(const Place &place);
  ValueRef loadThrough(ValueRef value);
  void store(const Place &place, ValueRef value);
  ValueRef element(ValueRef whole, ValueRef step);
  ValueRef replace(ValueRef whole, ArrayRef<ValueRef> path, ValueRef value);

  // expr.cpp
  ValueRef eval(const Node &node);
  ValueRef dispatch(const Node &node);
  bool evalAll(ArrayRef<Node *> nodes, ValueList &into);
  Term concrete(Term term) { return terms.substitute(term, frame->generics); }
  ValueRef literal(const Node &node);
  ValueRef construct(const Node &node);
  ValueRef checkedIndex(ValueRef array, const Node &index);
  std::optional<Place> place(const Node &node);
  ValueRef assign(const Node &node);
  ValueRef assertion(const Node &node);
  ValueRef check(ValueRef holds, StringRef message);
  Op &append(Op::Kind kind, ArrayRef<ValueRef> operands);
  ValueRef resultOf(Op &op, Term type);
  const Location *here();
  template <class... Arguments>
  std::nullptr_t fail(Diag kind, const Arguments &...arguments) {
    if (!std::exchange(failed, true))
      explain(program.diagnostics.report(kind, here()->span, arguments...));
    return nullptr;
  }
  void explain(Diagnostic &error);
  bool satisfies(Rule rule, ArrayRef<Term> args, const Decl *requiredBy = nullptr);

  // operators.cpp
  ValueRef unary(UnaryOp op, ValueRef operand);
  ValueRef binary(BinaryOp op, ValueRef left, ValueRef right, Term type);
  ValueRef test(BinaryOp op, ValueRef left, ValueRef right) {
    return binary(op, left, right, terms.scalar(Scalar::Bool));
  }
  ValueRef compareParts(BinaryOp op, ValueRef left, ValueRef right);
  ValueRef convert(ValueRef operand, Term type);
  ValueRef choose(ValueRef condition, ValueRef ifTrue, ValueRef ifFalse);

  // call.cpp
  ValueRef call(Function *function, TermList generics, ArrayRef<ValueRef> arguments);
  ValueRef enter(Frame &callee, ArrayRef<Pattern *> parameters, const Node &body,
                 ArrayRef<ValueRef> arguments);
  ValueRef nameGlobal(const Function &item, ValueRef unnamed);
  ValueRef callable(const Node &node);
  ValueRef invoke(ValueRef callee, ArrayRef<ValueRef> arguments);
  ValueRef builtin(Builtin which, ValueList arguments, Term type);
  ValueRef foldBuiltin(Builtin which, ArrayRef<ValueRef> arguments, Term type);
  ValueRef shapeExtents(ValueRef shape, Term type);
  ValueRef combine(Builtin which, ValueList arguments, Term type);
  bool isEmittable(ValueRef operand);

  // outside.cpp
  ValueRef launch(const Node &node, ValueList arguments);
  ValueRef foreignCall(const Function &function, ArrayRef<Term> generics,
                       ArrayRef<ValueRef> arguments);
  bool canRunHere(Builtin which);

  // pattern.cpp
  ValueRef matches(const Pattern &pattern, ValueRef value);
  void bind(const Pattern &pattern, ValueRef value);
  ValueRef let(const Node &node);
  ValueRef matchArms(const Node &node, ValueRef subject, size_t first);

  // control.cpp
  ValueRef block(const Node &node);
  ValueRef jump(const Node &node);
  ValueRef branch(ValueRef condition, Thunk ifTrue, Thunk ifFalse);
  /// Runs `body`, then closes the `if`s that it left open and drops its cells.
  ValueRef enclose(Thunk body);
  ValueRef join(const OpenIf &open, size_t cellCount, ValueRef value, ValueRef finishedValue);
  ValueRef merge(Op &op, size_t firstInnerValue, ValueRef ifTrue, ValueRef ifFalse);
  /// False if control cannot go on; else what follows runs only if no jump is under way.
  bool resume();
  void setExits(ValueRef exit, llvm::SmallSetVector<uint32_t, 4> exits);
  bool isRunning() const { return !failed && state.exits.contains(0); }

  // loop.cpp
  const Usage &usageOf(const Node &node);
  void noteUsage(const Node &node, Usage &usage);
  void reachableCells(ValueRef value, llvm::SmallSetVector<uint32_t, 8> &cells);
  Carried carry(const Node &body, Op &op);
  ValueRef parameterise(ValueRef value, Op &op);
  void flatten(ValueRef shape, ValueRef value, ValueList &leaves);
  ValueList currentLeaves(const Carried &carried);
  void takeResults(const Carried &carried, Op &op);
  ValueRef rebuild(ValueRef shape, Op &op);
  ValueRef loop(const Node &node);
  ValueRef forLoop(const Node &node);
  ValueRef countedFor(const Node &node, ArrayRef<ValueRef> bounds, ValueRef step, int64_t copies);
  ValueRef unrolledFor(const Node &node, ArrayRef<ValueRef> bounds);
  ValueRef iteration(const Node &node, ValueRef counter);

  Program &program;
  Terms &terms;
  Kernel &kernel;
  const Instance *instance;
  ValueRef unitValue;

  Frame *frame = nullptr;
  Span span; // of the node being evaluated
  State state;
  std::vector<uint32_t> serials; // by cell
  uint32_t lastSerial = 0;
  std::deque<Place> places;       // of references
  std::deque<Callable> callables; // of closures and functions
  Region *region;
  std::vector<OpenIf> openIfs;
  std::vector<Function *> callStack;
  std::unordered_map<const Node *, Usage> usages;
  llvm::DenseSet<ValueRef> readOnlyTensors;
  /// Each index that `iter_indices` gave, with its tensor and axis.
  llvm::DenseSet<std::tuple<ValueRef, uint64_t, uint64_t>> mappedIndices;
  size_t steps = 0;
  size_t nesting = 0;
  /// Loops run to their end, and nothing may be left to run time.
  bool isCompileTime = false;
  bool failed = false;
};

} // namespace tilec::sema
