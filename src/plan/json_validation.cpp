#include "plan/json_validation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "plan/infer_columns.hpp"
#include "plan/schema_settings.hpp"

namespace weir::plan {
namespace {

/// SCHEMA_REFS='PREFIX=FOLDER, PREFIX=FOLDER'
std::vector<jsonschema::ReferenceFolder> reference_folders(const Properties& properties,
                                                           const std::filesystem::path& script_folder) {
  std::vector<jsonschema::ReferenceFolder> folders;
  const std::string list = properties.text("SCHEMA_REFS").value_or("");
  for (std::string_view rest = list; !rest.empty();) {
    // Of the commas before the next "=", only the last ends this entry. The others are in a folder's name.
    const std::size_t next = rest.find('=', std::min(rest.find(',', rest.find('=')), rest.size()));
    const std::size_t end = next == std::string_view::npos ? rest.size() : rest.rfind(',', next);
    const std::string_view entry = trim(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    const std::size_t equals = entry.find('=');
    if (equals == 0 || equals == std::string_view::npos) {
      throw ScriptError(properties.span("SCHEMA_REFS"), quote(entry) + " is not of the form PREFIX=FOLDER",
                        "for example, https://example.com/schemas/=schemas");
    }
    folders.push_back({.uri_prefix = std::string(entry.substr(0, equals)),
                       .folder = script_folder / entry.substr(equals + 1)});
  }
  return folders;
}

void apply_shape(const jsonschema::Shape& shape, Stream& stream) {
  stream.inferred = stream.value.columns.empty();
  if (stream.inferred) stream.value.columns = infer_columns(shape, stream.key.columns);
  for (const Field& key : stream.key.columns) {
    const auto names_key = [&](const jsonschema::Shape& property) {
      return equals_ignoring_case(property.name, key.name);
    };
    if (std::ranges::none_of(shape.properties, names_key)) stream.keys_outside_schema.push_back(key.name);
  }
}

}  // namespace

bool apply_json_validation(const Properties& properties, Catalog& catalog, Stream& stream) {
  const std::optional<std::string> file = properties.text("VALUE_SCHEMA_FILE");
  const std::optional<std::string> text = properties.text("VALUE_SCHEMA");
  if (stream.value.format != formats::Format::json || (!file && !text)) {
    for (const std::string_view option : {"SCHEMA_REFS", "ASSERT_FORMATS"})
      properties.refuse(option, "a schema", "add VALUE_SCHEMA_FILE, with VALUE_FORMAT='JSON'");
    return false;
  }

  const std::filesystem::path& folder = catalog.script().folder;
  const jsonschema::Options options{.assert_formats = properties.flag("ASSERT_FORMATS").value_or(false),
                                    .reference_folders = reference_folders(properties, folder)};
  const Span span = properties.span(*schema_property(properties, stream.value));
  try {
    stream.schema = file ? jsonschema::Schema::from_file(folder / *file, options)
                         : jsonschema::Schema::from_text(*text, folder, options);
  } catch (const UsageError& error) {
    throw schema_error(span, error, catalog.script(), file);
  }
  stream.load_schema_for_writing = [file, text, folder] {
    std::vector<std::filesystem::path> read_before;
    return file ? formats::load_schema(formats::Language::json, folder / *file, read_before)
                : formats::parse_schema({.language = formats::Language::json, .text = *text});
  };
  stream.schema_name = file.value_or("given in the script");
  for (const std::filesystem::path& path : stream.schema->files()) catalog.plan().files.push_back(path);
  for (const std::string& warning : stream.schema->warnings())
    catalog.warn({.span = span, .message = warning});
  apply_shape(stream.schema->shape(), stream);
  return true;
}

}  // namespace weir::plan
