#pragma once

#include <absl/hash/hash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/prefetch.hpp"
#include "base/short_bytes.hpp"

namespace weir::state {

/// A hash table by bytes, whose nodes never move. It probes linearly and keeps each hash beside its node, so
/// that a miss, an erasure and growth read no other node.
///
/// Abseil's tables change their layout under AddressSanitizer, and then no longer match its packaged library.
template <typename Value>
class NodeTable {
 public:
  using Node = std::pair<const std::string, Value>;

  [[nodiscard]] Node* find(std::string_view key) const {
    if (size_ == 0) return nullptr;
    const std::size_t hash = hash_of(key);
    for (std::size_t at = wrap(hash); slots_[at].node; at = wrap(at + 1)) {
      if (slots_[at].hash == hash && are_same(slots_[at].node->first, key)) return slots_[at].node.get();
    }
    return nullptr;
  }

  /// Waits for the memory of several searches at once. Gives the nodes that they will most likely find.
  template <std::size_t Count>
  [[nodiscard]] std::array<const Node*, Count> prefetch(
      const std::array<std::string_view, Count>& keys) const {
    std::array<const Node*, Count> nodes{};
    if (size_ == 0) return nodes;
    std::array<std::size_t, Count> hashes{};
    for (std::size_t i = 0; i < Count; ++i) {
      hashes[i] = hash_of(keys[i]);
      weir::prefetch(&slots_[wrap(hashes[i])]);
    }
    for (std::size_t i = 0; i < Count; ++i) {
      std::size_t at = wrap(hashes[i]);
      while (slots_[at].node && slots_[at].hash != hashes[i]) at = wrap(at + 1);
      nodes[i] = slots_[at].node.get();
      if (nodes[i] != nullptr) weir::prefetch(nodes[i], sizeof(Node));
    }
    return nodes;
  }

  /// The key is not there yet.
  Node& add(std::string_view key) {
    if (size_ >= slots_.size() / 4 * 3) resize(std::max(least_slots, 2 * slots_.size()));
    Node& node = place({.hash = hash_of(key), .node = std::make_unique<Node>(key, Value())});
    ++size_;
    return node;
  }

  void erase(const Node& node) {
    std::size_t hole = wrap(hash_of(node.first));
    while (slots_[hole].node.get() != &node) hole = wrap(hole + 1);
    slots_[hole].node.reset();
    --size_;
    // Whatever had to step over the hole moves back into it.
    for (std::size_t at = wrap(hole + 1); slots_[at].node; at = wrap(at + 1)) {
      if (wrap(at - slots_[at].hash) < wrap(at - hole)) continue;
      slots_[hole] = std::move(slots_[at]);
      hole = at;
    }
  }

  template <typename Visitor>
  void for_each(const Visitor& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.node) visit(std::as_const(*slot.node));
    }
  }

  /// Also gives back the slots that are then not needed.
  template <typename Predicate>
  void erase_if(const Predicate& is_unwanted) {
    for (Slot& slot : slots_) {
      if (!slot.node || !is_unwanted(*slot.node)) continue;
      slot.node.reset();
      --size_;
    }
    resize(size_ == 0 ? 0 : std::min(slots_.size(), std::max(least_slots, std::bit_ceil(2 * size_))));
  }

  /// Without the nodes.
  [[nodiscard]] std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    std::size_t hash = 0;
    std::unique_ptr<Node> node;
  };

  static constexpr std::size_t least_slots = 8;

  static std::size_t hash_of(std::string_view key) { return absl::Hash<std::string_view>()(key); }
  [[nodiscard]] std::size_t wrap(std::size_t index) const { return index & (slots_.size() - 1); }

  Node& place(Slot slot) {
    std::size_t at = wrap(slot.hash);
    while (slots_[at].node) at = wrap(at + 1);
    slots_[at] = std::move(slot);
    return *slots_[at].node;
  }

  void resize(std::size_t count) {
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(count));
    for (Slot& slot : old) {
      if (slot.node) place(std::move(slot));
    }
  }

  std::vector<Slot> slots_;  // none, or a power of two
  std::size_t size_ = 0;
};

}  // namespace weir::state
