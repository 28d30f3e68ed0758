// Files that the build compiles into tilec, so that the program works wherever it is copied.
#pragma once

#include <span>
#include <string_view>

namespace tilec {

struct EmbeddedFile {
  std::string_view name; // without its folder
  std::string_view bytes;
};

} // namespace tilec

/// Declares `tilec::embedded::name()`, which `tilec_embed` defines.
#define TILEC_EMBEDDED_FILES(name)                                                                 \
  namespace tilec::embedded {                                                                      \
  std::span<const EmbeddedFile> name();                                                            \
  }
