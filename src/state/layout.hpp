#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.hpp"

/// The bytes of what is stored, in changelogs and on disks. Numbers are big-endian.
namespace weir::state {

inline constexpr std::uint8_t value_format_version = 1;

/// The first byte of a shard's key. Timers are on disks only.
enum class KeyKind : char { entry = 1, item = 2, timer = 3 };

/// Names an entry, or with `list` an item.
struct Address {
  std::optional<std::string_view> list;
  std::string_view key;

  /// The order of their stored bytes.
  std::strong_ordering operator<=>(const Address& other) const {
    if (list || other.list) {
      if (!list || !other.list) return list.has_value() <=> other.list.has_value();
      if (list->size() != other.list->size()) return list->size() <=> other.list->size();
      if (const auto order = *list <=> *other.list; std::is_neq(order)) return order;
    }
    return key <=> other.key;
  }
};

struct StoredValue {
  std::int64_t due = 0;
  std::string_view bytes;
};

struct Timer {
  std::int64_t time = 0;
  Address address;
};

/// The kind; for an item, the list's length in 4 bytes and the list; the key.
void append_address(Buffer& out, const Address& address);
/// The format version, the due time in 8 bytes, the value.
void append_value(Buffer& out, const StoredValue& value);
/// The kind, the time in 8 bytes with its sign bit flipped so that times sort as bytes, the address.
void append_timer(Buffer& out, const Timer& timer);

// Each gives nothing for bytes that the above did not write.
std::optional<Address> parse_address(std::string_view bytes);
std::optional<StoredValue> parse_value(std::string_view bytes);
std::optional<Timer> parse_timer(std::string_view bytes);

}  // namespace weir::state
