#pragma once

#include <filesystem>
#include <memory>

#include "formats/registry/registry.hpp"

namespace weir::formats::registry {

/// Reads all of a folder, in the layout that docs/registry.md gives. Throws UsageError, naming the file.
std::shared_ptr<Registry> open_folder(const std::filesystem::path& folder);

}  // namespace weir::formats::registry
