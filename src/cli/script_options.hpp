#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/options.hpp"
#include "runtime/pipeline.hpp"
#include "transport/kafka/kafka_transport.hpp"

namespace weir::cli {

/// What a script needs from the command line: its variables, its registry, and the clients' settings.
class ScriptOptions {
 public:
  /// --define
  void add_variables(Options options);
  /// --schema-registry
  void add_registry(Options options);
  /// --config and -X
  void add_settings(Options options);

  /// The result has no group, and a registry only if one was named. The settings that are not the
  /// registry's go into `kafka`, and are refused if that is null. Call it once. Throws UsageError.
  [[nodiscard]] runtime::CompileOptions finish(kafka::Options* kafka) const;
  /// For a command without Kafka: unless a registry was named, the result has one in this process.
  [[nodiscard]] runtime::CompileOptions finish_locally() const;

 private:
  std::vector<std::string> definitions_;
  std::optional<std::string> registry_;
  std::optional<std::filesystem::path> config_file_;
  std::vector<std::string> settings_;
};

}  // namespace weir::cli
