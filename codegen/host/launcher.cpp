// Builds each instance's launcher as LLVM IR. What is particular to the instance (its grid, its
// conditions, its choice of variant) is code; the rest is a table for runtime/launcher.h.
#include "runtime/launcher.h"
#include "codegen/abi/printing.h"
#include "codegen/host/library.h"
#include "codegen/host/names.h"
#include "runtime/element_types.h"
#include "runtime/tvm_ffi.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

namespace tilec::host {
namespace {

using abi::Condition;
using abi::Parameter;
using abi::Slot;
using llvm::ArrayRef;
using llvm::Constant;
using llvm::Value;
using mlir::AffineExpr;

/// A module's constant data. A row's fields are in the order of its struct in runtime/launcher.h.
class Tables {
public:
  explicit Tables(llvm::Module &module) : module(module) {}

  Constant *number(int64_t value) {
    return llvm::ConstantInt::getSigned(llvm::Type::getInt64Ty(module.getContext()), value);
  }

  Constant *text(llvm::StringRef string) {
    Constant *&global = texts[string];
    if (!global)
      global = define(llvm::ConstantDataArray::getString(module.getContext(), string), 1);
    return global;
  }

  Constant *cubin(llvm::StringRef bytes) {
    Constant *&global = cubins[bytes.data()];
    if (!global)
      global = define(llvm::ConstantDataArray::getString(module.getContext(), bytes), 64);
    return global;
  }

  /// One row, or several of one type laid end to end.
  llvm::GlobalVariable *rows(ArrayRef<Constant *> fields) {
    return define(llvm::ConstantStruct::getAnon(module.getContext(), fields), 8);
  }

private:
  llvm::GlobalVariable *define(Constant *contents, unsigned alignment) {
    auto *global = new llvm::GlobalVariable(module, contents->getType(), /*isConstant=*/true,
                                            llvm::GlobalValue::PrivateLinkage, contents);
    global->setAlignment(llvm::Align(alignment));
    return global;
  }

  llvm::Module &module;
  llvm::StringMap<Constant *> texts;
  llvm::DenseMap<const char *, Constant *> cubins;
};

/// The fields of a `runtime::Callee`.
llvm::SmallVector<Constant *> calleeRow(const Library &library, const abi::Instance &callee,
                                        llvm::Module &module, Tables &tables, Constant *signature) {
  return {packLauncher(module, library.stem, callee), signature,
          tables.number(callee.grid.empty())};
}

class LauncherBuilder {
public:
  LauncherBuilder(const Library &library, const abi::Instance &instance, llvm::Module &module,
                  Tables &tables)
      : library(library), instance(instance), slots(abi::flatten(instance.parameters)),
        module(module), tables(tables), builder(module.getContext()) {}

  /// Gives the instance's signature. `signatures` has those of its callees.
  Constant *build(const llvm::StringMap<Constant *> &signatures) {
    declare();
    readArguments();
    for (const Condition &requirement : instance.requirements)
      adoptDeclaredStride(requirement);
    readGrid();
    for (const Condition &requirement : instance.requirements)
      require(requirement, TILEC_FAILED_PRECONDITION);
    for (unsigned axis = 0; axis < 3; ++axis)
      returnIf(builder.CreateIsNull(load(slots.size() + axis)),
               [&] { return builder.getInt32(TILEC_OK); });
    for (const Condition &check : instance.boundsChecks)
      require(check, TILEC_OUT_OF_BOUNDS);
    builder.CreateRet(
        instance.role == abi::Instance::Role::Kernel
            ? callRuntime("tilec_rt_launch", {chooseKernel(), function->getArg(0)})
            : callRuntime("tilec_rt_call_host", {hostFunction(signatures), function->getArg(0)}));
    return signature;
  }

private:
  /// The floats that C lacks are structs of one integer, which travel as that integer does.
  llvm::Type *argumentType(const Parameter &parameter) {
    if (parameter.kind != Parameter::Kind::Scalar)
      return builder.getPtrTy();
    if (parameter.element == Scalar::F32 || parameter.element == Scalar::F64)
      return parameter.element == Scalar::F32 ? builder.getFloatTy() : builder.getDoubleTy();
    return builder.getIntNTy(info(parameter.element).bits);
  }

