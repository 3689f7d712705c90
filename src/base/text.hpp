#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace weir {

// Case is ASCII only, so the host's locale never matters.
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// Space, tab, line feed and carriage return: JSON's white space.
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

std::string to_upper(std::string_view text);
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);

/// Text that is safe to show on a terminal: control characters and bytes that are not UTF-8 become
/// escapes, and anything beyond `max_characters` becomes "...".
std::string printable(std::string_view text, std::size_t max_characters = std::string_view::npos);

/// For messages: printable, shortened and in double quotes.
std::string quote(std::string_view text);

/// `did you mean "x"?` for the candidate that `word` is most likely a slip for, or empty.
std::string suggest(std::string_view word, std::span<const std::string> candidates);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

/// "1 record", "2,000 records".
std::string count_of(std::uint64_t number, std::string_view noun);

/// "512 bytes", "16 MiB", "1.5 GiB".
std::string describe_bytes(std::uint64_t bytes);

}  // namespace weir
