#include "driver/run/instance.h"

#include "sema/infer.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::driver {

using sema::Entry;
using sema::Instance;
using sema::Term;
using sema::TermKind;

namespace {

SmallVector<StringRef> parameterNames(const Entry &entry) {
  return llvm::map_to_vector(entry.function->parameters,
                             [](const auto &each) { return each.syntax->pattern->name.text; });
}

/// Whether `path`, as `attention` or `decode::attention`, names the entry.
bool isNamed(const Entry &entry, StringRef path) {
  for (const sema::Decl *decl = entry.function; decl && path.consume_back(decl->name);
       decl = decl->module)
    if (!path.consume_back("::"))
      return path.empty();
  return false;
}

class Chooser {
public:
  Chooser(Session &session, ArrayRef<GivenArgument> arguments)
      : session(session), program(session.program), arguments(arguments) {}

  std::optional<Instance> choose(StringRef file) {
    if (!session.options.instances.empty())
      return requested(session.options.instances.front());
    const auto entries =
        llvm::to_vector<0>(llvm::make_filter_range(session.entries, [](const Entry &entry) {
          return entry.function->role != sema::Function::Role::Test;
        }));
    if (entries.empty()) {
      session.reportNoInstances(file);
      return std::nullopt;
    }
    auto fitting = llvm::to_vector(llvm::make_filter_range(entries, [&](const Entry &entry) {
      return entries.size() == 1 || takesTheArguments(entry);
    }));
    if (fitting.size() == 1)
      return instanceOf(fitting.front());
    auto names = llvm::map_range(entries, [](const Entry &entry) { return entry.function->name; });
    refuse({}, "`" + file + "` has several entries, and the arguments' names do not single one out")
        .help("choose with `-i` from " + llvm::join(names, ", "));
    return std::nullopt;
  }

private:
  Diagnostic &refuse(Span span, const llvm::Twine &message) {
    return session.diagnostics.report(Diag::BadInstance, span, message.str());
  }

  std::optional<Instance> requested(const std::string &request) {
    auto named = llvm::to_vector(llvm::make_filter_range(
        session.entries, [&](const Entry &entry) { return isNamed(entry, request); }));
    if (named.size() == 1)
      return instanceOf(named.front());
    std::vector<Instance> found;
    if (request.find('<') == std::string::npos) // it may be a declared instance's name
      found = sema::selectInstances(program, session.entries, {});
    std::erase_if(found, [&](const Instance &each) { return each.name != request; });
    if (found.empty())
      found = sema::selectInstances(program, session.entries, request);
    if (found.empty() || !checkNames(found.front().entry))
      return std::nullopt;
    return std::move(found.front());
  }

  bool isGiven(StringRef name) const {
    return std::ranges::count(arguments, name, &GivenArgument::parameterName) > 0;
  }

  bool takesTheArguments(const Entry &entry) const {
    const SmallVector<StringRef> names = parameterNames(entry);
    return llvm::all_of(names, [&](StringRef name) { return isGiven(name); }) &&
           llvm::all_of(arguments, [&](const GivenArgument &given) {
             return llvm::is_contained(names, given.parameterName());
           });
  }

  bool checkNames(const Entry &entry) {
    const sema::Function &function = *entry.function;
    const SmallVector<StringRef> names = parameterNames(entry);
    for (const GivenArgument &given : arguments)
      if (!llvm::is_contained(names, given.parameterName()))
        refuse(function.span, "`" + function.name + "` has no parameter `" + given.name + "`")
            .note(names.empty() ? "it takes none"
                                : "its parameters are " + llvm::join(names, ", "));
    for (auto [parameter, name] : llvm::zip(function.parameters, names))
      if (!isGiven(name))
        refuse(parameter.syntax->pattern->span, "no value is given for `" + name + "`")
            .help("add `" + name + "=VALUE`: a literal, FILE.npy, zeros:4x8 or random:4x8");
    return !session.hasErrors();
  }

