#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/serde/serde.hpp"
#include "plan/plan.hpp"
#include "types/row.hpp"

namespace weir::runtime {

/// What all the streams on one topic share while they read a record.
struct Incoming {
  formats::Payload key;
  formats::Payload value;
  Arena arena;

  void reset(const Record& record) {
    key.reset(record.key.value_or(""));
    value.reset(record.value.value_or(""));
    arena.reset();
  }
};

/// Turns records into the rows of one stream: validates, decodes and enforces its rules.
class StreamReader {
 public:
  /// The stream must outlive the reader. With `reads_rows`, key columns are fields of the value.
  StreamReader(const plan::Stream& stream, bool reads_rows);

  /// `row` lasts until the next call, or until `incoming` is reset.
  [[nodiscard]] Verdict read(const Record& record, Incoming& incoming, Row& row);

  /// The key that a row of a file would have on Kafka, if its key fields can be read.
  [[nodiscard]] Bytes derive_key(Incoming& incoming);

 private:
  [[nodiscard]] bool is_null_value(const Record& record, Incoming& incoming) const;
  [[nodiscard]] Verdict validate(Incoming& incoming);
  [[nodiscard]] Verdict read_key(const Record& record, Incoming& incoming);
  [[nodiscard]] Verdict enforce_rules(Arena& arena) const;
  [[nodiscard]] Fault failed_check(const plan::Check& check, const std::optional<std::string>& failure) const;
  [[nodiscard]] std::string path_of(std::size_t column) const;
  [[nodiscard]] std::span<Value> key_columns() { return std::span(columns_).first(key_count_); }

  const plan::Stream& stream_;
  bool reads_rows_;
  bool is_json_;
  std::size_t key_count_;
  std::optional<jsonschema::Validator> validator_;
  // Null where there is nothing to decode.
  std::unique_ptr<formats::Decoder> key_decoder_;
  std::unique_ptr<formats::Decoder> value_decoder_;
  std::unique_ptr<formats::Encoder> key_encoder_;
  std::vector<Value> columns_;
};

}  // namespace weir::runtime
