#include "cli/query_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/scripts.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t most_new_fields_shown = 10;
constexpr std::string_view whole_sample_hint = "--sample all infers the columns from every row";

/// As a whole word, in any letter case.
bool mentions(std::string_view query, std::string_view name) {
  const std::string text = fmt::format(" {} ", to_upper(query));
  const std::string word = to_upper(name);
  const auto is_of_word = [](char c) { return c == '_' || is_digit(c) || to_lower(c) != c; };
  for (std::size_t at = text.find(word, 1); at != std::string::npos; at = text.find(word, at + 1)) {
    if (!is_of_word(text[at - 1]) && !is_of_word(text[at + word.size()])) return true;
  }
  return false;
}

}  // namespace

QueryInput::QueryInput(const std::string& path, std::optional<std::uint64_t> sample_rows,
                       std::set<std::string>& topics)
    : path_(path),
      sample_(path, infer::FileSample::Purpose::query, sample_rows),
      stream_(sample_.declaration()) {
  stream_.name = infer::in_backticks(path);
  const std::string stem = stream_.topic;
  for (int number = 2; !topics.insert(stream_.topic).second; ++number)
    stream_.topic = fmt::format("{}-{}", stem, number);
}

files::TopicFile QueryInput::file() const {
  return {.topic = stream_.topic, .path = path_, .read_ahead = sample_.read_ahead()};
}

bool QueryInput::offer_time_column(const std::string& column) {
  const std::vector<infer::Column>& columns = stream_.columns;
  auto found = std::ranges::find(columns, column, &infer::Column::name);
  if (found == columns.end()) {
    found = std::ranges::find_if(
        columns, [&](const infer::Column& each) { return equals_ignoring_case(each.name, column); });
  }
  if (found == columns.end()) return false;
  if (stream_.time_column) return true;
  const Type& type = found->type;
  if (!type.is(TypeKind::bigint) && !type.is(TypeKind::timestamp) && !type.is(TypeKind::string)) {
    throw UsageError(fmt::format("--timestamp names {}, which in {} has the type {}", quote(column), name(),
                                 type.to_string()),
                     "a time is RFC 3339 text, or whole milliseconds since 1970");
  }
  stream_.time_column = static_cast<std::size_t>(found - columns.begin());
  return true;
}

void QueryInput::allow_lateness(const std::string& length) {
  if (length.find_first_of("'$") != std::string::npos)
    throw UsageError("--allowed-lateness takes a length of time, not " + quote(length),
                     "such as '5 SECONDS'");
  stream_.properties.push_back(fmt::format("ALLOWED_LATENESS='{}'", length));
}

bool QueryInput::has_times() const {
  return stream_.time_column || path_ == "-" || sample_.read_ahead() != nullptr;
}

void QueryInput::warn(std::string_view query) const {
  for (const std::string& omission : stream_.omissions)
    report("warning", fmt::format("{}: {}", name(), omission));
  for (const infer::Column& column : stream_.columns) {
    const std::string quoted = infer::in_backticks(column.name);
    if (!infer::is_reserved(column.name) || !mentions(query, column.name) || query.contains(quoted)) continue;
    report("warning",
           fmt::format("{} is a pseudo-column, and not the field of {}", to_upper(column.name), name()),
           fmt::format("write {} for the field", quoted));
  }
}

void QueryInput::explain(std::string_view query) const {
  for (const infer::Column& column : stream_.columns) {
    if (column.doubt.empty() || !mentions(query, column.name)) continue;
    report("note", fmt::format("{} in {} is a STRING because {}", quote(column.name), name(), column.doubt),
           "CAST converts the values that it can, and gives NULL for the others");
  }
}

Verdict QueryInput::screen(const Record& record) {
  if (sample_.is_whole() || std::cmp_less(record.offset, sample_.size()) || !record.value)
    return std::nullopt;
  Verdict fault = sample_.rows().check(
      *record.value, [this, &record](const std::string& field) { warn_of_new_field(field, record.line); });
  if (fault) fault->message += fmt::format("; {}", whole_sample_hint);
  return fault;
}

void QueryInput::warn_of_new_field(const std::string& field, std::int64_t line) {
  if (new_fields_.size() > most_new_fields_shown || !new_fields_.insert(field).second) return;
  const std::string what = new_fields_.size() > most_new_fields_shown
                               ? "more fields are left out"
                               : fmt::format("the field {} is left out", quote(field));
  report("warning",
         fmt::format("{} line {}: {}, since the columns come from the first {}", name(), line, what,
                     count_of(sample_.size(), "row")),
         new_fields_.size() == 1 ? whole_sample_hint : "");
}

}  // namespace weir::cli
