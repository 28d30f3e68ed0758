// Launches saxpy from its cubin and JSON file, with nothing of tilec's but those.
#include "tests/gpu/device.h"

#include "llvm/Support/JSON.h"

#include <bit>
#include <filesystem>
#include <fstream>

namespace json = llvm::json;

namespace {

int64_t evaluate(const json::Value &expression, const std::vector<int64_t> &slots) {
  if (std::optional<int64_t> number = expression.getAsInteger())
    return *number;
  const json::Array &parts = *expression.getAsArray();
  if (parts[0] == "slot")
    return slots[*parts[1].getAsInteger()];
  REQUIRE(parts[0] == json::Value("ceildiv"));
  int64_t divisor = evaluate(parts[2], slots);
  return (evaluate(parts[1], slots) + divisor - 1) / divisor;
}

bool holds(const json::Object &condition, const std::vector<int64_t> &slots) {
  int64_t left = evaluate(*condition.get("left"), slots);
  int64_t right = evaluate(*condition.get("right"), slots);
  llvm::StringRef relation = *condition.getString("relation");
  return relation == "equal"     ? left == right
         : relation == "at_most" ? left <= right
                                 : left % right == 0;
}

} // namespace

TEST_CASE("a bare cubin is launched from its JSON file") {
  auto [count, symbolName] =
      GENERATE(table<int64_t, std::string>({{5000, "saxpy_1024__aligned"}, {5001, "saxpy_1024"}}));
  auto x = Buffer<float>::random(count);
  auto y = Buffer<float>::random(count);
  std::string cubin =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("saxpy.cubin");
  std::ifstream file(cubin + ".json");
  json::Value manifest =
      llvm::cantFail(json::parse(std::string(std::istreambuf_iterator<char>(file), {})));

  for (const json::Value &each : *manifest.getAsObject()->getArray("symbols")) {
    const json::Object &symbol = *each.getAsObject();
    std::vector<int64_t> slots;
    for (const json::Value &parameter : *symbol.getArray("parameters")) {
      llvm::StringRef kind = *parameter.getAsObject()->getString("kind");
      float *address = parameter.getAsObject()->getString("argument") == "x" ? x.device : y.device;
      slots.push_back(kind == "address"  ? reinterpret_cast<int64_t>(address)
                      : kind == "extent" ? count
                      : kind == "stride" ? 1
                                         : std::bit_cast<uint32_t>(2.0F));
    }
    if (!llvm::all_of(*symbol.getArray("assumes"), [&](const json::Value &condition) {
          return holds(*condition.getAsObject(), slots);
        }))
      continue;
    CHECK(symbol.getString("symbol")->str() == symbolName);

    void *module = nullptr;
    void *function = nullptr;
    driver("cuModuleLoad", &module, cubin.c_str());
    driver("cuModuleGetFunction", &function, module, symbol.getString("symbol")->str().c_str());
    std::vector<void *> arguments;
    arguments.reserve(slots.size());
    for (int64_t &slot : slots)
      arguments.push_back(&slot);
    auto grid = [&](size_t axis) {
      return unsigned(
          evaluate(*(*symbol.getArray("grid"))[axis].getAsObject()->get("value"), slots));
    };
    driver("cuLaunchKernel", function, grid(0), grid(1), grid(2), 1U, 1U, 1U, 0U, nullptr,
           arguments.data(), nullptr);
    break;
  }
  std::vector<double> expected(count);
  for (int64_t i = 0; i < count; ++i)
    expected[i] = 2 * x[i] + y[i];
  requireClose(y, expected, 0x1p-24, 0);
}
