#include "runtime/source_decoder.hpp"

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "json/shape.hpp"
#include "runtime/row_layout.hpp"

namespace weir::runtime {
namespace {

using formats::Decoder;
using formats::Format;
using formats::Layout;

Fault null_value_fault() { return {.stage = FaultStage::validate, .message = "the value is null"}; }

/// It has no value for a schema to judge.
bool is_deletion(const plan::Stream& stream, const Row& row) { return row.null_value && stream.table; }

/// A stream's JSON Schema, if it has one.
class Validation {
 public:
  explicit Validation(const plan::Stream& stream) {
    if (stream.schema) validator_.emplace(*stream.schema);
  }

  explicit operator bool() const { return validator_.has_value(); }

  /// `left_out` names members that the schema is not to see.
  Verdict check(formats::Payload& payload, std::span<const std::string> left_out, Arena& arena) {
    const std::optional<json::Value>& json = payload.json();
    if (!json) return payload.json_fault();
    const bool is_whole = left_out.empty() || !json->is(json::Kind::object);
    std::optional<jsonschema::Violation> violation =
        validator_->check(is_whole ? *json : json->without(left_out, arena));
    if (!violation) return std::nullopt;
    return std::move(*violation).as_fault(FaultStage::validate);
  }

 private:
  std::optional<jsonschema::Validator> validator_;
};

std::unique_ptr<Decoder> make_value_decoder(const plan::Stream& stream, const Layout& layout,
                                            formats::SchemaStore* schemas) {
  if (layout.columns.empty()) return nullptr;
  if (!stream.inferred) return make_decoder(layout, {.keeps_json_text = stream.is_sampled}, schemas);
  formats::DecoderOptions options{.accepts_any_value = true};
  for (std::size_t i = stream.key.columns.size(); i < stream.column_count(); ++i)
    options.skipped.push_back(!stream.used[i]);
  return std::ranges::all_of(options.skipped, std::identity()) ? nullptr
                                                               : make_decoder(layout, options, schemas);
}

bool is_json_null(formats::Payload& payload) {
  const std::optional<json::Value>& json = payload.json();
  return json && json->is(json::Kind::null);
}

class WireDecoder final : public SourceDecoder {
 public:
  WireDecoder(const plan::Stream& stream, formats::SchemaStore* schemas)
      : stream_(stream),
        validation_(stream),
        // Under a schema, the text `null` is a value like any other, for the schema to judge.
        reads_json_null_(stream.value.format == Format::json && !validation_),
        key_decoder_(stream.key.columns.empty() ? nullptr : make_decoder(stream.key, {}, schemas)) {
    value_decoder_ = make_value_decoder(stream, stream.value, schemas);
  }

  Verdict decode(const Record& record, Incoming& incoming, std::span<Value> columns, Row& row) override {
    const std::size_t key_count = stream_.key.columns.size();
    row.null_value = !record.value || (reads_json_null_ && is_json_null(incoming.value));
    if (validation_ && !is_deletion(stream_, row)) {
      if (row.null_value) return null_value_fault();
      if (Verdict fault = validation_.check(incoming.value, {}, incoming.arena)) return fault;
    }
    if (row.null_value) {
      std::ranges::fill(columns.subspan(key_count), Value());
    } else if (value_decoder_) {
      if (Verdict fault = value_decoder_->decode(incoming.value, columns.subspan(key_count), incoming.arena))
        return fault;
    }

    row.null_key = !record.key || !key_decoder_;
    if (row.null_key) {
      std::ranges::fill(columns.first(key_count), Value());
      return std::nullopt;
    }
    Verdict fault = decode_key(incoming, columns.first(key_count), row);
    if (fault) {
      fault->message.insert(0, "in the key, ");
      fault->path.clear();  // paths point into the value
    }
    return fault;
  }

 private:
  Verdict decode_key(Incoming& incoming, std::span<Value> columns, Row& row) {
    if (!stream_.window) return key_decoder_->decode(incoming.key, columns, incoming.arena);
    std::string_view bytes = incoming.key.bytes();
    row.window = stream_.window->take_from(bytes);
    if (!row.window)
      return Fault{.message = count_of(bytes.size(), "byte") + " are too few to hold a window"};
    inner_key_.reset(bytes, incoming.key.schema_header());
    return key_decoder_->decode(inner_key_, columns, incoming.arena);
  }

