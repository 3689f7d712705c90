#include "jsonschema/formats.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "jsonschema/ecma_regex.hpp"

namespace weir::jsonschema {
namespace {

// Dates and times, RFC 3339. They are the formats that events use most, so they are read by hand.

/// Whether `text` starts like `layout`, where 0 stands for any digit.
bool starts_like(std::string_view text, std::string_view layout) {
  return std::ranges::equal(text.substr(0, layout.size()), layout,
                            [](char c, char wanted) { return wanted == '0' ? is_digit(c) : c == wanted; });
}

int two_digits(std::string_view text, std::size_t at) {
  return ((text[at] - '0') * 10) + (text[at + 1] - '0');
}

bool is_date(std::string_view text) {
  if (text.size() != 10 || !starts_like(text, "0000-00-00")) return false;
  constexpr std::array<int, 12> days = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const int year = (two_digits(text, 0) * 100) + two_digits(text, 2);
  const int month = two_digits(text, 5);
  const int day = two_digits(text, 8);
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return month >= 1 && month <= 12 && day >= 1 && day <= days[month - 1] + (leap && month == 2 ? 1 : 0);
}

/// The minutes of an "hh:mm" at the front of `text`, or -1.
int minutes_of_day(std::string_view text) {
  if (!starts_like(text, "00:00") || two_digits(text, 0) > 23 || two_digits(text, 3) > 59) return -1;
  return (two_digits(text, 0) * 60) + two_digits(text, 3);
}

bool is_time(std::string_view text) {
  constexpr int day = 24 * 60;
  int minutes = minutes_of_day(text);
  if (minutes < 0 || !starts_like(text.substr(5), ":00")) return false;
  const int second = two_digits(text, 6);
  text.remove_prefix(8);
  if (starts_like(text, ".0"))
    text.remove_prefix(std::min(text.find_first_not_of("0123456789", 1), text.size()));
  if (text != "Z" && text != "z") {
    if (text.size() != 6 || (text[0] != '+' && text[0] != '-')) return false;
    const int offset = minutes_of_day(text.substr(1));
    if (offset < 0) return false;
    minutes += text[0] == '+' ? day - offset : offset;
  }
  // A leap second ends a day in UTC.
  return second < 60 || (second == 60 && minutes % day == day - 1);
}

bool is_date_time(std::string_view text) {
  return text.size() > 10 && is_date(text.substr(0, 10)) && to_upper(text[10]) == 'T' &&
         is_time(text.substr(11));
}

// The other formats are regular, so each is its RFC's grammar as an expression.

/// Compiles the grammar when it is first used.
template <std::string (*grammar)()>
bool follows(std::string_view text) {
  static const RE2 expression(grammar());
  return RE2::FullMatch(text, expression);
}

std::string duration() {
  return fmt::format(R"(P(?:(?:\d+D|\d+M(?:\d+D)?|\d+Y(?:\d+M(?:\d+D)?)?)(?:{0})?|{0}|\d+W))",
                     R"(T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S))");
}

std::string uuid() { return "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"; }
std::string json_pointer() { return "(?:/(?:[^~]|~[01])*)?"; }
std::string relative_json_pointer() { return R"((?:0|[1-9]\d*)(?:#|)" + json_pointer() + ")"; }

std::string ipv4() { return fmt::format(R"((?:{0}\.){{3}}{0})", R"((?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))"); }

std::string ipv6() {
  const std::string group = "[[:xdigit:]]{1,4}";
  const std::string last_two = fmt::format("(?:{0}:{0}|{1})", group, ipv4());
  std::string forms = fmt::format("(?:{0}:){{6}}{1}|::(?:{0}:){{5}}{1}", group, last_two);
  for (int before = 0; before <= 6; ++before) {
    forms += fmt::format("|(?:(?:{0}:){{0,{1}}}{0})?::", group, before);
    if (before <= 4) forms += fmt::format("(?:{}:){{{}}}{}", group, 4 - before, last_two);
    if (before == 5) forms += group;
  }
  return "(?:" + forms + ")";
}

constexpr std::size_t hostname_characters = 253;

std::string hostname() {
  return fmt::format(R"({0}(?:\.{0})*)", "[[:alnum:]](?:[[:alnum:]-]{0,61}[[:alnum:]])?");
}

bool is_hostname(std::string_view text) {
  return text.size() <= hostname_characters && follows<hostname>(text);
}

constexpr std::string_view idn_dots = R"(.\x{3002}\x{FF0E}\x{FF61})";

/// Letters, marks and digits, and the exceptions that RFC 5892 allows.
std::string idn_hostname() {
  const std::string first = R"(\pL\p{Nd}\x{375}\x{6FD}\x{6FE}\x{F0B}\x{3007}\x{30FB})";
  const std::string later = first + R"(\p{Mn}\p{Mc}\x{B7}\x{5F3}\x{5F4}\x{200C}\x{200D})";
  return fmt::format("{0}(?:[{1}]{0})*", fmt::format("[{}](?:-*[{}])*", first, later), idn_dots);
}

/// A label that is too long, a character that RFC 5892 bars, or one outside the context it needs.
std::string idn_mistake() {
  return fmt::format(".*(?:[^{}]{{64}}|{}).*", idn_dots,
                     R"([\x{640}\x{7FA}\x{302E}\x{302F}\x{3031}-\x{3035}\x{303B}])"
                     R"(|[^l]\x{B7}|\x{B7}(?:[^l]|$)|\x{375}(?:\P{Greek}|$)|\P{Hebrew}[\x{5F3}\x{5F4}])"
                     R"(|^[^\p{Hiragana}\p{Katakana}\p{Han}]*\x{30FB}[^\p{Hiragana}\p{Katakana}\p{Han}]*$)"
                     R"(|[\x{660}-\x{669}][^.]*[\x{6F0}-\x{6F9}]|[\x{6F0}-\x{6F9}][^.]*[\x{660}-\x{669}])"
                     R"(|\P{Mn}\x{200D}|[^\p{Mn}\p{Arabic}\p{Syriac}\p{Nko}\p{Mongolian}]\x{200C})");
}

bool is_idn_hostname(std::string_view text) {
  return utf8::length(text) <= hostname_characters && follows<idn_hostname>(text) &&
         !follows<idn_mistake>(text);
}

/// RFC 5321, and with `international` RFC 6531.
template <bool international>
std::string email() {
  const std::string_view more = international ? R"(\x{80}-\x{10FFFF})" : "";
  const std::string atom = fmt::format("[[:alnum:]{}!#$%&'*+/=?^_`{{|}}~-]+", more);
  const std::string label = fmt::format("[[:alnum:]{0}]+(?:-+[[:alnum:]{0}]+)*", more);
  return fmt::format(
      R"re((?:{0}(?:\.{0})*|"(?:[ !#-\[\]-~{1}]|\\[ -~])*")@(?:{2}(?:\.{2})*|\[(?:{3}|(?i:IPv6):{4})\]))re",
      atom, more, label, ipv4(), ipv6());
}

constexpr std::string_view percent_escape = "%[[:xdigit:]]{2}";
constexpr std::string_view private_use = R"(\x{E000}-\x{F8FF}\x{F0000}-\x{FFFFD}\x{100000}-\x{10FFFD})";

/// The `ucschar` of RFC 3987.
std::string iri_characters() {
  std::string set = R"(\x{A0}-\x{D7FF}\x{F900}-\x{FDCF}\x{FDF0}-\x{FFEF}\x{E1000}-\x{EFFFD})";
  for (int plane = 1; plane <= 13; ++plane) set += fmt::format(R"(\x{{{0:X}0000}}-\x{{{0:X}FFFD}})", plane);
  return set;
}

/// RFC 3986, and with `international` RFC 3987.
template <bool international, bool may_be_relative>
std::string uri() {
  const std::string plain = R"([:alnum:]\-._~!$&'()*+,;=)";
  const std::string more = international ? iri_characters() : "";
  const auto one_of = [&](std::string_view also) {
    return fmt::format("(?:[{}{}{}]|{})", plain, more, also, percent_escape);
  };
  const std::string path = fmt::format("(?:/{}*)?", one_of(":@/"));
  const std::string authority =
      fmt::format(R"(//(?:{}*@)?(?:\[(?:{}|[vV][[:xdigit:]]+\.[{}:]+)\]|{}*)(?::\d*)?)", one_of(":"), ipv6(),
                  plain, one_of(""));
  const std::string rooted = fmt::format("{0}{1}|/(?:{2}+{1})?", authority, path, one_of(":@"));
  std::string start = fmt::format("[[:alpha:]][[:alnum:]+.-]*:(?:{}|{}+{})?", rooted, one_of(":@"), path);
  if (may_be_relative) start += fmt::format("|(?:{}|{}+{})?", rooted, one_of("@"), path);
  return fmt::format(R"((?:{})(?:\?{}*)?(?:#{}*)?)", start,
                     one_of(fmt::format(":@/?{}", international ? private_use : "")), one_of(":@/?"));
}

/// RFC 6570.
std::string uri_template() {
  const std::string variable =
      fmt::format(R"((?:\w|{0})(?:\.?(?:\w|{0}))*(?::[1-9]\d{{0,3}}|\*)?)", percent_escape);
  return fmt::format(R"((?:[!#$&-;=?-\[\]_a-z~{0}{1}]|{2}|\{{[+#./;?&]?{3}(?:,{3})*\}})*)", iri_characters(),
                     private_use, percent_escape, variable);
}

bool is_regex(std::string_view text) { return translate_ecma_regex(text).error.empty(); }

constexpr auto formats = std::to_array<Format>({
    {"date-time", is_date_time, "2024-05-17T09:30:00Z"},
    {"date", is_date, "2024-05-17"},
    {"time", is_time, "09:30:00Z"},
    {"duration", follows<duration>, "P1DT12H"},
    {"email", follows<email<false>>, "name@example.com"},
    {"idn-email", follows<email<true>>, "name@example.com"},
    {"hostname", is_hostname, "www.example.com"},
    {"idn-hostname", is_idn_hostname, "www.example.com"},
    {"ipv4", follows<ipv4>, "192.0.2.1"},
    {"ipv6", follows<ipv6>, "2001:db8::1"},
    {"uri", follows<uri<false, false>>, "https://example.com/a"},
    {"uri-reference", follows<uri<false, true>>, "../a?b=1"},
    {"iri", follows<uri<true, false>>, "https://example.com/a"},
    {"iri-reference", follows<uri<true, true>>, "../a?b=1"},
    {"uri-template", follows<uri_template>, "/orders/{id}"},
    {"uuid", follows<uuid>, "123e4567-e89b-12d3-a456-426614174000"},
    {"json-pointer", follows<json_pointer>, "/items/0"},
    {"relative-json-pointer", follows<relative_json_pointer>, "1/name"},
    {"regex", is_regex, "^[a-z]+$"},
});

}  // namespace

std::span<const Format> known_formats() { return formats; }

}  // namespace weir::jsonschema
