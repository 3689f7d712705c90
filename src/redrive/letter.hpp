#pragma once

#include <expected>
#include <optional>
#include <string>
#include <string_view>

#include "base/arena.hpp"
#include "base/fault.hpp"
#include "base/record.hpp"
#include "json/parser.hpp"
#include "runtime/redelivery.hpp"
#include "transport/files/row_forms.hpp"

namespace weir::redrive {

/// A dead letter that was read back. It borrows all its bytes.
struct Letter {
  std::string_view error;
  FaultStage stage = FaultStage::decode;
  std::string_view query;
  std::string_view role;
  /// Set by hand: the step that is to have the record instead.
  std::string_view to;
  /// How often its record had been redriven.
  int attempts = 0;
  /// Its record took effect all the same.
  bool is_report = false;
  /// If not, `record` has only its place and its timestamp.
  bool is_replayable = true;
  Record record;
  /// All of it as a line of a record file, whatever form it came in.
  std::string_view json;

  /// What redriving it sends.
  [[nodiscard]] runtime::Redelivery next_attempt() const {
    return {.record = record, .query = query, .role = role, .to = to, .attempt = attempts + 1};
  }
};

/// Reads letters of both forms. Each lasts until the next call, and no longer than what it was read from.
/// The forms of rows last as long as this.
class LetterReader {
 public:
  /// From a record of a dead-letter topic. Empty if it holds no letter.
  [[nodiscard]] std::optional<Letter> of_record(const Record& record);
  /// From a line that is a letter, or a record as of_record() takes it. The error says what is wrong with it.
  [[nodiscard]] std::expected<std::optional<Letter>, std::string> of_line(std::string_view line);

 private:
  [[nodiscard]] std::optional<Letter> unwrap(const Record& record);
  [[nodiscard]] std::optional<Letter> of_json(std::string_view text);
  [[nodiscard]] std::expected<Letter, std::string> read(json::Value object, std::string_view text);
  /// Empty unless the record ends in the headers of the original form.
  [[nodiscard]] std::optional<std::string> json_of_original(const Record& record);

  json::Parser parser_;
  files::RowForms forms_;
  Arena arena_;
};

}  // namespace weir::redrive
