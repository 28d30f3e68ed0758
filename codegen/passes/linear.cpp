// Fourier-Motzkin elimination, rounding each row to the integers as it goes. The systems are small
// and sparse.
#include "codegen/passes/linear.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

namespace tilec::passes {

Linear Linear::variable(unsigned index) {
  Linear result;
  result.terms.push_back({index, Integer(1)});
  return result;
}

Integer Linear::getFactor(unsigned variable) const {
  for (const Term &term : terms)
    if (term.variable == variable)
      return term.factor;
  return Integer(0);
}

Linear operator+(const Linear &a, const Linear &b) {
  Linear sum = a;
  sum.constant += b.constant;
  for (const Linear::Term &term : b.terms) {
    auto *place = std::ranges::lower_bound(sum.terms, term.variable, {}, &Linear::Term::variable);
    if (place == sum.terms.end() || place->variable != term.variable)
      sum.terms.insert(place, term);
    else if (place->factor == -term.factor)
      sum.terms.erase(place);
    else
      place->factor += term.factor;
  }
  return sum;
}

Linear operator*(Linear a, const Integer &factor) {
  if (factor == 0)
    return 0;
  a.constant *= factor;
  for (Linear::Term &term : a.terms)
    term.factor *= factor;
  return a;
}

/// Adds a row, keeping the tighter of two that are parallel. Returns false if it can't hold.
static bool addRow(std::vector<Linear> &rows, Linear row) {
  if (row.isConstant())
    return row.constant >= 0;
  Integer divisor = abs(row.terms.front().factor);
  for (const Linear::Term &term : row.terms)
    divisor = gcd(divisor, abs(term.factor));
  if (divisor != 1) {
    for (Linear::Term &term : row.terms)
      term.factor /= divisor;
    row.constant = floorDiv(row.constant, divisor);
  }
  auto parallel =
      llvm::find_if(rows, [&](const Linear &other) { return other.terms == row.terms; });
  if (parallel == rows.end())
    rows.push_back(std::move(row));
  else
    parallel->constant = std::min(parallel->constant, row.constant);
  return true;
}

/// Prefers a variable whose elimination loses no integer facts, then the one that adds fewest rows.
static unsigned chooseVariable(llvm::ArrayRef<Linear> rows) {
  struct Uses {
    std::array<int, 2> count{};
    std::array<bool, 2> isScaled{};
  };
  llvm::SmallMapVector<unsigned, Uses, 16> variables;
  for (const Linear &row : rows)
    for (const Linear::Term &term : row.terms) {
      Uses &uses = variables[term.variable];
      ++uses.count[term.factor > 0];
      uses.isScaled[term.factor > 0] |= abs(term.factor) != 1;
    }
  auto cost = [](const auto &entry) {
    const Uses &uses = entry.second;
    return std::pair(uses.isScaled[0] && uses.isScaled[1],
                     uses.count[0] * uses.count[1] - uses.count[0] - uses.count[1]);
  };
  return std::ranges::min_element(variables, {}, cost)->first;
}

bool isContradictory(std::vector<Linear> given) {
  constexpr size_t rowLimit = 200;
  std::vector<Linear> rows, lower, upper;
  for (Linear &row : given)
    if (!addRow(rows, std::move(row)))
      return true;
  while (!rows.empty()) {
    unsigned variable = chooseVariable(rows);
    lower.clear();
    upper.clear();
    llvm::erase_if(rows, [&](const Linear &row) {
      Integer factor = row.getFactor(variable);
      if (factor != 0)
        (factor > 0 ? lower : upper).push_back(row);
      return factor != 0;
    });
    if (rows.size() + lower.size() * upper.size() > rowLimit)
      return false;
    for (const Linear &below : lower)
      for (const Linear &above : upper)
        if (!addRow(rows, below * -above.getFactor(variable) + above * below.getFactor(variable)))
          return true;
  }
  return false;
}

} // namespace tilec::passes
