#include "functions/total_order.hpp"

#include <algorithm>
#include <cmath>

namespace weir::functions {
namespace {

std::weak_ordering compare_doubles(double left, double right) {
  if (std::isnan(left) || std::isnan(right)) return std::isnan(left) <=> std::isnan(right);
  return std::strong_order(left, right);
}

/// 0, `stride`, twice that, and so on.
std::span<std::size_t> positions(std::size_t count, std::size_t stride, Arena& arena) {
  const std::span<std::size_t> places = arena.array<std::size_t>(count);
  for (std::size_t i = 0; i < count; ++i) places[i] = i * stride;
  return places;
}

}  // namespace

TotalOrder::TotalOrder(const Type& type) : kind_(type.kind()), has_map_(type.is(TypeKind::map)) {
  if (!type.is_nested()) scalar_ = expr::Comparer::between(type, type);
  parts_.reserve(type.fields().size());
  for (const Field& part : type.fields()) {
    if (parts_.emplace_back(part.type).has_map_) has_map_ = true;
  }
}

std::weak_ordering TotalOrder::operator()(Value left, Value right, Arena& arena) const {
  if (left.is_null() || right.is_null()) return left.is_null() <=> right.is_null();
  if (kind_ == TypeKind::double_precision) return compare_doubles(left.as_double(), right.as_double());
  if (scalar_) {
    const std::partial_ordering order = (*scalar_)(left, right, arena);
    return std::is_gt(order) <=> std::is_lt(order);
  }
  const std::span<const Value> mine = left.as_items();
  const std::span<const Value> theirs = right.as_items();
  if (mine.size() != theirs.size()) return mine.size() <=> theirs.size();
  for (std::size_t i = 0; i < mine.size(); ++i) {
    const std::weak_ordering order = parts_[i % parts_.size()](mine[i], theirs[i], arena);
    if (std::is_neq(order)) return order;
  }
  return std::weak_ordering::equivalent;
}

Value TotalOrder::with_sorted_maps(Value value, Arena& arena) const {
  if (value.is_null()) return value;
  const std::span<const Value> given = value.as_items();
  const std::span<Value> items = arena.array<Value>(given.size());
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i] = parts_[i % parts_.size()].canonical(given[i], arena);
  if (kind_ != TypeKind::map) return Value::of_items(items);

  const std::span<std::size_t> keys = positions(items.size() / 2, 2, arena);
  std::ranges::sort(
      keys, [&](std::size_t a, std::size_t b) { return std::is_lt(parts_[0](items[a], items[b], arena)); });
  const std::span<Value> sorted = arena.array<Value>(items.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) sorted[i] = items[keys[i / 2] + i % 2];
  return Value::of_items(sorted);
}

Value TotalOrder::find(Extreme extreme, std::span<const Value> values, Arena& arena) const {
  const auto better = extreme == Extreme::least ? std::weak_ordering::less : std::weak_ordering::greater;
  Value best;
  for (const Value value : values) {
    if (!value.is_null() && (best.is_null() || (*this)(value, best, arena) == better)) best = value;
  }
  return best;
}

std::span<const std::size_t> TotalOrder::first_equals(std::span<const Value> values, Arena& arena) const {
  if (has_map_) {
    const std::span<Value> copies = arena.array<Value>(values.size());
    std::ranges::transform(values, copies.begin(), [&](Value value) { return canonical(value, arena); });
    values = copies;
  }
  const std::span<std::size_t> sorted = positions(values.size(), 1, arena);
  std::ranges::sort(sorted, [&](std::size_t a, std::size_t b) {
    const std::weak_ordering order = (*this)(values[a], values[b], arena);
    return std::is_eq(order) ? a < b : std::is_lt(order);
  });
  const std::span<std::size_t> firsts = arena.array<std::size_t>(values.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    const bool repeats = i > 0 && std::is_eq((*this)(values[sorted[i - 1]], values[sorted[i]], arena));
    firsts[sorted[i]] = repeats ? firsts[sorted[i - 1]] : sorted[i];
  }
  return firsts;
}

}  // namespace weir::functions
