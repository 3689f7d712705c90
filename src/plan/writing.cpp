#include "plan/writing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace weir::plan {
namespace {

using formats::Layout;

Type with_fields(const Type& type, Field (*change)(Field)) {
  if (type.is(TypeKind::array)) return Type::array(with_fields(type.element(), change));
  if (type.is(TypeKind::map)) return Type::map(type.key(), with_fields(type.element(), change));
  if (!type.is(TypeKind::structure)) return type;
  std::vector<Field> fields;
  for (const Field& field : type.fields()) fields.push_back(change(field));
  return Type::structure(std::move(fields));
}

bool is_text(const Type& type) { return type.is(TypeKind::string) || type.is(TypeKind::bytes); }

bool holds_headers(const Type& type) {
  if (type.is(TypeKind::map)) return type.key().is(TypeKind::string) && is_text(type.element());
  if (!type.is(TypeKind::array) || !type.element().is(TypeKind::structure)) return false;
  const std::span<const Field> fields = type.element().fields();
  return fields.size() == 2 && fields[0].type.is(TypeKind::string) && is_text(fields[1].type);
}

std::optional<Field> take_column(const Properties& properties, std::string_view property, Stream& stream) {
  const std::optional<std::string> name = properties.column(property);
  if (!name) return std::nullopt;
  std::vector<Field>& columns = stream.value.columns;
  const auto found = std::ranges::find(columns, *name, &Field::name);
  if (found == columns.end()) {
    throw ScriptError(properties.span(property),
                      fmt::format("{} has no value column {}", spell_name(stream.name), spell_name(*name)),
                      "select what it should hold, and name that with AS");
  }
  Field taken = std::move(*found);
  columns.erase(found);
  if (columns.empty()) {
    throw ScriptError(properties.span(property), "the result has no value columns",
                      fmt::format("the column that {} names is not written to the value", property));
  }
  return taken;
}

/// As ksqlDB has it, so that the keys of two streams never share a name: ORDER_LINES gives OrderLinesKey.
std::string avro_key_name(std::string_view stream) {
  std::string name;
  bool starts_word = true;
  for (const char c : stream) {
    const bool is_letter = to_lower(c) != to_upper(c);
    if (is_letter || (is_digit(c) && !name.empty())) name += starts_word ? to_upper(c) : to_lower(c);
    starts_word = !is_letter && !is_digit(c);
  }
  return fmt::format("io.confluent.ksql.avro_schemas.{}Key", name);
}

void prepare(const Layout& own, bool preserves_case, Layout& written) {
  const formats::SchemaPtr schema = written.schema;
  const std::optional<std::int32_t> id = written.schema_id;
  written = own;
  if (schema) {
    written.schema = schema;
    written.schema_id = id;
  }
  if (!preserves_case) return;
  for (Field& column : written.columns) column = spelled_as_declared(column);
}

}  // namespace

Field without_spellings(Field field) {
  field.spelling.clear();
  field.type = with_fields(field.type, without_spellings);
  return field;
}

Field spelled_as_declared(Field field) {
  if (field.spelling.empty()) field.spelling = field.declared;
  field.type = with_fields(field.type, spelled_as_declared);
  return field;
}

void take_routing_columns(const Properties& properties, Stream& stream) {
  Writing& writing = stream.writing;
  writing.lineage = properties.flag("LINEAGE").value_or(false);
  writing.topic_column = take_column(properties, "TOPIC_COLUMN", stream);
  writing.headers_column = take_column(properties, "HEADERS_COLUMN", stream);
  if (writing.topic_column && !writing.topic_column->type.is(TypeKind::string)) {
    throw ScriptError(
        properties.span("TOPIC_COLUMN"),
        "a topic's name is a STRING, and this column is " + writing.topic_column->type.to_string(),
        "write CAST(... AS STRING)");
  }
  if (writing.headers_column && !holds_headers(writing.headers_column->type)) {
    throw ScriptError(
        properties.span("HEADERS_COLUMN"),
        "headers cannot be taken from a column of type " + writing.headers_column->type.to_string(),
        "it takes MAP<STRING, STRING> or ARRAY<STRUCT<key STRING, value STRING>>, or BYTES as the values");
  }
}

void prepare_writing(bool preserves_case, Stream& stream) {
  Writing& writing = stream.writing;
  prepare(stream.key, preserves_case, writing.key);
  prepare(stream.value, preserves_case, writing.value);
  if (writing.key.format == formats::Format::avro && writing.key.full_name.empty())
    writing.key.full_name = avro_key_name(stream.name);
}

void open_for_writing(Stream& stream, Span span) {
  const std::string name = spell_name(stream.name);
  if (stream.is_read_only)
    throw ScriptError(span, name + " is read-only", "remove SOURCE from its CREATE statement");
  if (stream.topics.size() > 1) {
    throw ScriptError(span, name + " has several topics, so it can only be read",
                      "declare a stream on one of them");
  }
  try {
    if (stream.schema && !stream.writing.value.schema)
      stream.writing.value.schema = stream.load_schema_for_writing();
  } catch (const UsageError& error) {
    throw ScriptError(span, fmt::format("the schema of {} cannot be written to: {}", name, error.what()),
                      error.hint());
  }
  for (const Layout* layout : {&stream.writing.key, &stream.writing.value}) {
    if (layout->columns.empty()) continue;
    if (const std::optional<std::string> objection = find_unsupported(*layout, formats::Direction::write))
      throw ScriptError(span, fmt::format("the {} of {} cannot be written: {}",
                                          layout->is_key ? "key" : "value", name, *objection));
  }
}

std::vector<Field> written_columns(const Stream& stream) {
  const Writing& writing = stream.writing;
  std::vector<Field> columns = writing.key.columns;
  columns.insert(columns.end(), writing.value.columns.begin(), writing.value.columns.end());
  if (writing.topic_column) columns.push_back(*writing.topic_column);
  if (writing.headers_column) columns.push_back(*writing.headers_column);
  return columns;
}

}  // namespace weir::plan
