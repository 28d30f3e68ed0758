// The syntax tree. Nodes live in an arena; an `Error` node stands for what could not be parsed.
#pragma once

#include "frontend/diagnostics.h"
#include "frontend/operators.h"

#include "llvm/Support/Casting.h"

#include <optional>

namespace tilec::ast {

struct Expr;
struct Type;
struct Item;

/// Gives a node its kind, for `llvm::isa` and `llvm::dyn_cast`.
template <class Base, Base::Kind K>
struct Node : Base {
  Node() { this->kind = K; }
  static bool classof(const Base *node) { return node->kind == K; }
};

struct Name {
  StringRef text;
  Span span;
};

struct Literal {
  enum class Kind : uint8_t { Integer, Float, Bool, String };

  Kind kind = Kind::Integer;
  uint64_t integer = 0; // or the boolean
  StringRef text;       // a number's digits, or a string's decoded bytes
  StringRef suffix;
};

/// Exactly one is set. A lone name is parsed as a type, whatever it turns out to be.
struct GenericArgument {
  Type *type = nullptr;
  Expr *value = nullptr;
  Span span;
};

struct PathSegment {
  Name name;
  ArrayRef<GenericArgument> arguments;
  /// For `Fn(A, B) -> R`, where `arguments` are the parameters.
  bool isCallable = false;
  Type *result = nullptr;
};

struct Path {
  Span span;
  /// In `<T as Trait>::name`, `selfType` is `T` and the segments are `Trait`, `name`.
  Type *selfType = nullptr;
  ArrayRef<PathSegment> segments;

  const Name &last() const { return segments.back().name; }
  bool isName() const { return !selfType && segments.size() == 1 && segments[0].arguments.empty(); }
};

/// `#[path]`, `#[path(a, b = c)]` or `#[path = a]`.
struct Attribute {
  Span span;
  Path path;
  ArrayRef<Expr *> arguments;

  /// For `#[allow]` and its like.
  std::optional<Level> lintLevel() const {
    StringRef name = path.last().text;
    if (name == "allow" || name == "expect")
      return Level::Allowed;
    if (name == "deny" || name == "forbid")
      return Level::Error;
    return name == "warn" ? std::optional(Level::Warning) : std::nullopt;
  }
};
using Attributes = ArrayRef<Attribute>;

struct Type {
  enum class Kind : uint8_t {
    Error,
    Infer,
    Never,
    Path,
    Reference,
    Pointer,
    Tuple,
    Array,
    Slice,
    Impl
  };

  Kind kind = Kind::Error;
  Span span;
  Path path;
  ArrayRef<Type *> elements; // a tuple's, or the one of a reference, pointer, array or slice
  Expr *length = nullptr;
  bool isMutable = false;
  ArrayRef<Path> bounds;
};

struct Pattern {
  enum class Kind : uint8_t {
    Error,
    Wildcard,
    Rest,
    Binding,
    Value,
    Range,
    Tuple,
    Array,
    Struct,
    TupleStruct,
    Reference,
    Or
  };

  Kind kind = Kind::Error;
  Span span;
  Name name; // of a binding
  bool isMutable = false;
  bool isInclusive = false;
  bool hasRest = false; // a struct pattern ends in `..`
  Path path;
  Expr *low = nullptr; // a value, or a range's start
  Expr *high = nullptr;
  ArrayRef<Pattern *> parts;
  ArrayRef<Name> fields; // one for each part of a struct pattern
};

struct Expr {
  enum class Kind : uint8_t {
    Error,
    Literal,
    Path,
    Unary,
    Binary,
    Assign,
    Cast,
    Borrow,
    Call,
    MethodCall,
    Field,
    Index,
    Tuple,
    Array,
    Repeat,
    Struct,
    Range,
    Block,
    Let,
    If,
    Match,
    Loop,
    For,
    Jump,
    Closure,
    Macro
  };

