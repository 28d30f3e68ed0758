// A session's instances as optimised IR.
#pragma once

#include "codegen/abi/interface.h"
#include "driver/session.h"

#include "llvm/Support/VersionTuple.h"

#include <memory>

namespace tilec::driver {

/// What goes wrong is reported to the session.
class Compilation {
public:
  /// `version` is that of the bytecode to be written.
  Compilation(Session &session, StringRef moduleName, llvm::VersionTuple version);
  ~Compilation();

  /// The whole module, or only the variant with this symbol.
  std::string text(StringRef symbol = "") const;
  std::optional<std::string> bytecode(bool withDebugInfo, StringRef symbol = "") const;

  /// One for each of the session's instances.
  std::vector<abi::Instance> interfaces;

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace tilec::driver
