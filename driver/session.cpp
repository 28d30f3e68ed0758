#include "driver/session.h"

#include "sema/lint/lint.h"
#include "sema/specialise/specialise.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::driver {

Session::Session(const SourceOptions &options)
    : options(options), program(sources, diagnostics, options.includeFolders) {
  diagnostics.warningsAreErrors = options.warningsAreErrors;
}

bool Session::load(const std::string &path) {
  llvm::Expected<const SourceFile &> file = sources.read(path);
  if (file)
    return load(*file);
  diagnostics.report(Diag::UnreadableFile, {}, path, llvm::toString(file.takeError()));
  return false;
}

bool Session::load(const SourceFile &file) {
  program.load(file);
  program.check();
  entries = sema::findEntries(program);
  sema::lintProgram(program);
  return !hasErrors();
}

bool Session::specialise() {
  return specialise(sema::selectInstances(program, entries, options.instances));
}

bool Session::specialise(std::vector<sema::Instance> chosen) {
  // A host function adds the instances that it launches.
  std::vector<std::unique_ptr<sema::Kernel>> kernels;
  for (size_t index = 0; index < chosen.size(); ++index) {
    kernels.push_back(sema::specialise(program, chosen[index]));
    std::vector<sema::Launch> launches = std::move(chosen[index].launches);
    for (sema::Launch &launch : launches)
      sema::requestLaunch(program, entries, launch, chosen);
    chosen[index].launches = std::move(launches);
  }
  for (auto [instance, kernel] : llvm::zip(chosen, kernels))
    if (kernel) {
      sema::lintInstance(program, instance, *kernel);
      instances.push_back({std::move(instance), std::move(kernel)});
    }
  return !hasErrors();
}

void Session::check(const std::string &path) {
  load(path);
  if (userFiles().empty())
    return;
  std::vector<sema::Instance> chosen = sema::selectInstances(program, entries, options.instances);
  llvm::append_range(chosen, sema::selectTests(program, entries));
  specialise(std::move(chosen));
}

ExitStatus Session::finish() {
  llvm::raw_ostream &out = llvm::errs();
  out.enable_colors(out.has_colors() && !std::getenv("NO_COLOR"));
  out.SetBuffered();
  for (const Diagnostic &diagnostic : diagnostics.sorted())
    render(diagnostic, sources, options.format, out);
  out.SetUnbuffered();
  return hasErrors() ? InputError : Success;
}

ExitStatus Session::finish(llvm::Error error) {
  error = llvm::handleErrors(std::move(error), [](const AlreadyReported &) {});
  if (error)
    diagnostics.report(Diag::CannotBuild, {}, llvm::toString(std::move(error)));
  return finish();
}

void Session::reportNoInstances(StringRef file) {
  auto first = llvm::find_if(entries, [](const sema::Entry &each) {
    return each.function->role != sema::Function::Role::Test;
  });
  if (first == entries.end()) {
    diagnostics.report(Diag::NoInstances, {}, file, "it has no entry")
        .help(file.ends_with(".rs")
                  ? "kernels go in a `#[cutile::module]`, marked `#[cutile::entry]`"
                  : "mark a function `#[entry]`");
    return;
  }
  const sema::Function &entry = *first->function;
  std::string generics = llvm::join(
      llvm::map_range(entry.generics.parameters, [](auto *each) { return each->name; }), ",");
  diagnostics.report(Diag::NoInstances, entry.span, file, "every entry is generic")
      .help("choose values with `-i '" + entry.name + "<" + generics +
            ">'`, or declare them with `#[instance(...)]`");
}

std::vector<const SourceFile *> Session::userFiles() const {
  std::vector<const SourceFile *> files;
  for (const SourceFile &file : sources.all())
    if (!file.isLibrary && file.path != sema::instanceSourceName)
      files.push_back(&file);
  return files;
}

std::vector<std::string> Session::inputs() const {
  std::vector<std::string> paths;
  for (const SourceFile *file : userFiles())
    paths.push_back(file->path);
  llvm::append_range(paths, options.tileLibraries);
  return paths;
}

} // namespace tilec::driver
