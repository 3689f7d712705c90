#include "runtime/dead_letter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "runtime/lasting_headers.hpp"
#include "runtime/letter_headers.hpp"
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

/// What a redrive must know beyond the record, each member with a comma after it.
void append_history(std::string& out, const Rejection& rejection) {
  if (!rejection.role.empty()) append_member(out, "step", rejection.role);
  if (rejection.attempts > 0) out += fmt::format(R"("attempts":{},)", rejection.attempts);
  if (rejection.is_report) out += R"("report":true,)";
}

/// What follows a record's own members, each with a comma before it.
void append_origin(std::string& out, const Record& record) {
  if (!record.file.empty()) {
    append_row_members(out, record);
    // Either its bytes were too many to keep, or they are a broken line of a record file.
    if (!record.value || !record.is_row) out += not_replayable;
  }
  if (record.topic == plan::literals_topic) out += not_replayable;
}

/// For notes_header. `letter` has the key and the timestamp that its topic accepts.
std::string notes_on(const Rejection& rejection, const OutputRecord& letter) {
  const Record& record = rejection.record;
  std::string members = ",";
  append_history(members, rejection);
  if (letter.key && !record.key) members += R"("key":null,)";
  if (!letter.timestamp) members += fmt::format(R"("ts":{},)", record.timestamp);
  members.pop_back();
  append_origin(members, record);
  return members.empty() ? "" : "{" + members.substr(1) + "}";
}

/// The last resort, for a record too large to carry: it says where the record is.
std::string reference_json(const Rejection& rejection) {
  constexpr std::size_t error_characters = 200;
  std::string out = begin_letter(rejection, printable(rejection.fault.message, error_characters));
  append_place_members(out, rejection.record);
  return out.append(not_replayable).append("}");
}

/// The record's own headers, then the reason as Kafka Connect would give it.
std::span<const Header> connect_headers(const Rejection& rejection, std::string_view notes, Arena& arena) {
  const Record& record = rejection.record;
  const std::array<std::string_view, connect_header_names.size()> values = {
      arena.copy(record.topic),
      arena.copy(std::to_string(record.partition)),
      arena.copy(std::to_string(record.offset)),
      arena.copy(rejection.step),
      name_of(rejection.fault.stage),
      arena.copy(rejection.fault.message)};
  const std::span<Header> headers =
      arena.array<Header>(record.headers.size() + values.size() + (notes.empty() ? 0 : 1));
  auto next = std::ranges::copy(lasting_headers(record, arena), headers.begin()).out;
  for (std::size_t i = 0; i < values.size(); ++i)
    *next++ = {.name = connect_header_names[i], .value = values[i]};
  if (!notes.empty()) *next = {.name = notes_header, .value = arena.copy(notes)};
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
    if (!record.file.empty()) append_file_members(out, record);
    return out.append(not_replayable).append("}");
  }
  append_history(out, rejection);
  append_record_members(out, record);
  append_origin(out, record);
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
  letter.headers = connect_headers(rejection, notes_on(rejection, letter), arena);
  if (rejection.row.empty() && accepts_size(rules, letter)) return;

  letter.key = place_as_key(record, arena);
  letter.value = arena.copy(reference_json(rejection));
  letter.headers = {};
}

}  // namespace weir::runtime
