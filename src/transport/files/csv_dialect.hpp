#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "transport/files/byte_source.hpp"
#include "transport/files/splitter.hpp"

namespace weir::files {

/// A spreadsheet has at most 16,384 columns.
inline constexpr std::size_t max_header_fields = 20'000;

/// How a CSV file was saved.
struct CsvDialect {
  CsvShape shape;
  /// Empty if it has none.
  std::vector<std::string> header;
  /// How many of the expected columns the header names.
  std::size_t matched = 0;
  /// A first row that is not taken for the header, though it holds only words.
  std::vector<std::string> suspected_header;
  /// A number with a decimal comma, if one was seen.
  std::string comma_number;
};

/// Goes by the first lines, which stay in `text`. The header is a row that names some of `columns` or,
/// if there are none, the first row below any title, if it looks like one.
CsvDialect detect_csv(Lookahead& text, char usual_delimiter, std::span<const std::string> columns);

/// Warns where the header and the columns disagree. Throws RunError if no row could be read.
void check_header(const CsvDialect& dialect, std::span<const std::string> columns, const std::string& file);

}  // namespace weir::files
