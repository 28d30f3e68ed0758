// The encodings of numbers, types, constants and attributes.
#include "codegen/bytecode/tables.h"

#include "llvm/Support/LEB128.h"

using namespace mlir;

namespace tilec::bytecode {

Bytes &Bytes::varint(uint64_t value) {
  std::array<uint8_t, 10> buffer{};
  data.append(buffer.begin(), buffer.begin() + llvm::encodeULEB128(value, buffer.data()));
  return *this;
}

Bytes &Bytes::fixed(uint64_t value, unsigned size) {
  for (unsigned byte = 0; byte < size; ++byte)
    data.push_back(char(value >> (8 * byte)));
  return *this;
}

Bytes &Bytes::append(StringRef bytes) {
  data += bytes;
  return *this;
}

Bytes &Bytes::align(unsigned alignment) {
  data.resize(llvm::alignTo(data.size(), alignment), '\xcb');
  return *this;
}

unsigned Table::add(StringRef item) {
  auto [entry, isNew] = numbers.try_emplace(item, offsets.size());
  if (isNew) {
    offsets.push_back(items.data.size());
    items.append(item);
  }
  return entry->second;
}

void Table::writeTo(Bytes &out, unsigned offsetSize) const {
  out.varint(offsets.size()).align(offsetSize);
  for (size_t offset : offsets)
    out.fixed(offset, offsetSize);
  out.append(items.data);
}

void Tables::need(unsigned since, const Twine &feature) {
  if (since > minor && unmetNeed.empty())
    unmetNeed =
        (feature + " needs Tile IR 13." + Twine(since) + ", but the target is 13." + Twine(minor))
            .str();
}

static unsigned getSimpleTag(Type type) {
  if (type.isInteger(4))
    return 22;
  if (type.isInteger()) // i1 is 0, and i8 to i64 are 1 to 4
    return type.isInteger(1) ? 0 : llvm::Log2_32(type.getIntOrFloatBitWidth()) - 2;
  return TypeSwitch<Type, unsigned>(type)
      .Case([](Float16Type) { return 5; })
      .Case([](BFloat16Type) { return 6; })
      .Case([](Float32Type) { return 7; })
      .Case([](FloatTF32Type) { return 8; })
      .Case([](Float64Type) { return 9; })
      .Case([](Float8E4M3FNType) { return 10; })
      .Case([](Float8E5M2Type) { return 11; })
      .Case([](ct::TokenType) { return 17; })
      .Case([](Float8E8M0FNUType) { return 18; })
      .Case([](Float4E2M1FNType) { return 19; })
      .Case([](ct::Float8E5M3FNUType) { return 130; })
      .Default([](Type) -> unsigned { llvm::report_fatal_error("a type has no wire form"); });
}

Bytes Tables::encodePointerLike(unsigned tag, ct::PointerKindAttr kind, const Bytes &fields) {
  Bytes out;
  out.varint(tag);
  if (minor >= 4)
    out.varint(bool(kind));
  out.append(fields.data);
  if (kind) {
    need(kind.getValue() == ct::PointerKind::None ? 4 : 5, "a kind of pointer");
    out.varint(llvm::to_underlying(kind.getValue()));
  }
  return out;
}

static Bytes encodeTileView(unsigned tag, auto view, const Bytes &fields) {
  Bytes out;
  std::optional<ct::PaddingValue> padding = view.getPaddingValue();
  out.varint(tag).varint(padding.has_value()).list(view.getTileShape()).append(fields.data);
  if (padding)
    out.varint(llvm::to_underlying(*padding));
  return out;
}

Bytes Tables::encodeType(Type type) {
  Bytes out;
  if (auto pointer = dyn_cast<ct::PointerType>(type))
    return encodePointerLike(12, pointer.getKind(), out.varint(addType(pointer.getPointeeType())));
  if (auto tile = dyn_cast<ct::TileType>(type))
    return out.varint(13).varint(addType(tile.getElementType())).list(tile.getShape());
  if (auto view = dyn_cast<ct::TensorViewType>(type))
    return encodePointerLike(
        14, view.getKind(),
        out.varint(addType(view.getElementType())).list(view.getShape()).list(view.getStrides()));
  if (auto view = dyn_cast<ct::PartitionViewType>(type))
    return encodeTileView(15, view,
                          out.varint(addType(view.getTensorView())).list(view.getDimMap()));
  if (auto view = dyn_cast<ct::GatherScatterViewType>(type))
    return encodeTileView(20, view,
                          out.varint(addType(view.getTensorView())).varint(view.getSparseDim()));
  if (auto view = dyn_cast<ct::StridedViewType>(type))
    return encodeTileView(21, view,
                          out.list(view.getTraversalStrides())
                              .varint(addType(view.getTensorView()))
                              .list(view.getDimMap()));
  if (auto function = dyn_cast<FunctionType>(type)) {
    writeTypes(out.varint(16), function.getInputs());
    writeTypes(out, function.getResults());
    return out;
  }
  if (isa<ct::Float8E5M3FNUType>(type))
    need(4, "the type f8E5M3FNU");
  return out.varint(getSimpleTag(type));
}

unsigned Tables::addType(Type type) {
  if (auto known = typeNumbers.find(type); known != typeNumbers.end())
    return known->second;
  unsigned number = types.add(encodeType(type).data);
  typeNumbers[type] = number;
  return number;
}

void Tables::writeTypes(Bytes &out, TypeRange list) {
  out.varint(list.size());
  for (Type type : list)
    out.varint(addType(type));
}

unsigned Tables::addConstant(DenseElementsAttr elements) {
  // The format is MLIR 22's own: one element for a splat, and booleans packed into bits.
  ArrayRef<char> raw = elements.getRawData();
  return constants.add(Bytes().varint(raw.size()).append({raw.data(), raw.size()}).data);
}

/// A byte with a bit for each value that is present, then those values.
static void writeOptionalPair(Bytes &out, std::optional<int64_t> first,
                              std::optional<int64_t> second) {
  out.varint((first ? 1 : 0) | (second ? 2 : 0));
  for (std::optional<int64_t> value : {first, second})
    if (value)
      out.signedVarint(*value);
}

void Tables::writeBare(Bytes &out, Attribute attribute) {
  TypeSwitch<Attribute>(attribute)
      .Case([&](IntegerAttr number) { out.varint(number.getValue().getZExtValue()); })
      .Case([&](ct::MultimemReductionKindAttr kind) {
        out.varint(llvm::to_underlying(kind.getValue()));
      })
      .Case<StringAttr, FlatSymbolRefAttr>(
          [&](auto text) { out.varint(strings.add(text.getValue())); })
      .Case([&](DenseElementsAttr elements) { out.varint(addConstant(elements)); })
      .Case<DenseI32ArrayAttr, DenseBoolArrayAttr>([&](auto list) { out.list(list.asArrayRef()); })
      .Case([&](ct::OptimizationHintsAttr hints) { writeBare(out, hints.getValue()); })
      .Case([&](ArrayAttr array) {
        out.varint(array.size());
        for (Attribute item : array)
          writeTagged(out, item);
      })
      .Case([&](DictionaryAttr dictionary) {
        out.varint(dictionary.size());
        for (NamedAttribute item : dictionary)
          writeTagged(out.varint(strings.add(item.getName())), item.getValue());
      })
      .Default([&](Attribute predicate) { writeTagged(out, predicate); });
}

void Tables::writeConstantArguments(Bytes &out, ArrayAttr arguments) {
  out.varint(arguments.size());
  for (Attribute argument : arguments)
    if (auto number = dyn_cast<IntegerAttr>(argument))
      out.varint(209).signedVarint(number.getValue().getSExtValue());
    else if (auto type = dyn_cast<TypeAttr>(argument))
      out.varint(219).varint(addType(type.getValue()));
    else
      writeBare(out.varint(228), cast<StringAttr>(argument));
}

void Tables::writeTagged(Bytes &out, Attribute attribute) {
  TypeSwitch<Attribute>(attribute)
      .Case([&](BoolAttr flag) { out.varint(3).varint(flag.getValue()); })
      .Case([&](IntegerAttr number) {
        writeBare(out.varint(1).varint(addType(number.getType())), number);
      })
      .Case([&](FloatAttr number) {
        APInt bits = number.getValue().bitcastToAPInt();
        out.varint(2).varint(addType(number.getType()));
        if (bits.getBitWidth() <= 8)
          out.fixed(bits.getZExtValue(), 1);
        else
          out.signedVarint(bits.getZExtValue());
      })
      .Case([&](StringAttr) { writeBare(out.varint(5), attribute); })
      .Case([&](ArrayAttr) { writeBare(out.varint(6), attribute); })
      .Case([&](ct::DivByAttr multiple) {
        writeOptionalPair(out.varint(8).varint(multiple.getDivisor()), multiple.getEvery(),
                          multiple.getAlong());
      })
      .Case(
          [&](ct::SameElementsAttr groups) { out.varint(9).list(groups.getValues().asArrayRef()); })
      .Case([&](DictionaryAttr) { writeBare(out.varint(10), attribute); })
      .Case([&](ct::OptimizationHintsAttr) { writeBare(out.varint(11), attribute); })
      .Case([&](ct::BoundedAttr bounds) {
        writeOptionalPair(out.varint(12), bounds.getLb(), bounds.getUb());
      })
      .Default([](Attribute) { llvm::report_fatal_error("an attribute has no wire form"); });
}

} // namespace tilec::bytecode
