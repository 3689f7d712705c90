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

  const plan::Stream& stream_;
  formats::SchemaStore* schemas_;
  ByRecordKind<SourceDecoder> decoders_;
  std::vector<Value> columns_;
};

}  // namespace weir::runtime
