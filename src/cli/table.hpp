#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "json/parser.hpp"

namespace weir::cli {

/// Lays JSON objects out as a table for a terminal, a batch at a time. Nothing is cut off: a column
/// grows to fit its cells, up to a width beyond which a cell just pushes the rest of its line along.
class Table {
 public:
  /// Appends the rows, under a heading if `repeat_heading` or the columns have changed.
  void append(std::span<const std::string_view> rows, bool repeat_heading, std::string& out);

 private:
  using Cells = std::vector<std::string>;

  void append_line(const Cells& cells, std::string& out) const;
  /// Returns whether a column had to grow.
  bool fit(const Cells& cells);

  json::Parser parser_;
  Cells names_;
  std::vector<std::size_t> widths_;
};

}  // namespace weir::cli
