#include "driver/run/array.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <charconv>
#include <random>
#include <unistd.h>

namespace tilec::driver {
namespace {

/// `tf32` lies in the high bits of its word.
unsigned unusedLowBits(Scalar scalar) {
  return scalar == Scalar::TF32 ? info(scalar).bits - valueBits(scalar) : 0;
}

Constant ofDouble(double value) { return {Scalar::F64, std::bit_cast<uint64_t>(value)}; }

/// The shortest text that reads back as the same `f32` or `f64`.
std::string shortestText(Constant value) {
  if (!isFloat(value.scalar))
    return value.str();
  if (value.real().isNaN())
    return "nan";
  char text[32];
  char *end = value.scalar == Scalar::F64
                  ? std::to_chars(text, std::end(text), value.real().convertToDouble()).ptr
                  : std::to_chars(text, std::end(text), value.real().convertToFloat()).ptr;
  return {text, end};
}

/// Prints the `count` elements from `first`, which have the axes from `axis` on.
void printPart(const Array &array, size_t axis, size_t first, size_t count,
               llvm::raw_ostream &out) {
  constexpr size_t largestShownWhole = 1024, shownAtEachEnd = 3;
  if (axis == array.shape.size()) {
    out << shortestText(array.get(first));
    return;
  }
  const size_t extent = array.size() == 0 ? 0 : array.shape[axis];
  const std::string separator =
      axis + 1 == array.shape.size() ? ", " : ",\n" + std::string(axis + 1, ' ');
  out << '[';
  for (size_t index = 0; index < extent; ++index) {
    if (index > 0)
      out << separator;
    if (array.size() > largestShownWhole && index == shownAtEachEnd && extent > 2 * index) {
      out << "..." << separator;
      index = extent - shownAtEachEnd;
    }
    printPart(array, axis + 1, first + index * (count / extent), count / extent, out);
  }
  out << ']';
}

} // namespace

std::optional<int64_t> byteSize(Scalar element, ArrayRef<int64_t> shape) {
  std::optional<int64_t> bytes = llvm::is_contained(shape, 0) ? 0 : Array{element}.elementBytes();
  for (int64_t extent : shape)
    if (bytes)
      bytes = llvm::checkedMul(*bytes, extent);
  return bytes;
}

llvm::Expected<Array> Array::zeros(Scalar element, ArrayRef<int64_t> shape) {
  Array array{element, shape.vec()};
  std::optional<int64_t> bytes = byteSize(element, shape);
  if (!bytes || *bytes > sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
    return failure("{0} is larger than this machine's memory", array.typeText());
  array.bytes.resize(*bytes);
  return array;
}

Array Array::of(Constant value) {
  Array array = llvm::cantFail(zeros(value.scalar, {}));
  array.set(0, value);
  return array;
}

Constant Array::get(size_t index) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[index * elementBytes()], elementBytes());
  return {element, element == Scalar::Bool ? bits != 0 : bits >> unusedLowBits(element)};
}

void Array::set(size_t index, Constant value) {
  uint64_t bits = value.bits;
  if (value.scalar == Scalar::F64 && element == Scalar::F32) // the common case, ten times as fast
    bits = std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
  else if (value.scalar != element)
    bits = convert(value, element).bits;
  bits <<= unusedLowBits(element);
  std::memcpy(&bytes[index * elementBytes()], &bits, elementBytes());
}

llvm::Expected<Array> Array::convertTo(Scalar type) && {
  if (type == element)
    return std::move(*this);
  if (!(isFloat(element) && isFloat(type)) && !(isInteger(element) && isInteger(type)))
    return failure("it must have {0} elements, but has {1}", info(type).spelling,
                   info(element).spelling);
  llvm::Expected<Array> result = zeros(type, shape);
  for (size_t index = 0; result && index < size(); ++index) {
    result->set(index, get(index));
    if (isInteger(type) &&
        !llvm::APSInt::isSameValue(get(index).integer(), result->get(index).integer()))
      return failure("element {0} is {1}, which does not fit {2}", index, get(index).str(),
                     info(type).spelling);
  }
  return result;
}

void Array::randomise(uint64_t seed) {
  std::mt19937_64 engine(seed);
  std::normal_distribution<double> normal;
  for (size_t index = 0, count = size(); index < count; ++index)
    set(index, isFloat(element) ? ofDouble(normal(engine))
                                : Constant{Scalar::U64, engine() % (isInteger(element) ? 100 : 2)});
}

std::string Array::typeText() const {
  return llvm::formatv("{0}[{1}]", info(element).spelling, llvm::iterator_range(shape));
}

void Array::print(llvm::raw_ostream &out) const { printPart(*this, 0, 0, size(), out); }

} // namespace tilec::driver
