#include "cli/run_arguments.hpp"

#include <fmt/format.h>

#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "formats/registry/registry.hpp"
#include "transport/files/value_schema.hpp"

namespace weir::cli {
namespace {

std::vector<files::TopicFile> topic_files(const std::vector<std::string>& pairs, std::string_view flag) {
  std::vector<files::TopicFile> result;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == pair.size()) {
      throw UsageError(fmt::format("{} takes TOPIC=FILE, not {}", flag, quote(pair)),
                       "TOPIC is a stream's KAFKA_TOPIC; weir check lists them");
    }
    result.push_back({.topic = pair.substr(0, equals), .path = pair.substr(equals + 1)});
  }
  return result;
}

/// Gives the registry in this process what a real one would know of the topics that Avro files stand for.
/// Returns why any file could not be looked into.
std::vector<std::string> register_schemas(const std::vector<files::TopicFile>& inputs,
                                          formats::registry::Registry* registry) {
  std::vector<std::string> problems;
  if (dynamic_cast<formats::registry::MemoryRegistry*>(registry) == nullptr) return problems;
  for (const files::TopicFile& input : inputs) {
    try {
      if (const std::optional<std::string> schema = files::avro_value_schema(input.path))
        registry->id_for(input.topic + "-value", {.language = formats::Language::avro, .text = *schema});
    } catch (const RunError& error) {
      problems.emplace_back(error.what());
    }
  }
  return problems;
}

}  // namespace

RunArguments::RunArguments(Options options, std::string default_group)
    : setting_(options, script_options_, std::move(default_group)) {
  options.start_group("For the script");
  script_options_.add_variables(options);
  script_options_.add_registry(options);

  options.start_group("On files (- is standard input or output)");
  options.add({"--input", "TOPIC=FILE"}, inputs_, "Read a topic from a row file, also with --brokers");
  for (Option option : {
           options.add({"--output", "TOPIC=FILE"}, outputs_, "Write a topic to a row file"),
           options.add({"--output-dir", "DIR"}, files_.output_dir, "For the other topics (default out)"),
           options.add({"--replay", "FILE"}, files_.replay, "Read whole records, as kcat -J prints them"),
           options.add({"--capture", "FILE"}, files_.capture, "Write every output as a whole record"),
           options.add_flag("--leave-open", leaves_open_, "Do not let time run on at the end of the input"),
       }) {
    option.excludes(setting_.brokers());
  }
}

Setting RunArguments::finish() {
  files_.inputs = topic_files(inputs_, "--input");
  files_.outputs = topic_files(outputs_, "--output");
  if (leaves_open_) files_.ending = runtime::Ending::leave_open;
  return setting_.finish(files_);
}

std::optional<runtime::Pipeline> compile_for(const Setting& setting, const Compile& compile) {
  const auto* files = std::get_if<files::Options>(&setting.transport);
  const std::vector<std::string> problems = register_schemas(
      files != nullptr ? files->inputs : setting.loaded_files, setting.compile.registry.get());
  std::optional<runtime::Pipeline> pipeline = compile(setting.compile);
  if (!pipeline) {
    // They may be why a schema is missing. A script that compiles meets them again when it runs.
    for (const std::string& problem : problems) log::warn(problem);
  }
  return pipeline;
}

}  // namespace weir::cli
