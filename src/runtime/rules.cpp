#include "runtime/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "json/writer.hpp"

namespace weir::runtime {
namespace {

Fault invalid(std::string message, std::string path = {}) {
  return {.stage = FaultStage::validate, .message = std::move(message), .path = std::move(path)};
}

std::string path_of(const plan::Stream& stream, std::size_t column, const Record& record) {
  std::string path;
  const bool is_field = column < stream.key.columns.size()
                            ? record.is_row
                            : stream.value.wrapped || stream.value.format == formats::Format::delimited;
  if (is_field) json::append_pointer_step(path, stream.column(column).declared_name());
  return path;
}

Fault failed_check(const plan::Stream& stream, const plan::Check& check, const expr::Frame& failed) {
  constexpr std::size_t shown_columns = 5;
  constexpr std::size_t shown_characters = 80;
  const std::optional<std::string>& failure = failed.failure;
  std::string message = check.name.empty() ? "" : fmt::format("constraint {}: ", printable(check.name));
  message +=
      fmt::format("CHECK ({}) {}", check.condition.label, failure ? "failed: " + *failure : "is false");

  std::string_view separator = failure ? ", for " : " for ";
  for (const plan::Check::Input& input :
       std::span(check.inputs).first(std::min(check.inputs.size(), shown_columns))) {
    expr::Frame frame{.row = failed.row, .arena = failed.arena};
    const Value value = input.read.code->evaluate(frame);
    const auto encoder =
        formats::make_encoder({.columns = {Field{.type = input.read.code->type()}}, .wrapped = false});
    Bytes json;
    if (encoder->encode({&value, 1}, json)) json = "...";
    message += fmt::format("{}{} = {}", separator, input.read.label,
                           printable(json.value_or("null"), shown_characters));
    separator = ", ";
  }
  const std::optional<std::size_t> only =
      check.inputs.size() == 1 ? check.inputs.front().position : std::nullopt;
  return invalid(std::move(message), only ? path_of(stream, *only, *failed.row->origin) : "");
}

}  // namespace

Verdict enforce_rules(const plan::Stream& stream, const Row& row, Arena& arena) {
  if (row.null_value)
    return stream.not_null.empty() || stream.table ? Verdict() : invalid("the value is null");
  for (const std::size_t column : stream.not_null) {
    if (!row.columns[column].is_null()) continue;
    return invalid(fmt::format("required {} {} is missing or null (NOT NULL)",
                               column < stream.key.columns.size() ? "key" : "field",
                               quote(stream.column(column).declared_name())),
                   path_of(stream, column, *row.origin));
  }
  for (const plan::Check& check : stream.checks) {
    expr::Frame frame{.row = &row, .arena = arena};
    const Value holds = check.condition.code->evaluate(frame);
    // As the SQL standard has it, only FALSE breaks a constraint. NULL is for NOT NULL to refuse.
    if (frame.failure || (!holds.is_null() && !holds.as_boolean())) return failed_check(stream, check, frame);
  }
  return std::nullopt;
}

Verdict stamp(const expr::Labelled& event_time, Arena& arena, Row& row) {
  expr::Frame frame{.row = &row, .arena = arena};
  const Value time = event_time.code->evaluate(frame);
  if (!frame.failure && !time.is_null() && time.as_integer() >= 0) {
    row.timestamp = time.as_integer();
    return std::nullopt;
  }
  std::string why =
      time.is_null() ? "is missing or null" : fmt::format("is before 1970: {}", time.as_integer());
  if (frame.failure) why = "cannot be read: " + *frame.failure;
  return Fault{.stage = FaultStage::time,
               .message = fmt::format("the event time in {} {}", event_time.label, why)};
}

}  // namespace weir::runtime
