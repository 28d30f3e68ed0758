// The dialect's attributes and types: their text, their rules and the questions in dialect.h.
#include "codegen/dialect/syntax.h"

#include "mlir/IR/DialectImplementation.h"

using namespace mlir;

namespace tilec::ct {

static ParseResult parseBound(AsmParser &parser, std::optional<int64_t> &bound) {
  return succeeded(parser.parseOptionalQuestion()) ? success()
                                                   : parser.parseInteger(bound.emplace());
}

static void printBound(AsmPrinter &printer, std::optional<int64_t> bound) {
  printer << (bound ? std::to_string(*bound) : "?");
}

} // namespace tilec::ct

#include "codegen/dialect/dialect-defs.inc"
#include "codegen/dialect/enum-defs.inc"
#define GET_ATTRDEF_CLASSES
#include "codegen/dialect/attrdef-defs.inc"
#define GET_TYPEDEF_CLASSES
#include "codegen/dialect/typedef-defs.inc"

namespace tilec::ct {

void CudaTileDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "codegen/dialect/attrdef-defs.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "codegen/dialect/typedef-defs.inc"
      >();
  addOps();
}

Operation *CudaTileDialect::materializeConstant(OpBuilder &builder, Attribute value, Type,
                                                Location location) {
  return ConstantOp::create(builder, location, cast<DenseElementsAttr>(value));
}

// Questions.

bool isFloat(Type element) { return isa<FloatType, Float8E5M3FNUType>(element); }

bool isNumber(Type element) { return element.isSignlessInteger() || isFloat(element); }

unsigned getBitWidth(Type number) {
  if (number.isTF32())
    return 32;
  return isa<Float8E5M3FNUType>(number) ? 8 : number.getIntOrFloatBitWidth();
}

TileType getMaskType(Type tile) {
  auto type = dyn_cast<TileType>(tile);
  return type ? TileType::get(type.getShape(), IntegerType::get(tile.getContext(), 1)) : nullptr;
}

TileType getPointeeTile(Type pointers) {
  auto tile = dyn_cast<TileType>(pointers);
  auto pointer = tile ? dyn_cast<PointerType>(tile.getElementType()) : nullptr;
  return pointer ? TileType::get(tile.getShape(), pointer.getPointeeType()) : nullptr;
}

TileType getViewTile(Type view) {
  return TypeSwitch<Type, TileType>(view)
      .Case<PartitionViewType, StridedViewType, GatherScatterViewType>([](auto type) {
        return TileType::get(llvm::to_vector_of<int64_t>(type.getTileShape()),
                             type.getTensorView().getElementType());
      })
      .Default(TileType());
}

TensorViewType getTensorView(Type view) {
  return TypeSwitch<Type, TensorViewType>(view)
      .Case<PartitionViewType, StridedViewType, GatherScatterViewType>(
          [](auto type) { return type.getTensorView(); })
      .Default(dyn_cast<TensorViewType>(view));
}

Value createInteger(OpBuilder &builder, Location location, Type tile, int64_t value) {
  APInt bits = APInt(64, value).trunc(getElementTypeOrSelf(tile).getIntOrFloatBitWidth());
  return ConstantOp::create(builder, location, DenseElementsAttr::get(cast<TileType>(tile), bits));
}

std::optional<APInt> matchInteger(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant || !constant.getValue().isSplat() || !getElementTypeOrSelf(value).isInteger())
    return std::nullopt;
  return constant.getValue().getSplatValue<APInt>();
}

Operation *getExitTarget(Operation *terminator) {
  Operation *target = terminator->getParentOp();
  if (isa<YieldOp>(terminator))
    return isa<IfOp, ReduceOp, ScanOp>(target) ? target : nullptr;
  bool isReturn = isa<ReturnOp>(terminator);
  while (isa<IfOp>(target) || (isReturn && isa<LoopOp>(target)))
    target = target->getParentOp();
  if (isReturn)
    return dyn_cast<EntryOp>(target);
  return isa<LoopOp>(target) || (isa<ForOp>(target) && isa<ContinueOp>(terminator)) ? target
                                                                                    : nullptr;
}

