#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "sql/grammar.hpp"

namespace weir::sql::grammar {
namespace {

struct Spelling {
  std::string_view name;
  TypeKind kind;
};

constexpr auto spellings = std::to_array<Spelling>({
    {"BOOLEAN", TypeKind::boolean},
    {"INT", TypeKind::integer},
    {"INTEGER", TypeKind::integer},
    {"BIGINT", TypeKind::bigint},
    {"DOUBLE", TypeKind::double_precision},
    {"DECIMAL", TypeKind::decimal},
    {"STRING", TypeKind::string},
    {"VARCHAR", TypeKind::string},
    {"BYTES", TypeKind::bytes},
    {"DATE", TypeKind::date},
    {"TIME", TypeKind::time},
    {"TIMESTAMP", TypeKind::timestamp},
    {"ARRAY", TypeKind::array},
    {"MAP", TypeKind::map},
    {"STRUCT", TypeKind::structure},
});

/// Names from other systems, and what to write for them.
constexpr auto foreign_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"BOOL", "BOOLEAN"},
    {"TINYINT", "INT"},
    {"SMALLINT", "INT"},
    {"LONG", "BIGINT"},
    {"FLOAT", "DOUBLE"},
    {"REAL", "DOUBLE"},
    {"NUMERIC", "DECIMAL(precision, scale)"},
    {"NUMBER", "DOUBLE or DECIMAL(precision, scale)"},
    {"TEXT", "STRING"},
    {"CHAR", "STRING"},
    {"UUID", "STRING"},
    {"BINARY", "BYTES"},
    {"BLOB", "BYTES"},
    {"DATETIME", "TIMESTAMP"},
    {"LIST", "ARRAY<type>"},
    {"ROW", "STRUCT<name type, ...>"},
});

std::string hint_for_type(Cursor& cursor) {
  const Token& token = cursor.peek();
  for (const auto& [name, ours] : foreign_names) {
    if (token.text == name) return fmt::format("write {}", ours);
  }
  std::vector<std::string> named;
  for (const auto& entry : cursor.macros().types()) named.push_back(entry.first);
  if (std::string guess = suggest(token.text, named); !guess.empty()) return guess;
  std::string list;
  for (const Spelling& spelling : spellings)
    list += fmt::format("{}{}", list.empty() ? "" : ", ", spelling.name);
  return "the types are " + list + ", and those that CREATE TYPE has named";
}

Type decimal(Cursor& cursor) {
  constexpr std::string_view form = "give the digits in all and after the point, as in DECIMAL(9, 2)";
  cursor.expect("(", form);
  const Span precision_span = cursor.peek().span;
  const std::int64_t precision = whole_number(cursor, "a precision", form);
  if (precision < 1 || precision > limits::decimal_digits) {
    throw ScriptError(precision_span, fmt::format("a DECIMAL cannot have a precision of {}", precision),
                      fmt::format("the precision is from 1 to {}", limits::decimal_digits));
  }
  cursor.expect(",", form);
  const Span scale_span = cursor.peek().span;
  const std::int64_t scale = whole_number(cursor, "a scale", form);
  if (scale > precision) {
    throw ScriptError(scale_span, fmt::format("the scale {} is more than the precision {}", scale, precision),
                      std::string(form));
  }
  cursor.expect(")", form);
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

Type array(Cursor& cursor) {
  constexpr std::string_view form = "write ARRAY<type>";
  cursor.expect("<", form);
  Type element = type(cursor);
  cursor.expect(">", form);
  return Type::array(std::move(element));
}

Type map(Cursor& cursor) {
  constexpr std::string_view form = "write MAP<key type, value type>";
  cursor.expect("<", form);
  Type key = type(cursor);
  cursor.expect(",", form);
  Type value = type(cursor);
  cursor.expect(">", form);
  return Type::map(std::move(key), std::move(value));
}

Type structure(Cursor& cursor) {
  constexpr std::string_view form = "write STRUCT<name type, ...>";
  if (cursor.accept("<>") || cursor.accept("< >")) return Type::structure({});
  cursor.expect("<", form);
  std::vector<Field> fields;
  std::set<std::string> names;
  do {
    Name name = cursor.any_name("a field name", form);
    add_field_name(names, name);
    Type field_type = type(cursor);
    fields.push_back(
        {.name = std::move(name.text), .type = std::move(field_type), .declared = std::move(name.declared)});
  } while (cursor.next_item(">"));
  cursor.close_list(">", "fields");
  return Type::structure(std::move(fields));
}

/// ksqlDB reads and ignores the parameters of VARCHAR(255) and VARCHAR(STRING).
void skip_parameters(Cursor& cursor) {
  if (!cursor.accept("(")) return;
  do {
    if (cursor.accept("STRING")) continue;
    whole_number(cursor, "a length",
                 cursor.at("KEY") ? "write KEY without parentheses" : "remove the parentheses");
  } while (cursor.next_item(")"));
  cursor.close_list(")", "parameters");
}

/// A variable's value is never a keyword, and yet it may name a type.
bool accept_type_name(Cursor& cursor, std::string_view name) {
  if (!cursor.at(TokenKind::quoted_name) || cursor.peek().text != name) return cursor.accept(name);
  cursor.take();
  return true;
}

void check_depth(const Cursor& cursor, std::size_t depth, Span span) {
  if (cursor.depth() - 1 + depth > limits::sql_depth) throw_too_deep(span);
}

Type type_without_suffix(Cursor& cursor) {
  for (const Spelling& spelling : spellings) {
    if (!accept_type_name(cursor, spelling.name)) continue;
    switch (spelling.kind) {
      case TypeKind::decimal: return decimal(cursor);
      case TypeKind::array: return array(cursor);
      case TypeKind::map: return map(cursor);
      case TypeKind::structure: return structure(cursor);
      default: skip_parameters(cursor); return Type(spelling.kind);
    }
  }
  if (!at_type(cursor)) cursor.fail("a type", hint_for_type(cursor));
  const Token name = cursor.take();
  const Macros::NamedType& named = cursor.macros().types().at(name.text);
  check_depth(cursor, named.extent.depth, name.span);
  cursor.macros().charge(named.extent.bytes, name.span);
  return named.type;
}

}  // namespace

bool is_built_in_type(std::string_view name) {
  return std::ranges::contains(spellings, name, &Spelling::name);
}

bool at_type(Cursor& cursor, std::size_t ahead) {
  if (!cursor.at_name(ahead)) return false;
  const std::string& name = cursor.peek(ahead).text;
  return is_built_in_type(name) || cursor.macros().types().contains(name);
}

void add_field_name(std::set<std::string>& names, const Name& name) {
  if (names.size() == limits::struct_fields) {
    throw ScriptError(
        name.span,
        fmt::format("the STRUCT has more fields than the limit of {}", with_commas(limits::struct_fields)),
        "declare only the fields that are needed, or use a MAP");
  }
  if (!names.insert(name.text).second) {
    throw ScriptError(name.span, fmt::format("the field {} is declared twice", quote(name.text)),
                      "rename or remove one of them");
  }
}

Type type(Cursor& cursor) {
  const Cursor::Level level(cursor);
  Type result = type_without_suffix(cursor);
  // ksqlDB also has the standard's spelling, INT ARRAY.
  while (cursor.at(TokenKind::word) && cursor.peek().text == "ARRAY") {
    result = Type::array(std::move(result));
    check_depth(cursor, extent_of(result).depth, cursor.take().span);
  }
  return result;
}

}  // namespace weir::sql::grammar
