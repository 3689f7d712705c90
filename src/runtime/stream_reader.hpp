#pragma once

#include <vector>

#include "base/clock.hpp"
#include "runtime/source_decoder.hpp"

namespace weir::runtime {

/// Turns records into the rows of one stream: validates, decodes and enforces its rules.
class StreamReader {
 public:
  /// Both must outlive the reader.
  StreamReader(const plan::Stream& stream, formats::SchemaStore* schemas,
               std::int64_t (*wall_clock)() = wall_clock_millis);

  /// `row` lasts until the next call, or until `incoming` is reset.
  [[nodiscard]] Verdict read(const Record& record, Incoming& incoming, Row& row);

  /// The key that a row of a file would have on Kafka, if its key fields can be read.
  [[nodiscard]] Bytes derive_key(const Record& record, Incoming& incoming) {
    return decoder_for(record).derive_key(incoming);
  }

 private:
  [[nodiscard]] bool may_break_rules(const Row& row, const SourceDecoder& decoder) const;
  [[nodiscard]] Verdict find_time(Row& row, Arena& arena) const;
  SourceDecoder& decoder_for(const Record& record) {
    return decoders_.get(record, [&] { return make_source_decoder(stream_, record, schemas_); });
  }

  const plan::Stream& stream_;
  formats::SchemaStore* schemas_;
  std::int64_t (*wall_clock_)();
  /// Its rules, if it has any, are NOT NULL for columns of the value.
  bool asks_only_for_values_;
  ByRecordKind<SourceDecoder> decoders_;
  std::vector<Value> columns_;
};

}  // namespace weir::runtime
