#include "redrive/letter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "json/writer.hpp"
#include "runtime/letter_headers.hpp"
#include "runtime/record_json.hpp"
#include "transport/files/record_line.hpp"

namespace weir::redrive {
namespace {

using json::Kind;

std::optional<std::string_view> string_in(json::Value object, std::string_view name) {
  const std::optional<json::Value> value = object.find(name);
  return value && value->is(Kind::string) ? std::optional(value->text()) : std::nullopt;
}

std::optional<std::int64_t> integer_in(json::Value object, std::string_view name) {
  const std::optional<json::Value> value = object.find(name);
  return value && value->is(Kind::number) ? value->to_int64() : std::nullopt;
}

template <class Number>
bool read_number(const Bytes& bytes, Number& number) {
  const std::string_view text = bytes.value_or("");
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}

/// Of a letter that holds no record.
Record place_in(json::Value object) {
  return {.topic = string_in(object, "topic").value_or(""),
          .partition = static_cast<std::int32_t>(integer_in(object, "partition").value_or(0)),
          .offset = integer_in(object, "offset").value_or(0),
          .timestamp = integer_in(object, "ts").value_or(0),
          .file = string_in(object, "file").value_or(""),
          .line = integer_in(object, "line").value_or(0)};
}

/// All of a letter but its record.
std::expected<Letter, std::string> reason_in(json::Value object) {
  const auto* const stage = std::ranges::find(fault_stage_names, string_in(object, "stage").value_or(""));
  if (stage == fault_stage_names.end())
    return std::unexpected(fmt::format(R"("stage" must be one of {})", fmt::join(fault_stage_names, ", ")));
  const std::optional<std::string_view> query = string_in(object, "query");
  if (!query) return std::unexpected(R"("query" must name the step that rejected the record)");
  const std::int64_t attempts = object.find("attempts") ? integer_in(object, "attempts").value_or(-1) : 0;
  if (attempts < 0 || attempts >= std::numeric_limits<int>::max())
    return std::unexpected(R"("attempts" must hold a whole number from 0)");
  const std::string_view to = string_in(object, "to").value_or("");
  if (to.empty() && object.find("to"))
    return std::unexpected(R"("to" must name the step that is to have the record)");
  const std::optional<json::Value> report = object.find("report");
  return Letter{.error = string_in(object, "error").value_or(""),
                .stage = static_cast<FaultStage>(stage - fault_stage_names.begin()),
                .query = *query,
                .role = string_in(object, "step").value_or(""),
                .to = to,
                .attempts = static_cast<int>(attempts),
                .is_report = report && report->is(Kind::boolean) && report->boolean()};
}

}  // namespace

std::optional<Letter> LetterReader::of_record(const Record& record) {
  arena_.reset();
  return unwrap(record);
}

std::expected<std::optional<Letter>, std::string> LetterReader::of_line(std::string_view line) {
  arena_.reset();
  const std::optional<json::Value> root = parser_.parse(line);
  if (root && root->is(Kind::object) && (root->find("stage") || root->find("query") || root->find("error")))
    return read(*root, line);
  const auto parsed = files::parse_record_line(line, parser_, forms_, arena_);
  if (!parsed) return std::unexpected(parsed.error());
  return unwrap(parsed->record);
}

std::optional<Letter> LetterReader::unwrap(const Record& record) {
  const std::optional<std::string> original = json_of_original(record);
  // A letter in JSON has just its record's headers, which may be those of an earlier letter.
  std::optional<Letter> letter = of_json(record.value.value_or(""));
  if (!original) return letter;
  if (letter && letter->record.headers.size() == record.headers.size()) return letter;
  return of_json(arena_.copy(*original));
}

std::optional<Letter> LetterReader::of_json(std::string_view text) {
  const std::optional<json::Value> root = parser_.parse(text);
  if (!root || !root->is(Kind::object)) return std::nullopt;
  if (text.contains('\n') || text.contains('\r')) {
    std::string line;
    json::append_value(line, *root);
    text = arena_.copy(line);
  }
  const std::expected<Letter, std::string> letter = read(*root, text);
  return letter ? std::optional(*letter) : std::nullopt;
}

std::expected<Letter, std::string> LetterReader::read(json::Value object, std::string_view text) {
  std::expected<Letter, std::string> letter = reason_in(object);
  if (!letter) return letter;
  const auto line = files::read_record_line(object, forms_, arena_);
  if (!line) return std::unexpected(line.error());
  letter->json = text;
  letter->is_replayable = line->replayable;
  letter->record = line->replayable ? line->record : place_in(object);
  if (!line->replayable) return letter;
  if (!line->offset) return std::unexpected(R"(it has no "offset", by which its record is known)");
  letter->record.offset = *line->offset;
  return letter;
}

std::optional<std::string> LetterReader::json_of_original(const Record& record) {
  std::span<const Header> headers = record.headers;
  std::string_view notes = "{}";
  if (!headers.empty() && headers.back().name == runtime::notes_header) {
    notes = headers.back().value.value_or("");
    headers = headers.first(headers.size() - 1);
  }
  if (headers.size() < runtime::connect_header_names.size()) return std::nullopt;
  const std::span<const Header> added = headers.last(runtime::connect_header_names.size());
  if (!std::ranges::equal(added, runtime::connect_header_names, {}, &Header::name)) return std::nullopt;

  Record source = record;
  source.topic = added[0].value.value_or("");
  source.headers = headers.first(headers.size() - added.size());
  const std::optional<json::Value> noted = parser_.parse(notes);
  if (!read_number(added[1].value, source.partition) || !read_number(added[2].value, source.offset) ||
      !noted || !noted->is(Kind::object))
    return std::nullopt;

  std::string out = "{";
  const auto append_label = [&](std::string_view name) {
    runtime::append_name(out, name);
    out += ':';
  };
  for (const auto& [name, header] :
       {std::pair("error", added[5]), std::pair("stage", added[4]), std::pair("query", added[3])}) {
    append_label(name);
    runtime::append_name(out, header.value.value_or(""));
    out += ',';
  }
  for (const json::Member member : noted->members()) {
    if (member.name == "key") {
      source.key.reset();
    } else if (member.name == "ts") {
      source.timestamp = integer_in(*noted, "ts").value_or(source.timestamp);
    } else {
      append_label(member.name);
      json::append_value(out, member.value);
      out += ',';
    }
  }
  runtime::append_record_members(out, source);
  return out += '}';
}

}  // namespace weir::redrive
