// Runs attention.tile on the CPU through its generated header, and compares it with a plain loop.
#include "attention.tile.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr size_t positions = 300, heads = 2, channels = 128;

using Values = std::vector<tilec::bf16>;

size_t rowAt(size_t position, size_t head) { return (position * heads + head) * channels; }

/// What the query at `position` should get from itself and those before it.
std::vector<double> attend(const Values &q, const Values &k, const Values &v, size_t position,
                           size_t head, double scale) {
  std::vector<double> row(channels);
  double total = 0;
  for (size_t key = 0; key <= position; ++key) {
    double score = 0;
    for (size_t c = 0; c < channels; ++c)
      score += double(q[rowAt(position, head) + c]) * k[rowAt(key, head) + c];
    const double weight = std::exp(score * scale);
    total += weight;
    for (size_t c = 0; c < channels; ++c)
      row[c] += weight * v[rowAt(key, head) + c];
  }
  for (double &value : row)
    value /= total;
  return row;
}

} // namespace

int main() {
  std::mt19937 engine; // NOLINT(bugprone-random-generator-seed): the same numbers on each run
  std::normal_distribution<float> normal;
  Values q(positions * heads * channels), k(q.size()), v(q.size()), out(q.size());
  for (Values *values : {&q, &k, &v})
    std::generate(values->begin(), values->end(), [&] { return normal(engine); });

  auto view = [](Values &values) {
    return tilec::Tensor(values.data(), {positions, heads, channels});
  };
  const float scale = 1 / std::sqrt(float(channels));
  const tilec::Status status = attention::attention<tilec::bf16, 128, 128, 128>(
      tilec::cpu, view(out), view(q), view(k), view(v), scale);
  if (!status) {
    std::fprintf(stderr, "%s\n", status.message());
    return 1;
  }

  double worst = 0;
  for (size_t position = 0; position < positions; ++position) {
    for (size_t head = 0; head < heads; ++head) {
      const std::vector<double> expected = attend(q, k, v, position, head, scale);
      for (size_t c = 0; c < channels; ++c) {
        const double error = std::abs(out[rowAt(position, head) + c] - expected[c]);
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
      }
    }
  }
  // The weights and the result are each rounded to bf16, and a value is rarely above 4.
  constexpr double allowed = 2 * 4 * 0x1p-8;
  std::printf(
      "attention on the CPU, %zu positions by %zu heads by %zu channels of bf16\n"
      "largest error against a plain loop in double precision: %.4f (rounding allows %.4f)\n",
      positions, heads, channels, worst, allowed);
  return worst <= allowed ? 0 : 1;
}
