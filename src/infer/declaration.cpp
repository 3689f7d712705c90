#include "infer/declaration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <utility>

#include "base/enclosed.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "plan/pseudo_columns.hpp"
#include "sql/parser.hpp"

namespace weir::infer {
namespace {

/// A STRUCT that is longer than this has a line for each field.
constexpr std::size_t longest_inline_type = 60;
/// A longer name does not push the types of the others aside.
constexpr std::size_t widest_aligned_name = 30;

/// Without quotes where that is safe, so that a query may write them in any letter case.
std::vector<std::string> spell(std::span<const Field> fields, bool are_columns) {
  std::map<std::string, int> uses;
  for (const Field& field : fields) ++uses[to_upper(field.name)];
  std::vector<std::string> names;
  for (const Field& field : fields) {
    const bool is_plain = sql::is_plain_name(field.name) && uses[to_upper(field.name)] == 1 &&
                          !(are_columns && is_reserved(field.name));
    names.push_back(is_plain ? field.name : in_backticks(field.name));
  }
  return names;
}

std::string spell(const Type& type, std::size_t indent);

/// Each as its name and its type.
std::vector<std::string> define(std::span<const Field> fields, bool are_columns, std::size_t indent) {
  std::vector<std::string> lines = spell(fields, are_columns);
  std::size_t width = 0;
  for (const std::string& name : lines) {
    if (are_columns && utf8::length(name) <= widest_aligned_name) width = std::max(width, utf8::length(name));
  }
  for (std::size_t i = 0; i < lines.size(); ++i)
    lines[i] = fmt::format("{:<{}} {}", lines[i], width, spell(fields[i].type, indent));
  return lines;
}

std::string spell(const Type& type, std::size_t indent) {
  if (type.is(TypeKind::array)) return fmt::format("ARRAY<{}>", spell(type.element(), indent));
  if (type.is(TypeKind::map))
    return fmt::format("MAP<{}, {}>", spell(type.key(), indent), spell(type.element(), indent));
  if (!type.is(TypeKind::structure)) return type.to_string();
  const std::vector<std::string> fields = define(type.fields(), /*are_columns=*/false, indent + 2);
  std::string line = fmt::format("STRUCT<{}>", fmt::join(fields, ", "));
  if (line.size() <= longest_inline_type) return line;
  const std::string margin(indent, ' ');
  return fmt::format("STRUCT<\n{0}  {1}\n{0}>", margin, fmt::join(fields, ",\n  " + margin));
}

}  // namespace

void Declaration::add(Column column) {
  if (column.name == to_upper(column.name) && is_reserved(column.name)) {
    // A header is matched in any letter case.
    if (format != formats::Format::delimited) {
      omissions.push_back(fmt::format("the field {} is left out: its name is reserved", column.name));
      return;
    }
    column.name = to_lower(column.name);
  }
  if (!can_be_declared(column.name)) {
    omissions.push_back(
        fmt::format("the field {} is left out: {}", quote(column.name),
                    utf8::is_valid(column.name) ? "no column can have that name" : "its name is not UTF-8"));
  } else if (std::ranges::contains(columns, column.name, &Column::name)) {
    omissions.push_back(fmt::format("a second field {} is left out", quote(column.name)));
  } else {
    columns.push_back(std::move(column));
  }
}

void Declaration::add_value(const Type& type) {
  if (!type.is(TypeKind::structure)) return add_bare_value(type);
  for (const Field& field : type.fields()) add({.name = field.name, .type = field.type});
}

void Declaration::add_bare_value(Type type, std::string doubt) {
  add({.name = "value", .type = std::move(type), .doubt = std::move(doubt)});
  if (traits_of(format).wraps) properties.emplace_back("WRAP_SINGLE_VALUE=false");
}

std::string Declaration::to_sql() const {
  std::string out;
  for (const std::string& omission : omissions) out += fmt::format("-- {}\n", omission);
  out += fmt::format("CREATE STREAM {} (\n", name);

  std::vector<Field> fields;
  fields.reserve(columns.size());
  for (const Column& column : columns) fields.push_back({.name = column.name, .type = column.type});
  const std::vector<std::string> lines = define(fields, /*are_columns=*/true, 2);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    out +=
        fmt::format("  {}{}{}", lines[i], columns[i].is_key ? " KEY" : "", i + 1 < lines.size() ? "," : "");
    out += columns[i].doubt.empty() ? "\n" : fmt::format("  -- {}\n", columns[i].doubt);
  }

  out += fmt::format(") WITH (KAFKA_TOPIC={}, VALUE_FORMAT='{}'", string_literal(topic), name_of(format));
  if (time_column) out += ", TIMESTAMP=" + string_literal(spell(fields, /*are_columns=*/true)[*time_column]);
  for (const std::string& property : properties) out += ",\n        " + property;
  return out + ");\n";
}

bool can_be_declared(const std::string& name) {
  if (sql::is_plain_name(name)) return true;
  if (!utf8::is_valid(name)) return false;
  try {
    return sql::parse_columns(in_backticks(name) + " STRING").front().name.text == name;
  } catch (const ScriptError&) {
    return false;
  }
}

bool is_reserved(std::string_view name) { return plan::is_reserved_column(to_upper(name)); }

std::string in_backticks(std::string_view name) { return enclosed(name, '`'); }
std::string string_literal(std::string_view text) { return enclosed(text, '\''); }

std::string stream_name_from(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_digit(c) || to_lower(c) != to_upper(c)) {
      name += c;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  if (name.empty()) return "events";
  return sql::is_plain_name(name) && !is_digit(name.front()) ? name : "stream_" + name;
}

}  // namespace weir::infer