  void declare() {
    llvm::SmallVector<llvm::Type *> types(instance.grid.empty() ? 2 : 1, builder.getPtrTy());
    for (const Parameter &parameter : instance.parameters)
      types.push_back(argumentType(parameter));
    function = llvm::Function::Create(llvm::FunctionType::get(builder.getInt32Ty(), types, false),
                                      llvm::GlobalValue::ExternalLinkage,
                                      launcherSymbol(library.stem, instance), module);
    function->setDoesNotThrow();
    function->setUWTableKind(llvm::UWTableKind::Default); // for debuggers and profilers
    builder.SetInsertPoint(newBlock());
    values = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt64Ty(), slots.size() + 3));
  }

  void readArguments() {
    llvm::SmallVector<Constant *> rows;
    int64_t rowCount = 0;
    for (auto [index, slot] : llvm::enumerate(slots)) {
      if (slot.kind != Slot::Kind::Value && slot.kind != Slot::Kind::Address)
        continue;
      const Parameter &parameter = instance.parameters[slot.parameter];
      Value *argument = function->getArg(slot.parameter + (instance.grid.empty() ? 2 : 1));
      if (slot.kind == Slot::Kind::Value) {
        Value *bits =
            builder.CreateBitCast(argument, builder.getIntNTy(info(parameter.element).bits));
        store(index,
              builder.CreateIntCast(bits, builder.getInt64Ty(), isSigned(parameter.element)));
        continue;
      }
      store(index, argument);
      const bool isTensor = parameter.kind == Parameter::Kind::Tensor;
      rows.append(
          {tables.text(parameter.name), position(parameter.position),
           tables.number(typeCode(parameter.element)),
           tables.number(isTensor ? std::ssize(parameter.shape) : runtime::Parameter::pointer),
           tables.number(parameter.isMutable), tables.number(index)});
      ++rowCount;
    }
    signature = tables.rows({tables.text(instance.name), position(instance.position),
                             tables.rows(rows), tables.number(rowCount),
                             tables.number(slots.size()), tables.number(instance.isDependent)});
    returnFailure(callRuntime("tilec_rt_read_arguments", {}));
  }

  /// The runtime made up the stride of an axis that is never stepped along. Where the source
  /// declares that stride, any tensor meets the declaration.
  void adoptDeclaredStride(const Condition &requirement) {
    auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(requirement.left);
    if (requirement.relation != Condition::Relation::Equal || !symbol ||
        !requirement.right.isSymbolicOrConstant())
      return;
    const unsigned stride = symbol.getPosition();
    if (slots.at(stride).kind != Slot::Kind::Stride)
      return;
    const unsigned rank = instance.parameters[slots[stride].parameter].shape.size();
    Value *isIdle = builder.CreateICmpEQ(load(stride - rank), builder.getInt64(1));
    for (unsigned axis = 0; axis < rank; ++axis)
      isIdle = builder.CreateOr(
          isIdle, builder.CreateIsNull(load(stride - slots[stride].axis - rank + axis)));
    store(stride, builder.CreateSelect(isIdle, evaluate(requirement.right), load(stride)));
  }

  void readGrid() {
    if (instance.grid.empty())
      return returnFailure(callRuntime("tilec_rt_read_grid", {function->getArg(1)}));
    if (instance.grid.size() != 3)
      llvm::report_fatal_error("a grid must have three sizes");
    for (auto [axis, size] : llvm::enumerate(instance.grid))
      store(slots.size() + axis, evaluate(size));
  }

  void require(const Condition &condition, tilec_status status) {
    returnIf(builder.CreateNot(holds(condition)),
             [&] { return callRuntime("tilec_rt_refuse", {refusal(condition, status)}); });
  }

