#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/limits.hpp"

namespace weir::files {

constexpr bool is_opener(char c) { return c == '{' || c == '['; }
constexpr bool is_closer(char c) { return c == '}' || c == ']'; }

/// Finds where one JSON value ends, by its quotes and brackets. It never calls well-formed JSON broken
/// unless it is told to be wary, and it lets faults pass that do not hide where the value ends.
class ValueScanner {
 public:
  struct Setting {
    bool in_array = false;
    /// How far records are indented, and how far the line is on which this one starts.
    std::size_t margin = 0;
    std::size_t first_indent = 0;
    /// Take any line that opens a value at the margin for the next record.
    bool wary = false;
  };

  enum class Outcome : std::uint8_t { open, ended, broken };

  /// What the scanner saw on its way.
  struct Findings {
    std::int64_t line_breaks = 0;
    std::size_t last_indent = 0;
    /// The first line is an opening bracket alone.
    bool is_block = false;
    /// An object's members are not indented, so indentation says nothing about nesting.
    bool is_flat = false;
    /// A line opens a value at the margin, where the grammar allows one.
    bool opens_at_margin = false;
    /// The first line is malformed in a way that may have swallowed records beside it.
    bool first_line_in_doubt = false;
  };

  ValueScanner() = default;
  explicit ValueScanner(Setting setting) : setting_(setting) {}

  /// Moves `at` to the separator after the value, or else to the fault or the end of `text`.
  Outcome scan(std::string_view text, std::size_t& at);

  [[nodiscard]] const Setting& setting() const { return setting_; }
  [[nodiscard]] const Findings& findings() const { return findings_; }
  /// Whether a string or a bracket is still open.
  [[nodiscard]] bool is_inside() const { return in_string_ || depth_ > 0; }

 private:
  Outcome scan_string(std::string_view text, std::size_t& at);
  Outcome take_line_break();
  Outcome take_token(char c);
  Outcome take_opener(char c);
  Outcome take_closer(char c);
  void doubt() { findings_.first_line_in_doubt |= findings_.line_breaks == 0; }
  [[nodiscard]] bool may_be_in(char opener) const;

  Setting setting_;
  Findings findings_;
  std::size_t depth_ = 0;
  std::bitset<limits::json_depth> is_object_;  // by depth; the decoder refuses anything deeper
  char previous_ = '\0';                       // the last byte that was not white space
  bool in_string_ = false;
  bool escaped_ = false;
  bool at_line_start_ = false;
};

}  // namespace weir::files
