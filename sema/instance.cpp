// Reads requests for instances, and checks their generics.
#include "frontend/parse.h"
#include "sema/constant.h"
#include "sema/entry.h"
#include "sema/infer.h"
#include "sema/lower.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::sema {

using llvm::dyn_cast;
using K = TermKind;

namespace {

std::string spell(Term argument, const GenericParameter &parameter) {
  if (parameter.constType && parameter.constType->isScalar(Scalar::Bool))
    return argument->value ? "true" : "false";
  return str(argument);
}

/// `[4, -1]` gives `4_neg1`.
std::string mangle(StringRef spelling) {
  std::string name;
  for (char c : spelling) {
    if (c == '-')
      name += "neg";
    else if (c == '<' || c == ',')
      name += '_';
    else if (!StringRef(" []>").contains(c))
      name += c;
  }
  return name;
}

bool fitsItsType(Term argument, Term type) {
  if (type->is(K::Array))
    return argument->is(K::List) && llvm::all_of(argument->args, [&](Term each) {
             return fitsItsType(each, type->args[0]);
           });
  return argument->is(K::Int) &&
         Constant::ofInteger(type->scalar(), argument->value).toInt64() == argument->value;
}

void addInstance(Program &program, std::optional<Instance> instance,
                 std::vector<Instance> &instances) {
  if (!instance)
    return;
  auto twin = std::ranges::find(instances, instance->name, &Instance::name);
  if (twin == instances.end())
    instances.push_back(std::move(*instance));
  else if (twin->entry.function != instance->entry.function ||
           twin->arguments != instance->arguments)
    program.diagnostics
        .report(Diag::BadInstance, instance->span,
                "two instances would be exported as `" + instance->name + "`")
        .label(twin->span, "the other")
        .help("name one of them: `-i NAME=...`, or `#[instance(name = \"...\")]`");
}

bool callerGivesGrid(const Instance &instance) {
  return !instance.entry.function->runsOnHost() && instance.entry.grid.empty() &&
         (instance.entry.coversPrefix ||
          llvm::none_of(instance.parameters, [](const LaunchParameter &parameter) {
            return parameter.type->isMutableReference();
          }));
}

class Selector {
public:
  Selector(Program &program, ArrayRef<Entry> entries) : program(program), entries(entries) {}

  void addDefaults() {
    for (const Entry &entry : entries) {
      Function &function = *entry.function;
      if (function.generics.parameters.empty() && !function.attribute("instance") &&
          function.role != Function::Role::Test)
        add(entry, {}, "", function.span);
      for (const ast::Attribute &attribute : function.item->attributes)
        if (attribute.path.last().text == "instance")
          addDeclared(entry, attribute);
    }
  }

  void addRequested(const std::string &request) {
    std::optional<InstanceSyntax> syntax = parseInstance(
        program.sources.add(instanceSourceName.str(), request), program.arena, program.diagnostics);
    if (!syntax)
      return;
    const ast::Path &path = syntax->path;
    const Entry *entry = findEntry(path);
    if (!entry)
      return;
    Lowerer lowerer(program, entry->function->module, &noGenerics);
    TermList arguments;
    lowerer.arguments(entry->function, &path.segments.back(), path.span, arguments);
    add(*entry, arguments, syntax->exportedAs.text, path.span);
  }

  std::vector<Instance> instances;

private:
  Diagnostic &refuse(Span span, const llvm::Twine &message) {
    return program.diagnostics.report(Diag::BadInstance, span, message.str());
  }

  const Entry *findEntry(const ast::Path &path) {
    auto isNamed = [&](const Entry &entry) {
      const Decl *decl = entry.function;
      for (const ast::PathSegment &segment : llvm::reverse(path.segments)) {
        if (!decl || decl->name != segment.name.text)
          return false;
        decl = decl->module;
      }
      return true;
    };
    SmallVector<const Entry *> found;
    SmallVector<StringRef> names;
    for (const Entry &entry : entries) {
      names.push_back(entry.function->name);
      if (isNamed(entry))
        found.push_back(&entry);
    }
    const ast::Name &name = path.last();
    // An entry that could not be parsed is not among them.
    if (found.empty() && program.diagnostics.unparsed().empty())
      program.diagnostics.report(Diag::UnknownName, name.span, "the entry", name.text, "this file")
          .suggestName(name.text, names)
          .note(names.empty() ? "it has no `#[entry]` function"
                              : "its entries are " + llvm::join(names, ", "));
    else if (found.size() > 1)
      program.diagnostics.report(Diag::Ambiguous, name.span, name.text)
          .help("put its module in front: `" + found[0]->function->module->name + "::" + name.text +
                "`");
    return found.size() == 1 ? found[0] : nullptr;
  }

