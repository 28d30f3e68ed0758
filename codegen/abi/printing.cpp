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

void collectTerms(AffineExpr sum, llvm::SmallVectorImpl<AffineExpr> &terms) {
  if (sum.getKind() != AffineExprKind::Add)
    return terms.push_back(sum);
  collectTerms(llvm::cast<mlir::AffineBinaryOpExpr>(sum).getLHS(), terms);
  collectTerms(llvm::cast<mlir::AffineBinaryOpExpr>(sum).getRHS(), terms);
}

/// What the term tests, if it is a waiver.
AffineExpr matchWaiver(AffineExpr term) {
  auto binary = llvm::dyn_cast<mlir::AffineBinaryOpExpr>(term);
  if (term.getKind() == AffineExprKind::Mul)
    return matchWaiver(binary.getLHS());
  return term.getKind() == AffineExprKind::FloorDiv && binary.getRHS() == waiverDivisor
             ? binary.getLHS()
             : AffineExpr();
}

/// `sum < 0`, with no minus sign.
std::string printIsNegative(const Instance &instance, AffineExpr sum) {
  llvm::SmallVector<AffineExpr> terms;
  collectTerms(sum, terms);
  const bool isInclusive = terms.size() > 2 && terms.back() == -1;
  terms.pop_back_n(isInclusive ? 1 : 0);
  AffineExpr left = sum * 0, right = left;
  for (AffineExpr term : terms)
    if (isNegated(term))
      right = right - term;
    else
      left = left + term;
  return toString(instance, left) + (isInclusive ? " <= " : " < ") + toString(instance, right);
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
  llvm::SmallVector<AffineExpr> terms;
  collectTerms(condition.left, terms);
  AffineExpr left = condition.left * 0;
  std::string waivers;
  for (AffineExpr term : terms)
    if (AffineExpr test = matchWaiver(term))
      waivers += " || " + printIsNegative(instance, test);
    else
      left = left + term;
  return toString(instance, left) +
         (condition.relation == Condition::Relation::Equal ? " == " : " <= ") +
         toString(instance, condition.right) + waivers;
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
