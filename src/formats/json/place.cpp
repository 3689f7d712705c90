#include "formats/json/place.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "json/writer.hpp"
#include "jsonschema/registry.hpp"
#include "types/number_text.hpp"

namespace weir::formats {
namespace {

using json::Kind;
using Form = Place::Form;

constexpr std::string_view branch_prefix = "io.confluent.connect.json.OneOf.field.";
constexpr std::string_view generalized_branch_prefix = "connect_union_field_";
constexpr std::string_view logical_prefix = "org.apache.kafka.connect.data.";
constexpr std::int64_t default_precision = 64;

/// References can make a short schema stand for any number of places. Beyond these, a place is `any`.
constexpr std::size_t most_subschemas = 200'000;
constexpr std::size_t most_parts = 256;

/// The subschemas that all apply at one place.
class Parts {
 public:
  std::vector<json::Value> schemas;

  [[nodiscard]] std::vector<json::Value> all(std::string_view keyword, Kind kind) const {
    std::vector<json::Value> values;
    for (const json::Value schema : schemas) {
      if (const std::optional<json::Value> value = schema.find(keyword); value && value->is(kind))
        values.push_back(*value);
    }
    return values;
  }

  [[nodiscard]] std::optional<json::Value> first(std::string_view keyword) const {
    for (const json::Value schema : schemas) {
      if (const std::optional<json::Value> value = schema.find(keyword)) return value;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string_view text(std::string_view keyword) const {
    const std::vector<json::Value> values = all(keyword, Kind::string);
    return values.empty() ? "" : values.front().text();
  }
};

using TypeNames = std::vector<std::string_view>;

std::string_view type_name_of(json::Value value) {
  switch (value.kind()) {
    case Kind::null: return "null";
    case Kind::boolean: return "boolean";
    case Kind::number: return value.is_plain_integer() ? "integer" : "number";
    case Kind::string: return "string";
    case Kind::array: return "array";
    default: return "object";
  }
}

/// What one of "type", "enum" and "const" allows.
TypeNames types_in(std::string_view keyword, json::Value value) {
  const auto name = [&](json::Value item) { return keyword == "type" ? item.text() : type_name_of(item); };
  if (keyword == "const" || !value.is(Kind::array)) return {name(value)};
  TypeNames names;
  for (const json::Value item : value.elements()) {
    if (!std::ranges::contains(names, name(item))) names.push_back(name(item));
  }
  return names;
}

TypeNames common_types(const TypeNames& some, const TypeNames& others) {
  const auto is_number = [](std::string_view name) { return name == "number" || name == "integer"; };
  TypeNames common;
  for (const std::string_view name : some) {
    if (std::ranges::contains(others, name)) {
      common.push_back(name);
    } else if (is_number(name) && std::ranges::any_of(others, is_number)) {
      common.emplace_back("integer");
    }
  }
  return common;
}

/// Empty if the parts do not say.
std::optional<TypeNames> allowed_types(const Parts& parts) {
  std::optional<TypeNames> names;
  for (const std::string_view keyword : {"type", "enum", "const"}) {
    for (const json::Value schema : parts.schemas) {
      const std::optional<json::Value> value = schema.find(keyword);
      if (value) names = names ? common_types(*names, types_in(keyword, *value)) : types_in(keyword, *value);
    }
  }
  if (names && std::ranges::contains(*names, std::string_view("number"))) std::erase(*names, "integer");
  return names;
}

Type decimal_type(const Parts& parts) {
  const std::vector<json::Value> parameters = parts.all("connect.parameters", Kind::object);
  const auto parameter = [&](std::string_view name, std::int64_t otherwise) {
    const std::optional<json::Value> value =
        parameters.empty() ? std::nullopt : parameters.front().find(name);
    if (!value || (!value->is(Kind::string) && !value->is(Kind::number))) return otherwise;
    return parse_integer(value->text()).value_or(otherwise);
  };
  const std::int64_t precision = std::clamp<std::int64_t>(
      parameter("connect.decimal.precision", default_precision), 1, limits::decimal_digits);
  const std::int64_t scale = std::clamp<std::int64_t>(parameter("scale", 0), 0, precision);
  return Type::decimal(static_cast<int>(precision), static_cast<int>(scale));
}

Type scalar_type(std::string_view name, const Parts& parts) {
  const std::string_view connect = parts.text("connect.type");
  if (name == "boolean") return Type(TypeKind::boolean);
  if (name == "string") return Type(connect == "bytes" ? TypeKind::bytes : TypeKind::string);
  if (const std::string_view title = parts.text("title"); title.starts_with(logical_prefix)) {
    const std::string_view logical = title.substr(logical_prefix.size());
    if (logical == "Decimal") return decimal_type(parts);
    if (logical == "Date") return Type(TypeKind::date);
    if (logical == "Time") return Type(TypeKind::time);
    if (logical == "Timestamp") return Type(TypeKind::timestamp);
  }
  if (connect == "int8" || connect == "int16" || connect == "int32") return Type(TypeKind::integer);
  const bool is_whole = connect == "int64" || (name == "integer" && !connect.starts_with("float"));
  return Type(is_whole ? TypeKind::bigint : TypeKind::double_precision);
}

bool is_only_null(const Place& place) {
  return place.form == Form::scalar && place.scalar.is(TypeKind::null);
}

/// The place where any one of the branches may stand.
Place either(std::vector<Place> branches) {
  const bool is_nullable = std::ranges::any_of(branches, &Place::is_nullable);
  if (std::ranges::all_of(branches, is_only_null)) return {.form = Form::scalar, .is_nullable = is_nullable};
  std::erase_if(branches, is_only_null);
  // A list of constants of one type is that type.
  const auto is_like_first = [&](const Place& branch) {
    return branch.form == Form::scalar && branch.scalar == branches.front().scalar;
  };
  Place place{.form = Form::choice};
  if (branches.size() == 1 || std::ranges::all_of(branches, is_like_first)) {
    place = std::move(branches.front());
  } else if (std::ranges::contains(branches, Form::any, &Place::form)) {
    place.form = Form::any;
  } else {
    for (std::size_t i = 0; i < branches.size(); ++i)
      branches[i].name = fmt::format("{}{}", branch_prefix, i);
    place.children = std::move(branches);
  }
  place.is_nullable = is_nullable;
  return place;
}

class PlaceReader {
 public:
  explicit PlaceReader(jsonschema::Registry& registry) : registry_(registry) {}

  Place read(const std::vector<json::Value>& schemas) {
    if (enclosing_.size() >= limits::binary_depth || subschemas_ >= most_subschemas) return {};
    const auto encloses = [&](json::Value schema) {
      return std::ranges::contains(enclosing_, schema.node());
    };
    Parts parts;
    for (const json::Value schema : schemas) add_part(schema, parts);
    ++subschemas_;
    if (parts.schemas.empty()) return {};
    const auto container = std::ranges::find_if(parts.schemas, has_children);
    const json::Value own = container == parts.schemas.end() ? parts.schemas.front() : *container;
    if (encloses(own)) return {.form = Form::recursive};

    enclosing_.push_back(own.node());
    Place place = read_parts(parts);
    enclosing_.pop_back();
    if (const std::optional<json::Value> value = parts.first("default")) {
      place.default_json.clear();
      json::append_value(place.default_json, *value);
    }
    return place;
  }

 private:
  static bool has_children(json::Value schema) {
    return schema.find("properties") || schema.find("items") || schema.find("additionalProperties") ||
           schema.find("oneOf") || schema.find("anyOf");
  }

  void add_part(json::Value schema, Parts& parts) {
    if (!schema.is(Kind::object) || parts.schemas.size() == most_parts ||
        std::ranges::contains(parts.schemas, schema.node(), &json::Value::node)) {
      return;
    }
    ++subschemas_;
    parts.schemas.push_back(schema);
    if (const std::optional<json::Value> target = follow(schema)) add_part(*target, parts);
    const std::optional<json::Value> all_of = schema.find("allOf");
    if (!all_of || !all_of->is(Kind::array)) return;
    for (const json::Value part : all_of->elements()) add_part(part, parts);
  }

  /// What its "$ref" names. One beside another, which older drafts ignore, may name nothing.
  std::optional<json::Value> follow(json::Value schema) {
    const std::optional<json::Value> reference = schema.find("$ref");
    if (!reference || !reference->is(Kind::string) || !registry_.knows(schema)) return std::nullopt;
    return registry_.resolve(registry_.resource_of(schema), *reference);
  }

  Place read_parts(const Parts& parts) {
    if (const std::optional<TypeNames> names = allowed_types(parts)) {
      std::vector<Place> branches;
      for (const std::string_view name : *names) branches.push_back(read_as(name, parts));
      return either(std::move(branches));
    }
    if (parts.first("properties") || parts.first("required")) return read_as("object", parts);
    for (const std::string_view keyword : {"oneOf", "anyOf"}) {
      const std::vector<json::Value> lists = parts.all(keyword, Kind::array);
      if (lists.empty()) continue;
      std::vector<Place> branches;
      for (const json::Value branch : lists.front().elements()) branches.push_back(read({branch}));
      return either(std::move(branches));
    }
    return {};
  }

  Place read_as(std::string_view name, const Parts& parts) {
    Place place{.form = Form::scalar};
    if (name == "null") return place;
    if (name == "object") {
      place = read_object(parts);
    } else if (name == "array") {
      place = read_array(parts);
    } else {
      place.scalar = scalar_type(name, parts);
      place.is_date_time = name == "string" && parts.text("format") == "date-time";
    }
    place.is_nullable = false;
    return place;
  }

  Place read_array(const Parts& parts) {
    Place item = parts.first("prefixItems") ? Place() : read(parts.all("items", Kind::object));
    const auto key = std::ranges::find(item.children, "key", &Place::name);
    const auto value = std::ranges::find(item.children, "value", &Place::name);
    if (parts.text("connect.type") == "map" && key != item.children.end() && value != item.children.end())
      return {.form = Form::entries, .children = {*key, *value}};
    Place array{.form = Form::array};
    array.children.push_back(std::move(item));
    return array;
  }

  Place read_object(const Parts& parts) {
    Place object{.form = Form::object, .children = read_properties(parts)};
    const std::optional<json::Value> others = parts.first("additionalProperties");
    const bool is_closed = others && others->is(Kind::boolean) && !others->boolean();
    object.is_open =
        parts.first("patternProperties") || (!is_closed && (others || !parts.first("properties")));
    if (!object.children.empty() || !object.is_open) return object;
    object.form = Form::map;
    object.children.push_back(read(parts.all("additionalProperties", Kind::object)));
    return object;
  }

  /// In the order of "connect.index", else as written; then required names that have no schema.
  std::vector<Place> read_properties(const Parts& parts) {
    std::vector<std::pair<std::int64_t, std::string_view>> order;
    std::map<std::string_view, std::vector<json::Value>> schemas;
    for (const json::Value properties : parts.all("properties", Kind::object)) {
      for (const auto [name, schema] : properties.members()) {
        const auto index = schema.is(Kind::object) ? schema.find("connect.index") : std::nullopt;
        if (!schemas.contains(name))
          order.emplace_back((index ? index->to_int64() : std::nullopt).value_or(std::ssize(order)), name);
        schemas[name].push_back(schema);
      }
    }
    std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });
    std::set<std::string_view> required;
    for (const json::Value names : parts.all("required", Kind::array)) {
      for (const json::Value name : names.elements()) {
        if (!name.is(Kind::string)) continue;
        required.insert(name.text());
        if (schemas.try_emplace(name.text()).second) order.emplace_back(0, name.text());
      }
    }

    subschemas_ += order.size();
    std::vector<Place> properties;
    for (const auto& [index, name] : order) {
      Place& property = properties.emplace_back(read(schemas[name]));
      property.name = name;
      property.is_required = required.contains(name);
    }
    return properties;
  }

