#include "driver/run/arguments.h"

#include "driver/run/npy.h"
#include "frontend/literal.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

#include <cmath>

namespace tilec::driver {

using llvm::Error;
using llvm::Expected;
using Kind = GivenArgument::Kind;

namespace {

constexpr size_t deepestList = 8;

/// `4x8`
Error readShape(StringRef text, std::vector<int64_t> &shape) {
  for (StringRef side : llvm::split(text, 'x'))
    if (side.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return failure("`{0}` is not a shape such as `4x8`", text);
  return Error::success();
}

/// Consumes a literal or a list of them, and gives its shape.
std::optional<std::vector<int64_t>> readLiterals(StringRef &rest, std::vector<std::string> &into,
                                                 size_t depth = 0) {
  rest = rest.ltrim();
  if (!rest.consume_front("[")) {
    const StringRef word = rest.take_until([](char c) { return StringRef("[],").contains(c); });
    rest = rest.drop_front(word.size());
    into.push_back(word.trim().str());
    return std::vector<int64_t>();
  }
  std::vector<int64_t> shape = {0};
  for (; !(rest = rest.ltrim()).consume_front("]"); ++shape[0]) {
    if (depth == deepestList || (shape[0] > 0 && !rest.consume_front(",")))
      return std::nullopt;
    const std::optional<std::vector<int64_t>> item = readLiterals(rest, into, depth + 1);
    if (item && shape[0] == 0)
      llvm::append_range(shape, *item);
    if (!item || ArrayRef(shape).drop_front() != ArrayRef(*item))
      return std::nullopt;
  }
  return shape;
}

Error readValue(GivenArgument &given) {
  StringRef text = given.text;
  if (text.consume_front("zeros:") || text.consume_front("random:")) {
    given.kind = given.text.starts_with("zeros:") ? Kind::Zeros : Kind::Random;
    return readShape(text, given.array.shape);
  }
  if (text.ends_with_insensitive(".npy") || text.contains('/')) {
    given.kind = Kind::File;
    auto file =
        llvm::MemoryBuffer::getFile(text, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!file)
      return llvm::errorCodeToError(file.getError());
    return readNpy((*file)->getBuffer()).moveInto(given.array);
  }
  std::optional<std::vector<int64_t>> shape = readLiterals(text, given.literals);
  if (!shape || !text.trim().empty())
    return failure("an array is written as `[[1, 2], [3, 4]]`, with rows of one length");
  given.array.shape = std::move(*shape);
  return Error::success();
}

std::optional<Constant> readLiteral(StringRef text, Scalar type) {
  if (type == Scalar::Bool)
    return text == "true" || text == "false" ? std::optional(Constant::ofBool(text == "true"))
                                             : std::nullopt;
  const bool isNegative = text.consume_front("-");
  if (isFloat(type) && (text.equals_insensitive("inf") || text.equals_insensitive("nan"))) {
    const double value = text.equals_insensitive("inf") ? INFINITY : NAN;
    return convert({Scalar::F64, std::bit_cast<uint64_t>(isNegative ? -value : value)}, type);
  }
  if (text.empty() || (!llvm::isDigit(text[0]) && text[0] != '.'))
    return std::nullopt;
  Arena arena;
  const bool isReal = !text.starts_with("0x") && text.find_first_of(".eE") != StringRef::npos;
  const std::optional<ast::Literal> literal =
      llvm::expectedToOptional(decodeNumber(text, isReal, arena));
  if (!literal || (!literal->suffix.empty() && literal->suffix != StringRef(info(type).spelling)))
    return std::nullopt;
  return Constant::ofLiteral(*literal, isNegative, type);
}

Error checkKind(const abi::Parameter &parameter, const GivenArgument &given) {
  const size_t rank = given.array.shape.size();
  if (parameter.kind == abi::Parameter::Kind::Scalar)
    return rank == 0 ? Error::success()
                     : failure("it must be one {0} value, and not an array",
                               info(parameter.element).spelling);
  if (given.kind == Kind::Literal && rank == 0)
    return failure("it must be an array: FILE.npy, zeros:4x8, random:4x8 or [1,2,3]");
  if (parameter.kind == abi::Parameter::Kind::Tensor && rank != parameter.shape.size())
    return failure("it must have rank {0}, but has the shape [{1}]", parameter.shape.size(),
                   llvm::iterator_range(given.array.shape));
  return Error::success();
}

Expected<Array> bind(const abi::Parameter &parameter, GivenArgument &given) {
  if (Error error = checkKind(parameter, given))
    return error;
  const Scalar type = shownType(parameter.element);
  if (given.kind == Kind::File)
    return std::move(given.array).convertTo(type);
  Expected<Array> array = Array::zeros(type, given.array.shape);
  if (!array)
    return array;
  if (given.kind == Kind::Random)
    array->randomise(llvm::xxh3_64bits(given.name));
  for (auto [index, text] : llvm::enumerate(given.literals)) {
    const std::optional<Constant> value = readLiteral(text, type);
    if (!value)
      return failure("`{0}` is not a value of {1}", text, info(parameter.element).spelling);
    array->set(index, *value);
  }
  return array;
}

} // namespace

Error GivenArgument::refuse(Error why) const {
  return failure("cannot use `{0}` for `{1}`: {2}", text, name, llvm::toString(std::move(why)));
}

Expected<std::vector<GivenArgument>> readArguments(ArrayRef<std::string> texts) {
  std::vector<GivenArgument> arguments;
  for (StringRef text : texts) {
    auto [name, value] = text.split('=');
    if (std::ranges::count(arguments, name, &GivenArgument::name))
      return failure("`{0}` is given twice", name);
    GivenArgument &given = arguments.emplace_back(name.str(), value.str());
    if (Error error = readValue(given))
      return given.refuse(std::move(error));
  }
  return arguments;
}

Expected<std::vector<Array>> bindArguments(const abi::Instance &instance,
                                           ArrayRef<std::string> names,
                                           std::vector<GivenArgument> given) {
  std::vector<Array> arrays;
  for (const GivenArgument &argument : given)
    if (!llvm::is_contained(names, argument.name))
      return argument.refuse(failure("the entry takes {0}", llvm::join(names, ", ")));
  for (auto [parameter, name] : llvm::zip(instance.parameters, names)) {
    auto argument = std::ranges::find(given, name, &GivenArgument::name);
    if (argument == given.end())
      return failure("no value is given for `{0}`", name);
    if (Error error = bind(parameter, *argument).moveInto(arrays.emplace_back()))
      return argument->refuse(std::move(error));
    arrays.back().element = parameter.element;
  }
  return arrays;
}

} // namespace tilec::driver
