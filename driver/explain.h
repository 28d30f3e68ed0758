// `tilec explain`: prints a diagnostic's section of docs/errors.md.
#pragma once

#include "driver/session.h"

namespace tilec::driver {

/// `name` is a code, in either case, or the name of a lint.
ExitStatus explain(StringRef name);

} // namespace tilec::driver
