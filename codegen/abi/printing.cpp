// Prints affine expressions with the names of parameters and no needless parentheses.
#include "codegen/abi/printing.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace tilec::abi {
namespace {

using mlir::AffineExpr;
using mlir::AffineExprKind;

enum class Binding : uint8_t { Sum, Product, Atom };

/// MLIR holds `a - b` as `a + b * -1`, and `a - 1` as `a + -1`.
bool isNegated(AffineExpr term) {
  if (term.getKind() == AffineExprKind::Mul)
    term = llvm::cast<mlir::AffineBinaryOpExpr>(term).getRHS();
  auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(term);
  return constant && constant.getValue() < 0;
}

/// In parentheses if `expression` binds more loosely than `context`.
std::string print(const Instance &instance, AffineExpr expression, Binding context) {
  if (auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
    return std::to_string(constant.getValue());
  if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
    return std::string("grid.") + "xyz"[dimension.getPosition()];
  if (auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return slotName(instance, flatten(instance.parameters).at(symbol.getPosition()));

  auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
  const AffineExpr left = binary.getLHS();
  const AffineExpr right = binary.getRHS();
  const AffineExprKind kind = expression.getKind();
  if (kind == AffineExprKind::Add) {
    const std::string text = print(instance, left, Binding::Sum) +
                             (isNegated(right) ? " - " + print(instance, -right, Binding::Product)
                                               : " + " + print(instance, right, Binding::Sum));
    return context == Binding::Sum ? text : "(" + text + ")";
  }
  const char *sign = kind == AffineExprKind::Mul   ? " * "
                     : kind == AffineExprKind::Mod ? " % "
                                                   : " / ";
  const std::string text =
      print(instance, left, Binding::Product) + sign + print(instance, right, Binding::Atom);
  if (kind == AffineExprKind::CeilDiv)
    return "ceil(" + text + ")";
  return context == Binding::Atom ? "(" + text + ")" : text;
}

} // namespace

std::string toString(const SourcePosition &position) {
  return llvm::formatv("{0}:{1}:{2}", position.file, position.line, position.column);
}

std::string toString(const GenericArgument &argument) {
  if (const auto *scalar = std::get_if<Scalar>(&argument))
    return std::string(info(*scalar).spelling);
  if (const auto *flag = std::get_if<bool>(&argument))
    return *flag ? "true" : "false";
  return std::to_string(std::get<int64_t>(argument));
}

std::string slotName(const Instance &instance, const Slot &slot) {
  const std::string &name = instance.parameters[slot.parameter].name;
  if (slot.kind == Slot::Kind::Value)
    return name;
  if (slot.kind == Slot::Kind::Address)
    return name + ".address";
  return llvm::formatv("{0}.{1}[{2}]", name, slot.kind == Slot::Kind::Extent ? "shape" : "strides",
                       slot.axis);
}

std::string toString(const Instance &instance, AffineExpr expression) {
  return print(instance, expression, Binding::Sum);
}

std::string toString(const Instance &instance, const Condition &condition) {
  if (condition.relation == Condition::Relation::MultipleOf)
    return print(instance, condition.left, Binding::Product) + " % " +
           print(instance, condition.right, Binding::Atom) + " == 0";
  return toString(instance, condition.left) +
         (condition.relation == Condition::Relation::Equal ? " == " : " <= ") +
         toString(instance, condition.right);
}

std::string spellInAscii(llvm::StringRef name) {
  std::wstring characters;
  llvm::ConvertUTF8toWide(llvm::json::isUTF8(name) ? name.str() : llvm::json::fixUTF8(name),
                          characters);
  std::string text = name.empty() || llvm::isDigit(name.front()) ? "_" : "";
  for (wchar_t character : characters) {
    if (character > 0x7f)
      text += "u" + llvm::utohexstr(character, /*LowerCase=*/true, character > 0xffff ? 6 : 4);
    else
      text += llvm::isAlnum(character) ? static_cast<char>(character) : '_';
  }
  return text;
}

} // namespace tilec::abi
