#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace weir::files {

/// The schema of an Avro container, without the fields that weir adds for deletions and windows.
/// Empty for any other file, and for a pipe, which is left untouched. Throws RunError.
std::optional<std::string> avro_value_schema(const std::filesystem::path& path);

}  // namespace weir::files
