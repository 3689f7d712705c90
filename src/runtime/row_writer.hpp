#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "plan/plan.hpp"
#include "runtime/wiring.hpp"
#include "types/row.hpp"

namespace weir::runtime {

/// Encodes the rows of a sink, whole, for a row file. A value passes through the sink's schema on the
/// way, so that a file gets what a topic would, and refuses what a topic would.
class RowWriter {
 public:
  /// The wiring asks for rows in a syntax that can hold the stream's. The stream must outlive this.
  RowWriter(const plan::Stream& stream, const TopicWiring& wiring);

  /// `out` lasts until the next call, or until the arena is reset.
  [[nodiscard]] Verdict encode(const Row& row, Arena& arena, std::string_view& out);

 private:
  [[nodiscard]] Verdict encode_value(std::span<const Value> values, Arena& arena, Bytes& out);
  [[nodiscard]] Verdict encode_null_value(Bytes& out);
  [[nodiscard]] Verdict put_key_into(std::string_view object, Bytes& out);

  const plan::Stream& stream_;
  RowSyntax syntax_;
  bool marks_deletions_;
  bool is_raw_ = false;
  std::unique_ptr<formats::Encoder> encoder_;
  /// The key columns and their window, the value's fields, and perhaps the mark of a deletion.
  std::vector<Value> fields_;
  std::size_t key_fields_ = 0;
  std::size_t value_fields_ = 0;

  // Each is null unless it is needed.
  std::unique_ptr<formats::Encoder> schema_encoder_;
  std::unique_ptr<formats::Decoder> schema_decoder_;
  std::unique_ptr<formats::Encoder> key_encoder_;  // of a JSON object with only the key's fields

  formats::Payload encoded_;
  Buffer joined_;
};

}  // namespace weir::runtime
