#include "tests/ops/kernels.h"

#include <cstring>
#include <limits>
#include <sstream>

namespace ops {

const char *const prelude = R"(use cutile::tileir::*;

type Line<E> = Tile<E, { [256] }>;
type Square<E> = Tile<E, { [16, 16] }>;

static COUNT: Global<AtomicI32, { [] }> = Global::new(40);

fn square<E: ElementType>(t: Line<E>) -> Square<E> { t.reshape(shape![16, 16]) }
fn flat<E: ElementType, const S: [i32; 2]>(t: Tile<E, S>) -> Line<E> {
    t.broadcast(shape![16, 16]).reshape(shape![256])
}
fn spread<E: ElementType>(value: E) -> Line<E> { value.broadcast(shape![256]) }

/// Part of a square in memory.
unsafe fn matrix<E: ElementType>(cell: PointerTile<*mut E, { [] }>, rows: i32, columns: i32) -> Tensor<E, { [-1, -1] }> {
    let shape = Shape::<{ [-1, -1] }> { dims: &[rows, columns] };
    make_tensor_view(cell, shape, const_array![16, 1], new_token_unordered())
}
unsafe fn get<E: ElementType>(cells: PointerTile<*mut E, { [256] }>, after: Option<Token>) -> Line<E> {
    load_ptr_tko(cells, ordering::Weak, None::<scope::Device>, None, None, after, Latency::<0>).0
}
unsafe fn put<E: ElementType>(cells: PointerTile<*mut E, { [256] }>, values: Line<E>, mask: Option<Line<bool>>) -> Token {
    store_ptr_tko(cells, values, ordering::Weak, None::<scope::Device>, mask, None, Latency::<0>)
}
)";

namespace {

constexpr size_t casesInAKernel = 24;

std::vector<Kernel> kernels;

Real flushed(const Type &type, Real value) {
  return std::abs(value) < type.smallestNormal() ? std::copysign(0.0L, value) : value;
}

/// The reference's value, rounded to odd: rounding that again, to any of the types and in any
/// direction, gives what rounding the exact value would.
Real evaluate(const Reference &reference, const Place &at, int rounding) {
  std::fesetround(rounding == nearestAway ? FE_TONEAREST : rounding); // for the sign of a zero
  std::feclearexcept(FE_INEXACT);
  Real value = reference(at);
  if (at.result.isFloat() && std::fetestexcept(FE_INEXACT)) {
    std::fesetround(FE_TOWARDZERO);
    value = reference(at);
    int exponent = 0;
    if (std::fmod(std::ldexp(std::frexp(value, &exponent), std::numeric_limits<Real>::digits), 2) ==
        0)
      value = std::nextafter(value, std::copysign(Real(INFINITY), value));
  }
  std::fesetround(FE_TONEAREST);
  return value;
}

bool isSame(Real left, Real right) {
  return std::isnan(left) ? std::isnan(right)
                          : left == right && std::signbit(left) == std::signbit(right);
}

/// Empty if the element is right.
std::string judge(const Options &options, const Reference &reference, const Place &at,
                  Real actual) {
  const bool isBounded = options.ulps > 0 || options.absolute > 0;
  const Real exact = !reference  ? at.a[at.i]
                     : isBounded ? reference(at)
                                 : evaluate(reference, at, options.rounding);
  // Saturation is for conversions: an infinity that is only moved stays one.
  const bool isKept =
      std::isinf(exact) && at.result.isFloat() && at.result.top == Type::InfinityAndNans;
  Real expected = isKept ? exact : at.result.round(exact, options.rounding);
  if (options.flushes)
    expected = flushed(at.result, expected);
  if (isSame(actual, expected) ||
      (options.flushes && actual == 0 && isSame(actual, flushed(at.result, exact))))
    return "";
  if (isBounded && std::isfinite(exact) && (exact != 0 || options.absolute > 0) &&
      std::abs(actual - exact) <= options.ulps * at.result.unit(exact) + options.absolute)
    return "";
  std::ostringstream text;
  text.precision(20);
  text << "at " << at.i << " of block " << at.block << ", a = " << at.a[at.i]
       << ", b = " << at.b[at.i] << " and c = " << at.c[at.i] << " give " << actual << ", not "
       << expected;
  return text.str();
}

/// A block's part of `out` and of `memory` has a tile for each case.
std::string judge(const Kernel &kernel, size_t row, std::vector<Real> inputs,
                  const Arrays &arrays) {
  const Case &tested = kernel.cases[row];
  const Options &options = tested.options;
  const Type &type = kernel.type(), &result = tested.result();
  const std::vector<Real> given = inputs;
  if (options.flushes)
    for (Real &input : inputs)
      input = flushed(type, input);
  auto read = [](const std::string &bytes, size_t width, size_t index) {
    uint64_t pattern = 0;
    std::memcpy(&pattern, &bytes[index * width], width);
    return pattern;
  };
  std::string first;
  int wrong = 0;
  for (int index = 0; index < blockCount * tileSize; ++index) {
    const int block = index / tileSize, i = index % tileSize;
    const Real *a = &inputs[size_t{3} * block * tileSize], *b = a + tileSize, *c = b + tileSize;
    const Place at{type, result, a, b, c, block, i};
    if (options.where && options.where(at) == 0)
      continue;
    const size_t element = (block * kernel.cases.size() + row) * tileSize + i;
    const Real stored = type.decode(read(arrays.memory, type.bits / 8, element));
    std::string fault;
    if (options.memory)
      fault = judge(options, options.memory, {type, type, a, b, c, block, i}, stored);
    else if (!isSame(stored, given[a + i - inputs.data()]))
      fault = "element " + std::to_string(i) + " has changed";
    if (!fault.empty())
      fault.insert(0, "in memory, ");
    else if (tested.reference)
      fault = judge(options, tested.reference, at, result.decode(read(arrays.out, 8, element)));
    if (!fault.empty() && wrong++ == 0)
      first = fault;
  }
  return wrong == 0 ? "" : " is wrong " + std::to_string(wrong) + " times: " + first;
}

} // namespace

