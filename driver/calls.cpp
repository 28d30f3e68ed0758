#include "driver/calls.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilec::driver {

static bool fromJSON(const llvm::json::Value &value, Call &call, llvm::json::Path path) {
  llvm::json::ObjectMapper object(value, path);
  return object && object.map("instance", call.instance) && object.map("file", call.file) &&
         object.map("begin", call.begin) && object.map("end", call.end);
}

namespace {

/// `outer::inner::`, or nothing at the top of the file.
std::string modulesOf(const sema::Function &function) {
  std::string path;
  for (const sema::Decl *module = function.module; module->module; module = module->module)
    path.insert(0, module->name.str() + "::");
  return path;
}

/// Gives the generic's part of the request, or nothing for an array of no fixed length.
std::optional<std::string> addGeneric(host::Callable &callable, const std::string &name,
                                      sema::Term constType) {
  if (!constType || !constType->is(sema::TermKind::Array)) {
    callable.generics.push_back({name, !constType ? abi::GenericArgument(Scalar::F32)
                                       : constType->isScalar(Scalar::Bool)
                                           ? abi::GenericArgument(false)
                                           : abi::GenericArgument(int64_t{0})});
    return "$";
  }
  if (!constType->args[1]->is(sema::TermKind::Int))
    return std::nullopt;
  std::vector<std::string> elements;
  for (int64_t index = 0; index < constType->args[1]->value; ++index) {
    auto element = addGeneric(callable, name + "_" + std::to_string(index), constType->args[0]);
    if (!element)
      return std::nullopt;
    elements.push_back(*element);
  }
  return "[" + llvm::join(elements, ", ") + "]";
}

std::optional<host::Callable> asCallable(const sema::Function &function) {
  host::Callable callable{function.name.str(), modulesOf(function) + function.name.str()};
  std::vector<std::string> arguments;
  for (const sema::GenericParameter *parameter : function.generics.parameters) {
    auto argument = addGeneric(callable, parameter->name.str(), parameter->constType);
    if (!argument)
      return std::nullopt;
    arguments.push_back(*argument);
  }
  if (!arguments.empty())
    callable.request += "<" + llvm::join(arguments, ", ") + ">";
  return callable;
}

Span kernelOf(const Session &session, const Call &call) {
  StringRef path = StringRef(call.instance).split('<').first;
  path = path.substr(path.find('=') + 1);
  for (const sema::Entry &entry : session.entries)
    if (modulesOf(*entry.function) + entry.function->name.str() == path)
      return entry.function->span;
  return {};
}

} // namespace

llvm::Expected<std::vector<Call>> readCalls(StringRef path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return llvm::createFileError(path, buffer.getError());
  auto calls = llvm::json::parse<std::vector<Call>>((*buffer)->getBuffer());
  if (!calls)
    return llvm::createFileError(path, calls.takeError());
  return calls;
}

std::vector<host::Callable> callableEntries(const Session &session) {
  llvm::StringMap<unsigned> uses;
  std::vector<host::Callable> callables;
  for (const sema::Entry &entry : session.entries) {
    if (entry.function->role == sema::Function::Role::Test)
      continue;
    ++uses[entry.function->name];
    if (std::optional<host::Callable> callable = asCallable(*entry.function))
      callables.push_back(std::move(*callable));
  }
  std::erase_if(callables, [&](const host::Callable &each) { return uses[each.name] > 1; });
  return callables;
}

std::vector<host::Callable> findCallables(Session &session) {
  std::vector<host::Callable> callables;
  for (ArrayRef<std::string> requests : {ArrayRef(session.options.instances), {}})
    for (const sema::Instance &instance :
         sema::selectInstances(session.program, session.entries, requests))
      callables.push_back(
          {instance.name,
           instance.name + "=" + modulesOf(*instance.entry.function) + instance.spelling,
           {},
           true});
  llvm::append_range(callables, callableEntries(session));
  llvm::StringSet<> taken;
  std::erase_if(callables, [&](auto &each) { return !taken.insert(each.name).second; });
  return callables;
}

void reportAtCall(Session &session, const Call &call) {
  Span place;
  if (llvm::Expected<const SourceFile &> file = session.sources.read(call.file); !file)
    llvm::consumeError(file.takeError()); // the note below still names the file
  else if (call.begin <= call.end && call.end <= file->text.size())
    place = {uint32_t(file->base + call.begin), uint32_t(file->base + call.end)};
  auto isInRequest = [&](Span span) {
    return span && session.sources.fileOf(span).path == sema::instanceSourceName;
  };
  for (Diagnostic error : session.diagnostics.sorted()) {
    if (error.level != Level::Error)
      continue;
    // The user never wrote the request, so the kernel's name stands in for it.
    if (Span kernel = kernelOf(session, call); kernel && isInRequest(error.span)) {
      error.span = kernel;
      error.fixes.clear();
      std::erase_if(error.labels, [&](auto &label) { return isInRequest(label.span); });
    }
    if (place)
      error.label(place, "this asks for `" + call.instance + "`");
    else
      error.note("`" + call.file + "` asks for `" + call.instance + "`");
    render(error, session.sources, session.options.format, llvm::errs());
  }
}

} // namespace tilec::driver
