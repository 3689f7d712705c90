#include <fmt/format.h>

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/schema_saver.hpp"
#include "cli/script_options.hpp"
#include "cli/signals.hpp"
#include "cli/standard_console.hpp"
#include "cli/start_option.hpp"
#include "runtime/record_json.hpp"
#include "transport/files/output_file.hpp"
#include "transport/kafka/topic_reader.hpp"

namespace weir::cli {
namespace {

class DumpCommand final : public Command {
 public:
  explicit DumpCommand(Options options) {
    options.start_group("What to save");
    options.add({"TOPIC"}, topic_, "The topic").required();
    options.add({"--brokers", "HOST:PORT"}, kafka_.brokers, "Where to find it").required();
    add_start_option(options, kafka_, "Leave out what comes before this time");
    options.add({"--limit", "N"}, limit_, "Save no more records than this")
        .between(0, std::numeric_limits<int>::max());
    options.add({"--output", "FILE"}, output_, "The record file (default standard output)");
    script_options_.add_registry(options);
    options.add({"--schemas", "DIR"}, schemas_,
                "For the records' schemas (default TOPIC-schemas, beside FILE)");
    script_options_.add_settings(options);
  }

  Status perform() override {
    registry_ = script_options_.finish(&kafka_).registry;
    if (schemas_ && !registry_)
      throw UsageError("--schemas needs a registry to copy from", "add --schema-registry URL");

    const runtime::Topology no_script;
    StandardConsole console(no_script, /*as_tables=*/false);
    runtime::Run run({}, console);
    const StopOnSignal stop_on_signal(run);
    dump([&] { return run.stop_requested(); });
    return Status::finished;
  }

 private:
  void dump(const files::StopCheck& stop) const {
    const files::Target target = files::Target::locate(output_.value_or("-"));
    files::NewFolders folders;
    files::OutputFile file(target, {.staged = true}, folders, stop);
    file.begin();

    // Not before the topic is known to be there, so that a slip in its name leaves no folder behind.
    std::optional<SchemaSaver> saver;
    const auto schemas = [&]() -> SchemaSaver& {
      const std::filesystem::path beside = target.is_file() ? target.path.parent_path() : "";
      return saver ? *saver
                   : saver.emplace(registry_, schemas_.value_or(beside / (topic_ + "-schemas")), topic_);
    };

    kafka::Reading reading{.topic = topic_, .stop = stop};
    if (limit_) reading.limit = static_cast<std::uint64_t>(*limit_);
    std::string line;
    const std::uint64_t count = kafka::read_topic(kafka_, reading, [&](const Record& record) {
      if (registry_) schemas().add(record);
      line = '{';
      runtime::append_record_members(line, record);
      line += '}';
      file.write_line(line);
    });
    if (registry_) schemas().report();
    file.close();
    file.publish();
    log::info(fmt::format("saved {} of topic {}{}", count_of(count, "record"), quote(topic_),
                          target.is_file() ? " in " + printable(target.path.string()) : ""));
  }

  std::string topic_;
  std::optional<int> limit_;
  std::optional<std::filesystem::path> output_;
  std::optional<std::filesystem::path> schemas_;
  ScriptOptions script_options_;
  kafka::Options kafka_;
  std::shared_ptr<formats::registry::Registry> registry_;
};

}  // namespace

std::unique_ptr<Command> make_dump_command(Options options) { return std::make_unique<DumpCommand>(options); }

}  // namespace weir::cli
