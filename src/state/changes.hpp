#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "state/cache.hpp"

namespace weir::state {

inline std::size_t key_bytes(const Node& node) {
  return (node.second.list != nullptr ? node.second.list->first.size() : 0) + node.first.size();
}

/// Some changed cells of a shard. Each knows its place here, so any can leave at once.
class Changes {
 public:
  /// In an order that depends only on the calls that were made.
  [[nodiscard]] std::span<Node* const> nodes() const { return nodes_; }
  /// About the size of their changelog records.
  [[nodiscard]] std::size_t record_bytes() const { return record_bytes_; }
  [[nodiscard]] std::size_t heap_bytes() const { return nodes_.capacity() * sizeof(void*); }

  void add(Node& node) {
    node.second.change = static_cast<std::uint32_t>(nodes_.size());
    nodes_.push_back(&node);
    record_bytes_ += record_bytes_of(node);
  }
  void remove(const Node& node) {
    record_bytes_ -= record_bytes_of(node);
    nodes_.back()->second.change = node.second.change;
    nodes_[node.second.change] = nodes_.back();
    nodes_.pop_back();
  }
  /// The value of one of them has changed its size.
  void resize(std::size_t from, std::size_t to) { record_bytes_ += to - from; }
  /// The cells are not told.
  void clear() {
    nodes_.clear();
    record_bytes_ = 0;
  }
  void trim() {
    if (nodes_.size() <= nodes_.capacity() / 4) nodes_.shrink_to_fit();
  }

  /// By their addresses.
  void sort() {
    std::vector<Ranked> ranked;
    ranked.reserve(nodes_.size());
    for (Node* node : nodes_) ranked.emplace_back(*node);
    std::ranges::sort(ranked, std::less());
    for (std::uint32_t place = 0; place < ranked.size(); ++place) {
      nodes_[place] = ranked[place].node;
      nodes_[place]->second.change = place;
    }
  }

  /// The visitor may destroy the node that it is given, if clear() follows.
  template <typename Visitor>
  void for_each(const Visitor& visit) const {
    constexpr std::size_t ahead = 4;
    for (std::size_t place = 0; place < nodes_.size(); ++place) {
      if (place + (2 * ahead) < nodes_.size()) {
        prefetch_node(*nodes_[place + (2 * ahead)]);
        prefetch_parts(*nodes_[place + ahead]);
      }
      visit(*nodes_[place]);
    }
  }

 private:
  static std::size_t record_bytes_of(const Node& node) {
    constexpr std::size_t framing = 14;
    static_assert(framing <= Shard::change_overhead_bytes);
    return framing + key_bytes(node) + node.second.value.size();
  }

  std::vector<Node*> nodes_;
  std::size_t record_bytes_ = 0;
};

}  // namespace weir::state
