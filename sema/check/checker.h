// Checks one function's body where it is defined, and builds its typed tree.
#pragma once

#include "sema/infer.h"
#include "sema/lower.h"
#include "sema/rules.h"
#include "sema/tree.h"

namespace tilec::sema {

/// A mistake is reported once and becomes a node of the error type, which satisfies everything.
/// A `hint` is the type that the context wants, or null; a mismatch is the caller's to report.
class Checker {
public:
  Checker(Program &program, Function &function);
  const Body *run();

private:
  using K = TermKind;
  using N = Node::Kind;
  using Domain = Inference::Domain;

  /// What `break` and `continue` can name.
  struct Breakable {
    enum class Kind : uint8_t { Block, Loop, Counted };
    Kind kind;
    StringRef label;
    Local *exit;
    Local *next; // null for a block
  };

  /// What a path in an expression names: a function, a constant or a constructor.
  struct Callee {
    Function *function = nullptr;
    Variant *variant = nullptr;
    TermList generics;
  };

  /// Forgets the variables declared during its life.
  class Scope {
  public:
    Scope(Checker &checker, Span extent)
        : checker(checker), size(checker.shadowed.size()),
          outerEnd(std::exchange(checker.scopeEnd, extent.end)) {}
    ~Scope();

  private:
    Checker &checker;
    size_t size;
    uint32_t outerEnd;
  };

  // body.cpp
  Node *make(N kind, Span span, Term type, ArrayRef<Node *> operands = {});
  Node *error(Span span) { return make(N::Error, span, terms.error()); }
  Node *unit(Span span) { return make(N::Aggregate, span, terms.unit()); }
  Node *use(Local *local, Span span);
  Local *declare(ast::Name name, Term type);
  Local *hidden(Span span, Term type) { return declare({"", span}, type); }
  Term scalar(Scalar which) { return terms.scalar(which); }
  Term annotation(const ast::Type &syntax);
  /// The node's type, as far as it can be inferred by now.
  Term known(const Node *node);
  /// The same, but it is an error if nothing is known.
  Term structure(const Node *node);
  Node *checkAs(const ast::Expr &syntax, Term type) { return coerce(check(syntax, type), type); }
  /// `reason` is the annotation that asks for `type`.
  Node *coerce(Node *node, Term type, const llvm::Twine &label = "", Span reason = {});
  Node *tryCoerce(Node *node, Term type);
  Node *deref(Node *node);
  Node *derefAll(Node *node);
  Node *borrow(Node *place, bool isMutable, Span span);
  void requireMutable(const Node *place, StringRef action);
  void requireRule(Rule rule, Term argument, Span span);
  void mention(Local *local, Span span);
  void finish();
  void finishIndex();
  void reportUninferred();
  template <class... Arguments>
  Diagnostic &report(Diag kind, Span span, const Arguments &...arguments) {
    return program.diagnostics.report(kind, span, arguments...);
  }
  std::string describe(Term type) { return inference.describe(type); }

  // fixes.cpp
  /// Offers to turn `value` into a `type`, if one conversion would.
  void offerConversion(Diagnostic &mismatch, const Node &value, Term type);
  void offerElementConversion(Diagnostic &mismatch, const Node &left, const Node &right);
  void offerUnitSides(Diagnostic &mismatch, const Node &left, const Node &right);
  void offerMarkers(Diagnostic &wrongCount, const Function &called, size_t missing,
                    ArrayRef<ast::Expr *> given);
  /// Reports each marker that its parameter does not take, and makes its generic an error.
  void checkMarkers(const Function &called, ArrayRef<Node *> operands, TermList &generics);
  /// For Python's `.to(type)` and `.astype(type)`. False for any other method.
  bool offerCast(Diagnostic &unknown, ast::Name name, ArrayRef<ast::Expr *> arguments, Span call);
  void append(Diagnostic &mismatch, const Node &value, const std::string &suffix, StringRef verb);
  /// Reports `tl.name(...)` and `ct.name(...)`, as Python has them.
  bool rejectPythonCall(const ast::MethodCallExpr &syntax);

  // expr.cpp
  Node *check(const ast::Expr &syntax, Term hint = nullptr);
  Node *dispatch(const ast::Expr &syntax, Term hint);
  Node *literal(const ast::LiteralExpr &syntax, bool negated, Span span);
  Node *boolean(bool value, Span span);
  Node *tuple(const ast::TupleExpr &syntax, Term hint);
  Node *array(const ast::ArrayExpr &syntax, Term hint);
  Node *repeat(const ast::RepeatExpr &syntax, Term hint);
  Node *structLiteral(const ast::StructExpr &syntax, Term hint);
  Node *range(const ast::RangeExpr &syntax);
  Node *field(const ast::FieldExpr &syntax);
  Node *index(const ast::IndexExpr &syntax);
  std::optional<unsigned> fieldOf(const Variant &variant, ast::Name name, Term type);

