#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "formats/common/coercion.hpp"
#include "formats/common/field_matching.hpp"
#include "formats/common/reading.hpp"
#include "formats/delimited/delimited.hpp"
#include "formats/delimited/fields.hpp"
#include "formats/delimited/local_number.hpp"
#include "types/number_text.hpp"
#include "types/temporal.hpp"

namespace weir::formats::delimited {
namespace {

using Positions = std::vector<std::optional<std::size_t>>;

/// The years 1 to 9999, in days since 1970.
constexpr IntegerRange calendar_days = {.min = -719'162, .max = 2'932'896};

Positions in_order(std::size_t count) {
  Positions positions(count);
  for (std::size_t i = 0; i < count; ++i) positions[i] = i;
  return positions;
}

/// As for any schema, and then in any letter case among the names that no other column has taken.
Positions match_header(std::span<const Field> columns, std::span<const std::string> header) {
  std::vector<std::string> names;
  names.reserve(header.size());
  for (const std::string& name : header) names.emplace_back(trim_cell(name));
  Positions positions = match_fields(columns, names);

  std::vector<bool> taken(names.size());
  for (const std::optional<std::size_t> position : positions) {
    if (position) taken[*position] = true;
  }
  std::map<std::string, std::size_t> spare;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!taken[i]) spare.emplace(to_upper(names[i]), i);
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto found = spare.find(to_upper(trim_cell(columns[i].written_name())));
    if (!positions[i] && found != spare.end()) positions[i] = found->second;
  }
  return positions;
}

bool is_whole(const Type& type) { return type.is(TypeKind::integer) || type.is(TypeKind::bigint); }

std::string_view advice_for(const Type& type, std::string_view text) {
  if (type.is_nested()) return "; CSV holds no nested values";
  if (type.is(TypeKind::date)) return "; write it as 2026-01-31";
  if (type.is(TypeKind::time)) return "; write it as 18:30:00";
  if (type.is(TypeKind::timestamp)) return "; write it as 2026-01-31T18:30:00";
  if (type.is(TypeKind::bytes)) return ", which is not Base64";
  if (is_whole(type) && text.contains("E+")) return "; a spreadsheet may have rounded a long number";
  return "";
}

class DelimitedDecoder final : public Decoder {
 public:
  /// `form` is null for a Kafka record.
  DelimitedDecoder(const RowForm* form, const Layout& layout, const DecoderOptions& options)
      : is_row_(form != nullptr),
        has_header_(is_row_ && !form->header.empty()),
        delimiter_(is_row_ ? form->delimiter : layout.delimiter),
        // Spreadsheets use semicolons where the comma is taken.
        decimal_mark_(delimiter_ == ';' ? ',' : '.'),
        field_count_(has_header_ ? form->header.size() : layout.columns.size()),
        splitter_(delimiter_, field_count_) {
    const Positions positions =
        has_header_ ? match_header(layout.columns, form->header) : in_order(layout.columns.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (!positions[i] || (i < options.skipped.size() && options.skipped[i])) continue;
      const Field& column = layout.columns[i];
      cells_.push_back(
          {.field = *positions[i],
           .column = i,
           .type = column.type,
           .is_numeric = column.type.is_numeric(),
           .name = has_header_ ? printable(trim_cell(form->header[*positions[i]])) : column.written_name()});
    }
  }

  Verdict decode(Payload& payload, std::span<Value> columns, Arena& arena) override {
    const std::string_view bytes = payload.bytes();
    // That is how a lone NULL is written, here and by ksqlDB.
    if (bytes.empty() && field_count_ == 1) {
      std::ranges::fill(columns, Value());
      return std::nullopt;
    }
    if (Verdict fault = splitter_.split(bytes, arena)) return with_likely_cause(std::move(*fault), bytes);
    if (splitter_.count() != field_count_) return with_likely_cause(wrong_count(), bytes);

    const bool is_utf8 = utf8::is_valid(bytes);
    const std::span<const std::string_view> fields = splitter_.fields();
    std::ranges::fill(columns, Value());
    for (const Cell& cell : cells_) {
      const std::string_view text = fields[cell.field];
      if (text.empty()) continue;
      if ((is_utf8 || check_encoding(text)) && read(cell, text, columns[cell.column], arena)) continue;
      trail_.fail_within(cell.name);
      return with_likely_cause(trail_.take_fault(), bytes);
    }
    return std::nullopt;
  }

 private:
  /// A field that a column is read from.
  struct Cell {
    std::size_t field = 0;
    std::size_t column = 0;
    Type type;
    bool is_numeric = false;
    std::string name;
  };

  bool read(const Cell& cell, std::string_view text, Value& out, Arena& arena) {
    if (cell.type.is(TypeKind::string)) {
      out = Value::of_text(text);
      return true;
    }
    if (is_row_ && cell.is_numeric && !check_marks(cell.type, trim_cell(text))) return false;
    if (is_row_ && (cell.type.is(TypeKind::date) || cell.type.is(TypeKind::timestamp))) {
      const std::string_view digits = trim_cell(text);
      if (const std::optional<std::int64_t> count = parse_integer(digits))
        return cell.type.is(TypeKind::date) ? read_days(digits, *count, out) : read_millis(*count, out);
    }
    out = parse_scalar(text, cell.type, arena);
    if (!out.is_null()) [[likely]]
      return true;
    if (is_row_) {
      if (trim_cell(text).empty()) return true;
      out = parse_as_shown(cell, trim_cell(text), arena);
    }
    return !out.is_null() ||
           trail_.fail(FaultStage::type, fmt::format("expected {}, found {}{}", cell.type.to_string(),
                                                     quote(text), advice_for(cell.type, text)));
  }

