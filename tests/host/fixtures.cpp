// Writes libraries, headers and JSON files for hand-written interfaces into the given folder.
#include "codegen/host/library.h"
#include "driver/toolchain/linker.h"
#include "driver/toolchain/outputs.h"

#include "mlir/IR/MLIRContext.h"

#include <deque>

using namespace tilec;
using namespace tilec::abi;
using enum Condition::Relation;
using enum Parameter::Kind;
using Element = tilec::Scalar;

namespace {

const llvm::ExitOnError orExit("host_fixtures: ");
mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);

mlir::AffineExpr slot(unsigned index) { return mlir::getAffineSymbolExpr(index, &context); }
mlir::AffineExpr number(int64_t value) { return mlir::getAffineConstantExpr(value, &context); }
SourcePosition line(unsigned number) { return {"100% demo.tile", number, 5}; }

Parameter scalar(const std::string &name, Element type) {
  return {name, Parameter::Kind::Scalar, type};
}

Instance plain(const std::string &name, std::vector<Parameter> parameters) {
  return {.name = name,
          .entry = name,
          .position = line(1),
          .parameters = std::move(parameters),
          .variants = {{name}}};
}

/// Slots 0 to 4 are those of `to`, and 5 to 9 those of `from`.
Instance copy(Element element, int64_t side) {
  const std::string name =
      "copy_" + std::string(info(element).spelling) + "_" + std::to_string(side);
  Variant fast{name + "_fast", 32};
  for (unsigned base : {0, 5})
    fast.facts.insert(
        fast.facts.end(),
        {{slot(base), MultipleOf, number(16), "wide accesses"},
         {slot(base + 3), MultipleOf, number(128 / info(element).bits), "wide accesses"},
         {slot(base + 3), AtMost, number(INT32_MAX), "32-bit strides"},
         {slot(base + 4), Equal, number(1), "wide accesses"}});
  return {
      .name = name,
      .entry = "copy",
      .doc = " Copies a matrix.",
      .position = line(10),
      .generics = {{"T", element}, {"SIDE", side}},
      .parameters = {{"to", Tensor, element, true, {side, side}, line(11)},
                     {"from", Tensor, element, false, {dynamicExtent, dynamicExtent}, line(12)}},
      .grid = {slot(1).ceilDiv(side), slot(2).ceilDiv(side), number(1)},
      .requirements = {{slot(2), Equal, slot(7), "a precondition", line(9)}},
      .boundsChecks = {{mlir::getAffineDimExpr(0, &context), AtMost, slot(6).ceilDiv(side),
                        "an access to `from`", line(14)}},
      .variants = {fast, {name}}};
}

std::vector<Instance> demo() {
  Instance scalars = plain("scalars", {});
  for (const ScalarInfo &type : scalarTable)
    if (type.bits >= 8) // a parameter is whole bytes
      scalars.parameters.push_back(scalar("a_" + std::string(type.spelling), type.scalar));
  scalars.parameters.push_back({"pointer", Pointer, Element::F32, true});

  Instance divide = plain("divide", {scalar("n", Element::I32)});
  divide.grid = {slot(0).floorDiv(3) + 100, slot(0).ceilDiv(3) + slot(0).ceilDiv(4) + 100,
                 slot(0) % 3 + slot(0) % 4 * 3 + 1};
  divide.requirements = {{number(-50), AtMost, slot(0) - 1, "a precondition", line(20)}};

  Instance mix = plain("mix", {{"out", Tensor, Element::U16, true, {1, 1}},
                               {"in", Tensor, Element::U8, false, {dynamicExtent, dynamicExtent}}});
  Instance strided = plain("strided", {{"x", Tensor, Element::F32, false, {dynamicExtent}},
                                       {"total", Tensor, Element::F32, true, {}}});
  strided.requirements = {{slot(2), Equal, number(5), "the declared stride", line(30)}};
  return {copy(Element::F32, 16), copy(Element::BF16, 64), scalars, divide, mix, strided};
}

/// Names and words that C and C++ would trip over.
std::vector<Instance> awkward() {
  Instance keyword = plain("delete", {});
  for (const char *name : {"class", "class_", "stream", "grid", "errno", "tilec_tensor", "größe"})
    keyword.parameters.push_back(scalar(name, Element::I32));
  keyword.doc =
      "100% \"quoted\" */ café\nends in a backslash \\\ntrigraph ?\?/\rreturn\n\xff last \\ ";
  Instance generic = plain("fast", {});
  generic.entry = "template";
  generic.generics = {{"new", true}, {"N", INT64_MIN}};
  Instance renamed = plain("alias", {});
  renamed.entry = "original";
  return {keyword, generic, renamed};
}

std::string mockCubin(const Instance &instance, const Variant &variant, const std::string &target) {
  std::string text = target + " " + variant.symbol;
  for (const Slot &slot : flatten(instance.parameters)) {
    const unsigned bits[] = {info(instance.parameters[slot.parameter].element).bits, 64, 32,
                             variant.strideBits};
    text += " " + std::to_string(bits[static_cast<int>(slot.kind)] / 8);
  }
  return text;
}

void write(const std::string &folder, const std::string &stem, llvm::ArrayRef<Instance> instances) {
  host::Library library{stem, instances};
  std::deque<std::string> cubins;
  for (const Instance &instance : instances)
    for (const Variant &variant : instance.variants)
      for (const char *target : {"sm_90", "sm_100"})
        library.cubins.push_back(
            {variant.symbol, target, cubins.emplace_back(mockCubin(instance, variant, target))});
  const std::string header = orExit(host::writeHeader(library));
  const std::string object = host::compileLaunchers(library);
  orExit(toolchain::writeOutputs(
      {{folder + "/tilec.h", host::runtimeHeader().str()},
       {folder + "/" + stem + ".tile.h", header},
       {folder + "/" + stem + ".json", host::writeManifest(instances, "sm_90")},
       {folder + "/lib" + stem + ".a", orExit(toolchain::linkStatic(object))},
       {folder + "/lib" + stem + ".so", orExit(toolchain::linkShared(object))}},
      {}));
}

} // namespace

int main(int count, char **arguments) {
  if (count != 2)
    return 2;
  write(arguments[1], "demo", demo());
  write(arguments[1], "exp", copy(Element::F32, 16));
  write(arguments[1], "2-café", awkward());
}
