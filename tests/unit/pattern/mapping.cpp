#include "pattern/mapping.hpp"

#include <numeric>

namespace weir::pattern_test {
namespace {

std::string classifier_json(Number letter) {
  return letter ? std::string{'"', static_cast<char>(*letter), '"'} : "null";
}

}  // namespace

bool Mapping::is_of(char name, std::size_t row) const {
  budget->spend(1);
  const char variable = labels[row - start].variable;
  return variable != 0 &&
         (name == 0 || name == variable || (name == subset_name && test->subset.contains(variable)));
}

std::vector<std::size_t> Mapping::rows_of(char name, std::size_t limit) const {
  std::vector<std::size_t> found;
  for (std::size_t row = start; row < limit; ++row) {
    if (is_of(name, row)) found.push_back(row);
  }
  return found;
}

Number Mapping::cell(Term::Column column, std::size_t row) const {
  if (column == Term::Column::id) return rows[row].id;
  if (column == Term::Column::x) return rows[row].x;
  if (column == Term::Column::y) return rows[row].y;
  if (row < start || row >= end() || labels[row - start].variable == 0) return {};
  return labels[row - start].variable;
}

Number Mapping::navigate(const Term& term, std::size_t limit) const {
  int to_pass = term.skip;
  for (std::size_t i = 0; start + i < limit; ++i) {
    const std::size_t from = term.kind == Term::Kind::first ? start + i : limit - 1 - i;
    if (!is_of(term.of, from) || to_pass-- > 0) continue;
    const std::int64_t to = static_cast<std::int64_t>(from) + term.shift;
    if (to < 0 || to >= std::ssize(rows)) return {};
    if (test->within && rows[to].time - rows[from].time >= *test->within) return {};
    return cell(term.column, to);
  }
  return {};
}

Number Mapping::value(const Term& term, std::size_t limit) const {
  using enum Term::Kind;
  if (term.kind == Term::Kind::match_number) return this->match_number;
  if (term.kind == first || term.kind == last) return navigate(term, limit);
  const std::vector<std::size_t> found = rows_of(term.of, limit);
  if (term.kind == Term::Kind::rows) return std::ssize(found);
  std::vector<std::int64_t> values;
  for (const std::size_t row : found) {
    if (const Number number = cell(term.column, row)) values.push_back(*number);
  }
  if (term.kind == count) return std::ssize(values);
  if (values.empty()) return {};
  return term.kind == sum ? std::reduce(values.begin(), values.end()) : std::ranges::max(values);
}

std::optional<bool> Mapping::holds(const Condition& condition) const {
  using enum Condition::Kind;
  if (condition.kind == negation) return holds(condition.parts[0]).transform(std::logical_not());
  if (condition.kind == both || condition.kind == either) {
    const bool decisive = condition.kind == either;
    const std::optional<bool> one = holds(condition.parts[0]);
    const std::optional<bool> other = holds(condition.parts[1]);
    if (one == decisive || other == decisive) return decisive;
    return one.has_value() && other.has_value() ? std::optional(!decisive) : std::nullopt;
  }
  const Number left = value(condition.left, end());
  if (condition.kind == is_null) return !left;
  const Number base = condition.right ? value(*condition.right, end()) : 0;
  if (!left || !base) return {};
  const std::int64_t right = *base + condition.constant;
  if (condition.kind == equal) return *left == right;
  if (condition.kind == unequal) return *left != right;
  return condition.kind == less ? *left < right : *left >= right;
}

std::string Mapping::measure(const Term& term, std::size_t limit) const {
  if (term.is_final) limit = end();
  if (term.kind == Term::Kind::timed_out) return match_number ? "false" : "true";
  const auto json = term.column == Term::Column::classifier ? classifier_json : json_of;
  if (term.kind != Term::Kind::list) return json(value(term, limit));
  std::string list;
  for (const std::size_t row : rows_of(term.of, limit))
    list.append(list.empty() ? "" : ",").append(json(cell(term.column, row)));
  return "[" + list + "]";
}

}  // namespace weir::pattern_test
