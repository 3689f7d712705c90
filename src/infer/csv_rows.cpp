#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/arena.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "formats/delimited/fields.hpp"
#include "formats/delimited/local_number.hpp"
#include "infer/json_schema.hpp"
#include "infer/limits.hpp"
#include "infer/rows.hpp"
#include "types/number_text.hpp"

namespace weir::infer {
namespace {

namespace delimited = formats::delimited;
using json::Kind;

/// A postcode or a telephone number, which would not print as it was.
bool is_code(std::string_view text) {
  if (text.starts_with('+')) return !text.contains('.') && !text.contains(',');
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.size() > 1 && text[0] == '0' && is_digit(text[1]);
}

class CsvRows final : public Rows {
 public:
  CsvRows(const RowForm& form, CsvOrigin origin)
      : form_(form), is_file_(origin == CsvOrigin::file), splitter_(form.delimiter, max_csv_columns) {
    if (!form.header.empty()) table_of(form.header.size());
  }

  Verdict add(std::string_view row, std::int64_t line) override {
    if (Verdict fault = split(row)) return fault;
    if (!form_.header.empty() && splitter_.count() != form_.header.size()) {
      return Fault{.message = fmt::format("it has {}, and the header has {}",
                                          count_of(splitter_.count(), "field"), form_.header.size())};
    }
    Shape& table = table_of(splitter_.count());
    table.see(Kind::object, {}, line);
    for (std::size_t i = 0; i < table.members.size(); ++i) {
      const Cell cell = classify(splitter_.fields()[i]);
      if (cell.kind == Kind::null) continue;
      table.members[i].see(cell.kind, cell.text, line);
      ++table.members[i].holders;
    }
    return std::nullopt;
  }

  void settle() override {
    for (auto& [width, table] : by_width_) {
      if (table.values() >= table_.values()) table_ = std::move(table);
    }
    by_width_.clear();
  }

  void declare(Times times, Declaration& stream) const override {
    stream.format = formats::Format::delimited;
    for (const Shape& column : table_.members) {
      if (column.name.empty() && column.values() == 0) continue;  // a delimiter ends each line
      // Names are trimmed before they are matched, so a space stands for a column that has none.
      stream.add({.name = column.name.empty() ? " " : column.name,
                  .type = column.type(times),
                  .doubt = column.doubt()});
    }
    // A file's delimiter is found anew each time that it is read.
    if (is_file_ || form_.delimiter == ',') return;
    stream.properties.push_back("VALUE_DELIMITER=" + string_literal(form_.delimiter == '\t'
                                                                        ? "TAB"
                                                                        : std::string(1, form_.delimiter)));
  }

  [[nodiscard]] std::string json_schema() const override {
    Shape row{.kinds = table_.kinds};
    for (const Shape& column : table_.members) {
      if (column.name.empty() || std::ranges::contains(row.members, column.name, &Shape::name)) continue;
      Shape& property = row.members.emplace_back(column);
      if (column.values() == 0 || !column.type(Times::as_text).is(TypeKind::string)) continue;
      property.kinds = {};
      property.see(Kind::string, {}, 0);
    }
    return json_schema_of(row);
  }

  Verdict check(std::string_view row, const FieldListener& on_new_field) override {
    if (split(row) || splitter_.count() != table_.members.size()) return std::nullopt;
    for (std::size_t i = 0; i < table_.members.size(); ++i) {
      const Shape& column = table_.members[i];
      const std::string_view text = splitter_.fields()[i];
      if (column.name.empty() && column.values() == 0 && !text.empty())
        on_new_field(fmt::format("COL{}", i + 1));
      if (column.sole_kind() != Kind::number) continue;
      const Cell cell = classify(text);
      const bool changes = cell.kind == Kind::number ? column.numbers.would_change(cell.text)
                                                     : is_code(delimited::trim_cell(text));
      if (changes) return changed_number(column.name, column, text);
    }
    return std::nullopt;
  }

 private:
  struct Cell {
    Kind kind = Kind::null;
    std::string_view text;
  };

  Verdict split(std::string_view row) {
    arena_.reset();
    return splitter_.split(row, arena_);
  }

  /// Without a header, the width of most rows is that of the file.
  Shape& table_of(std::size_t width) {
    const auto [table, is_new] = by_width_.try_emplace(width);
    if (!is_new) return table->second;
    columns_ += width;
    if (width > max_csv_columns || columns_ > max_fields) {
      throw RunError(
          fmt::format("the rows have more columns than the limit of {}", with_commas(max_csv_columns)),
          "declare those that you need in a script");
    }
    for (std::size_t i = 0; i < width; ++i) {
      table->second.members.push_back(
          {.name = form_.header.empty() ? fmt::format("COL{}", i + 1) : form_.header[i]});
    }
    return table->second;
  }

  /// The text lasts until the next call.
  Cell classify(std::string_view field) {
    const std::string_view text = is_file_ ? delimited::trim_cell(field) : field;
    if (text.empty()) return {};
    if (equals_ignoring_case(text, "true") || equals_ignoring_case(text, "false"))
      return {.kind = Kind::boolean};
    const std::optional<std::string_view> number = as_number(text);
    return {.kind = number ? Kind::number : Kind::string, .text = number.value_or(text)};
  }

  std::optional<std::string_view> as_number(std::string_view text) {
    if (is_code(text)) return std::nullopt;
    const char decimal_mark = form_.delimiter == ';' ? ',' : '.';
    if (is_file_ && delimited::doubtful_mark(text).value_or(decimal_mark) != decimal_mark)
      return std::nullopt;
    if (split_number(text)) return text;
    // Marks without decimals are as likely to be those of an address, and a lone comma that of a list.
    const bool may_be_local =
        is_file_ && text.contains(',') && (form_.delimiter != ',' || text.contains('.'));
    if (!may_be_local || !delimited::to_plain_number(text, plain_)) return std::nullopt;
    if (!plain_.contains('.') || !split_number(plain_)) return std::nullopt;
    return plain_;
  }

  RowForm form_;
  bool is_file_;
  delimited::FieldSplitter splitter_;
  Arena arena_;
  std::string plain_;
  std::map<std::size_t, Shape> by_width_;
  std::size_t columns_ = 0;  // of all widths
  Shape table_;
};

}  // namespace

std::unique_ptr<Rows> make_csv_rows(const RowForm& form, CsvOrigin origin) {
  return std::make_unique<CsvRows>(form, origin);
}

}  // namespace weir::infer
