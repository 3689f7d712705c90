#include "checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <stdexcept>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/utf8.hpp"
#include "types/decimal.hpp"

namespace weir::fuzz {
namespace {

constexpr std::int64_t milliseconds_a_day = 86'400'000;

void append_checked(std::string& out, Value value, const Type& type);

void append_map(std::string& out, std::span<const Value> items, const Type& type) {
  require(items.size() % 2 == 0, "a MAP has a value for each key");
  std::set<std::string> keys;
  for (std::size_t i = 0; i < items.size(); i += 2) {
    require(!items[i].is_null(), "no key is NULL");
    std::string key;
    append_checked(key, items[i], type.key());
    require(keys.insert(key).second, "a MAP's keys are distinct", key);
    out += key;
    append_checked(out, items[i + 1], type.element());
  }
}

void append_present(std::string& out, Value value, const Type& type) {
  switch (type.kind()) {
    case TypeKind::null: require(false, "only NULL has the type of NULL"); break;
    case TypeKind::boolean: out += value.as_boolean() ? "true" : "false"; break;
    case TypeKind::integer:
      require(std::in_range<std::int32_t>(value.as_integer()), "an INT has 32 bits");
      out += std::to_string(value.as_integer());
      break;
    case TypeKind::time:
      require(value.as_integer() >= 0 && value.as_integer() < milliseconds_a_day, "a TIME lies within a day");
      [[fallthrough]];
    case TypeKind::bigint:
    case TypeKind::date:
    case TypeKind::timestamp: out += std::to_string(value.as_integer()); break;
    case TypeKind::double_precision: out += fmt::to_string(value.as_double()); break;
    case TypeKind::decimal:
      value.as_decimal().append_to(out);
      require(value.as_decimal().fitted(type.precision(), type.scale(), Rounding::refuse).has_value(),
              "a DECIMAL fits its type", out);
      break;
    case TypeKind::string:
      require(utf8::is_valid(value.as_text()), "a STRING is UTF-8", value.as_text());
      [[fallthrough]];
    case TypeKind::bytes:
      out += std::to_string(value.as_text().size());
      out += ':';
      out += value.as_text();
      break;
    case TypeKind::array:
      for (const Value item : value.as_items()) append_checked(out, item, type.element());
      break;
    case TypeKind::map: append_map(out, value.as_items(), type); break;
    case TypeKind::structure: out += checked_text(value.as_items(), type.fields()); break;
  }
}

void append_checked(std::string& out, Value value, const Type& type) {
  if (value.is_null()) {
    out += '-';
    return;
  }
  out += '(';
  append_present(out, value, type);
  out += ')';
}

}  // namespace

void require(bool holds, std::string_view promise, std::string_view detail) {
  if (!holds) throw std::logic_error(fmt::format("broken promise: {}\n{}", promise, printable(detail, 4000)));
}

void check_message(std::string_view message) {
  const auto is_control = [](char c) { return c != '\n' && static_cast<unsigned char>(c) < ' '; };
  require(!message.empty(), "a failure says why");
  require(utf8::is_valid(message) && std::ranges::none_of(message, is_control), "a message is printable",
          message);
}

void check_error(const Error& error) {
  check_message(error.what());
  if (!error.hint().empty()) check_message(error.hint());
}

void check_value(Value value, const Type& type) {
  std::string text;
  append_checked(text, value, type);
}

std::string checked_text(std::span<const Value> values, std::span<const Field> columns) {
  require(values.size() == columns.size(), "a STRUCT has a value for each field");
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) append_checked(text, values[i], columns[i].type);
  return text;
}

std::string_view take_part(std::string_view& input, char separator) {
  const std::string_view part = input.substr(0, input.find(separator));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

std::string read_fixture(std::string_view path) {
  return read_text_file(std::filesystem::path("tests/fuzz") / path, "schema", limits::schema_bytes);
}

}  // namespace weir::fuzz
