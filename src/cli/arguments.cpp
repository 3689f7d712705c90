#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "json/parser.hpp"

namespace weir::cli {
namespace {

/// Shows an option with its value's name, and without the list of what it needs and excludes.
class PlainFormatter final : public CLI::Formatter {
 public:
  PlainFormatter() {
    column_width(38);
    right_column_width(72);
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const std::string type = option->get_type_name();
    return type.empty() || option->get_type_size() == 0 ? "" : " " + type;
  }
};

CLI::Validator one_of(std::vector<std::string> words) {
  return CLI::IsMember(std::move(words)).description("");
}

/// An option that takes one value each time it is given, so that it never swallows a positional.
CLI::Option* add_repeated(CLI::App& app, const std::string& name, std::vector<std::string>& values,
                          const std::string& type, const std::string& help) {
  return app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

/// The options that `run` and `validate` share.
class SettingOptions {
 public:
  void add_to(CLI::App& app) {
    app.add_option("--workers", setting_.run.workers, "Threads that process records (default 1)")
        ->type_name("N")
        ->check(CLI::Range(1, limits::workers).description(""));
    app.add_option("--on-error", on_error_, "dead-letter (default), or fail to stop at the first bad record")
        ->type_name("MODE")
        ->check(one_of({"dead-letter", "fail"}));
    app.add_option("--group", setting_.group, "Names the application; Kafka runs require it")
        ->type_name("ID");

    app.option_defaults()->group("On Kafka");
    brokers_ = app.add_option("--brokers", kafka_.brokers, "Run on Kafka")->type_name("HOST:PORT");
    for (CLI::Option* option : {
             app.add_flag("--until-end", kafka_.until_end, "Stop at the end offsets seen at start"),
             app.add_option("--guarantee", guarantee_, "exactly-once (default) or at-least-once")
                 ->type_name("MODE")
                 ->check(one_of({"exactly-once", "at-least-once"})),
             app.add_option("--config", kafka_.config_file, "A librdkafka properties file")
                 ->type_name("FILE"),
             add_repeated(app, "-X", kafka_.settings, "KEY=VALUE", "One librdkafka property"),
             app.add_option("--instance-id", kafka_.instance_id, "Names this process across restarts")
                 ->type_name("ID"),
             app.add_option("--state-dir", kafka_.state_dir, "Where this process keeps its state")
                 ->type_name("DIR"),
             app.add_option("--replication-factor", kafka_.replication_factor,
                            "For the topics that weir creates")
                 ->type_name("N")
                 ->check(CLI::PositiveNumber.description("")),
         }) {
      option->needs(brokers_);
    }
  }

  [[nodiscard]] CLI::Option* brokers() const { return brokers_; }

  /// `files` applies unless the run is on Kafka.
  [[nodiscard]] Setting finish(files::Options files, bool needs_group = true) const {
    Setting setting = setting_;
    setting.run.fail_on_error = on_error_ == "fail";
    if (brokers_->empty()) {
      setting.transport = std::move(files);
      return setting;
    }
    if (trim(kafka_.brokers).empty()) throw UsageError("--brokers is empty", "give it HOST:PORT");
    if (setting.group.empty() && needs_group) {
      throw UsageError("a run on Kafka needs --group",
                       "it names the application: processes of one group share the work and its progress");
    }
    kafka::Options kafka = kafka_;
    kafka.group = setting.group;
    if (guarantee_ == "at-least-once") kafka.guarantee = kafka::Guarantee::at_least_once;
    setting.transport = std::move(kafka);
    return setting;
  }

 private:
  Setting setting_;
  kafka::Options kafka_;
  std::string on_error_;
  std::string guarantee_;
  CLI::Option* brokers_ = nullptr;
};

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

class RunOptions {
 public:
  explicit RunOptions(CLI::App& root)
      : app_(root.add_subcommand("run", "Run a script on files or on Kafka")) {
    app_->add_option("SCRIPT", script_, "The SQL script")->required()->type_name("");
    setting_.add_to(*app_);
    app_->option_defaults()->group("On files (- is standard input or output)");
    for (CLI::Option* option : {
             add_repeated(*app_, "--input", inputs_, "TOPIC=FILE", "Read a topic from a row file"),
             add_repeated(*app_, "--output", outputs_, "TOPIC=FILE", "Write a topic to a row file"),
             app_->add_option("--output-dir", files_.output_dir, "For the other topics (default out)")
                 ->type_name("DIR"),
             app_->add_option("--replay", files_.replay, "Read whole records, as kcat -J prints them")
                 ->type_name("FILE"),
             app_->add_option("--capture", files_.capture, "Write every output as a whole record")
                 ->type_name("FILE"),
             // No query waits for time to pass yet, so the end of the input closes nothing either way.
             app_->add_flag("--leave-open", "Do not let time run on at the end of the input"),
         }) {
      option->excludes(setting_.brokers());
    }
  }

  [[nodiscard]] bool chosen() const { return app_->parsed(); }

  [[nodiscard]] RunCommand finish() const {
    files::Options files = files_;
    files.inputs = topic_files(inputs_, "--input");
    files.outputs = topic_files(outputs_, "--output");
    return {.script = script_, .setting = setting_.finish(std::move(files))};
  }

 private:
  CLI::App* app_;
  std::filesystem::path script_;
  SettingOptions setting_;
  files::Options files_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
};

class ValidateOptions {
 public:
  explicit ValidateOptions(CLI::App& root)
      : app_(root.add_subcommand("validate", "Sort JSON messages into valid and invalid ones")) {
    app_->add_option("IN", command_.input, "A file, or with --brokers a topic")->required()->type_name("");
    app_->add_option("VALID", command_.valid, "Gets valid messages, byte for byte")
        ->required()
        ->type_name("");
    app_->add_option("INVALID", command_.invalid, "Gets the others, each with its reason")
        ->required()
        ->type_name("");
    CLI::Option* schema = app_->add_option("--schema", command_.schema, "Valid means: fits this JSON Schema");
    schema->type_name("FILE");
    add_repeated(*app_, "--require", required_, "A,B,C", "Valid means: an object that has these fields")
        ->excludes(schema);
    add_repeated(*app_, "--schema-ref", command_.schema_refs, "PREFIX=FOLDER",
                 "Read references that start with PREFIX from FOLDER")
        ->needs(schema);
    app_->add_flag("--assert-formats", command_.assert_formats,
                   "Check the schema's formats, such as date-time")
        ->needs(schema);
    app_->add_flag("--print-sql", command_.print_sql, "Print the script that this stands for, and stop");
    setting_.add_to(*app_);
  }

  [[nodiscard]] ValidateCommand finish() const {
    ValidateCommand command = command_;
    for (const std::string& list : required_) {
      for (const std::string& name : CLI::detail::split(list, ',')) {
        if (!trim(name).empty()) command.required.emplace_back(trim(name));
      }
    }
    if (!command.schema && command.required.empty()) {
      throw UsageError("validate needs to know what is valid", "give it --require a,b,c or --schema FILE");
    }
    command.setting = setting_.finish({}, /*needs_group=*/!command.print_sql);
    return command;
  }

 private:
  CLI::App* app_;
  ValidateCommand command_;
  SettingOptions setting_;
  std::vector<std::string> required_;
};

/// CLI11 says only that an argument was not expected.
UsageError explain(const CLI::ParseError& error, const CLI::App& root) {
  const std::vector<CLI::App*> chosen = root.get_subcommands();
  const CLI::App& app = chosen.empty() ? root : *chosen.front();
  const std::string help = fmt::format("see weir {}--help", chosen.empty() ? "" : app.get_name() + " ");
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return UsageError(chosen.empty() ? "no command is given" : error.what(), help);

  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  const std::string& extra = extras.front();
  std::string_view kind = chosen.empty() ? "unknown command" : "unexpected argument";
  if (extra.size() > 1 && extra.starts_with('-')) kind = "unknown option";
  // What follows "=" may be a secret.
  const std::string name = extra.substr(0, extra.find('='));
  const std::string nearest = suggest(name, known);
  return UsageError(fmt::format("{} {}", kind, quote(name)), nearest.empty() ? help : nearest);
}

}  // namespace

Command parse_arguments(int argc, const char* const* argv) {
  CLI::App root("weir: an event processor for Apache Kafka, and for files", "weir");
  root.formatter(std::make_shared<PlainFormatter>());
  root.require_subcommand(1);
  root.set_version_flag("--version",
                        fmt::format("weir {} (simdjson: {})", WEIR_VERSION, json::instruction_set()));

  ValidateOptions validate(root);
  RunOptions run(root);
  CheckCommand check;
  CLI::App* check_app =
      root.add_subcommand("check", "Show a script's errors, warnings and plan; reads no data");
  check_app->add_option("SCRIPT", check.script, "The SQL script")->required()->type_name("");
  check_app->add_option("--group", check.group, "Names the application")->type_name("ID");

  try {
    root.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return ShowText{root.help()};
  } catch (const CLI::CallForVersion&) {
    return ShowText{root.version() + "\n"};
  } catch (const CLI::ParseError& error) {
    throw explain(error, root);
  }
  if (check_app->parsed()) return check;
  if (run.chosen()) return run.finish();
  return validate.finish();
}

}  // namespace weir::cli
