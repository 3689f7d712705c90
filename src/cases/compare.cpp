#include "cases/compare.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <set>

#include "base/text.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::cases {
namespace {

using Kind = Datum::Kind;

constexpr double tolerance = 1e-6;

bool are_close(const Datum& expected, const Datum& found) {
  const std::optional<double> a = parse_double(expected.text);
  const std::optional<double> b = parse_double(found.text);
  return a && b && (*a == *b || std::abs(*a - *b) < tolerance || (std::isnan(*a) && std::isnan(*b)));
}

bool are_equal(const Datum& expected, const Datum& found, bool with_scale) {
  const std::optional<Decimal> a = Decimal::parse(expected.text);
  const std::optional<Decimal> b = Decimal::parse(found.text);
  if (!a || !b) return expected.text == found.text;
  return *a == *b && (!with_scale || a->scale() == b->scale());
}

bool scalars_match(const Datum& expected, const Datum& found, Comparison comparison) {
  // A case may quote a number that a JSON tool would round, or that JSON cannot spell.
  const bool may_be_number = expected.is_number() || expected.is(Kind::text);
  switch (found.kind) {
    case Kind::integer: return expected.is_number() && are_equal(expected, found, /*with_scale=*/false);
    case Kind::real: return may_be_number && are_close(expected, found);
    case Kind::decimal:
      return may_be_number && (comparison.has_exact_decimals ? are_equal(expected, found, /*with_scale=*/true)
                                                             : are_close(expected, found));
    case Kind::bytes: return expected.is(Kind::text) && expected.text == found.text;
    default: return !found.is_nested() && expected.kind == found.kind && expected.text == found.text;
  }
}

std::string path_to(std::string path, std::string_view step) {
  json::append_pointer_step(path, step);
  return path;
}

void compare_objects(const Datum& expected, const Datum& found, const std::string& path,
                     Comparison comparison, std::vector<std::string>& differences) {
  const Comparison within{.has_exact_decimals = comparison.has_exact_decimals};
  // ksqlDB's tool lets one null member stand for another, whatever their names, and its cases rely on that.
  const bool nulls_pair_up = expected.items.size() == found.items.size() || comparison.allows_more_members;
  std::set<const Datum*> matched;
  for (const Datum& member : expected.items) {
    const Datum* other = found.find(member.name);
    if (other == nullptr) other = found.find(to_upper(member.name));
    if (other != nullptr) {
      matched.insert(other);
      compare(member, *other, path_to(path, member.name), within, differences);
    } else if (!nulls_pair_up || !member.is(Kind::null)) {
      differences.push_back(
          fmt::format("{}: expected {}, found no such field", path_to(path, member.name), member.shown()));
    }
  }
  if (comparison.allows_more_members) return;
  for (const Datum& member : found.items) {
    if (matched.contains(&member) || (nulls_pair_up && member.is(Kind::null))) continue;
    differences.push_back(
        fmt::format("{}: expected no such field, found {}", path_to(path, member.name), member.shown()));
  }
}

}  // namespace

void compare(const Datum& expected, const Datum& found, const std::string& path, Comparison comparison,
             std::vector<std::string>& differences) {
  if (expected.is(Kind::object) && found.is(Kind::object)) {
    compare_objects(expected, found, path, comparison, differences);
  } else if (expected.is(Kind::list) && found.is(Kind::list) && expected.items.size() == found.items.size()) {
    comparison.allows_more_members = false;
    for (std::size_t i = 0; i < found.items.size(); ++i) {
      compare(expected.items[i], found.items[i], path_to(path, std::to_string(i)), comparison, differences);
    }
  } else if (!scalars_match(expected, found, comparison)) {
    differences.push_back(fmt::format("{}: expected {}, found {}", path, expected.shown(), found.shown()));
  }
}

}  // namespace weir::cases
