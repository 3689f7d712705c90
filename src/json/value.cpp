#include "json/value.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.hpp"

namespace weir::json {
namespace {

/// For a number beyond a double's range: whether it is too large, as against too small.
bool is_huge(std::string_view number) {
  const std::string_view digits = number.substr(0, number.find_first_of("eE"));
  const auto point = static_cast<std::int64_t>(std::min(digits.find('.'), digits.size()));
  const std::int64_t magnitude = point - static_cast<std::int64_t>(digits.find_first_of("123456789"));
  if (digits.size() == number.size()) return magnitude > 0;

  std::string_view power = number.substr(digits.size() + 1);
  if (power.starts_with('+')) power.remove_prefix(1);
  std::int32_t exponent = 0;
  if (std::from_chars(power.begin(), power.end(), exponent).ec != std::errc()) return !power.starts_with('-');
  return magnitude + exponent > 0;
}

}  // namespace

std::optional<std::int64_t> Value::long_to_int64() const {
  std::int64_t number = 0;
  const std::string_view digits = text();
  if (std::from_chars(digits.begin(), digits.end(), number).ec != std::errc()) return std::nullopt;
  return number;
}

double Value::to_double() const {
  double number = 0;
  const std::string_view digits = text();
  if (std::from_chars(digits.begin(), digits.end(), number).ec == std::errc()) return number;
  number = is_huge(digits) ? std::numeric_limits<double>::infinity() : 0.0;
  return digits.starts_with('-') ? -number : number;
}

Value Value::without(std::span<const std::string> names, Arena& arena) const {
  const std::span<Node> nodes = arena.array<Node>(node_->extent);
  Node& object = nodes.front() = *node_;
  object.size = 0;
  object.text = nullptr;  // it no longer has its shape
  Node* end = &object + 1;
  for (const Member member : members()) {
    const auto is_its_name = [&](const std::string& name) { return equals_ignoring_case(name, member.name); };
    if (std::ranges::any_of(names, is_its_name)) continue;
    end = std::copy_n(member.key().node(), 1 + member.value.node()->extent, end);
    ++object.size;
  }
  object.extent = static_cast<std::uint32_t>(end - &object) & Node::max_extent;
  return Value(&object);
}

std::optional<Value> Value::find(std::string_view name) const {
  std::optional<Value> found;
  for (const Member member : members()) {
    if (member.name == name) found = member.value;
  }
  return found;
}

}  // namespace weir::json
