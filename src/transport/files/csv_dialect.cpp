#include "transport/files/csv_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "formats/delimited/fields.hpp"

namespace weir::files {
namespace {

using formats::delimited::trim_cell;
using Names = std::span<const std::string>;

constexpr std::size_t sample_lines = 64;
constexpr std::size_t sample_bytes = limits::mib;
/// The header may follow a title and notes.
constexpr std::size_t header_candidates = 10;
constexpr std::size_t names_shown = 12;

/// The first whole lines. A quiet pipe is not waited for once it has given a row.
std::string_view first_lines(Lookahead& text) {
  std::size_t end = 0;
  std::size_t lines = 0;
  bool has_row = false;
  while (lines < sample_lines) {
    if (const std::size_t next = text.held().find('\n', end); next != std::string_view::npos) {
      const std::string_view line = trim(text.held().substr(end, next - end));
      has_row = has_row || (!line.empty() && !line.contains("sep="));
      lines += line.empty() ? 0U : 1U;
      end = next + 1;
    } else if (text.held().size() > sample_bytes || (has_row && text.is_quiet())) {
      break;
    } else if (!text.extend()) {
      return text.held();
    }
  }
  return text.held().substr(0, end);
}

/// Excel's `sep=;`.
std::optional<char> announced_delimiter(std::string_view sample) {
  constexpr std::string_view word = "sep=";
  std::string_view line = sample.substr(0, sample.find_first_of("\r\n"));
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() != word.size() + 1 || !equals_ignoring_case(line.substr(0, word.size()), word))
    return std::nullopt;
  return can_delimit(line.back()) ? std::optional(line.back()) : std::nullopt;
}

/// A number, a date or a truth value, which a header would hardly hold.
bool looks_like_value(std::string_view cell) {
  if (equals_ignoring_case(cell, "true") || equals_ignoring_case(cell, "false")) return true;
  return std::ranges::any_of(cell, is_digit) && !std::string_view("eETZ").contains(cell.front()) &&
         cell.find_first_not_of("0123456789+-.,:/' %eETZ") == std::string_view::npos;
}

bool has_decimal_comma(std::string_view cell) {
  const std::size_t comma = cell.find_first_not_of("-0123456789.");
  if (comma == 0 || comma == std::string_view::npos || cell[comma] != ',') return false;
  const std::string_view decimals = cell.substr(comma + 1);
  return !decimals.empty() && decimals.size() != 3 && std::ranges::all_of(decimals, is_digit);
}

std::set<std::string> in_upper_case(Names names) {
  std::set<std::string> upper;
  for (const std::string& name : names) upper.insert(to_upper(trim_cell(name)));
  return upper;
}

std::vector<std::string> missing_from(Names header, Names columns) {
  const std::set<std::string> present = in_upper_case(header);
  std::vector<std::string> missing;
  for (const std::string& column : columns) {
    if (!present.contains(to_upper(trim_cell(column)))) missing.push_back(column);
  }
  return missing;
}

/// The sample as one delimiter would have it.
class Trial {
 public:
  Trial(std::string_view sample, CsvShape shape, Names columns)
      : columns_(columns), dialect_{.shape = shape} {
    read(sample);
    if (rows_.empty()) return;
    std::size_t& width = dialect_.shape.fields;
    if (const Cells* header = find_header()) {
      dialect_.header = header->cells;
      dialect_.shape.header_line = header->line;
      width = header->count;
    } else if (has_misplaced_name(rows_.front())) {
      dialect_.suspected_header = rows_.front().cells;
      width = columns_.size();
    } else {
      width =
          std::ranges::max_element(widths_, {}, &std::pair<const std::size_t, std::size_t>::second)->first;
      if (has_only_words(rows_.front()) && rows_.front().count == width)
        dialect_.suspected_header = rows_.front().cells;
    }
    steady_rows_ = widths_[width];
  }

