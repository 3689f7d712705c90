#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pattern/register.hpp"

namespace weir::pattern {

/// The rows of a match, whole or partial, and what each is to it.
struct Path {
  /// Rows in a row that are labelled alike.
  struct Run {
    std::int64_t from = 0;
    std::int64_t to = 0;
    Label label;
  };

  std::int64_t start = 0;
  /// In order, from `start` on and with no holes. An empty match has none.
  std::vector<Run> runs;

  [[nodiscard]] std::int64_t end() const { return runs.empty() ? start : runs.back().to; }
  /// Of an empty match, the row at which it was found.
  [[nodiscard]] std::int64_t last_row() const { return runs.empty() ? start : end() - 1; }

  /// What FIRST or LAST finds, which `kind` says.
  [[nodiscard]] std::optional<std::int64_t> find(Term::Kind kind, const Variables& of,
                                                 std::int64_t skip) const;
  [[nodiscard]] std::int64_t count(const Variables& of) const;
  /// The row may lie outside.
  [[nodiscard]] Label label_at(std::int64_t row) const;
};

}  // namespace weir::pattern
