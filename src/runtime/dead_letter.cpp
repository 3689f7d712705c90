#include "runtime/dead_letter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "json/writer.hpp"
#include "runtime/lasting_headers.hpp"
#include "runtime/record_json.hpp"
#include "runtime/topic_rules.hpp"

namespace weir::runtime {
namespace {

using Form = plan::DeadLetters::Form;

constexpr std::string_view not_replayable = R"(,"replayable":false)";

void append_member(std::string& out, std::string_view name, std::string_view text) {
  out.append("\"").append(name).append("\":");
  append_name(out, text);
  out += ',';
}

std::string begin_letter(const Rejection& rejection, std::string_view error) {
  std::string out = "{";
  append_member(out, "error", error);
  append_member(out, "stage", name_of(rejection.fault.stage));
  append_member(out, "query", rejection.step);
  return out;
}

void append_file(std::string& out, const Record& record) {
  out += ',';
  append_member(out, "file", record.file);
  out += "\"line\":";
  json::append_integer(out, record.line);
}

/// What a replay needs to read a row of a CSV or Avro file again.
void append_form(std::string& out, const RowForm& form) {
  out += R"(,"row_form":{)";
  if (form.kind == RowForm::Kind::avro) {
    append_member(out, "kind", "avro");
    append_member(out, "schema", form.schema);
    out.back() = '}';
    return;
  }
  append_member(out, "kind", "csv");
  append_member(out, "delimiter", {&form.delimiter, 1});
  out += R"("header":[)";
  for (const std::string& name : form.header) {
    if (&name != &form.header.front()) out += ',';
    append_name(out, name);
  }
  out += "]}";
}

/// The last resort, for a record too large to carry: it says where the record is.
std::string reference_json(const Rejection& rejection) {
  constexpr std::size_t error_characters = 200;
  std::string out = begin_letter(rejection, printable(rejection.fault.message, error_characters));
  append_place_members(out, rejection.record);
  return out.append(not_replayable).append("}");
}

/// The record's own headers, then the reason as Kafka Connect would give it.
std::span<const Header> connect_headers(const Rejection& rejection, Arena& arena) {
  const Record& record = rejection.record;
  const std::array<Header, 6> added = {{
      {.name = "__connect.errors.topic", .value = arena.copy(record.topic)},
      {.name = "__connect.errors.partition", .value = arena.copy(std::to_string(record.partition))},
      {.name = "__connect.errors.offset", .value = arena.copy(std::to_string(record.offset))},
      {.name = "__connect.errors.connector.name", .value = arena.copy(rejection.step)},
      {.name = "__connect.errors.stage", .value = name_of(rejection.fault.stage)},
      {.name = "__connect.errors.exception.message", .value = arena.copy(rejection.fault.message)},
  }};
  const std::span<Header> headers = arena.array<Header>(record.headers.size() + added.size());
  std::ranges::copy(added, std::ranges::copy(lasting_headers(record, arena), headers.begin()).out);
  return headers;
}

/// Whether the value makes sense alone on a line of a file. A row of an Avro file needs its schema.
bool is_line(const Record& record) {
  return record.value && (record.form == nullptr || record.form->kind == RowForm::Kind::csv);
}

std::string_view place_as_key(const Record& record, Arena& arena) {
  return arena.copy(fmt::format("{}/{}/{}", record.topic, record.partition, record.offset));
}

}  // namespace

std::string dead_letter_json(const Rejection& rejection) {
  const Fault& fault = rejection.fault;
  const Record& record = rejection.record;
  std::string out = begin_letter(rejection, fault.message);
  // An empty pointer is the whole value, which only these two stages can mean.
  if (!fault.path.empty() || fault.stage == FaultStage::validate || fault.stage == FaultStage::type) {
    append_member(out, "path", fault.path);
  }
  if (!fault.keyword.empty()) append_member(out, "keyword", fault.keyword);
  if (!rejection.row.empty()) {
    append_place_members(out, record);
    out.append(R"(,"row":)").append(rejection.row);
    if (!record.file.empty()) append_file(out, record);
    return out.append(not_replayable).append("}");
  }
  append_record_members(out, record);
  if (!record.file.empty()) {
    append_file(out, record);
    if (record.form != nullptr) append_form(out, *record.form);
    // Either its bytes were too many to keep, or they are a broken line of a record file.
    if (!record.value || !record.is_row) out += not_replayable;
  }
  if (record.topic == plan::literals_topic) out += not_replayable;
  return out += '}';
}

std::string describe_place(const Record& record) {
  if (!record.file.empty()) return fmt::format("{} line {}", printable(record.file), record.line);
  if (record.offset == no_offset) return fmt::format("topic {} partition {}", record.topic, record.partition);
  return fmt::format("topic {} partition {} offset {}", record.topic, record.partition, record.offset);
}

std::string_view DeadLetterWriter::write(const Rejection& rejection, Output& out) const {
  const Record& record = rejection.record;
  const std::string_view json = out.arena.copy(dead_letter_json(rejection));
  OutputRecord& letter = out.records.emplace_back();
  letter.topic = destination_.id;
  letter.source_partition = record.partition;
  if (accepts_timestamp(destination_.wiring.rules, record.timestamp)) letter.timestamp = record.timestamp;
  if (destination_.wiring.writes_rows)
    letter.row = form_ == Form::original && is_line(record) ? *record.value : json;
  if (destination_.wiring.writes_records) fill_record(rejection, json, letter, out.arena);
  return json;
}

void DeadLetterWriter::fill_record(const Rejection& rejection, std::string_view json, OutputRecord& letter,
                                   Arena& arena) const {
  const Record& record = rejection.record;
  const TopicRules& rules = destination_.wiring.rules;
  if (form_ == Form::json || !rejection.row.empty()) {
    // Under the record's own key, compaction would drop all but the last of its letters.
    letter.key = rules.needs_key ? place_as_key(record, arena) : record.key;
    letter.value = json;
    letter.headers = lasting_headers(record, arena);
    if (accepts_size(rules, letter)) return;
  }

  letter.key = rules.needs_key && !record.key ? place_as_key(record, arena) : record.key;
  letter.value = record.value;
  letter.headers = connect_headers(rejection, arena);
  if (rejection.row.empty() && accepts_size(rules, letter)) return;

  letter.key = place_as_key(record, arena);
  letter.value = arena.copy(reference_json(rejection));
  letter.headers = {};
}

}  // namespace weir::runtime
