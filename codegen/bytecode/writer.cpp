// Lays out the file's sections, and encodes each op from its WireForm.
//
//   file    = magic, version, section..., 0
//   section = id, length, [alignment, padding], contents
//   op      = opcode, result types, [flags], attributes, operands, [regions]
//
// Values are numbered in order of definition, and a region's numbers are reused after it.
#include "codegen/bytecode/writer.h"

#include "codegen/bytecode/debug_info.h"

using namespace mlir;

namespace tilec::bytecode {
namespace {

using ct::WireField;

enum class Section : uint8_t { End, Strings, Functions, Debug, Constants, Types, Globals };

/// A field of one op's wire form, with what the op holds there.
struct Field : WireField {
  mlir::Attribute attribute;
  ValueRange operands;

  bool isOperand() const { return kind <= VariadicOperand; }
  bool isPresent() const { return attribute || !operands.empty(); }
};

SmallVector<Field, 12> getFields(Operation *op, const ct::WireForm &form) {
  SmallVector<Field, 12> fields;
  auto segments = op->getAttrOfType<DenseI32ArrayAttr>("operandSegmentSizes");
  size_t group = 0;
  ValueRange rest = op->getOperands();
  for (const WireField &wire : form.fields) {
    Field &field = fields.emplace_back(Field{wire});
    if (!field.isOperand()) {
      field.attribute = op->getInherentAttr(field.name).value_or(nullptr);
      continue;
    }
    // Without segments, only the last group varies in length.
    size_t length = field.kind == WireField::Operand ? 1 : rest.size();
    if (segments)
      length = segments[group++];
    field.operands = rest.take_front(length);
    rest = rest.drop_front(length);
  }
  return fields;
}

class Writer {
public:
  Writer(Version version, bool withDebugInfo)
      : tables(llvm::to_underlying(version)), debugInfo(tables), withDebugInfo(withDebugInfo) {}

  FailureOr<std::string> writeModule(ct::ModuleOp module);

private:
  LogicalResult writeEntry(Bytes &out, ct::EntryOp entry);
  void writeGlobal(Bytes &out, ct::GlobalOp global);
  LogicalResult writeOps(Bytes &out, Block &block);
  LogicalResult writeRegions(Bytes &out, Operation *op);
  void writeOp(Bytes &out, Operation *op);
  void writeAttributes(Bytes &out, Operation *op, ArrayRef<Field> fields);
  void writeOperands(Bytes &out, Operation *op, ArrayRef<Field> fields, bool isVariadic);

  void define(ValueRange values) {
    for (Value value : values)
      numbers[value] = nextNumber++;
  }

  LogicalResult checkNeeds(Operation *op) const {
    return tables.unmetNeed.empty() ? success() : emitError(op->getLoc(), tables.unmetNeed);
  }

