// The row that both filter baselines write.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>

#include "lines.hpp"

namespace baseline {

/// `region` is JSON already.
inline void write_reading(Output& results, std::int64_t id, std::int64_t value, std::string_view region) {
  using Digits = std::array<char, 20>;
  const auto to_text = [](std::int64_t number, Digits& digits) {
    return std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  };
  Digits id_digits;
  Digits value_digits;
  results.write_line(R"({"id":)", to_text(id, id_digits), R"(,"reading":)", to_text(value, value_digits),
                     R"(,"region":)", region, "}");
}

}  // namespace baseline
