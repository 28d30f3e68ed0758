// Builds check only the part of the library that a kernel calls. This checks all of it.
#include "frontend/render.h"
#include "sema/program.h"

#include <catch2/catch.hpp>

using namespace tilec;

TEST_CASE("the whole library passes the type checker") {
  SourceManager sources;
  Diagnostics diagnostics;
  sema::Program program(sources, diagnostics);
  program.check(/*library=*/true);

  std::string messages;
  llvm::raw_string_ostream stream(messages);
  for (const Diagnostic &diagnostic : diagnostics.sorted())
    render(diagnostic, sources, MessageFormat::Human, stream);
  INFO(messages);
  CHECK(messages.empty());
  CHECK(llvm::any_of(program.decls, [](const auto &decl) {
    auto *function = llvm::dyn_cast<sema::Function>(decl.get());
    return function && function->name == "reduce_sum" && function->body;
  }));
}
