#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "json/value.hpp"
#include "jsonschema/dialect.hpp"

namespace weir::jsonschema {

/// The keywords that identify, hold or constrain something. Plain annotations are not among them.
enum class Keyword : std::uint8_t {
  schema,
  vocabulary,
  old_id,
  id,
  anchor,
  dynamic_anchor,
  recursive_anchor,
  defs,
  definitions,
  ref,
  dynamic_ref,
  recursive_ref,
  all_of,
  any_of,
  one_of,
  negation,
  condition,
  then,
  otherwise,
  properties,
  pattern_properties,
  additional_properties,
  property_names,
  dependencies,
  dependent_schemas,
  prefix_items,
  items,
  additional_items,
  contains,
  unevaluated_properties,
  unevaluated_items,
  type,
  constant,
  enumeration,
  minimum,
  maximum,
  exclusive_minimum,
  exclusive_maximum,
  multiple_of,
  min_length,
  max_length,
  pattern,
  min_items,
  max_items,
  unique_items,
  min_contains,
  max_contains,
  min_properties,
  max_properties,
  required,
  dependent_required,
  format,
  content_schema,
  none,
};

/// What a keyword's value must look like.
enum class Form : std::uint8_t {
  anything,
  string,
  flag,
  flag_map,
  list,
  count,
  bound,
  exclusive_bound,  ///< A flag in draft 4, then a bound.
  divisor,
  types,
  pattern,
  names,
  names_map,
  schema,
  schema_list,
  schema_map,
  pattern_map,
  dependency_map,  ///< Each member is names or a schema.
  items,           ///< A schema or, before draft 2020-12, a list of them.
};

struct KeywordInfo {
  Keyword keyword;
  std::string_view name;
  Form form;
  Vocabulary vocabulary;
  Draft since = Draft::draft4;
  Draft until = Draft::draft2020_12;

  [[nodiscard]] bool is_in(Draft draft) const { return since <= draft && draft <= until; }
};

std::span<const KeywordInfo> all_keywords();
/// In any draft. Null if there is none of that name.
const KeywordInfo* find_keyword(std::string_view name);
std::string_view name_of(Keyword keyword);

/// The keywords of one schema object that take effect in its dialect.
class Keywords {
 public:
  Keywords(json::Value object, Dialect dialect);

  [[nodiscard]] std::optional<json::Value> operator[](Keyword keyword) const {
    const json::Node* node = values_[std::to_underlying(keyword)];
    return node == nullptr ? std::nullopt : std::optional(json::Value(node));
  }
  [[nodiscard]] bool is_true(Keyword keyword) const;
  /// Whether it has any keyword from `first` to `last`.
  [[nodiscard]] bool has_any(Keyword first, Keyword last) const;

 private:
  std::array<const json::Node*, std::to_underlying(Keyword::none)> values_{};
};

/// An object's members in the order written, with the last value of a name that is repeated.
std::vector<json::Member> distinct_members(json::Value object);

}  // namespace weir::jsonschema
