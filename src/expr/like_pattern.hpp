#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace weir::expr {

/// A match may take this many steps, and this many more for each byte of text and pattern. Only a
/// long pattern that nearly matches at most places of a long text comes near.
inline constexpr std::size_t like_free_steps = 1'000'000;
inline constexpr std::size_t like_steps_per_byte = 64;

/// A LIKE pattern. It borrows its text, which is UTF-8.
struct LikePattern {
  std::string_view text;
  std::string_view escape;  ///< One character, or empty.

  /// Such a pattern means nothing, and must not be matched.
  [[nodiscard]] bool ends_in_escape() const;
  /// Empty if the answer takes too many steps.
  [[nodiscard]] std::optional<bool> matches(std::string_view value) const;
};

}  // namespace weir::expr
