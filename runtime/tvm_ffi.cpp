// The layouts and numbers here are those of TVM-FFI 0.1's and DLPack's stable C interfaces. A
// library links neither, so C and C++ programs use it without them.
#include "runtime/tvm_ffi.h"

#include "runtime/cuda_driver.h"
#include "runtime/element_types.h"
#include "runtime/failure.h"

#include <alloca.h>
#include <atomic>
#include <cinttypes>
#include <dlfcn.h>

namespace tilec::runtime {

struct FfiValue {
  enum Type : int32_t {
    None = 0,
    Integer = 1,
    Bool = 2,
    Float = 3,
    BareTensor = 7,
    TensorObject = 70,
    ArrayObject = 71
  };

  /// What an object holds behind its header.
  template <typename T>
  const T *contents() const {
    return reinterpret_cast<const T *>(static_cast<const char *>(pointer) + 24);
  }

  Type type;
  union {
    int64_t integer;
    double real;
    const void *pointer;
  };
};

namespace {

struct FfiArray {
  const FfiValue *items;
  int64_t count;
};

struct Device {
  enum Type : int32_t { Unknown = 0, Cpu = 1, Cuda = 2, Pinned = 3, Managed = 13 };
  bool operator==(const Device &) const = default;

  Type type;
  int32_t index;
};

struct DLTensor {
  const char *data;
  Device device;
  int32_t rank;
  struct {
    uint8_t code, bits;
    uint16_t lanes;
  } dtype;
  const int64_t *extents;
  const int64_t *strides;
  uint64_t byteOffset;
};

/// Null in a process without TVM-FFI.
template <typename Function>
Function *findInProcess(const char *name) {
  static std::atomic<void *> found; // each function has a type of its own
  if (!found)
    found = dlsym(RTLD_DEFAULT, name);
  return reinterpret_cast<Function *>(found.load());
}

uint64_t toWord(const void *address) { return reinterpret_cast<uintptr_t>(address); }

/// False if `type` is not a float that converts from a number.
bool encodeFloat(int64_t type, double number, uint64_t &word) {
  switch (type) {
    // clang-format off
  case TILEC_F64: word = detail::bitCast<uint64_t>(number); return true;
  case TILEC_F32: word = detail::bitCast<uint32_t>(float(number)); return true;
  case TILEC_TF32: word = tf32(number).bits; return true;
  case TILEC_F16: word = f16(number).bits; return true;
  case TILEC_BF16: word = bf16(number).bits; return true;
  case TILEC_F8E4M3FN: word = f8e4m3fn(number).bits; return true;
  case TILEC_F8E5M2: word = f8e5m2(number).bits; return true;
  default: return false;
    // clang-format on
  }
}

tilec_status readScalar(const FfiParameter &parameter, const FfiValue &value, uint64_t &word) {
  const ElementType &element = *findElementType(parameter.type);
  const bool isInteger = value.type == FfiValue::Integer;
  if ((isInteger || value.type == FfiValue::Float) &&
      encodeFloat(element.type, isInteger ? static_cast<double>(value.integer) : value.real, word))
    return TILEC_OK;
  if (value.type != (element.type == TILEC_BOOL ? FfiValue::Bool : FfiValue::Integer))
    return fail(TILEC_WRONG_TYPE, "`%s` must be a scalar of type %s", parameter.name, element.name);
  const bool isSigned = element.type >= TILEC_I8 && element.type <= TILEC_I64;
  const __int128 limit = __int128{1} << (8 * element.bytes - isSigned);
  if (value.integer >= limit || value.integer < (isSigned ? -limit : 0))
    return fail(TILEC_WRONG_TYPE, "`%s` is %" PRId64 ", which %s cannot hold", parameter.name,
                value.integer, element.name);
  word = value.integer;
  return TILEC_OK;
}

/// The launcher checks the view's type, rank and layout. `device` is that of the tensors so far.
tilec_status readTensor(const FfiParameter &parameter, const FfiValue &value, tilec_tensor &view,
                        Device &device) {
  if (value.type != FfiValue::BareTensor && value.type != FfiValue::TensorObject)
    return fail(TILEC_WRONG_TYPE, "`%s` must be a tensor", parameter.name);
  const DLTensor &tensor =
      *(value.type == FfiValue::BareTensor ? static_cast<const DLTensor *>(value.pointer)
                                           : value.contents<DLTensor>());
  view = {tensor.data + tensor.byteOffset, detail::typeOfDLPack(tensor.dtype), tensor.rank,
          tensor.extents, tensor.strides};
  const bool isCpu = tensor.device.type == Device::Cpu || tensor.device.type == Device::Pinned;
  if (!isCpu && tensor.device.type != Device::Cuda && tensor.device.type != Device::Managed)
    return fail(TILEC_WRONG_DEVICE, "`%s` is on neither the CPU nor an NVIDIA GPU", parameter.name);
  const Device own = isCpu ? Device{Device::Cpu, 0} : Device{Device::Cuda, tensor.device.index};
  if (device.type != Device::Unknown && device != own)
    return fail(TILEC_WRONG_DEVICE, "`%s` is not on the same device as the tensors before it",
                parameter.name);
  device = own;
  return TILEC_OK;
}

tilec_status readArgument(const FfiParameter &parameter, const FfiValue &value, uint64_t &word,
                          tilec_tensor &view, Device &device) {
  if (parameter.kind == FfiParameter::Scalar)
    return readScalar(parameter, value, word);
  const bool isPointer = parameter.kind == FfiParameter::Pointer;
  word = 0;
  if (isPointer && value.type == FfiValue::None)
    return TILEC_OK;
  if (tilec_status status = readTensor(parameter, value, view, device))
    return status;
  if (isPointer && view.type != parameter.type)
    return fail(TILEC_WRONG_TYPE, "`%s` must have %s elements", parameter.name,
                findElementType(parameter.type)->name);
  word = toWord(isPointer ? view.data : &view);
  return TILEC_OK;
}

tilec_status readGrid(const FfiValue &value, int64_t (&sizes)[3]) {
  const FfiArray given =
      value.type == FfiValue::ArrayObject ? *value.contents<FfiArray>() : FfiArray{&value, 1};
  bool isValid = given.count >= 1 && given.count <= 3;
  for (int64_t axis = 0; isValid && axis < given.count; ++axis) {
    isValid = given.items[axis].type == FfiValue::Integer;
    sizes[axis] = given.items[axis].integer;
  }
  return isValid ? TILEC_OK : fail(TILEC_WRONG_TYPE, "the grid must be one to three integers");
}

tilec_status refuseCount(const FfiFunction &function, int32_t count) {
  const bool takesGrid = function.callee.takesGrid;
  fail(TILEC_WRONG_TYPE, "the arguments must be (%s", takesGrid ? "grid" : "");
  for (int64_t index = 0; index < function.parameterCount; ++index)
    explain("%s%s", index > 0 || takesGrid ? ", " : "", function.parameters[index].name);
  explain("), but the call has %d", count);
  return TILEC_WRONG_TYPE;
}

/// A default stream names no GPU, so the tensors' GPU is made current if another is.
tilec_status enterGpu(int index, bool &isPushed) {
  if (tilec_status status = openCudaDriver())
    return status;
  int wanted = 0;
  if (tilec_status status = check(cuda.cuDeviceGet(&wanted, index), "finding the tensors' GPU"))
    return status;
  if (int current = 0; cuda.cuCtxGetDevice(&current) == 0 && current == wanted)
    return TILEC_OK;
  CudaContext context = nullptr;
  CudaResult result = cuda.cuDevicePrimaryCtxRetain(&context, wanted);
  if (result == 0)
    result = cuda.cuCtxPushCurrent_v2(context);
  isPushed = result == 0;
  return check(result, "entering the context of the tensors' GPU");
}

tilec_status launchOn(Device device, const Callee &callee, uint64_t *words) {
  words[0] = toWord(TILEC_CPU); // NOLINT(performance-no-int-to-ptr)
  if (device.type == Device::Cpu)
    return callee.launcher(words);
  auto *currentStream = findInProcess<void *(int32_t, int32_t)>("TVMFFIEnvGetStream");
  words[0] = currentStream ? toWord(currentStream(Device::Cuda, device.index)) : 0;
  bool isPushed = false;
  if (tilec_status status = enterGpu(device.index, isPushed))
    return locate(status, callee.signature->name, callee.signature->position);
  const tilec_status status = callee.launcher(words);
  if (CudaContext context = nullptr; isPushed)
    cuda.cuCtxPopCurrent_v2(&context);
  return status;
}

tilec_status call(const FfiFunction &function, const FfiValue *arguments, int32_t count) {
  const Callee &callee = function.callee;
  const int64_t expected = callee.takesGrid + function.parameterCount;
  auto *words = static_cast<uint64_t *>(alloca((1 + expected) * sizeof(uint64_t)));
  auto *views = static_cast<tilec_tensor *>(alloca(expected * sizeof(tilec_tensor)));
  int64_t grid[3] = {1, 1, 1};
  Device device{};
  tilec_status status = count == expected ? TILEC_OK : refuseCount(function, count);
  if (status == TILEC_OK && callee.takesGrid) {
    status = readGrid(arguments[0], grid);
    words[1] = toWord(&grid);
  }
  for (int64_t index = callee.takesGrid; status == TILEC_OK && index < count; ++index)
    status = readArgument(function.parameters[index - callee.takesGrid], arguments[index],
                          words[1 + index], views[index], device);
  if (status != TILEC_OK)
    return locate(status, callee.signature->name, callee.signature->position);
  if (device.type == Device::Unknown)
    device.type = function.hasGpuCode ? Device::Cuda : Device::Cpu;
  return launchOn(device, callee, words);
}

const char *exceptionFor(tilec_status status) {
  if (status == TILEC_WRONG_TYPE || status == TILEC_WRONG_RANK)
    return "TypeError";
  return status < TILEC_NO_DRIVER ? "ValueError" : "RuntimeError";
}

} // namespace

int32_t tilec_rt_call_from_ffi(const FfiFunction *function, const FfiValue *arguments,
                               int32_t count) {
  const tilec_status status = call(*function, arguments, count);
  if (status == TILEC_OK)
    return 0;
  if (auto *raise = findInProcess<void(const char *, const char *)>("TVMFFIErrorSetRaisedFromCStr"))
    raise(exceptionFor(status), tilec_last_error());
  return -1;
}

} // namespace tilec::runtime
