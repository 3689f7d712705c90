#include "plan/stream_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "functions/time_pattern.hpp"
#include "plan/format_settings.hpp"
#include "plan/scope.hpp"
#include "plan/topic_names.hpp"
#include "plan/writing.hpp"

namespace weir::plan {
namespace {

using sql::ExprKind;

/// The expression that gives epoch milliseconds from the TIMESTAMP column.
sql::Expr time_of(const sql::Expr& column, const Type& type, const Properties& properties) {
  if (!type.is(TypeKind::string)) {
    properties.refuse("TIMESTAMP_FORMAT", "a STRING column", "remove it: this column is " + type.to_string());
    if (type.is(TypeKind::bigint) || type.is(TypeKind::timestamp)) return column;
    throw ScriptError(column.span,
                      fmt::format("the TIMESTAMP column {} is {}", spell_name(column.text), type.to_string()),
                      "it must be a BIGINT of milliseconds, a TIMESTAMP or a STRING");
  }
  const std::optional<std::string> format = properties.text("TIMESTAMP_FORMAT");
  if (!format)
    return {
        .kind = ExprKind::cast, .span = column.span, .type = Type(TypeKind::timestamp), .operands = {column}};
  if (const auto compiled = functions::TimePattern::compile(*format); !compiled) {
    throw ScriptError(properties.span("TIMESTAMP_FORMAT"), compiled.error(),
                      "without it, the column is read as RFC 3339");
  }
  const sql::Expr pattern{
      .kind = ExprKind::string_literal, .span = properties.span("TIMESTAMP_FORMAT"), .text = *format};
  return {.kind = ExprKind::call,
          .span = column.span,
          .text = "STRINGTOTIMESTAMP",
          .operands = {column, pattern}};
}

void apply_event_time(const Properties& properties, const Catalog& catalog, Stream& stream) {
  const std::optional<std::string> name = properties.column("TIMESTAMP");
  if (!name) {
    properties.refuse("TIMESTAMP_FORMAT", "a TIMESTAMP column", "add TIMESTAMP='column'");
    return;
  }
  const Relation relation = Relation::of(stream, 0);
  Scope scope(catalog, relation, stream.name, &stream.used);
  const sql::Expr column{.kind = ExprKind::column, .span = properties.span("TIMESTAMP"), .text = *name};
  const std::size_t position = scope.resolve(column);
  if (position >= stream.column_count() && *name != "ROWTIME")
    throw ScriptError(column.span, "TIMESTAMP takes a key or value column",
                      "remove it to use the record's own time");
  expr::Labelled time = scope.compile(time_of(column, scope.column(position).type, properties));
  time.label = printable(spell_name(*name));
  stream.event_time = std::make_shared<const expr::Labelled>(std::move(time));
}

}  // namespace

void apply_topics(const Properties& properties, const Settings& settings, Stream& stream) {
  std::vector<std::string> names = properties.list("KAFKA_TOPIC");
  const Span span = properties.span("KAFKA_TOPIC");
  if (names.empty() && !stream.is_result) {
    throw ScriptError(stream.span, spell_name(stream.name) + " has no KAFKA_TOPIC",
                      "add WITH (KAFKA_TOPIC='...', VALUE_FORMAT='JSON')");
  }
  if (names.empty()) names.push_back(settings.topic_prefix + stream.name);
  if (names.size() > 1 && stream.is_result)
    throw ScriptError(span, "a query writes to one topic",
                      "TOPIC_COLUMN sends each record to a topic of its own");

  for (const std::string& name : names) {
    if (std::ranges::contains(stream.topics, name, &TopicSettings::name))
      throw ScriptError(span, fmt::format("the topic {} is listed twice", quote(name)), "remove one of them");
    TopicSettings& topic = stream.topics.emplace_back(topic_named(name, span));
    topic.partitions = properties.count("PARTITIONS");
    topic.replicas = properties.count("REPLICAS");
    topic.retention_millis = properties.retention("RETENTION_MS");
    if (stream.is_result && !topic.partitions) topic.partitions = settings.partitions;
    if (stream.is_result && !topic.replicas) topic.replicas = settings.replicas;
  }
}

DeadLetterChoices dead_letter_choices(const Properties& properties) {
  DeadLetterChoices choices;
  if (const std::optional<std::string> topic = properties.text("DEAD_LETTER_TOPIC"))
    choices.topic = topic_named(*topic, properties.span("DEAD_LETTER_TOPIC"));
  if (const std::optional<std::string> form = properties.choice("DEAD_LETTER_FORMAT", {"JSON", "ORIGINAL"}))
    choices.form = *form == "JSON" ? DeadLetters::Form::json : DeadLetters::Form::original;
  return choices;
}

void apply_time_rules(const Properties& properties, TimeRules& time) {
  time.allowed_lateness = properties.duration("ALLOWED_LATENESS", 0).value_or(time.allowed_lateness);
  if (properties.has("IDLE_TIMEOUT")) time.idle_timeout = properties.duration("IDLE_TIMEOUT");
  if (properties.has("MAX_FUTURE_SKEW")) time.max_future_skew = properties.duration("MAX_FUTURE_SKEW");
}

std::optional<TableRules> table_rules(const Properties& properties, bool is_table) {
  if (!is_table) {
    for (const char* name : {"LOAD_FIRST", "GLOBAL", "TTL"})
      properties.refuse(name, "a table", "remove it, or write CREATE TABLE");
    return std::nullopt;
  }
  const bool is_global = properties.flag("GLOBAL").value_or(false);
  const bool loads_first = properties.flag("LOAD_FIRST").value_or(is_global);
  if (is_global && !loads_first)
    throw ScriptError(properties.span("LOAD_FIRST"), "a GLOBAL table is always loaded first",
                      "remove LOAD_FIRST");
  return TableRules{
      .loads_first = loads_first, .is_global = is_global, .ttl_millis = properties.duration("TTL")};
}

void finish_stream(const Properties& properties, Catalog& catalog, Stream& stream) {
  finish_formats(properties, catalog.settings(), stream);
  prepare_writing(catalog.settings().preserves_case, stream);
  const DeadLetterChoices choices = dead_letter_choices(properties);
  stream.dead_letters.topic = choices.topic.value_or(stream.dead_letters.topic);
  stream.dead_letters.form = choices.form.value_or(stream.dead_letters.form);
  apply_time_rules(properties, stream.time);
  if (stream.window)
    properties.refuse("TTL", "a table without windows", "remove it: windows end by themselves");
  stream.used.assign(stream.column_count(), false);
  apply_event_time(properties, catalog, stream);
}

}  // namespace weir::plan
