#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
    if ((initials_ & initial_bit(name)) == 0) return;
    const Ends ends(name);
    for (const Entry* entry = buckets_[bucket_of(ends)]; entry != nullptr; entry = entry->next) {
      if (const Match match = entry->match(name, ends); match != Match::none) found(entry->position, match);
    }
  }

 private:
  /// The first and last eight bytes of a name, and so all of most names, to be compared at once.
  struct Ends {
    static constexpr std::size_t whole_up_to = 16;

    explicit Ends(std::string_view name) {
      if (name.size() >= 8) {
        first = load<std::uint64_t>(name.begin());
        last = load<std::uint64_t>(name.end() - 8);
      } else if (name.size() >= 4) {
        first = load<std::uint32_t>(name.begin());
        last = load<std::uint32_t>(name.end() - 4);
      } else if (name.size() >= 2) {
        first = load<std::uint16_t>(name.begin());
        last = load<std::uint16_t>(name.end() - 2);
      } else if (name.size() == 1) {
        first = load<std::uint8_t>(name.begin());
      }
    }

    template <class Word>
    static Word load(const char* bytes) {
      Word word = 0;
      std::memcpy(&word, bytes, sizeof word);
      return word;
    }

    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  struct Entry {
    std::string name;
    Ends ends;
    /// The bits in which a match may differ: the case bit of each letter, unless it must be exact.
    Ends leeway;
    bool exact_only = false;
    std::size_t position = 0;
    const Entry* next = nullptr;

    [[nodiscard]] Match match(std::string_view other, Ends others) const {
      const std::uint64_t first = others.first ^ ends.first;
      const std::uint64_t last = others.last ^ ends.last;
      if (other.size() != name.size() || ((first & ~leeway.first) | (last & ~leeway.last)) != 0)
        return Match::none;
      if (other.size() > Ends::whole_up_to) return match_in_full(other);
      return (first | last) == 0 ? Match::exact : Match::upper_case;
    }
    [[nodiscard]] Match match_in_full(std::string_view other) const;
  };

  // Both are blind to letter case.
  static std::uint32_t initial_bit(std::string_view name) {
    return 1U << (name.empty() ? 0U : static_cast<unsigned char>(name.front()) & 31U);
  }
  [[nodiscard]] std::size_t bucket_of(Ends ends) const {
    constexpr std::uint64_t case_bits = 0x2020'2020'2020'2020;
    constexpr std::uint64_t mixer = 0x9E37'79B9'7F4A'7C15;
    return (((ends.first | case_bits) + (3 * (ends.last | case_bits))) * mixer) >> shift_;
  }

  std::vector<std::unique_ptr<Entry>> entries_;
  std::vector<const Entry*> buckets_;  // a power of two, mostly empty
  int shift_;
  std::uint32_t initials_ = 0;  // most names that no field has are told by their first letter
};

}  // namespace weir::formats
