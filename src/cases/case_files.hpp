#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cases/datum.hpp"

/// Test cases for scripts, in the form of ksqlDB's. docs/testing.md describes it.
namespace weir::cases {

/// One run of a case: for one entry of its `format` and one of its `config`.
struct Case {
  /// Printable, and unique among those that were loaded together.
  std::string name;
  /// An object. Its members are checked when it runs, so that a mistake fails this case alone.
  Datum body;
  /// The paths in it are relative to this.
  std::filesystem::path folder;
};

/// The cases of these files, and of the case files at any depth of these folders. Throws UsageError.
std::vector<Case> load_cases(const std::vector<std::string>& paths);

/// The one case of ksql-test-runner's three files. Throws UsageError.
Case load_trio(const std::filesystem::path& script, const std::optional<std::filesystem::path>& inputs,
               const std::filesystem::path& outputs);

}  // namespace weir::cases
