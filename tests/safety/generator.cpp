// A grammar. In a rule, `$` and a letter stand for:
//   t  a small integer      i  any integer      c  a condition      k  a constant from 1 to 4
//   x  an index of `a`      r  a row of `b`     y  a column of `b`  l  a tile
//   s  statements           v  the rule's new variable, which `$+` brings into scope
#include "tests/safety/generator.h"

#include <vector>

namespace tilec::test {
namespace {

using Rules = std::vector<std::string>;

const Rules smallLeaves = {"0",
                           "1",
                           "2",
                           "$k",
                           "m",
                           "n",
                           "program_id(0)",
                           "program_id(1)",
                           "num_programs(0)",
                           "count",
                           "rows",
                           "columns",
                           "b.shape()[1]"};
const Rules smallIntegers = {"($t + $t)",   "($t + $k)",
                             "($t - $k)",   "($t - $t)",
                             "($t * $k)",   "($t / $k)",
                             "($t % $k)",   "($t >> 1)",
                             "($t & $k)",   "min($t, $t)",
                             "max($t, $t)", "ceil_div($t, $k)",
                             "($t ^ $k)",   "(if $c { $t } else { $t })",
                             "($c as i32)", "($t | $t)"};
const Rules integers = {"$t",
                        "$t",
                        "wild",
                        "total",
                        "($i + $i)",
                        "($i - $t)",
                        "($t * $t)",
                        "($t * $t + $t)",
                        "($i / $t)",
                        "($i % $t)",
                        "($t / max($t, 1))",
                        "($t % max($t, 1))",
                        "($i & $t)",
                        "($i ^ $t)",
                        "($t << ($t & 3))",
                        "($i >> ($t & 3))",
                        "($i * 1073741824)",
                        "($i + 2147483647)",
                        "(($i as u32 / $k) as i32)",
                        "(($i as u32 % $t as u32) as i32)",
                        "(($i as i64 * 3) as i32)",
                        "($i as u8 as i32)",
                        "($i as i8 as i32)",
                        "min($i, $t)",
                        "max($i, $t)",
                        "first($l)",
                        "(if $c { $i } else { $i })"};
const Rules conditions = {"($t < $t)",  "($t <= $t)", "($t >= $t)",
                          "($t > $k)",  "($t == $t)", "($t != $t)",
                          "($i < $t)",  "($i >= 0)",  "(($i as u32) < $t as u32)",
                          "($c && $c)", "($c || $c)", "($c & $c)",
                          "(!$c)"};
const Rules tiles = {"av.load([$x])", "av.load([$x])", "bv.load([$r, $y]).reshape(shape![4])",
                     "turned.load([$y, $r]).reshape(shape![4])"};
const Rules statements = {
    "sum = sum * 3 + $l;",
    "sum = sum * 3 + $l;",
    "total = total * 3 + $i;",
    "sum = sum + select((iota(shape![4]) + $t * 4) < $t * $k, $l, none);",
    "sum = sum + b.load_tile(shape![2, 2], [$t & 1, 0]).transpose().reshape(shape![4]);",
    "piece.store(sum.reshape(shape![1, 4]), [0, $t & 1]);",
    "sum = sum + piece.load([0, $t % 2]).reshape(shape![4]);",
    "if $c { return; }"};
const Rules jumps = {"if $c { break; }", "if $c { continue; }"};
const Rules blocks = {
    "if $c { $s }", "if $c { $s } else { $s }", "{ let $v = $t; $+$s }",
    "{ let $v = $i; if $v >= 0 && $v < $t { sum = sum + av.load([$v]); } $s }",
    "{ let $v = $i; if $v < 0 || $v >= count { return; } sum = sum + av.load([$v]); $s }"};
const Rules loops = {
    "for $v in 0..$t { $+$s }",
    "for $v in 0..count { $+$s }",
    "for $v in $t..$t { $+$s }",
    "for $v in $t..=$t { $+$s }",
    "for $v in ($t..$t).rev() { $+$s }",
    "for $v in ($t..$t).step_by($k) { $+$s }",
    "for $v in (0..$t).step_by($t as usize) { $+$s }",
    "for $v in 0..rows * columns { sum = sum + cell($v / $t, $v % columns); }",
    "for $v in $t..$t { sum = sum * 3 + select((lane + $v * $k) <= $i, $+$l, none); $s }",
    "for $v in 0..$t { if $v + $i >= $i { $+$s } $s }",
    "{ let mut $v = $t; for _ in 0..$t { $v += $k; $+$s } }",
    "{ let mut $v = $t; let end = $t; while $v < end { $v += $k; $+$s } }",
    "{ let mut $v = $t; while $v > 0 { $v -= $k; $+$s } }"};

class Generator {
public:
  explicit Generator(Random &random) : random(random) {}

