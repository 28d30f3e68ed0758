// Runs the table on the GPU, from the library that scripts/gpu-build puts beside this program.
#include "runtime/element_types.h"
#include "tests/gpu/device.h"
#include "tests/ops/report.h"

#include <dlfcn.h>
#include <filesystem>

namespace {

void *tableSymbol(const std::string &name) {
  static void *library = dlopen(
      (std::filesystem::read_symlink("/proc/self/exe").parent_path() / "libtable.so").c_str(),
      RTLD_NOW);
  void *symbol = library ? dlsym(library, name.c_str()) : nullptr;
  if (!symbol)
    FAIL("scripts/gpu-build has not built " << name);
  return symbol;
}

void launchOnGpu(const ops::Kernel &kernel, ops::Arrays &arrays) {
  const std::string name = kernel.type().name == "usize" ? "u64" : kernel.type().name;
  const auto &element =
      *std::ranges::find(tilec::runtime::elementTypes, name, &tilec::runtime::ElementType::name);
  auto upload = [](const std::string &bytes) { return Buffer<char>({bytes.begin(), bytes.end()}); };
  const Buffer<char> out = upload(arrays.out), x = upload(arrays.x), memory = upload(arrays.memory);
  const int64_t outSize = std::ssize(arrays.out) / 8, xSize = std::ssize(arrays.x) / element.bytes;
  const tilec_tensor outView{out.device, TILEC_U64, 1, &outSize},
      xView{x.device, element.type, 1, &xSize};
  using Launcher =
      tilec_status(tilec_stream, const tilec_tensor *, const tilec_tensor *, void *, int32_t);
  if (reinterpret_cast<Launcher *>(tableSymbol("table_" + kernel.name))(nullptr, &outView, &xView,
                                                                        memory.device, 0))
    FAIL(reinterpret_cast<decltype(&tilec_last_error)>(tableSymbol("tilec_last_error"))());
  std::ranges::copy(out.read(), arrays.out.begin());
  std::ranges::copy(memory.read(), arrays.memory.begin());
}

} // namespace

TEST_CASE("each case is right on the GPU") {
  for (const ops::Kernel &kernel : ops::allKernels()) {
    DYNAMIC_SECTION(kernel.name) {
      if (!kernel.needs().empty()) {
        WARN("skipped: " << kernel.cases.size() << " cases need " << kernel.needs());
        continue;
      }
      report(ops::runAndJudge(kernel, [&](ops::Arrays &arrays) { launchOnGpu(kernel, arrays); }));
    }
  }
}
