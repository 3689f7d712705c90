#include "cases/datum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "types/number_text.hpp"

namespace weir::cases {
namespace {

using Kind = Datum::Kind;

constexpr std::size_t characters_shown = 500;

std::string_view describe(Kind kind) {
  switch (kind) {
    case Kind::boolean: return "true or false";
    case Kind::integer: return "a whole number";
    case Kind::list: return "an array";
    case Kind::object: return "an object";
    default: return "a string";
  }
}

void append_json(std::string& out, const Datum& datum) {
  if (datum.is(Kind::text) || datum.is(Kind::bytes)) {
    json::append_string(out, datum.text);
  } else if (!datum.is_nested()) {
    out += datum.is(Kind::null) ? "null" : datum.text;
  } else {
    const bool is_object = datum.is(Kind::object);
    out += is_object ? '{' : '[';
    for (const Datum& item : datum.items) {
      if (&item != datum.items.data()) out += ',';
      if (is_object) {
        json::append_string(out, item.name);
        out += ':';
      }
      append_json(out, item);
    }
    out += is_object ? '}' : ']';
  }
}

}  // namespace

Datum Datum::of(json::Value value) {
  Datum datum;
  switch (value.kind()) {
    case json::Kind::null: return datum;
    case json::Kind::boolean: datum.kind = Kind::boolean; break;
    case json::Kind::number: datum.kind = value.is_plain_integer() ? Kind::integer : Kind::decimal; break;
    case json::Kind::string: datum.kind = Kind::text; break;
    case json::Kind::array:
      datum.kind = Kind::list;
      for (const json::Value element : value.elements()) datum.items.push_back(of(element));
      return datum;
    case json::Kind::object:
      datum.kind = Kind::object;
      for (const json::Member member : value.members()) datum.add(member.name, of(member.value));
      return datum;
  }
  datum.text = value.text();
  return datum;
}

std::optional<Datum> Datum::parse(std::string_view json) {
  json::Parser parser;
  return parser.parse(json).transform(of);
}

const Datum* Datum::find(std::string_view member) const {
  if (!is(Kind::object)) return nullptr;
  for (const Datum& item : std::views::reverse(items)) {
    if (item.name == member) return &item;
  }
  return nullptr;
}

void Datum::add(std::string_view member, Datum value) {
  value.name = member;
  items.push_back(std::move(value));
}

const Datum* Datum::find(std::string_view member, Kind wanted) const {
  const Datum* found = find(member);
  if (found == nullptr || found->is(Kind::null)) return nullptr;
  if (found->is(wanted)) return found;
  throw UsageError(fmt::format("\"{}\" must be {}, not {}", member, describe(wanted), found->shown()));
}

std::optional<std::string> Datum::find_text(std::string_view member) const {
  const Datum* found = find(member, Kind::text);
  if (found == nullptr) return std::nullopt;
  return found->text;
}

std::optional<std::int64_t> Datum::find_integer(std::string_view member) const {
  const Datum* found = find(member, Kind::integer);
  if (found == nullptr) return std::nullopt;
  if (const std::optional<std::int64_t> number = parse_integer(found->text)) return number;
  throw UsageError(fmt::format("\"{}\" is out of range: {}", member, found->shown()));
}

std::optional<std::int32_t> Datum::find_id(std::string_view member) const {
  const std::optional<std::int64_t> number = find_integer(member);
  if (!number) return std::nullopt;
  if (*number < 0 || *number > std::numeric_limits<std::int32_t>::max()) {
    throw UsageError(fmt::format("\"{}\" is out of range: {}", member, *number));
  }
  return static_cast<std::int32_t>(*number);
}

const std::vector<Datum>& Datum::list(std::string_view member, Kind of_items) const {
  static const std::vector<Datum> none;
  const Datum* found = find(member, Kind::list);
  if (found == nullptr) return none;
  for (const Datum& item : found->items) {
    if (item.is(of_items)) continue;
    throw UsageError(
        fmt::format("each of \"{}\" must be {}, not {}", member, describe(of_items), item.shown()));
  }
  return found->items;
}

std::string Datum::required_text(std::string_view member) const {
  if (const Datum* found = find(member, Kind::text)) return found->text;
  throw UsageError(fmt::format("\"{}\" is missing from {}", member, shown()));
}

std::string Datum::to_json() const {
  std::string out;
  append_json(out, *this);
  return out;
}

std::string Datum::shown() const { return printable(to_json(), characters_shown); }

}  // namespace weir::cases
