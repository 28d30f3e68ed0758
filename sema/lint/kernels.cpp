#include "sema/lint/kernels.h"

namespace tilec::sema {

namespace {

using N = Node::Kind;
using K = TermKind;

/// All the registers of one multiprocessor.
constexpr int64_t registerBytes = 256 << 10;

void lintProduct(Diagnostics &diagnostics, Span span, Term operand, Term accumulator,
                 llvm::function_ref<bool(Diag)> isWanted) {
  if (operand->args[0]->isScalar(Scalar::F32) && isWanted(Diag::F32Mma))
    diagnostics.report(Diag::F32Mma, span)
        .help("if 10 bits of fraction will do, convert the operands with `.cast::<tf32>()`");
  if (accumulator->args[0]->isScalar(Scalar::F16) && isWanted(Diag::NarrowAccumulator))
    diagnostics.report(Diag::NarrowAccumulator, span, "f16")
        .note("its sums overflow past 65504, and keep about three digits")
        .help("accumulate in `f32`, and convert the result with `.cast()`");
}

/// The variable that a node borrows, through any references.
const Local *borrowed(const Node *node) {
  while (node->is(N::Borrow) || node->is(N::Deref))
    node = node->operands[0];
  return node->is(N::Local) ? node->local : nullptr;
}

bool onlyReads(const Function &called, const Node &argument) {
  if (!called.isLibrary || called.isUnsafe || called.result->is(K::Pointer) ||
      called.name == "get_tensor_base")
    return false;
  return !argument.type->isMutableReference() || called.name.starts_with("load");
}

class InstanceLinter {
public:
  InstanceLinter(Program &program, const Instance &instance)
      : program(program), instance(instance) {}

  void visit(const Region &region) {
    for (const Op &op : region.ops) {
      for (const Region &inner : op.regions)
        visit(inner);
      if (op.results.empty() || !op.location)
        continue;
      if (is(op, Builtin::mma))
        lintProduct(program.diagnostics, op.location->span, op.operands[0]->type,
                    op.results[0]->type, [&](Diag kind) { return isWanted(kind, op); });
      lintSize(op);
      followPadding(op);
    }
  }

private:
  /// The sides of a tile, or of a view's tiles, along which zeros may follow the tensor's end.
  struct Padding {
    SmallVector<int64_t, 2> sides;
    Span loadedAt;
  };

  static bool is(const Op &op, Builtin builtin) {
    return op.kind == Op::Kind::Builtin && op.builtin == builtin;
  }

  /// A load also gives a token.
  static ValueRef resultOf(const Op &op) {
    return op.results[0]->parts.empty() ? op.results[0] : op.results[0]->parts[0];
  }

  /// A lint that is allowed for a call is allowed for what it calls.
  bool isWanted(Diag kind, const Op &op) const {
    for (const Location *at = op.location; at; at = at->caller)
      if (program.diagnostics.levelAt(kind, at->span) == Level::Allowed)
        return false;
    return true;
  }

  template <class... Arguments>
  Diagnostic &warn(Diag kind, const Op &op, const Arguments &...arguments) {
    Diagnostic &warning = program.diagnostics.report(kind, op.location->span, arguments...);
    return instance.arguments.empty() ? warning
                                      : warning.note("in the instance `" + instance.spelling + "`");
  }

  /// Only the first is reported: the others mostly come from it.
  void lintSize(const Op &op) {
    Term type = resultOf(op)->type;
    bool isHeld = is(op, Builtin::load_view) || is(op, Builtin::load_ptr) || is(op, Builtin::mma) ||
                  op.kind == Op::Kind::Binary || op.kind == Op::Kind::Convert;
    if (hasLargeTile || !isHeld || !program.isTile(type))
      return;
    int64_t bytes = program.terms.apply(ConstOp::ElementCount, type->args[1])->value *
                    info(type->args[0]->scalar()).bits / 8;
    hasLargeTile = bytes >= registerBytes && isWanted(Diag::LargeTile, op);
    if (hasLargeTile)
      warn(Diag::LargeTile, op, str(type), bytes >> 10)
          .help("a block has at most 256 KiB of registers; loop over smaller tiles");
  }

  /// Whether a precondition makes some extent a multiple of `side`.
  bool isPromisedWhole(Term term, int64_t side) const {
    auto op = static_cast<BinaryOp>(term->value);
    if (term->is(K::Binary) && (op == BinaryOp::Rem || op == BinaryOp::Equal) &&
        term->args[0]->isApplied(ConstOp::Extent) && term->args[1]->is(K::Int))
      return term->args[1]->value % side == 0;
    return llvm::any_of(term->args, [&](Term part) { return isPromisedWhole(part, side); });
  }

