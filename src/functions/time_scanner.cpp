#include "functions/time_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "types/number_text.hpp"

namespace weir::functions {
namespace {

using Kind = TimeItem::Kind;
using Sign = TimeItem::Sign;

/// SimpleDateFormat's century for two digits moves with the clock; a fixed one keeps runs repeatable.
constexpr std::int64_t first_lenient_year = 1950;

class Scanner {
 public:
  Scanner(std::string_view text, bool lenient) : rest_(text), lenient_(lenient) {}

  std::expected<TimeFields, std::string> run(std::span<const TimeItem> items) {
    if (const TimeItem* missed = read(items)) {
      return std::unexpected(fmt::format(
          "expected {}, found {}",
          missed->kind == Kind::literal ? quote(missed->text) : std::string(missed->count, missed->letter),
          rest_.empty() ? "the end" : quote(rest_)));
    }
    if (!rest_.empty() && !lenient_) return std::unexpected(quote(rest_) + " is left over");
    return fields_;
  }

 private:
  /// Gives the item that does not match, with the text back at its start.
  const TimeItem* read(std::span<const TimeItem> items) {
    for (std::size_t i = 0; i < items.size(); i += 1 + items[i].extent) {
      const TimeItem& item = items[i];
      if (item.kind == Kind::section) {
        const Scanner before = *this;
        if (read(items.subspan(i + 1, item.extent)) != nullptr) *this = before;
        continue;
      }
      const std::string_view start = rest_;
      const bool number_follows = i + 1 < items.size() && items[i + 1].is_numeric();
      if (item.padding > 0 ? read_padded(item) : read_item(item, number_follows)) continue;
      rest_ = start;
      return &item;
    }
    return nullptr;
  }

  bool read_padded(const TimeItem& item) {
    if (rest_.size() < item.padding) return false;
    const std::string_view after = rest_.substr(item.padding);
    rest_ = rest_.substr(0, item.padding);
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!read_item(item, false) || !rest_.empty()) return false;
    rest_ = after;
    return true;
  }

  bool read_item(const TimeItem& item, bool number_follows) {
    if (item.is_numeric()) {
      return set(item.field, lenient_ ? lenient_number(item, number_follows) : strict_number(item));
    }
    switch (item.kind) {
      case Kind::literal: return accept(item.text);
      case Kind::word:
        return lenient_ ? word(item.field, 4) || word(item.field, 3) : word(item.field, item.count);
      case Kind::offset: return set(item.field, offset(item));
      case Kind::gmt_offset: return accept("GMT") && set(item.field, gmt_offset(item.count == 4));
      default:
        fields_.zone = Zone::take(rest_, item.kind == Kind::zone_name);
        return fields_.zone.has_value();
    }
  }

  /// A field that is given twice must agree.
  bool set(TimeField field, std::optional<std::int64_t> value) {
    if (!value || (fields_[field] && fields_[field] != value)) return false;
    fields_[field] = value;
    return true;
  }

  bool accept(std::string_view text) {
    if (!equals_ignoring_case(rest_.substr(0, text.size()), text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  [[nodiscard]] std::size_t digits_ahead(std::size_t at_most) const {
    std::size_t count = 0;
    while (count < at_most && count < rest_.size() && is_digit(rest_[count])) ++count;
    return count;
  }

  std::optional<std::int64_t> take_digits(std::size_t count) {
    if (count == 0 || digits_ahead(count) < count) return std::nullopt;
    const std::string_view digits = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return parse_integer(digits);
  }

  std::optional<std::int64_t> strict_number(const TimeItem& item) {
    const bool minus = item.sign != Sign::never && accept("-");
    const bool plus = !minus && item.sign == Sign::if_negative_or_wide && accept("+");
    const std::size_t ahead = digits_ahead(item.max_digits + item.reserved_digits);
    const std::size_t width = std::max(ahead, item.min_digits + item.reserved_digits) - item.reserved_digits;
    if (item.sign == Sign::if_negative_or_wide && !minus && plus != (width > item.min_digits))
      return std::nullopt;
    std::optional<std::int64_t> number = take_digits(width);
    if (!number || (minus && *number == 0)) return std::nullopt;
    if (item.kind == Kind::two_digit_year) return 2000 + *number;
    for (std::size_t place = width; item.kind == Kind::fraction && place < 9; ++place) *number *= 10;
    return minus ? -*number : *number;
  }

  std::optional<std::int64_t> lenient_number(const TimeItem& item, bool number_follows) {
    while (!number_follows && rest_.starts_with(' ')) rest_.remove_prefix(1);
    const std::optional<std::int64_t> number = take_digits(digits_ahead(number_follows ? item.count : 9));
    if (!number || item.field != TimeField::year_of_era || item.count > 2 || *number > 99) return number;
    return first_lenient_year + ((*number + 100 - (first_lenient_year % 100)) % 100);
  }

  bool word(TimeField field, std::size_t count) {
    const TimeWords names = words_of(field, count);
    std::int64_t value = names.first_value;
    for (const std::string_view name : names.words) {
      if (accept(name)) return set(field, value);
      ++value;
    }
    return false;
  }

  /// Minutes or seconds of an offset. Takes nothing unless they are there.
  std::optional<std::int64_t> sixtieths(std::string_view separator) {
    const std::string_view start = rest_;
    const std::optional<std::int64_t> number = accept(separator) ? take_digits(2) : std::nullopt;
    if (number && *number < 60) return number;
    rest_ = start;
    return std::nullopt;
  }

  struct OffsetForm {
    std::size_t hour_digits;
    std::string_view separator;
    bool needs_minutes;
    bool allows_seconds;
  };

  std::optional<std::int64_t> signed_offset(const OffsetForm& form) {
    const bool behind = accept("-");
    if (!behind && !accept("+")) return std::nullopt;
    const std::optional<std::int64_t> hours = take_digits(std::max(form.hour_digits, digits_ahead(2)));
    const std::optional<std::int64_t> minutes = sixtieths(form.separator);
    if (!hours || (form.needs_minutes && !minutes)) return std::nullopt;
    const std::int64_t seconds = minutes && form.allows_seconds ? sixtieths(form.separator).value_or(0) : 0;
    return (behind ? -1 : 1) * ((*hours * 3600) + (minutes.value_or(0) * 60) + seconds);
  }

  std::optional<std::int64_t> offset(const TimeItem& item) {
    if ((item.text == "Z" || lenient_) && accept("Z")) return 0;
    return signed_offset({.hour_digits = 2,
                          .separator = item.count == 3 || item.count == 5 ? ":" : "",
                          .needs_minutes = item.count > 1,
                          .allows_seconds = item.count > 3});
  }

  std::optional<std::int64_t> gmt_offset(bool full) {
    if (!rest_.starts_with('+') && !rest_.starts_with('-')) return 0;
    return signed_offset(
        {.hour_digits = full ? 2U : 1U, .separator = ":", .needs_minutes = full, .allows_seconds = true});
  }

  std::string_view rest_;
  bool lenient_;
  TimeFields fields_;
};

}  // namespace

std::expected<TimeFields, std::string> scan_time(const TimePattern& pattern, std::string_view text,
                                                 bool lenient) {
  return Scanner(text, lenient).run(pattern.items);
}

}  // namespace weir::functions