  // path.cpp
  Node *path(const ast::Path &syntax, Term hint);
  std::optional<Callee> callee(const ast::Path &syntax, StringRef kind);
  std::optional<Callee> associated(Term owner, const ast::PathSegment &segment, const Trait *only);
  std::optional<Callee> constructor(const ast::Path &syntax);
  Function *chosen(Inference::Member member, ast::Name name);
  Diagnostic &reportMissingMember(Term type, ast::Name name, StringRef kind);

  // operator.cpp
  Node *unary(const ast::UnaryExpr &syntax, Term hint);
  Node *binary(const ast::BinaryExpr &syntax);
  Term operatorType(BinaryOp op, Span span, Node *left, Node *right);
  Term broadcastShape(Term left, Term right, Span span);
  bool isElement(Term type);
  bool isComparable(Term type, BinaryOp op);
  Node *assignable(const ast::Expr &target);
  Node *assignParts(const ast::Expr &target, Node *value);
  Node *assign(const ast::AssignExpr &syntax);
  Node *cast(const ast::CastExpr &syntax);

  // call.cpp
  Node *call(const ast::CallExpr &syntax, Term hint);
  Node *callFunction(Callee target, ArrayRef<Node *> given, ArrayRef<ast::Expr *> arguments,
                     Span nameSpan, Span span, Term hint);
  Term launchType(Term declared, Span span);
  Node *launchOnGrid(const ast::MacroExpr &syntax);
  Node *construct(const Callee &target, const ast::CallExpr &syntax, Term hint);
  Node *invoke(Node *function, const ast::CallExpr &syntax);
  bool checkCount(StringRef name, size_t wanted, ArrayRef<ast::Expr *> given, Span span,
                  const Decl *decl);
  Node *methodCall(Node *receiver, const ast::PathSegment &method, ArrayRef<Node *> given,
                   ArrayRef<ast::Expr *> arguments, Span span, Term hint);
  Node *closure(const ast::ClosureExpr &syntax, Term hint);
  Node *abandon(ArrayRef<ast::Expr *> arguments, Span span);

  // control.cpp
  Node *block(const ast::BlockExpr &syntax, Term hint);
  Node *statement(const ast::Statement &syntax);
  Node *let(const ast::Statement &syntax);
  Node *bind(Pattern *pattern, Node *value);
  Node *jumpable(Local *target, ArrayRef<Node *> statements, Span span);
  Node *returning(const ast::Expr &body, Term type);
  void addStatement(SmallVector<Node *> &statements, Node *next);
  Node *condition(const ast::Expr &syntax);
  Term join(llvm::MutableArrayRef<Node *> branches, Term hint);
  Node *ifElse(const ast::IfExpr &syntax, Term hint);
  Node *match(const ast::MatchExpr &syntax, Term hint);
  Node *loop(const ast::LoopExpr &syntax, Term hint);
  Node *forLoop(const ast::ForExpr &syntax);
  TermList loopOptions(const ast::ForExpr &syntax, bool isOverArray);
  Node *jump(const ast::JumpExpr &syntax);

  // pattern.cpp
  /// `byReference` is set below a reference, to whether bindings borrow mutably.
  Pattern *pattern(const ast::Pattern &syntax, Term type, std::optional<bool> byReference = {});
  Pattern *irrefutable(const ast::Pattern &syntax, Term type);
  Pattern *makePattern(Pattern::Kind kind, Span span, Term type);
  Pattern *bindingPattern(Local *local);
  Pattern *valuePattern(const ast::Pattern &syntax, Term type);
  Pattern *sequencePattern(const ast::Pattern &syntax, Term type, std::optional<bool> byReference);
  Pattern *variantPattern(const ast::Pattern &syntax, Term type, std::optional<bool> byReference);
  Pattern *brokenPattern(const ast::Pattern &syntax);
  bool subpatterns(const ast::Pattern &syntax, ArrayRef<Term> types,
                   std::optional<bool> byReference, Pattern &into);
  bool expectPatternType(Term type, Term found, Span span);

  // macro.cpp
  Node *macro(const ast::MacroExpr &syntax);
  Node *shapeMacro(const ast::MacroExpr &syntax, Adt *adt);
  Node *assertClose(const ast::MacroExpr &syntax);
  Node *print(const ast::MacroExpr &syntax, StringRef ending);
  Node *assertion(const ast::MacroExpr &syntax, size_t tested, std::optional<BinaryOp> op);
  bool format(ArrayRef<ast::Expr *> arguments, Span span, SmallVector<FormatPiece> &pieces,
              SmallVector<Node *> &operands);

  Program &program;
  Terms &terms;
  Function &function;
  Inference inference;
  Lowerer lowerer;

  llvm::StringMap<Local *> visible;
  std::vector<std::pair<StringRef, Local *>> shadowed; // what each declaration hid
  std::vector<Breakable> breakables;
  Local *returnTarget = nullptr;
  bool isUnsafe;
  bool diverges = false;
  uint32_t scopeEnd;
  /// For the program's index, once the types are known.
  Index noted;

  std::vector<Node *> nodes;
  std::vector<Local *> locals;
  std::vector<Pattern *> patterns;
  /// Patterns that between them must match every value.
  std::vector<std::pair<Span, SmallVector<Pattern *, 1>>> coverage;
};

} // namespace tilec::sema
