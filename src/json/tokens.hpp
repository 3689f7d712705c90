#pragma once

#include <cstdint>
#include <string_view>

#include "json/value.hpp"

/// Reading single tokens, for both ways of parsing.
namespace weir::json {

inline Node make_node(Kind kind, std::string_view text, bool plain_integer = false,
                      bool short_number = false) {
  return {.text = text.data(),
          .size = static_cast<std::uint32_t>(text.size()),
          .extent = 1,
          .kind = static_cast<std::uint32_t>(kind) & 7U,
          .plain_integer = plain_integer ? 1U : 0U,
          .short_number = short_number ? 1U : 0U};
}

enum class NumberForm : std::uint8_t { invalid, integer, other };

NumberForm classify_number(std::string_view token);

/// Writes a string's contents without their escapes, which never makes them longer, and gives their end. No
/// backslash is the last byte unless it is itself escaped. It stops at a bad escape, with which `rest` then
/// begins.
char* unescape(std::string_view& rest, char* out);

}  // namespace weir::json
