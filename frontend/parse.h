// The parser's entry points. They report every mistake and always return a tree.
#pragma once

#include "frontend/ast.h"
#include "frontend/diagnostics.h"

namespace tilec {

/// A `.tile` file is a module's body. Of a `.rs` file, only the `#[cutile::module]` blocks are
/// read, with the plain modules that enclose them.
ArrayRef<ast::Item *> parseFile(const SourceFile &file, Arena &arena, Diagnostics &diagnostics);

/// `gemm<bf16, 128>` or `fast = gemm<bf16, 128>`.
struct InstanceSyntax {
  ast::Name exportedAs;
  ast::Path path;
};
std::optional<InstanceSyntax> parseInstance(const SourceFile &file, Arena &arena,
                                            Diagnostics &diagnostics);

} // namespace tilec
