#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "base/arena.hpp"
#include "base/buffer.hpp"
#include "base/fault.hpp"

/// The syntax of one row: delimiters and quotes, as RFC 4180 and Apache Commons CSV have them.
namespace weir::formats::delimited {

/// Takes rows apart. A quote is special only at the start of a field.
class FieldSplitter {
 public:
  /// Fields beyond `max_kept` are only counted.
  FieldSplitter(char delimiter, std::size_t max_kept);

  /// Line ends around the row are ignored. The fields lie in `row` or in `arena`.
  [[nodiscard]] Verdict split(std::string_view row, Arena& arena);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::span<const std::string_view> fields() const {
    return std::span(fields_).first(count_ < fields_.size() ? count_ : fields_.size());
  }

 private:
  /// Moves `at` from the opening quote to the field's end. False if the quote is never closed.
  bool take_quoted(std::string_view row, std::size_t& at, std::string_view& field, Arena& arena) const;

  char delimiter_;
  std::array<bool, 256> ends_field_{};
  std::vector<std::string_view> fields_;
  std::size_t count_ = 0;
};

/// Appends a field that is not NULL, in quotes wherever ksqlDB would put them.
void append_field(Buffer& out, std::string_view text, char delimiter, bool is_first);

/// Without the spaces around it, no-break spaces included.
std::string_view trim_cell(std::string_view text);

}  // namespace weir::formats::delimited
