#include "formats/delimited/local_number.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/text.hpp"

namespace weir::formats::delimited {
namespace {

constexpr std::size_t group_digits = 3;
/// The last three are the no-break space, the narrow one and the typographic apostrophe.
constexpr std::array<std::string_view, 7> thousands_marks = {
    ",", ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::string_view take_sign(std::string_view& text) {
  const std::string_view sign = text.substr(0, text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  text.remove_prefix(sign.size());
  return sign;
}

bool can_lead_groups(std::string_view digits) {
  return !digits.empty() && digits.size() <= group_digits && digits.front() != '0';
}

/// The last point or comma, unless it is one of several.
std::size_t find_decimal_mark(std::string_view text) {
  const std::size_t last = text.find_last_of(".,");
  return last != std::string_view::npos && text.find(text[last]) == last ? last : std::string_view::npos;
}

bool append_whole_part(std::string_view text, std::string& out) {
  std::string_view group = take_digits(text);
  out += group;
  if (text.empty()) return true;
  const auto* const mark =
      std::ranges::find_if(thousands_marks, [&](std::string_view known) { return text.starts_with(known); });
  if (mark == thousands_marks.end() || !can_lead_groups(group)) return false;
  while (text.starts_with(*mark)) {
    text.remove_prefix(mark->size());
    group = take_digits(text);
    // India writes pairs before the last group.
    if (group.size() != group_digits && (group.size() != 2 || *mark != ",")) return false;
    out += group;
  }
  return text.empty() && group.size() == group_digits;
}

}  // namespace

std::optional<char> doubtful_mark(std::string_view text) {
  if (text.size() < group_digits + 2) return std::nullopt;
  const char mark = text[text.size() - group_digits - 1];
  if (mark != '.' && mark != ',') return std::nullopt;
  take_sign(text);
  if (!can_lead_groups(take_digits(text)) || text.size() != group_digits + 1) return std::nullopt;
  return std::ranges::all_of(text.substr(1), is_digit) ? std::optional(mark) : std::nullopt;
}

bool to_plain_number(std::string_view text, std::string& out) {
  out = take_sign(text);
  const std::size_t mark = find_decimal_mark(text);
  if (!append_whole_part(text.substr(0, mark), out)) return false;
  if (mark != std::string_view::npos) out.append(".").append(text.substr(mark + 1));
  return true;
}

}  // namespace weir::formats::delimited