  std::string expand(const std::string &rule, int depth) {
    const std::string variable = "v" + std::to_string(nextVariable++);
    const size_t outerVariables = variables.size();
    std::string text;
    for (size_t at = 0; at < rule.size(); ++at) {
      const char symbol = rule[at] == '$' ? rule[++at] : '\0';
      if (symbol == '+')
        variables.push_back(variable);
      else
        text += !symbol         ? std::string(1, rule[at])
                : symbol == 'v' ? variable
                                : choose(symbol, depth);
    }
    variables.resize(outerVariables);
    return text;
  }

  std::string generateStatements() {
    std::string text;
    ++nesting;
    for (int left = random.between(1, 2); left > 0; --left) {
      const bool isNested = random.chance(nesting == 1 ? 75 : nesting == 2 ? 40 : 0);
      const bool isLoop = isNested && random.chance(65);
      const Rules &simple = loopDepth > 0 && random.chance(15) ? jumps : statements;
      loopDepth += isLoop ? 1 : 0;
      text += "\n" + expand(random.pick(isLoop ? loops : isNested ? blocks : simple), 2);
      loopDepth -= isLoop ? 1 : 0;
    }
    --nesting;
    return text + "\n";
  }

private:
  std::string choose(char symbol, int depth) {
    switch (symbol) {
    case 'k':
      return std::to_string(random.between(1, 4));
    case 't':
      if (depth > 0 && random.chance(35))
        return expand(random.pick(smallIntegers), depth - 1);
      return !variables.empty() && random.chance(55) ? random.pick(variables)
                                                     : expand(random.pick(smallLeaves), 0);
    case 'i':
      return depth > 0 ? expand(random.pick(integers), depth - 1) : choose('t', 0);
    case 'c':
      return expand(depth > 0 ? random.pick(conditions) : conditions.front(), depth - 1);
    case 'l':
      return expand(random.pick(tiles), depth);
    case 's':
      return generateStatements();
    default:
      return chooseIndex(symbol == 'x' ? "count" : symbol == 'r' ? "rows" : "columns", depth);
    }
  }

  std::string chooseIndex(const std::string &count, int depth) {
    const Rules indices = {"$t",
                           "$t",
                           "$t",
                           "$t",
                           "$i",
                           "$i",
                           "$t % " + count,
                           "min(max($i, 0), " + count + " - 1)",
                           count + " - 1 - $t"};
    return expand(random.pick(indices), depth);
  }

  Random &random;
  std::vector<std::string> variables;
  int nextVariable = 0, nesting = 0, loopDepth = 0;
};

} // namespace

std::string generateKernel(Random &random) {
  const Rules preconditions = {"",
                               "",
                               "",
                               "dim(b, 0) == dim(out, 0),",
                               "dim(a, 0) % 4 == 0,",
                               "dim(b, 1) <= dim(a, 0),",
                               "m >= 0,"};
  const std::string head = "#[entry(preconditions = (" + random.pick(preconditions) + "))]";
  return head + R"(
fn kernel(out: &mut Tensor<i32, { [1, 8] }>, a: &Tensor<i32, { [-1] }>, b: &Tensor<i32, { [-1, -1] }>,
          m: i32, n: i32, wild: i32) {
let (av, bv) = (a.partition(shape![4]), b.partition(shape![1, 4]));
let turned = b.partition_permuted(shape![4, 1], const_array![1, 0]);
let (count, rows, columns) = (num_tiles(&av, 0), num_tiles(&bv, 0), num_tiles(&bv, 1));
let mut piece = out.partition_mut(shape![1, 4]);
let none = constant(0, shape![4]);
let lane: Tile<i32, { [4] }> = iota(shape![4]);
let cell = |row: i32, column: i32| bv.load([row, column]).reshape(shape![4]);
let (mut sum, mut total) = (none + 1, 0);)" +
         Generator(random).generateStatements() + R"(
piece.store((sum + total).reshape(shape![1, 4]), [0, 0]);
}

fn first(tile: Tile<i32, { [4] }>) -> i32 {
    let head: Tile<i32, { [1] }> = extract(tile, [0]);
    tile_to_scalar(head.reshape(shape![]))
}
)";
}

} // namespace tilec::test
