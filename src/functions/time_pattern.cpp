#include "functions/time_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"

namespace weir::functions {
namespace {

using Kind = TimeItem::Kind;
using Sign = TimeItem::Sign;

constexpr std::size_t any_digits = 19;
constexpr std::size_t max_sections = 32;

struct Letter {
  char letter;
  Kind kind;
  TimeField field;
  std::size_t max_count;
};

constexpr std::array<Letter, 32> letters = {{
    {'G', Kind::word, TimeField::era, 5},
    {'u', Kind::number, TimeField::year, any_digits},
    {'y', Kind::number, TimeField::year_of_era, any_digits},
    {'Y', Kind::number, TimeField::week_based_year, any_digits},
    {'Q', Kind::number, TimeField::quarter, 5},
    {'q', Kind::number, TimeField::quarter, 5},
    {'M', Kind::number, TimeField::month, 5},
    {'L', Kind::number, TimeField::month, 5},
    {'w', Kind::number, TimeField::week_of_year, 2},
    {'W', Kind::number, TimeField::week_of_month, 1},
    {'F', Kind::number, TimeField::aligned_week_of_month, 1},
    {'D', Kind::number, TimeField::day_of_year, 3},
    {'d', Kind::number, TimeField::day_of_month, 2},
    {'E', Kind::word, TimeField::day_of_week, 5},
    {'e', Kind::number, TimeField::day_of_week, 5},
    {'c', Kind::number, TimeField::day_of_week, 5},
    {'a', Kind::word, TimeField::half_of_day, 1},
    {'h', Kind::number, TimeField::clock_hour_of_half, 2},
    {'K', Kind::number, TimeField::hour_of_half, 2},
    {'k', Kind::number, TimeField::clock_hour, 2},
    {'H', Kind::number, TimeField::hour, 2},
    {'m', Kind::number, TimeField::minute, 2},
    {'s', Kind::number, TimeField::second, 2},
    {'S', Kind::fraction, TimeField::nano, 9},
    {'n', Kind::number, TimeField::nano, any_digits},
    {'A', Kind::number, TimeField::milli_of_day, any_digits},
    {'N', Kind::number, TimeField::nano_of_day, any_digits},
    {'X', Kind::offset, TimeField::offset, 5},
    {'x', Kind::offset, TimeField::offset, 5},
    {'Z', Kind::offset, TimeField::offset, 5},
    {'O', Kind::gmt_offset, TimeField::offset, 4},
    {'z', Kind::zone_name, TimeField::offset, 4},
}};

void settle_number(TimeItem& item) {
  const bool is_year = std::string_view("uyY").contains(item.letter);
  const bool is_open = is_year || item.count == 1 || std::string_view("nAN").contains(item.letter);
  item.min_digits = item.count;
  item.max_digits = is_open ? any_digits : item.count;
  if (is_year && item.count == 2) {
    item.kind = Kind::two_digit_year;
    item.max_digits = 2;
  } else if (is_year) {
    item.sign = item.count < 4 ? Sign::if_negative : Sign::if_negative_or_wide;
  } else if (item.count > 2 && std::string_view("QqMLec").contains(item.letter)) {
    item.kind = Kind::word;
  } else if (item.letter == 'D' && item.count == 2) {
    item.max_digits = 3;
  } else if (std::string_view("wWec").contains(item.letter)) {
    item.max_digits = item.letter == 'w' ? 2 : item.count;
  }
}

/// Each Z is another spelling of an x, an O or an X.
void settle_offset(TimeItem& item) {
  if (item.letter == 'Z' && item.count == 4) item.kind = Kind::gmt_offset;
  if (item.letter == 'X' || (item.letter == 'Z' && item.count == 5)) {
    item.text = "Z";
    return;
  }
  if (item.letter == 'Z' && item.count < 4) item.count = 2;
  constexpr std::array<std::string_view, 5> zeros = {"+00", "+0000", "+00:00", "+0000", "+00:00"};
  item.text = zeros[item.count - 1];
}

std::optional<TimeItem> item_of(char letter, std::size_t count) {
  TimeItem item{.kind = Kind::zone_id, .letter = letter, .count = count};
  if (letter == 'V' && count == 2) return item;
  const auto* known = std::ranges::find(letters, letter, &Letter::letter);
  if (known == letters.end() || count > known->max_count || (letter == 'c' && count == 2) ||
      (letter == 'O' && count != 1 && count != 4)) {
    return std::nullopt;
  }
  item.kind = known->kind;
  item.field = known->field;
  item.min_digits = item.max_digits = count;
  if (item.kind == Kind::number) settle_number(item);
  if (item.kind == Kind::offset) settle_offset(item);
  return item;
}

class PatternReader {
 public:
  explicit PatternReader(std::string_view text) : rest_(text) {}

  std::expected<TimePattern, std::string> run() {
    while (!rest_.empty() && error_.empty()) step();
    if (!error_.empty()) return std::unexpected(error_);
    while (!open_sections_.empty()) close_section();
    return TimePattern{std::move(items_)};
  }

