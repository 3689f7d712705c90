#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "expr/value_text.hpp"
#include "functions/compiled.hpp"
#include "functions/families.hpp"
#include "functions/text_tools.hpp"
#include "json/parser.hpp"
#include "json/writer.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"

namespace weir::functions {
namespace {

using json::Kind;

/// What it gives lasts until the thread parses again, so results are copied out of it.
json::Parser& parser() {
  thread_local json::Parser shared;
  return shared;
}

/// Empty for blank text, and for text that is not JSON, which also fails the frame.
std::optional<json::Value> parse(Value text, Frame& frame) {
  const std::optional<json::Value> document = parser().parse(text.as_text());
  if (!document && !trim(text.as_text()).empty()) {
    frame.fail(fmt::format("{} is not JSON: {}", quote(text.as_text()), parser().error().message));
  }
  return document;
}

std::optional<json::Value> parse_as(Kind kind, Value text, Frame& frame) {
  const std::optional<json::Value> document = parse(text, frame);
  return document && document->is(kind) ? document : std::nullopt;
}

Value as_json(json::Value value, Frame& frame) {
  std::string& out = scratch_text();
  json::append_value(out, value);
  return keep_text(out, frame);
}

/// A string's contents; anything else as JSON.
Value as_contents(json::Value value, Frame& frame) {
  return value.is(Kind::string) ? keep_text(value.text(), frame) : as_json(value, frame);
}

/// `$.name[0]["other name"]`
struct Path {
  static constexpr std::size_t cache_size = 256;

  struct Step {
    std::string name;
    std::optional<std::int64_t> index;
  };
  std::vector<Step> steps;

  static std::expected<Path, std::string> compile(std::string_view text) {
    Path path;
    bool valid = text.starts_with('$');
    for (std::string_view rest = text.substr(valid ? 1 : 0); valid && !rest.empty();) {
      Step& step = path.steps.emplace_back();
      valid = rest.starts_with("[\"") || rest.starts_with("['") ? take_quoted(rest, step.name)
                                                                : take_plain(rest, step.name);
      step.index = parse_integer(step.name);
    }
    if (valid) return path;
    return std::unexpected(quote(text) + " is not a path to one value, such as $.lines[0].amount");
  }

  static bool take_plain(std::string_view& rest, std::string& name) {
    const char opening = rest.front();
    name = rest.substr(1, rest.find_first_of(".[]*", 1) - 1);
    rest.remove_prefix(1 + name.size());
    if (opening != '[' || !rest.starts_with(']')) return opening == '.' && !name.empty();
    rest.remove_prefix(1);
    return !name.empty();
  }

