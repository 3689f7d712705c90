#include "jsonschema/keywords.hpp"

#include <algorithm>

#include "jsonschema/name_table.hpp"

namespace weir::jsonschema {
namespace {

// "$defs", "definitions" and "dependencies" are honoured in every draft, since real schemas mix them.
constexpr auto keywords = std::to_array<KeywordInfo>({
    {Keyword::schema, "$schema", Form::string, core_vocabulary},
    {Keyword::vocabulary, "$vocabulary", Form::flag_map, core_vocabulary, Draft::draft2019_09},
    {Keyword::old_id, "id", Form::string, core_vocabulary, Draft::draft4, Draft::draft4},
    {Keyword::id, "$id", Form::string, core_vocabulary, Draft::draft6},
    {Keyword::anchor, "$anchor", Form::string, core_vocabulary, Draft::draft2019_09},
    {Keyword::dynamic_anchor, "$dynamicAnchor", Form::string, core_vocabulary, Draft::draft2020_12},
    {Keyword::recursive_anchor, "$recursiveAnchor", Form::flag, core_vocabulary, Draft::draft2019_09,
     Draft::draft2019_09},
    {Keyword::defs, "$defs", Form::schema_map, core_vocabulary},
    {Keyword::definitions, "definitions", Form::schema_map, core_vocabulary},
    {Keyword::ref, "$ref", Form::string, core_vocabulary},
    {Keyword::dynamic_ref, "$dynamicRef", Form::string, core_vocabulary, Draft::draft2020_12},
    {Keyword::recursive_ref, "$recursiveRef", Form::string, core_vocabulary, Draft::draft2019_09,
     Draft::draft2019_09},
    {Keyword::all_of, "allOf", Form::schema_list, applicator_vocabulary},
    {Keyword::any_of, "anyOf", Form::schema_list, applicator_vocabulary},
    {Keyword::one_of, "oneOf", Form::schema_list, applicator_vocabulary},
    {Keyword::negation, "not", Form::schema, applicator_vocabulary},
    {Keyword::condition, "if", Form::schema, applicator_vocabulary, Draft::draft7},
    {Keyword::then, "then", Form::schema, applicator_vocabulary, Draft::draft7},
    {Keyword::otherwise, "else", Form::schema, applicator_vocabulary, Draft::draft7},
    {Keyword::properties, "properties", Form::schema_map, applicator_vocabulary},
    {Keyword::pattern_properties, "patternProperties", Form::pattern_map, applicator_vocabulary},
    {Keyword::additional_properties, "additionalProperties", Form::schema, applicator_vocabulary},
    {Keyword::property_names, "propertyNames", Form::schema, applicator_vocabulary, Draft::draft6},
    {Keyword::dependencies, "dependencies", Form::dependency_map, applicator_vocabulary},
    {Keyword::dependent_schemas, "dependentSchemas", Form::schema_map, applicator_vocabulary,
     Draft::draft2019_09},
    {Keyword::prefix_items, "prefixItems", Form::schema_list, applicator_vocabulary, Draft::draft2020_12},
    {Keyword::items, "items", Form::items, applicator_vocabulary},
    {Keyword::additional_items, "additionalItems", Form::schema, applicator_vocabulary, Draft::draft4,
     Draft::draft2019_09},
    {Keyword::contains, "contains", Form::schema, applicator_vocabulary, Draft::draft6},
    {Keyword::unevaluated_properties, "unevaluatedProperties", Form::schema, unevaluated_vocabulary,
     Draft::draft2019_09},
    {Keyword::unevaluated_items, "unevaluatedItems", Form::schema, unevaluated_vocabulary,
     Draft::draft2019_09},
    {Keyword::type, "type", Form::types, validation_vocabulary},
    {Keyword::constant, "const", Form::anything, validation_vocabulary, Draft::draft6},
    {Keyword::enumeration, "enum", Form::list, validation_vocabulary},
    {Keyword::minimum, "minimum", Form::bound, validation_vocabulary},
    {Keyword::maximum, "maximum", Form::bound, validation_vocabulary},
    {Keyword::exclusive_minimum, "exclusiveMinimum", Form::exclusive_bound, validation_vocabulary},
    {Keyword::exclusive_maximum, "exclusiveMaximum", Form::exclusive_bound, validation_vocabulary},
    {Keyword::multiple_of, "multipleOf", Form::divisor, validation_vocabulary},
    {Keyword::min_length, "minLength", Form::count, validation_vocabulary},
    {Keyword::max_length, "maxLength", Form::count, validation_vocabulary},
    {Keyword::pattern, "pattern", Form::pattern, validation_vocabulary},
    {Keyword::min_items, "minItems", Form::count, validation_vocabulary},
    {Keyword::max_items, "maxItems", Form::count, validation_vocabulary},
    {Keyword::unique_items, "uniqueItems", Form::flag, validation_vocabulary},
    {Keyword::min_contains, "minContains", Form::count, validation_vocabulary, Draft::draft2019_09},
    {Keyword::max_contains, "maxContains", Form::count, validation_vocabulary, Draft::draft2019_09},
    {Keyword::min_properties, "minProperties", Form::count, validation_vocabulary},
    {Keyword::max_properties, "maxProperties", Form::count, validation_vocabulary},
    {Keyword::required, "required", Form::names, validation_vocabulary},
    {Keyword::dependent_required, "dependentRequired", Form::names_map, validation_vocabulary,
     Draft::draft2019_09},
    {Keyword::format, "format", Form::string, format_vocabulary},
    {Keyword::content_schema, "contentSchema", Form::schema, annotation_vocabulary, Draft::draft2019_09},
});

consteval bool is_in_enum_order() {
  std::size_t index = 0;
  for (const KeywordInfo& info : keywords) {
    if (std::to_underlying(info.keyword) != index++) return false;
  }
  return index == std::to_underlying(Keyword::none);
}
static_assert(is_in_enum_order());

}  // namespace

std::span<const KeywordInfo> all_keywords() { return keywords; }

const KeywordInfo* find_keyword(std::string_view name) {
  const auto* found = std::ranges::find(keywords, name, &KeywordInfo::name);
  return found == keywords.end() ? nullptr : found;
}

std::string_view name_of(Keyword keyword) {
  // Only a whole schema that is `false` fails under no keyword.
  return keyword == Keyword::none ? "false" : keywords[std::to_underlying(keyword)].name;
}

Keywords::Keywords(json::Value object, Dialect dialect) {
  // Up to draft 7, "$ref" overrides its neighbours. Definitions beside it can still be referred to.
  const bool overridden = dialect.draft <= Draft::draft7 && object.find("$ref");
  for (const json::Member member : object.members()) {
    const KeywordInfo* info = find_keyword(member.name);
    if (info == nullptr || !info->is_in(dialect.draft) || !dialect.has(info->vocabulary)) continue;
    const Keyword keyword = info->keyword;
    if (!overridden || keyword == Keyword::ref || keyword == Keyword::defs ||
        keyword == Keyword::definitions) {
      values_[std::to_underlying(keyword)] = member.value.node();
    }
  }
}

bool Keywords::is_true(Keyword keyword) const {
  const std::optional<json::Value> value = (*this)[keyword];
  return value && value->is(json::Kind::boolean) && value->boolean();
}

bool Keywords::has_any(Keyword first, Keyword last) const {
  return std::any_of(&values_[std::to_underlying(first)], &values_[std::to_underlying(last)] + 1,
                     [](const json::Node* node) { return node != nullptr; });
}

std::vector<json::Member> distinct_members(json::Value object) {
  std::vector<json::Member> members;
  NameTable names;
  for (const json::Member member : object.members()) {
    if (const std::uint32_t number = names.add(member.name); number > members.size()) {
      members.push_back(member);
    } else {
      members[number - 1] = member;
    }
  }
  return members;
}

}  // namespace weir::jsonschema
