#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/run_arguments.hpp"
#include "cli/script_options.hpp"

namespace weir::cli {

/// The options of `weir redrive`, which a program that is built on the library has too.
class RedriveArguments {
 public:
  /// Declares them, and so must stay where it is made.
  explicit RedriveArguments(Options options, std::string default_group = {});

  /// `compile` is empty if there is no script. No export may overwrite `scripts`. Call it once.
  /// Throws UsageError or RunError.
  Status perform(const Compile& compile, const std::vector<std::filesystem::path>& scripts);

 private:
  ScriptOptions script_options_;
  kafka::Options kafka_;
  std::optional<Option> brokers_;
  std::vector<std::string> topics_;
  std::optional<std::filesystem::path> file_;

  std::vector<std::string> stages_;
  std::vector<std::string> queries_;
  std::vector<std::string> reasons_;
  std::optional<std::string> since_;
  std::optional<std::string> until_;
  std::optional<int> max_attempts_;
  bool sends_again_ = false;

  bool shows_each_ = false;
  std::optional<std::filesystem::path> export_;
  bool is_dry_run_ = false;
  bool sends_ = false;
};

}  // namespace weir::cli