  jsonschema::Registry& registry_;
  std::vector<const json::Node*> enclosing_;
  std::size_t subschemas_ = 0;
};

}  // namespace

std::optional<Type> Place::type() const {
  if (form == Form::recursive) return std::nullopt;
  if (form == Form::any || is_only_null(*this)) return Type(TypeKind::string);
  if (form == Form::scalar) return scalar;

  std::vector<Field> fields;
  for (const Place& child : children) {
    if (const std::optional<Type> held = child.type()) fields.push_back({.name = child.name, .type = *held});
  }
  if (form == Form::object || form == Form::choice) return Type::structure(std::move(fields));
  if (fields.size() < children.size()) return std::nullopt;
  if (form == Form::array) return Type::array(fields.back().type);
  return Type::map(form == Form::map ? Type(TypeKind::string) : fields.front().type, fields.back().type);
}

Place read_places(jsonschema::Registry& registry, json::Value root) {
  return PlaceReader(registry).read({root});
}

bool is_union(const Type& type) {
  const auto is_branch = [](const Field& field) {
    const auto has = [&](std::string_view prefix) {
      return equals_ignoring_case(std::string_view(field.name).substr(0, prefix.size()), prefix);
    };
    return has(branch_prefix) || has(generalized_branch_prefix);
  };
  return type.is(TypeKind::structure) && !type.fields().empty() &&
         std::ranges::all_of(type.fields(), is_branch);
}

}  // namespace weir::formats
