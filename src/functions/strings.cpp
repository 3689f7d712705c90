#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "base/utf8.hpp"
#include "functions/families.hpp"
#include "functions/letter_case.hpp"
#include "functions/text_tools.hpp"

namespace weir::functions {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// What positions and lengths count in a STRING.
struct Characters {
  static std::size_t count(std::string_view text) { return utf8::length(text); }
  static std::size_t offset(std::string_view text, std::size_t units) { return offset_after(text, units); }
};

/// And in BYTES.
struct Octets {
  static std::size_t count(std::string_view bytes) { return bytes.size(); }
  static std::size_t offset(std::string_view bytes, std::size_t units) {
    return std::min(units, bytes.size());
  }
};

template <class Unit>
std::string_view first(std::string_view text, std::size_t units) {
  return text.substr(0, Unit::offset(text, units));
}

std::size_t at_least_zero(std::int64_t number) {
  return static_cast<std::size_t>(std::max<std::int64_t>(number, 0));
}

bool is_character(std::int64_t code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

Value character_of_code(Arguments arguments, Frame& frame) {
  if (!is_character(arguments[0].as_integer())) return {};
  char* room = frame.arena.bytes(4).data();
  return Value::of_text({room, utf8::encode(static_cast<char32_t>(arguments[0].as_integer()), room)});
}

/// Takes `\uXXXX` off the front, or gives -1.
int take_escape(std::string_view& text) {
  const int unit = text.size() >= 6 && text.starts_with("\\u") ? hex_value(text.substr(2, 4)) : -1;
  if (unit >= 0) text.remove_prefix(6);
  return unit;
}

Value character_of_escape(Arguments arguments, Frame& frame) {
  std::string_view rest = arguments[0].as_text();
  if (!rest.starts_with("\\u")) return {};
  std::string& out = scratch_text();
  while (!rest.empty()) {
    if (!rest.starts_with("\\u")) {
      out += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    auto code = static_cast<char32_t>(take_escape(rest));
    if (utf8::is_high_surrogate(code)) {
      const auto low = static_cast<char32_t>(take_escape(rest));
      if (utf8::is_low_surrogate(low)) code = utf8::join_surrogates(code, low);
    }
    if (!is_character(code)) return {};
    utf8::append(out, code);
  }
  return keep_text(out, frame);
}

Value joined(Arguments parts, std::string_view separator, Frame& frame) {
  std::size_t size = 0;
  for (const Value part : parts) size += part.is_null() ? 0 : part.as_text().size() + separator.size();
  if (size == 0) return Value::of_text("");
  if (size - separator.size() > limits::record_bytes) return fail_too_long(frame);
  char* const start = frame.arena.bytes(size).data();
  char* end = start;
  for (const Value part : parts) {
    if (!part.is_null()) end = std::ranges::copy(separator, std::ranges::copy(part.as_text(), end).out).out;
  }
  return Value::of_text({start, size - separator.size()});
}

Value concat(Arguments arguments, Frame& frame) { return joined(arguments, "", frame); }

Value concat_with_separator(Arguments arguments, Frame& frame) {
  return arguments[0].is_null() ? Value() : joined(arguments.subspan(1), arguments[0].as_text(), frame);
}

template <char (*Ascii)(char), void (*Unicode)(std::string&, std::string_view)>
Value change_case(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].as_text();
  if (text.empty()) return arguments[0];
  if (is_ascii(text)) {
    const std::span<char> room = frame.arena.bytes(text.size());
    std::ranges::transform(text, room.begin(), [](char c) { return Ascii(c); });
    return Value::of_text({room.data(), room.size()});
  }
  std::string& out = scratch_text();
  Unicode(out, text);
  return keep_text(out, frame);
}

constexpr Kernel upper_case = change_case<to_upper, append_upper_case>;
constexpr Kernel lower_case = change_case<to_lower, append_lower_case>;

Value capitalize(Arguments arguments, Frame& frame) {
  constexpr std::string_view spaces = " \t\n\v\f\r";
  const Value lowered = lower_case(arguments, frame);
  if (lowered.is_null()) return {};
  const std::string_view text = lowered.as_text();
  std::string& out = scratch_text();
  for (std::size_t word = text.find_first_not_of(spaces); word != npos;) {
    const std::size_t next = text.find_first_not_of(spaces, text.find_first_of(spaces, word));
    const std::string_view part = text.substr(word, next - word);
    const std::size_t initial = offset_after(part, 1);
    append_upper_case(out, part.substr(0, initial));
    out += part.substr(initial);
    word = next;
  }
  return keep_text(out, frame);
}

std::string_view reversed(std::string_view text, Frame& frame) {
  const std::span<char> room = frame.arena.bytes(text.size());
  std::ranges::reverse_copy(text, room.begin());
  return {room.data(), room.size()};
}

/// Occurrences may overlap.
std::size_t find_occurrence(std::string_view text, std::string_view wanted, std::int64_t occurrence) {
  std::size_t at = find_bytes(text, wanted);
  while (--occurrence > 0 && at != npos && !wanted.empty()) at = find_bytes(text, wanted, at + 1);
  return at;
}

Value position_of(Arguments arguments, Frame& frame) {
  if (std::ranges::any_of(arguments.subspan(2), &Value::is_null)) return {};
  const Value nowhere = Value::of_integer(0);
  if (arguments[0].is_null() || arguments[1].is_null()) return nowhere;
  const std::string_view text = arguments[0].as_text();
  const std::string_view wanted = arguments[1].as_text();
  const std::int64_t start = arguments.size() > 2 ? arguments[2].as_integer() : 1;
  const std::int64_t occurrence = arguments.size() > 3 ? arguments[3].as_integer() : 1;
  const auto length = static_cast<std::int64_t>(utf8::length(text));
  if (start == 0 || std::abs(start) > length || occurrence < 1) return nowhere;

  const std::size_t edge = offset_after(text, at_least_zero(start > 0 ? start - 1 : length + start + 1));
  const std::size_t distance =
      start > 0 ? find_occurrence(text.substr(edge), wanted, occurrence)
                : find_occurrence(reversed(text.substr(0, edge), frame), reversed(wanted, frame), occurrence);
  if (distance == npos) return nowhere;
  const std::size_t at = start > 0 ? edge + distance : edge - distance - wanted.size();
  return Value::of_integer(static_cast<std::int64_t>(utf8::length(text.substr(0, at))) + 1);
}

template <class Unit>
Value length_of(Arguments arguments, Frame& /*frame*/) {
  return Value::of_integer(static_cast<std::int64_t>(Unit::count(arguments[0].as_text())));
}

enum class Side : std::uint8_t { left, right };

template <class Unit, Side Where>
Value pad(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].as_text();
  const std::string_view padding = arguments[2].as_text();
  if (arguments[1].as_integer() < 0 || padding.empty()) return {};
  const std::size_t length = at_least_zero(arguments[1].as_integer());
  const std::size_t present = Unit::count(text);
  if (length <= present) return Value::of_text(first<Unit>(text, length));

  const std::size_t copies = (length - present) / Unit::count(padding);
  const std::string_view part = first<Unit>(padding, (length - present) % Unit::count(padding));
  const std::size_t size = text.size() + (copies * padding.size()) + part.size();
  if (size > limits::record_bytes) return fail_too_long(frame);
  char* const start = frame.arena.bytes(size).data();
  char* end = Where == Side::right ? std::ranges::copy(text, start).out : start;
  for (std::size_t copy = 0; copy < copies; ++copy) end = std::ranges::copy(padding, end).out;
  end = std::ranges::copy(part, end).out;
  if (Where == Side::left) std::ranges::copy(text, end);
  return Value::of_text({start, size});
}

Value replace(Arguments arguments, Frame& frame) {
  std::string_view rest = arguments[0].as_text();
  const std::string_view old = arguments[1].as_text();
  std::size_t at = find_bytes(rest, old);
  if (at == npos) return arguments[0];
  std::string& out = scratch_text();
  while (at != npos && !is_too_long(out)) {
    out.append(rest.substr(0, at)).append(arguments[2].as_text());
    rest.remove_prefix(at + old.size());
    if (rest.empty()) break;
    // Empty text is found before and after each character.
    at = old.empty() ? offset_after(rest, 1) : find_bytes(rest, old);
  }
  return keep_text(out.append(rest), frame);
}

template <class Unit>
Value split(Arguments arguments, Frame& frame) {
  std::string_view rest = arguments[0].as_text();
  const std::string_view delimiter = arguments[1].as_text();
  Gatherer parts(frame);
  while (true) {
    const std::size_t end = delimiter.empty() ? Unit::offset(rest, 1) : find_bytes(rest, delimiter);
    if (!parts.add(rest.substr(0, end)) || end >= rest.size()) return parts.array();
    rest.remove_prefix(end + delimiter.size());
  }
}

Value split_to_map(Arguments arguments, Frame& frame) {
  const std::string_view text = arguments[0].as_text();
  const std::string_view between = arguments[1].as_text();
  const std::string_view within = arguments[2].as_text();
  if (between.empty() || within.empty() || between == within) return {};
  Gatherer entries(frame);
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view entry = text.substr(start, find_bytes(text, between, start) - start);
    start += entry.size() + between.size();
    const std::size_t key_end = find_bytes(entry, within);
    if (key_end == npos) continue;
    const std::string_view value = entry.substr(key_end + within.size());
    if (!entries.add(entry.substr(0, key_end)) || !entries.add(value.substr(0, find_bytes(value, within))))
      break;
  }
  return entries.map();
}

