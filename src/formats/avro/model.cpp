#include "formats/avro/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weir::formats::avro {

std::string_view name_of(Kind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"null", "boolean", "int", "long", "float", "double", "bytes", "string",
                                       "fixed", "enum", "array", "map", "record", "union"});
  return names[static_cast<std::size_t>(kind)];
}

std::optional<std::size_t> Node::position_of(std::string_view member) const {
  const auto found = positions.find(member);
  return found == positions.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> Node::null_branch() const {
  const auto found = std::ranges::find(branches, Kind::null, &Node::kind);
  if (found == branches.end()) return std::nullopt;
  return found - branches.begin();
}

bool Node::holds_entries() const {
  return is(Kind::array) && item->fields.size() == 2 && item->position_of("key") &&
         item->position_of("value");
}

std::string Node::describe() const {
  return name.empty() ? std::string(name_of(kind)) : fmt::format("{} {}", name_of(kind), quote(name));
}

std::string_view short_name(std::string_view name) { return name.substr(name.rfind('.') + 1); }

bool is_valid_name(std::string_view name) {
  // Java's library takes the letters of any script.
  const auto is_allowed = [](char c) {
    return to_upper(c) != to_lower(c) || is_digit(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
  };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_allowed);
}

}  // namespace weir::formats::avro
