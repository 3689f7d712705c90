#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runtime/topology.hpp"

namespace weir::files {

/// How a topic's rows are written.
struct RowStyle {
  runtime::RowSyntax syntax = runtime::RowSyntax::json;
  char delimiter = ',';

  bool operator==(const RowStyle&) const = default;

  /// Whether a file of it starts with a header, so that it can hold only one kind of row.
  [[nodiscard]] bool has_header() const {
    return syntax == runtime::RowSyntax::csv || syntax == runtime::RowSyntax::avro;
  }
  /// For a file that the user did not name.
  [[nodiscard]] std::string extension() const;
};

/// What suits the topic's format, or JSON if its rows cannot be written so.
RowStyle usual_style(const runtime::Topic& topic);

/// What a file's name asks for, if anything. Throws UsageError if the topic's rows cannot be written so.
std::optional<RowStyle> named_style(const runtime::Topic& topic, const std::filesystem::path& path);

}  // namespace weir::files
