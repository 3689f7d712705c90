#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"
#include "types/row.hpp"

namespace weir::formats {

/// How a window follows the key's own bytes, as Kafka Streams writes it: big-endian milliseconds of
/// its start, or for a session of its end and then its start.
struct Windowing {
  /// Absent for sessions. A key does not hold it.
  std::optional<std::int64_t> size_millis;

  [[nodiscard]] std::size_t suffix_bytes() const { return size_millis ? 8 : 16; }

  void append(Buffer& key, Window window) const;
  /// Takes the window off the end of `key`. Empty if the key is too short to have one.
  std::optional<Window> take_from(std::string_view& key) const;

  bool operator==(const Windowing&) const = default;
};

}  // namespace weir::formats
