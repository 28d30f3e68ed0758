// Resolves the generics and types of each kind of declaration.
#include "sema/lower.h"
#include "sema/rules.h"

#include "llvm/ADT/StringSwitch.h"

namespace tilec::sema {

using llvm::cast;
using llvm::dyn_cast;
using K = TermKind;

namespace {

StringRef firstArgumentName(const ast::Attribute &attribute) {
  return cast<ast::PathExpr>(attribute.arguments.front())->path.last().text;
}

class SignatureBuilder {
public:
  SignatureBuilder(Program &program, Decl &decl)
      : program(program), terms(program.terms), decl(decl), generics(decl.generics),
        lowerer(program, decl.module, &decl.generics) {}

  void run() {
    if (decl.owner)
      generics = program.resolved(decl.owner)->generics;
    if (llvm::isa<Trait>(decl))
      addParameter({"Self", decl.span});
    generics.inherited = generics.parameters.size();
    for (const ast::GenericParameter &parameter : decl.item->generics.parameters)
      addParameter(parameter.name, parameter.constType
                                       ? std::optional(constType(*parameter.constType))
                                       : std::nullopt);
    generics.written = generics.parameters.size() - generics.inherited;

    if (llvm::isa<Trait>(decl))
      generics.predicates.push_back({Predicate::Kind::Implements, generics.identity(), &decl});
    if (auto *impl = dyn_cast<Impl>(&decl))
      implHeader(*impl);
    if (auto *adt = dyn_cast<Adt>(&decl))
      generics.names.push_back({"Self", terms.adt(adt, generics.identity()), nullptr});
    for (const ast::Bound &bound : decl.item->generics.bounds)
      addBound(lowerer.type(*bound.subject), bound.trait);

    if (auto *function = dyn_cast<Function>(&decl))
      functionTypes(*function);
    else if (auto *adt = dyn_cast<Adt>(&decl))
      fields(*adt);
    else if (auto *alias = dyn_cast<Alias>(&decl))
      alias->type = decl.item->isBroken ? terms.error()
                                        : lowerer.type(*cast<ast::AliasItem>(decl.item)->type);
  }

private:
  struct ConstType {
    Term element;
    const ast::Expr *length; // null unless it is an array
  };

  ConstType constType(const ast::Type &syntax) {
    bool isArray = syntax.kind == ast::Type::Kind::Array;
    ConstType type{lowerer.type(isArray ? *syntax.elements[0] : syntax),
                   isArray ? syntax.length : nullptr};
    Term &element = type.element;
    if (!element->hasError && (!element->is(K::Scalar) || isFloat(element->scalar()))) {
      program.diagnostics.report(Diag::Unsupported, syntax.span,
                                 "const generics other than integers, `bool` and arrays of them");
      element = terms.error();
    }
    return type;
  }

  GenericParameter *addParameter(ast::Name name, std::optional<ConstType> type = {}) {
    if (!name.text.starts_with("impl") && generics.find(name.text))
      program.diagnostics.report(Diag::DuplicateName, name.span, name.text, "declared");
    auto *parameter = program.create<GenericParameter>(name.text, name.span, decl.module);
    parameter->owner = &decl;
    parameter->index = generics.parameters.size();
    parameter->term = terms.make(K::Parameter, {}, 0, parameter);
    parameter->resolution = Progress::Done;
    generics.parameters.push_back(parameter);
    if (type)
      parameter->constType = type->element;
    if (type && type->length)
      makeArray(*parameter, *type->length);
    generics.names.push_back({name.text, parameter->term, parameter->constType, name.span});
    if (name.text != "Self" && !name.text.starts_with("impl "))
      program.mention(name.span, generics.names.back());
    return parameter;
  }

  /// In `const S: [i32; N]`, an `N` that is declared nowhere names the rank of `S`.
  void makeArray(GenericParameter &parameter, const ast::Expr &lengthSyntax) {
    Term usize = terms.scalar(Scalar::Usize);
    Term rank = terms.apply(ConstOp::Rank, parameter.term);
    const auto *path = dyn_cast<ast::PathExpr>(&lengthSyntax);
    StringRef name = path && path->path.isName() ? path->path.last().text : "";
    if (!name.empty() && !generics.find(name) &&
        !program.lookup(decl.module, name, Namespace::Value))
      generics.names.push_back({name, rank, usize, lengthSyntax.span});

    Term length = lowerer.constant(lengthSyntax, usize);
    parameter.constType = terms.array(parameter.constType, length);
    if (length->is(K::Int) && uint64_t(length->value) <= 64) {
      TermList elements;
      for (int64_t i = 0; i < length->value; ++i)
        elements.push_back(terms.apply(ConstOp::Index, {parameter.term, terms.integer(i)}));
      parameter.term = terms.list(elements);
    } else if (length != rank && length->isApplied(ConstOp::Rank)) {
      generics.predicates.push_back(
          {Predicate::Kind::Rule, {length->args[0], parameter.term}, nullptr, Rule::same_rank});
    } else if (length != rank) {
      generics.predicates.push_back({Predicate::Kind::Equal, {length, rank}});
    }
  }

