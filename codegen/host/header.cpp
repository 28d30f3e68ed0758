// Writes `<stem>.tile.h`: a C declaration for each launcher, and typed C++ over them.
#include "codegen/abi/printing.h"
#include "codegen/host/draft.h"
#include "codegen/host/library.h"
#include "codegen/host/names.h"
#include "runtime/launcher.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace tilec::host {
namespace {

using abi::Instance;
using abi::Parameter;
using llvm::formatv;
using llvm::StringRef;
using Strings = std::vector<std::string>;

constexpr size_t lineWidth = 100;

/// Line comments, which nothing in `text` can end early or carry on to the next line.
std::string comment(StringRef marker, StringRef text) {
  const std::string valid = llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
  std::string result;
  for (StringRef rawLine : llvm::split(StringRef(valid).rtrim(), '\n')) {
    std::string line = rawLine.str();
    for (char &character : line)
      if (static_cast<unsigned char>(character) < ' ')
        character = ' ';
    const StringRef trimmed = StringRef(line).rtrim();
    const bool splices = trimmed.ends_with("\\") || trimmed.ends_with("?\?/");
    const bool needsSpace = !trimmed.empty() && trimmed.front() != ' ';
    result += (marker + (needsSpace ? " " : "") + trimmed + (splices ? " //\n" : "\n")).str();
  }
  return result;
}

/// `head(items)tail`, on one line if it fits, else with an item on each.
std::string call(const std::string &head, const Strings &items, StringRef tail, size_t indent = 0) {
  const std::string margin(indent, ' ');
  const std::string line = margin + head + "(" + llvm::join(items, ", ") + ")" + tail.str();
  if (line.size() <= lineWidth)
    return line + "\n";
  const std::string next = "\n    " + margin;
  return margin + head + "(" + next + llvm::join(items, "," + next) + ")" + tail.str() + "\n";
}

/// Identifiers for the names of `items` that differ from each other and from those `taken`.
template <typename Named>
Strings distinctNames(const std::vector<Named> &items, llvm::StringSet<> taken) {
  Strings names;
  for (const Named &item : items) {
    std::string name = identifier(item.name);
    while (!taken.insert(name).second)
      name += "_";
    names.push_back(name);
  }
  return names;
}

Strings parameterNames(const Instance &instance) {
  llvm::StringSet<> taken = {"stream"};
  if (instance.grid.empty())
    taken.insert("grid");
  return distinctNames(instance.parameters, std::move(taken));
}

/// With the space, or none, that goes before a name.
std::string parameterType(const Parameter &parameter, Language language) {
  const std::string element = typeName(parameter.element, language);
  const std::string qualified = (parameter.isMutable ? "" : "const ") + element;
  if (parameter.kind == Parameter::Kind::Scalar)
    return element + " ";
  if (parameter.kind == Parameter::Kind::Pointer)
    return qualified + " *";
  if (language == Language::C)
    return "const tilec_tensor *";
  return formatv("const tilec::Tensor<{0}, {1}> &", qualified, parameter.shape.size());
}

Strings declareParameters(const Instance &instance, Language language) {
  const bool isC = language == Language::C;
  Strings declarations = {isC ? "tilec_stream stream" : "tilec::Stream stream"};
  if (instance.grid.empty())
    declarations.emplace_back(isC ? "const tilec_grid *grid" : "tilec::Grid grid");
  for (auto [parameter, name] : llvm::zip(instance.parameters, parameterNames(instance)))
    declarations.push_back(parameterType(parameter, language) + name);
  return declarations;
}

std::string sourceSpelling(const Instance &instance) {
  Strings arguments;
  for (const abi::Generic &generic : instance.generics)
    arguments.push_back(abi::toString(generic.value));
  return instance.entry + (arguments.empty() ? "" : "<" + llvm::join(arguments, ", ") + ">");
}

/// The author's words, then what a caller must know that the signature does not say.
std::string documentation(const Instance &instance, Language language) {
  std::string text = instance.doc.empty() ? "" : StringRef(instance.doc).rtrim().str() + "\n\n";
  text += (instance.role == Instance::Role::Kernel ? "Launches `" : "Calls `") +
          sourceSpelling(instance) + "`.\n";
  for (auto [parameter, name] : llvm::zip(instance.parameters, parameterNames(instance)))
    if (language == Language::C && parameter.kind == Parameter::Kind::Tensor)
      text += formatv("`{0}` has {1} elements and rank {2}{3}.\n", name,
                      info(parameter.element).spelling, parameter.shape.size(),
                      parameter.isMutable ? ", and is written" : "");
  for (const abi::Condition &requirement : instance.requirements)
    text += "Requires `" + abi::toString(instance, requirement) + "`.\n";
  return comment("///", text);
}

std::string cppFunction(StringRef stem, const Instance &instance) {
  Strings arguments = {"stream"};
  if (instance.grid.empty())
    arguments.emplace_back("&grid");
  for (auto [parameter, name] : llvm::zip(instance.parameters, parameterNames(instance)))
    arguments.push_back(parameter.kind == Parameter::Kind::Tensor ? name + ".raw()" : name);
  return documentation(instance, Language::Cpp) +
         call("inline tilec::Status " + identifier(instance.name),
              declareParameters(instance, Language::Cpp), " {") +
         call("return ::" + launcherSymbol(stem, instance), arguments, ";", 2) + "}\n";
}

std::string templateArguments(const Instance &instance) {
  Strings arguments;
  for (const abi::Generic &generic : instance.generics) {
    if (const auto *scalar = std::get_if<Scalar>(&generic.value))
      arguments.push_back(typeName(*scalar, Language::Cpp));
    else if (generic.value == abi::GenericArgument(INT64_MIN)) // which no literal spells
      arguments.emplace_back("INT64_MIN");
    else
      arguments.push_back(abi::toString(generic.value));
  }
  return llvm::join(arguments, ", ");
}

std::string templateHead(const std::string &name, const std::vector<abi::Generic> &generics) {
  Strings parameters;
  for (auto [generic, parameter] : llvm::zip(generics, distinctNames(generics, {name})))
    parameters.push_back((std::holds_alternative<Scalar>(generic.value) ? "typename "
                          : std::holds_alternative<bool>(generic.value) ? "bool "
                                                                        : "int64_t ") +
                         parameter);
  return "template <" + llvm::join(parameters, ", ") + ">\n";
}

std::string primaryTemplate(const std::string &name, const std::vector<abi::Generic> &generics) {
  const std::string first = distinctNames(generics, {name}).front();
  const bool startsWithType = std::holds_alternative<Scalar>(generics.front().value);
  return formatv("{0}inline constexpr auto {1} = tilec::NotBuilt<{2}>();\n",
                 templateHead(name, generics), name,
                 startsWithType ? first : "std::integral_constant<int64_t, " + first + ">");
}

/// Lets callers write `entry<arguments>(...)`. It is a variable template so that each instance
/// keeps its own exact signature, whatever its parameters' types depend on.
std::string cppTemplate(const std::string &name, llvm::ArrayRef<const Instance *> instances) {
  const Instance &first = *instances.front();
  std::string text = comment("///", (first.doc.empty() ? "" : first.doc + "\n\n") + "Call it as `" +
                                        name + "<" + templateArguments(first) + ">(stream, ...)`.");
  text += primaryTemplate(name, first.generics);
  llvm::StringSet<> written;
  for (const Instance *instance : instances)
    if (const std::string arguments = templateArguments(*instance);
        written.insert(arguments).second)
      text += formatv("template <>\ninline constexpr auto {0}<{1}> = {2};\n", name, arguments,
                      identifier(instance->name));
  return text;
}

bool comeFromOneEntry(llvm::ArrayRef<const Instance *> instances) {
  const Instance &first = *instances.front();
  return llvm::all_of(instances, [&](const Instance *instance) {
    return abi::toString(instance->position) == abi::toString(first.position) &&
           llvm::equal(instance->generics, first.generics, [](const auto &left, const auto &right) {
             return left.value.index() == right.value.index();
           });
  });
}

/// Gives each entry its own name too, unless an instance is exported under it.
std::string cppEntries(llvm::ArrayRef<Instance> instances) {
  llvm::MapVector<std::string, std::vector<const Instance *>, llvm::StringMap<unsigned>> entries;
  for (const Instance &instance : instances)
    entries[identifier(instance.entry)].push_back(&instance);
  for (const Instance &instance : instances)
    entries.erase(identifier(instance.name));
  std::string text;
  for (const auto &[name, built] : entries) {
    text += "\n";
    if (!comeFromOneEntry(built))
      text += "// Several entries are named `" + name + "`: call them by the names above.\n";
    else if (built.front()->generics.empty())
      text += formatv("inline constexpr auto {0} = {1};\n", name, identifier(built.front()->name));
    else
      text += cppTemplate(name, built);
  }
  return text;
}

llvm::Error checkInstances(const Library &library) {
  llvm::StringMap<const Instance *> owners;
  for (const Instance &instance : library.instances) {
    const std::string place = abi::toString(instance.position);
    const std::string symbol = launcherSymbol(library.stem, instance);
    if (isReservedGlobally(symbol))
      return llvm::createStringError(
          formatv("{0}: `{1}` would have the C name `{2}`, which is reserved; export it under "
                  "another name, as in `-i NAME=...`",
                  place, instance.name, symbol));
    // Names with the same C symbol have the same C++ name, so one test covers both.
    auto [owner, isNew] = owners.try_emplace(identifier(instance.name), &instance);
    if (!isNew)
      return llvm::createStringError(
          formatv("{0}: `{1}` and `{2}` (at {3}) would both be named `{4}` in C++; export one "
                  "under another name, as in `-i NAME=...`",
                  place, instance.name, owner->second->name, abi::toString(owner->second->position),
                  owner->first()));
    for (const Parameter &parameter : instance.parameters)
      if (parameter.shape.size() > runtime::maxRank)
        return llvm::createStringError(
            formatv("{0}: `{1}` has {2} axes, but a launcher takes at most {3}",
                    abi::toString(parameter.position), parameter.name, parameter.shape.size(),
                    runtime::maxRank));
  }
  return llvm::Error::success();
}

std::string namespaceOf(StringRef stem) {
  const std::string space = spellInAscii(stem);
  return isReservedGlobally(space) ? space + "_" : space;
}

/// What all drafts share. A kernel's signature depends on its instance, so a `Kernel` takes any
/// arguments, braces included, and converts to any function pointer.
std::string draftPrelude() {
  constexpr size_t mostArguments = 128;
  std::string text = "#ifndef TILEC_DRAFT\n#define TILEC_DRAFT\n#include <initializer_list>\n"
                     "namespace tilec_draft {\n";
  for (const ScalarInfo &row : scalarTable)
    if (row.bits >= 8 && hostScalar(row.scalar) == row.scalar)
      text += formatv("using {0}_ = {1};\n", row.spelling, typeName(row.scalar, Language::Cpp));
  return text + R"(struct Any {
  Any();
  Any(std::initializer_list<Any>);
  template <typename T> Any(const T &);
};
template <typename Result> struct Kernel {
  template <typename... T> using Pointer = Result (*)(T...);
  template <typename... T> operator Pointer<T...>() const;
  Result operator()()" +
         llvm::join(Strings(mostArguments, "Any = {}"), ", ") + ") const;\n};\n}\n#endif\n";
}

} // namespace

