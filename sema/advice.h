// What to tell someone who has used a name that is not in scope.
#pragma once

#include "sema/program.h"

namespace tilec::sema {

enum class NameRole : uint8_t { Item, Method, Option };

/// For a name from older cutile-rs, Triton or cuTile Python, which stands at the primary span, says
/// what takes its place. False if it is no such name.
bool adviseOnForeignName(Diagnostic &unknown, StringRef name, NameRole role = NameRole::Item);

/// If another module has the name, offers to import it into `from`.
bool offerImport(Program &program, Diagnostic &unknown, StringRef name, Namespace space,
                 Module *from);

} // namespace tilec::sema