  Constant *refusal(const Condition &condition, tilec_status status) {
    llvm::SetVector<AffineExpr> operands;
    for (AffineExpr side : {condition.left, condition.right})
      side.walk([&](AffineExpr part) {
        if (llvm::isa<mlir::AffineSymbolExpr, mlir::AffineDimExpr>(part))
          operands.insert(part);
      });
    llvm::SmallVector<Constant *> rows;
    for (AffineExpr operand : operands) {
      const unsigned index = indexOf(operand);
      rows.append(
          {tables.text(abi::toString(instance, operand)), tables.number(index),
           tables.number(index < slots.size() && slots[index].kind == Slot::Kind::Address)});
    }
    return tables.rows(
        {tables.number(status),
         tables.text(condition.reason + " needs `" + abi::toString(instance, condition) + "`"),
         position(condition.position), tables.rows(rows), tables.number(operands.size())});
  }

  /// The first variant whose facts all hold.
  Value *chooseKernel() {
    if (instance.variants.empty() || !instance.variants.back().facts.empty())
      llvm::report_fatal_error("an instance must end with a variant that assumes nothing");
    Value *chosen = kernel(instance.variants.back());
    for (const abi::Variant &variant : llvm::reverse(ArrayRef(instance.variants).drop_back())) {
      Value *fits = builder.getTrue();
      for (const Condition &fact : variant.facts)
        fits = builder.CreateAnd(holds(fact), fits);
      chosen = builder.CreateSelect(fits, kernel(variant), chosen);
    }
    return chosen;
  }

  Constant *kernel(const abi::Variant &variant) {
    llvm::SmallVector<Constant *> rows;
    for (const Cubin &cubin : library.cubins)
      if (cubin.symbol == variant.symbol)
        rows.append({tables.text(cubin.architecture), tables.cubin(cubin.bytes)});
    Constant *null = Constant::getNullValue(builder.getPtrTy());
    auto ifCpu = [&](const std::string &symbol) -> Constant * {
      return library.hasCpuCode ? module.getOrInsertGlobal(symbol, builder.getInt8Ty()) : null;
    };
    llvm::GlobalVariable *global = tables.rows(
        {tables.text(variant.symbol), tables.rows(rows), tables.number(rows.size() / 2), null,
         ifCpu(cpuSymbolPrefix(library.stem) + variant.symbol), ifCpu("tilec_rt_run_on_cpu")});
    global->setConstant(false); // the runtime notes there what it has loaded
    return global;
  }

  Constant *hostFunction(const llvm::StringMap<Constant *> &signatures) {
    llvm::SmallVector<Constant *> rows;
    for (const std::string &name : instance.callees) {
      const abi::Instance &callee =
          *std::ranges::find(library.instances, name, &abi::Instance::name);
      rows.append(calleeRow(library, callee, module, tables, signatures.at(name)));
    }
    return tables.rows(
        {module.getOrInsertGlobal(cpuSymbolPrefix(library.stem) + spellInAscii(instance.name),
                                  builder.getInt8Ty()),
         tables.rows(rows), tables.number(instance.role == abi::Instance::Role::Test)});
  }

  Value *holds(const Condition &condition) {
    Value *left = evaluate(condition.left);
    switch (condition.relation) {
    case Condition::Relation::Equal:
      return builder.CreateICmpEQ(left, evaluate(condition.right));
    case Condition::Relation::AtMost:
      return builder.CreateICmpSLE(left, evaluate(condition.right));
    case Condition::Relation::MultipleOf:
      return builder.CreateIsNull(remainder(left, divisorOf(condition.right)));
    }
    llvm::report_fatal_error("unknown relation");
  }

