#include "redrive/entry.hpp"

#include <fmt/format.h>

#include <limits>

#include "base/error.hpp"
#include "runtime/record_json.hpp"
#include "transport/files/record_line.hpp"

namespace weir::redrive {
namespace {

using json::Kind;

constexpr std::int64_t version = 1;

std::int64_t number_in(json::Value object, std::string_view name) {
  const std::optional<json::Value> value = object.find(name);
  return value && value->is(Kind::number) ? value->to_int64().value_or(0) : 0;
}

std::string_view text_in(json::Value object, std::string_view name) {
  const std::optional<json::Value> value = object.find(name);
  return value && value->is(Kind::string) ? value->text() : "";
}

}  // namespace

std::string topic_of(std::string_view group) { return fmt::format("{}-redrive", group); }

std::string entry_key(const runtime::Redelivery& again) {
  std::string out = fmt::format(R"({{"version":{},"attempt":{},"query":)", version, again.attempt);
  runtime::append_name(out, again.query);
  if (!again.role.empty()) {
    out += R"(,"step":)";
    runtime::append_name(out, again.role);
  }
  if (!again.to.empty()) {
    out += R"(,"to":)";
    runtime::append_name(out, again.to);
  }
  out += ',';
  Record record = again.record;
  record.value.reset();
  runtime::append_record_members(out, record);
  if (record.is_row) runtime::append_row_members(out, record);
  return out += '}';
}

std::optional<runtime::Redelivery> EntryReader::read(std::string_view key, Bytes value) {
  arena_.reset();
  const std::optional<json::Value> root = parser_.parse(key);
  if (!root || !root->is(Kind::object) || !root->find("query")) return std::nullopt;
  if (number_in(*root, "version") > version)
    throw RunError("the group's redrive topic has an entry that a newer weir wrote", "upgrade");
  const std::int64_t attempt = number_in(*root, "attempt");
  if (number_in(*root, "version") != version || attempt < 1 || attempt > std::numeric_limits<int>::max())
    return std::nullopt;
  const auto line = files::read_record_line(*root, forms_, arena_);
  if (!line || !line->replayable || !line->offset) return std::nullopt;

  runtime::Redelivery again{.record = line->record,
                            .query = text_in(*root, "query"),
                            .role = text_in(*root, "step"),
                            .to = text_in(*root, "to"),
                            .attempt = static_cast<int>(attempt)};
  Record& record = again.record;
  record.offset = *line->offset;
  record.value = value;
  if (!root->find("file")) return again;
  record.is_row = true;
  record.file = text_in(*root, "file");
  record.line = number_in(*root, "line");
  if (const std::optional<json::Value> description = root->find("row_form")) {
    const std::expected<const RowForm*, std::string> form = forms_.read(*description);
    if (!form) throw RunError("a redriven row cannot be read: " + form.error());
    record.form = *form;
  }
  return again;
}

}  // namespace weir::redrive
