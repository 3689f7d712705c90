#pragma once

#include <vector>

#include "runtime/source_decoder.hpp"

namespace weir::runtime {

/// Turns records into the rows of one stream: validates, decodes and enforces its rules.
class StreamReader {
 public:
  /// Both must outlive the reader.
  StreamReader(const plan::Stream& stream, formats::SchemaStore* schemas)
      : stream_(stream), schemas_(schemas), columns_(stream.column_count()) {}

  /// `row` lasts until the next call, or until `incoming` is reset.
  [[nodiscard]] Verdict read(const Record& record, Incoming& incoming, Row& row);

  /// The key that a row of a file would have on Kafka, if its key fields can be read.
  [[nodiscard]] Bytes derive_key(const Record& record, Incoming& incoming) {
    return decoder_for(record).derive_key(incoming);
  }

 private:
  SourceDecoder& decoder_for(const Record& record) {
    return decoders_.get(record, [&] { return make_source_decoder(stream_, record, schemas_); });
  }
  [[nodiscard]] Verdict enforce_rules(const Row& row, Arena& arena) const;
  [[nodiscard]] Fault failed_check(const plan::Check& check, const expr::Frame& failed) const;
  [[nodiscard]] std::string path_of(std::size_t column, const Record& record) const;

  const plan::Stream& stream_;
  formats::SchemaStore* schemas_;
  ByRecordKind<SourceDecoder> decoders_;
  std::vector<Value> columns_;
};

/// Sets a row's timestamp from a stream's TIMESTAMP column.
[[nodiscard]] Verdict stamp(const expr::Labelled& event_time, Arena& arena, Row& row);

}  // namespace weir::runtime
