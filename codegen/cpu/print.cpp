// Splits a print's format into pieces for the runtime.
#include "codegen/cpu/kernel.h"

namespace tilec::cpu {

using llvm::StringRef;
using runtime::PrintPiece;

/// Takes the text before the next conversion, and that conversion's `%`.
static std::string takeText(StringRef &format) {
  std::string text;
  while (!format.empty()) {
    if (format.consume_front("%") && !format.starts_with("%"))
      break;
    text += format.front();
    format = format.drop_front();
  }
  return text;
}

/// Takes a conversion, and rewrites it for what the runtime passes. A letter that does not suit the
/// element is replaced, so that no format can make printf read anything else.
static std::string takeConversion(StringRef &format, bool isFloat) {
  std::string conversion = "%";
  auto take = [&](StringRef characters, size_t most) {
    const size_t count = std::min({format.find_first_not_of(characters), format.size(), most});
    const StringRef taken = format.take_front(count);
    format = format.drop_front(count);
    return taken;
  };
  constexpr StringRef digits = "0123456789";
  conversion += take("-+ #0", format.size());
  conversion += take(digits, format.size());
  conversion += take(".", 1);
  conversion += take(digits, format.size());
  take("hljztL", 2);
  const StringRef letter = take("aAcdeEfFgGinopsuxX", 1);
  auto choose = [&](StringRef suitable) {
    return (!letter.empty() && suitable.contains(letter) ? letter : suitable.take_front()).str();
  };
  if (isFloat)
    return conversion + choose("fFaAeEgG");
  if (letter == "p")
    return "%#llx";
  return conversion + (letter == "c" ? "c" : "ll" + choose("diouxX"));
}

void KernelBuilder::emitPrint(ct::PrintTkoOp op) {
  int64_t count = 0;
  for (mlir::Type type : op.getArgs().getTypes())
    count += getCount(type);
  const Storage elements = reserve(count * sizeof(int64_t));
  const mlir::Type word = mlir::IntegerType::get(op.getContext(), 64);

  StringRef format = op.getFormat();
  llvm::SmallVector<llvm::Constant *> pieces;
  int64_t start = 0;
  for (mlir::Value argument : op.getArgs()) {
    const mlir::Type element = getElementTypeOrSelf(argument);
    const bool isFloat = ct::isFloat(element);
    const std::string text = takeText(format), conversion = takeConversion(format, isFloat);
    const bool isSigned = StringRef("di").contains(conversion.back()) && !element.isInteger(1);
    const PrintPiece::Kind kind = isFloat                    ? PrintPiece::Float
                                  : conversion.back() == 'c' ? PrintPiece::Character
                                                             : PrintPiece::Integer;
    pieces.append(
        {makeString(text), makeString(conversion), getInt64(kind), makeShape(argument.getType())});
    forEachVector(argument.getType(), [&](Value *position, unsigned lanes) {
      Value *bits = get(argument)->read(position, lanes).bits;
      storeElements(elements.address, CreateAdd(position, getInt64(start)), word,
                    isFloat ? toBits(toDouble(decode(bits, element)))
                            : CreateIntCast(bits, like(bits, getInt64Ty()), isSigned));
    });
    start += getCount(argument.getType());
  }
  std::string rest;
  while (!format.empty())
    rest += takeText(format);
  pieces.append({makeString(rest), makeTable({}), getInt64(0), makeShape(word)});
  call("tilec_rt_cpu_print", getVoidTy(),
       {makeTable(pieces), getInt64(op.getArgs().size() + 1), elements.address});
  passTokens(op);
}

} // namespace tilec::cpu
