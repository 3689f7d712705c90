#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/redrive_arguments.hpp"
#include "cli/redrive_session.hpp"
#include "cli/scripts.hpp"
#include "cli/signals.hpp"
#include "cli/standard_console.hpp"
#include "redrive/rehearsal.hpp"

namespace weir::cli {
namespace {

std::optional<std::int64_t> moment_of(const std::optional<std::string>& text, std::string_view flag) {
  if (!text) return std::nullopt;
  if (const std::optional<std::int64_t> moment = redrive::parse_moment(*text, wall_clock_millis()))
    return moment;
  throw UsageError(fmt::format("{} takes a time, not {}", flag, quote(*text)),
                   "write 2026-01-31T10:00Z, epoch milliseconds, or how long ago, as in 90m, 12h or 7d");
}

std::vector<FaultStage> stages_of(const std::vector<std::string>& names) {
  std::vector<FaultStage> stages;
  stages.reserve(names.size());
  for (const std::string& name : names)
    stages.push_back(
        static_cast<FaultStage>(std::ranges::find(fault_stage_names, name) - fault_stage_names.begin()));
  return stages;
}

class RedriveCommand final : public Command {
 public:
  explicit RedriveCommand(Options options) : arguments_(options) {
    options.add({"SCRIPT"}, script_, "The corrected script, which names the dead-letter topics");
  }

  Status perform() override {
    if (!script_) return arguments_.perform({}, {});
    return arguments_.perform(
        [&](const runtime::CompileOptions& options) { return compile(load_script(*script_), options); },
        {*script_});
  }

 private:
  std::optional<std::string> script_;
  RedriveArguments arguments_;
};

}  // namespace

RedriveArguments::RedriveArguments(Options options, std::string default_group) {
  kafka_.group = std::move(default_group);
  options.start_group("Where the letters are");
  brokers_ = options.add({"--brokers", "HOST:PORT"}, kafka_.brokers, "Where the group runs");
  options.add({"--group", "ID"}, kafka_.group, "The application that rejected the records");
  const Option from =
      options.add({"--file", "FILE"}, file_, "Read them from a file, such as an edited export");
  options.add({"--topic", "TOPIC"}, topics_, "Read this dead-letter topic, and not the script's")
      .needs(*brokers_)
      .excludes(from);

  options.start_group("Which of them");
  options.add({"--stage", "STAGE"}, stages_, "Those that failed there, such as decode or validate")
      .one_of({fault_stage_names.begin(), fault_stage_names.end()});
  options.add({"--query", "NAME"}, queries_, "Those that this source or query rejected");
  options.add({"--reason", "TEXT"}, reasons_, "Those whose error has this text");
  options.add({"--since", "TIME"}, since_,
              "By the record's timestamp: 2026-01-31T10:00Z, or 12h for that long ago");
  options.add({"--until", "TIME"}, until_, "Likewise, those before this time");
  options.add({"--max-attempts", "N"}, max_attempts_, "How often a record may be redriven (default 3)")
      .between(1, std::numeric_limits<int>::max());
  options
      .add_flag("--again", sends_again_, "Also those that were sent, if it is unknown whether they arrived")
      .needs(*brokers_);

  options.start_group("What to do (by default, list them by reason)");
  options.add_flag("--each", shows_each_, "Show them one by one, with their payloads");
  const Option exports =
      options.add({"--export", "FILE"}, export_, "Write those not yet sent to a record file");
  const Option dry_run =
      options.add_flag("--dry-run", is_dry_run_, "Say what the script would make of them; change nothing")
          .excludes(exports);
  const Option send = options.add_flag("--send", sends_, "Send them to the steps that rejected them, once")
                          .needs(*brokers_)
                          .excludes(exports)
                          .excludes(dry_run);
  options.add({"--replication-factor", "N"}, kafka_.replication_factor, "For the redrive topic, if it is new")
      .between(1, std::numeric_limits<std::int16_t>::max())
      .needs(send);

  options.start_group("For the script");
  script_options_.add_variables(options);
  script_options_.add_registry(options);
  script_options_.add_settings(options);
}

Status RedriveArguments::perform(const Compile& compile, const std::vector<std::filesystem::path>& scripts) {
  const bool is_on_kafka = brokers_->is_given();
  if (!is_on_kafka && !file_) {
    throw UsageError("redrive needs to know where the dead letters are",
                     "give it --brokers and --group, or --file FILE");
  }
  if (is_on_kafka && trim(kafka_.brokers).empty())
    throw UsageError("--brokers is empty", "give it HOST:PORT");
  if (is_on_kafka && kafka_.group.empty())
    throw UsageError("a redrive on Kafka needs --group",
                     "it names the application that rejected the records");
  if (is_dry_run_ && !compile) {
    throw UsageError("--dry-run needs the script",
                     "name it after redrive; weir validate --print-sql prints that of a validator");
  }
  if (shows_each_ && export_) throw UsageError("--each does not go with --export");

  RedriveRequest request{.topics = topics_,
                         .from = file_,
                         .filter = redrive::Filter{.stages = stages_of(stages_),
                                                   .queries = queries_,
                                                   .reasons = reasons_,
                                                   .since = moment_of(since_, "--since"),
                                                   .until = moment_of(until_, "--until")},
                         .max_attempts = max_attempts_.value_or(redrive::default_max_attempts),
                         .sends_again = sends_again_,
                         .shows_each = shows_each_,
                         .export_to = export_,
                         .is_dry_run = is_dry_run_,
                         .sends = sends_,
                         .protected_files = scripts};
  runtime::CompileOptions options =
      is_on_kafka ? script_options_.finish(&kafka_) : script_options_.finish_locally();
  if (is_on_kafka) request.kafka = kafka_;
  options.group = kafka_.group;
  if (options.registry) options.registry = redrive::read_only(options.registry);
  const std::optional<runtime::Pipeline> pipeline = compile ? compile(options) : std::nullopt;
  if (compile && !pipeline) return Status::misused;

  const runtime::Topology no_script;
  StandardConsole console(no_script, /*as_tables=*/false);
  runtime::Run run({}, console);
  const StopOnSignal stop_on_signal(run);
  perform_redrive(request, pipeline ? &*pipeline : nullptr, [&] { return run.stop_requested(); });
  return Status::finished;
}

std::unique_ptr<Command> make_redrive_command(Options options) {
  return std::make_unique<RedriveCommand>(options);
}

}  // namespace weir::cli
