#pragma once

#include <cstdint>
#include <optional>

#include "types/decimal.hpp"

namespace weir::functions {

enum class Towards : std::uint8_t {
  zero,
  floor,
  ceiling,
  nearest,  ///< A tie goes to the greater number, so -1.5 becomes -1.
};

/// Keeps `places` digits after the point; fewer than none clears digits before it. The scale stays.
/// Empty if the result has too many digits for a Decimal.
std::optional<Decimal> rounded(const Decimal& number, std::int64_t places, Towards direction);

/// The same for the shortest digits that stand for a double, so 2.675 is a tie. Empty unless the number
/// and the result are finite.
std::optional<double> rounded(double number, std::int64_t places, Towards direction);

}  // namespace weir::functions
