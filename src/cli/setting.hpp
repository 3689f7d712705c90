#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/http_options.hpp"
#include "cli/options.hpp"
#include "cli/script_options.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"
#include "transport/files/file_transport.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::cli {

/// Where and how a script runs.
struct Setting {
  runtime::Run::Options run;
  /// Its group is empty on files, unless given.
  runtime::CompileOptions compile;
  std::variant<files::Options, kafka::Options> transport;
  /// On Kafka: the files that take the place of topics.
  std::vector<files::TopicFile> loaded_files;
  std::optional<console::Access> http;
};

/// --workers, --memory, --on-error and --log-format
class RunOptions {
 public:
  explicit RunOptions(Options options);

  /// Throws UsageError.
  [[nodiscard]] runtime::Run::Options finish() const;

 private:
  std::optional<int> workers_;
  std::optional<std::string> memory_;
  std::string on_error_;
};

/// The options of the commands that run a script on files or on Kafka.
class SettingOptions {
 public:
  /// Declares them. `script` gains --config and -X, and must outlive this.
  SettingOptions(Options options, ScriptOptions& script, std::string default_group = {});

  [[nodiscard]] Option brokers() const { return *brokers_; }

  /// Of `files`, only the inputs apply on Kafka. Call it once. Throws UsageError.
  [[nodiscard]] Setting finish(files::Options files, bool needs_group = true) const;

 private:
  const ScriptOptions& script_;
  RunOptions run_;
  HttpOptions http_;
  std::string guarantee_;
  kafka::Options kafka_;
  std::optional<Option> brokers_;
};

}  // namespace weir::cli
