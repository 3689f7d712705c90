#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jsonschema/shape.hpp"
#include "types/type.hpp"

namespace weir::plan {

/// The value columns for data of a schema's shape, less any that `keys` already has.
/// Names are upper case, as if declared without quotes, unless that would make two alike.
/// Whatever has no one SQL type is a STRING that holds its JSON.
std::vector<Field> infer_columns(const jsonschema::Shape& shape, std::span<const Field> keys);

enum class LetterCase : std::uint8_t { upper, kept };

/// A type whose fields are spelled as in a schema, with the names that SQL knows them by.
Type with_sql_names(const Type& type, LetterCase letter_case);

/// The fields of such a STRUCT as value columns, less any that `keys` already has.
std::vector<Field> infer_columns(const Type& record, std::span<const Field> keys);

}  // namespace weir::plan
