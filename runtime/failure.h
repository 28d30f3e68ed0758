// Writes the message that `tilec_last_error` returns.
#pragma once

#include "runtime/tilec.h"

namespace tilec::runtime {

/// Replaces the message, and returns `status`.
[[gnu::cold, gnu::format(printf, 2, 3)]] tilec_status fail(tilec_status status, const char *format,
                                                           ...);

/// Adds to the message.
[[gnu::cold, gnu::format(printf, 1, 2)]] void explain(const char *format, ...);

/// Ends the message with the kernel and the place in its source, and returns `status`.
[[gnu::cold]] tilec_status locate(tilec_status status, const char *kernel, const char *position);

} // namespace tilec::runtime
