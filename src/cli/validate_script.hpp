#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/script.hpp"
#include "cli/setting.hpp"

namespace weir::cli {

/// What `weir validate` was asked for.
struct Validation {
  /// Files, or on Kafka topics.
  std::string input;
  std::string valid;
  std::string invalid;
  /// One of these two is given.
  std::vector<std::string> required;
  std::optional<std::filesystem::path> schema;
  std::vector<std::string> schema_refs;
  bool assert_formats = false;
  Setting setting;
};

/// What `weir validate` is shorthand for.
struct Expansion {
  Script script;
  Setting setting;
};

Expansion expand(const Validation& command);

}  // namespace weir::cli
