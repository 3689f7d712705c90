#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/script.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/http_options.hpp"
#include "cli/query_input.hpp"
#include "cli/query_report.hpp"
#include "cli/sample_option.hpp"
#include "cli/script_options.hpp"
#include "cli/scripts.hpp"
#include "cli/setting.hpp"
#include "cli/signals.hpp"
#include "cli/standard_console.hpp"
#include "console/watched_run.hpp"
#include "infer/query_files.hpp"

namespace weir::cli {
namespace {

constexpr const char* group = "query";
constexpr const char* dead_letter_topic = "query-dead-letters";

class QueryCommand final : public Command {
 public:
  explicit QueryCommand(Options options) : run_options_(options), http_options_(options) {
    options.add({"QUERY"}, script_.text, "A SELECT from files, such as \"SELECT * FROM 'events.jsonl'\"")
        .required();
    options.add({"--dead-letters", "FILE"}, dead_letters_, "Save the records that are left out");
    options.add({"--timestamp", "COLUMN"}, time_columns_,
                "The rows' time, for windows and WITHIN; repeat it if files differ");
    options.add({"--allowed-lateness", "LENGTH"}, lateness_,
                "How far rows may be out of order, as in '1 HOUR'");
    sample_.add(options, "The rows that columns are inferred from (default: 128 MiB of them)");
    script_options_.add_variables(options);
  }

  Status perform() override {
    runtime::CompileOptions options = script_options_.finish_locally();
    options.group = group;
    options.shows_final_rows = true;
    const runtime::Run::Options run_options = run_options_.finish();
    server_ = console::listen(http_options_.finish());
    options.settings["weir.preserve.case"] = "true";
    if (const std::optional<Status> failure = sample_files(options.variables)) return *failure;
    choose_time_columns();
    for (QueryInput& input : inputs_) {
      if (lateness_) input.allow_lateness(*lateness_);
      options.prelude += input.stream().to_sql();
    }

    const std::optional<runtime::Pipeline> pipeline = compile(script_, options);
    for (const QueryInput& input : inputs_) {
      input.warn(script_.text);
      if (!pipeline) input.explain(script_.text);
    }
    if (!pipeline) return Status::misused;
    require_times(pipeline->topology());
    run(*pipeline, run_options);
    return Status::finished;
  }

 private:
  /// Gives a status once it has shown an error.
  std::optional<Status> sample_files(const sql::Variables& variables) {
    const std::optional<std::uint64_t> rows = sample_.rows();
    std::set<std::string> topics = {dead_letter_topic};
    Span place;
    try {
      found_ = infer::find_files(script_.text, variables);
      for (const sql::Name& file : found_.files) {
        place = file.span;
        inputs_.emplace_back(file.text, rows, topics);
      }
    } catch (const ScriptError& error) {
      report(script_, error);
      return Status::misused;
    } catch (const Error& error) {
      report(script_, ScriptError(place, error.what(), error.hint()));
      return Status::failed;
    }
    return std::nullopt;
  }

  /// Each file takes the first that it has.
  void choose_time_columns() {
    for (const std::string& column : time_columns_) {
      bool is_known = false;
      std::vector<std::string> names;
      for (QueryInput& input : inputs_) {
        is_known = input.offer_time_column(column) || is_known;
        std::ranges::transform(input.stream().columns, std::back_inserter(names), &infer::Column::name);
      }
      if (!is_known)
        throw UsageError(fmt::format("--timestamp names {}, but no file has that column", quote(column)),
                         suggest(column, names));
    }
  }

  void require_times(const runtime::Topology& topology) const {
    // A row that is joined whatever its time takes the time of its partner.
    if (!found_.goes_by_time ||
        (found_.joins_without_time && std::ranges::any_of(inputs_, &QueryInput::has_times)))
      return;
    for (const QueryInput& input : inputs_) {
      const std::optional<runtime::TopicId> topic = topology.find_topic(input.stream().topic);
      if (!topic || !topology.topics[*topic].timed_by || input.has_times()) continue;
      throw UsageError(fmt::format("the query goes by time, but the rows of {} have none", input.name()),
                       "name the column that holds it with --timestamp COLUMN");
    }
  }

  files::Options plan_files(const runtime::Topology& topology) {
    // Without an output of their own, dead letters would make a folder.
    files::Options files{
        .outputs = {{.topic = dead_letter_topic, .path = dead_letters_.value_or("/dev/null")}},
        .allows_untimed_rows = true};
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

  void run(const runtime::Pipeline& pipeline, const runtime::Run::Options& options) {
    StandardConsole console(pipeline.topology(), /*as_tables=*/isatty(STDOUT_FILENO) != 0);
    console::WatchedRun watched({.server = std::move(server_)}, pipeline, options, console);
    runtime::Run& progress = watched.run();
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
  HttpOptions http_options_;
  std::unique_ptr<console::Server> server_;
  ScriptOptions script_options_;
  SampleOption sample_;
  std::optional<std::filesystem::path> dead_letters_;
  std::vector<std::string> time_columns_;
  std::optional<std::string> lateness_;
  infer::QueryFiles found_;
  std::vector<QueryInput> inputs_;
  QueryReport report_;
};

}  // namespace

std::unique_ptr<Command> make_query_command(Options options) {
  return std::make_unique<QueryCommand>(options);
}

}  // namespace weir::cli
