#include "plan/event_types.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace weir::plan {
namespace {

using formats::Format;

std::vector<std::string> split_path(std::string_view text) {
  constexpr std::string_view arrow = "->";
  std::vector<std::string> path;
  for (std::size_t end = text.find(arrow); end != std::string_view::npos; end = text.find(arrow)) {
    path.emplace_back(trim(text.substr(0, end)));
    text.remove_prefix(end + arrow.size());
  }
  path.emplace_back(trim(text));
  return path;
}

bool has_field(const Type& type, std::span<const std::string> path) {
  return path.empty() || std::ranges::any_of(type.fields(), [&](const Field& field) {
           return equals_ignoring_case(field.name, path.front()) && has_field(field.type, path.subspan(1));
         });
}

}  // namespace

std::optional<EventTypes> bind_event_types(const Properties& properties, const Stream& stream) {
  EventTypes types{.names = properties.list("EVENT_TYPE")};
  if (types.names.empty()) {
    for (const std::string_view option : {"EVENT_TYPE_FIELD", "EVENT_TYPE_HEADER", "UNKNOWN_TYPES"})
      properties.refuse(option, "an EVENT_TYPE", "add EVENT_TYPE='...', the type of this stream's records");
    return std::nullopt;
  }
  if (std::ranges::contains(types.names, ""))
    throw ScriptError(properties.span("EVENT_TYPE"), "an event type's name is empty",
                      "write EVENT_TYPE='a' or 'a,b'");
  types.ignores_unknown = properties.choice("UNKNOWN_TYPES", {"DEAD_LETTER", "IGNORE"}) == "IGNORE";

  if (const std::optional<std::string> header = properties.text("EVENT_TYPE_HEADER")) {
    properties.refuse("EVENT_TYPE_FIELD", "to stand alone", "remove it or EVENT_TYPE_HEADER");
    types.by = EventTypes::By::header;
    types.locator = *header;
  } else if (const std::optional<std::string> field = properties.text("EVENT_TYPE_FIELD")) {
    types.by = EventTypes::By::field;
    types.locator = *field;
    types.path = split_path(*field);
    if (std::ranges::contains(types.path, "") || types.path.size() > limits::binary_depth) {
      throw ScriptError(properties.span("EVENT_TYPE_FIELD"), quote(*field) + " is not the name of a field",
                        "write 'type', or 'meta->type' for one inside another");
    }
  } else if (!traits_of(stream.value.format).is_framed) {
    throw ScriptError(properties.span("EVENT_TYPE"),
                      fmt::format("{} records do not name their schema", name_of(stream.value.format)),
                      "say where their type is, with EVENT_TYPE_FIELD or EVENT_TYPE_HEADER");
  }
  return types;
}

bool is_positional(const formats::Layout& value) {
  const bool has_names = traits_of(value.format).is_framed || value.format == Format::json || value.schema;
  return !has_names;
}

void require_event_type_field(const Properties& properties, const Stream& stream) {
  const std::optional<EventTypes>& types = stream.event_types;
  if (!types || types->by != EventTypes::By::field) return;
  if (const formats::SchemaPtr& schema = stream.value.schema;
      schema && !traits_of(stream.value.format).is_framed) {
    if (has_field(schema->type(), types->path)) return;
    throw ScriptError(properties.span("EVENT_TYPE_FIELD"),
                      fmt::format("the schema has no field {}", quote(types->locator)),
                      "name the field that holds the type");
  }
  if (!is_positional(stream.value)) return;
  const auto is_it = [&](const Field& column) {
    return equals_ignoring_case(column.name, types->locator) && column.type.is(TypeKind::string);
  };
  if (std::ranges::any_of(stream.value.columns, is_it)) return;
  throw ScriptError(
      properties.span("EVENT_TYPE_FIELD"),
      fmt::format("{} has no STRING column {}", spell_name(stream.name), quote(types->locator)),
      fmt::format("{} finds a field by its place, so declare it", name_of(stream.value.format)));
}

}  // namespace weir::plan
