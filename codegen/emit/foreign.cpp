// Calls into tile libraries, which the assembler links.
#include "codegen/emit/emitter.h"

namespace tilec::emit {

Values Emitter::foreignCall(const sema::Op &op) {
  ArrayRef<ValueRef> in = op.operands;
  auto constants = llvm::map_to_vector(in[1]->parts, [&](ValueRef each) -> mlir::Attribute {
    if (each->is(sema::Value::Kind::String))
      return builder.getStringAttr(each->text);
    if (each->is(sema::Value::Kind::Undefined)) // a type has no value
      return mlir::TypeAttr::get(elementType(each->type->scalar()));
    return builder.getI64IntegerAttr(each->constant().integer().getExtValue());
  });
  ValueRef result = op.results[0];
  auto call = create<ct::PreviewCallOp>(
      types(result->is(sema::Value::Kind::Aggregate) ? result->parts : ArrayRef(result)),
      in[0]->text, values(in.drop_front(2)), builder.getArrayAttr(constants), nullptr, nullptr,
      /*ordered=*/true);
  return call.getResults();
}

} // namespace tilec::emit