  void addDeclared(const Entry &entry, const ast::Attribute &attribute) {
    ArrayRef<GenericParameter *> parameters = entry.function->generics.parameters;
    Lowerer lowerer(program, entry.function->module, &noGenerics);
    TermList arguments(parameters.size());
    StringRef name;
    for (const ast::Expr *element : attribute.arguments) {
      const auto *assignment = dyn_cast<ast::AssignExpr>(element);
      StringRef key = assignment ? program.sources.text(assignment->target->span) : "";
      const auto *found = std::ranges::find(parameters, key, &GenericParameter::name);
      const auto *string = assignment ? dyn_cast<ast::LiteralExpr>(assignment->value) : nullptr;
      const auto *path = assignment ? dyn_cast<ast::PathExpr>(assignment->value) : nullptr;
      if (key == "name" && string && string->literal.kind == ast::Literal::Kind::String) {
        name = string->literal.text;
      } else if (found == parameters.end() || arguments[(*found)->index]) {
        refuse(element->span, "expected `name = \"...\"`, or one value for each generic of `" +
                                  entry.function->name + "`");
        return;
      } else {
        program.mention(assignment->target->span, *entry.function->generics.find(key));
        ast::Type type{ast::Type::Kind::Path, assignment->value->span,
                       path ? path->path : ast::Path()};
        arguments[(*found)->index] = lowerer.argument(
            {path ? &type : nullptr, path ? nullptr : assignment->value, type.span}, **found);
      }
    }
    if (const Term *missing = llvm::find(arguments, nullptr); missing != arguments.end())
      refuse(attribute.span, "this instance gives no value for `" +
                                 parameters[missing - arguments.begin()]->name + "`");
    else
      add(entry, arguments, name, attribute.span);
  }

  void add(const Entry &entry, const TermList &arguments, StringRef name, Span span) {
    addInstance(program, makeInstance(program, entry, arguments, name, span), instances);
  }

  Program &program;
  ArrayRef<Entry> entries;
  Generics noGenerics;
};

} // namespace

std::optional<Instance> makeInstance(Program &program, const Entry &entry, TermList arguments,
                                     StringRef name, Span span) {
  if (entry.hasErrors || llvm::any_of(arguments, [](Term argument) { return argument->hasError; }))
    return std::nullopt;
  size_t errorsBefore = program.diagnostics.count();
  Function &function = *entry.function;
  SmallVector<std::string> spellings;
  for (auto [argument, parameter] : llvm::zip(arguments, function.generics.parameters)) {
    spellings.push_back(spell(argument, *parameter));
    if (parameter->constType ? !fitsItsType(argument, parameter->constType)
                             : !argument->is(K::Scalar))
      program.diagnostics.report(
          Diag::BadInstance, span,
          llvm::formatv("`{0}` must be {1}, not `{2}`", parameter->name,
                        parameter->constType ? "a value of `" + str(parameter->constType) + "`"
                                             : "an element type",
                        str(argument)));
  }
  if (!name.empty() && (llvm::isDigit(name[0]) || !llvm::all_of(name, [](char c) {
                          return llvm::isAlnum(c) || c == '_' || !llvm::isASCII(c);
                        })))
    program.diagnostics.report(Diag::BadInstance, span, "an instance's name must be an identifier");
  Inference inference(program, nullptr);
  inference.requirePredicatesOf(&function, arguments, span);
  inference.solve();
  if (program.diagnostics.count() > errorsBefore)
    return std::nullopt;

  Instance instance{entry, std::move(arguments)};
  instance.spelling =
      function.name.str() + (spellings.empty() ? "" : "<" + llvm::join(spellings, ", ") + ">");
  instance.name = name.empty() ? mangle(instance.spelling) : name.str();
  instance.span = span;
  checkLaunch(program, instance);
  return program.diagnostics.count() > errorsBefore ? std::nullopt
                                                    : std::optional(std::move(instance));
}

std::vector<Instance> selectInstances(Program &program, ArrayRef<Entry> entries,
                                      ArrayRef<std::string> requests) {
  Selector selector(program, entries);
  if (requests.empty())
    selector.addDefaults();
  for (const std::string &request : requests)
    selector.addRequested(request);
  return std::move(selector.instances);
}

std::vector<Instance> selectTests(Program &program, ArrayRef<Entry> entries, StringRef filter) {
  std::vector<Instance> tests;
  for (const Entry &entry : entries) {
    std::string path = entry.function->name.str();
    for (const Decl *outer = entry.function->module; outer->module; outer = outer->module)
      path.insert(0, outer->name.str() + "::");
    if (entry.function->role != Function::Role::Test || !StringRef(path).contains(filter))
      continue;
    if (std::optional<Instance> test = makeInstance(program, entry, {}, "", entry.function->span)) {
      test->name = test->spelling = path;
      tests.push_back(std::move(*test));
    }
  }
  return tests;
}

void requestLaunch(Program &program, ArrayRef<Entry> entries, Launch &launch,
                   std::vector<Instance> &instances) {
  auto find = [&] {
    return llvm::find_if(instances, [&](const Instance &each) {
      return each.entry.function == launch.entry && each.arguments == launch.arguments;
    });
  };
  if (const Entry *entry = std::ranges::find(entries, launch.entry, &Entry::function);
      entry != entries.end() && find() == instances.end())
    addInstance(program, makeInstance(program, *entry, launch.arguments, "", launch.span),
                instances);
  auto instance = find();
  if (instance == instances.end())
    return;
  launch.instanceName = instance->name;
  if (callerGivesGrid(*instance) == launch.hasGrid)
    return;
  std::string name = launch.entry->name.str();
  program.diagnostics
      .report(Diag::BadArgument, launch.span,
              launch.hasGrid ? "`" + name + "` takes no grid, because its parameters fix it"
                             : "no parameter of `" + name + "` fixes its grid")
      .help(launch.hasGrid ? "call it without `launch!`"
                           : "give one: `launch!([x, y, z], " + name + "(...))`");
}

} // namespace tilec::sema
