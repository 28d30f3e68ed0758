// `tilec lsp`: the language server, on standard input and output.
#pragma once

#include "driver/session.h"

namespace tilec::lsp {

driver::ExitStatus serve(driver::SourceOptions options);

} // namespace tilec::lsp
