#include "expr/comparer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "types/decimal.hpp"
#include "types/temporal.hpp"

namespace weir::expr {
namespace {

using Order = std::partial_ordering;
using Scalar = Order (*)(Value, Value);

constexpr std::size_t npos = std::string_view::npos;

Order integers(Value a, Value b) { return a.as_integer() <=> b.as_integer(); }
Order doubles(Value a, Value b) { return a.as_double() <=> b.as_double(); }
Order decimals(Value a, Value b) { return a.as_decimal() <=> b.as_decimal(); }
Order integer_and_double(Value a, Value b) { return static_cast<double>(a.as_integer()) <=> b.as_double(); }
Order integer_and_decimal(Value a, Value b) { return Decimal(a.as_integer()) <=> b.as_decimal(); }
Order double_and_decimal(Value a, Value b) { return a.as_double() <=> b.as_decimal().to_double(); }

Order date_and_timestamp(Value a, Value b) {
  const Order days = a.as_integer() <=> temporal::day_of(b.as_integer());
  return std::is_eq(days) ? 0 <=> temporal::time_of(b.as_integer()) : days;
}

/// Java orders strings by UTF-16 units, so U+E000 to U+FFFF come after all higher characters.
int utf16_rank(char c) {
  const int byte = static_cast<unsigned char>(c);
  return byte == 0xEE || byte == 0xEF ? byte + 0x10 : byte;
}

/// Java's bytes are signed.
int signed_rank(char c) { return (static_cast<unsigned char>(c) ^ 0x80) - 0x80; }

template <int (*rank)(char)>
Order texts(Value a, Value b) {
  const std::string_view left = a.as_text();
  const std::string_view right = b.as_text();
  const auto [mine, theirs] = std::ranges::mismatch(left, right);
  if (mine == left.end() || theirs == right.end()) return left.size() <=> right.size();
  return rank(*mine) <=> rank(*theirs);
}

template <Scalar compare>
Order swapped(Value a, Value b) {
  return 0 <=> compare(b, a);
}

struct Rule {
  TypeKind left;
  TypeKind right;
  Scalar compare;
};

constexpr auto rules = std::to_array<Rule>({
    {TypeKind::boolean, TypeKind::boolean, integers},
    {TypeKind::bigint, TypeKind::bigint, integers},
    {TypeKind::bigint, TypeKind::double_precision, integer_and_double},
    {TypeKind::bigint, TypeKind::decimal, integer_and_decimal},
    {TypeKind::double_precision, TypeKind::bigint, swapped<integer_and_double>},
    {TypeKind::double_precision, TypeKind::double_precision, doubles},
    {TypeKind::double_precision, TypeKind::decimal, double_and_decimal},
    {TypeKind::decimal, TypeKind::bigint, swapped<integer_and_decimal>},
    {TypeKind::decimal, TypeKind::double_precision, swapped<double_and_decimal>},
    {TypeKind::decimal, TypeKind::decimal, decimals},
    {TypeKind::string, TypeKind::string, texts<utf16_rank>},
    {TypeKind::bytes, TypeKind::bytes, texts<signed_rank>},
    {TypeKind::date, TypeKind::date, integers},
    {TypeKind::date, TypeKind::timestamp, date_and_timestamp},
    {TypeKind::time, TypeKind::time, integers},
    {TypeKind::timestamp, TypeKind::date, swapped<date_and_timestamp>},
    {TypeKind::timestamp, TypeKind::timestamp, integers},
});

Scalar scalar_rule(const Type& left, const Type& right) {
  const auto held = [](const Type& type) {
    return type.is(TypeKind::integer) ? TypeKind::bigint : type.kind();
  };
  for (const Rule& rule : rules) {
    if (rule.left == held(left) && rule.right == held(right)) return rule.compare;
  }
  return nullptr;
}

bool is_nan(Value value, const Type& type) {
  return type.is(TypeKind::double_precision) && std::isnan(value.as_double());
}

}  // namespace

std::optional<Comparer> Comparer::between(const Type& left, const Type& right) {
  Comparer comparer;
  comparer.left_ = left;
  comparer.right_ = right;
  comparer.scalar_ = scalar_rule(left, right);
  if (comparer.scalar_ != nullptr) return comparer;
  if (!left.is_nested() || left.kind() != right.kind()) return std::nullopt;

  if (left.is(TypeKind::map) && (left.key().is_nested() || !comparer.add_part(left.key(), right.key()))) {
    return std::nullopt;
  }
  const bool fits = left.is(TypeKind::structure) ? comparer.add_fields(left, right)
                                                 : comparer.add_part(left.element(), right.element());
  if (!fits) return std::nullopt;
  return comparer;
}

bool Comparer::add_part(const Type& left, const Type& right, std::size_t left_index,
                        std::size_t right_index) {
  std::optional<Comparer> part = between(left, right);
  if (part) parts_.push_back({std::move(*part), left_index, right_index});
  return part.has_value();
}

bool Comparer::add_fields(const Type& left, const Type& right) {
  std::map<std::string_view, std::size_t> unmatched;
  for (std::size_t i = 0; i < right.fields().size(); ++i) unmatched.emplace(right.fields()[i].name, i);
  for (std::size_t i = 0; i < left.fields().size(); ++i) {
    const auto match = unmatched.extract(left.fields()[i].name);
    if (match.empty()) {
      parts_.push_back({{}, i, npos});
    } else if (!add_part(left.fields()[i].type, right.fields()[match.mapped()].type, i, match.mapped())) {
      return false;
    }
  }
  for (const auto& [name, index] : unmatched) parts_.push_back({{}, npos, index});
  return true;
}

bool Comparer::same(Value left, Value right, Arena& arena) const {
  if (left.is_null() || right.is_null()) return left.is_null() && right.is_null();
  switch (left_.kind()) {
    case TypeKind::array: return same_arrays(left.as_items(), right.as_items(), arena);
    case TypeKind::map: return same_maps(left.as_items(), right.as_items(), arena);
    case TypeKind::structure: return same_structs(left.as_items(), right.as_items(), arena);
    default: return std::is_eq(scalar_(left, right)) || (is_nan(left, left_) && is_nan(right, right_));
  }
}

bool Comparer::same_arrays(std::span<const Value> left, std::span<const Value> right, Arena& arena) const {
  return std::ranges::equal(left, right,
                            [&](Value a, Value b) { return parts_[0].comparer.same(a, b, arena); });
}

bool Comparer::same_maps(std::span<const Value> left, std::span<const Value> right, Arena& arena) const {
  if (left.size() != right.size()) return false;
  const auto same_entry = [&](std::size_t a, std::size_t b) {
    return parts_[0].comparer.same(left[a], right[b], arena) &&
           parts_[1].comparer.same(left[a + 1], right[b + 1], arena);
  };
  return std::ranges::equal(sorted_keys(left, left_.key(), arena), sorted_keys(right, right_.key(), arena),
                            same_entry);
}

bool Comparer::same_structs(std::span<const Value> left, std::span<const Value> right, Arena& arena) const {
  const auto field = [](std::span<const Value> items, std::size_t index) {
    return index == npos ? Value() : items[index];
  };
  return std::ranges::all_of(parts_, [&](const Part& part) {
    return part.comparer.same(field(left, part.left_index), field(right, part.right_index), arena);
  });
}

std::span<std::size_t> sorted_keys(std::span<const Value> items, const Type& key, Arena& arena) {
  const std::span<std::size_t> places = arena.array<std::size_t>(items.size() / 2);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = 2 * i;
  const Scalar compare = scalar_rule(key, key);
  // Keys that have no order go last.
  const auto rank = [&](std::size_t place) {
    return items[place].is_null() ? 2 : (is_nan(items[place], key) ? 1 : 0);
  };
  std::ranges::sort(places, [&](std::size_t a, std::size_t b) {
    const Order order = rank(a) + rank(b) == 0 ? compare(items[a], items[b]) : rank(a) <=> rank(b);
    return std::is_eq(order) ? a < b : std::is_lt(order);
  });
  return places;
}

std::span<const Value> distinct_entries(std::span<const Value> items, const Type& key, Arena& arena) {
  const Comparer keys = *Comparer::between(key, key);
  const std::span<std::size_t> places = sorted_keys(items, key, arena);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const bool repeated = i + 1 < places.size() && keys.same(items[places[i]], items[places[i + 1]], arena);
    if (!repeated) places[kept++] = places[i];
  }
  if (kept == places.size()) return items;
  std::ranges::sort(places.first(kept));
  const std::span<Value> distinct = arena.array<Value>(2 * kept);
  for (std::size_t i = 0; i < distinct.size(); ++i) distinct[i] = items[places[i / 2] + i % 2];
  return distinct;
}

}  // namespace weir::expr
