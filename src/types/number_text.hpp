#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir {

/// The shortest digits that read back as the same double, laid out as Java does and so as ksqlDB
/// writes them: `1.0`, `0.001`, `1.0E7`, `1.0E-4`, `NaN`, `-Infinity`.
void append_double(std::string& out, double value);

/// Digits with an optional sign, and nothing else.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Decimal or scientific notation, `NaN` or `Infinity`, with an optional sign and white space around it.
std::optional<double> parse_double(std::string_view text);

}  // namespace weir
