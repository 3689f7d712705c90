#pragma once

#include <string>

#include "base/arena.hpp"
#include "cases/datum.hpp"
#include "types/type.hpp"
#include "types/value.hpp"

/// Between the JSON of a case and SQL values.
namespace weir::cases {

/// Names match in any letter case, and members that the type lacks are left out. The result lies in
/// the arena. Throws UsageError, naming the place from `path` on, if it does not fit.
Value to_value(const Datum& datum, const Type& type, const std::string& path, Arena& arena);

Datum to_datum(Value value, const Type& type);

/// JSON does not tell a DOUBLE from a DECIMAL. This marks the numbers in parsed JSON that the type
/// says are doubles.
void mark_doubles(Datum& datum, const Type& type);

}  // namespace weir::cases