  static bool take_quoted(std::string_view& rest, std::string& name) {
    std::size_t at = 2;
    for (; at + 1 < rest.size() && rest[at] != rest[1]; ++at) {
      if (rest[at] == '\\') ++at;
      name += rest[at];
    }
    if (at + 1 >= rest.size() || rest[at + 1] != ']') return false;
    rest.remove_prefix(at + 2);
    return true;
  }
};

std::optional<json::Value> follow(json::Value parent, const Path::Step& step) {
  if (parent.is(Kind::object)) return parent.find(step.name);
  if (!parent.is(Kind::array) || !step.index) return std::nullopt;
  std::int64_t index = 0;
  for (const json::Value element : parent.elements()) {
    if (index++ == *step.index) return element;
  }
  return std::nullopt;
}

Value extract(const Path& path, Arguments arguments, Frame& frame) {
  std::optional<json::Value> place = parse(arguments[0], frame);
  for (const Path::Step& step : path.steps) {
    if (place) place = follow(*place, step);
  }
  return place ? as_contents(*place, frame) : Value();
}

Value is_json(Arguments arguments, Frame& /*frame*/) {
  return Value::of_boolean(!arguments[0].is_null() && parser().parse(arguments[0].as_text()).has_value());
}

bool is_same(json::Value element, Value wanted, TypeKind kind) {
  if (wanted.is_null()) return element.is(Kind::null);
  const bool fractional = element.is(Kind::number) && !element.is_plain_integer();
  switch (kind) {
    case TypeKind::boolean: return element.is(Kind::boolean) && element.boolean() == wanted.as_boolean();
    case TypeKind::integer:
    case TypeKind::bigint: return element.is(Kind::number) && element.to_int64() == wanted.as_integer();
    case TypeKind::double_precision: return fractional && element.to_double() == wanted.as_double();
    case TypeKind::decimal: return fractional && Decimal::parse(element.text()) == wanted.as_decimal();
    case TypeKind::string: return element.is(Kind::string) && element.text() == wanted.as_text();
    default: return false;
  }
}

BoundKernel array_contains(const Chosen& call) {
  return [kind = call.arguments[1].type().kind()](Arguments arguments, Frame& /*frame*/) {
    const std::optional<json::Value> array =
        arguments[0].is_null() ? std::nullopt : parser().parse(arguments[0].as_text());
    if (!array || !array->is(Kind::array)) return Value::of_boolean(false);
    for (const json::Value element : array->elements()) {
      if (is_same(element, arguments[1], kind)) return Value::of_boolean(true);
    }
    return Value::of_boolean(false);
  };
}

Value array_length(Arguments arguments, Frame& frame) {
  const std::optional<json::Value> array = parse_as(Kind::array, arguments[0], frame);
  return array ? Value::of_integer(static_cast<std::int64_t>(array->size())) : Value();
}

Value items(Arguments arguments, Frame& frame) {
  const std::optional<json::Value> array = parse_as(Kind::array, arguments[0], frame);
  if (!array) return {};
  Gatherer elements(frame);
  for (const json::Value element : array->elements()) {
    if (!elements.add(as_json(element, frame))) break;
  }
  return elements.array();
}

void gather_members(json::Value object, Value (*convert)(json::Value, Frame&), Gatherer& entries,
                    Frame& frame) {
  for (const json::Member member : object.members()) {
    if (!entries.add(frame.arena.copy(member.name)) || !entries.add(convert(member.value, frame))) return;
  }
}

template <Value (*Convert)(json::Value, Frame&)>
Value members(Arguments arguments, Frame& frame) {
  const std::optional<json::Value> object = parse_as(Kind::object, arguments[0], frame);
  if (!object) return {};
  Gatherer entries(frame);
  gather_members(*object, Convert, entries, frame);
  return entries.map();
}

Value ignored(json::Value /*value*/, Frame& /*frame*/) { return {}; }

Value keys(Arguments arguments, Frame& frame) {
  const Value entries = members<ignored>(arguments, frame);
  if (entries.is_null()) return {};
  const std::span<Value> names = frame.arena.array<Value>(entries.as_items().size() / 2);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = entries.as_items()[2 * i];
  return Value::of_items(names);
}

Value merge_objects(Arguments arguments, Frame& frame) {
  Gatherer gathered(frame);
  for (const Value text : arguments) {
    const std::optional<json::Value> object = parse(text, frame);
    if (!object || frame.failure) return {};
    gather_members(*object, as_json, gathered, frame);
  }
  const Value merged = gathered.map();
  if (merged.is_null()) return {};
  const std::span<const Value> entries = merged.as_items();
  std::string& out = scratch_text();
  out += '{';
  for (std::size_t i = 0; i < entries.size() && !is_too_long(out); i += 2) {
    if (i > 0) out += ',';
    json::append_string(out, entries[i].as_text());
    out.append(":").append(entries[i + 1].as_text());
  }
  return keep_text(out += '}', frame);
}

Value concatenate(Arguments arguments, Frame& frame) {
  if (std::ranges::all_of(arguments, [](Value text) { return trim(text.as_text()).starts_with('{'); })) {
    return merge_objects(arguments, frame);
  }
  std::string& out = scratch_text();
  out += '[';
  const auto append = [&](json::Value element) {
    if (out.size() > 1) out += ',';
    json::append_value(out, element);
  };
  for (const Value text : arguments) {
    const std::optional<json::Value> document = parse(text, frame);
    if (!document) return {};
    if (is_too_long(out)) break;
    if (document->is(Kind::array)) {
      for (const json::Value element : document->elements()) append(element);
    } else {
      append(*document);
    }
  }
  return keep_text(out += ']', frame);
}

void append_quoted(std::string& out, Value value, const Type& type) {
  if (type.is(TypeKind::string) && !value.is_null()) {
    json::append_string(out, value.as_text());
    return;
  }
  thread_local std::string text;
  text.clear();
  expr::append_text(text, value, type);
  json::append_string(out, text);
}

void append_json(std::string& out, Value value, const Type& type);

void append_nested(std::string& out, std::span<const Value> parts, const Type& type) {
  out += type.is(TypeKind::array) ? '[' : '{';
  for (std::size_t i = 0; i < parts.size() && !is_too_long(out); ++i) {
    if (i > 0) out += ',';
    if (type.is(TypeKind::structure)) {
      json::append_string(out, type.fields()[i].written_name());
      append_json(out += ':', parts[i], type.fields()[i].type);
      continue;
    }
    if (type.is(TypeKind::map)) {
      append_quoted(out, parts[i++], type.key());
      out += ':';
    }
    append_json(out, parts[i], type.element());
  }
  out += type.is(TypeKind::array) ? ']' : '}';
}

void append_json(std::string& out, Value value, const Type& type) {
  if (value.is_null()) {
    out += "null";
  } else if (type.is_nested()) {
    append_nested(out, value.as_items(), type);
  } else if (type.is(TypeKind::double_precision) ? std::isfinite(value.as_double())
                                                 : type.is_numeric() || type.is(TypeKind::boolean)) {
    expr::append_text(out, value, type);
  } else {
    append_quoted(out, value, type);
  }
}

BoundKernel to_json(const Chosen& call) {
  return [type = call.arguments[0].type()](Arguments arguments, Frame& frame) {
    std::string& out = scratch_text();
    append_json(out, arguments[0], type);
    return keep_text(out, frame);
  };
}

}  // namespace

Family json_functions() {
  return {
      "JSON",
      "These read JSON that is held in a STRING. Text that is not exactly one JSON value fails, unless the "
      "function says otherwise; blank text gives NULL. JSON is written without white space, and numbers stay "
      "as "
      "they were written.",
      {
          {"EXTRACTJSONFIELD",
           "The value at a path such as `$.lines[0][\"unit price\"]`, or NULL if there is none. Indexes "
           "start at "
           "0, and there are no wildcards. A string loses its quotes; anything else, `null` included, is "
           "given as "
           "JSON.",
           {{"(json STRING, path STRING) -> STRING", with_compiled<Path, 1, extract>}},
           {{R"(EXTRACTJSONFIELD('{"a": [{"b": "x"}]}', '$.a[0].b'))", "'x'"}}},
          {"IS_JSON_STRING",
           "Whether the text is JSON. FALSE for NULL.",
           {{"(text STRING) -> BOOLEAN", is_json, Nulls::passed}},
           {{"IS_JSON_STRING('[1, 2]')", "TRUE"}, {"IS_JSON_STRING('[1, 2')", "FALSE"}}},
          {"JSON_ARRAY_CONTAINS",
           "Whether the text is a JSON array that holds the string, number, boolean or NULL. An integer "
           "matches "
           "only a number that is written as one, and a DOUBLE or DECIMAL only one that is not. FALSE for "
           "any "
           "other text.",
           {{"(json STRING, wanted T) -> BOOLEAN", array_contains, Nulls::passed}},
           {{"JSON_ARRAY_CONTAINS('[4, 8]', 8)", "TRUE"}}},
          {"JSON_ARRAY_LENGTH",
           "The number of elements of an array. NULL for other JSON.",
           {{"(json STRING) -> INT", array_length}},
           {{"JSON_ARRAY_LENGTH('[4, [8, 15]]')", "2"}}},
          {"JSON_CONCAT",
           "Merges objects at their top level, where the last value of a name wins. If any argument is not "
           "an "
           "object, joins them all into one array instead, with the elements of those that are arrays.",
           {{"(json STRING...) -> STRING", concatenate}},
           {{R"(JSON_CONCAT('{"a": 1, "b": 2}', '{"a": 3}'))", R"('{"a":3,"b":2}')"},
            {"JSON_CONCAT('[4, 8]', 'true')", "'[4,8,true]'"}}},
          {"JSON_ITEMS",
           "The elements of an array, each as JSON. NULL for other JSON.",
           {{"(json STRING) -> ARRAY<STRING>", items}},
           {{R"(JSON_ITEMS('[4, "x", {"a": 1}]'))", R"(ARRAY['4', '"x"', '{"a":1}'])"}}},
          {"JSON_KEYS",
           "The names of an object's members. NULL for other JSON.",
           {{"(json STRING) -> ARRAY<STRING>", keys}},
           {{R"(JSON_KEYS('{"a": 1, "b": {"c": 2}}'))", "ARRAY['a', 'b']"}}},
          {"JSON_RECORDS",
           "An object's members. A string loses its quotes, and any other value is given as JSON. NULL for "
           "JSON "
           "that is not an object.",
           {{"(json STRING) -> MAP<STRING, STRING>", members<as_contents>}},
           {{R"(JSON_RECORDS('{"a": "x", "b": [1]}'))", "MAP('a' := 'x', 'b' := '[1]')"}}},
          {"TO_JSON_STRING",
           "Any value as JSON, NULL included. Dates and times become strings as CAST writes them, and BYTES "
           "become Base64.",
           {{"(value T) -> STRING", to_json, Nulls::passed}},
           {{"TO_JSON_STRING(STRUCT(id := 7, tags := ARRAY['a']))", R"('{"ID":7,"TAGS":["a"]}')"}}},
      },
  };
}

}  // namespace weir::functions