 private:
  [[nodiscard]] bool at_letter() const {
    return !rest_.empty() && to_lower(rest_.front()) != to_upper(rest_.front());
  }

  std::string_view take_run() {
    const std::string_view taken = rest_.substr(0, rest_.find_first_not_of(rest_.front()));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void step() {
    if (at_letter()) return field();
    open_number_.reset();
    const char next = rest_.front();
    rest_.remove_prefix(1);
    switch (next) {
      case '\'': quoted(); break;
      case '[': open_section(); break;
      case ']': close_section(); break;
      case '{':
      case '}':
      case '#': error_ = fmt::format("{} must be in quotes", next); break;
      default: literal(next);
    }
  }

  void field() {
    const std::size_t padding = rest_.starts_with('p') ? take_run().size() : 0;
    if (!at_letter()) {
      error_ = "p must stand before a letter";
      return;
    }
    const std::string_view word = take_run();
    std::optional<TimeItem> item = item_of(word.front(), word.size());
    if (!item) {
      error_ = quote(word) + " is not a field; put plain letters in quotes";
      return;
    }
    item->padding = padding;
    if (!item->is_numeric() || padding > 0) {
      open_number_.reset();
    } else if (item->min_digits != item->max_digits) {
      open_number_ = items_.size();
    } else if (open_number_) {
      items_[*open_number_].reserved_digits += item->max_digits;
    }
    items_.push_back(std::move(*item));
    in_literal_ = false;
  }

  void literal(char character) {
    if (!std::exchange(in_literal_, true)) items_.emplace_back();
    items_.back().text += character;
  }

  /// Two quotes stand for one, inside quotes or not.
  void quoted() {
    if (rest_.starts_with('\'') && !rest_.starts_with("''")) {
      rest_.remove_prefix(1);
      return literal('\'');
    }
    while (!rest_.empty()) {
      const char next = rest_.front();
      const bool doubled = rest_.starts_with("''");
      rest_.remove_prefix(doubled ? 2 : 1);
      if (next == '\'' && !doubled) return;
      literal(next);
    }
    error_ = "a quote is not closed";
  }

  void open_section() {
    if (open_sections_.size() == max_sections)
      error_ = fmt::format("it is nested more than {} deep", max_sections);
    open_sections_.push_back(items_.size());
    items_.push_back({.kind = Kind::section});
    in_literal_ = false;
  }

  void close_section() {
    if (open_sections_.empty()) {
      error_ = "a ] has no [";
      return;
    }
    items_[open_sections_.back()].extent = items_.size() - open_sections_.back() - 1;
    open_sections_.pop_back();
    in_literal_ = false;
  }

  std::string_view rest_;
  std::vector<TimeItem> items_;
  std::vector<std::size_t> open_sections_;
  std::optional<std::size_t> open_number_;  // of no fixed width, with only fixed numbers after it
  bool in_literal_ = false;
  std::string error_;
};

// Short, full and narrow.
constexpr auto eras = std::to_array<std::string_view>({"BC", "AD", "Before Christ", "Anno Domini", "B", "A"});
constexpr auto halves = std::to_array<std::string_view>({"AM", "PM", "AM", "PM", "AM", "PM"});
constexpr auto quarters = std::to_array<std::string_view>(
    {"Q1", "Q2", "Q3", "Q4", "1st quarter", "2nd quarter", "3rd quarter", "4th quarter", "1", "2", "3", "4"});
constexpr auto months = std::to_array<std::string_view>(
    {"Jan",  "Feb",    "Mar",       "Apr",     "May",      "Jun",      "Jul",   "Aug", "Sep",
     "Oct",  "Nov",    "Dec",       "January", "February", "March",    "April", "May", "June",
     "July", "August", "September", "October", "November", "December", "J",     "F",   "M",
     "A",    "M",      "J",         "J",       "A",        "S",        "O",     "N",   "D"});
constexpr auto days = std::to_array<std::string_view>(
    {"Sun",      "Mon",    "Tue",      "Wed", "Thu", "Fri", "Sat", "Sunday", "Monday", "Tuesday", "Wednesday",
     "Thursday", "Friday", "Saturday", "S",   "M",   "T",   "W",   "T",      "F",      "S"});

}  // namespace

std::expected<TimePattern, std::string> TimePattern::compile(std::string_view text) {
  std::expected<TimePattern, std::string> pattern = PatternReader(text).run();
  if (pattern) return pattern;
  return std::unexpected(
      fmt::format("{} is not a pattern of a date or time: {}", quote(text), pattern.error()));
}

TimeWords words_of(TimeField field, std::size_t count) {
  const auto styled = [count](std::span<const std::string_view> all) {
    const std::size_t size = all.size() / 3;
    return all.subspan((std::max<std::size_t>(count, 3) - 3) * size, size);
  };
  switch (field) {
    case TimeField::era: return {.words = styled(eras), .first_value = 0};
    case TimeField::half_of_day: return {.words = styled(halves), .first_value = 0};
    case TimeField::quarter: return {.words = styled(quarters)};
    case TimeField::month: return {.words = styled(months)};
    default: return {.words = styled(days)};
  }
}

}  // namespace weir::functions
