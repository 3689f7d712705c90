#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

/// A thin cover over CLI11, whose header is slow to compile and so is included by one source only.
namespace weir::cli {

/// An option or positional argument. Valid for as long as its CommandLine.
class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& required();
  Option& needs(Option other);
  Option& excludes(Option other);
  Option& one_of(std::vector<std::string> words);
  Option& between(int least, int most);
  /// Its value is taken before any other is checked.
  Option& taken_first();

  [[nodiscard]] bool is_given() const;

 private:
  CLI::Option* option_;
};

/// What one command takes. Each value is stored in a variable that must outlive the parsing.
class Options {
 public:
  struct Name {
    /// `--long`, `-s,--long`, or for a positional argument `NAME`.
    std::string spelling;
    /// What the help calls an option's value.
    std::string value;
  };

  explicit Options(CLI::App* app) : app_(app) {}

  /// The heading in the help for the options that follow.
  void start_group(const std::string& title);

  Option add(const Name& name, std::string& value, const std::string& help);
  Option add(const Name& name, std::optional<std::string>& value, const std::string& help);
  Option add(const Name& name, std::optional<std::filesystem::path>& value, const std::string& help);
  Option add(const Name& name, std::optional<int>& value, const std::string& help);
  /// An option takes one value each time that it is given. A positional argument takes all that remain.
  Option add(const Name& name, std::vector<std::string>& values, const std::string& help);
  /// Calls `take` with the value, while parsing.
  Option add_action(const Name& name, const std::function<void(const std::string&)>& take,
                    const std::string& help);
  Option add_flag(const std::string& spelling, bool& value, const std::string& help);

  /// Whether this is the command that was given.
  [[nodiscard]] bool is_chosen() const;

 private:
  CLI::App* app_;
};

class CommandLine {
 public:
  /// That of weir, which has commands.
  CommandLine();
  /// That of a program with none.
  CommandLine(const std::string& program, const std::string& summary);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  CommandLine(CommandLine&&) = delete;
  CommandLine& operator=(CommandLine&&) = delete;
  ~CommandLine();

  Options add_command(const std::string& name, const std::string& summary);
  /// Those that belong to no command.
  Options options() { return Options(root_.get()); }

  /// Gives the text to show instead of running a command, for --help or --version. Throws UsageError.
  std::optional<std::string> parse(int argc, const char* const* argv);

 private:
  std::unique_ptr<CLI::App> root_;
};

}  // namespace weir::cli
