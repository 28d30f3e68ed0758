// The values that hints may take, and how the source spells them.
#include "codegen/schedule/hints.h"

#include "llvm/ADT/StringExtras.h"

namespace tilec::schedule {

const Key *findKey(llvm::StringRef name) {
  static constexpr Key keys[] = {{warpsKey, 1, 32, true},
                                 {occupancyKey, 1, 32},
                                 {clusterKey, 1, 16, true},
                                 {tmaKey, 0, 1},
                                 {latencyKey, 1, 10}};
  const Key *found = llvm::find_if(keys, [&](const Key &key) { return key.name == name; });
  return found == std::end(keys) ? nullptr : found;
}

std::string spell(const Hints &hints, llvm::StringRef architecture) {
  std::vector<std::string> settings;
  // An empty group would hand the choice back to the compiler.
  for (auto [key, value] : hints.empty() ? Hints{{tmaKey, true}} : hints)
    settings.push_back(key.str() + " = " +
                       (key == tmaKey ? llvm::toStringRef(value).str() : std::to_string(value)));
  return "optimization_hints = (" + architecture.str() + " = (" + llvm::join(settings, ", ") + "))";
}

} // namespace tilec::schedule
