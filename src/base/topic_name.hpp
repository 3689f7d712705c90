#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "base/text.hpp"

namespace weir {

inline constexpr std::size_t max_topic_name_length = 249;

constexpr bool is_topic_character(char c) {
  return (to_upper(c) >= 'A' && to_upper(c) <= 'Z') || is_digit(c) || c == '.' || c == '_' || c == '-';
}

/// Whether Kafka would accept the name. Such a name is also safe as a file's.
constexpr bool is_valid_topic_name(std::string_view name) {
  return !name.empty() && name.size() <= max_topic_name_length && name != "." && name != ".." &&
         std::ranges::all_of(name, is_topic_character);
}

}  // namespace weir
