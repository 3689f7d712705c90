#include "formats/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weir::formats {
namespace {

constexpr std::array<std::string_view, 2> names = {"JSON", "KAFKA"};

bool has_map_with_other_keys(const Type& type) {
  if (type.is(TypeKind::map) && !type.key().is(TypeKind::string)) return true;
  return std::ranges::any_of(type.fields(), has_map_with_other_keys, &Field::type);
}

std::optional<std::string> find_unsupported_in_kafka(const Layout& layout) {
  if (layout.columns.size() > 1) {
    return fmt::format("the KAFKA format holds one column, not {}", layout.columns.size());
  }
  constexpr std::array held = {TypeKind::integer, TypeKind::bigint, TypeKind::double_precision,
                               TypeKind::string, TypeKind::bytes};
  for (const Field& column : layout.columns) {
    if (std::ranges::contains(held, column.type.kind())) continue;
    return fmt::format("the KAFKA format holds INT, BIGINT, DOUBLE, STRING or BYTES, and {} is {}",
                       spell_name(column.name), column.type.to_string());
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Format format) { return names[static_cast<std::size_t>(format)]; }

std::optional<Format> find_format(std::string_view name) {
  const auto* found = std::ranges::find(names, to_upper(name));
  if (found == names.end()) return std::nullopt;
  return static_cast<Format>(found - names.begin());
}

std::vector<std::string> format_names() { return {names.begin(), names.end()}; }

bool Layout::is_raw() const {
  return format == Format::kafka && columns.size() == 1 &&
         (columns.front().type.is(TypeKind::string) || columns.front().type.is(TypeKind::bytes));
}

std::optional<std::string> find_unsupported(const Layout& layout) {
  if (layout.format == Format::kafka) return find_unsupported_in_kafka(layout);
  const auto column = std::ranges::find_if(layout.columns, has_map_with_other_keys, &Field::type);
  if (column == layout.columns.end()) return std::nullopt;
  return fmt::format("JSON holds only maps with STRING keys, and {} is {}", spell_name(column->name),
                     column->type.to_string());
}

Layout row_layout(const Layout& key, const Layout& value) {
  if (key.columns.empty() && value.is_raw()) return value;
  Layout row{
      .format = Format::json, .columns = key.columns, .wrapped = value.wrapped || !key.columns.empty()};
  row.columns.insert(row.columns.end(), value.columns.begin(), value.columns.end());
  return row;
}

}  // namespace weir::formats
