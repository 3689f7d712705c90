#include "cli/table.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "json/writer.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t widest_column = 40;

std::string cell_of(json::Value value) {
  if (value.is(json::Kind::string)) return printable(value.text());
  std::string text;
  json::append_value(text, value);
  return printable(text);
}

}  // namespace

void Table::append(std::span<const std::string_view> rows, bool repeat_heading, std::string& out) {
  std::vector<Cells> lines;
  for (const std::string_view row : rows) {
    Cells& cells = lines.emplace_back();
    const std::optional<json::Value> object = parser_.parse(row);
    if (!object) {  // nested right up to the limit
      cells.push_back(printable(row));
      continue;
    }
    // PRINT's rows differ in their fields, so columns are found by name.
    for (const json::Member member : object->members()) {
      const std::string name = printable(member.name);
      const auto column = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
      if (column == names_.size()) names_.push_back(name);
      cells.resize(std::max(cells.size(), column + 1));
      cells[column] = cell_of(member.value);
    }
  }

  repeat_heading |= fit(names_);
  for (const Cells& cells : lines) repeat_heading |= fit(cells);
  if (repeat_heading) {
    append_line(names_, out);
    Cells rules;
    for (const std::size_t width : widths_) rules.emplace_back(width, '-');
    append_line(rules, out);
  }
  for (const Cells& cells : lines) append_line(cells, out);
}

bool Table::fit(const Cells& cells) {
  const std::vector<std::size_t> before = widths_;
  widths_.resize(std::max(widths_.size(), cells.size()));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    widths_[i] = std::max(widths_[i], std::min(utf8::length(cells[i]), widest_column));
  }
  return widths_ != before;
}

void Table::append_line(const Cells& cells, std::string& out) const {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    out += cells[i];
    if (i + 1 == cells.size()) break;
    out.append(widths_[i] - std::min(widths_[i], utf8::length(cells[i])), ' ').append(" | ");
  }
  out += '\n';
}

}  // namespace weir::cli
