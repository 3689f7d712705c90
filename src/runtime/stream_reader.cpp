#include "runtime/stream_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "json/writer.hpp"
#include "runtime/sinks.hpp"

namespace weir::runtime {
namespace {

using formats::Format;
using formats::Layout;

/// A part of a stream's columns as a row file holds it.
Layout as_in_rows(Layout part, const plan::Stream& stream) {
  const Layout row = formats::row_layout(stream.key, stream.value);
  part.format = row.format;
  part.wrapped = row.wrapped;
  return part;
}

std::unique_ptr<formats::Decoder> make_value_decoder(const plan::Stream& stream, const Layout& layout) {
  if (!stream.inferred) return make_decoder(layout);
  formats::DecoderOptions options{.accepts_any_value = true};
  for (std::size_t i = stream.key.columns.size(); i < stream.column_count(); ++i) {
    options.skipped.push_back(!stream.used[i]);
  }
  return std::ranges::all_of(options.skipped, std::identity()) ? nullptr : make_decoder(layout, options);
}

Fault invalid(std::string message, std::string path = {}) {
  return {.stage = FaultStage::validate, .message = std::move(message), .path = std::move(path)};
}

}  // namespace

StreamReader::StreamReader(const plan::Stream& stream, bool reads_rows)
    : stream_(stream),
      reads_rows_(reads_rows),
      key_count_(stream.key.columns.size()),
      columns_(stream.column_count() + plan::pseudo_names.size()) {
  const Layout value = reads_rows ? as_in_rows(stream.value, stream) : stream.value;
  is_json_ = value.format == Format::json;
  value_decoder_ = make_value_decoder(stream, value);
  if (stream.schema) validator_.emplace(*stream.schema);
  if (key_count_ == 0) return;
  key_decoder_ = reads_rows ? make_decoder(as_in_rows(stream.key, stream), {.accepts_any_value = true})
                            : make_decoder(stream.key);
  if (reads_rows) key_encoder_ = make_encoder(stream.key);
}

Verdict StreamReader::read(const Record& record, Incoming& incoming, Row& row) {
  if (const std::size_t size = incoming.value.bytes().size(); size > limits::record_bytes) {
    return Fault{.message = fmt::format("the value has {}, more than the limit of {}", count_of(size, "byte"),
                                        describe_bytes(limits::record_bytes))};
  }
  row = {.columns = columns_,
         .timestamp = record.timestamp,
         .null_value = is_null_value(record, incoming),
         .origin = &record};
  if (row.null_value && (validator_ || !stream_.not_null.empty())) return invalid("the value is null");

  // Pseudo-columns are in the order of plan::Pseudo.
  const std::span<Value> pseudo = std::span(columns_).last(plan::pseudo_names.size());
  pseudo[0] = Value::of_integer(record.timestamp);
  pseudo[1] = Value::of_integer(record.partition);
  pseudo[2] = Value::of_integer(record.offset);
  pseudo[3] = record.value ? Value::of_text(*record.value) : Value();

  if (validator_) {
    if (Verdict fault = validate(incoming)) return fault;
  }
  const std::span<Value> values = std::span(columns_).subspan(key_count_, stream_.value.columns.size());
  if (row.null_value) {
    std::ranges::fill(values, Value());
  } else if (value_decoder_) {
    if (Verdict fault = value_decoder_->decode(incoming.value, values, incoming.arena)) return fault;
  }
  if (key_decoder_) {
    if (Verdict fault = read_key(record, incoming)) return fault;
  }
  return row.null_value ? std::nullopt : enforce_rules(incoming.arena);
}

bool StreamReader::is_null_value(const Record& record, Incoming& incoming) const {
  if (!record.value) return true;
  // Under a schema, the text `null` is a value like any other, for the schema to judge.
  if (!is_json_ || validator_) return false;
  const std::optional<json::Value>& json = incoming.value.json();
  if (!json) return false;
  if (!reads_rows_ || key_count_ == 0 || !json->is(json::Kind::object)) return json->is(json::Kind::null);
  const std::optional<json::Value> deleted = json->find(deleted_field);
  return deleted && deleted->is(json::Kind::boolean) && deleted->boolean();
}

Verdict StreamReader::validate(Incoming& incoming) {
  const std::optional<json::Value>& json = incoming.value.json();
  if (!json) return incoming.value.json_fault();
  const bool has_keys = reads_rows_ && !stream_.keys_outside_schema.empty() && json->is(json::Kind::object);
  std::optional<jsonschema::Violation> violation =
      validator_->check(has_keys ? json->without(stream_.keys_outside_schema, incoming.arena) : *json);
  if (!violation) return std::nullopt;
  Fault fault = invalid(std::move(violation->message), std::move(violation->path));
  fault.keyword = std::move(violation->keyword);
  return fault;
}

Verdict StreamReader::read_key(const Record& record, Incoming& incoming) {
  if (reads_rows_) return key_decoder_->decode(incoming.value, key_columns(), incoming.arena);
  if (!record.key) {
    std::ranges::fill(key_columns(), Value());
    return std::nullopt;
  }
  Verdict fault = key_decoder_->decode(incoming.key, key_columns(), incoming.arena);
  if (fault) {
    fault->message.insert(0, "in the key, ");
    fault->path.clear();  // paths point into the value
  }
  return fault;
}

Bytes StreamReader::derive_key(Incoming& incoming) {
  if (!key_encoder_ || key_decoder_->decode(incoming.value, key_columns(), incoming.arena))
    return std::nullopt;
  Bytes key;
  return encode_key(*key_encoder_, key_columns(), key) ? std::nullopt : key;
}

Verdict StreamReader::enforce_rules(Arena& arena) const {
  for (const std::size_t column : stream_.not_null) {
    if (!columns_[column].is_null()) continue;
    return invalid(fmt::format("required {} {} is missing or null (NOT NULL)",
                               column < key_count_ ? "key" : "field", quote(stream_.spellings[column])),
                   path_of(column));
  }
  for (const plan::Check& check : stream_.checks) {
    const Row row{.columns = columns_};
    expr::Frame frame{.row = &row, .arena = arena};
    const Value holds = check.condition.code->evaluate(frame);
    // As the SQL standard has it, only FALSE breaks a constraint. NULL is for NOT NULL to refuse.
    if (frame.failure || (!holds.is_null() && !holds.as_boolean())) return failed_check(check, frame.failure);
  }
  return std::nullopt;
}

Fault StreamReader::failed_check(const plan::Check& check, const std::optional<std::string>& failure) const {
  constexpr std::size_t shown_columns = 5;
  constexpr std::size_t shown_characters = 80;
  std::string message = check.name.empty() ? "" : fmt::format("constraint {}: ", printable(check.name));
  message +=
      fmt::format("CHECK ({}) {}", check.condition.label, failure ? "failed: " + *failure : "is false");

  std::string_view separator = failure ? ", for " : " for ";
  for (const std::size_t column :
       std::span(check.columns).first(std::min(check.columns.size(), shown_columns))) {
    const Field& field = stream_.column(column);
    const auto encoder = formats::make_encoder({.columns = {field}, .wrapped = false});
    Bytes json;
    if (encoder->encode(std::span(columns_).subspan(column, 1), json)) json = "...";
    const std::string& name = column < stream_.column_count() ? stream_.spellings[column] : field.name;
    message += fmt::format("{}{} = {}", separator, printable(name),
                           printable(json.value_or("null"), shown_characters));
    separator = ", ";
  }
  return invalid(std::move(message), check.columns.size() == 1 ? path_of(check.columns.front()) : "");
}

std::string StreamReader::path_of(std::size_t column) const {
  std::string path;
  const bool is_field =
      column < key_count_ ? reads_rows_ : column < stream_.column_count() && stream_.value.wrapped;
  if (is_field) json::append_pointer_step(path, stream_.spellings[column]);
  return path;
}

}  // namespace weir::runtime