  const plan::Stream& stream_;
  Validation validation_;
  bool reads_json_null_;
  std::unique_ptr<Decoder> key_decoder_;
  formats::Payload inner_key_;
};

/// What rows of every kind of file share: the key columns, and the window's bounds, are fields.
class RowDecoder : public SourceDecoder {
 public:
  Bytes derive_key(Incoming& incoming) override {
    Bytes key;
    if (!key_encoder_ || key_decoder_->decode(incoming.value, key_fields_, incoming.arena))
      return std::nullopt;
    const std::span<const Value> columns = std::span(key_fields_).first(stream_.key.columns.size());
    return std::ranges::all_of(columns, &Value::is_null) || key_encoder_->encode(columns, key) ? std::nullopt
                                                                                               : key;
  }

 protected:
  /// `make` gives the decoder of some of a row's fields.
  RowDecoder(const plan::Stream& stream,
             const std::function<std::unique_ptr<Decoder>(std::vector<Field>)>& make)
      : stream_(stream) {
    if (stream.key.columns.empty()) return;
    may_delete_ = std::ranges::none_of(stream.value.columns, [](const Field& column) {
      return equals_ignoring_case(column.name, deleted_field);
    });
    std::vector<Field> fields = with_window_bounds(stream.key.columns, stream);
    key_fields_.resize(fields.size());
    key_decoder_ = make(std::move(fields));
    // A framed key would have to register a schema, for a topic that this script only reads.
    if (!traits_of(stream.key.format).is_framed && !stream.window &&
        !find_unsupported(stream.key, formats::Direction::write)) {
      key_encoder_ = make_encoder(stream.key);
    }
  }

  Verdict decode_key(Incoming& incoming, std::span<Value> columns, Row& row) {
    row.null_key = true;
    if (!key_decoder_) return std::nullopt;
    if (Verdict fault = key_decoder_->decode(incoming.value, key_fields_, incoming.arena)) return fault;
    const std::span<const Value> key = std::span(key_fields_).first(stream_.key.columns.size());
    for (std::size_t i = 0; i < key.size(); ++i) {
      columns[i] = key[i];
      row.null_key = row.null_key && key[i].is_null();
    }
    if (!stream_.window || row.null_key) return std::nullopt;

    const Value start = key_fields_[key.size()];
    const Value end = key_fields_[key.size() + 1];
    if (start.is_null() || end.is_null())
      return Fault{.stage = FaultStage::key, .message = "a windowed row needs WINDOWSTART and WINDOWEND"};
    row.window = Window{.start = start.as_integer(), .end = end.as_integer()};
    return std::nullopt;
  }

  /// A row's values are held to the schema that a record's would have been written with, where the
  /// columns are enough to fill it.
  void hold_to_schema() {
    const Layout& value = stream_.writing.value;
    const bool is_json = traits_of(value.format).language == formats::Language::json;
    if (!value.schema || value.columns.empty() || (is_json && !value.validates)) return;
    if (!find_unsupported(value, formats::Direction::write))
      schema_check_ = value.schema->make_encoder(value);
  }

  Verdict check_values(std::span<const Value> values) {
    Bytes ignored;
    Verdict fault = schema_check_ ? schema_check_->encode(values, ignored) : std::nullopt;
    if (fault) fault->stage = FaultStage::validate;
    return fault;
  }

  /// A row has no timestamp but its column, so a table's deletion may bring that along with its key.
  void read_time_of_deletion(Incoming& incoming, std::span<Value> values) const {
    const bool may_have_time = stream_.table && stream_.event_time && value_decoder_;
    if (!may_have_time || value_decoder_->decode(incoming.value, values, incoming.arena))
      std::ranges::fill(values, Value());
  }

  /// A column of that name is the data's own, as Debezium's is.
  [[nodiscard]] bool may_delete() const { return may_delete_; }
  [[nodiscard]] const plan::Stream& stream() const { return stream_; }

 private:
  const plan::Stream& stream_;
  std::unique_ptr<Decoder> key_decoder_;
  std::unique_ptr<formats::Encoder> key_encoder_;
  std::unique_ptr<formats::Encoder> schema_check_;
  std::vector<Value> key_fields_;
  bool may_delete_ = false;
};

/// A line of JSON, or of text for a raw stream.
class LineDecoder final : public RowDecoder {
 public:
  explicit LineDecoder(const plan::Stream& stream)
      : RowDecoder(stream,
                   [](std::vector<Field> fields) {
                     return formats::make_decoder({.columns = std::move(fields)},
                                                  {.accepts_any_value = true});
                   }),
        validation_(stream) {
    Layout layout = formats::row_layout(stream.key, stream.value);
    layout.columns = stream.value.columns;
    is_json_ = layout.format == Format::json;
    value_decoder_ = make_value_decoder(stream, layout, nullptr);
    hold_to_schema();
  }

