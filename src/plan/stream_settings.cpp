#include "plan/stream_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "plan/topic_names.hpp"

namespace weir::plan {
namespace {

using namespace std::string_view_literals;
using formats::Format;

constexpr std::array unsupported_formats = {"AVRO"sv, "DELIMITED"sv, "JSON_SR"sv,
                                            "NONE"sv, "PROTOBUF"sv,  "PROTOBUF_NOSR"sv};

/// `own` is KEY_FORMAT or VALUE_FORMAT; FORMAT stands for both.
void apply_format(const Properties& properties, std::string_view own, formats::Layout& layout) {
  if (properties.has(own) && properties.has("FORMAT")) {
    throw ScriptError(properties.span(own), fmt::format("both FORMAT and {} are given", own),
                      "FORMAT sets the key's and the value's: use it alone, or KEY_FORMAT and VALUE_FORMAT");
  }
  const std::string_view property = properties.has(own) ? own : "FORMAT";
  if (const std::string name = to_upper(properties.text(property).value_or(""));
      std::ranges::contains(unsupported_formats, name)) {
    throw ScriptError(properties.span(property), fmt::format("the {} format is not supported yet", name),
                      "the formats are JSON and KAFKA");
  }
  if (const std::optional<std::string> name = properties.choice(property, formats::format_names())) {
    layout.format = *formats::find_format(*name);
  }
  if (const std::optional<std::string> objection =
          formats::find_unsupported(layout, formats::Direction::read)) {
    throw ScriptError(
        properties.span(property), *objection,
        layout.format == Format::kafka ? fmt::format("set {}='JSON'", own) : "make the map's keys STRING");
  }
}

void apply_wrapping(const Properties& properties, formats::Layout& value) {
  const std::optional<bool> wrap = properties.flag("WRAP_SINGLE_VALUE");
  value.wrapped = wrap.value_or(value.format != Format::kafka);
  if (!wrap) return;
  const Span span = properties.span("WRAP_SINGLE_VALUE");
  if (value.columns.size() != 1) {
    throw ScriptError(span,
                      fmt::format("WRAP_SINGLE_VALUE is for one value column, not {}", value.columns.size()),
                      "remove the property");
  }
  if (*wrap && value.format == Format::kafka) {
    throw ScriptError(span, "the KAFKA format cannot wrap a value", "remove the property");
  }
}

bool has_map(const Type& type) {
  return type.is(TypeKind::map) || std::ranges::any_of(type.fields(), has_map, &Field::type);
}

void apply_dead_letters(const Properties& properties, DeadLetters& dead_letters) {
  if (const std::optional<std::string> topic = properties.text("DEAD_LETTER_TOPIC")) {
    dead_letters.topic = topic_named(*topic, properties.span("DEAD_LETTER_TOPIC"));
  }
  if (const std::optional<std::string> form = properties.choice("DEAD_LETTER_FORMAT", {"JSON", "ORIGINAL"})) {
    dead_letters.form = *form == "JSON" ? DeadLetters::Form::json : DeadLetters::Form::original;
  }
}

}  // namespace

void apply_settings(const Properties& properties, Stream& stream) {
  stream.topic =
      topic_named(properties.text("KAFKA_TOPIC").value_or(stream.name), properties.span("KAFKA_TOPIC"));
  stream.topic.partitions = properties.count("PARTITIONS");
  stream.topic.replicas = properties.count("REPLICAS");

  if (const auto column = std::ranges::find_if(stream.key.columns, has_map, &Field::type);
      column != stream.key.columns.end()) {
    throw ScriptError(stream.span, fmt::format("the key column {} holds a MAP", spell_name(column->name)),
                      "equal maps need not have equal bytes, so they cannot be keys");
  }
  apply_format(properties, "KEY_FORMAT", stream.key);
  apply_format(properties, "VALUE_FORMAT", stream.value);
  stream.key.wrapped = stream.key.columns.size() > 1;
  apply_wrapping(properties, stream.value);
  apply_dead_letters(properties, stream.dead_letters);
  stream.used.assign(stream.column_count(), false);
}

void require_unreserved(const std::string& column, Span span) {
  // ROWVALUE is not among them: ksqlDB has no such name, so its scripts may use it.
  constexpr std::array reserved = {"ROWTIME"sv, "ROWPARTITION"sv, "ROWOFFSET"sv, "WINDOWSTART"sv,
                                   "WINDOWEND"sv};
  if (!std::ranges::contains(reserved, column)) return;
  throw ScriptError(span, column + " is a reserved column name", "give the column another name");
}

}  // namespace weir::plan
