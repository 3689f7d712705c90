#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "base/prefetch.hpp"
#include "state/item_table.hpp"
#include "state/layout.hpp"
#include "state/node_table.hpp"
#include "state/shard.hpp"
#include "state/shard_disk.hpp"

namespace weir::state {

/// How much something was used since the last trim.
enum class Use : std::uint8_t { none, once, again };

/// How far any value of a cell has come.
enum class Reach : std::uint8_t { memory, changelog, disk };

struct List;
using ListNode = std::pair<const std::string, List>;

/// An entry or an item in memory.
struct Cell {
  static constexpr std::uint32_t unchanged = std::numeric_limits<std::uint32_t>::max();

  std::string value;
  std::int64_t due = never;
  /// The time of its timer on the disk.
  std::int64_t saved_due = never;
  /// The time of its timer in memory, which is no later than `due`. Only a changed cell has one.
  std::int64_t armed = never;
  ListNode* list = nullptr;
  /// If the disk lacks its latest change: its place among the logged changes, or else among the others.
  std::uint32_t change = unchanged;
  bool is_logged = false;
  /// False for a deletion that is yet to be logged or saved.
  bool has_value = false;
  Reach reach = Reach::memory;
  Use use = Use::once;

  [[nodiscard]] bool is_changed() const { return change != unchanged; }
  [[nodiscard]] bool is_unlogged() const { return is_changed() && !is_logged; }
};

/// A cell with its key. It never moves.
using Node = std::pair<const std::string, Cell>;

struct List {
  ItemTable<Cell> items;
  /// The disk has no item that is not here.
  bool is_loaded = false;
  Use use = Use::once;
};

inline Address address_of(const Node& node) {
  if (node.second.list == nullptr) return {.key = node.first};
  return {.list = node.second.list->first, .key = node.first};
}

// A node that has left the processor's caches is fetched in steps, each some time after the one before.
[[gnu::always_inline]] inline void prefetch_node(const Node& node) { prefetch(&node, sizeof node); }
[[gnu::always_inline]] inline void prefetch_parts(const Node& node) {
  prefetch(node.second.value.data());
  if (node.second.list != nullptr) prefetch(node.second.list, sizeof(ListNode));
}

/// A node that sorts by its address, mostly without being read.
struct Ranked {
  explicit Ranked(Node& of) : prefix(prefix_of(address_of(of))), node(&of) {}

  bool operator<(const Ranked& other) const {
    return prefix != other.prefix ? prefix < other.prefix : address_of(*node) < address_of(*other.node);
  }

  std::uint64_t prefix;
  Node* node;
};

/// The cells of a shard that are in memory. It reads the others from the disk when they are asked for.
class Cache {
 public:
  explicit Cache(ShardDisk& disk);

  /// Null if neither memory nor the disk has it.
  [[nodiscard]] Node* find(const Address& address) {
    return address.list ? find_item(address) : find_entry(address.key);
  }
  [[nodiscard]] Node* find_entry(std::string_view key);
  /// The same, and quicker where it is the last that was found.
  [[nodiscard]] Node* find_entry_again(std::string_view key) {
    return last_found_ != nullptr && are_same(last_found_->first, key) ? last_found_ : find_entry(key);
  }
  /// Whether memory has a change to it. This is not a use.
  [[nodiscard]] bool is_changed(const Address& address) const;
  /// With all its items. Null if it has none.
  [[nodiscard]] const List* load_list(std::string_view key);

  void prefetch_lists(std::string_view one, std::string_view other) const;

  /// A cell with no value, where find() gave null.
  Node& add(const Address& address);
  void set_value(Cell& cell, std::string_view value);
  /// Forgets a cell that the disk does not have.
  void remove(Node& node);

  /// Evicts about half of what is unchanged.
  void trim();
  /// The disk has been wiped.
  void clear();
  [[nodiscard]] std::size_t bytes() const { return node_bytes_ + entries_.bytes() + lists_.bytes(); }

 private:
  Node* find_item(const Address& address);
  Node* read(const Address& address);
  ListNode* find_list(std::string_view key);
  void fill(Cell& cell, const StoredValue& stored);
  ListNode& list_for(std::string_view key);
  Node& add_item(ListNode& list, std::string_view key);
  void evict_items(List& list);

  ShardDisk& disk_;
  NodeTable<Cell> entries_;
  NodeTable<List> lists_;
  std::size_t node_bytes_ = 0;
  // While these hold, a miss needs no reading.
  bool has_all_entries_;
  bool has_all_lists_;

  // A write tends to follow a read of the same key.
  Node* last_found_ = nullptr;
  ListNode* last_list_ = nullptr;
  std::string absent_entry_;
  std::string absent_list_;
  bool knows_absent_entry_ = false;
  bool knows_absent_list_ = false;
};

}  // namespace weir::state
