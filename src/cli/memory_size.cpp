#include "cli/memory_size.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "state/storage.hpp"

namespace weir::cli {
namespace {

/// 1,024 TiB, far below where sums of sizes could overflow.
constexpr std::size_t most_memory_bytes = std::size_t{1} << 50U;

/// The power of 1,024 that a unit stands for.
std::optional<int> power_of(const std::string& unit) {
  if (unit.empty() || unit == "B") return 0;
  const std::size_t position = std::string_view("KMGT").find(unit.front());
  const std::string_view rest = std::string_view(unit).substr(1);
  if (position == std::string_view::npos || !(rest.empty() || rest == "B" || rest == "I" || rest == "IB"))
    return std::nullopt;
  return static_cast<int>(position) + 1;
}

}  // namespace

std::size_t parse_memory_size(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  double number = 0;
  const char* const end = std::to_address(digits.end());
  const auto read = std::from_chars(std::to_address(digits.begin()), end, number);
  const std::optional<int> power = power_of(to_upper(trim(text.substr(digits.size()))));
  if (read.ec != std::errc() || read.ptr != end || !power) {
    throw UsageError("--memory takes a size, not " + quote(text),
                     "write a number and a unit, such as 256MB or 2GB");
  }
  const double bytes = std::ldexp(number, 10 * *power);
  if (bytes < static_cast<double>(state::least_memory_bytes)) {
    throw UsageError(fmt::format("--memory {} is less than the least that state needs, which is {}",
                                 printable(text), describe_bytes(state::least_memory_bytes)),
                     *power == 0 ? "a number without a unit counts bytes; write a size such as 256MB" : "");
  }
  if (bytes > static_cast<double>(most_memory_bytes))
    throw UsageError(fmt::format("--memory {} is more than the limit of 1,024 TiB", printable(text)));
  return static_cast<std::size_t>(bytes);
}

}  // namespace weir::cli
