#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/record.hpp"
#include "runtime/topology.hpp"

namespace weir::files {

/// The start of a row file, for commands that have no script to say what it holds.
struct Sample {
  /// From its content and name; never `text`.
  runtime::RowSyntax syntax = runtime::RowSyntax::json;
  /// For CSV and Avro. A CSV file's first row is its header if it looks like one.
  std::optional<RowForm> form;
  /// Each as Record::value would hold it. Rows that the file's own framing shows to be damaged are
  /// left out; the others may still be malformed.
  std::vector<std::string> rows;
};

/// Reads up to `max_rows` rows, and fewer if they are very large. Throws RunError if the file cannot be
/// read, and UsageError if it is a pipe, which could not be read a second time.
Sample sample_file(const std::filesystem::path& path, std::size_t max_rows);

}  // namespace weir::files
