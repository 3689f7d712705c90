#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace weir::jsonschema::uri {

/// `reference` made absolute as in RFC 3986, without its fragment.
std::string resolve(std::string_view base, std::string_view reference);

/// What follows "#", with percent escapes undone.
std::string fragment(std::string_view reference);

std::string decode(std::string_view text);

std::string from_path(const std::filesystem::path& absolute);
/// Empty unless it is a "file:" URI on this machine.
std::optional<std::filesystem::path> to_path(std::string_view absolute);

/// The way from the folder of `base` to `target`. Empty if their schemes or hosts differ.
std::optional<std::filesystem::path> relative_path(std::string_view base, std::string_view target);

}  // namespace weir::jsonschema::uri