  Verdict decode(const Record& record, Incoming& incoming, std::span<Value> columns, Row& row) override {
    row.null_value = !record.value || (is_json_ && stands_for_null(incoming.value));
    if (validation_ && !is_deletion(stream(), row)) {
      if (row.null_value) return null_value_fault();
      if (Verdict fault = validation_.check(incoming.value, stream().keys_outside_schema, incoming.arena))
        return fault;
    }
    const std::span<Value> values = columns.subspan(stream().key.columns.size());
    if (row.null_value) {
      read_time_of_deletion(incoming, values);
    } else if (value_decoder_) {
      if (Verdict fault = value_decoder_->decode(incoming.value, values, incoming.arena)) return fault;
      if (Verdict fault = check_values(values)) return fault;
    }
    return decode_key(incoming, columns, row);
  }

 private:
  [[nodiscard]] bool stands_for_null(formats::Payload& payload) {
    const std::optional<json::Value>& json = payload.json();
    if (!json || !may_delete() || !json->is(json::Kind::object)) return !validation_ && is_json_null(payload);
    const json::Shape shape = json::shape_of(*json);
    if (shape == unmarked_shape_ && shape != json::unknown_shape) return false;
    const std::optional<json::Value> deleted = json->find(deleted_field);
    if (!deleted) unmarked_shape_ = shape;
    return deleted && deleted->is(json::Kind::boolean) && deleted->boolean();
  }

  Validation validation_;
  bool is_json_ = false;
  /// The last that had no mark of deletion.
  json::Shape unmarked_shape_ = json::unknown_shape;
};

/// A row of a CSV or Avro file.
class FormDecoder final : public RowDecoder {
 public:
  FormDecoder(const plan::Stream& stream, const RowForm& form)
      : RowDecoder(
            stream,
            [&](std::vector<Field> fields) { return make_field_decoder(stream, form, std::move(fields)); }),
        validation_(stream) {
    if (!stream.value.columns.empty())
      value_decoder_ = make_field_decoder(stream, form, stream.value.columns);
    if (!is_resolved(stream, form)) hold_to_schema();
    const bool has_mark = form.kind == RowForm::Kind::avro
                              ? form.schema.contains(deleted_field)
                              : std::ranges::contains(form.header, deleted_field);
    if (has_mark && may_delete()) deletion_decoder_ = make_field_decoder(stream, form, {deleted_column()});
    if (validation_ && value_decoder_)
      json_encoder_ = formats::make_encoder({.columns = as_declared(stream.value.columns)});
  }

  Verdict decode(const Record& /*record*/, Incoming& incoming, std::span<Value> columns, Row& row) override {
    Value deleted;
    if (deletion_decoder_) {
      if (Verdict fault = deletion_decoder_->decode(incoming.value, {&deleted, 1}, incoming.arena))
        return fault;
    }
    row.null_value = !deleted.is_null() && deleted.as_boolean();
    const std::span<Value> values = columns.subspan(stream().key.columns.size());
    if (row.null_value) {
      read_time_of_deletion(incoming, values);
    } else if (value_decoder_) {
      if (Verdict fault = value_decoder_->decode(incoming.value, values, incoming.arena)) return fault;
      if (Verdict fault = check_values(values)) return fault;
    }
    if (validation_ && !is_deletion(stream(), row)) {
      if (Verdict fault = row.null_value ? null_value_fault() : validate(values, incoming.arena))
        return fault;
    }
    return decode_key(incoming, columns, row);
  }

 private:
  static std::vector<Field> as_declared(std::vector<Field> columns) {
    for (Field& column : columns) column.spelling = column.declared_name();
    return columns;
  }

  /// The schema sees the row as an object of its columns that are not NULL.
  Verdict validate(std::span<const Value> values, Arena& arena) {
    Bytes text = "{}";
    if (json_encoder_) {
      if (Verdict fault = json_encoder_->encode(values, text)) return fault;
    }
    json_.reset(*text);
    absent_.clear();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i].is_null()) absent_.push_back(stream().value.columns[i].name);
    }
    return validation_.check(json_, absent_, arena);
  }

  Validation validation_;
  std::unique_ptr<Decoder> deletion_decoder_;
  std::unique_ptr<formats::Encoder> json_encoder_;
  formats::Payload json_;
  std::vector<std::string> absent_;
};

}  // namespace

std::unique_ptr<SourceDecoder> make_source_decoder(const plan::Stream& stream, const Record& sample,
                                                   formats::SchemaStore* schemas) {
  if (!sample.is_row) return std::make_unique<WireDecoder>(stream, schemas);
  if (sample.form == nullptr) return std::make_unique<LineDecoder>(stream);
  return std::make_unique<FormDecoder>(stream, *sample.form);
}

}  // namespace weir::runtime
