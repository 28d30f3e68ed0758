// A session's instances as optimised IR.
#pragma once

#include "codegen/abi/interface.h"
#include "codegen/schedule/model.h"
#include "driver/session.h"

#include "llvm/Support/VersionTuple.h"

#include <map>
#include <memory>

namespace tilec::passes {
struct Options;
}

namespace tilec::driver {

inline constexpr llvm::VersionTuple newestBytecode(13, 5);

enum class CpuCode : uint8_t { Portable, ForThisMachine, Sanitized };

struct ForeignCall {
  std::string name;
  Span span;
};

/// Some of the variants, by symbol, with their hints for one architecture.
struct Schedule {
  std::string architecture;
  std::map<std::string, schedule::Hints> hints;
};

struct PlacedCheck {
  std::string symbol;
  abi::SourcePosition position;
  std::string description; // where it went, and why
};

/// What goes wrong is reported to the session.
class Compilation {
public:
  /// `version` is that of the bytecode to be written.
  Compilation(Session &session, StringRef moduleName, llvm::VersionTuple version,
              const passes::Options *passOptions = nullptr);
  ~Compilation();

  /// The whole module, or only the variant with this symbol.

  std::optional<std::string> bytecode(bool withDebugInfo, StringRef symbol = "") const;
  std::string text(const Schedule &schedule) const;
  std::optional<std::string> bytecode(bool withDebugInfo, const Schedule &schedule) const;
  schedule::Profile profile(StringRef symbol, StringRef architecture) const;
  std::vector<ForeignCall> foreignCalls(StringRef symbol) const;
  /// Bytecode in which only the first `count` of those calls are made, to find one that fails.
  std::string bytecodeWithFirstCalls(size_t count, StringRef symbol) const;
  /// An object file that defines `prefix` + the symbol of each of those variants.
  std::optional<std::string> cpuObject(StringRef prefix, CpuCode code, StringRef symbol = "") const;
  /// The same for the bodies of all host functions and tests; empty if there are none.
  std::string hostObject(StringRef prefix) const;
  /// Reports what the kernels use that `architecture` lacks.
  void checkArchitecture(StringRef architecture) const;
  /// Every op of the dialect by name, and whether the module has it.
  std::map<std::string, bool> opsUsed() const;

  /// The index of the instance that a variant belongs to.
  size_t ownerOf(StringRef symbol) const;

  /// One for each of the session's instances.
  std::vector<abi::Instance> interfaces;
  std::vector<PlacedCheck> checks;

private:
  struct State;
  std::unique_ptr<State> state;
};

/// The name and the address of everything that a CPU object may call.
std::vector<std::pair<const char *, void *>> cpuRuntimeSymbols();

} // namespace tilec::driver
