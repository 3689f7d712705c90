#pragma once

#include <cstdint>
#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "base/record.hpp"
#include "json/parser.hpp"
#include "transport/files/row_forms.hpp"

namespace weir::files {

/// One line of a record file.
struct RecordLine {
  Record record;  ///< Without its offset.
  std::optional<std::int64_t> offset;
  bool replayable = true;
  bool is_dead_letter = false;
};

/// The result's bytes lie in `arena`, and its form in `forms`. The error says what is wrong with the line.
std::expected<RecordLine, std::string> parse_record_line(std::string_view text, json::Parser& parser,
                                                         RowForms& forms, Arena& arena);

/// The same for a line that is known to be this object.
std::expected<RecordLine, std::string> read_record_line(json::Value object, RowForms& forms, Arena& arena);

}  // namespace weir::files
