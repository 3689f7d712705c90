#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "json/value.hpp"

namespace weir::json {

enum class Problem : std::uint8_t {
  too_large,
  too_deep,
  empty,
  bad_utf8,
  control_character,
  unclosed_string,
  bad_escape,
  bad_number,
  expected_value,
  expected_name,
  expected_colon,
  expected_comma_or_bracket,
  expected_comma_or_brace,
  trailing_text,
};

struct Failure {
  Problem problem = Problem::empty;
  std::size_t offset = 0;
};

/// Checks the grammar of a text whose tokens simdjson has found, and lays its values out as nodes.
/// It stands in for simdjson's own second stage, which copies every string, rounds decimals to
/// doubles and refuses numbers that are valid but large.
class Tape {
 public:
  /// `tokens` holds the offsets of one or more tokens, then the length of the text. The text is UTF-8, and
  /// its strings are closed and free of control characters. Returns null on failure.
  const Node* build(std::string_view text, std::span<const std::uint32_t> tokens);

  [[nodiscard]] Failure failure() const { return failure_; }

 private:
  template <bool ends_closed>
  class Builder;

  void grow(std::size_t nodes, std::size_t bytes);
  /// Points a string's node at its unescaped contents.
  bool unescape(Node& string);

  std::string_view text_;
  std::vector<Node> nodes_;
  std::string unescaped_;
  std::size_t unescaped_used_ = 0;
  std::array<Node*, limits::json_depth> open_{};
  Failure failure_;
};

}  // namespace weir::json
