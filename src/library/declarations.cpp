#include "library/declarations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/enclosed.hpp"
#include "base/text.hpp"
#include "library/cells.hpp"
#include "plan/binder.hpp"

namespace weir::library {
namespace {

using Kind = detail::Schema::Kind;

std::string format_for(const detail::Schema& schema, const v1::Format& chosen) {
  if (!chosen.name.empty()) return chosen.name;
  constexpr std::array plain_kinds = {Kind::none, Kind::int32,  Kind::int64,
                                      Kind::real, Kind::string, Kind::bytes};
  return std::ranges::contains(plain_kinds, schema.kind) ? "KAFKA" : "JSON";
}

void add_format(const std::string& part, const detail::Schema& schema, const v1::Format& chosen,
                v1::Properties& properties) {
  properties[part + "_FORMAT"] = format_for(schema, chosen);
  if (!chosen.schema_file.empty()) properties[part + "_SCHEMA_FILE"] = chosen.schema_file;
  if (!chosen.type_name.empty()) properties[part + "_SCHEMA_FULL_NAME"] = chosen.type_name;
}

std::string key_name(const std::string& chosen, std::span<const Field> values) {
  const auto is_taken = [&](std::string_view name) {
    return std::ranges::any_of(values,
                               [&](const Field& field) { return equals_ignoring_case(field.name, name); });
  };
  if (chosen.empty()) return is_taken("key") ? "record_key" : "key";
  if (!is_taken(chosen)) return chosen;
  throw UsageError(
      fmt::format("the key_field {} is also a field of the value", quote(chosen)),
      "leave it out of the value's WEIR_FIELDS, or read the stream without keys and use key_by()");
}

}  // namespace

Declaration declare(const detail::Schema& key, const detail::Schema& value, const v1::SinkOptions& options) {
  plan::Shape shape = shape_of(key, value);
  const bool is_struct = value.kind == Kind::structure;
  if (is_struct) flatten(shape);
  if (shape.key_count > 0) shape.columns.front().name = key_name(options.key_field, shape.values());

  Declaration declaration{.columns = shape.columns, .key_count = shape.key_count};
  add_format("KEY", key, options.key, declaration.properties);
  add_format("VALUE", value, options.value, declaration.properties);
  const std::optional<formats::Format> format = formats::find_format(format_for(value, options.value));
  if (format && shape.values().size() == 1 && traits_of(*format).wraps && traits_of(*format).unwraps)
    declaration.properties["WRAP_SINGLE_VALUE"] = is_struct ? "true" : "false";
  return declaration;
}

std::string Declaration::with_clause(const v1::Properties& given) const {
  v1::Properties all = properties;
  for (const auto& [name, value] : given) all[to_upper(name)] = value;
  std::vector<std::string> parts;
  parts.reserve(all.size());
  for (const auto& [name, value] : all) parts.push_back(quoted_name(name) + '=' + enclosed(value, '\''));
  return fmt::format("WITH ({})", fmt::join(parts, ", "));
}

std::string quoted_name(std::string_view name) { return enclosed(name, '`'); }

std::string type_text(const Type& type) {
  if (type.is(TypeKind::array)) return fmt::format("ARRAY<{}>", type_text(type.element()));
  if (type.is(TypeKind::map)) return fmt::format("MAP<STRING, {}>", type_text(type.element()));
  if (!type.is(TypeKind::structure)) return type.to_string();
  std::vector<std::string> fields;
  fields.reserve(type.fields().size());
  for (const Field& field : type.fields())
    fields.push_back(quoted_name(field.name) + ' ' + type_text(field.type));
  return fmt::format("STRUCT<{}>", fmt::join(fields, ", "));
}

std::string free_name(const std::string& wanted, plan::Catalog& catalog) {
  const auto is_taken = [&](const std::string& name) {
    return catalog.find(name) || catalog.views().contains(name) ||
           std::ranges::contains(catalog.plan().queries, name, &plan::Query::name);
  };
  std::string name = wanted;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}-{}", wanted, number);
  return name;
}

std::size_t create_stream(const std::string& name, std::string statement, plan::Catalog& catalog) {
  plan::Plan& plan = catalog.plan();
  const std::size_t warnings = plan.warnings.size();
  const Script& own = catalog.script();
  const Script generated{.text = std::move(statement), .folder = own.folder};
  plan::bind_statements(generated, catalog);
  catalog.read_from(own);

  for (Warning& warning : std::span(plan.warnings).subspan(warnings)) warning.span = {};
  const std::size_t position = catalog.find(name).value();
  plan::Stream& stream = plan.streams[position];
  stream.span = stream.dead_letters.topic.span = {};
  for (plan::TopicSettings& topic : stream.topics) topic.span = {};
  return position;
}

}  // namespace weir::library