  Padding paddingOfView(const Op &op) const {
    Padding padding;
    bool isZero = llvm::any_of(op.operands, [](ValueRef operand) {
      return operand->type->is(K::Adt) && operand->type->decl->qualifiedName() == "padding::Zero";
    });
    Term tensor = withoutReferences(op.operands[0]->type);
    Term view = op.results[0]->type;
    if (!isZero || !program.isTensor(tensor))
      return padding;
    for (auto [extent, tile] : llvm::zip(tensor->args[1]->args, view->args[1]->args)) {
      int64_t side = tile->value;
      if (side > 1 && extent->value % side != 0 &&
          llvm::none_of(instance.entry.preconditions,
                        [&](const LaunchTerm &each) { return isPromisedWhole(each.term, side); }))
        padding.sides.push_back(side);
    }
    return padding;
  }

  /// Follows padding through the ops that leave a zero as it is.
  void followPadding(const Op &op) {
    ValueRef result = resultOf(op);
    if (is(op, Builtin::make_view)) {
      padded[result] = paddingOfView(op);
      return;
    }
    bool isProduct = op.kind == Op::Kind::Binary && op.binaryOp == BinaryOp::Mul;
    if (op.operands.empty() || (isProduct && op.operands[0] == op.operands[1]))
      return;
    Padding padding = padded.lookup(op.operands[0]);
    if (padding.sides.empty() && isProduct)
      padding = padded.lookup(op.operands[1]);
    if (padding.sides.empty())
      return;
    if (is(op, Builtin::load_view))
      padding.loadedAt = op.location->span;
    if (is(op, Builtin::reduce))
      lintExtreme(op, padding);
    else if (isProduct || is(op, Builtin::load_view) || is(op, Builtin::reshape) ||
             is(op, Builtin::permute) || op.kind == Op::Kind::Convert)
      padded[result] = padding;
  }

  void lintExtreme(const Op &op, const Padding &padding) {
    Term tile = op.operands[0]->type;
    if (op.regions.empty() || op.regions[0].ops.size() != 1 || !program.isTile(tile))
      return;
    const Op &combiner = op.regions[0].ops.front();
    Scalar element = tile->args[0]->scalar();
    bool isMax = is(combiner, Builtin::max) && (isFloat(element) || isSigned(element));
    int64_t length = tile->args[1]->args[op.operands[1]->constant().toInt64()]->value;
    if ((isMax || is(combiner, Builtin::min)) && llvm::is_contained(padding.sides, length) &&
        isWanted(Diag::ZeroPaddedMax, op))
      warn(Diag::ZeroPaddedMax, op, isMax ? "maximum" : "minimum")
          .label(padding.loadedAt, "elements past the tensor's edge read as zero")
          .help(llvm::formatv(
              "load through `partition_padded(shape, padding::{0})`, mask with `select`, or "
              "add a precondition that the extent is a multiple of {1}",
              isMax ? "NegInf" : "PosInf", length));
  }

  Program &program;
  const Instance &instance;
  llvm::DenseMap<ValueRef, Padding> padded;
  bool hasLargeTile = false;
};

} // namespace

void forEachNode(const Node &node, llvm::function_ref<void(const Node &)> visit) {
  visit(node);
  for (const Node *operand : node.operands)
    forEachNode(*operand, visit);
}

void lintProducts(Program &program, const Body &body) {
  forEachNode(*body.root, [&](const Node &node) {
    if (node.is(N::Call) && node.function->builtin == Builtin::mma)
      lintProduct(program.diagnostics, node.span, node.operands[0]->type, node.type,
                  [](Diag) { return true; });
  });
}

SmallVector<const Local *> lintOutputs(Program &program, const Function &entry) {
  SmallVector<const Local *> unstored;
  if (entry.role != Function::Role::Kernel)
    return unstored;
  llvm::DenseMap<const Local *, int> mayWrite; // its uses, less those that only read
  forEachNode(*entry.body->root, [&](const Node &node) {
    if (node.is(N::Local) && node.type->isMutableReference())
      ++mayWrite[node.local];
    for (const Node *argument : node.is(N::Call) ? node.operands : decltype(node.operands)())
      if (const Local *local = borrowed(argument);
          local && local->type->isMutableReference() && onlyReads(*node.function, *argument))
        --mayWrite[local];
  });
  for (const Pattern *parameter : entry.body->parameters) {
    const Local *local = parameter->local;
    if (!local || !local->type->isMutableReference() || local->name.starts_with("_") ||
        mayWrite.lookup(local))
      continue;
    program.diagnostics.report(Diag::UnstoredOutput, local->span, local->name)
        .help("write this block's piece with `" + local->name + ".store(tile)`");
    unstored.push_back(local);
  }
  return unstored;
}

void lintInstance(Program &program, const Instance &instance, const Kernel &kernel) {
  if (instance.entry.function->role == Function::Role::Kernel)
    InstanceLinter(program, instance).visit(kernel.body);
}

} // namespace tilec::sema
