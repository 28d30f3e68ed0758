// Which instance `tilec run` runs.
#pragma once

#include "driver/run/arguments.h"
#include "driver/session.h"

namespace tilec::driver {

/// The one that `-i` spells; else the one whose generics the arguments fix; else the declared one
/// that they leave. Checks the arguments' names too. Nothing after an error, which is reported.
std::optional<sema::Instance> chooseInstance(Session &session, StringRef file,
                                             ArrayRef<GivenArgument> arguments);

} // namespace tilec::driver