  Kind kind = Kind::Error;
  Span span;
};

struct LiteralExpr : Node<Expr, Expr::Kind::Literal> {
  Literal literal;
};
struct PathExpr : Node<Expr, Expr::Kind::Path> {
  Path path;
};
struct UnaryExpr : Node<Expr, Expr::Kind::Unary> {
  UnaryOp op;
  Expr *operand;
};
struct BinaryExpr : Node<Expr, Expr::Kind::Binary> {
  BinaryOp op;
  Span opSpan;
  Expr *left, *right;
};
struct AssignExpr : Node<Expr, Expr::Kind::Assign> {
  std::optional<BinaryOp> op;
  Span opSpan;
  Expr *target, *value;
};
struct CastExpr : Node<Expr, Expr::Kind::Cast> {
  Expr *operand;
  Type *type;
};
struct BorrowExpr : Node<Expr, Expr::Kind::Borrow> {
  bool isMutable;
  Expr *operand;
};
struct CallExpr : Node<Expr, Expr::Kind::Call> {
  Expr *callee;
  ArrayRef<Expr *> arguments;
};
struct MethodCallExpr : Node<Expr, Expr::Kind::MethodCall> {
  Expr *receiver;
  PathSegment method;
  ArrayRef<Expr *> arguments;
};
struct FieldExpr : Node<Expr, Expr::Kind::Field> {
  Expr *base;
  Name field;
};
struct IndexExpr : Node<Expr, Expr::Kind::Index> {
  Expr *base, *index;
};
struct TupleExpr : Node<Expr, Expr::Kind::Tuple> {
  ArrayRef<Expr *> elements;
};
struct ArrayExpr : Node<Expr, Expr::Kind::Array> {
  ArrayRef<Expr *> elements;
};
struct RepeatExpr : Node<Expr, Expr::Kind::Repeat> {
  Expr *element, *count;
};
struct StructExpr : Node<Expr, Expr::Kind::Struct> {
  struct Field {
    Name name;
    Expr *value;
  };
  Path path;
  ArrayRef<Field> fields;
  Expr *base; // after `..`
};
struct RangeExpr : Node<Expr, Expr::Kind::Range> {
  Expr *low, *high;
  bool isInclusive;
};

/// A `let` if it has a pattern, an item if it has one, else an expression.
struct Statement {
  Span span;
  Pattern *pattern = nullptr;
  Type *type = nullptr;
  Expr *value = nullptr;
  Expr *otherwise = nullptr; // `let ... else`
  Item *item = nullptr;
  bool hasSemicolon = false;
  /// What could be parsed of a broken statement, for an editor to look into.
  Expr *fragment = nullptr;
};

struct BlockExpr : Node<Expr, Expr::Kind::Block> {
  Name label;
  bool isUnsafe;
  ArrayRef<Statement> statements;
  Expr *tail;
};
/// The condition of an `if let` or a `while let`.
struct LetExpr : Node<Expr, Expr::Kind::Let> {
  Pattern *pattern;
  Expr *value;
};
struct IfExpr : Node<Expr, Expr::Kind::If> {
  Expr *condition, *then, *otherwise;
};
struct MatchExpr : Node<Expr, Expr::Kind::Match> {
  struct Arm {
    Pattern *pattern;
    Expr *guard, *body;
  };
  Expr *subject;
  ArrayRef<Arm> arms;
};
/// A `while` if it has a condition.
struct LoopExpr : Node<Expr, Expr::Kind::Loop> {
  Name label;
  Expr *condition, *body;
};
struct ForExpr : Node<Expr, Expr::Kind::For> {
  Attributes attributes;
  Name label;
  Pattern *pattern;
  Expr *iterated, *body;
};
struct JumpExpr : Node<Expr, Expr::Kind::Jump> {
  enum class Jump : uint8_t { Break, Continue, Return } jump;
  Name label;
  Expr *value;
};

struct Parameter {
  Attributes attributes;
  Pattern *pattern = nullptr;
  Type *type = nullptr; // a closure may leave it out
};

struct ClosureExpr : Node<Expr, Expr::Kind::Closure> {
  bool isMove;
  ArrayRef<Parameter> parameters;
  Type *result;
  Expr *body;
};
struct MacroExpr : Node<Expr, Expr::Kind::Macro> {
  Name name;
  ArrayRef<Expr *> arguments;
};

struct GenericParameter {
  Name name;
  Type *constType = nullptr;
};

/// From a generic parameter's own bounds or from a `where` clause.
struct Bound {
  Type *subject;
  Path trait;
};

struct Generics {
  ArrayRef<GenericParameter> parameters;
  ArrayRef<Bound> bounds;
};

struct Item {
  enum class Kind : uint8_t {
    Function,
    Const,
    Static,
    Struct,
    Enum,
    Trait,
    Impl,
    Alias,
    Module,
    Use
  };

  Kind kind;
  Span span;
  Name name;
  Attributes attributes;
  ArrayRef<Span> doc;
  bool isPublic = false;
  /// Part of it could not be parsed, so its uses are not checked.
  bool isBroken = false;
  Generics generics;
};

struct FunctionItem : Node<Item, Item::Kind::Function> {
  bool isUnsafe, isConst, hasSelf;
  Span keyword;
  ArrayRef<Parameter> parameters; // `self` first, with its type spelt out
  Type *result;
  Expr *body;
};
struct ConstItem : Node<Item, Item::Kind::Const> {
  Type *type;
  Expr *value;
};
struct StaticItem : Node<Item, Item::Kind::Static> {
  Type *type;
  Expr *value;
};

/// A struct's fields, or one variant of an enum. Positional fields are named `0`, `1`...
struct Variant {
  enum class Form : uint8_t { Unit, Tuple, Named };
  struct Field {
    Name name;
    Type *type;
    bool isPublic;
  };

  Name name;
  Form form = Form::Unit;
  ArrayRef<Field> fields;
  Expr *discriminant = nullptr;
};

struct StructItem : Node<Item, Item::Kind::Struct> {
  Variant body;
};
struct EnumItem : Node<Item, Item::Kind::Enum> {
  ArrayRef<Variant> variants;
};
/// Supertraits are bounds on `Self`.
struct TraitItem : Node<Item, Item::Kind::Trait> {
  ArrayRef<Item *> members;
};
struct ImplItem : Node<Item, Item::Kind::Impl> {
  Type *trait; // null for an inherent impl
  Type *selfType;
  ArrayRef<Item *> members;
};
struct AliasItem : Node<Item, Item::Kind::Alias> {
  Type *type;
};
struct ModuleItem : Node<Item, Item::Kind::Module> {
  bool isInline;
  ArrayRef<Item *> items;
};
struct UseItem : Node<Item, Item::Kind::Use> {
  struct Import {
    ArrayRef<Name> path;
    Name as; // empty for a glob
  };
  ArrayRef<Import> imports;
};

} // namespace tilec::ast
