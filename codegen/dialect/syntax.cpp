// The text of the ops that an assembly format can't describe.
#include "codegen/dialect/syntax.h"

using namespace mlir;

namespace tilec::ct {

using Argument = OpAsmParser::Argument;
using Delimiter = AsmParser::Delimiter;

ParseResult parseShort(AsmParser &parser, TypeList &types) {
  return parser.parseCommaSeparatedList([&] { return parseShort(parser, types.emplace_back()); });
}

void printShort(AsmPrinter &printer, Operation *, TypeRange types) {
  llvm::interleaveComma(types, printer, [&](Type type) { printShort(printer, type); });
}

// Constants.

static ParseResult parseNumbers(AsmParser &parser, Type element, SmallVectorImpl<APInt> &values) {
  if (succeeded(parser.parseOptionalLSquare()))
    return failure(parser.parseCommaSeparatedList([&] {
      return parseNumbers(parser, element, values);
    }) || parser.parseRSquare());
  if (auto type = dyn_cast<FloatType>(element)) {
    APFloat value(type.getFloatSemantics());
    ParseResult result = parser.parseFloat(type.getFloatSemantics(), value);
    values.push_back(value.bitcastToAPInt());
    return result;
  }
  APInt value;
  if (parser.parseInteger(value))
    return failure();
  values.push_back(value.sextOrTrunc(element.getIntOrFloatBitWidth()));
  return success();
}

ParseResult parseElements(AsmParser &parser, DenseElementsAttr &elements) {
  SMLoc start = parser.getCurrentLocation();
  Type element, type;
  SmallVector<APInt> values;
  if (parser.parseLess() || parser.parseType(element) || parser.parseColon())
    return failure();
  if (!element.isIntOrFloat())
    return parser.emitError(start, "a constant holds integers or floats");
  if (parseNumbers(parser, element, values) || parser.parseGreater() || parser.parseColon() ||
      parseShort(parser, type))
    return failure();
  auto tile = dyn_cast<TileType>(type);
  if (!tile || tile.getElementType() != element ||
      (values.size() != 1 && std::ssize(values) != tile.getNumElements()))
    return parser.emitError(start, "the values do not fill ") << type;
  if (auto floatType = dyn_cast<FloatType>(element))
    elements = DenseElementsAttr::get(tile, llvm::map_to_vector(values, [&](const APInt &bits) {
                                        return APFloat(floatType.getFloatSemantics(), bits);
                                      }));
  else
    elements = DenseElementsAttr::get(tile, values);
  return success();
}

static void printNumbers(AsmPrinter &printer, ArrayRef<int64_t> shape,
                         DenseElementsAttr::AttributeElementIterator &next) {
  if (shape.empty()) {
    Attribute value = *next++;
    if (auto number = dyn_cast<FloatAttr>(value))
      return printer.printFloat(number.getValue());
    return printer.printAttributeWithoutType(value);
  }
  printer << '[';
  llvm::interleaveComma(llvm::seq(shape.front()), printer,
                        [&](int64_t) { printNumbers(printer, shape.drop_front(), next); });
  printer << ']';
}

void printElements(AsmPrinter &printer, Operation *, DenseElementsAttr elements) {
  printer << '<' << elements.getElementType() << ": ";
  auto next = elements.value_begin<Attribute>();
  printNumbers(printer, elements.isSplat() ? ArrayRef<int64_t>() : elements.getType().getShape(),
               next);
  printer << "> : ";
  printShort(printer, elements.getType());
}

// Views.

ParseResult parseIndexTypes(AsmParser &parser, ArrayRef<Operand> index, TypeList &types,
                            std::optional<Operand> token) {
  if (succeeded(parser.parseOptionalComma()) && parseShort(parser, types))
    return failure();
  if (token && !types.empty())
    types.pop_back();
  if (types.size() == 1)
    types.assign(index.size(), Type(types.front()));
  return success();
}

void printIndexTypes(AsmPrinter &printer, Operation *op, ValueRange, TypeRange types, Value token) {
  printer << ", ";
  printShort(printer, op, llvm::all_equal(types) ? types.take_front() : types);
  printer << (token ? ", token" : "");
}

ParseResult parsePerAxis(AsmParser &parser, Type view, TypeList &types) {
  Type type;
  if (parseShort(parser, type))
    return failure();
  if (TensorViewType tensor = getTensorView(view))
    types.assign(tensor.getShape().size(), type);
  return success();
}

void printPerAxis(AsmPrinter &printer, Operation *op, Type, TypeRange types) {
  printShort(printer, op, types.take_front());
}

ParseResult MakeTensorViewOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<Operand> shape, strides;
  SmallVector<int64_t> sizes;
  auto parseSizes = [&](StringRef name, SmallVector<Operand> &dynamic) {
    return parser.parseComma() || parser.parseKeyword(name) || parser.parseEqual() ||
           parser.parseCommaSeparatedList(Delimiter::Square, [&] {
             OptionalParseResult number =
                 parser.parseOptionalInteger(sizes.emplace_back(ShapedType::kDynamic));
             return number.has_value() ? *number : parser.parseOperand(dynamic.emplace_back());
           });
  };
  Operand base;
  SmallVector<Type> types; // the base's if it has a kind, the sizes' if any is dynamic, the view
  if (parser.parseOperand(base) || parseSizes("shape", shape) || parseSizes("strides", strides) ||
      parser.parseOptionalAttrDict(state.attributes) || parser.parseColon() ||
      parseShort(parser, types) ||
      (succeeded(parser.parseOptionalArrow()) && parseShort(parser, types)))
    return failure();
  auto view = dyn_cast<TensorViewType>(types.back());
  if (!view || !llvm::equal(sizes, llvm::concat<const int64_t>(view.getShape(), view.getStrides())))
    return parser.emitError(parser.getNameLoc(), "the sizes do not match ") << types.back();
  state.addTypes(view);
  state.getOrAddProperties<Properties>().operandSegmentSizes = {1, int32_t(shape.size()),
                                                                int32_t(strides.size())};
  Type pointer = PointerType::get(view.getContext(), view.getElementType(), view.getKind());
  shape.append(strides);
  return failure(
      parser.resolveOperand(base, TileType::get({}, pointer), state.operands) ||
      parser.resolveOperands(shape, types[std::max<size_t>(types.size(), 2) - 2], state.operands));
}

