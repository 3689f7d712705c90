#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Unicode's letter case, the same in every language.
namespace weir::functions {

/// One character may become several: ß becomes SS.
void append_upper_case(std::string& out, std::string_view text);
void append_lower_case(std::string& out, std::string_view text);

enum class CharacterKind : std::uint8_t { upper, lower, digit, other };
CharacterKind kind_of_character(char32_t character);

}  // namespace weir::functions
