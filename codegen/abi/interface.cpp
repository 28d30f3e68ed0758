#include "codegen/abi/interface.h"

namespace tilec::abi {

std::vector<Slot> flatten(llvm::ArrayRef<Parameter> parameters) {
  std::vector<Slot> slots;
  for (unsigned index = 0; index < parameters.size(); ++index) {
    const Parameter &parameter = parameters[index];
    slots.push_back(
        {parameter.kind == Parameter::Kind::Scalar ? Slot::Kind::Value : Slot::Kind::Address,
         index});
    for (Slot::Kind kind : {Slot::Kind::Extent, Slot::Kind::Stride})
      for (unsigned axis = 0; axis < parameter.shape.size(); ++axis)
        slots.push_back({kind, index, axis});
  }
  return slots;
}

} // namespace tilec::abi