void MakeTensorViewOp::print(OpAsmPrinter &printer) {
  unsigned next = 1;
  auto printSizes = [&](StringRef name, ArrayRef<int64_t> sizes) {
    printer << ", " << name << " = [";
    llvm::interleaveComma(sizes, printer, [&](int64_t size) {
      if (ShapedType::isStatic(size))
        printer << size;
      else
        printer << getOperand(next++);
    });
    printer << ']';
  };
  printer << ' ' << getBase();
  printSizes("shape", getType().getShape());
  printSizes("strides", getType().getStrides());
  printer.printOptionalAttrDict((*this)->getAttrs(), {getOperandSegmentSizeAttr()});
  printer << " : ";
  TypeRange shown = TypeRange(getOperands()).take_front(2).drop_front(getType().getKind() ? 0 : 1);
  printShort(printer, *this, shown);
  printer << (shown.empty() ? "" : " -> ");
  printShort(printer, getType());
}

// Regions. A terminator of the region's usual kind is left out if it has no operands.

template <typename Terminator>
static ParseResult parseBody(OpAsmParser &parser, Region &region,
                             ArrayRef<Argument> arguments = {}) {
  Location location = parser.getEncodedSourceLoc(parser.getCurrentLocation());
  if (parser.parseRegion(region, arguments))
    return failure();
  Block &block = region.empty() ? region.emplaceBlock() : region.back();
  if (!block.mightHaveTerminator()) {
    OpBuilder builder(parser.getContext());
    block.push_back(Terminator::create(builder, location));
  }
  return success();
}

template <typename Terminator>
static void printBody(OpAsmPrinter &printer, Region &region) {
  auto usual = dyn_cast<Terminator>(region.front().back());
  printer.printRegion(region, false, !usual || usual.getNumOperands() != 0);
}

ParseResult parseBranch(OpAsmParser &parser, Region &region) {
  return parseBody<YieldOp>(parser, region);
}

void printBranch(OpAsmPrinter &printer, Operation *, Region &region) {
  printBody<YieldOp>(printer, region);
}

static ParseResult parseArguments(OpAsmParser &parser, SmallVectorImpl<Argument> &arguments) {
  return parser.parseCommaSeparatedList(Delimiter::Paren, [&] {
    Argument &argument = arguments.emplace_back();
    return failure(parser.parseArgument(argument) || parser.parseColon() ||
                   parseShort(parser, argument.type) ||
                   parser.parseOptionalLocationSpecifier(argument.sourceLoc));
  });
}

static void printArguments(OpAsmPrinter &printer, Region &region) {
  printer << '(';
  llvm::interleaveComma(region.getArguments(), printer, [&](BlockArgument argument) {
    printer << argument << ": ";
    printShort(printer, argument.getType());
  });
  printer << ") ";
}

ParseResult parseCombiner(OpAsmParser &parser, Region &region) {
  SmallVector<Argument> arguments;
  return failure(parseArguments(parser, arguments) || parser.parseRegion(region, arguments));
}

void printCombiner(OpAsmPrinter &printer, Operation *, Region &region) {
  printArguments(printer, region);
  printer.printRegion(region, false);
}

