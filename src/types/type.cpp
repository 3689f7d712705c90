#include "types/type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/enclosed.hpp"
#include "base/text.hpp"

namespace weir {

Type::Type(TypeKind kind, std::vector<Field> fields)
    : kind_(kind), fields_(std::make_shared<const std::vector<Field>>(std::move(fields))) {}

Type Type::decimal(int precision, int scale) {
  Type type(TypeKind::decimal);
  type.precision_ = precision;
  type.scale_ = scale;
  return type;
}

Type Type::array(Type element) { return {TypeKind::array, {{.type = std::move(element)}}}; }

Type Type::map(Type key, Type value) {
  return {TypeKind::map, {{.type = std::move(key)}, {.type = std::move(value)}}};
}

Type Type::structure(std::vector<Field> fields) { return {TypeKind::structure, std::move(fields)}; }

bool Type::is_numeric() const { return kind_ >= TypeKind::integer && kind_ <= TypeKind::decimal; }
bool Type::is_nested() const { return fields_ != nullptr; }

const Type& Type::element() const { return fields_->back().type; }
const Type& Type::key() const { return fields_->front().type; }
std::span<const Field> Type::fields() const { return fields_ ? *fields_ : std::span<const Field>(); }

std::string Type::to_string() const {
  switch (kind_) {
    case TypeKind::null: return "NULL";
    case TypeKind::boolean: return "BOOLEAN";
    case TypeKind::integer: return "INT";
    case TypeKind::bigint: return "BIGINT";
    case TypeKind::double_precision: return "DOUBLE";
    case TypeKind::decimal: return fmt::format("DECIMAL({}, {})", precision_, scale_);
    case TypeKind::string: return "STRING";
    case TypeKind::bytes: return "BYTES";
    case TypeKind::date: return "DATE";
    case TypeKind::time: return "TIME";
    case TypeKind::timestamp: return "TIMESTAMP";
    case TypeKind::array: return fmt::format("ARRAY<{}>", element().to_string());
    case TypeKind::map: return fmt::format("MAP<{}, {}>", key().to_string(), element().to_string());
    case TypeKind::structure: {
      std::string list;
      for (const Field& field : fields()) {
        list +=
            fmt::format("{}{} {}", list.empty() ? "" : ", ", spell_name(field.name), field.type.to_string());
      }
      return fmt::format("STRUCT<{}>", list);
    }
  }
  std::unreachable();
}

bool Type::operator==(const Type& other) const {
  const auto same = [](const Field& a, const Field& b) { return a.name == b.name && a.type == b.type; };
  return kind_ == other.kind_ && precision_ == other.precision_ && scale_ == other.scale_ &&
         std::ranges::equal(fields(), other.fields(), same);
}

std::string spell_name(const std::string& name) {
  const auto plain = [](char c) { return (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_'; };
  if (!name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, plain)) return name;
  return enclosed(name, '`');
}

}  // namespace weir
