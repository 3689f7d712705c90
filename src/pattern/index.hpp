#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace weir::pattern {

inline std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29U);
}

/// Finds equal things among those that lie elsewhere, by their numbers. It is emptied many times for each
/// row, which costs nothing.
class Index {
 public:
  void clear() {
    ++round_;
    size_ = 0;
  }

  /// Gives the number of an equal one, or else adds this one.
  template <class IsEqual>
  std::optional<std::uint32_t> find_or_add(std::uint64_t full_hash, std::size_t number, IsEqual is_equal) {
    if (2 * size_ >= slots_.size()) grow();
    const auto hash = static_cast<std::uint32_t>(full_hash);
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = hash & mask;
    for (; slots_[at].round == round_; at = (at + 1) & mask) {
      if (slots_[at].hash == hash && is_equal(slots_[at].number)) return slots_[at].number;
    }
    slots_[at] = {.round = round_, .hash = hash, .number = static_cast<std::uint32_t>(number)};
    ++size_;
    return std::nullopt;
  }

 private:
  struct Slot {
    std::uint64_t round = 0;
    std::uint32_t hash = 0;
    std::uint32_t number = 0;
  };

  [[gnu::noinline]] void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    const std::size_t mask = slots_.size() - 1;
    for (const Slot& slot : old) {
      if (slot.round != round_) continue;
      std::size_t at = slot.hash & mask;
      while (slots_[at].round == round_) at = (at + 1) & mask;
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(32);
  std::uint64_t round_ = 1;
  std::size_t size_ = 0;
};

}  // namespace weir::pattern
