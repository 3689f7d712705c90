#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "redrive/letter.hpp"

namespace weir::redrive {

/// What is said of a letter: a word or two, such as its status, and why, if that needs saying.
struct Remark {
  std::string_view word;
  std::string why;
};

/// Counts letters by their stage, their query, their reason and the remark on them. All that it gives is safe
/// to show on a terminal.
class Census {
 public:
  /// Letters that would make more rows are counted by their remark's word alone.
  static constexpr std::size_t most_rows = 1000;

  void add(const Letter& letter, const Remark& remark);

  /// The largest groups first. `heading` is that of the remarks. Empty if there are no letters.
  [[nodiscard]] std::string table(std::string_view heading) const;
  /// Such as "2 new, 1 refused".
  [[nodiscard]] std::string totals() const;
  [[nodiscard]] std::uint64_t count() const { return count_; }

 private:
  struct Group {
    std::string stage;
    std::string query;
    std::string reason;
    std::string word;
    std::string cause;
    auto operator<=>(const Group&) const = default;
  };
  struct Row {
    std::uint64_t count = 0;
    /// Of the first letter.
    std::string why;
  };

  std::map<Group, Row> rows_;
  std::uint64_t count_ = 0;
};

/// A few lines on one letter, which are safe to show on a terminal.
std::string describe(const Letter& letter, const Remark& remark);

}  // namespace weir::redrive
