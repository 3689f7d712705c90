#include "cli/setting.hpp"

#include <cstdint>
#include <limits>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/memory_size.hpp"
#include "cli/start_option.hpp"

namespace weir::cli {

RunOptions::RunOptions(Options options) {
  options.add({"--workers", "N"}, workers_, "Threads that process records (default 1)")
      .between(1, limits::workers);
  options.add({"--memory", "SIZE"}, memory_,
              "For state, such as 256MB (default: a quarter of what there is)");
  options
      .add({"--on-error", "MODE"}, on_error_,
           "dead-letter (default), or fail to stop at the first bad record")
      .one_of({"dead-letter", "fail"});
  const auto set_log_format = [](const std::string& word) {
    log::set_format(word == "json" ? log::Format::json : log::Format::text);
  };
  options
      .add_action({"--log-format", "FORMAT"}, set_log_format, "text (default), or json for an object a line")
      .one_of({"text", "json"})
      .taken_first();
}

runtime::Run::Options RunOptions::finish() const {
  return {.workers = workers_.value_or(1),
          .fail_on_error = on_error_ == "fail",
          .memory_bytes = memory_.transform(parse_memory_size)};
}

SettingOptions::SettingOptions(Options options, ScriptOptions& script, std::string default_group)
    : script_(script), run_(options), http_(options) {
  kafka_.group = std::move(default_group);
  options.add({"--group", "ID"}, kafka_.group,
              kafka_.group.empty() ? "Names the application; Kafka runs require it"
                                   : "Names the application (default " + printable(kafka_.group) + ")");
  script.add_settings(options);

  options.start_group("On Kafka");
  brokers_ = options.add({"--brokers", "HOST:PORT"}, kafka_.brokers, "Run on Kafka");
  const Option until_end =
      options.add_flag("--until-end", kafka_.until_end, "Stop at the end offsets seen at start");
  options.add_flag("--close", kafka_.close, "With --until-end: let time run out, and finish the group")
      .needs(until_end);
  add_start_option(options, kafka_, "Where a new group starts: earliest (default), latest or a time")
      .needs(*brokers_);
  for (Option option : {
           until_end,
           options.add({"--guarantee", "MODE"}, guarantee_, "exactly-once (default) or at-least-once")
               .one_of({"exactly-once", "at-least-once"}),
           options.add({"--instance-id", "ID"}, kafka_.instance_id, "Names this process across restarts"),
           options.add({"--state-dir", "DIR"}, kafka_.state_dir, "Where this process keeps its state"),
           options
               .add({"--replication-factor", "N"}, kafka_.replication_factor,
                    "For the topics that weir creates")
               .between(1, std::numeric_limits<std::int16_t>::max()),
       }) {
    option.needs(*brokers_);
  }
}

Setting SettingOptions::finish(files::Options files, bool needs_group) const {
  Setting setting;
  setting.run = run_.finish();
  setting.http = http_.finish();
  if (brokers_->is_given()) {
    if (trim(kafka_.brokers).empty()) throw UsageError("--brokers is empty", "give it HOST:PORT");
    if (kafka_.group.empty() && needs_group) {
      throw UsageError("a run on Kafka needs --group",
                       "it names the application: processes of one group share the work and its progress");
    }
    kafka::Options kafka = kafka_;
    if (guarantee_ == "at-least-once") kafka.guarantee = kafka::Guarantee::at_least_once;
    // There is no default registry: ids from one in this process would mean nothing to other readers.
    setting.compile = script_.finish(&kafka);
    setting.transport = std::move(kafka);
    setting.loaded_files = std::move(files.inputs);
  } else {
    setting.compile = script_.finish_locally();
    setting.transport = std::move(files);
  }
  setting.compile.group = kafka_.group;
  return setting;
}

}  // namespace weir::cli
