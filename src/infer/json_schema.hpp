#pragma once

#include <string>

#include "infer/shape.hpp"

namespace weir::infer {

/// An indented JSON Schema that all the values of a shape fit. Ends with a newline.
std::string json_schema_of(const Shape& shape);

}  // namespace weir::infer