  /// The forms that a spreadsheet saves a value in.
  Value parse_as_shown(const Cell& cell, std::string_view text, Arena& arena) {
    plain_ = text;
    if (cell.is_numeric && !to_plain_number(text, plain_)) return {};
    if (const std::size_t point = plain_.find('.'); is_whole(cell.type) && point != std::string::npos) {
      if (plain_.find_first_not_of('0', point + 1) == std::string::npos) plain_.resize(point);
    }
    return parse_scalar(plain_, cell.type, arena);
  }

  /// Refuses a number that the file gives no safe way to read.
  bool check_marks(const Type& type, std::string_view text) {
    const std::optional<char> mark = doubtful_mark(text);
    if (!mark) [[likely]]
      return true;
    const bool holds_three_decimals = type.is(TypeKind::double_precision) || type.scale() >= 3;
    if (*mark == decimal_mark_ && holds_three_decimals && !row_has_other_decimal_mark()) return true;
    return trail_.fail(FaultStage::type,
                       fmt::format("cannot tell whether the {} in {} marks thousands or decimals; save "
                                   "numbers without thousands marks, and with {} for decimals",
                                   *mark == '.' ? "point" : "comma", quote(text),
                                   decimal_mark_ == '.' ? "a point" : "a comma"));
  }

  /// People write other numbers for a date than the days since 1970.
  bool read_days(std::string_view text, std::int64_t days, Value& out) {
    // A spreadsheet counts days from 1900, so its 2000 to 2099 would read as 2070 to 2169.
    constexpr IntegerRange serial_dates = {.min = 36'526, .max = 73'050};
    const auto refuse = [&](std::string_view why) {
      return trail_.fail(FaultStage::type,
                         fmt::format("{} {}; write it as 2026-01-31", printable(text, 30), why));
    };
    if (has_header_ && serial_dates.holds(days)) return refuse("looks like a spreadsheet's serial date");
    // No count of days has eight digits, and a date that ends with its year has no such month as 19 or 20.
    if (text.size() == 8 && std::ranges::all_of(text, is_digit)) {
      plain_ = text;
      plain_.insert(6, 1, '-').insert(4, 1, '-');
      const std::optional<std::int64_t> date = temporal::parse_date(plain_);
      if (!date || text.starts_with('0')) return refuse("is neither a date as yyyymmdd nor a count of days");
      days = *date;
    }
    if (!calendar_days.holds(days)) return refuse("as days since 1970 is outside the years 1 to 9999");
    out = Value::of_integer(days);
    return true;
  }

  bool read_millis(std::int64_t millis, Value& out) {
    out = Value::of_integer(millis);
    return calendar_days.holds(temporal::day_of(millis)) ||
           trail_.fail(FaultStage::type,
                       fmt::format("{} as milliseconds since 1970 is outside the years 1 to "
                                   "9999; write it as 2026-01-31T18:30:00",
                                   millis));
  }

  [[nodiscard]] bool row_has_other_decimal_mark() const {
    return std::ranges::any_of(cells_, [&](const Cell& cell) {
      if (!cell.is_numeric) return false;
      const std::string_view text = trim_cell(splitter_.fields()[cell.field]);
      const std::size_t last = text.find_last_of(".,");
      return last != std::string_view::npos && text[last] != decimal_mark_ && text.find(text[last]) == last &&
             !doubtful_mark(text);
    });
  }

  bool check_encoding(std::string_view text) {
    if (utf8::is_valid(text)) return true;
    return trail_.fail(
        FaultStage::decode,
        fmt::format("{} is not UTF-8{}", quote(text),
                    is_row_ ? R"(; if the file is in Windows-1252 or Latin-1, save it as "CSV UTF-8")" : ""));
  }

  [[nodiscard]] Fault wrong_count() const {
    std::string message =
        fmt::format("expected {} separated by {}{}, found {}", count_of(field_count_, "field"),
                    quote(std::string_view(&delimiter_, 1)), has_header_ ? ", as in the header" : "",
                    with_commas(splitter_.count()));
    if (splitter_.count() > field_count_) message += "; a value that holds the delimiter needs quotes";
    return {.message = std::move(message)};
  }

  static Fault with_likely_cause(Fault fault, std::string_view bytes) {
    if (bytes.starts_with("{\"")) fault.message += "; it looks like JSON";
    if (bytes.starts_with('\0')) fault.message += "; it looks like a Schema Registry frame";
    return fault;
  }

  bool is_row_;
  bool has_header_;
  char delimiter_;
  char decimal_mark_;
  std::size_t field_count_;
  FieldSplitter splitter_;
  std::vector<Cell> cells_;
  FaultTrail trail_;
  std::string plain_;
};

}  // namespace

std::unique_ptr<Decoder> make_decoder(const Layout& layout, const DecoderOptions& options) {
  return std::make_unique<DelimitedDecoder>(nullptr, layout, options);
}

std::unique_ptr<Decoder> make_row_decoder(const RowForm& form, const Layout& layout,
                                          const DecoderOptions& options) {
  return std::make_unique<DelimitedDecoder>(&form, layout, options);
}

}  // namespace weir::formats::delimited