template <class Unit>
Value substring(Arguments arguments, Frame& /*frame*/) {
  std::string_view text = arguments[0].as_text();
  const std::int64_t position = arguments[1].as_integer();
  const std::int64_t skipped =
      position < 0 ? static_cast<std::int64_t>(Unit::count(text)) + position : position - 1;
  text.remove_prefix(Unit::offset(text, at_least_zero(skipped)));
  return Value::of_text(arguments.size() > 2 ? first<Unit>(text, at_least_zero(arguments[2].as_integer()))
                                             : text);
}

Value trimmed(Arguments arguments, Frame& /*frame*/) {
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  std::string_view text = arguments[0].as_text();
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return Value::of_text(text);
}

}  // namespace

Family string_functions() {
  return {
      "Strings",
      "Positions start at 1. In a STRING, positions and lengths count Unicode code points. ksqlDB counts "
      "UTF-16 "
      "units, so an emoji is one character here and two there. In BYTES they count bytes.",
      {
          {"CHR",
           "The character with a code point, or with an escape such as `\\u00e9`. NULL if there is none.",
           {{"(code INT) -> STRING", character_of_code}, {"(escape STRING) -> STRING", character_of_escape}},
           {{"CHR(65)", "'A'"}, {R"(CHR('\u00e9'))", "'é'"}}},
          {"CONCAT",
           "Joins its arguments, and leaves out those that are NULL.",
           {{"(parts STRING...) -> STRING", concat, Nulls::passed},
            {"(parts BYTES...) -> BYTES", concat, Nulls::passed}},
           {{"CONCAT('dock', NULL, '-7')", "'dock-7'"}}},
          {"CONCAT_WS",
           "Joins the parts that are not NULL, with the separator between them.",
           {{"(separator STRING, parts STRING...) -> STRING", concat_with_separator, Nulls::passed},
            {"(separator BYTES, parts BYTES...) -> BYTES", concat_with_separator, Nulls::passed}},
           {{"CONCAT_WS('/', 'eu', NULL, 'west')", "'eu/west'"}}},
          {"INITCAP",
           "Puts the first letter of each word in upper case and the rest in lower case. White space "
           "separates "
           "words, and is dropped before the first.",
           {{"(text STRING) -> STRING", capitalize}},
           {{"INITCAP('nORTH sea')", "'North Sea'"}}},
          {"INSTR",
           "The position of `wanted` in the text, or 0 if it is not there or either is NULL. The search "
           "begins at "
           "`start`; if that is negative, it counts from the end and the search runs backwards.",
           {{"(text STRING, wanted STRING) -> INT", position_of, Nulls::passed},
            {"(text STRING, wanted STRING, start INT) -> INT", position_of, Nulls::passed},
            {"(text STRING, wanted STRING, start INT, occurrence INT) -> INT", position_of, Nulls::passed}},
           {{"INSTR('a.b.c', '.')", "2"},
            {"INSTR('a.b.c', '.', -1)", "4"},
            {"INSTR('a.b.c', '.', 1, 3)", "0"}}},
          {"LCASE",
           "The text in lower case, by Unicode's rules.",
           {{"(text STRING) -> STRING", lower_case}},
           {{"LCASE('ÉCLAIR')", "'éclair'"}}},
          {"LEN",
           "The number of characters or bytes.",
           {{"(text STRING) -> INT", length_of<Characters>}, {"(data BYTES) -> INT", length_of<Octets>}},
           {{"LEN('café')", "4"}}},
          {"LPAD",
           "Repeats the padding before the text until it has the length, or cuts the text to it. NULL if the "
           "length "
           "is negative or the padding is empty.",
           {{"(text STRING, length INT, padding STRING) -> STRING", pad<Characters, Side::left>},
            {"(data BYTES, length INT, padding BYTES) -> BYTES", pad<Octets, Side::left>}},
           {{"LPAD('42', 5, '0')", "'00042'"}}},
          {"REPLACE",
           "Replaces each occurrence of `old`.",
           {{"(text STRING, old STRING, new STRING) -> STRING", replace}},
           {{"REPLACE('a-b-c', '-', '')", "'abc'"}}},
          {"RPAD",
           "As LPAD, with the padding after the text.",
           {{"(text STRING, length INT, padding STRING) -> STRING", pad<Characters, Side::right>},
            {"(data BYTES, length INT, padding BYTES) -> BYTES", pad<Octets, Side::right>}},
           {{"RPAD('ab', 5, '.-')", "'ab.-.'"}}},
          {"SPLIT",
           "The parts between delimiters, empty ones included. An empty delimiter splits after each "
           "character or "
           "byte.",
           {{"(text STRING, delimiter STRING) -> ARRAY<STRING>", split<Characters>},
            {"(data BYTES, delimiter BYTES) -> ARRAY<BYTES>", split<Octets>}},
           {{"SPLIT('a,,b', ',')", "ARRAY['a', '', 'b']"}}},
          {"SPLIT_TO_MAP",
           "Splits text into entries, and each entry into a key and a value. An entry without the key "
           "delimiter is "
           "left out, a value ends at a second one, and a repeated key has its last value. NULL if the "
           "delimiters "
           "are the same or either is empty.",
           {{"(text STRING, entry_delimiter STRING, key_delimiter STRING) -> MAP<STRING, STRING>",
             split_to_map}},
           {{"SPLIT_TO_MAP('a=1;b=2', ';', '=')", "MAP('a' := '1', 'b' := '2')"}}},
          {"SUBSTRING",
           "The part that begins at `start` and has the length, or runs to the end. A negative start counts "
           "from "
           "the end.",
           {{"(text STRING, start INT) -> STRING", substring<Characters>},
            {"(text STRING, start INT, length INT) -> STRING", substring<Characters>},
            {"(data BYTES, start INT) -> BYTES", substring<Octets>},
            {"(data BYTES, start INT, length INT) -> BYTES", substring<Octets>}},
           {{"SUBSTRING('harbour', 2, 3)", "'arb'"}, {"SUBSTRING('harbour', -3)", "'our'"}}},
          {"TRIM",
           "Removes spaces and ASCII control characters from both ends.",
           {{"(text STRING) -> STRING", trimmed}},
           {{"TRIM('  a b ')", "'a b'"}}},
          {"UCASE",
           "The text in upper case, by Unicode's rules.",
           {{"(text STRING) -> STRING", upper_case}},
           {{"UCASE('straße')", "'STRASSE'"}}},
      },
  };
}

}  // namespace weir::functions
