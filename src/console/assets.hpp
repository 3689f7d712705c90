#pragma once

#include <optional>
#include <string_view>

#include "console/http.hpp"

namespace weir::console {

/// A file of src/console/page, by its name.
std::optional<Response> find_asset(std::string_view name);

}  // namespace weir::console