// Rules. `get` does not run them, so verifyEntry does.

using ErrorFactory = function_ref<InFlightDiagnostic()>;

LogicalResult TileType::verify(ErrorFactory error, ArrayRef<int64_t> shape, Type element) {
  auto pointer = dyn_cast<PointerType>(element);
  if (!isNumber(pointer ? pointer.getPointeeType() : element))
    return error() << "a tile holds numbers or pointers to them, not " << element;
  unsigned bits = 0;
  for (int64_t size : shape) {
    if (size <= 0 || !llvm::isPowerOf2_64(size))
      return error() << "a tile's sides are powers of two, not " << size;
    bits += llvm::Log2_64(size);
  }
  if (bits > 24)
    return error() << "a tile has at most 2^24 elements";
  return success();
}

LogicalResult TensorViewType::verify(ErrorFactory error, Type element, ArrayRef<int64_t> shape,
                                     ArrayRef<int64_t> strides, PointerKindAttr) {
  if (!isNumber(element) || shape.size() != strides.size())
    return error() << "a tensor holds numbers and has a stride for each extent";
  for (int64_t size : llvm::concat<const int64_t>(shape, strides))
    if (size <= 0 && ShapedType::isStatic(size))
      return error() << "static extents and strides are positive, not " << size;
  return success();
}

static LogicalResult verifyTiling(ErrorFactory error, ArrayRef<int32_t> tile, TensorViewType tensor,
                                  std::optional<PaddingValue> padding) {
  if (tile.empty() || tile.size() != tensor.getShape().size())
    return error() << "a view's tile has its tensor's rank, which is at least one";
  if (padding && padding != PaddingValue::Zero && !isFloat(tensor.getElementType()))
    return error() << "integers can be padded only with zero";
  return TileType::verify(error, llvm::to_vector_of<int64_t>(tile), tensor.getElementType());
}

static SmallVector<int32_t> getIdentityMap(size_t rank) {
  return llvm::to_vector(llvm::seq<int32_t>(rank));
}

LogicalResult PartitionViewType::verify(ErrorFactory error, ArrayRef<int32_t> tile,
                                        TensorViewType tensor, ArrayRef<int32_t> dimMap,
                                        std::optional<PaddingValue> padding) {
  if (!std::ranges::is_permutation(dimMap, getIdentityMap(tile.size())))
    return error() << "dim_map is a permutation of the tile's axes";
  return verifyTiling(error, tile, tensor, padding);
}

LogicalResult StridedViewType::verify(ErrorFactory error, ArrayRef<int32_t> tile,
                                      ArrayRef<int32_t> steps, TensorViewType tensor,
                                      ArrayRef<int32_t> dimMap,
                                      std::optional<PaddingValue> padding) {
  if (steps.size() != tile.size() || llvm::any_of(steps, [](int32_t step) { return step <= 0; }))
    return error() << "each axis has a positive traversal stride";
  return PartitionViewType::verify(error, tile, tensor, dimMap, padding);
}

LogicalResult GatherScatterViewType::verify(ErrorFactory error, ArrayRef<int32_t> tile,
                                            TensorViewType tensor, uint32_t sparseDim,
                                            std::optional<PaddingValue> padding) {
  if (sparseDim >= tile.size())
    return error() << "sparse_dim is one of the tile's axes";
  return verifyTiling(error, tile, tensor, padding);
}

// Text.

ParseResult parseShort(AsmParser &parser, Type &type) {
  if (OptionalParseResult builtin = parser.parseOptionalType(type); builtin.has_value())
    return *builtin;
  StringRef name;
  SMLoc start = parser.getCurrentLocation();
  OptionalParseResult result = generatedTypeParser(parser, &name, type);
  return result.has_value() ? *result : parser.emitError(start, "expected a type");
}

void printShort(AsmPrinter &printer, Type type) {
  if (failed(generatedTypePrinter(type, printer)))
    printer << type;
}

ParseResult parsePredicate(AsmParser &parser, Attribute &predicate) {
  StringRef name;
  SMLoc start = parser.getCurrentLocation();
  OptionalParseResult result = generatedAttributeParser(parser, &name, Type(), predicate);
  return result.has_value() ? *result : parser.emitError(start, "expected a predicate");
}

