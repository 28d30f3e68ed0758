// Assembles variants, trying the model's candidates for each until one is good.
#pragma once

#include "driver/compilation.h"
#include "driver/toolchain/assembler.h"

namespace tilec::driver {

/// A cubin to be made.
struct CubinRequest {
  std::vector<std::string> symbols; // one variant, or all of them
  std::string architecture;
};

/// How one variant came by its hints.
struct Choice {
  std::string symbol;
  std::string architecture;
  std::vector<schedule::Attempt> attempts;
  size_t kept = 0;

  const schedule::Hints &hints() const { return attempts[kept].candidate.hints; }
};

struct Assembly {
  std::vector<std::string> cubins; // one for each request
  std::vector<Choice> choices;     // one for each of their symbols
};

struct Assembler {
  std::string tileiras;
  toolchain::DebugInfo debugInfo = toolchain::DebugInfo::None;
  toolchain::AssemblyOptions options;
};

/// A variant that no candidate can assemble is reported to the session.
llvm::Expected<Assembly> assembleVariants(Session &session, const Compilation &compilation,
                                          const Assembler &assembler,
                                          ArrayRef<CubinRequest> requests);

} // namespace tilec::driver
