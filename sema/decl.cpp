#include "sema/decl.h"

namespace tilec::sema {

const Generics::Name *Generics::find(StringRef name) const {
  for (const Name &candidate : llvm::reverse(names))
    if (candidate.text == name)
      return &candidate;
  return nullptr;
}

TermList Generics::identity() const {
  return llvm::map_to_vector<4>(parameters,
                                [](GenericParameter *parameter) { return parameter->term; });
}

StringRef Decl::describe() const {
  switch (kind) {
  case Kind::Module:
    return "module";
  case Kind::Function:
    return llvm::cast<Function>(this)->isValue ? "constant" : "function";
  case Kind::Adt:
    return llvm::cast<Adt>(this)->isEnum ? "enum" : "struct";
  case Kind::Variant:
    return llvm::cast<Variant>(this)->adt()->isEnum ? "variant" : "struct";
  case Kind::Trait:
    return "trait";
  case Kind::Impl:
    return "impl";
  case Kind::Alias:
    return "type";
  case Kind::GenericParameter:
    return "generic parameter";
  }
  return "";
}

std::string Decl::qualifiedName() const {
  bool isInLibrarySubmodule = isLibrary && module && module->item;
  return isInLibrarySubmodule ? (module->name + "::" + name).str() : name.str();
}

const ast::Attribute *Decl::attribute(StringRef attributeName) const {
  for (const ast::Attribute &candidate : item ? item->attributes : ast::Attributes())
    if (candidate.path.last().text == attributeName)
      return &candidate;
  return nullptr;
}

Adt *Variant::adt() const { return llvm::cast<Adt>(owner); }

std::optional<unsigned> Variant::fieldNamed(StringRef fieldName) const {
  for (unsigned i = 0; i < syntax->fields.size(); ++i)
    if (syntax->fields[i].name.text == fieldName)
      return i;
  return std::nullopt;
}

bool Adt::derives(StringRef trait) const {
  StringRef lister = isLibrary && attribute("marks") ? "marks" : "derive";
  if (lister == "marks" && trait == "Copy")
    return true;
  for (const ast::Attribute &candidate : item->attributes)
    for (const ast::Expr *argument : candidate.arguments)
      if (const auto *path = llvm::dyn_cast<ast::PathExpr>(argument))
        if (candidate.path.last().text == lister && path->path.last().text == trait)
          return true;
  return false;
}

} // namespace tilec::sema
