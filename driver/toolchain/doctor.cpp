// One line for each thing that tilec uses, with advice under those that are wrong.
#include "driver/toolchain/doctor.h"

#include "driver/toolchain/architectures.h"
#include "driver/toolchain/assembler.h"
#include "driver/toolchain/linker.h"
#include "runtime/cuda_driver.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace tilec::toolchain {
namespace {

using llvm::formatv;
using llvm::StringRef;

constexpr StringRef installAdvice =
    "Install CUDA 13.3 or later, or these wheels, all of one version:\n"
    "  pip install nvidia-cuda-tileiras nvidia-cuda-nvcc nvidia-nvvm nvidia-nvjitlink\n"
    "The wheels put tileiras in site-packages/nvidia/cu13/bin: link it beside tilec,\n"
    "add that folder to PATH, or pass it with --tileiras.";

class Doctor {
public:
  explicit Doctor(llvm::raw_ostream &out) : out(out) {}

  /// Returns whether cubins can be built.
  bool checkAssembler(const std::string &tileiras, TrialKernel trialKernel) {
    llvm::Expected<llvm::VersionTuple> version = bytecodeVersion(tileiras);
    if (!version) {
      report("error", "tileiras", llvm::toString(version.takeError()));
      return false;
    }
    const std::string release = releaseOf(tileiras);
    report("ok", "tileiras",
           formatv("{0} (release {1}, bytecode {2})", tileiras, release, version->getAsString()));
    checkCompanions(llvm::sys::path::parent_path(tileiras).str(), release);

    const std::string bytecode = trialKernel(*version);
    const std::string architecture = defaultArchitecture();
    auto cubins = assembleAfresh(tileiras, AssemblyJob{bytecode, architecture});
    if (cubins) {
      report("ok", "trial", "assembled a kernel for " + architecture);
      return true;
    }
    llvm::handleAllErrors(
        cubins.takeError(),
        [&](const AssemblyError &error) {
          report("error", "trial", error.text + "\nreproducer: " + error.reproducer);
        },
        [&](const llvm::ErrorInfoBase &error) { report("error", "trial", error.message()); });
    return false;
  }

  void checkOptional(StringRef what, llvm::Expected<std::string> path, StringRef use) {
    if (path)
      return report("ok", what, *path);
    report("note", what, llvm::toString(path.takeError()) + "\nOnly " + use.str() + " needs it.");
  }

  void checkGpus() {
    llvm::Expected<std::vector<Gpu>> gpus = findGpus();
    if (!gpus)
      return report(
          "note", runtime::openCudaDriver() == TILEC_NO_GPU ? "GPU" : "driver",
          llvm::toString(gpus.takeError()) +
              "\nKernels still build here; running them on a GPU needs driver 580 or later.");
    const int version = runtime::cuda.version;
    report("ok", "driver", formatv("for CUDA {0}.{1}", version / 1000, version % 1000 / 10));
    for (const Gpu &gpu : *gpus) {
      const bool isKnown = llvm::is_contained(gpuArchitectures, gpu.architecture);
      report(isKnown ? "ok" : "note", "GPU",
             formatv("{0} ({1}){2}", gpu.name, gpu.architecture,
                     isKnown ? "" : ", which tilec cannot build for"));
    }
  }

  void report(StringRef verdict, StringRef what, const std::string &text) {
    for (StringRef line : llvm::split(text, '\n')) {
      out << formatv("{0,-6}{1,-10}{2}\n", verdict, what, line);
      verdict = what = "";
    }
    out.flush();
  }

private:
  /// The trial has the last word on these; they are here to explain its failure.
  void checkCompanions(const std::string &folder, const std::string &release) {
    const std::string ptxas = folder + "/ptxas";
    if (!llvm::sys::fs::can_execute(ptxas))
      report("note", "ptxas", "not in " + folder + ", where tileiras looks for it");
    else if (const std::string own = releaseOf(ptxas); own != release)
      report("note", "ptxas",
             formatv("{0} is release {1}, but tileiras is {2}", ptxas, own, release));
    else
      report("ok", "ptxas", formatv("{0} (release {1})", ptxas, own));

    const std::string root = llvm::sys::path::parent_path(folder).str();
    for (const char *library : {"/lib/libnvvm.so.4", "/nvvm/lib64/libnvvm.so.4"})
      if (llvm::sys::fs::exists(root + library))
        return report("ok", "NVVM", root + library);
    report("note", "NVVM", "libnvvm.so.4 is not under " + root + ", where tileiras looks for it");
  }

  llvm::raw_ostream &out;
};

} // namespace

int runDoctor(StringRef tileirasOption, TrialKernel trialKernel, llvm::raw_ostream &out) {
  Doctor doctor(out);
  std::string tileiras;
  if (llvm::Error error = findTileiras(tileirasOption).moveInto(tileiras))
    doctor.report(
        "error", "tileiras",
        StringRef(llvm::toString(std::move(error))).split("; `tilec doctor`").first.str());
  const bool canBuild = !tileiras.empty() && doctor.checkAssembler(tileiras, trialKernel);
  doctor.checkOptional("nvdisasm", findDisassembler(tileiras), "`--emit sass`");
  doctor.checkOptional("cc", findLinker(), "`--emit shared`");
  doctor.checkGpus();
  if (canBuild)
    out << "\ntilec can build kernels.\n";
  else
    out << "\ntilec cannot build cubins; `tilec check` still works.\n" << installAdvice << "\n";
  return canBuild ? 0 : 1;
}

} // namespace tilec::toolchain
