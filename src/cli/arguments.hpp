#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/run.hpp"
#include "transport/files/file_transport.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::cli {

/// Where and how a script runs.
struct Setting {
  runtime::Run::Options run;
  /// Empty on files, unless given.
  std::string group;
  std::variant<files::Options, kafka::Options> transport;
};

struct RunCommand {
  std::filesystem::path script;
  Setting setting;
};

struct CheckCommand {
  std::filesystem::path script;
  std::string group;
};

struct ValidateCommand {
  /// Files, or on Kafka topics.
  std::string input;
  std::string valid;
  std::string invalid;
  /// One of these two is given.
  std::vector<std::string> required;
  std::optional<std::filesystem::path> schema;
  std::vector<std::string> schema_refs;
  bool assert_formats = false;
  bool print_sql = false;
  Setting setting;
};

/// --help or --version.
struct ShowText {
  std::string text;
};

using Command = std::variant<ShowText, RunCommand, CheckCommand, ValidateCommand>;

/// Throws UsageError.
Command parse_arguments(int argc, const char* const* argv);

}  // namespace weir::cli