  Value *evaluate(AffineExpr expression) {
    if (auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression))
      return tables.number(constant.getValue());
    auto binary = llvm::dyn_cast<mlir::AffineBinaryOpExpr>(expression);
    if (!binary)
      return load(indexOf(expression));
    Value *left = evaluate(binary.getLHS());
    switch (expression.getKind()) {
    case mlir::AffineExprKind::Add:
      return builder.CreateAdd(left, evaluate(binary.getRHS()));
    case mlir::AffineExprKind::Mul:
      return builder.CreateMul(left, evaluate(binary.getRHS()));
    case mlir::AffineExprKind::Mod:
      return remainder(left, divisorOf(binary.getRHS()));
    case mlir::AffineExprKind::FloorDiv:
      return quotient(left, divisorOf(binary.getRHS()));
    default: // rounding up is rounding the negation down
      return builder.CreateNeg(quotient(builder.CreateNeg(left), divisorOf(binary.getRHS())));
    }
  }

  static int64_t divisorOf(AffineExpr expression) {
    auto constant = llvm::dyn_cast<mlir::AffineConstantExpr>(expression);
    if (!constant || constant.getValue() <= 0)
      llvm::report_fatal_error("a condition's divisor must be a positive constant");
    return constant.getValue();
  }

  /// Rounded down. No optimiser runs on launchers, so powers of two get their shifts here.
  Value *quotient(Value *dividend, int64_t divisor) {
    if (llvm::isPowerOf2_64(divisor))
      return builder.CreateAShr(dividend, llvm::Log2_64(divisor));
    Value *sign = builder.CreateAShr(dividend, 63);
    return builder.CreateXor(
        builder.CreateUDiv(builder.CreateXor(dividend, sign), tables.number(divisor)), sign);
  }

  Value *remainder(Value *dividend, int64_t divisor) {
    if (llvm::isPowerOf2_64(divisor))
      return builder.CreateAnd(dividend, divisor - 1);
    return builder.CreateSub(
        dividend, builder.CreateMul(quotient(dividend, divisor), tables.number(divisor)));
  }

  /// Where `values` holds a symbol or a dimension.
  unsigned indexOf(AffineExpr operand) const {
    if (auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(operand))
      return slots.size() + dimension.getPosition();
    const unsigned index = llvm::cast<mlir::AffineSymbolExpr>(operand).getPosition();
    if (index >= slots.size())
      llvm::report_fatal_error("a condition names a slot that its instance lacks");
    return index;
  }

  Value *address(unsigned index) {
    return builder.CreateConstInBoundsGEP1_32(builder.getInt64Ty(), values, index);
  }
  Value *load(unsigned index) { return builder.CreateLoad(builder.getInt64Ty(), address(index)); }
  void store(unsigned index, Value *value) { builder.CreateStore(value, address(index)); }

  Constant *position(const abi::SourcePosition &place) {
    return tables.text(abi::toString(place.line != 0 ? place : instance.position));
  }

  /// Each of the runtime's functions takes the signature, the values, then pointers of its own.
  Value *callRuntime(llvm::StringRef name, ArrayRef<Value *> rest) {
    llvm::SmallVector<Value *> arguments = {signature, values};
    llvm::append_range(arguments, rest);
    const llvm::SmallVector<llvm::Type *> types(arguments.size(), builder.getPtrTy());
    auto *type = llvm::FunctionType::get(builder.getInt32Ty(), types, false);
    return builder.CreateCall(module.getOrInsertFunction(name, type), arguments);
  }

  llvm::BasicBlock *newBlock() {
    return llvm::BasicBlock::Create(module.getContext(), "", function);
  }

  void returnIf(Value *condition, llvm::function_ref<Value *()> status) {
    llvm::BasicBlock *leave = newBlock();
    llvm::BasicBlock *next = newBlock();
    builder.CreateCondBr(condition, leave, next);
    builder.SetInsertPoint(leave);
    builder.CreateRet(status());
    builder.SetInsertPoint(next);
  }

  void returnFailure(Value *status) {
    returnIf(builder.CreateIsNotNull(status), [&] { return status; });
  }

  const Library &library;
  const abi::Instance &instance;
  const std::vector<Slot> slots;
  llvm::Module &module;
  Tables &tables;
  llvm::IRBuilder<> builder;
  llvm::Function *function = nullptr;
  Value *values = nullptr;
  Constant *signature = nullptr;
};

