#include "sema/advice.h"

namespace tilec::sema {

namespace {

struct ForeignName {
  StringRef name;
  StringRef origin;
  /// Ours, if it takes the same arguments. Otherwise there is advice.
  StringRef replacement;
  StringRef advice;
  NameRole role = NameRole::Item;
};

constexpr StringRef older = "older cutile-rs";
constexpr StringRef triton = "Triton";
constexpr StringRef cuTile = "cuTile Python";
constexpr StringRef python = "Triton and cuTile Python";

constexpr ForeignName foreignNames[] = {
    {"load_tile_like_1d", older, "load_tile_like"},
    {"load_tile_like_2d", older, "load_tile_like"},
    {"load_from_view", older, "", "write `view.load(index)`"},
    {"load_from_view_latency", older, "", "write `view.load_pipelined::<LATENCY>(index)`"},
    {"load_from_view_mut", older, "", "write `view.load(index)`"},
    {"store_to_view_mut", older, "", "write `view.store(tile, index)`"},
    {"make_partition_view_padded", older, "", "write `x.partition_padded(shape, padding::Zero)`"},
    {"make_partition_view_permuted", older, "", "write `x.partition_permuted(shape, order)`"},
    {"get_tensor_shape_meta", older, "", "write `x.shape()`"},
    {"fma_op", older, "", "write `a.mul_add(b, c)`"},
    {"set_nested_mutable_partition_access_offset", older, "", "`partition_mut` sets the offset"},
    {"tensor_dim_factor", older, "max_divisibility", "", NameRole::Option},
    {"use_debug_mlir", older, "", "`--emit mlir` prints the IR", NameRole::Option},
    {"allow_tma", older, "", "pass `tma::Disabled` to the access", NameRole::Option},
    {"latency", older, "", "write `view.load_pipelined::<LATENCY>(index)`", NameRole::Option},
    {"num_warps", triton, "num_worker_warps_per_cta", "", NameRole::Option},
    {"num_stages", triton, "", "put `#[prefetch(n)]` on the loop", NameRole::Option},
    {"num_ctas", python, "num_cta_in_cga", "", NameRole::Option},

    {"bid", cuTile, "program_id"},
    {"num_blocks", cuTile, "num_programs"},
    {"cdiv", python, "ceil_div"},
    {"where", python, "select"},
    {"maximum", python, "max_tile"},
    {"minimum", python, "min_tile"},
    {"sum", python, "reduce_sum"},
    {"prod", cuTile, "reduce_prod"},
    {"broadcast_to", python, "broadcast"},
    {"umulhi", triton, "mulhii"},
    {"dot", triton, "mma"},
    {"matmul", cuTile, "", "write `mma(a, b, constant(0.0, shape![M, N]))`"},
    {"arange", python, "", "write `iota(shape![N])`"},
    {"full", python, "", "write `constant(value, shape![M, N])`"},
    {"ones", cuTile, "", "write `constant(1.0, shape![M, N])`"},
    {"zeros_like", triton, "", "write `constant(0.0, x.shape())`"},
    {"trans", triton, "", "write `x.transpose()`"},
    {"expand_dims", python, "", "write `x.reshape(shape![M, 1])`"},
    {"sigmoid", triton, "", "write `1.0 / (1.0 + exp(-x))`"},
    {"load", python, "", "write `x.load_like(out)`, or `x.partition(shape![N]).load([i])`"},
    {"store", python, "", "write `out.store(tile)`"},
    {"make_block_ptr", triton, "", "write `x.partition(shape![M, N])`"},
    {"associative_scan", triton, "", "write `scan(x, axis, reverse::Forward, identity, f)`"},
    {"static_range", triton, "", "put `#[unroll]` on a `for` loop"},
    {"range", python, "", "write `0..n`, or `(0..n).step_by(step)`"},
    {"constexpr", triton, "", "make it a const generic: `fn f<const N: i32>`"},
    {"True", python, "true"},
    {"False", python, "false"},
    {"float16", python, "f16"},
    {"bfloat16", python, "bf16"},
    {"float32", python, "f32"},
    {"float64", python, "f64"},
    {"tfloat32", cuTile, "tf32"},
    {"int8", python, "i8"},
    {"int16", python, "i16"},
    {"int32", python, "i32"},
    {"int64", python, "i64"},
    {"uint8", python, "u8"},
    {"uint16", python, "u16"},
    {"uint32", python, "u32"},
    {"uint64", python, "u64"},

    {"broadcast_to", python, "broadcast", "", NameRole::Method},
    {"trans", triton, "transpose", "", NameRole::Method},
    {"to", triton, "", "convert elements with `.cast::<T>()`", NameRole::Method},
    {"astype", cuTile, "", "convert elements with `.cast::<T>()`", NameRole::Method},
};

std::string pathOf(const Module &module) {
  if (module.isLibrary)
    return ("cutile::" + module.name).str();
  return module.module ? pathOf(*module.module) + "::" + module.name.str() : module.name.str();
}

bool isReachable(Program &program, const Decl *decl, const Module *from) {
  for (; decl->module; decl = decl->module)
    if (decl->module->isBlock || !program.isVisible(decl->isPublic, decl->module, from))
      return false;
  return true;
}

} // namespace

bool adviseOnForeignName(Diagnostic &unknown, StringRef name, NameRole role) {
  const ForeignName *row = llvm::find_if(foreignNames, [&](const ForeignName &each) {
    return each.name == name && each.role == role;
  });
  if (row == std::end(foreignNames))
    return false;
  std::string origin = ("`" + name + "` is from " + row->origin + "; here, ").str();
  if (row->replacement.empty())
    unknown.help(origin + row->advice);
  else
    unknown.fix(unknown.span, row->replacement, origin + "it is `" + row->replacement + "`");
  return true;
}

bool offerImport(Program &program, Diagnostic &unknown, StringRef name, Namespace space,
                 Module *from) {
  SmallVector<const Module *> homes;
  for (const std::unique_ptr<Decl> &decl : program.decls)
    if (const auto *module = llvm::dyn_cast<Module>(decl.get()); module && module != program.core)
      if (const Decl *found = module->names[int(space)].lookup(name);
          found && isReachable(program, found, from))
        homes.push_back(module);
  while (from->isBlock)
    from = from->module;
  for (const Module *home : homes) {
    bool isMarker = home->isLibrary && home->name != "tileir";
    std::string path = (isMarker ? home->name.str() : pathOf(*home)) +
                       "::" + (home->isLibrary && !isMarker ? "*" : name.str());
    if (homes.size() > 1 || !from->firstItem) {
      unknown.help("there is `" + path + "`");
    } else if (isMarker) {
      unknown.fix(unknown.span, path, "it is `" + path + "`");
    } else {
      const SourceFile &file = program.sources.fileOf(from->firstItem);
      unknown.fix(from->firstItem,
                  "use " + path + ";" + file.lineEnding() + file.indentation(from->firstItem.begin),
                  "import it: `use " + path + ";`");
    }
  }
  return !homes.empty();
}

} // namespace tilec::sema