ParseResult EntryOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  SmallVector<Argument> arguments;
  if (parser.parseSymbolName(properties.sym_name) || parseArguments(parser, arguments))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("optimization_hints")) &&
      (parser.parseEqual() ||
       parser.parseCustomAttributeWithFallback(properties.optimization_hints)))
    return failure();
  return failure(parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
                 parseBody<ReturnOp>(parser, *state.addRegion(), arguments));
}

void EntryOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  printer.printSymbolName(getSymName());
  printArguments(printer, getRegion());
  if (OptimizationHintsAttr hints = getOptimizationHintsAttr();
      hints && !hints.getValue().empty()) {
    printer << "optimization_hints=";
    hints.print(printer);
    printer << ' ';
  }
  printer.printRegion(getRegion(), false);
}

namespace {

/// `iter_values(%a = %b, ...)`, whose types come later in the text.
struct Carries {
  SmallVector<Argument> arguments;
  SmallVector<Operand> inits;
  SmallVector<Type> types;

  ParseResult parse(OpAsmParser &parser) {
    return failure(succeeded(parser.parseOptionalKeyword("iter_values")) &&
                   parser.parseAssignmentList(arguments, inits));
  }

  ParseResult resolve(OpAsmParser &parser, OperationState &state) {
    for (auto [argument, type] : llvm::zip(arguments, types))
      argument.type = type;
    return parser.resolveOperands(inits, types, parser.getNameLoc(), state.operands);
  }

  static void print(OpAsmPrinter &printer, ValueRange arguments, ValueRange inits) {
    printer << "iter_values(";
    llvm::interleaveComma(llvm::zip(arguments, inits), printer, [&](auto pair) {
      printer << std::get<0>(pair) << " = " << std::get<1>(pair);
    });
    printer << ") ";
  }
};

} // namespace

ParseResult ForOp::parse(OpAsmParser &parser, OperationState &state) {
  if (succeeded(parser.parseOptionalKeyword("unsigned")))
    state.getOrAddProperties<Properties>().unsigned_cmp = parser.getBuilder().getUnitAttr();
  Argument counter;
  std::array<Operand, 3> range;
  Carries carries;
  if (parser.parseArgument(counter) || parser.parseKeyword("in") || parser.parseLParen() ||
      parser.parseOperand(range[0]) || parser.parseKeyword("to") || parser.parseOperand(range[1]) ||
      parser.parseComma() || parser.parseKeyword("step") || parser.parseOperand(range[2]) ||
      parser.parseRParen() || parser.parseColon() || parseShort(parser, counter.type) ||
      parser.resolveOperands(range, counter.type, state.operands) || carries.parse(parser))
    return failure();
  if (!carries.inits.empty() &&
      (parser.parseArrow() || parser.parseLParen() || parseShort(parser, carries.types) ||
       parser.parseRParen() || carries.resolve(parser, state)))
    return failure();
  state.addTypes(carries.types);
  carries.arguments.insert(carries.arguments.begin(), counter);
  return parseBody<ContinueOp>(parser, *state.addRegion(), carries.arguments);
}

void ForOp::print(OpAsmPrinter &printer) {
  printer << (getUnsignedCmp() ? " unsigned " : " ") << getInductionVar() << " in ("
          << getLowerBound() << " to " << getUpperBound() << ", step " << getStep() << ") : ";
  printShort(printer, getStep().getType());
  printer << ' ';
  if (getNumResults() != 0) {
    Carries::print(printer, getIterValues(), getInitValues());
    printer << "-> (";
    printShort(printer, *this, getResultTypes());
    printer << ") ";
  }
  printBody<ContinueOp>(printer, getRegion());
}

ParseResult LoopOp::parse(OpAsmParser &parser, OperationState &state) {
  Carries carries;
  if (carries.parse(parser))
    return failure();
  bool hasCarries = !carries.inits.empty();
  if (hasCarries &&
      (parser.parseColon() || parseShort(parser, carries.types) || carries.resolve(parser, state)))
    return failure();
  if (succeeded(hasCarries ? parser.parseOptionalArrow() : parser.parseOptionalColon()) &&
      parseShort(parser, state.types))
    return failure();
  return parseBody<ContinueOp>(parser, *state.addRegion(), carries.arguments);
}

void LoopOp::print(OpAsmPrinter &printer) {
  printer << ' ';
  if (getNumOperands() != 0) {
    Carries::print(printer, getIterValues(), getInitValues());
    printer << ": ";
    printShort(printer, *this, getOperandTypes());
    printer << ' ';
  }
  if (getNumResults() != 0) {
    printer << (getNumOperands() != 0 ? "-> " : ": ");
    printShort(printer, *this, getResultTypes());
    printer << ' ';
  }
  printBody<ContinueOp>(printer, getRegion());
}

} // namespace tilec::ct
