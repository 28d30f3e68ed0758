#include "driver/run/npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"

namespace tilec::driver {
namespace {

constexpr llvm::StringLiteral magic = "\x93NUMPY";
constexpr size_t maxRank = 64;

struct NumpyType {
  Scalar scalar;
  llvm::StringLiteral code;
};

constexpr NumpyType numpyTypes[] = {{Scalar::Bool, "b1"},  {Scalar::I8, "i1"},  {Scalar::I16, "i2"},
                                    {Scalar::I32, "i4"},   {Scalar::I64, "i8"}, {Scalar::U8, "u1"},
                                    {Scalar::U16, "u2"},   {Scalar::U32, "u4"}, {Scalar::U64, "u8"},
                                    {Scalar::Usize, "u8"}, {Scalar::F16, "f2"}, {Scalar::F32, "f4"},
                                    {Scalar::F64, "f8"}};

struct Header {
  std::optional<StringRef> type;
  std::optional<bool> isFortranOrder;
  std::optional<std::vector<int64_t>> shape;
};

/// Reads the Python dictionary at the head of a file.
class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : rest(text) {}

  llvm::Expected<Header> parse() {
    bool isValid = take("{") && list("}", [&] { return field(); }) && rest.trim().empty();
    if (isStructured)
      return failure("it holds a structured array, and not numbers");
    if (!isValid || !header.type || !header.isFortranOrder || !header.shape)
      return failure("its header is malformed");
    return header;
  }

private:
  bool take(StringRef token) {
    rest = rest.ltrim();
    return rest.consume_front(token);
  }

  /// Items with commas between them, and perhaps one after.
  bool list(StringRef close, llvm::function_ref<bool()> item) {
    while (!take(close)) {
      if (!item())
        return false;
      if (!take(","))
        return take(close);
    }
    return true;
  }

  std::optional<StringRef> string() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    if (!quote || !rest.contains(quote))
      return std::nullopt;
    StringRef text;
    std::tie(text, rest) = rest.split(quote);
    return text;
  }

  bool field() {
    const std::optional<StringRef> key = string();
    if (!take(":"))
      return false;
    if (key == "descr")
      return !(isStructured = take("[")) && (header.type = string());
    if (key == "fortran_order")
      return *(header.isFortranOrder = take("True")) || take("False");
    header.shape.emplace();
    return key == "shape" && take("(") && list(")", [&] { return extent(); });
  }

  bool extent() {
    int64_t &value = header.shape->emplace_back();
    if (rest.consumeInteger(10, value) || value < 0 || header.shape->size() > maxRank)
      return false;
    rest.consume_front("L"); // as Python 2 wrote it
    return true;
  }

  StringRef rest;
  Header header;
  bool isStructured = false;
};

/// Copies elements whose first axis is contiguous.
void copyFromFortranOrder(StringRef data, Array &array) {
  const size_t width = array.elementBytes();
  for (size_t from = 0; from < array.size(); ++from) {
    size_t to = 0;
    size_t left = from;
    for (int64_t extent : array.shape) {
      to = to * extent + left % extent;
      left /= extent;
    }
    std::memcpy(&array.bytes[to * width], data.data() + from * width, width);
  }
}

/// Leaves the elements in `file`.
llvm::Expected<Header> takeHeader(StringRef &file) {
  if (!file.consume_front(magic))
    return failure("it is not a .npy file");
  if (file.size() < 6)
    return failure("its header is cut short");
  const unsigned version = file.bytes_begin()[0];
  if (version < 1 || version > 3)
    return failure("it has version {0} of the format, but only 1 to 3 are known", version);
  const size_t length = version == 1 ? llvm::support::endian::read16le(file.data() + 2)
                                     : llvm::support::endian::read32le(file.data() + 2);
  file = file.drop_front(version == 1 ? 4 : 6);
  if (file.size() < length)
    return failure("its header is cut short");
  const StringRef text = file.take_front(length);
  file = file.drop_front(length);
  return HeaderParser(text).parse();
}

} // namespace

llvm::Expected<Array> readNpy(StringRef file) {
  llvm::Expected<Header> header = takeHeader(file);
  if (!header)
    return header.takeError();
  StringRef code = *header->type;
  const bool isBigEndian = code.starts_with(">");
  if (code.find_first_of("<>|=") == 0)
    code = code.drop_front();
  const NumpyType *type = std::ranges::find(numpyTypes, code, &NumpyType::code);
  if (type == std::end(numpyTypes)) {
    std::string escaped;
    llvm::raw_string_ostream(escaped).write_escaped(header->type->take_front(32));
    return failure("its elements are `{0}`, and not booleans, integers or floats of up to 64 bits",
                   escaped);
  }
  const std::optional<int64_t> bytes = byteSize(type->scalar, *header->shape);
  if (!bytes || uint64_t(*bytes) > file.size())
    return failure("it is cut short: {0} bytes of data are too few for {1}", file.size(),
                   Array{type->scalar, *header->shape}.typeText());

  llvm::Expected<Array> array = Array::zeros(type->scalar, *header->shape);
  if (!array)
    return array;
  if (*header->isFortranOrder)
    copyFromFortranOrder(file, *array);
  else
    std::copy_n(file.begin(), *bytes, array->bytes.data());
  if (isBigEndian)
    for (auto at = array->bytes.begin(); at != array->bytes.end(); at += array->elementBytes())
      std::reverse(at, at + array->elementBytes());
  if (array->element == Scalar::Bool) // a kernel takes only 0 and 1
    for (char &byte : array->bytes)
      byte = char(byte != 0);
  return array;
}

llvm::Expected<std::string> writeNpy(Array array) {
  const NumpyType *type = std::ranges::find(numpyTypes, array.element, &NumpyType::scalar);
  if (type == std::end(numpyTypes)) {
    llvm::Expected<Array> widened = std::move(array).convertTo(Scalar::F32);
    return widened ? writeNpy(std::move(*widened)) : widened.takeError();
  }
  std::string header =
      llvm::formatv("{{'descr': '{0}{1}', 'fortran_order': False, 'shape': ({2}{3}), }",
                    array.elementBytes() == 1 ? "|" : "<", type->code,
                    llvm::iterator_range(array.shape), array.shape.size() == 1 ? "," : "");
  // The elements start at a multiple of 64 bytes.
  const size_t before = magic.size() + 4;
  header.resize(llvm::alignTo(before + header.size() + 1, 64) - before, ' ');
  header.back() = '\n';
  return magic.str() + std::string{1, 0, char(header.size()), char(header.size() >> 8)} + header +
         array.bytes;
}

} // namespace tilec::driver
