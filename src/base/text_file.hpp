#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace weir {

/// Reads a small file that a person wrote, such as a script or a schema, as UTF-8 without a
/// byte-order mark. UTF-16 and UTF-32 are converted. `what` names the file's role in messages.
/// Throws UsageError if it cannot be read or is larger than `max_bytes`.
std::string read_text_file(const std::filesystem::path& path, std::string_view what, std::size_t max_bytes);

}  // namespace weir
