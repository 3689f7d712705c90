#include "cli/script_options.hpp"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <string_view>

#include "base/error.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "formats/registry/registry.hpp"

namespace weir::cli {
namespace {

namespace registry = formats::registry;

constexpr std::string_view url_setting = "schema.registry.url";

std::map<std::string, std::string> variables_of(const std::vector<std::string>& definitions) {
  std::map<std::string, std::string> variables;
  for (const std::string& definition : definitions) {
    const std::size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError("--define takes NAME=VALUE, not " + quote(definition.substr(0, equals)));
    }
    variables[definition.substr(0, equals)] = definition.substr(equals + 1);
  }
  return variables;
}

/// Takes the registry's settings out from among Kafka's.
class SettingSorter {
 public:
  explicit SettingSorter(bool is_on_kafka) : is_on_kafka_(is_on_kafka) {}

  /// Whether the setting is left for Kafka. `origin` says where it was written.
  bool leaves(std::string_view setting, std::string_view origin) {
    const std::size_t equals = setting.find('=');
    const std::string_view name = trim(setting.substr(0, equals));
    if (equals != std::string_view::npos && (name == url_setting || registry::is_registry_setting(name))) {
      taken_[std::string(name)] = resolve_references(trim(setting.substr(equals + 1)),
                                                     fmt::format("{}: {}", origin, printable(name)));
      return false;
    }
    if (is_on_kafka_) return true;
    // The text is not shown, as it may be a stray piece of a secret.
    throw UsageError(fmt::format("{}: a setting that is not a Schema Registry's requires --brokers", origin),
                     "without Kafka, give only settings such as schema.registry.url=URL");
  }

  /// The lines that are left for Kafka, each at its own line number.
  std::string leave_of_file(const std::filesystem::path& file) {
    const std::string text = read_text_file(file, "configuration file", kafka::config_file_bytes);
    std::string left;
    int number = 0;
    for (const auto piece : std::views::split(text, '\n')) {
      const std::string_view line = trim(std::string_view(piece.begin(), piece.end()));
      const std::string origin = fmt::format("{}, line {}", printable(file.string()), ++number);
      if (!line.empty() && !line.starts_with('#') && leaves(line, origin)) left += line;
      left += '\n';
    }
    return left;
  }

  [[nodiscard]] const registry::Settings& taken() const { return taken_; }

 private:
  bool is_on_kafka_;
  registry::Settings taken_;
};

}  // namespace

void ScriptOptions::add_variables(Options options) {
  options.add({"--define", "NAME=VALUE"}, definitions_, "Gives ${NAME} a value, whatever the script defines");
}

void ScriptOptions::add_registry(Options options) {
  options.add({"--schema-registry", "URL|DIR"}, registry_, "A Schema Registry, or a folder of its schemas");
}

void ScriptOptions::add_settings(Options options) {
  options.add({"--config", "FILE"}, config_file_, "A properties file for librdkafka and the registry");
  options.add({"-X", "KEY=VALUE"}, settings_, "One such property");
}

runtime::CompileOptions ScriptOptions::finish(kafka::Options* kafka) const {
  runtime::CompileOptions options{.variables = variables_of(definitions_)};

  SettingSorter sorter(kafka != nullptr);
  const std::string left = config_file_ ? sorter.leave_of_file(*config_file_) : "";
  if (kafka != nullptr) {
    kafka->config_file = config_file_;
    kafka->config_text = left;
  }
  for (const std::string& setting : settings_) {
    if (sorter.leaves(setting, "-X") && kafka != nullptr) kafka->settings.push_back(setting);
  }

  registry::Settings settings = sorter.taken();
  std::optional<std::string> location = registry_;
  if (auto url = settings.extract(std::string(url_setting)); url && !location) location = url.mapped();
  if (!location) return options;
  if (trim(*location).empty()) throw UsageError("the Schema Registry is empty", "give it a URL or a folder");
  options.registry = registry::open(*location, settings);
  return options;
}

runtime::CompileOptions ScriptOptions::finish_locally() const {
  runtime::CompileOptions options = finish(nullptr);
  if (!options.registry) options.registry = registry::make_memory_registry();
  return options;
}

}  // namespace weir::cli
