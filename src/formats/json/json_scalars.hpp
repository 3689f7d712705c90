#pragma once

#include <cstdint>
#include <string>

#include "base/arena.hpp"
#include "json/value.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::formats {

/// How numbers and arrays read as a STRING: as JSON, `["a",1e3]`, or as in ksqlDB, `[a, 1E+3]`.
enum class AsString : std::uint8_t { json, java };

/// Reads JSON other than null as a type that is not nested, with ksqlDB's coercions. Gives NULL if
/// it is not of that type. `scratch` is working memory.
Value read_scalar(json::Value json, const Type& type, AsString style, Arena& arena, std::string& scratch);

/// What JSON a type takes, for a message: "a whole number from -2147483648 to 2147483647".
std::string describe_accepted(const Type& type);

}  // namespace weir::formats
