#include "plan/format_settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace weir::plan {
namespace {

using formats::Format;
using formats::Language;
using formats::Layout;

/// FORMAT stands for both KEY_FORMAT and VALUE_FORMAT.
std::optional<Format> given_format(const Properties& properties, const Layout& layout) {
  const std::string own = own_property(layout, "FORMAT");
  if (properties.has(own) && properties.has("FORMAT")) {
    throw ScriptError(properties.span(own), fmt::format("both FORMAT and {} are given", own),
                      "FORMAT sets the key's and the value's: use it alone, or KEY_FORMAT and VALUE_FORMAT");
  }
  return properties.choice(properties.has(own) ? own : "FORMAT", formats::format_names())
      .and_then(formats::find_format);
}

char parse_delimiter(const std::string& text, Span span) {
  if (text == "TAB") return '\t';
  if (text == "SPACE") return ' ';
  if (text.size() == 1 && !is_space(text.front()) && text != "\"") return text.front();
  throw ScriptError(span, quote(text) + " cannot be a delimiter",
                    "write one ASCII character other than a double quote, or 'TAB' or 'SPACE'");
}

/// Throws if the property is given for a format that has no use for it.
bool applies(const Properties& properties, const std::string& property, const Layout& layout, bool holds,
             std::string_view needs) {
  if (!holds) {
    properties.refuse(
        property, needs,
        fmt::format("the {}'s format is {}", layout.is_key ? "key" : "value", name_of(layout.format)));
  }
  return properties.has(property);
}

void apply_full_name(const Properties& properties, Layout& layout) {
  std::string property = own_property(layout, "SCHEMA_FULL_NAME");
  if (const std::string older = "VALUE_AVRO_SCHEMA_FULL_NAME"; !layout.is_key && properties.has(older)) {
    properties.refuse(property, "to stand alone", fmt::format("remove {}, which means the same", older));
    property = older;
  }
  const bool has_names = traits_of(layout.format).language && layout.format != Format::json;
  if (!applies(properties, property, layout, has_names, "a format whose schemas have names")) return;
  layout.full_name = trim(*properties.text(property));
  if (layout.full_name.empty())
    throw ScriptError(properties.span(property), property + " is empty", "remove it, or give a name");
}

void apply_options(const Properties& properties, Layout& layout) {
  const formats::FormatTraits& traits = traits_of(layout.format);
  if (const std::string name = own_property(layout, "DELIMITER");
      applies(properties, name, layout, layout.format == Format::delimited, "the DELIMITED format")) {
    layout.delimiter = parse_delimiter(*properties.text(name), properties.span(name));
  }
  if (const std::string name = own_property(layout, "PROTOBUF_NULLABLE_REPRESENTATION");
      applies(properties, name, layout, traits.language == Language::protobuf, "a Protobuf format")) {
    const bool is_optional = properties.choice(name, {"OPTIONAL", "WRAPPER"}) == "OPTIONAL";
    layout.protobuf_nulls = is_optional ? formats::ProtobufNulls::optional : formats::ProtobufNulls::wrapper;
  }
  if (const std::string name = own_property(layout, "SUBJECT_STRATEGY");
      applies(properties, name, layout, traits.is_framed, "a format that uses a registry")) {
    using enum formats::SubjectStrategy;
    const std::optional<std::string> word = properties.choice(name, {"TOPIC", "RECORD", "TOPIC_RECORD"});
    layout.subject_strategy = word == "RECORD" ? record : topic_record;
    if (word == "TOPIC") layout.subject_strategy = topic;
  }
  if (const std::optional<std::string> word = properties.choice("THRIFT_PROTOCOL", {"BINARY", "COMPACT"}))
    layout.thrift_protocol =
        word == "BINARY" ? formats::ThriftProtocol::binary : formats::ThriftProtocol::compact;
  apply_full_name(properties, layout);
}

void apply_options(const Properties& properties, Stream& stream) {
  apply_options(properties, stream.key);
  apply_options(properties, stream.value);
  const bool has_thrift = stream.key.format == Format::thrift || stream.value.format == Format::thrift;
  applies(properties, "THRIFT_PROTOCOL", stream.value, has_thrift, "the THRIFT format");
  if (applies(properties, "VALIDATE", stream.value, stream.value.format == Format::json_sr,
              "the JSON_SR format"))
    stream.value.validates = *properties.flag("VALIDATE");
}

void inherit(const Properties& properties, const Layout& source, Layout& layout) {
  layout.format = given_format(properties, layout).value_or(source.format);
  if (layout.format != source.format) return;
  layout.delimiter = source.delimiter;
  layout.protobuf_nulls = source.protobuf_nulls;
  layout.thrift_protocol = source.thrift_protocol;
}

/// A single column is a field of a given record, unless it is itself the whole of it.
bool is_field_of_schema(const Layout& layout) {
  return layout.schema && !layout.columns.front().type.is(TypeKind::structure) &&
         layout.schema->type().is(TypeKind::structure);
}

/// ksqlDB lets PROTOBUF_NOSR, unlike PROTOBUF, make a lone STRUCT the message itself.
bool can_be_bare(const Layout& layout) {
  if (layout.columns.size() != 1) return false;
  return traits_of(layout.format).unwraps || (layout.format == Format::protobuf_nosr && !layout.schema &&
                                              layout.columns.front().type.is(TypeKind::structure));
}

bool asks_to_wrap(const Properties& properties, const Settings& settings) {
  return properties.flag("WRAP_SINGLE_VALUE").value_or(settings.wraps_single_values.value_or(true));
}

void wrap_key(Layout& key) {
  key.wrapped = traits_of(key.format).wraps && (!can_be_bare(key) || is_field_of_schema(key));
}

void wrap_value(const Properties& properties, const Settings& settings, Layout& value) {
  const formats::FormatTraits& traits = traits_of(value.format);
  const bool is_single = value.columns.size() == 1;
  value.wrapped = traits.wraps && (!can_be_bare(value) || asks_to_wrap(properties, settings));
  const std::optional<bool> wrap = properties.flag("WRAP_SINGLE_VALUE");
  if (!wrap) return;
  const Span span = properties.span("WRAP_SINGLE_VALUE");
  if (!is_single) {
    throw ScriptError(span,
                      fmt::format("WRAP_SINGLE_VALUE is for one value column, not {}", value.columns.size()),
                      "remove the property");
  }
  if (*wrap ? !traits.wraps : !can_be_bare(value)) {
    throw ScriptError(span,
                      fmt::format("the {} format cannot {} a value", traits.name, *wrap ? "wrap" : "unwrap"),
                      "remove the property");
  }
}

void require_supported(const Properties& properties, const Layout& layout) {
  if (layout.columns.empty()) return;
  const std::optional<std::string> objection = find_unsupported(layout, formats::Direction::read);
  if (!objection) return;
  std::string hint;
  if (!traits_of(layout.format).language) hint = fmt::format("set {}='JSON'", own_property(layout, "FORMAT"));
  if (hint.empty() && !layout.schema && find_map_with_other_keys(layout) != nullptr)
    hint = "make the map's keys STRING";
  throw ScriptError(format_span(properties, layout), *objection, hint);
}

}  // namespace