  Tables tables;
  DebugInfo debugInfo;
  bool withDebugInfo;
  bool usesPreview = false;
  DenseMap<Value, unsigned> numbers;
  unsigned nextNumber = 0;
};

void Writer::writeAttributes(Bytes &out, Operation *op, ArrayRef<Field> fields) {
  // The flags have a bit for each optional attribute, then for each optional operand.
  unsigned flags = 0, bits = 0;
  for (bool operands : {false, true})
    for (const Field &field : fields)
      if (field.since <= tables.minor &&
          (operands ? field.kind == WireField::OptionalOperand
                    : field.kind == WireField::Flag || field.kind == WireField::OptionalAttribute))
        flags |= unsigned(field.isPresent()) << bits++;
  if (bits != 0)
    out.varint(flags);

  for (const Field &field : fields) {
    if (field.attribute)
      tables.need(field.since, "`" + field.name + "` on `" + op->getName().stripDialect() + "`");
    if (field.kind == WireField::Mark && field.attribute)
      llvm::report_fatal_error("the mark `" + field.name + "` reached the bytecode writer");
    if (field.since > tables.minor || field.kind == WireField::Flag)
      continue;
    if (field.name == "const_args") {
      tables.writeConstantArguments(out, cast<ct::PreviewCallOp>(op).getConstArgs());
    } else if (field.attribute) {
      tables.writeBare(out, field.attribute);
    } else if (field.kind == WireField::InBounds) {
      const Field *index = llvm::find_if(fields, [](const Field &f) { return f.name == "index"; });
      out.list<bool>(SmallVector<bool>(index->operands.size(), false));
    }
  }
}

void Writer::writeOperands(Bytes &out, Operation *op, ArrayRef<Field> fields, bool isVariadic) {
  bool hasSegments = op->hasTrait<OpTrait::AttrSizedOperandSegments>();
  if (isVariadic && !hasSegments)
    out.varint(op->getNumOperands());
  for (const Field &field : fields) {
    if (field.kind == WireField::VariadicOperand && hasSegments)
      out.varint(field.operands.size());
    for (Value operand : field.operands)
      out.varint(numbers.at(operand));
  }
}

void Writer::writeOp(Bytes &out, Operation *op) {
  if (!isa<ct::WireOpInterface>(op))
    llvm::report_fatal_error("`" + op->getName().stripDialect() + "` reached the bytecode writer");
  ct::WireForm form = cast<ct::WireOpInterface>(op).getWireForm();
  tables.need(form.since, "`" + op->getName().stripDialect() + "`");
  if (isa<ct::ReturnOp>(op) && op->getParentOfType<ct::LoopOp>())
    tables.need(4, "`return` inside `loop`");
  usesPreview |= isa<ct::PreviewCallOp>(op);

  SmallVector<Field, 12> fields = getFields(op, form);
  bool isVariadic = llvm::any_of(
      fields, [](const Field &field) { return field.kind == WireField::VariadicOperand; });
  out.varint(form.opcode);
  if (isVariadic || form.hasVariadicResults)
    out.varint(op->getNumResults());
  for (Type type : op->getResultTypes())
    out.varint(tables.addType(type));
  writeAttributes(out, op, fields);
  writeOperands(out, op, fields, isVariadic);
}

LogicalResult Writer::writeRegions(Bytes &out, Operation *op) {
  if (op->getNumRegions() != 0)
    out.varint(op->getNumRegions());
  for (Region &region : op->getRegions()) {
    out.varint(region.getBlocks().size());
    for (Block &block : region) {
      tables.writeTypes(out, block.getArgumentTypes());
      if (failed(writeOps(out.varint(block.getOperations().size()), block)))
        return failure();
    }
  }
  return success();
}

LogicalResult Writer::writeOps(Bytes &out, Block &block) {
  unsigned firstNumber = nextNumber;
  define(block.getArguments());
  for (Operation &op : block) {
    writeOp(out, &op);
    if (failed(checkNeeds(&op)) || failed(writeRegions(out, &op)))
      return failure();
    define(op.getResults());
  }
  nextNumber = firstNumber;
  return success();
}

LogicalResult Writer::writeEntry(Bytes &out, ct::EntryOp entry) {
  constexpr unsigned isKernel = 2, hasHints = 4;
  MLIRContext *context = entry.getContext();
  ct::OptimizationHintsAttr hints = entry.getOptimizationHintsAttr();
  out.varint(tables.strings.add(entry.getSymName()));
  out.varint(tables.addType(FunctionType::get(context, entry.getBody()->getArgumentTypes(), {})));
  out.varint(isKernel | (tables.minor < 5 ? hasHints : 0));
  out.varint(withDebugInfo ? debugInfo.addEntry(entry) : 0);
  tables.writeTagged(
      out, hints ? hints : ct::OptimizationHintsAttr::get(context, DictionaryAttr::get(context)));
  if (tables.minor >= 5)
    tables.writeTagged(out, ArrayAttr::get(context, {})); // the parameters' attributes
  Bytes body;
  if (failed(checkNeeds(entry)) || failed(writeOps(body, *entry.getBody())))
    return failure();
  out.varint(body.data.size()).append(body.data);
  return success();
}

void Writer::writeGlobal(Bytes &out, ct::GlobalOp global) {
  out.varint(tables.strings.add(global.getSymName()));
  out.varint(tables.addType(global.getValue().getType()));
  out.varint(tables.addConstant(global.getValue())).varint(global.getAlignment());
  out.varint(llvm::to_underlying(global.getSymbolVisibility())).varint(global.getConstant());
}

FailureOr<std::string> Writer::writeModule(ct::ModuleOp module) {
  Bytes functions, globals;
  functions.varint(llvm::range_size(module.getOps<ct::EntryOp>()));
  if (size_t count = llvm::range_size(module.getOps<ct::GlobalOp>()))
    globals.varint(count);
  for (Operation &op : *module.getBody()) {
    if (auto global = dyn_cast<ct::GlobalOp>(op))
      writeGlobal(globals, global);
    else if (!isa<ct::EntryOp>(op))
      return op.emitOpError("can't stand outside an entry");
    else if (failed(writeEntry(functions, cast<ct::EntryOp>(op))))
      return failure();
  }

  Bytes file;
  file.append({"\x7fTileIR\0", 8}).fixed(13, 1).fixed(tables.minor, 1).fixed(usesPreview, 2);
  auto addSection = [&](Section id, unsigned alignment, const Bytes &contents) {
    constexpr unsigned isAligned = 0x80;
    if (contents.data.empty())
      return;
    file.fixed(llvm::to_underlying(id) | isAligned, 1).varint(contents.data.size());
    file.varint(alignment).align(alignment).append(contents.data);
  };
  auto addTable = [&](Section id, unsigned offsetSize, const Table &table) {
    Bytes contents;
    table.writeTo(contents, offsetSize);
    addSection(id, offsetSize, contents);
  };
  addSection(Section::Functions, 8, functions);
  addSection(Section::Globals, 4, globals);
  addTable(Section::Constants, 8, tables.constants);
  addSection(Section::Debug, 8, debugInfo.encode());
  addTable(Section::Types, 4, tables.types);
  addTable(Section::Strings, 4, tables.strings);
  return std::move(file.fixed(llvm::to_underlying(Section::End), 1).data);
}

} // namespace

FailureOr<std::string> write(ct::ModuleOp module, Version version, bool withDebugInfo) {
  return Writer(version, withDebugInfo).writeModule(module);
}

} // namespace tilec::bytecode
