#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "runtime/topology.hpp"

/// What a row file's name says of it. Letter case and a last .gz or .zst do not matter.
namespace weir::files {

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

/// Never `text`: a .txt file may hold anything.
std::optional<runtime::RowSyntax> syntax_of_name(const std::filesystem::path& path);

/// A tab for .tsv, else `usual`.
char delimiter_of_name(const std::filesystem::path& path, char usual);

}  // namespace weir::files
