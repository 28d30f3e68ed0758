// tilec's side of scanning: the names that C++ may call, and the calls that tilec-scan found.
#pragma once

#include "codegen/host/draft.h"
#include "driver/session.h"

namespace tilec::driver {

struct Call {
  std::string instance; // as for `-i`
  std::string file;
  uint64_t begin = 0, end = 0; // in bytes
};

/// Reads a file that tilec-scan wrote.
llvm::Expected<std::vector<Call>> readCalls(StringRef path);

/// The requested and the declared instances, then the entries whose names those leave free.
std::vector<host::Callable> findCallables(Session &session);

/// The entries alone.
std::vector<host::Callable> callableEntries(const Session &session);

/// Prints the errors of a session that holds only this call's instance, each with both places.
void reportAtCall(Session &session, const Call &call);

} // namespace tilec::driver
