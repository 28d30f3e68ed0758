// Writes the JSON file of a bare cubin. docs/calling.md describes the format.
#include "codegen/abi/printing.h"
#include "codegen/host/library.h"

#include "llvm/Support/JSON.h"

namespace tilec::host {
namespace {

using abi::Condition;
using abi::Slot;
using llvm::json::OStream;

std::string validUtf8(const std::string &text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

llvm::StringRef spelling(Scalar scalar) { return info(scalar).spelling; }

llvm::StringRef operatorName(mlir::AffineExprKind kind) {
  using enum mlir::AffineExprKind;
  return kind == Add        ? "add"
         : kind == Mul      ? "mul"
         : kind == Mod      ? "mod"
         : kind == FloorDiv ? "floordiv"
                            : "ceildiv";
}

llvm::json::Value tree(mlir::AffineExpr expression) {
  using llvm::json::Array;
  if (auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
    return constant.getValue();
  if (auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(expression))
    return Array{"slot", symbol.getPosition()};
  if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(expression))
    return Array{"grid", dimension.getPosition()};
  auto binary = llvm::cast<mlir::AffineBinaryOpExpr>(expression);
  return Array{operatorName(expression.getKind()), tree(binary.getLHS()), tree(binary.getRHS())};
}

class SymbolWriter {
public:
  SymbolWriter(OStream &json, const abi::Instance &instance, const abi::Variant &variant)
      : json(json), instance(instance), variant(variant) {}

  void write() {
    json.attribute("symbol", variant.symbol);
    json.attribute("instance", instance.name);
    json.attribute("entry", instance.entry);
    json.attribute("source", validUtf8(abi::toString(instance.position)));
    json.attributeObject("generics", [&] {
      for (const abi::Generic &generic : instance.generics)
        json.attribute(generic.name, genericValue(generic.value));
    });
    json.attributeArray("parameters", [&] {
      for (const Slot &slot : abi::flatten(instance.parameters))
        json.object([&] { writeSlot(slot); });
    });
    writeGrid();
    json.attributeArray("assumes", [&] {
      writeConditions(instance.requirements);
      if (&variant != &instance.variants.back())
        writeConditions(instance.boundsChecks);
      writeConditions(variant.facts);
    });
  }

private:
  static llvm::json::Value genericValue(const abi::GenericArgument &argument) {
    if (const auto *scalar = std::get_if<Scalar>(&argument))
      return spelling(*scalar);
    if (const auto *flag = std::get_if<bool>(&argument))
      return *flag;
    return std::get<int64_t>(argument);
  }

  /// On one line, where the stream would give each number its own.
  void writeCompactly(llvm::StringRef key, const llvm::json::Value &value) {
    json.attributeBegin(key);
    json.rawValue([&](llvm::raw_ostream &stream) { stream << value; });
    json.attributeEnd();
  }

  void writeSlot(const Slot &slot) {
    const abi::Parameter &parameter = instance.parameters[slot.parameter];
    json.attribute("name", abi::slotName(instance, slot));
    json.attribute("argument", parameter.name);
    switch (slot.kind) {
    case Slot::Kind::Value:
      json.attribute("kind", "value");
      json.attribute("type", spelling(parameter.element));
      return;
    case Slot::Kind::Address:
      json.attribute("kind", "address");
      json.attribute("type", "pointer");
      json.attribute("element", spelling(parameter.element));
      json.attribute("mutable", parameter.isMutable);
      return;
    case Slot::Kind::Extent:
    case Slot::Kind::Stride: {
      const bool isStride = slot.kind == Slot::Kind::Stride;
      json.attribute("kind", isStride ? "stride" : "extent");
      json.attribute("type", isStride && variant.strideBits == 64 ? "i64" : "i32");
      json.attribute("axis", slot.axis);
      return;
    }
    }
  }

  void writeGrid() {
    if (instance.grid.empty())
      return json.attribute("grid", nullptr);
    json.attributeArray("grid", [&] {
      for (mlir::AffineExpr size : instance.grid)
        json.object([&] {
          json.attribute("text", abi::toString(instance, size));
          writeCompactly("value", tree(size));
        });
    });
  }

  void writeConditions(llvm::ArrayRef<Condition> conditions) {
    using enum Condition::Relation;
    for (const Condition &condition : conditions)
      json.object([&] {
        json.attribute("text", abi::toString(instance, condition));
        writeCompactly("left", tree(condition.left));
        json.attribute("relation", condition.relation == Equal    ? "equal"
                                   : condition.relation == AtMost ? "at_most"
                                                                  : "multiple_of");
        writeCompactly("right", tree(condition.right));
        json.attribute("reason", condition.reason);
        if (condition.position.line != 0)
          json.attribute("source", validUtf8(abi::toString(condition.position)));
      });
  }

  OStream &json;
  const abi::Instance &instance;
  const abi::Variant &variant;
};

} // namespace

std::string writeManifest(llvm::ArrayRef<abi::Instance> instances, llvm::StringRef architecture) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  OStream json(stream, /*IndentSize=*/2);
  json.object([&] {
    json.attribute("format", 1);
    json.attribute("architecture", architecture);
    json.attributeBegin("block");
    json.rawValue("[1, 1, 1]");
    json.attributeEnd();
    json.attribute("dynamic_shared_bytes", 0);
    json.attributeArray("symbols", [&] {
      for (const abi::Instance &instance : instances)
        for (const abi::Variant &variant : instance.variants)
          json.object([&] { SymbolWriter(json, instance, variant).write(); });
    });
  });
  return text + "\n";
}

} // namespace tilec::host
