#include "runtime/row_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/row_layout.hpp"

namespace weir::runtime {

RowWriter::RowWriter(const plan::Stream& stream, const TopicWiring& wiring)
    : stream_(stream),
      syntax_(*wiring.writes_rows),
      marks_deletions_(writes_deleted_column(stream, syntax_)) {
  formats::Layout layout = written_rows(stream, syntax_).value();
  layout.delimiter = wiring.delimiter;
  encoder_ = make_encoder(layout);
  is_raw_ = layout.is_raw();
  fields_.resize(layout.columns.size());

  const std::vector<Field> key = with_window_bounds(stream.writing.key.columns, stream);
  key_fields_ = key.size();
  value_fields_ = fields_.size() - key_fields_ - (marks_deletions_ ? 1 : 0);
  if (layout.format == formats::Format::json && !key.empty())
    key_encoder_ = formats::make_encoder({.columns = key});

  const formats::Layout& value = stream.writing.value;
  if (!value.schema || layout.schema) return;
  schema_encoder_ = value.schema->make_encoder(value);
  if (!shows_schema_fields(value)) return;
  const std::span<const Field> shown = std::span(layout.columns).subspan(key_fields_, value_fields_);
  formats::Layout fields = value;
  fields.columns.assign(shown.begin(), shown.end());
  schema_decoder_ = value.schema->make_decoder(fields, {});
}

Verdict RowWriter::encode(const Row& row, Arena& arena, std::string_view& out) {
  const std::size_t key_count = stream_.key.columns.size();
  std::ranges::copy(row.columns.first(key_count), fields_.begin());
  if (stream_.window) {
    fields_[key_count] = row.window ? Value::of_integer(row.window->start) : Value();
    fields_[key_count + 1] = row.window ? Value::of_integer(row.window->end) : Value();
  }
  Bytes bytes;
  const std::span<const Value> values = row.columns.subspan(key_count, stream_.value.columns.size());
  if (Verdict fault = row.null_value ? encode_null_value(bytes) : encode_value(values, arena, bytes))
    return fault;
  if (!bytes && (syntax_ == RowSyntax::avro || syntax_ == RowSyntax::csv)) {
    return Fault{.stage = FaultStage::encode,
                 .message = fmt::format("{} file cannot hold a null value; JSON lines and --capture can",
                                        syntax_ == RowSyntax::avro ? "an Avro" : "a CSV")};
  }
  out = bytes.value_or(is_raw_ ? "" : "null");
  return std::nullopt;
}

Verdict RowWriter::encode_value(std::span<const Value> values, Arena& arena, Bytes& out) {
  if (key_fields_ == 0 && !schema_encoder_) return encoder_->encode(values, out);
  Bytes encoded;
  if (schema_encoder_) {
    if (Verdict fault = schema_encoder_->encode(values, encoded)) return fault;
  }
  const bool is_json = traits_of(stream_.value.format).language == formats::Language::json;
  if (is_json && key_encoder_ && stream_.value.wrapped && encoded) return put_key_into(*encoded, out);

  const std::span<Value> shown = std::span(fields_).subspan(key_fields_, value_fields_);
  if (schema_decoder_) {
    encoded_.reset(encoded.value_or(""));
    if (Verdict fault = schema_decoder_->decode(encoded_, shown, arena)) return fault;
  } else {
    std::ranges::copy(values, shown.begin());
  }
  std::ranges::fill(std::span(fields_).subspan(key_fields_ + value_fields_), Value());
  return encoder_->encode(fields_, out);
}

Verdict RowWriter::encode_null_value(Bytes& out) {
  if (key_encoder_) return put_key_into(deletion_json, out);
  if (!marks_deletions_) return std::nullopt;
  std::ranges::fill(std::span(fields_).subspan(key_fields_), Value());
  fields_.back() = Value::of_boolean(true);
  return encoder_->encode(fields_, out);
}

Verdict RowWriter::put_key_into(std::string_view object, Bytes& out) {
  if (Verdict fault = key_encoder_->encode(std::span(fields_).first(key_fields_), out)) return fault;
  if (object == "{}") return std::nullopt;
  joined_.clear();
  joined_ += out->substr(0, out->size() - 1);
  joined_ += ',';
  joined_ += object.substr(1);
  out = joined_.view();
  return std::nullopt;
}

}  // namespace weir::runtime