  void addBound(Term subject, const ast::Path &trait) {
    if (std::optional<Predicate> predicate = lowerer.bound(subject, trait))
      generics.predicates.push_back(std::move(*predicate));
  }

  void implHeader(Impl &impl) {
    const auto &syntax = cast<ast::ImplItem>(*impl.item);
    Term self = lowerer.type(*syntax.selfType);
    generics.names.push_back({"Self", self, nullptr});
    impl.traitArguments = {self};
    if (!syntax.trait || syntax.trait->kind != ast::Type::Kind::Path)
      return;
    std::optional<Predicate> header = lowerer.bound(self, syntax.trait->path);
    if (header && header->trait) {
      impl.trait = cast<Trait>(header->trait);
      impl.traitArguments = header->args;
    }
  }

  void fields(Adt &adt) {
    for (Variant *variant : adt.variants)
      for (const ast::Variant::Field &field : variant->syntax->fields)
        variant->fields.push_back(lowerer.type(*field.type));
  }

  void functionTypes(Function &function) {
    const ast::Type *result = nullptr;
    if (const auto *syntax = dyn_cast<ast::FunctionItem>(decl.item)) {
      result = syntax->result;
      parameters(function, syntax->parameters);
    } else {
      result = llvm::isa<ast::ConstItem>(decl.item) ? cast<ast::ConstItem>(decl.item)->type
                                                    : cast<ast::StaticItem>(decl.item)->type;
    }
    function.result = result ? lowerer.type(*result) : terms.unit();
    if (decl.isLibrary)
      libraryAttributes(function);
  }

  void parameters(Function &function, ArrayRef<ast::Parameter> list) {
    lowerer.implicitParameter = [&](const ast::Type &syntax) {
      Term type = addParameter({program.sources.text(syntax.span), syntax.span})->term;
      for (const ast::Path &trait : syntax.bounds)
        addBound(type, trait);
      return type;
    };
    for (const ast::Parameter &syntax : list) {
      Function::Parameter parameter{&syntax,
                                    syntax.type ? lowerer.type(*syntax.type) : terms.error()};
      auto isMarked = [&](StringRef name) {
        return llvm::any_of(syntax.attributes, [&](const ast::Attribute &mark) {
          return mark.path.last().text == name;
        });
      };
      parameter.mustBeKnown = isMarked("compile_time");
      if (isMarked("constant"))
        parameter.constant = addParameter(syntax.pattern->name, constType(*syntax.type));
      function.parameters.push_back(parameter);
    }
    lowerer.implicitParameter = nullptr;
  }

  void libraryAttributes(Function &function) {
    if (const ast::Attribute *binding = decl.attribute("builtin"))
      function.builtin = llvm::StringSwitch<Builtin>(firstArgumentName(*binding))
#define BUILTIN(name) .Case(#name, Builtin::name)
#include "sema/builtins.def"
          ;
    const ast::Attribute *required = decl.attribute("requires");
    for (const ast::Expr *syntax : required ? required->arguments : ArrayRef<ast::Expr *>()) {
      const auto &call = cast<ast::CallExpr>(*syntax);
      Predicate predicate{Predicate::Kind::Rule,
                          {},
                          nullptr,
                          ruleNamed(cast<ast::PathExpr>(call.callee)->path.last().text)};
      for (const ast::Expr *argument : call.arguments) {
        const auto *path = dyn_cast<ast::PathExpr>(argument);
        const Generics::Name *generic = path ? generics.find(path->path.last().text) : nullptr;
        std::optional<Scalar> scalar = path ? scalarNamed(path->path.last().text) : std::nullopt;
        predicate.args.push_back(generic  ? generic->term
                                 : scalar ? terms.scalar(*scalar)
                                          : lowerer.constant(*argument, nullptr));
      }
      generics.predicates.push_back(std::move(predicate));
    }
  }

  Program &program;
  Terms &terms;
  Decl &decl;
  Generics &generics;
  Lowerer lowerer;
};

} // namespace

void Program::resolve(Decl *decl) {
  if (llvm::isa<Variant>(decl))
    return resolve(decl->owner);
  if (decl->resolution != Progress::NotStarted || llvm::isa<Module>(decl))
    return;
  decl->resolution = Progress::Running;
  SignatureBuilder(*this, *decl).run();
  decl->resolution = Progress::Done;
}

ArrayRef<Impl *> Program::implsOf(Trait *trait) {
  while (!unfiledImpls.empty())
    for (Impl *impl : std::exchange(unfiledImpls, {}))
      if (resolved(impl)->trait)
        impl->trait->impls.push_back(impl);
  return trait->impls;
}

TermList Program::fieldsOf(Term type, unsigned variant) {
  Adt *adt = resolved(cast<Adt>(type->decl));
  return terms.substitute(adt->variants[variant]->fields, type->args);
}

} // namespace tilec::sema
