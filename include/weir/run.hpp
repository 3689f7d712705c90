#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <stop_token>
#include <string>

#include "weir/topic.hpp"

namespace WEIR_NAMESPACE {

/// Each member does what the flag of that name does for `weir run`.
struct RunOptions {
  /// Empty for a run on files.
  std::string brokers{};
  /// The default is the application's name.
  std::string group{};

  // Files. Of these, only `inputs` can go with `brokers`.
  /// The row file of each topic.
  std::map<std::string, std::string> inputs{};
  std::map<std::string, std::string> outputs{};
  std::string output_dir{};
  std::string replay{};
  std::string capture{};
  bool leave_open = false;

  // Kafka.
  bool until_end = false;
  bool close = false;
  bool at_least_once = false;
  std::string state_dir{};
  std::string instance_id{};
  /// 0 for the brokers' own.
  int replication_factor = 0;

  /// As -X: for the Kafka clients and the Schema Registry.
  Properties settings{};
  std::string schema_registry{};
  /// As --define: for `${name}` in SQL.
  Properties variables{};
  /// With more than one, the program's functions are called from several threads at once.
  int workers = 1;
  /// For state. 0 for the default.
  std::size_t memory_bytes = 0;
  /// Throws at the first bad record, which then is no dead letter.
  bool fail_on_error = false;

  /// HOST:PORT, at which to serve the console, metrics and probes.
  std::string http{};
  std::string http_token_file{};
  bool http_no_token = false;

  /// Ends the run as SIGTERM ends `weir run`.
  std::stop_token stop{};
};

/// What one run has done.
struct Summary {
  /// Records that came from outside the application.
  std::uint64_t read = 0;
  /// Records that it wrote to its sinks, and rows that it printed.
  std::uint64_t written = 0;
  std::uint64_t dead_letters = 0;
  bool operator==(const Summary&) const = default;
};

}  // namespace WEIR_NAMESPACE
