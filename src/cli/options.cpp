#include "cli/options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <utility>

#include "base/error.hpp"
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

/// CLI11 says only that an argument was not expected.
UsageError explain(const CLI::ParseError& error, const CLI::App& root) {
  const std::vector<CLI::App*> chosen = root.get_subcommands();
  const CLI::App& app = chosen.empty() ? root : *chosen.front();
  const std::string help =
      fmt::format("see {} {}--help", root.get_name(), chosen.empty() ? "" : app.get_name() + " ");
  const bool lacks_command = chosen.empty() && root.get_require_subcommand_min() > 0;
  const std::vector<std::string> extras = app.remaining();
  if (extras.empty()) return UsageError(lacks_command ? "no command is given" : error.what(), help);

  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) known.push_back(option->get_name());
  }
  const std::string& extra = extras.front();
  std::string_view kind = lacks_command ? "unknown command" : "unexpected argument";
  if (extra.size() > 1 && extra.starts_with('-')) kind = "unknown option";
  // What follows "=" may be a secret.
  const std::string name = extra.substr(0, extra.find('='));
  const std::string nearest = suggest(name, known);
  return UsageError(fmt::format("{} {}", kind, quote(name)), nearest.empty() ? help : nearest);
}

}  // namespace

Option& Option::required() {
  option_->required();
  return *this;
}

Option& Option::needs(Option other) {
  option_->needs(other.option_);
  return *this;
}

Option& Option::excludes(Option other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::one_of(std::vector<std::string> words) {
  option_->check(CLI::IsMember(std::move(words)).description(""));
  return *this;
}

Option& Option::between(int least, int most) {
  option_->check(CLI::Range(least, most).description(""));
  return *this;
}

Option& Option::taken_first() {
  option_->trigger_on_parse();
  return *this;
}

bool Option::is_given() const { return !option_->empty(); }

void Options::start_group(const std::string& title) { app_->option_defaults()->group(title); }

Option Options::add(const Name& name, std::string& value, const std::string& help) {
  return Option(app_->add_option(name.spelling, value, help)->type_name(name.value));
}

Option Options::add(const Name& name, std::optional<std::string>& value, const std::string& help) {
  return Option(app_->add_option(name.spelling, value, help)->type_name(name.value));
}

Option Options::add(const Name& name, std::optional<std::filesystem::path>& value, const std::string& help) {
  return Option(app_->add_option(name.spelling, value, help)->type_name(name.value));
}

Option Options::add(const Name& name, std::optional<int>& value, const std::string& help) {
  return Option(app_->add_option(name.spelling, value, help)->type_name(name.value));
}

Option Options::add(const Name& name, std::vector<std::string>& values, const std::string& help) {
  CLI::Option* option = app_->add_option(name.spelling, values, help)->type_name(name.value);
  // An option must never swallow a positional argument.
  return Option(option->allow_extra_args(!option->nonpositional()));
}

Option Options::add_action(const Name& name, const std::function<void(const std::string&)>& take,
                           const std::string& help) {
  return Option(app_->add_option_function<std::string>(name.spelling, take, help)->type_name(name.value));
}

Option Options::add_flag(const std::string& spelling, bool& value, const std::string& help) {
  return Option(app_->add_flag(spelling, value, help));
}

bool Options::is_chosen() const { return app_->parsed(); }

CommandLine::CommandLine(const std::string& program, const std::string& summary)
    : root_(std::make_unique<CLI::App>(summary, program)) {
  root_->formatter(std::make_shared<PlainFormatter>());
}

CommandLine::CommandLine() : CommandLine("weir", "weir: an event processor for Apache Kafka, and for files") {
  root_->require_subcommand(1);
  root_->set_version_flag("--version",
                          fmt::format("weir {} (simdjson: {})", WEIR_VERSION, json::instruction_set()));
}

CommandLine::~CommandLine() = default;

Options CommandLine::add_command(const std::string& name, const std::string& summary) {
  return Options(root_->add_subcommand(name, summary));
}

std::optional<std::string> CommandLine::parse(int argc, const char* const* argv) {
  try {
    root_->parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return root_->help();
  } catch (const CLI::CallForVersion&) {
    return root_->version() + "\n";
  } catch (const CLI::ParseError& error) {
    throw explain(error, *root_);
  }
  return std::nullopt;
}

}  // namespace weir::cli
