#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "weir/types.hpp"

/// What goes into a Session and comes out of it. Each owns its data.
namespace WEIR_NAMESPACE {

using Headers = std::vector<std::pair<std::string, std::optional<std::string>>>;

/// A record as its bytes.
struct Message {
  std::string topic{};
  std::optional<std::string> key{};
  std::optional<std::string> value{};
  /// The default is the session's present time. A result always has one.
  std::optional<Timestamp> timestamp{};
  Headers headers{};
  bool operator==(const Message&) const = default;
};

/// A record in the program's types. Where a key or a value may be null, its type is a std::optional.
template <class K, class V>
struct Record {
  K key{};
  V value{};
  Timestamp timestamp{};
  /// Of a windowed key.
  std::optional<Window> window{};
  Headers headers{};
  bool operator==(const Record&) const = default;
};

struct DeadLetter {
  /// Such as "decode", "validate", "late" or "expression".
  std::string stage{};
  std::string error{};
  /// The stream or query that failed.
  std::string query{};
  /// A JSON pointer to the part of the value that is wrong, where there is one.
  std::string path{};

  // The record that failed.
  std::string topic{};
  /// -1 where time, and no record, has set the failure off.
  std::int64_t offset = -1;
  std::optional<std::string> key{};
  /// Absent if the value was null, or if its bytes are gone, as after a change of key.
  std::optional<std::string> payload{};
  bool operator==(const DeadLetter&) const = default;
};

}  // namespace WEIR_NAMESPACE
