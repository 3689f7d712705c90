#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// How far a partition has come in the group's redrive topic is kept in the stamp of its offset. So it commits
// with the output, and goes wherever the partition goes.

namespace weir::commit {

/// What can be read of the redrive topic.
struct RedriveExtent {
  /// Tells the topic from an earlier one of the same name.
  std::uint64_t log = 0;
  std::int64_t start = 0;
  /// No transaction is open before it.
  std::int64_t end = 0;
};

struct RedriveMark {
  std::uint64_t log = 0;
  /// Every entry before this offset has been dealt with.
  std::int64_t next = 0;
  /// Those before this offset were passed over, for nothing told whether the partition had had them.
  std::int64_t passed_over = 0;

  bool operator==(const RedriveMark&) const = default;

  [[nodiscard]] std::int64_t next_in(const RedriveExtent& extent) const {
    return log == extent.log ? next : 0;
  }
  [[nodiscard]] bool is_behind(const RedriveExtent& extent) const { return next_in(extent) < extent.end; }

  /// Its part of a stamp, which is empty until there has been an entry.
  [[nodiscard]] std::string text() const;
  /// Empty if the stamp is not weir's.
  [[nodiscard]] static std::optional<RedriveMark> of_stamp(std::string_view stamp);
};

}  // namespace weir::commit