  /// The type of the part that `path` leads to, or null.
  Term partOf(Term type, StringRef path) const {
    if (path.empty())
      return type;
    auto [field, rest] = path.split('.');
    auto *adt = llvm::dyn_cast_if_present<sema::Adt>(type->decl);
    if (adt && !adt->isEnum && !adt->isLibrary) {
      const std::optional<unsigned> index = adt->variants[0]->fieldNamed(field);
      return index ? partOf(program.fieldsOf(type)[*index], rest) : nullptr;
    }
    if (size_t index = 0;
        type->is(TermKind::Tuple) && llvm::to_integer(field, index) && index < type->args.size())
      return partOf(type->args[index], rest);
    return type->is(TermKind::Array) ? partOf(type->args[0], rest) : nullptr;
  }

  /// A file fixes an element type, and any array the extents of a shared tensor. The first
  /// argument to fix a generic wins; the others are converted or refused later.
  void learn(sema::Inference &inference, Term type, const GivenArgument &given) const {
    const bool isTensor = type->is(TermKind::Reference) && program.isTensor(type->args[0]);
    const bool holdsElements = type->is(TermKind::Pointer) || type->decl == program.items.mapped;
    Term element = isTensor ? type->args[0]->args[0] : holdsElements ? type->args[0] : type;
    if (given.kind == GivenArgument::Kind::File)
      inference.unify(element, inference.terms.scalar(given.array.element));
    if (!isTensor || type->isMutableReference())
      return;
    Term shape = inference.resolve(type->args[0]->args[1]);
    const auto extents = llvm::map_to_vector(
        given.array.shape, [&](int64_t extent) { return inference.terms.integer(extent); });
    if (!shape->is(TermKind::List))
      inference.unify(shape, inference.terms.list(extents));
    else if (shape->args.size() == extents.size())
      for (auto [side, extent] : llvm::zip(shape->args, extents))
        inference.unify(side, extent);
  }

  std::optional<Instance> instanceOf(const Entry &entry) {
    if (!checkNames(entry))
      return std::nullopt;
    sema::Function &function = *entry.function;
    sema::Inference inference(program, nullptr);
    sema::TermList generics = inference.freshArguments(&function, function.span);
    for (auto [parameter, name] : llvm::zip(function.parameters, parameterNames(entry)))
      for (const GivenArgument &given : arguments)
        if (given.parameterName() == name)
          if (Term type = partOf(program.terms.substitute(parameter.type, generics),
                                 StringRef(given.name).split('.').second))
            learn(inference, type, given);
    for (Term &generic : generics)
      generic = inference.resolve(generic);
    if (llvm::all_of(generics, [](Term generic) { return generic->isGround(); }))
      return sema::makeInstance(program, entry, generics, "", function.span);

    std::vector<Instance> declared = sema::selectInstances(program, entry, {});
    auto agreeing = llvm::to_vector<1>(llvm::make_filter_range(declared, [&](const Instance &each) {
      return inference.probe([&] {
        return inference.unify(program.terms.tuple(generics), program.terms.tuple(each.arguments));
      });
    }));
    if (declared.size() == 1 || agreeing.size() == 1)
      return std::move(declared.size() == 1 ? declared.front() : agreeing.front());
    if (!session.hasErrors())
      reportOpenGenerics(function, generics, declared);
    return std::nullopt;
  }

  void reportOpenGenerics(const sema::Function &function, ArrayRef<Term> generics,
                          ArrayRef<Instance> declared) {
    std::vector<std::string> open, pattern;
    for (auto [parameter, generic] : llvm::zip(function.generics.parameters, generics)) {
      pattern.push_back(generic->isGround() ? sema::str(generic) : parameter->name.str());
      if (!generic->isGround())
        open.push_back("`" + parameter->name.str() + "`");
    }
    Diagnostic &error = refuse(function.span, "the arguments do not fix " + llvm::join(open, ", "));
    if (declared.empty())
      error.help("give values with `-i '" + function.name + "<" + llvm::join(pattern, ", ") +
                 ">'`");
    else
      error.help("choose an instance: " + llvm::join(llvm::map_range(declared,
                                                                     [](const Instance &each) {
                                                                       return "`-i '" +
                                                                              each.spelling + "'`";
                                                                     }),
                                                     " or "));
  }

  Session &session;
  sema::Program &program;
  ArrayRef<GivenArgument> arguments;
};

} // namespace

std::optional<Instance> chooseInstance(Session &session, StringRef file,
                                       ArrayRef<GivenArgument> arguments) {
  return Chooser(session, arguments).choose(file);
}

} // namespace tilec::driver