std::string writeDraft(StringRef stem, llvm::ArrayRef<Callable> callables) {
  std::string inC, inCpp;
  for (const Callable &callable : callables) {
    auto declare = [&](StringRef result, const std::string &name) {
      return formatv("[[clang::annotate(\"{0}\")]] inline constexpr tilec_draft::Kernel<{1}> {2}",
                     callable.request, result, name)
                 .str() +
             "{};\n";
    };
    const std::string name = identifier(callable.name);
    if (!callable.generics.empty())
      inCpp += templateHead(name, callable.generics);
    inCpp += declare("tilec::Status", name);
    if (const std::string symbol = launcherSymbol(stem, {callable.name});
        callable.isExported && !isReservedGlobally(symbol))
      inC += declare("tilec_status", symbol);
  }
  return "// For tilec-scan only, generated by tilec.\n#pragma once\n#include \"tilec.h\"\n" +
         draftPrelude() + inC + "namespace " + namespaceOf(stem) + " {\n" + inCpp + "}\n";
}

std::string declareUnbuilt(StringRef stem, llvm::ArrayRef<Callable> callables,
                           llvm::ArrayRef<Instance> built) {
  std::string text;
  for (const Callable &callable : callables)
    if (!callable.generics.empty() && llvm::none_of(built, [&](const Instance &instance) {
          return instance.entry == callable.name || instance.name == callable.name;
        }))
      text += primaryTemplate(identifier(callable.name), callable.generics);
  if (text.empty())
    return text;
  return formatv("\n// No scanned source calls these.\n#ifdef __cplusplus\nnamespace {0} {{\n{1}} "
                 "// namespace {0}\n#endif\n",
                 namespaceOf(stem), text);
}

llvm::Expected<std::string> writeHeader(const Library &library) {
  if (llvm::Error error = checkInstances(library))
    return error;
  const std::string space = namespaceOf(library.stem);

  std::string text =
      comment("//", "The kernels of `" + library.stem + "`, generated by tilec: do not edit.\n\n" +
                        "Each function checks its arguments, queues its kernel on `stream` and "
                        "returns without waiting." +
                        (library.hasCpuCode ? "\nGiven `tilec::cpu` or `TILEC_CPU` as the stream, "
                                              "it runs the kernel on the CPU and waits."
                                            : ""));
  text += "#pragma once\n\n#include \"tilec.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n";
  for (const Instance &instance : library.instances)
    text += "\n" + documentation(instance, Language::C) +
            call("tilec_status " + launcherSymbol(library.stem, instance),
                 declareParameters(instance, Language::C), ";");
  text += "\n#ifdef __cplusplus\n} // extern \"C\"\n\nnamespace " + space + " {\n";
  for (const Instance &instance : library.instances)
    text += "\n" + cppFunction(library.stem, instance);
  return text + cppEntries(library.instances) + "\n} // namespace " + space + "\n#endif\n";
}

} // namespace tilec::host
