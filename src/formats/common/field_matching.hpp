#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "types/type.hpp"

namespace weir::formats {

/// For each of `fields`, the position among a schema's `names` of the one that it stands for: its
/// written name exactly, else the first name whose upper-case form is its name.
std::vector<std::optional<std::size_t>> match_fields(std::span<const Field> fields,
                                                     std::span<const std::string> names);

}  // namespace weir::formats