/// Defines the function that TVM-FFI looks for, also under the entry's name if that is unambiguous.
void exportToTvmFfi(const Library &library, const abi::Instance &instance, llvm::Module &module,
                    Tables &tables, Constant *signature) {
  using runtime::FfiParameter;
  llvm::SmallVector<Constant *> rows;
  for (const Parameter &parameter : instance.parameters)
    rows.append({tables.text(parameter.name),
                 tables.number(parameter.kind == Parameter::Kind::Scalar    ? FfiParameter::Scalar
                               : parameter.kind == Parameter::Kind::Pointer ? FfiParameter::Pointer
                                                                            : FfiParameter::Tensor),
                 tables.number(typeCode(parameter.element))});
  llvm::SmallVector<Constant *> fields = calleeRow(library, instance, module, tables, signature);
  fields.append({tables.rows(rows), tables.number(instance.parameters.size()),
                 tables.number(!library.cubins.empty())});

  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *pointer = builder.getPtrTy(), *integer = builder.getInt32Ty();
  const std::string prefix = "__tvm_ffi_";
  // It takes a handle, the arguments, their count, and a result that already holds `None`.
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(integer, {pointer, pointer, integer, pointer}, false),
      llvm::GlobalValue::ExternalLinkage, prefix + instance.name, module);
  function->setUWTableKind(llvm::UWTableKind::Default);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  builder.CreateRet(builder.CreateCall(
      module.getOrInsertFunction("tilec_rt_call_from_ffi", integer, pointer, pointer, integer),
      {tables.rows(fields), function->getArg(1), function->getArg(2)}));
  if (llvm::none_of(library.instances, [&](const abi::Instance &other) {
        return other.name == instance.entry ||
               (&other != &instance && other.entry == instance.entry);
      }))
    llvm::GlobalAlias::create(prefix + instance.entry, function);
}

} // namespace

int32_t typeCode(Scalar scalar) {
  for (const runtime::ElementType &element : runtime::elementTypes)
    if (element.name == info(hostScalar(scalar)).spelling)
      return element.type;
  llvm::report_fatal_error("the runtime lacks an element type");
}

std::string cpuSymbolPrefix(llvm::StringRef stem) {
  return "tilec.cpu." + spellInAscii(stem) + ".";
}

llvm::Function *packLauncher(llvm::Module &launchers, llvm::StringRef stem,
                             const abi::Instance &instance) {
  llvm::Function *launcher = launchers.getFunction(launcherSymbol(stem, instance));
  const std::string symbol = (launcher->getName() + ".packed").str();
  if (llvm::Function *known = launchers.getFunction(symbol))
    return known;
  llvm::IRBuilder<> builder(launchers.getContext());
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(launcher->getReturnType(), builder.getPtrTy(), false),
      llvm::GlobalValue::InternalLinkage, symbol, launchers);
  builder.SetInsertPoint(llvm::BasicBlock::Create(launchers.getContext(), "", packed));
  llvm::SmallVector<Value *> arguments;
  for (const llvm::Argument &parameter : launcher->args())
    arguments.push_back(builder.CreateLoad(
        parameter.getType(),
        builder.CreateConstGEP1_32(builder.getInt64Ty(), packed->getArg(0), parameter.getArgNo())));
  builder.CreateRet(builder.CreateCall(launcher, arguments));
  return packed;
}

std::unique_ptr<llvm::Module> buildLaunchers(const Library &library, llvm::LLVMContext &context) {
  auto module = std::make_unique<llvm::Module>("launchers", context);
  module->setDataLayout("e-i64:64"); // until a target sets its own
  Tables tables(*module);
  llvm::StringMap<Constant *> signatures;
  using Role = abi::Instance::Role;
  for (Role role : {Role::Kernel, Role::Host, Role::Test})
    for (const abi::Instance &instance : library.instances)
      if (instance.role == role) {
        Constant *signature = LauncherBuilder(library, instance, *module, tables).build(signatures);
        signatures[instance.name] = signature;
        if (library.exportsTvmFfi)
          exportToTvmFfi(library, instance, *module, tables, signature);
      }
  if (llvm::verifyModule(*module, &llvm::errs()))
    llvm::report_fatal_error("a launcher is not valid LLVM IR");
  return module;
}

} // namespace tilec::host
