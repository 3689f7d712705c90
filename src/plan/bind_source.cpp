#include "plan/bind_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "plan/infer_columns.hpp"
#include "plan/properties.hpp"
#include "plan/scope.hpp"
#include "plan/stream_settings.hpp"

namespace weir::plan {
namespace {

void declare_columns(const sql::CreateStream& statement, Stream& stream) {
  std::set<std::string> names;
  for (const sql::ColumnDefinition& column : statement.columns) {
    require_unreserved(column.name.text, column.name.span);
    if (!names.insert(column.name.text).second) {
      throw ScriptError(column.name.span,
                        fmt::format("the column {} is declared twice", spell_name(column.name.text)),
                        "names in backticks keep their letter case, if the data has both");
    }
    (column.is_key ? stream.key : stream.value)
        .columns.push_back({.name = column.name.text, .type = column.type});
  }
}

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

void load_schema(const Properties& properties, Catalog& catalog, Stream& stream) {
  const std::optional<std::string> file = properties.text("VALUE_SCHEMA_FILE");
  const std::optional<std::string> text = properties.text("VALUE_SCHEMA");
  if (file && text) {
    throw ScriptError(properties.span("VALUE_SCHEMA"), "both VALUE_SCHEMA and VALUE_SCHEMA_FILE are given",
                      "keep one of them");
  }
  if (!file && !text) {
    for (const std::string_view option : {"SCHEMA_REFS", "ASSERT_FORMATS"}) {
      if (!properties.has(option)) continue;
      throw ScriptError(properties.span(option), fmt::format("{} needs a schema", option),
                        "add VALUE_SCHEMA_FILE");
    }
    return;
  }

  const std::filesystem::path& folder = catalog.script().folder;
  const jsonschema::Options options{.assert_formats = properties.flag("ASSERT_FORMATS").value_or(false),
                                    .reference_folders = reference_folders(properties, folder)};
  const Span span = properties.span(file ? "VALUE_SCHEMA_FILE" : "VALUE_SCHEMA");
  try {
    stream.schema = file ? jsonschema::Schema::from_file(folder / *file, options)
                         : jsonschema::Schema::from_text(*text, folder, options);
  } catch (const UsageError& error) {
    std::error_code ignored;
    const bool is_absent =
        file && std::filesystem::path(*file).is_relative() && !exists(folder / *file, ignored);
    throw ScriptError(span, error.what(),
                      is_absent ? "paths in a script are relative to the script" : error.hint());
  }
  stream.schema_name = file.value_or("given in the script");
  for (const std::filesystem::path& path : stream.schema->files()) catalog.plan().files.push_back(path);
  for (const std::string& warning : stream.schema->warnings())
    catalog.warn({.span = span, .message = warning});
}

void require_essentials(const Properties& properties, const Stream& stream) {
  const std::string name = spell_name(stream.name);
  if (!properties.has("KAFKA_TOPIC")) {
    throw ScriptError(stream.span, name + " has no KAFKA_TOPIC",
                      "add WITH (KAFKA_TOPIC='...', VALUE_FORMAT='JSON')");
  }
  if (!properties.has("VALUE_FORMAT") && !properties.has("FORMAT")) {
    throw ScriptError(stream.span, name + " has no VALUE_FORMAT", "add VALUE_FORMAT='JSON' to WITH (...)");
  }
  if (stream.value.columns.empty() && !stream.schema) {
    throw ScriptError(stream.span, name + " has no value columns",
                      "list them after the name, or infer them with VALUE_SCHEMA_FILE");
  }
  // Checked here, or the complaint would be about columns that the script never declared.
  const std::string_view format = properties.has("FORMAT") ? "FORMAT" : "VALUE_FORMAT";
  if (stream.schema && equals_ignoring_case(*properties.text(format), "KAFKA")) {
    throw ScriptError(properties.span(format), "a JSON Schema cannot describe the KAFKA format",
                      "set VALUE_FORMAT='JSON'");
  }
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

void bind_rules(const sql::CreateStream& statement, const Catalog& catalog, Stream& stream) {
  for (std::size_t position = 0; position < stream.column_count(); ++position) {
    stream.spellings.push_back(stream.column(position).spelling);
  }
  Scope scope(catalog, stream, stream.name);
  for (const sql::ColumnDefinition& column : statement.columns) {
    const std::size_t position = scope.resolve({.kind = sql::ExprKind::column, .text = column.name.text});
    const std::string written = catalog.excerpt(column.name.span);
    stream.spellings[position] = equals_ignoring_case(written, column.name.text) ? written : column.name.text;
    if (!column.not_null) continue;
    stream.not_null.push_back(position);
    stream.used[position] = true;
  }
  std::set<std::string> names;
  for (const sql::Check& check : statement.checks) {
    if (check.name && !names.insert(check.name->text).second) {
      throw ScriptError(check.name->span, "two constraints are named " + spell_name(check.name->text),
                        "dead letters name the one that failed, so give each its own name");
    }
    expr::Labelled condition = scope.compile_condition(check.condition, "CHECK", expr::NullLogic::standard);
    stream.checks.push_back({.name = check.name ? check.name->text : "",
                             .condition = std::move(condition),
                             .columns = scope.last_read()});
  }
}

}  // namespace

Stream bind_source(const sql::CreateStream& statement, Catalog& catalog) {
  const Properties properties(statement, Properties::Of::source);
  Stream stream{.name = statement.name.text,
                .span = statement.name.span,
                .key = {.format = formats::Format::kafka},
                .dead_letters = catalog.default_dead_letters()};
  declare_columns(statement, stream);
  load_schema(properties, catalog, stream);
  require_essentials(properties, stream);
  if (stream.schema) apply_shape(stream.schema->shape(), stream);
  apply_settings(properties, stream);
  bind_rules(statement, catalog, stream);
  return stream;
}

}  // namespace weir::plan
