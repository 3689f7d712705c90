#include "runtime/row_writer.hpp"

#include <algorithm>

#include "runtime/row_layout.hpp"

namespace weir::runtime {

RowWriter::RowWriter(const plan::Stream& stream, const TopicWiring& wiring)
    : stream_(stream), syntax_(*wiring.writes_rows) {
  formats::Layout layout = written_rows(stream, syntax_).value();
  layout.delimiter = wiring.delimiter;
  encoder_ = make_encoder(layout);
  is_raw_ = layout.is_raw();
  fields_.resize(layout.columns.size());
  is_plain_ = fields_.size() == stream.column_count();
  if (layout.format != formats::Format::json || stream.key.columns.empty()) return;
  formats::Layout deletion{.columns = with_window_bounds(stream.writing.key.columns, stream)};
  deletion.columns.push_back(deleted_column());
  deletion_encoder_ = make_encoder(deletion);
}

Verdict RowWriter::encode(const Row& row, std::string_view& out) {
  const std::size_t key_count = stream_.key.columns.size();
  std::span<const Value> fields = row.columns.first(stream_.column_count());
  if (!is_plain_) {
    auto next = std::ranges::copy(fields.first(key_count), fields_.begin()).out;
    if (stream_.window) {
      *next++ = row.window ? Value::of_integer(row.window->start) : Value();
      *next++ = row.window ? Value::of_integer(row.window->end) : Value();
    }
    next = std::ranges::copy(fields.subspan(key_count), next).out;
    if (next != fields_.end()) *next = row.null_value ? Value::of_boolean(true) : Value();
    fields = fields_;
  }
  Bytes bytes;
  if (Verdict fault = row.null_value ? encode_null_value(fields, bytes) : encoder_->encode(fields, bytes))
    return fault;
  if (!bytes && syntax_ == RowSyntax::avro)
    return Fault{.stage = FaultStage::encode,
                 .message = "an Avro file cannot hold a null value; --capture can"};
  out = bytes.value_or(is_raw_ || syntax_ == RowSyntax::csv ? "" : "null");
  return std::nullopt;
}

Verdict RowWriter::encode_null_value(std::span<const Value> fields, Bytes& out) {
  if (deletion_encoder_) {
    const std::span<const Value> key = fields.first(fields.size() - stream_.value.columns.size());
    std::vector<Value> deletion(key.begin(), key.end());
    deletion.push_back(Value::of_boolean(true));
    return deletion_encoder_->encode(deletion, out);
  }
  // A CSV file has no other way to show it than a row without values.
  const bool has_fields =
      syntax_ == RowSyntax::csv || (syntax_ == RowSyntax::avro && !stream_.key.columns.empty());
  return has_fields ? encoder_->encode(fields, out) : std::nullopt;
}

}  // namespace weir::runtime
