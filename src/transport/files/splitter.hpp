#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/utf8.hpp"

namespace weir::files {

/// What a splitter found wrong with a row. Whatever else is wrong is for the decoder to find.
enum class Flaw : std::uint8_t {
  none,
  too_large,
  stray_comma,
  unclosed_array,
  unclosed_quote,
  before_header,
  repeated_header,
  damaged_block,
  interrupted,  ///< The run was stopped before the rest of it was read.
};

/// One record's bytes in a text.
struct Row {
  std::string_view text;  ///< Empty only with a flaw, or in Avro.
  std::int64_t line = 0;  ///< Where it starts, from 1.
  Flaw flaw = Flaw::none;
  bool lacks_comma = false;         ///< None stands between it and the element before.
  std::uint64_t skipped_bytes = 0;  ///< The size of a row that is too large.
};

/// Files that were joined with cat have a byte-order mark at the start of each part.
inline std::string_view without_marks(std::string_view line) {
  while (line.starts_with(utf8::byte_order_mark)) line.remove_prefix(utf8::byte_order_mark.size());
  return line;
}

/// What follows the text that a splitter is given.
enum class Next : std::uint8_t { more, end, stop };

/// Cuts a text that arrives in pieces into rows.
class Splitter {
 public:
  virtual ~Splitter() = default;

  /// Appends the whole rows in `text`, and returns how many bytes it is done with. The next call
  /// gets the rest, which is never much more than the largest row allowed, and what came since.
  /// Throws RunError where rows cannot be told apart; those before that place are in `rows`.
  virtual std::size_t split(std::string_view text, Next next, std::vector<Row>& rows) = 0;
};

/// Where the records are in a text.
enum class Layout : std::uint8_t {
  lines,   ///< One a line.
  values,  ///< JSON values that may span lines.
  array,   ///< The elements of a JSON array.
};

std::unique_ptr<Splitter> make_line_splitter(std::size_t max_row_bytes);

/// For Layout::values and Layout::array. `name` is the file's, for messages.
std::unique_ptr<Splitter> make_json_splitter(Layout layout, std::size_t max_row_bytes, std::string name);

/// Where the rows of a CSV file are.
struct CsvShape {
  char delimiter = ',';
  /// The first line is Excel's `sep=;`.
  bool has_delimiter_line = false;
  /// Where the header starts, or 0. It is not a row.
  std::int64_t header_line = 0;
  /// In each row, or 0 if that is not known.
  std::size_t fields = 0;
};

constexpr bool can_delimit(char c) { return c > 0 && c != '"' && c != '\n' && c != '\r'; }

std::unique_ptr<Splitter> make_csv_splitter(CsvShape shape, std::size_t max_row_bytes);

}  // namespace weir::files
