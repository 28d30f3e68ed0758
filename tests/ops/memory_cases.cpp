// Cases for the ops that reach memory.
#include "tests/ops/cases.h"

#include <array>

namespace ops {
namespace {

const Names someTypes = {"u8", "bf16", "f32", "i64"};

bool isInside(const Place &at, int rows, int columns) {
  return at.row() < rows && at.column() < columns;
}

void addPointerCases() {
  const Names stored = everyType + Names{"f4e2m1fnx2"};
  add(stored, "get(cells.offset_tile(255 - 2 * i), None)", REAL(at.a[255 - at.i]));
  add(stored, "put(cells, b, Some(i % 3 == 0))", nullptr, {.memory = REAL(at.i % 3 == 0 ? b : a)});
  // What is masked off is far outside any buffer.
  add(someTypes,
      "let far = cells.offset_tile(select(i < 77, spread(0i64), spread(1 << 44))); "
      "load_ptr_tko(far, ordering::Weak, None::<scope::Device>, Some(i < 77), Some(E::ONE), None, "
      "Latency::<0>).0",
      REAL(at.i < 77 ? a : 1));
  add({"f32"},
      "let t = store_ptr_tko(cells, b, ordering::Release, Some(scope::Device), None, None, "
      "Latency::<0>); "
      "load_ptr_tko(cells, ordering::Acquire, Some(scope::System), None, None, Some(t), "
      "Latency::<2>).0",
      REAL(b), {.memory = REAL(b)});
  add({"i32"},
      "let both = join_tokens(&[put(cells, b, Some(i < 9)), put(cells, c, Some(i >= 9))]); "
      "get(cells.offset_tile(255 - 2 * i), Some(both))",
      REAL(at.i > 246 ? at.b[255 - at.i] : at.c[255 - at.i]), {.memory = REAL(at.i < 9 ? b : c)});
  add({"i32"}, "get(int_to_ptr(ptr_to_int(cells) + (255 - 2 * i).cast::<i64>() * 4), None)",
      REAL(at.a[255 - at.i]));
  add({"u32"}, "get(ptr_to_ptr(cells), None)", REAL(at.result.decode(uint64_t(a))),
      {.result = "f32"});
  add({"i32"},
      "let room = alloca::<E, _>(256, 16, "
      "allocation::Local).reshape(shape![1]).broadcast(shape![256]); "
      "let t = put(room.offset_tile(i), b, None); get(room.offset_tile(255 - i), Some(t))",
      REAL(at.b[255 - at.i]));
  add({"i32"}, "get(cells, Some(memory_fence_alias_tko(put(cells, b, None))))", REAL(b),
      {.memory = REAL(b)});
  add({"i32"},
      "let t = gdc_wait_tko(None); gdc_launch_dependents_tko(Some(t)); get(cells, Some(t))",
      REAL(a));
  add({"i32"},
      "COUNT.atomic_add(scalar_to_tile(zero), ordering::Relaxed, "
      "scope::Device).0.reshape(shape![1]) + a",
      INT(a + 40));
}

void addViewCases() {
  // An address of unknown alignment keeps the GPU from using TMA, which has its own cases below.
  const std::string ragged = "matrix(cell.offset(zero), zero + 13, zero + 11)";
  const Reference padded = REAL(isInside(at, 13, 11) ? a : 0);
  add(everyType, "flat(" + ragged + ".load_tile(shape![16, 16], [0, 0]))", padded);
  add(everyType, ragged + ".partition_full_mut(shape![16, 16]).store(square(b), [0, 0])", nullptr,
      {.memory = REAL(isInside(at, 13, 11) ? b : a)});
  const std::pair<std::string, Real> paddings[] = {
      {"NegZero", -0.0}, {"Nan", NAN}, {"PosInf", INFINITY}, {"NegInf", -INFINITY}};
  for (const auto &[name, padding] : paddings) {
    const Real value = padding;
    const std::string load =
        "flat(" + ragged + ".partition_padded(shape![16, 16], padding::" + name + ").load([0, 0]))";
    const Reference expected = REAL(isInside(at, 13, 11) ? a : value);
    add(floats + Names{"f8e5m2"} + (std::isinf(value) ? Names{} : Names{"f8e4m3fn"}), load,
        expected);
  }
  add(someTypes,
      "flat(" + ragged + ".partition_permuted(shape![16, 16], const_array![1, 0]).load([0, 0]))",
      REAL(isInside(at, 11, 13) ? at.a[16 * at.column() + at.row()] : 0));
  add(someTypes,
      "flat(insert(" + ragged + ".load_tile(shape![4, 8], [zero + 3, 1]), square(b), [3, 1]))",
      REAL(at.row() >= 12 && at.column() >= 8 ? padded(at) : b));
  add({"i32"},
      "let m = " + ragged +
          "; spread(num_tiles(&m.partition(shape![4, 8]), 0) * 100 + get_tensor_shape(&m)[1])",
      INT(411));
  add(someTypes, ragged + ".gather([i / 16 - 1, i % 16])",
      REAL(at.row() >= 1 && isInside(at, 14, 11) ? at.a[at.i - 16] : 0));

  add(someTypes,
      "let view: StridedView<E, { [16, 16] }, { [3, 2] }, { [0, 1] }> = make_strided_view(&" +
          ragged +
          ", shape![16, 16], padding::Zero); "
          "flat(load_strided_view_tko(&view, [zero + 2, 1], new_token_unordered(), ordering::Weak, "
          "scope::TileBlock).0)",
      REAL(isInside(at, 7, 9) ? at.a[at.i + 6 * 16 + 2] : 0));
  add(someTypes,
      "let view: GatherScatterView<E, { [16, 16] }, 0> = make_gather_scatter_view(&" + ragged +
          ", shape![16, 16], padding::Zero); "
          "let rows: Tile<i32, { [16] }> = iota(shape![16]); "
          "flat(load_gather_scatter_view_tko(&view, 15 - rows, 0, new_token_unordered(), "
          "ordering::Weak, scope::TileBlock).0)",
      REAL(at.row() > 2 && at.column() < 11 ? at.a[16 * (15 - at.row()) + at.column()] : 0));
}

/// tileiras uses TMA for these loads, given the atomic beside them.
void addTmaCases() {
  const std::string start = "atomic_rmw_tko(cells, a, atomic::Or, ordering::Relaxed, "
                            "scope::Device, Some(i < zero), None); "
                            "let m = matrix(cell, zero + 13, zero + 11); ";
  const Reference padded = REAL(isInside(at, 13, 11) ? a : 0);
  add({"i32", "i64"},
      start + "flat(cat::<E, { [16, 8] }, { [16, 8] }, { [16, 16] }>(m.load_tile(shape![16, 8], "
              "[0, 0]), m.load_tile(shape![16, 8], [0, 1]), 1))",
      padded, {.group = "narrow TMA"});
  // Given this stride as a static one, tileiras would lose the bound on the columns.
  add({"i32"}, start + "flat(m.load_tile(shape![16, 16], [0, 0]))", padded, {.group = "whole TMA"});
}

void addAtomicCases() {
  const Names words = {"i32", "u32", "i64", "u64"};
  auto asUnsigned = [](const Place &at, Int value) { return at.type.encode(Real(value)); };
  const std::tuple<Names, std::string, Reference> modes[] = {
      {words, "Add", INT(a + b)},
      {words, "And", INT(a & b)},
      {words, "Or", INT(a | b)},
      {words, "Xor", INT(a ^ b)},
      {{"i32", "i64"}, "Max", INT(std::max(a, b))},
      {{"i32", "i64"}, "Min", INT(std::min(a, b))},
      {words, "Umax", INT(std::max(asUnsigned(at, a), asUnsigned(at, b)))},
      {words, "Umin", INT(std::min(asUnsigned(at, a), asUnsigned(at, b)))},
      {floats, "AddF", REAL(a + b)},
      {words + Names{"f32", "f64"}, "Xchg", REAL(b)}};
  // A GPU's atomic sum of `f32` flushes subnormals, and Tile IR does not say whether it may.
  const Reference isDefined =
      REAL(at.type.name != "f32" || std::ranges::none_of(std::array{a, b, a + b}, [&](Real each) {
             return each != 0 && std::abs(each) < at.type.smallestNormal();
           }));
  for (const auto &[types, name, mode] : modes) {
    const Reference updated = mode;
    const std::string rest = ", atomic::" + name + ", ordering::Relaxed, scope::Device, ";
    add(types, "atomic_rmw_tko(cells, b" + rest + "None, None).0", REAL(a),
        {.where = isDefined, .memory = updated});
    if (name != "Xchg")
      add(types,
          "atomic_red_view_raw(&matrix(cell, 13, 11).partition(shape![16, 16]), square(b), [0, 0]" +
              rest + "None)",
          nullptr, {.where = isDefined, .memory = REAL(isInside(at, 13, 11) ? updated(at) : a)});
  }
  add(words,
      "atomic_rmw_tko(cells, b, atomic::Add, ordering::AcqRel, scope::System, Some(i < 99), None)",
      nullptr, {.memory = INT(at.i < 99 ? a + b : a)});
  for (const auto &[type, mode] : {std::pair("i32", "Add"), std::pair("f32", "AddF")})
    add({type},
        std::string("atomic_rmw_tko(cells.offset_tile(i % 4 - i), spread(E::ONE), atomic::") +
            mode + ", ordering::Relaxed, scope::TileBlock, None, None)",
        nullptr, {.inputs = Inputs::Small, .memory = REAL(at.i < 4 ? a + 64 : a)});
  add(words + Names{"f32", "f64"},
      "atomic_cas_tko(cells, b, c, ordering::AcqRel, scope::Device, None, None).0", REAL(a),
      {.memory = REAL(at.type.encode(a) == at.type.encode(b) ? c : a)});
}

} // namespace

void addMemoryCases() {
  addPointerCases();
  addViewCases();
  addTmaCases();
  addAtomicCases();
}

} // namespace ops
