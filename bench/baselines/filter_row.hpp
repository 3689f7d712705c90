// The row that both filter baselines write.
#pragma once

#include "row.hpp"

namespace baseline {

/// `region` is JSON already.
inline void write_reading(Output& results, std::int64_t id, std::int64_t value, std::string_view region) {
  results.write_line(R"({"id":)", Digits()(id), R"(,"reading":)", Digits()(value), R"(,"region":)", region,
                     "}");
}

}  // namespace baseline
