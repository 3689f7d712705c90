#include "expr/value_text.hpp"

#include <fmt/format.h>

#include "base/base64.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "types/decimal.hpp"
#include "types/number_text.hpp"
#include "types/temporal.hpp"

namespace weir::expr {
namespace {

constexpr std::size_t described_characters = 80;

void append_array(std::string& out, std::span<const Value> items, const Type& type) {
  out += '[';
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) out += ", ";
    append_text(out, items[i], type.element());
  }
  out += ']';
}

void append_map(std::string& out, std::span<const Value> items, const Type& type) {
  out += '{';
  for (std::size_t i = 0; i < items.size(); i += 2) {
    if (i > 0) out += ", ";
    append_text(out, items[i], type.key());
    out += '=';
    append_text(out, items[i + 1], type.element());
  }
  out += '}';
}

void append_struct(std::string& out, std::span<const Value> items, const Type& type) {
  out += "Struct{";
  std::string_view separator;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (items[i].is_null()) continue;
    out += separator;
    out += type.fields()[i].name;
    out += '=';
    append_text(out, items[i], type.fields()[i].type);
    separator = ",";
  }
  out += '}';
}

}  // namespace

void append_text(std::string& out, Value value, const Type& type) {
  if (out.size() > limits::record_bytes) return;
  switch (value.is_null() ? TypeKind::null : type.kind()) {
    case TypeKind::null: out += "null"; break;
    case TypeKind::boolean: out += value.as_boolean() ? "true" : "false"; break;
    case TypeKind::integer:
    case TypeKind::bigint: out += fmt::format_int(value.as_integer()).c_str(); break;
    case TypeKind::double_precision: append_double(out, value.as_double()); break;
    case TypeKind::decimal: value.as_decimal().append_to(out); break;
    case TypeKind::string: out += value.as_text(); break;
    case TypeKind::bytes: out += base64::encode(value.as_text()); break;
    case TypeKind::date: temporal::append_date(out, value.as_integer()); break;
    case TypeKind::time: temporal::append_time(out, value.as_integer()); break;
    case TypeKind::timestamp: temporal::append_timestamp(out, value.as_integer()); break;
    case TypeKind::array: append_array(out, value.as_items(), type); break;
    case TypeKind::map: append_map(out, value.as_items(), type); break;
    case TypeKind::structure: append_struct(out, value.as_items(), type); break;
  }
}

std::string describe(Value value, const Type& type) {
  if (type.is(TypeKind::string) && !value.is_null()) return quote(value.as_text());
  std::string text;
  append_text(text, value, type);
  return printable(text, described_characters);
}

}  // namespace weir::expr