void printPredicate(AsmPrinter &printer, Operation *, Attribute predicate) {
  (void)generatedAttributePrinter(predicate, printer);
}

Attribute OptimizationHintsAttr::parse(AsmParser &parser, Type) {
  NamedAttrList targets;
  auto parseHint = [&](NamedAttrList &hints) -> ParseResult {
    StringRef key;
    int32_t number = 0;
    if (parser.parseKeyword(&key) || parser.parseEqual())
      return failure();
    if (OptionalParseResult parsed = parser.parseOptionalInteger(number);
        !parsed.has_value() || failed(*parsed))
      return parser.emitError(parser.getCurrentLocation(), "expected a number or a boolean");
    Builder &builder = parser.getBuilder();
    hints.set(key, key == "allow_tma" ? Attribute(builder.getBoolAttr(number))
                                      : builder.getI32IntegerAttr(number));
    return success();
  };
  auto parseTarget = [&]() -> ParseResult {
    StringRef target;
    NamedAttrList hints;
    if (parser.parseKeyword(&target) || parser.parseEqual() ||
        parser.parseCommaSeparatedList(AsmParser::Delimiter::Braces,
                                       [&] { return parseHint(hints); }))
      return failure();
    targets.set(target, hints.getDictionary(parser.getContext()));
    return success();
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater, parseTarget))
    return {};
  return get(parser.getContext(), targets.getDictionary(parser.getContext()));
}

void OptimizationHintsAttr::print(AsmPrinter &printer) const {
  printer << '<';
  llvm::interleaveComma(getValue(), printer, [&](NamedAttribute target) {
    printer << target.getName().getValue() << " = {";
    llvm::interleaveComma(cast<DictionaryAttr>(target.getValue()), printer,
                          [&](NamedAttribute hint) {
                            printer << hint.getName().getValue() << " = ";
                            printer.printAttributeWithoutType(hint.getValue());
                          });
    printer << '}';
  });
  printer << '>';
}

static void printShaped(AsmPrinter &printer, ArrayRef<int64_t> shape, Type element) {
  printer << '<';
  if (!shape.empty())
    printer.printDimensionList(shape);
  printer << (shape.empty() ? "" : "x");
  printShort(printer, element);
}

Type TileType::parse(AsmParser &parser) {
  SmallVector<int64_t> shape;
  Type element;
  if (parser.parseLess() || parser.parseDimensionList(shape, false) ||
      parseShort(parser, element) || parser.parseGreater())
    return {};
  return parser.getChecked<TileType>(parser.getContext(), ArrayRef(shape), element);
}

void TileType::print(AsmPrinter &printer) const {
  printShaped(printer, getShape(), getElementType());
  printer << '>';
}

Type TensorViewType::parse(AsmParser &parser) {
  SmallVector<int64_t> shape, strides;
  Type element;
  PointerKindAttr kind;
  auto parseStride = [&]() -> ParseResult {
    std::optional<int64_t> stride;
    ParseResult result = parseBound(parser, stride);
    strides.push_back(stride.value_or(ShapedType::kDynamic));
    return result;
  };
  if (parser.parseLess() || parser.parseDimensionList(shape) || parseShort(parser, element))
    return {};
  if (!shape.empty() &&
      (parser.parseComma() || parser.parseKeyword("strides") || parser.parseEqual() ||
       parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, parseStride)))
    return {};
  if ((succeeded(parser.parseOptionalComma()) && parser.parseAttribute(kind)) ||
      parser.parseGreater())
    return {};
  return parser.getChecked<TensorViewType>(parser.getContext(), element, ArrayRef(shape),
                                           ArrayRef(strides), kind);
}

void TensorViewType::print(AsmPrinter &printer) const {
  printShaped(printer, getShape(), getElementType());
  if (!getShape().empty()) {
    printer << ", strides=[";
    auto printStride = [&](int64_t stride) {
      printBound(printer, ShapedType::isStatic(stride) ? std::optional(stride) : std::nullopt);
    };
    llvm::interleave(getStrides(), printer, printStride, ",");
    printer << ']';
  }
  if (getKind())
    printer << ", " << Attribute(getKind());
  printer << '>';
}

