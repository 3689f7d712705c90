#include "formats/common/reading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <compare>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"

namespace weir::formats {
namespace {

std::strong_ordering compare_keys(Value a, Value b, TypeKind kind) {
  switch (kind) {
    case TypeKind::string:
    case TypeKind::bytes: return a.as_text() <=> b.as_text();
    case TypeKind::decimal: return a.as_decimal() <=> b.as_decimal();
    case TypeKind::double_precision: return std::strong_order(a.as_double(), b.as_double());
    default: return a.as_integer() <=> b.as_integer();
  }
}

}  // namespace

bool FaultTrail::fail(FaultStage stage, std::string message) {
  fault_ = {.stage = stage, .message = std::move(message)};
  return false;
}

bool FaultTrail::fail_within(std::string_view step) {
  std::string path;
  json::append_pointer_step(path, step);
  fault_.path.insert(0, path);
  return false;
}

Fault FaultTrail::take_fault() {
  constexpr std::size_t shown_characters = 200;
  if (!fault_.path.empty()) fault_.message.insert(0, printable(fault_.path, shown_characters) + ": ");
  return std::exchange(fault_, {});
}

bool Reading::fail_too_many() {
  return fail(FaultStage::decode, fmt::format("the record has more elements and fields than the limit of {}",
                                              with_commas(limits::record_values)));
}

std::span<Value> without_repeated_keys(std::span<Value> items, const Type& key, Arena& arena) {
  if (items.size() <= 2) return items;
  // Sorting keeps a huge map from being quadratic.
  const auto compare = [&](std::size_t a, std::size_t b) {
    return compare_keys(items[2 * a], items[2 * b], key.kind());
  };
  const std::span<std::size_t> order = arena.array<std::size_t>(items.size() / 2);
  std::ranges::iota(order, 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    const std::strong_ordering keys = compare(a, b);
    return keys == 0 ? a < b : keys < 0;
  });
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (compare(order[i - 1], order[i]) == 0) items[2 * order[i - 1]] = Value();
  }

  std::size_t kept = 0;
  for (std::size_t i = 0; i < items.size(); i += 2) {
    if (items[i].is_null()) continue;
    items[kept++] = items[i];
    items[kept++] = items[i + 1];
  }
  return items.first(kept);
}

}  // namespace weir::formats
