#include "formats/common/layout.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace weir::formats {
namespace {

/// In the order of Format.
constexpr auto all_traits = std::to_array<FormatTraits>({
    {.name = "JSON", .language = Language::json, .wraps = true, .unwraps = true},
    {.name = "JSON_SR", .language = Language::json, .is_framed = true, .wraps = true, .unwraps = true},
    {.name = "DELIMITED", .unwraps = true},
    {.name = "KAFKA", .unwraps = true},
    {.name = "NONE"},
    {.name = "AVRO", .language = Language::avro, .is_framed = true, .wraps = true, .unwraps = true},
    {.name = "AVRO_NOSR", .language = Language::avro, .wraps = true, .unwraps = true},
    {.name = "PROTOBUF", .language = Language::protobuf, .is_framed = true, .wraps = true},
    {.name = "PROTOBUF_NOSR", .language = Language::protobuf, .wraps = true},
    {.name = "THRIFT", .language = Language::thrift, .wraps = true},
});

bool has_map_with_other_keys(const Type& type) {
  if (type.is(TypeKind::map) && !type.key().is(TypeKind::string)) return true;
  return std::ranges::any_of(type.fields(), has_map_with_other_keys, &Field::type);
}

}  // namespace

const FormatTraits& traits_of(Format format) { return all_traits[static_cast<std::size_t>(format)]; }

std::optional<Format> find_format(std::string_view name) {
  const auto* found = std::ranges::find(all_traits, to_upper(name), &FormatTraits::name);
  if (found == all_traits.end()) return std::nullopt;
  return static_cast<Format>(found - all_traits.begin());
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  names.reserve(all_traits.size());
  for (const FormatTraits& traits : all_traits) names.emplace_back(traits.name);
  return names;
}

bool Layout::is_raw() const {
  return format == Format::kafka && columns.size() == 1 &&
         (columns.front().type.is(TypeKind::string) || columns.front().type.is(TypeKind::bytes));
}

Type Layout::root_type() const {
  return wrapped || columns.size() != 1 ? Type::structure(columns) : columns.front().type;
}

const Field* find_map_with_other_keys(const Layout& layout) {
  const auto column = std::ranges::find_if(layout.columns, has_map_with_other_keys, &Field::type);
  return column == layout.columns.end() ? nullptr : &*column;
}

Layout row_layout(const Layout& key, const Layout& value) {
  if (key.columns.empty() && value.is_raw()) return value;
  Layout row{.columns = key.columns,
             .wrapped = value.wrapped || !key.columns.empty() || value.format == Format::delimited};
  row.columns.insert(row.columns.end(), value.columns.begin(), value.columns.end());
  return row;
}

}  // namespace weir::formats
