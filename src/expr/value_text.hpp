#pragma once

#include <string>

#include "types/type.hpp"
#include "types/value.hpp"

namespace weir::expr {

/// As CAST(value AS STRING) writes it: `1.50`, `[1, null]`, `{a=1}`, `Struct{ID=1}`. BYTES are Base64.
/// It stops soon after `out` passes limits::record_bytes, which the caller must then treat as a failure.
void append_text(std::string& out, Value value, const Type& type);

/// For messages: printable and short, and in quotes if it is text.
std::string describe(Value value, const Type& type);

}  // namespace weir::expr
