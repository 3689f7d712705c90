#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/record.hpp"
#include "types/value.hpp"

namespace weir {

/// The bounds in a windowed key, in epoch milliseconds.
struct Window {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// What flows between operators. All of it is borrowed for the length of a call.
struct Row {
  /// In the order that the plan gives. A column that no query reads may be left NULL.
  std::span<const Value> columns;
  std::int64_t timestamp = 0;
  /// For a row of a windowed stream that has a key.
  std::optional<Window> window;
  /// The record had a null key, as against a key whose columns are NULL.
  bool null_key = false;
  /// The record had a null value, so only key columns are filled.
  bool null_value = false;
  /// The record that set this row off. Sinks inherit its headers.
  const Record* origin = nullptr;
};

}  // namespace weir