  [[nodiscard]] const CsvDialect& dialect() const { return dialect_; }

  /// The higher, the likelier.
  [[nodiscard]] auto merit() const {
    const std::size_t width = dialect_.shape.fields;
    return std::tuple(dialect_.matched, width == columns_.size(), width > 1, steady_rows_, width);
  }

 private:
  struct Cells {
    std::int64_t line = 0;
    std::size_t count = 0;
    std::vector<std::string> cells;
  };

  void read(std::string_view sample) {
    std::vector<Row> rows;
    make_csv_splitter(dialect_.shape, limits::record_bytes)->split(sample, Next::end, rows);
    formats::delimited::FieldSplitter splitter(dialect_.shape.delimiter, max_header_fields);
    Arena arena;
    for (const Row& row : rows) {
      if (row.flaw != Flaw::none || splitter.split(row.text, arena)) continue;
      const std::span<const std::string_view> fields = splitter.fields();
      if (std::ranges::all_of(fields, &std::string_view::empty)) continue;
      ++widths_[splitter.count()];
      if (const auto number = std::ranges::find_if(fields, has_decimal_comma); number != fields.end())
        dialect_.comma_number = *number;
      if (rows_.size() == header_candidates) continue;
      Cells& kept = rows_.emplace_back(Cells{.line = row.line, .count = splitter.count()});
      for (const std::string_view field : fields) kept.cells.emplace_back(trim_cell(field));
    }
  }

  const Cells* find_header() {
    const Cells& first = rows_.front();
    if (columns_.empty()) return guess_header();
    for (const Cells& row : rows_) {
      const std::size_t matched = columns_.size() - missing_from(row.cells, columns_).size();
      // One name alone may be a value that happens to be spelled like a column.
      const bool one_is_enough =
          &row == &first && (columns_.size() == 1 || has_only_words(row)) && !has_misplaced_name(row);
      if (matched > 1 || (matched == 1 && one_is_enough)) {
        dialect_.matched = matched;
        return &row;
      }
    }
    return nullptr;
  }

  /// A title or a note fills few of the cells that the rows under it do.
  [[nodiscard]] const Cells* guess_header() const {
    const auto filled = [](const Cells& row) {
      return row.cells.size() -
             static_cast<std::size_t>(std::ranges::count_if(row.cells, &std::string::empty));
    };
    const std::size_t usual_width = std::ranges::max_element(widths_, {}, [](const auto& entry) {
                                      return std::pair(entry.second, entry.first);
                                    })->first;
    const std::size_t most = std::min(usual_width, filled(*std::ranges::max_element(rows_, {}, filled)));
    const auto is_title = [&](const Cells& row) {
      return filled(row) < most && (filled(row) == 1 || (row.count < usual_width && 2 * filled(row) <= most));
    };
    const auto row = std::ranges::find_if_not(rows_, is_title);
    if (heads_values({row, rows_.end()})) return &*row;
    // Above rows of words, a short row of the full width may as well be a header with nameless columns.
    if (has_only_words(*row) && (most > 2 || rows_.front().count != usual_width)) return &*row;
    return has_only_words(rows_.front()) || heads_values(rows_) ? &rows_.front() : nullptr;
  }

  /// Whether a row of words fits the columns as data, and names some, but none in that column's own place.
  [[nodiscard]] bool has_misplaced_name(const Cells& row) const {
    if (row.count != columns_.size() || !has_only_words(row)) return false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (equals_ignoring_case(row.cells[i], trim_cell(columns_[i]))) return false;
    }
    return missing_from(row.cells, columns_).size() < columns_.size();
  }

  static bool has_only_words(const Cells& row) { return std::ranges::none_of(row.cells, looks_like_value); }

