#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "weir/detail/api.hpp"

namespace WEIR_NAMESPACE {

using Duration = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Duration>;
using Date = std::chrono::sys_days;

/// Any bytes. A std::string is always UTF-8.
struct Bytes {
  std::string data;
  bool operator==(const Bytes&) const = default;
};

/// An exact number: 12.50 is `Decimal<9, 2>{1250}`.
template <int Precision, int Scale>
struct Decimal {
  static_assert(0 <= Scale && Scale <= Precision && 1 <= Precision && Precision <= 18,
                "weir: a Decimal has 1 to 18 digits, and no more than those after the point");
  std::int64_t units = 0;
  auto operator<=>(const Decimal&) const = default;
};

/// The key of a stream whose keys are not read. A sink gets each key's bytes as they came.
struct NoKey {
  bool operator==(const NoKey&) const = default;
};

struct Header {
  std::string_view name;
  std::optional<std::string_view> value;
};

struct Window {
  Timestamp start;
  Timestamp end;
  bool operator==(const Window&) const = default;
};

/// Where an event came from. Its text lasts only for the call that is given it.
struct Metadata {
  std::string_view topic;
  std::int32_t partition = 0;
  /// -1 where time, and no record, has set the event off.
  std::int64_t offset = 0;
  /// The event's time.
  Timestamp timestamp;
  std::span<const Header> headers;
  /// After a windowed aggregation, until the key changes.
  std::optional<Window> window;
};

}  // namespace WEIR_NAMESPACE