namespace {

/// The parameters of the three tile views, which share one syntax.
struct ViewText {
  SmallVector<int32_t> tile, steps, dimMap;
  TensorViewType tensor;
  std::optional<PaddingValue> padding;
  std::optional<uint32_t> sparseDim;

  ParseResult parse(AsmParser &parser) {
    if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                       [&] { return parseField(parser); }))
      return failure();
    if (!tensor)
      return parser.emitError(parser.getNameLoc(), "expected a tensor_view");
    if (dimMap.empty())
      dimMap = getIdentityMap(tile.size());
    return success();
  }

  ParseResult parseField(AsmParser &parser) {
    StringRef key;
    if (parser.parseKeyword(&key))
      return failure();
    if (key == "tensor_view")
      return success(bool(tensor = cast_or_null<TensorViewType>(TensorViewType::parse(parser))));
    if (parser.parseEqual())
      return failure();
    if (key == "tile") {
      SmallVector<int64_t> shape;
      if (parser.parseLParen() || parser.parseDimensionList(shape, false, false))
        return failure();
      tile.assign(shape.begin(), shape.end());
      return parser.parseRParen();
    }
    if (key == "sparse_dim")
      return parser.parseInteger(sparseDim.emplace());
    if (key == "dim_map" || key == "traversal_strides")
      return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parser.parseInteger((key == "dim_map" ? dimMap : steps).emplace_back());
      });
    if (key != "padding_value")
      return parser.emitError(parser.getNameLoc(), "a view has no parameter ") << key;
    padding = FieldParser<PaddingValue>::parse(parser);
    return success(padding.has_value());
  }

  void print(AsmPrinter &printer) const {
    printer << "<tile=(";
    llvm::interleave(tile, printer, "x");
    printer << "), ";
    if (!steps.empty()) {
      printer << "traversal_strides=[";
      llvm::interleave(steps, printer, ",");
      printer << "], ";
    }
    if (padding)
      printer << "padding_value = " << stringifyEnum(*padding) << ", ";
    printShort(printer, tensor);
    if (!llvm::is_sorted(dimMap)) {
      printer << ", dim_map=[";
      llvm::interleaveComma(dimMap, printer);
      printer << ']';
    }
    if (sparseDim)
      printer << ", sparse_dim=" << *sparseDim;
    printer << '>';
  }
};

} // namespace

Type PartitionViewType::parse(AsmParser &parser) {
  ViewText text;
  return text.parse(parser)
             ? Type()
             : parser.getChecked<PartitionViewType>(parser.getContext(), ArrayRef(text.tile),
                                                    text.tensor, ArrayRef(text.dimMap),
                                                    text.padding);
}

Type StridedViewType::parse(AsmParser &parser) {
  ViewText text;
  return text.parse(parser)
             ? Type()
             : parser.getChecked<StridedViewType>(parser.getContext(), ArrayRef(text.tile),
                                                  ArrayRef(text.steps), text.tensor,
                                                  ArrayRef(text.dimMap), text.padding);
}

Type GatherScatterViewType::parse(AsmParser &parser) {
  ViewText text;
  return text.parse(parser)
             ? Type()
             : parser.getChecked<GatherScatterViewType>(parser.getContext(), ArrayRef(text.tile),
                                                        text.tensor, text.sparseDim.value_or(0),
                                                        text.padding);
}

void PartitionViewType::print(AsmPrinter &printer) const {
  ViewText{
      to_vector(getTileShape()), {}, to_vector(getDimMap()), getTensorView(), getPaddingValue()}
      .print(printer);
}

void StridedViewType::print(AsmPrinter &printer) const {
  ViewText{to_vector(getTileShape()), to_vector(getTraversalStrides()), to_vector(getDimMap()),
           getTensorView(), getPaddingValue()}
      .print(printer);
}

void GatherScatterViewType::print(AsmPrinter &printer) const {
  ViewText{to_vector(getTileShape()), {}, {}, getTensorView(), getPaddingValue(), getSparseDim()}
      .print(printer);
}

} // namespace tilec::ct