bool has_map(const Type& type) {
  return type.is(TypeKind::map) || std::ranges::any_of(type.fields(), has_map, &Field::type);
}

std::string own_property(const Layout& layout, std::string_view suffix) {
  return fmt::format("{}_{}", layout.is_key ? "KEY" : "VALUE", suffix);
}

Span format_span(const Properties& properties, const Layout& layout) {
  return properties.span(properties.has("FORMAT") ? "FORMAT" : own_property(layout, "FORMAT"));
}

void declare_formats(const Properties& properties, const Settings& settings, Stream& stream) {
  stream.key.is_key = true;
  stream.key.format = given_format(properties, stream.key).value_or(settings.key_format);
  const std::optional<Format> value = given_format(properties, stream.value);
  if (!value && !settings.value_format) {
    throw ScriptError(stream.span, spell_name(stream.name) + " has no VALUE_FORMAT",
                      "add VALUE_FORMAT='JSON' to WITH (...)");
  }
  stream.value.format = value ? *value : *settings.value_format;
  apply_options(properties, stream);
}

void inherit_formats(const Properties& properties, const Settings& settings, const Stream& source,
                     bool drops_key, Stream& stream) {
  stream.key.is_key = true;
  inherit(properties, source.key, stream.key);
  inherit(properties, source.value, stream.value);
  const std::optional<Format> given = given_format(properties, stream.key);
  if (drops_key) {
    if (given && given != Format::none) {
      throw ScriptError(format_span(properties, stream.key),
                        "a key format is given for a stream without a key",
                        "remove it, or PARTITION BY something other than NULL");
    }
    stream.key.format = Format::none;
  } else if (!given && stream.key.format == Format::none && !stream.key.columns.empty()) {
    stream.key.format = settings.key_format;
  }
  apply_options(properties, stream);
}

bool asks_for_bare_value(const Properties& properties, const Settings& settings, Format format) {
  return !asks_to_wrap(properties, settings) && traits_of(format).unwraps;
}

void finish_formats(const Properties& properties, const Settings& settings, Stream& stream) {
  if (const auto column = std::ranges::find_if(stream.key.columns, has_map, &Field::type);
      column != stream.key.columns.end()) {
    throw ScriptError(stream.span, fmt::format("the key column {} holds a MAP", spell_name(column->name)),
                      "equal maps need not have equal bytes, so they cannot be keys");
  }
  wrap_key(stream.key);
  wrap_value(properties, settings, stream.value);
  require_supported(properties, stream.key);
  require_supported(properties, stream.value);
}

}  // namespace weir::plan
