#pragma once

#include <span>
#include <vector>

#include "jsonschema/shape.hpp"
#include "types/type.hpp"

namespace weir::plan {

/// The value columns for data of a schema's shape, less any that `keys` already has.
/// Names are upper case, as if declared without quotes, unless that would make two alike.
/// Whatever has no one SQL type is a STRING that holds its JSON.
std::vector<Field> infer_columns(const jsonschema::Shape& shape, std::span<const Field> keys);

}  // namespace weir::plan
