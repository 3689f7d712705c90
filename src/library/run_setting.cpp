#include "library/run_setting.hpp"

#include <fmt/format.h>

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "cli/run_arguments.hpp"

namespace weir::library {
namespace {

std::vector<std::string> arguments_of(const v1::RunOptions& options) {
  std::vector<std::string> words = {"run", fmt::format("--workers={}", options.workers)};
  const auto add_flag = [&](std::string word, bool is_given) {
    if (is_given) words.push_back(std::move(word));
  };
  const auto add = [&](std::string_view flag, const std::string& value) {
    add_flag(fmt::format("{}={}", flag, value), !value.empty());
  };
  const auto add_each = [&](std::string_view start, const v1::Properties& pairs) {
    for (const auto& [name, value] : pairs) words.push_back(fmt::format("{}{}={}", start, name, value));
  };
  add("--brokers", options.brokers);
  add("--group", options.group);
  add_each("--input=", options.inputs);
  add_each("--output=", options.outputs);
  add("--output-dir", options.output_dir);
  add("--replay", options.replay);
  add("--capture", options.capture);
  add_flag("--leave-open", options.leave_open);
  add_flag("--until-end", options.until_end);
  add_flag("--close", options.close);
  add_flag("--guarantee=at-least-once", options.at_least_once);
  add("--state-dir", options.state_dir);
  add("--instance-id", options.instance_id);
  add_flag(fmt::format("--replication-factor={}", options.replication_factor),
           options.replication_factor != 0);
  add_each("-X", options.settings);
  add("--schema-registry", options.schema_registry);
  add_each("--define=", options.variables);
  add_flag(fmt::format("--memory={}", options.memory_bytes), options.memory_bytes != 0);
  add_flag("--on-error=fail", options.fail_on_error);
  add("--http", options.http);
  add("--http-token-file", options.http_token_file);
  add_flag("--http-no-token", options.http_no_token);
  return words;
}

}  // namespace

cli::Setting setting_of(const v1::RunOptions& options, const std::string& application) {
  const std::vector<std::string> words = arguments_of(options);
  std::vector<const char*> pointers;
  pointers.reserve(words.size());
  for (const std::string& word : words) pointers.push_back(word.c_str());

  cli::CommandLine line("weir run", {});
  cli::RunArguments arguments(line.options(), application);
  line.parse(static_cast<int>(pointers.size()), pointers.data());
  return arguments.finish();
}

}  // namespace weir::library
