#include "cli/validate_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "base/topic_name.hpp"
#include "json/writer.hpp"

namespace weir::cli {
namespace {

/// The input's, the valid and the invalid.
using Topics = std::array<std::string, 3>;

std::string sql_string(std::string_view text) {
  std::string literal = "'";
  for (const char c : text) literal.append(c == '\'' ? 2 : 1, c);
  return literal + "'";
}

std::string schema_requiring(const std::vector<std::string>& fields) {
  std::string list;
  std::set<std::string> seen;
  for (const std::string& field : fields) {
    if (!seen.insert(field).second) continue;
    if (!list.empty()) list += ", ";
    json::append_string(list, field);
  }
  return fmt::format(R"({{"type": "object", "required": [{}]}})", list);
}

/// Paths are made absolute, so that the printed script runs from wherever it is saved.
std::string schema_properties(const Validation& command) {
  if (!command.schema) return "VALUE_SCHEMA=" + sql_string(schema_requiring(command.required));
  if (command.schema->empty()) throw UsageError("--schema is empty", "give it a JSON Schema file");
  std::string properties =
      "VALUE_SCHEMA_FILE=" + sql_string(std::filesystem::absolute(*command.schema).string());
  if (command.assert_formats) properties += ",\n  ASSERT_FORMATS=true";

  std::string references;
  for (const std::string& pair : command.schema_refs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos || equals + 1 == pair.size()) {
      throw UsageError("--schema-ref takes PREFIX=FOLDER, not " + quote(pair));
    }
    references += fmt::format("{}{}={}", references.empty() ? "" : ", ", pair.substr(0, equals),
                              std::filesystem::absolute(pair.substr(equals + 1)).string());
  }
  if (!references.empty()) properties += ",\n  SCHEMA_REFS=" + sql_string(references);
  return properties;
}

bool are_distinct(const Topics& topics) {
  return std::set(topics.begin(), topics.end()).size() == topics.size();
}

/// Files give their names to their topics, where those will do.
Topics topics_of_files(const Topics& paths) {
  const Topics usual = {"input-messages", "valid-messages", "invalid-messages"};
  Topics topics;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string name = std::filesystem::path(paths[i]).filename().string();
    const std::string stem = name.substr(0, name.find('.'));
    topics[i] = stem != "-" && is_valid_topic_name(stem) ? stem : usual[i];
  }
  return are_distinct(topics) ? topics : usual;
}

}  // namespace

Expansion expand(const Validation& command) {
  Expansion expansion{.setting = command.setting};
  Topics topics = {command.input, command.valid, command.invalid};
  if (auto* files = std::get_if<files::Options>(&expansion.setting.transport)) {
    topics = topics_of_files(topics);
    files->inputs = {{.topic = topics[0], .path = command.input}};
    files->outputs = {{.topic = topics[1], .path = command.valid},
                      {.topic = topics[2], .path = command.invalid}};
  } else if (!are_distinct(topics)) {
    throw UsageError(
        std::ranges::count(topics, command.input) > 1
            ? fmt::format("the topic {} is both the input and an output", quote(command.input))
            : fmt::format("valid and invalid messages would both go to {}", quote(command.valid)),
        "name three different topics");
  }

  expansion.script = {
      .name = "validate",
      .text = fmt::format("CREATE STREAM input_messages WITH (KAFKA_TOPIC={}, VALUE_FORMAT='JSON',\n"
                          "  {},\n"
                          "  DEAD_LETTER_TOPIC={});\n\n"
                          "CREATE STREAM valid_messages WITH (KAFKA_TOPIC={}, VALUE_FORMAT='KAFKA') AS\n"
                          "  SELECT ROWVALUE AS message FROM input_messages;\n",
                          sql_string(topics[0]), schema_properties(command), sql_string(topics[2]),
                          sql_string(topics[1]))};
  return expansion;
}

}  // namespace weir::cli
