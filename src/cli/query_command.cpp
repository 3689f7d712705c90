#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/script.hpp"
#include "cli/command.hpp"
#include "cli/query_input.hpp"
#include "cli/query_report.hpp"
#include "cli/sample_option.hpp"
#include "cli/script_options.hpp"
#include "cli/scripts.hpp"
#include "cli/setting.hpp"
#include "cli/signals.hpp"
#include "cli/standard_console.hpp"
#include "cli/standard_streams.hpp"
#include "infer/query_files.hpp"

namespace weir::cli {
namespace {

constexpr const char* group = "query";
constexpr const char* dead_letter_topic = "query-dead-letters";

class QueryCommand final : public Command {
 public:
  explicit QueryCommand(Options options) : run_options_(options) {
    options.add({"QUERY"}, script_.text, "A SELECT from files, such as \"SELECT * FROM 'events.jsonl'\"")
        .required();
    options.add({"--dead-letters", "FILE"}, dead_letters_, "Save the records that are left out");
    sample_.add(options, "The rows that columns are inferred from (default: 128 MiB of them)");
    script_options_.add_variables(options);
  }

  Status perform() override {
    runtime::CompileOptions options = script_options_.finish_locally();
    options.group = group;
    options.settings["weir.preserve.case"] = "true";
    if (const std::optional<Status> failure = sample_files(options.variables)) return *failure;
    for (const QueryInput& input : inputs_) options.prelude += input.stream().to_sql();

    const std::optional<runtime::Pipeline> pipeline = compile(script_, options);
    for (const QueryInput& input : inputs_) {
      input.warn(script_.text);
      if (!pipeline) input.explain(script_.text);
    }
    if (!pipeline) return Status::misused;
    run(*pipeline);
    return Status::finished;
  }

 private:
  /// Gives a status once it has shown an error.
  std::optional<Status> sample_files(const sql::Variables& variables) {
    const std::optional<std::uint64_t> rows = sample_.rows();
    std::set<std::string> topics = {dead_letter_topic};
    Span place;
    try {
      for (const sql::Name& file : infer::find_files(script_.text, variables)) {
        place = file.span;
        inputs_.emplace_back(file.text, rows, topics);
      }
    } catch (const ScriptError& error) {
      write_message(render(script_, error));
      return Status::misused;
    } catch (const Error& error) {
      write_message(render(script_, ScriptError(place, error.what(), error.hint())));
      return Status::failed;
    }
    return std::nullopt;
  }

  files::Options plan_files(const runtime::Topology& topology) {
    // Without an output of their own, dead letters would make a folder.
    files::Options files{
        .outputs = {{.topic = dead_letter_topic, .path = dead_letters_.value_or("/dev/null")}}};
    for (const QueryInput& input : inputs_) {
      const std::optional<runtime::TopicId> topic = topology.find_topic(input.stream().topic);
      if (topic && topology.topics[*topic].is_read) files.inputs.push_back(input.file());
    }
    files.watch = [this](const runtime::OutputRecord& letter) { report_.add_dead_letter(letter.row); };
    if (std::ranges::all_of(inputs_, &QueryInput::is_sampled_whole)) return files;
    files.screen = [this](const Record& record) {
      const auto is_its = [&](const QueryInput& input) { return input.stream().topic == record.topic; };
      return std::ranges::find_if(inputs_, is_its)->screen(record);
    };
    return files;
  }

  void run(const runtime::Pipeline& pipeline) {
    StandardConsole console(pipeline.topology(), /*as_tables=*/isatty(STDOUT_FILENO) != 0);
    runtime::Run progress(run_options_.finish(), console);
    const StopOnSignal stop_on_signal(progress);
    files::FileTransport transport(plan_files(pipeline.topology()));
    const auto finish = [&] {
      report_.finish(progress.totals(), transport.written().empty() ? std::nullopt : dead_letters_);
    };
    try {
      transport.run(pipeline, progress);
    } catch (const Error&) {
      finish();
      throw;
    }
    finish();
  }

  Script script_{.name = "query"};
  RunOptions run_options_;
  ScriptOptions script_options_;
  SampleOption sample_;
  std::optional<std::filesystem::path> dead_letters_;
  std::vector<QueryInput> inputs_;
  QueryReport report_;
};

}  // namespace

std::unique_ptr<Command> make_query_command(Options options) {
  return std::make_unique<QueryCommand>(options);
}

}  // namespace weir::cli
