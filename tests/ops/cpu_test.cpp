// Runs the table on the CPU, and checks that it leaves nothing out.
#include "driver/run/executable.h"
#include "driver/toolchain/assembler.h"
#include "tests/ops/report.h"

using namespace tilec;
using namespace tilec::driver;

namespace {

const std::map<std::string, std::string> opsLeftOut = {
    {"get_tensor_shape", "is never emitted, because a tensor carries its extents"},
    {"multimem_load_reduce_view_tko", "needs memory that several GPUs share"},
    {"multimem_reduce_view_tko", "needs memory that several GPUs share"},
    {"multimem_store_view_tko", "needs memory that several GPUs share"},
    {"preview$call", "calls into a tile library, which only tileiras can link"},
    {"print_tko", "has no value; tests/run/kernels.test reads what it prints"},
    {"tensor_token", "is gone once the accesses are ordered"},
    {"tensor_wait", "is gone once the accesses are ordered"},
};

template <class T>
T require(llvm::Expected<T> result) {
  if (!result)
    FAIL(llvm::toString(result.takeError()));
  return std::move(*result);
}

struct Checked {
  explicit Checked(const ops::Kernel &kernel) {
    if (!session.load(session.sources.add(kernel.name + ".tile", ops::prelude + kernel.source())) ||
        !session.specialise())
      stop();
  }

  void stop() {
    session.finish();
    FAIL("the kernel has errors");
  }

  SourceOptions options;
  Session session{options};
};

void launchOnCpu(const ops::Kernel &kernel, ops::Arrays &arrays) {
  Checked checked(kernel);
  auto upload = [](Scalar element, const std::string &bytes) {
    Array array{element, {}, bytes};
    array.shape = {int64_t(array.size())};
    return require(DeviceArray::copyOf(array, Device::Cpu));
  };
  const Scalar element = scalarNamed(kernel.type().name).value();
  const DeviceArray out = upload(Scalar::U64, arrays.out), x = upload(element, arrays.x),
                    memory = upload(element, arrays.memory);
  llvm::Expected<Executable> executable = Executable::load(checked.session, {Device::Cpu});
  if (checked.session.finish(executable
                                 ? executable->launch(0, {out, x, memory, Constant{Scalar::I32, 0}})
                                 : executable.takeError()) != Success)
    FAIL("the launch failed");
  arrays.out = require(out.read()).bytes;
  arrays.memory = require(memory.read()).bytes;
}

std::string assemblyError(const ops::Kernel &kernel, const Compilation &compilation) {
  const std::string bytecode =
      compilation.bytecode(true, compilation.interfaces.front().variants.front().symbol).value();
  return llvm::toString(
      toolchain::assemble(require(toolchain::findTileiras()),
                          {{bytecode, kernel.needs().empty() ? "sm_90" : kernel.needs()}})
          .takeError());
}

} // namespace

TEST_CASE("each case is right on the CPU") {
  for (const ops::Kernel &kernel : ops::allKernels()) {
    DYNAMIC_SECTION(kernel.name) {
      report(ops::runAndJudge(kernel, [&](ops::Arrays &arrays) { launchOnCpu(kernel, arrays); }));
    }
  }
}

// Assembling every kernel is left to scripts/gpu-build.
TEST_CASE("each op is in a kernel that assembles") {
  std::map<std::string, bool> isCovered;
  for (const ops::Kernel &kernel : ops::allKernels()) {
    Checked checked(kernel);
    const Compilation compilation(checked.session, "table", newestBytecode);
    if (checked.session.hasErrors())
      checked.stop();
    bool isNew = false;
    for (const auto &[name, isUsed] : compilation.opsUsed()) {
      isNew |= isUsed > isCovered[name];
      isCovered[name] |= isUsed;
    }
    CAPTURE(kernel.name);
    if (isNew || !kernel.needs().empty())
      CHECK(assemblyError(kernel, compilation).empty());
  }
  for (const auto &[name, reason] : opsLeftOut) {
    INFO(name << " is listed as left out, because it " << reason);
    CHECK((isCovered.contains(name) && !isCovered[name]));
  }
  for (const auto &[name, covered] : isCovered) {
    INFO(name << " is in no case");
    CHECK((covered || opsLeftOut.contains(name)));
  }
}

TEST_CASE("each element type is in a case") {
  std::string sources;
  for (const ops::Kernel &kernel : ops::allKernels())
    sources += kernel.source();
  for (const ScalarInfo &scalar : scalarTable) {
    INFO(scalar.spelling << " is in no case");
    CHECK(sources.find(" = " + std::string(scalar.spelling) + ";") !=
          std::string::npos); // `type E = f32;`
  }
}

TEST_CASE("a wrong element is noticed") {
  const ops::Kernel &kernel = ops::allKernels().front();
  std::string ops::Arrays::*spoilt = GENERATE(&ops::Arrays::out, &ops::Arrays::memory);
  const std::string failures = ops::runAndJudge(kernel, [&](ops::Arrays &arrays) {
    launchOnCpu(kernel, arrays);
    (arrays.*spoilt)[800] ^= 1;
  });
  CHECK_THAT(failures, Catch::Contains("is wrong 1 times"));
}
