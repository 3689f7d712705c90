#pragma once

#include <absl/container/btree_set.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "base/prefetch.hpp"
#include "state/key_prefix.hpp"

namespace weir::state {

/// A table in the order of its keys' bytes, whose nodes never move. It keeps the start of each key beside its
/// node, so that a search seldom reads any node but the one that it finds.
template <typename Value>
class ItemTable {
 public:
  using Node = std::pair<const std::string, Value>;

  /// What a node takes beyond itself. A B-tree is about two thirds full.
  static constexpr std::size_t bytes_per_node = (sizeof(std::uint64_t) + sizeof(void*)) * 3 / 2;

  [[nodiscard]] bool empty() const { return slots_.empty(); }

  /// Fetches the slots of a short table.
  [[gnu::always_inline]] void prefetch() const { weir::prefetch(first_slot_, 12 * sizeof(Slot)); }

  [[nodiscard]] Node* find(std::string_view key) const {
    const Probe probe(key);
    // Items tend to come in order.
    if (empty() || slots_.rbegin()->prefix < probe.prefix) return nullptr;
    const auto found = slots_.find(probe);
    return found == slots_.end() ? nullptr : found->node.get();
  }

  /// The key is not there yet.
  Node& add(std::string_view key, Value value) {
    Slot slot{.prefix = prefix_of(key), .node = std::make_unique<Node>(key, std::move(value))};
    Node& node = *slots_.insert(slots_.end(), std::move(slot))->node;
    first_slot_ = &*slots_.begin();
    return node;
  }

  void erase(const Node& node) {
    const auto front = slots_.begin();
    slots_.erase(front->node.get() == &node ? front : slots_.find(Probe(node.first)));
  }

  /// Visits the nodes whose keys are at least `from` and less than `to`. An empty `to` is no bound.
  template <typename Visitor>
  void for_each(const Visitor& visit, std::string_view from = {}, std::string_view to = {}) const {
    const Probe end(to);
    for (auto at = slots_.lower_bound(Probe(from)); at != slots_.end() && (to.empty() || Order()(*at, end));
         ++at)
      visit(std::as_const(*at->node));
  }

  template <typename Predicate>
  void erase_if(const Predicate& is_unwanted) {
    absl::erase_if(slots_, [&](const Slot& slot) { return is_unwanted(std::as_const(*slot.node)); });
  }

 private:
  struct Slot {
    std::uint64_t prefix = 0;
    std::unique_ptr<Node> node;

    [[nodiscard]] std::string_view key() const { return node->first; }
  };
  struct Probe {
    explicit Probe(std::string_view key) : prefix(prefix_of(key)), bytes(key) {}
    [[nodiscard]] std::string_view key() const { return bytes; }

    std::uint64_t prefix;
    std::string_view bytes;
  };
  struct Order {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name
    bool operator()(const auto& a, const auto& b) const {
      return a.prefix != b.prefix ? a.prefix < b.prefix : a.key() < b.key();
    }
  };

  absl::btree_set<Slot, Order> slots_;
  /// Where it was at the last add(). To ask the tree would be to wait for the very memory that is wanted.
  const void* first_slot_ = nullptr;
};

}  // namespace weir::state
