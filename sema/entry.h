// Entry functions, their options, and the instances that a build makes of them.
#pragma once

#include "sema/program.h"

namespace tilec::sema {

struct Hint {
  StringRef architecture; // or `default`
  StringRef key;
  Term value;
  Span span;
};

/// An expression over the launch's arguments.
struct LaunchTerm {
  Term term;
  Span span;
};

struct Entry {
  Function *function = nullptr;
  /// They have been reported, and it gets no instances.
  bool hasErrors = false;
  bool uncheckedAccesses = false;
  bool denyInKernelChecks = false;
  /// Only tensors that suit the aligned variant may be passed, so it is the only one.
  bool isAligned = false;
  /// The caller's grid may cover only the start of the outputs.
  bool coversPrefix = false;
  /// It may start before the kernel ahead of it in the stream has ended.
  bool isDependentLaunch = false;
  bool printIr = false;
  StringRef dumpFolder; // empty for none
  std::vector<Hint> hints;
  std::vector<LaunchTerm> preconditions;
  std::vector<LaunchTerm> grid;
  /// What each `ConstOp::Argument` of those terms names: `x`, or `pair.0`.
  std::vector<std::string> launchNames;
};

/// A scalar, a pointer or a tensor that a launch passes. Structs, tuples and arrays are flattened.
struct LaunchParameter {
  std::string path; // `x`, or `pair.0`
  Term type;        // a mapped partition counts as the `&mut Tensor` of its tiles
  Span span;
  Term map = nullptr; // a mapped partition's
};

/// A host function's call of an entry.
struct Launch {
  Function *entry;
  TermList arguments;
  bool hasGrid;
  Span span;
  std::string instanceName; // once that instance is made
};

/// An entry with values for its generics, which `entry`'s own terms have been given too.
struct Instance {
  Entry entry;
  TermList arguments;
  /// In an instance, a `ConstOp::Argument` is an index into these.
  std::vector<LaunchParameter> parameters;
  bool usesGlobals = false;
  std::vector<Launch> launches;
  std::string name;     // as exported
  std::string spelling; // `gemm<bf16, 128>`
  Span span;            // of the request for it
};

/// The path under which the text of a request for an instance appears in messages.
inline constexpr llvm::StringLiteral instanceSourceName = "<instance>";

/// Reads and checks the options and parameters of every entry, host function and test.
std::vector<Entry> findEntries(Program &program);

/// The instances that `requests` spell; with none, each entry without generics and each declared
/// instance. Tests, and those with errors, are left out.
std::vector<Instance> selectInstances(Program &program, ArrayRef<Entry> entries,
                                      ArrayRef<std::string> requests);

/// An instance of each test whose path holds `filter`.
std::vector<Instance> selectTests(Program &program, ArrayRef<Entry> entries, StringRef filter = "");

/// The instance that a host function launches, which is added to `instances` if it is not there.
void requestLaunch(Program &program, ArrayRef<Entry> entries, Launch &launch,
                   std::vector<Instance> &instances);

/// Checks what the values of the generics decide about an instance's parameters and options.
std::optional<Instance> makeInstance(Program &program, const Entry &entry, TermList arguments,
                                     StringRef name, Span span);

/// The last step of that: fills in the parameters, and gives the options' terms their values.
void checkLaunch(Program &program, Instance &instance);

} // namespace tilec::sema
