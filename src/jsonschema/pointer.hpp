#pragma once

#include <string>

#include "json/value.hpp"

namespace weir::jsonschema {

/// The JSON pointer from `root` to a value inside it. A member's name has the pointer of its value.
std::string pointer_to(json::Value root, json::Value target);

/// A pointer as messages show it: printable, and without its middle if it is long.
std::string show_pointer(std::string_view pointer);

}  // namespace weir::jsonschema
