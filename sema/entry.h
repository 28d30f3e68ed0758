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
  bool uncheckedAccesses = false;
  bool denyInKernelChecks = false;
  bool printIr = false;
  StringRef dumpFolder; // empty for none
  std::vector<Hint> hints;
  std::vector<LaunchTerm> preconditions;
  std::vector<LaunchTerm> grid;
};

/// An entry with values for its generics, which `entry`'s own terms have been given too.
struct Instance {
  Entry entry;
  TermList arguments;
  TermList parameterTypes;
  std::string name;     // as exported
  std::string spelling; // `gemm<bf16, 128>`
  Span span;            // of the request for it
};

/// The path under which the text of a request for an instance appears in messages.
inline constexpr llvm::StringLiteral instanceSourceName = "<instance>";

/// Reads and checks the options and parameters of every entry.
std::vector<Entry> findEntries(Program &program);

/// The instances that `requests` spell; with none, each entry without generics and each declared
/// instance. Those with errors are left out.
std::vector<Instance> selectInstances(Program &program, ArrayRef<Entry> entries,
                                      ArrayRef<std::string> requests);

/// Checks what the values of the generics decide about an instance's parameters and options.
std::optional<Instance> makeInstance(Program &program, const Entry &entry, TermList arguments,
                                     StringRef name, Span span);

} // namespace tilec::sema
