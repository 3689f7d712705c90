#include "redrive/census.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "base/reason.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "types/temporal.hpp"

namespace weir::redrive {
namespace {

constexpr std::size_t name_characters = 60;
constexpr std::size_t text_characters = 300;

std::string shown(const Bytes& bytes) { return bytes ? printable(*bytes, text_characters) : "null"; }

std::string place_of(const Record& record) {
  if (!record.file.empty()) return fmt::format("{} line {}", shown(record.file), record.line);
  return fmt::format("topic {} partition {} offset {}", shown(record.topic), record.partition, record.offset);
}

}  // namespace

void Census::add(const Letter& letter, const Remark& remark) {
  Group group{.stage = std::string(name_of(letter.stage)),
              .query = printable(letter.query, name_characters),
              .reason = shown(reason_of(letter.error)),
              .word = std::string(remark.word),
              .cause = shown(reason_of(remark.why))};
  const bool has_room = rows_.size() < most_rows || rows_.contains(group);
  if (!has_room) group = {.stage = "...", .query = "...", .reason = "other reasons", .word = group.word};
  Row& row = rows_[std::move(group)];
  if (row.count++ == 0 && has_room) row.why = shown(remark.why);
  ++count_;
}

std::string Census::table(std::string_view heading) const {
  if (rows_.empty()) return "";
  std::vector<const std::pair<const Group, Row>*> rows;
  rows.reserve(rows_.size());
  std::array<std::size_t, 4> widths = {std::string_view("letters").size(), heading.size(),
                                       std::string_view("stage").size(), std::string_view("query").size()};
  for (const auto& entry : rows_) {
    rows.push_back(&entry);
    widths[0] = std::max(widths[0], with_commas(entry.second.count).size());
    widths[1] = std::max(widths[1], entry.first.word.size());
    widths[2] = std::max(widths[2], entry.first.stage.size());
    widths[3] = std::max(widths[3], utf8::length(entry.first.query));
  }
  std::ranges::stable_sort(rows, std::greater(), [](const auto* entry) { return entry->second.count; });

  const auto line = [&](std::string_view count, const Group& group) {
    return fmt::format("{:>{}}  {:{}}  {:{}}  {:{}}  {}\n", count, widths[0], group.word, widths[1],
                       group.stage, widths[2], group.query, widths[3], group.reason);
  };
  std::string out =
      line("letters", {.stage = "stage", .query = "query", .reason = "reason", .word = std::string(heading)});
  for (const auto* entry : rows) {
    out += line(with_commas(entry->second.count), entry->first);
    if (!entry->second.why.empty()) out += fmt::format("{:{}}    {}\n", "", widths[0], entry->second.why);
  }
  return out;
}

std::string Census::totals() const {
  std::map<std::string_view, std::uint64_t> counts;
  for (const auto& [group, row] : rows_) counts[group.word] += row.count;
  std::string out;
  for (const auto& [word, count] : counts)
    out += fmt::format("{}{} {}", out.empty() ? "" : ", ", with_commas(count), word);
  return out;
}

std::string describe(const Letter& letter, const Remark& remark) {
  const Record& record = letter.record;
  std::string out = place_of(record) + ", ";
  temporal::append_timestamp(out, record.timestamp);
  out += fmt::format("Z: {}{}{}\n", remark.word, remark.why.empty() ? "" : ": ", shown(remark.why));
  out += fmt::format("  {} in {}: {}\n", name_of(letter.stage), printable(letter.query, name_characters),
                     shown(letter.error));
  if (letter.attempts > 0) out += fmt::format("  attempts: {}\n", letter.attempts);
  if (record.key) out += fmt::format("  key: {}\n", shown(record.key));
  if (letter.is_replayable) out += fmt::format("  payload: {}\n", shown(record.value));
  return out;
}

}  // namespace weir::redrive
