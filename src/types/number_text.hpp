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
/// A number too small for a double reads as zero; one too large gives no result.
std::optional<double> parse_double(std::string_view text);

/// A number in decimal or scientific notation, taken apart.
struct NumberParts {
  bool negative = false;
  std::string_view whole;     ///< Without leading zeros, so it may be empty.
  std::string_view fraction;  ///< As written.
  std::int64_t exponent = 0;  ///< Saturates far beyond the length of any text.
};

/// Empty unless all of the text is one number, such as `-12.50`, `+.5`, `3.` or `1.25e3`.
std::optional<NumberParts> split_number(std::string_view text);

}  // namespace weir
