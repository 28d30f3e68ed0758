// Splits a matrix of patterns on the constructors of its first column, after Maranget.
#include "sema/check/exhaustive.h"

#include "sema/constant.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tilec::sema {

namespace {

using Kind = Pattern::Kind;
/// Null matches anything. The first column is the last element.
using Row = SmallVector<const Pattern *>;
using Witness = std::optional<std::vector<std::string>>;

class Search {
public:
  explicit Search(Program &program) : program(program) {}

  Witness uncovered(const std::vector<Row> &matrix, size_t columns) {
    if (matrix.empty())
      return std::vector<std::string>(columns, "_");
    if (llvm::any_of(matrix, [](const Row &row) {
          return llvm::none_of(row, [](const Pattern *p) { return p; });
        }))
      return std::nullopt;
    std::vector<Row> rows;
    for (const Row &row : matrix)
      expand(row, rows);
    auto head = llvm::find_if(rows, [](const Row &row) { return row.back(); });
    if (head == rows.end())
      return split(rows, columns, 0, "_", [](const Pattern &) { return false; });

    const Pattern &sample = *head->back();
    Term type = withoutReferences(sample.type);
    if (sample.kind == Kind::Range)
      return splitRanges(rows, columns, type);
    if (sample.kind == Kind::Fields)
      return split(rows, columns, sample.parts.size(), type->decl ? type->decl->name : "",
                   [](const Pattern &) { return true; });
    for (const Variant *variant : llvm::cast<Adt>(type->decl)->variants)
      if (Witness found =
              split(rows, columns, variant->fields.size(), variant->name,
                    [&](const Pattern &pattern) { return pattern.variant == variant->index; }))
        return found;
    return std::nullopt;
  }

private:
  /// Leaves a constructor or null at the head of each row.
  static void expand(Row row, std::vector<Row> &into) {
    const Pattern *head = row.back();
    if (!head || head->kind == Kind::Fields || head->kind == Kind::Variant ||
        head->kind == Kind::Range)
      return into.push_back(std::move(row));
    row.back() = nullptr;
    if (head->parts.empty())
      into.push_back(row);
    for (const Pattern *part : head->parts) {
      row.back() = part;
      expand(row, into);
    }
  }

  /// Continues with the rows that accept one constructor.
  Witness split(const std::vector<Row> &rows, size_t columns, size_t arity, StringRef name,
                llvm::function_ref<bool(const Pattern &)> accepts) {
    std::vector<Row> kept;
    for (Row row : rows) {
      const Pattern *head = row.pop_back_val();
      if (head && !accepts(*head))
        continue;
      for (size_t i = arity; i-- > 0;)
        row.push_back(head && head->parts[i]->kind != Kind::Wildcard ? head->parts[i] : nullptr);
      kept.push_back(std::move(row));
    }
    Witness found = uncovered(kept, columns - 1 + arity);
    if (found) {
      std::string fields = llvm::join(found->rbegin(), found->rbegin() + arity, ", ");
      found->resize(columns - 1);
      found->push_back(name.str() + (arity ? "(" + fields + ")" : ""));
    }
    return found;
  }

  std::optional<llvm::APSInt> valueOf(const Node &end, Scalar scalar) {
    std::optional<Constant> value;
    if (end.is(Node::Kind::Literal))
      value = Constant::ofLiteral(*end.literal, end.flag, scalar);
    else if (end.is(Node::Kind::Call))
      if (Term known = program.terms.make(TermKind::Call, end.generics, 0, end.function);
          known->is(TermKind::Int))
        value = Constant::ofInteger(scalar, known->value);
    return value ? std::optional(value->integer()) : std::nullopt;
  }

  /// Tries one value from each stretch between the patterns' ends.
  Witness splitRanges(const std::vector<Row> &rows, size_t columns, Term type) {
    if (!type->is(TermKind::Scalar) || isFloat(type->scalar()))
      return split(rows, columns, 0, "_", [](const Pattern &) { return false; });
    Scalar scalar = type->scalar();
    std::set<llvm::APSInt> samples{Constant::smallest(scalar).integer()};
    for (const Row &row : rows)
      for (const Node *end :
           row.back() ? std::array{row.back()->low, row.back()->high} : std::array<Node *, 2>{})
        if (std::optional<llvm::APSInt> value = end ? valueOf(*end, scalar) : std::nullopt)
          samples.insert({*value, ++llvm::APSInt(*value)});
    for (const llvm::APSInt &sample : samples) {
      auto accepts = [&](const Pattern &range) {
        std::optional<llvm::APSInt> low = range.low ? valueOf(*range.low, scalar) : sample;
        std::optional<llvm::APSInt> high = range.high ? valueOf(*range.high, scalar) : sample;
        return low && high && *low <= sample &&
               (sample < *high || (sample == *high && (range.isInclusive || !range.high)));
      };
      if (Witness found =
              split(rows, columns, 0, Constant{scalar, sample.getZExtValue()}.str(), accepts))
        return found;
    }
    return std::nullopt;
  }

  Program &program;
};

} // namespace

std::optional<std::string> findUncovered(Program &program, ArrayRef<Pattern *> patterns) {
  std::vector<Row> matrix;
  for (const Pattern *pattern : patterns)
    matrix.push_back({pattern});
  Witness found = Search(program).uncovered(matrix, 1);
  return found ? std::optional(found->back()) : std::nullopt;
}

} // namespace tilec::sema
