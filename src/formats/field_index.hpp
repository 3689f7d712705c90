#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "types/type.hpp"

namespace weir::formats {

/// Finds the fields that a name in the data stands for, as ksqlDB does: one of exactly that name,
/// and one whose name is the upper-case form of it.
class FieldIndex {
 public:
  enum class Match : std::uint8_t { none, upper_case, exact };

  /// `skipped` is empty, or says for each field whether to leave it out.
  FieldIndex(std::span<const Field> fields, const std::vector<bool>& skipped);

  /// Calls `found(position, match)` for each field that `name` stands for.
  template <class Found>
  void look_up(std::string_view name, Found found) const {
    for (const Entry& entry : buckets_[hash(name) & (buckets_.size() - 1)]) {
      if (const Match match = entry.match(name); match != Match::none) found(entry.position, match);
    }
  }

 private:
  struct Entry {
    std::string name;
    std::size_t position = 0;
    bool exact_only = false;

    [[nodiscard]] Match match(std::string_view other) const {
      if (other.size() != name.size()) return Match::none;
      Match best = Match::exact;
      for (std::size_t i = 0; i < other.size(); ++i) {
        if (other[i] == name[i]) continue;
        if (exact_only || to_upper(other[i]) != name[i]) return Match::none;
        best = Match::upper_case;
      }
      return best;
    }
  };

  /// Blind to letter case. It reads only the ends of a name, which is where names in one record differ.
  static std::size_t hash(std::string_view name) {
    if (name.empty()) return 0;
    const auto at = [name](std::size_t i) -> std::size_t {
      return static_cast<unsigned char>(name[i]) | 0x20U;
    };
    const std::size_t last = name.size() - 1;
    return name.size() + (at(0) * 7) + (at(last) * 31) + (at(last == 0 ? 0 : last - 1) * 331);
  }

  std::vector<std::vector<Entry>> buckets_;  // a power of two, mostly empty
};

}  // namespace weir::formats
