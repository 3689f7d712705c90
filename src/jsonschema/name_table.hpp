#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace weir::jsonschema {

/// Numbers a set of borrowed names from 1, in the order added. It is looked up once for every member
/// of every record, so a name of up to 16 bytes is hashed and compared as two words, with no call.
class NameTable {
 public:
  static constexpr std::uint32_t absent = 0;

  /// The name's number, new or old.
  std::uint32_t add(std::string_view name);

  [[nodiscard, gnu::always_inline]] std::uint32_t find(std::string_view name) const {
    if (name.size() > sizeof(Ends)) [[unlikely]]
      return find_long(name);
    const Ends ends = ends_of(name);
    for (std::size_t at = home_of(ends);; at = (at + 1) & last_slot_) {
      const Slot& slot = slots_[at];
      if ((slot.ends == ends && slot.size == name.size()) || slot.number == absent) [[likely]]
        return slot.number;
    }
  }

  [[nodiscard]] std::string_view name(std::uint32_t number) const { return names_[number]; }
  /// The highest number in use.
  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(names_.size() - 1); }

 private:
  /// A name's first and last bytes, which overlap in a short one.
  struct Ends {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    bool operator==(const Ends&) const = default;
  };
  struct Slot {
    Ends ends;
    std::uint32_t size = 0;
    std::uint32_t number = absent;
  };

  template <class Word>
  static Word load(const char* bytes) {
    Word word = 0;
    std::memcpy(&word, bytes, sizeof(Word));
    return word;
  }

  [[gnu::always_inline]] static Ends ends_of(std::string_view name) {
    const char* first = name.data();
    const char* end = first + name.size();
    if (name.size() >= 8) return {.head = load<std::uint64_t>(first), .tail = load<std::uint64_t>(end - 8)};
    if (name.size() >= 4) return {.head = load<std::uint32_t>(first), .tail = load<std::uint32_t>(end - 4)};
    if (name.size() >= 2) return {.head = load<std::uint16_t>(first), .tail = load<std::uint16_t>(end - 2)};
    return name.empty() ? Ends{} : Ends{.head = load<std::uint8_t>(first)};
  }

  [[nodiscard]] std::size_t home_of(Ends ends) const {
    return ((ends.head * 0x9E3779B97F4A7C15U) + (ends.tail * 0xC2B2AE3D27D4EB4FU)) >> shift_;
  }
  [[nodiscard]] std::size_t home_of_long(std::string_view name) const {
    return std::hash<std::string_view>()(name) >> shift_;
  }

  [[nodiscard]] std::uint32_t find_long(std::string_view name) const;
  void place(std::uint32_t number);

  std::vector<Slot> slots_ = std::vector<Slot>(2);  // a power of two, at most a quarter full
  std::size_t last_slot_ = 1;
  unsigned shift_ = 63;  // leaves the bits of a hash that pick a slot
  std::vector<std::string_view> names_ = {""};
};

}  // namespace weir::jsonschema
