// A host function's calls of the runtime.
#include "codegen/cpu/kernel.h"

namespace tilec::cpu {

void KernelBuilder::emitHostCall(ct::PreviewCallOp op) {
  Value *words = makeVariable(llvm::ArrayType::get(getInt64Ty(), op.getArgs().size()));
  for (auto [index, argument] : llvm::enumerate(op.getArgs())) {
    if (isa<ct::TokenType>(argument.getType()))
      continue;
    Value *word = CreateConstGEP1_64(getInt64Ty(), words, index);
    CreateStore(getInt64(0), word);
    storeElements(word, getInt64(0), getElementTypeOrSelf(argument), getScalar(argument));
  }
  Value *status = call(op.getCallee(), getInt32Ty(), {block, words});
  failIf(CreateIsNotNull(status), makeSite(op, TILEC_OK, "", op.getArgs()[0].getType()),
         getInt64(0));
  for (mlir::Value result : op.getResults())
    if (!isa<ct::TokenType>(result.getType()))
      tiles[result] = makeUniform({CreateLoad(getInt64Ty(), words)});
  passTokens(op);
}

} // namespace tilec::cpu
