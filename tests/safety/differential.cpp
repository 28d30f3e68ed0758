// tilec-differential FIRST_SEED KERNELS: the optimised build of each random kernel, and the build
// that checks everything in place, must agree on their values and on whether the launch fails.
#include "codegen/passes/passes.h"
#include "driver/run/executable.h"
#include "tests/safety/generator.h"

#include "llvm/ADT/StringExtras.h"

using namespace tilec;
using namespace tilec::driver;
using test::Random;

namespace {

constexpr int launchesPerKernel = 24;

struct Build {
  Build(const std::string &source, bool checkAllInPlace) {
    passOptions.checkAllInPlace = checkAllInPlace;
    if (!session.load(session.sources.add("random.tile", source)) || !session.specialise())
      return;
    executable = llvm::expectedToOptional(Executable::load(session, {.passes = &passOptions}));
  }

  SourceOptions options;
  passes::Options passOptions;
  Session session{options};
  std::optional<Executable> executable;
};

/// Small values, most of which are good indices.
DeviceArray makeArray(ArrayRef<int64_t> shape, Random &random) {
  Array array = llvm::cantFail(Array::zeros(Scalar::I32, shape));
  for (size_t index = 0; index < array.size(); ++index)
    array.set(index, Constant::ofInteger(Scalar::I32, random.between(-1, 9)));
  return llvm::cantFail(DeviceArray::copyOf(array, Device::Cpu));
}

struct Outcome {
  std::string failure; // empty for none
  std::string values;
  std::string arguments;
};

Outcome launch(Executable &executable, uint32_t seed) {
  Random random(seed);
  // The fast variant needs rows of whole 16-byte units.
  const int64_t unit = random.chance(70) ? 4 : 1, largest = random.pick(std::array{2, 5, 12});
  auto length = [&](int64_t tiles) { return random.between(0, int(tiles * 4)) / unit * unit; };
  const int64_t rows = random.between(1, 4);
  const DeviceArray out = makeArray({rows, 4 + length(3)}, random);
  const DeviceArray a = makeArray({length(2 * largest)}, random);
  const DeviceArray b = makeArray(
      {random.chance(40) ? rows : random.between(0, int(largest)), length(largest)}, random);
  const int m = random.between(-2, 6), n = random.between(0, 9);
  const int wild =
      random.pick(std::array{0, 1, 3, -1, INT32_MAX, INT32_MAX - 2, INT32_MIN, 1 << 30});
  auto scalar = [](int value) { return Constant::ofInteger(Scalar::I32, value); };
  Outcome outcome;
  outcome.failure =
      llvm::toString(executable.launch(0, {out, a, b, scalar(m), scalar(n), scalar(wild)}));
  outcome.values = llvm::cantFail(out.read()).bytes;
  outcome.arguments = llvm::formatv("out={0:$[x]} a={1:$[x]} b={2:$[x]} m={3} n={4} wild={5}",
                                    llvm::iterator_range(out.shape), llvm::iterator_range(a.shape),
                                    llvm::iterator_range(b.shape), m, n, wild);
  return outcome;
}

struct Tally {
  int kernels = 0, rejected = 0, finished = 0, refused = 0, failed = 0, wrong = 0;
};

void compare(uint32_t seed, Tally &tally) {
  Random random(seed);
  const std::string source = test::generateKernel(random);
  auto complain = [&](const llvm::Twine &what) {
    llvm::errs() << "seed " << seed << ": " << what << "\n" << source << "\n";
    ++tally.wrong;
  };
  Build optimised(source, false);
  // An access that can only fail is a compile error, which leaves nothing to compare.
  if (!optimised.executable &&
      llvm::any_of(optimised.session.diagnostics.sorted(),
                   [](const Diagnostic &error) { return error.kind == Diag::AlwaysFails; })) {
    ++tally.rejected;
    return;
  }
  Build reference(source, true);
  if (!optimised.executable || !reference.executable) {
    (optimised.executable ? reference : optimised).session.finish();
    return complain("the kernel does not compile");
  }
  ++tally.kernels;
  for (int round = 0; round < launchesPerKernel; ++round) {
    const uint32_t inputs = seed * launchesPerKernel + round;
    const Outcome ours = launch(*optimised.executable, inputs);
    const Outcome expected = launch(*reference.executable, inputs);
    if (ours.failure.empty() != expected.failure.empty())
      return complain(ours.arguments + ": optimised, \"" + ours.failure + "\"; in place, \"" +
                      expected.failure + "\"");
    if (ours.failure.empty() && ours.values != expected.values)
      return complain(ours.arguments + ": the values differ");
    ++(ours.failure.empty()                          ? tally.finished
       : StringRef(ours.failure).contains("needs `") ? tally.refused
                                                     : tally.failed);
  }
}

} // namespace

int main(int argc, char **argv) {
  uint32_t seed = 0;
  int kernels = 0;
  if (argc != 3 || !llvm::to_integer(argv[1], seed) || !llvm::to_integer(argv[2], kernels)) {
    llvm::errs() << "usage: tilec-differential FIRST_SEED KERNELS\n";
    return 2;
  }
  Tally tally;
  while (tally.kernels < kernels && tally.wrong < 3)
    compare(seed++, tally);
  llvm::outs() << llvm::formatv(
      "{0} kernels, and {1} more rejected when compiled. Of their launches, {2} finished, the "
      "launcher refused {3}, and {4} failed a check. {5} disagreed.\n",
      tally.kernels, tally.rejected, tally.finished, tally.refused, tally.failed, tally.wrong);
  return tally.wrong == 0 && tally.finished > 0 && tally.refused > 0 && tally.failed > 0 ? 0 : 1;
}
