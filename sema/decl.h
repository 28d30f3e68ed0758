// What a name can stand for. `Program` fills in each declaration's types on first use.
#pragma once

#include "frontend/ast.h"
#include "sema/builtin.h"
#include "sema/term.h"

#include "llvm/ADT/StringMap.h"

namespace tilec::sema {

struct Module;
struct GenericParameter;
struct Body;
enum class Rule : uint8_t;

/// What must hold of some generic arguments.
struct Predicate {
  enum class Kind : uint8_t {
    Implements, // `trait`, for `args`: Self, then the trait's own arguments
    Callable,   // a type, and the function type that it must have
    Equal,
    Rule,
  };

  Kind kind;
  TermList args;
  Decl *trait = nullptr;
  Rule rule{};
};

struct Generics {
  /// A name for a generic parameter, for `Self`, or for the rank of a shape parameter.
  struct Name {
    StringRef text;
    Term term;
    Term constType; // null for a type
    Span span;
  };

  /// Those of the enclosing impl or trait come first. The last may be implicit.
  SmallVector<GenericParameter *, 4> parameters;
  unsigned inherited = 0;
  unsigned written = 0; // how many a turbofish can give
  SmallVector<Name, 4> names;
  std::vector<Predicate> predicates;

  const Name *find(StringRef name) const;
  /// Each parameter as its own argument.
  TermList identity() const;
};

enum class Progress : uint8_t { NotStarted, Running, Done };

struct Decl {
  enum class Kind : uint8_t {
    Module,
    Function,
    Adt,
    Variant,
    Trait,
    Impl,
    Alias,
    GenericParameter
  };

  explicit Decl(Kind kind) : kind(kind) {}
  virtual ~Decl() = default;

  const Kind kind;
  StringRef name;
  Span span;
  const ast::Item *item = nullptr;
  Module *module = nullptr; // where its own names are looked up
  Decl *owner = nullptr;    // the impl, trait or enum of a member
  bool isPublic = false;
  bool isLibrary = false;
  bool isUsed = false;
  Generics generics;
  Progress resolution = Progress::NotStarted;

  StringRef describe() const;
  /// With its module where that is how people write it: `ftz::Enabled`.
  std::string qualifiedName() const;
  const ast::Attribute *attribute(StringRef attributeName) const;
  /// A library type through which tiles of a tensor are reached. Its first arguments are theirs.
  bool isView() const { return isLibrary && attribute("view"); }
};

template <Decl::Kind K>
struct DeclOfKind : Decl {
  DeclOfKind() : Decl(K) {}
  static bool classof(const Decl *decl) { return decl->kind == K; }
};

enum class Namespace : uint8_t { Type, Value };

struct Module : DeclOfKind<Decl::Kind::Module> {
  struct Import {
    const ast::UseItem::Import *syntax;
    bool isPublic;
    Span span; // of the whole `use`, if this is all that it imports
    bool isResolving = false;
    bool isUsed = false;
  };

  llvm::StringMap<Decl *> names[2]; // by Namespace
  std::vector<Import> imports;
  /// The items of a block, which also see the names around it.
  bool isBlock = false;
  /// An import or its file has failed, so it may have names that we know nothing of.
  bool isIncomplete = false;
  /// Where `mod x;` looks.
  std::string folder;
  /// Where a new import would go.
  Span firstItem;
};

struct GenericParameter : DeclOfKind<Decl::Kind::GenericParameter> {
  unsigned index = 0;
  Term constType = nullptr; // null for a type
  /// Itself as a term. A shape of known rank is the list of its elements.
  Term term = nullptr;
};

/// A function, or a `const` or `static` item, which is a function of no arguments.
struct Function : DeclOfKind<Decl::Kind::Function> {
  struct Parameter {
    const ast::Parameter *syntax;
    Term type;
    /// For a `#[constant]` parameter, the generic that carries its value.
    GenericParameter *constant = nullptr;
    /// `#[compile_time]`: any value that each instance knows.
    bool mustBeKnown = false;
  };

  SmallVector<Parameter, 4> parameters;
  Term result = nullptr;
  const ast::Expr *bodySyntax = nullptr;
  std::optional<Builtin> builtin;
  enum class Role : uint8_t { Helper, Kernel, Host, Test, Foreign } role = Role::Helper;
  bool isValue = false;
  bool isUnsafe = false;
  bool isConst = false;
  bool hasSelf = false;
  bool isInCycle = false; // a constant whose cycle has been reported
  Progress checking = Progress::NotStarted;
  const Body *body = nullptr;

  /// Calling an entry from such a function launches it.
  bool runsOnHost() const { return role == Role::Host || role == Role::Test; }
};

struct Adt;

struct Variant : DeclOfKind<Decl::Kind::Variant> {
  const ast::Variant *syntax = nullptr;
  unsigned index = 0;
  TermList fields;

  Adt *adt() const;
  std::optional<unsigned> fieldNamed(StringRef fieldName) const;
};

/// A struct, which has one variant, or an enum.
struct Adt : DeclOfKind<Decl::Kind::Adt> {
  SmallVector<Variant *, 2> variants;
  bool isEnum = false;
  /// A library type that is one value in the IR: a tile, a view or a token.
  bool isOpaque = false;

  /// Through `#[derive(...)]`, or through the library's `#[marks(...)]`.
  bool derives(StringRef trait) const;
};

struct Impl;

struct Trait : DeclOfKind<Decl::Kind::Trait> {
  llvm::StringMap<Function *> members;
  std::vector<Impl *> impls;
};

struct Impl : DeclOfKind<Decl::Kind::Impl> {
  llvm::StringMap<Function *> members;
  Trait *trait = nullptr;
  TermList traitArguments; // Self first; an inherent impl has only that
};

struct Alias : DeclOfKind<Decl::Kind::Alias> {
  Term type = nullptr;
};

} // namespace tilec::sema
