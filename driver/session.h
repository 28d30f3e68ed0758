// One source file taken through the front end and sema.
#pragma once

#include "codegen/schedule/hints.h"
#include "frontend/render.h"
#include "sema/entry.h"
#include "sema/kernel.h"

namespace tilec::driver {

enum ExitStatus : int { Success = 0, InputError = 1, UsageError = 2, CompilerBug = 70 };

struct SourceOptions {
  std::vector<std::string> instances;
  std::vector<std::string> includeFolders;
  std::vector<std::string> tileLibraries;
  MessageFormat format = MessageFormat::Human;
  bool warningsAreErrors = false;
  bool fastMath = false;
  /// For every entry and architecture, under the source's own.
  schedule::Hints hints;
};

struct CheckedInstance {
  sema::Instance instance;
  std::unique_ptr<sema::Kernel> kernel;
};

/// A failure whose errors are among the session's diagnostics.
struct AlreadyReported : llvm::ErrorInfo<AlreadyReported> {
  static inline char ID;

  void log(llvm::raw_ostream &out) const override { out << "the source has errors"; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

class Session {
public:
  explicit Session(const SourceOptions &options);

  /// Reads and checks everything that needs no instance. These four give false after an error.
  bool load(const std::string &path);
  bool load(const SourceFile &file);
  /// Specialises the instances that the options select.
  bool specialise();
  bool specialise(std::vector<sema::Instance> chosen);

  /// Both steps, even after an error, so that one run finds every mistake.
  void check(const std::string &path);

  bool hasErrors() const { return diagnostics.count() > 0; }
  /// Prints what has been reported.
  ExitStatus finish();
  /// The same, and then an error that has no place in the source.
  ExitStatus finish(llvm::Error error);
  /// Reports that the file has no entry, or only generic ones with no declared instance.
  void reportNoInstances(StringRef file);
  /// The files that were read.
  std::vector<const SourceFile *> userFiles() const;
  std::vector<std::string> inputs() const;

  const SourceOptions &options;
  SourceManager sources;
  Diagnostics diagnostics;
  sema::Program program;
  std::vector<sema::Entry> entries;
  std::vector<CheckedInstance> instances;
};

} // namespace tilec::driver