Names operator+(Names left, const Names &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

void add(const Names &types, const std::string &source, const Reference &reference,
         const Options &options) {
  for (const std::string &name : types) {
    auto kernel = std::ranges::find_if(kernels, [&](const Kernel &each) {
      return each.type().name == name && each.cases.front().options.inputs == options.inputs &&
             each.needs() == options.needs && each.cases.front().options.group == options.group &&
             each.cases.size() < casesInAKernel;
    });
    if (kernel == kernels.end())
      kernel = kernels.insert(kernel, {"on_" + name + "_" + std::to_string(kernels.size())});
    kernel->cases.push_back({&typeNamed(name), source, reference, options});
  }
}

const std::vector<Kernel> &allKernels() {
  if (kernels.empty())
    for (auto addCases : {addArithmeticCases, addConversionCases, addTileCases, addMemoryCases})
      addCases();
  return kernels;
}

std::string Kernel::source() const {
  std::ostringstream text;
  const std::string &element = type().name;
  text << "\n#[entry(aligned)]\nunsafe fn " << name << "(out: &mut Tensor<u64, { ["
       << cases.size() * tileSize << "] }>, x: &Tensor<" << element << ", { [-1] }>, memory: *mut "
       << element << ", zero: i32) {\n"
       << "    type E = " << element << ";\n"
       << "    let mut out = out.partition_mut(shape![256]);\n"
          "    let input = |k| x.load_tile(shape![256], [3 * program_id(0) + k]);\n"
          "    let (a, b, c) = (input(0), input(1), input(2));\n"
          "    let i: Line<i32> = iota(shape![256]);\n";
  for (size_t row = 0; row < cases.size(); ++row) {
    text << "    let cell = pointer_to_tile(memory).offset((program_id(0) * " << cases.size()
         << " + " << row << ") * 256);\n"
         << "    let cells = cell.reshape(shape![1]).broadcast(shape![256]).offset_tile(i);\n";
    if (!cases[row].reference) {
      text << "    { " << cases[row].source << "; }\n";
      continue;
    }
    const Type &result = cases[row].result();
    text << "    let value: Line<" << result.name << "> = { " << cases[row].source << " };\n";
    if (result.name == "tf32") // which has no integer of its width
      text << "    let value = value.cast::<f32>();\n";
    if (result.isFloat() || result.kind == Type::Signed)
      text << "    let value: Line<u" << result.bits << "> = bitcast(value);\n";
    text << "    out.store(value.cast::<u64>(), [" << row << "]);\n";
  }
  text << "}\n";
  return text.str();
}

std::string runAndJudge(const Kernel &kernel, const std::function<void(Arrays &)> &launch) {
  const Type &type = kernel.type();
  const std::vector<Real> inputs = makeInputs(type, kernel.cases.front().options.inputs);
  const size_t width = type.bits / 8;
  Arrays arrays{std::string(kernel.cases.size() * blockCount * tileSize * 8, '\x5A')};
  for (Real input : inputs) {
    const uint64_t pattern = type.encode(input);
    arrays.x.append(reinterpret_cast<const char *>(&pattern), width);
  }
  for (size_t block = 0; block < blockCount; ++block)
    for (size_t row = 0; row < kernel.cases.size(); ++row)
      arrays.memory.append(arrays.x, 3 * block * tileSize * width, tileSize * width);
  launch(arrays);
  std::string failures;
  for (size_t row = 0; row < kernel.cases.size(); ++row) {
    const Case &tested = kernel.cases[row];
    const std::string name = "`" + tested.source + "` on " + type.name;
    const std::string fault = judge(kernel, row, inputs, arrays);
    if (!fault.empty())
      failures += name + fault + "\n";
  }
  return failures;
}

} // namespace ops
