// A host function's allocations and launches.
#include "codegen/abi/host_calls.h"
#include "codegen/emit/emitter.h"

namespace tilec::emit {

Values Emitter::hostCall(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto word = ct::TileType::get({}, builder.getI64Type());
  Values words;
  auto addSizes = [&](ArrayRef<mlir::Value> sizes) {
    for (mlir::Value size : sizes)
      words.push_back(
          size.getType() == word ? size : create<ct::ExtIOp>(word, size, ct::Signedness::Signed));
  };
  bool isLaunch = op.builtin == sema::Builtin::launch;
  if (isLaunch) {
    addSizes(values(in.take_front(2)));
    if (words.size() > 1)
      words.resize(4, ct::createInteger(builder, location, word, 1));
    in = in.drop_front(2);
  }
  for (mlir::Value argument : values(in)) {
    auto tensor = tensors.find(argument);
    if (tensor == tensors.end()) {
      words.push_back(argument);
      continue;
    }
    words.push_back(tensor->second.base);
    addSizes(tensor->second.extents);
    addSizes(tensor->second.strides);
  }
  auto call =
      create<ct::PreviewCallOp>(SmallVector<mlir::Type>(isLaunch ? 0 : 1, word),
                                isLaunch ? abi::hostLaunch : abi::hostAllocate, words,
                                builder.getArrayAttr({}), nullptr, nullptr, /*ordered=*/true);
  entry->getParentOp()->setAttr(abi::hostCallMark, builder.getUnitAttr());
  return call.getResults();
}

} // namespace tilec::emit