  /// Whether the first has a word above a column of values, as a header with years among its names does.
  static bool heads_values(std::span<const Cells> rows) {
    const Cells& first = rows.front();
    const std::span<const Cells> others = rows.subspan(1);
    for (std::size_t i = 0; i < first.cells.size() && !others.empty(); ++i) {
      const auto has_value = [&](const Cells& row) {
        return i < row.cells.size() && looks_like_value(row.cells[i]);
      };
      if (!first.cells[i].empty() && !has_value(first) && std::ranges::all_of(others, has_value)) return true;
    }
    return false;
  }

  Names columns_;
  CsvDialect dialect_;
  std::vector<Cells> rows_;
  std::map<std::size_t, std::size_t> widths_;  // how many rows have each number of fields
  std::size_t steady_rows_ = 0;
};

std::string list_of(Names names) {
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), names_shown)))
    list += (list.empty() ? "" : ", ") + quote(name);
  return names.size() > names_shown ? fmt::format("{} and {} more", list, names.size() - names_shown) : list;
}

void warn_of_repeats(Names header, Names columns, const std::string& file) {
  const std::set<std::string> wanted = in_upper_case(columns);
  std::set<std::string> seen;
  for (const std::string& name : header) {
    const bool is_distinct = std::ranges::contains(columns, name) && std::ranges::count(header, name) == 1;
    if (!wanted.contains(to_upper(name)) || seen.insert(to_upper(name)).second || is_distinct) continue;
    return log::warn(
        fmt::format("{}: the header has {} more than once; only one is read", file, quote(name)));
  }
}

}  // namespace

CsvDialect detect_csv(Lookahead& text, char usual_delimiter, Names columns) {
  const std::string_view sample = first_lines(text);
  const std::optional<char> announced = announced_delimiter(sample);
  Trial best(sample,
             {.delimiter = announced.value_or(usual_delimiter), .has_delimiter_line = announced.has_value()},
             columns);
  for (const char delimiter : std::string_view(announced ? "" : "\t;,|")) {
    if (delimiter == usual_delimiter || !sample.contains(delimiter)) continue;
    Trial trial(sample, {.delimiter = delimiter}, columns);
    if (trial.dialect().shape.fields <= 1) continue;
    // Commas also stand in numbers and sentences, so they lose a tie.
    const bool wins_tie = best.dialect().shape.delimiter == ',' && delimiter != '|';
    if (wins_tie ? trial.merit() >= best.merit() : trial.merit() > best.merit()) best = std::move(trial);
  }
  return best.dialect();
}

void check_header(const CsvDialect& dialect, Names columns, const std::string& file) {
  if (!dialect.header.empty()) {
    if (dialect.shape.fields > max_header_fields) {
      throw RunError(fmt::format("cannot read {}: its header has more fields than the limit of {}", file,
                                 with_commas(max_header_fields)));
    }
    warn_of_repeats(dialect.header, columns, file);
    const std::vector<std::string> missing = missing_from(dialect.header, columns);
    if (missing.empty()) return;
    const std::string row =
        dialect.shape.header_line == 1 ? "its first row" : fmt::format("line {}", dialect.shape.header_line);
    return log::warn(fmt::format("{}: {} is taken as a header, but lacks {}, which will be NULL; it has {}",
                                 file, row, list_of(missing), list_of(dialect.header)));
  }
  if (dialect.suspected_header.empty()) return;
  const bool names_one = missing_from(dialect.suspected_header, columns).size() < columns.size();
  const std::string finding = fmt::format("its first row ({}) names {} of the columns ({}){}",
                                          list_of(dialect.suspected_header), names_one ? "only one" : "none",
                                          list_of(columns), names_one ? ", and in another's place" : "");
  if (dialect.shape.fields != columns.size()) {
    throw RunError(fmt::format("cannot read {}: {}", file, finding),
                   fmt::format("give it a header with the columns' names; without one, each row needs {}",
                               count_of(columns.size(), "field")));
  }
  log::warn(
      fmt::format("{}: {}, so it is taken as data, with the fields in the columns' order", file, finding));
}

}  // namespace weir::files
