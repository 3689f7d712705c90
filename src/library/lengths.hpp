#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sql/lengths.hpp"
#include "weir/types.hpp"

namespace weir::library {

/// Milliseconds. Throws UsageError at a length that no script could give.
inline std::int64_t millis_of(v1::Duration length, std::string_view what) {
  if (length.count() >= 0 && length.count() <= sql::max_length_millis) return length.count();
  throw UsageError(fmt::format("{} must be from 0 to {} days", what, with_commas(sql::max_length_days)));
}

}  // namespace weir::library
