#include "state/cache.hpp"

#include <algorithm>
#include <array>

#include "state/budget.hpp"

namespace weir::state {
namespace {

std::size_t bytes_of(const Node& node) {
  return allocated_bytes(sizeof(Node)) + (node.second.list != nullptr ? ItemTable<Cell>::bytes_per_node : 0) +
         heap_bytes(node.first) + heap_bytes(node.second.value);
}

/// Without its items.
std::size_t bytes_of(const ListNode& list) {
  constexpr std::size_t root_bytes = 32;
  return allocated_bytes(sizeof(ListNode)) + root_bytes + heap_bytes(list.first);
}

std::size_t evictable_bytes(const Node& node) { return node.second.is_changed() ? 0 : bytes_of(node); }

std::size_t evictable_bytes(const ListNode& list) {
  std::size_t bytes = 0;
  list.second.items.for_each([&](const Node& item) { bytes += evictable_bytes(item); });
  return bytes == 0 ? 0 : bytes + bytes_of(list);
}

/// Picks half of the bytes that it has counted, least used first. Among equals it picks evenly: to empty one
/// end of a hash table would leave the other to overflow.
class Eviction {
 public:
  void count(Use use, std::size_t bytes) {
    totals_.at(std::to_underlying(use)) += static_cast<double>(bytes);
  }

  void plan() {
    double wanted = (totals_[0] + totals_[1] + totals_[2]) / 2;
    for (std::size_t use = 0; use < totals_.size(); ++use) {
      const double taken = std::min(wanted, totals_.at(use));
      shares_.at(use) = taken > 0 ? taken / totals_.at(use) : 0;
      wanted -= taken;
    }
  }

  bool picks(Use use, std::size_t bytes) {
    double& owed = owed_.at(std::to_underlying(use));
    owed += shares_.at(std::to_underlying(use)) * static_cast<double>(bytes);
    if (bytes == 0 || owed <= 0) return false;
    owed -= static_cast<double>(bytes);
    return true;
  }

 private:
  // Each by Use.
  std::array<double, 3> totals_{};
  std::array<double, 3> shares_{};
  std::array<double, 3> owed_{};
};

}  // namespace

Cache::Cache(ShardDisk& disk)
    : disk_(disk), has_all_entries_(!disk.checkpoint()), has_all_lists_(!disk.checkpoint()) {}

Node* Cache::find_entry(std::string_view key) {
  if (Node* found = entries_.find(key)) {
    found->second.use = Use::again;
    last_found_ = found;
    return found;
  }
  if (has_all_entries_ || (knows_absent_entry_ && absent_entry_ == key)) return nullptr;
  Node* node = read({.key = key});
  if (node == nullptr) {
    absent_entry_ = key;
    knows_absent_entry_ = true;
  }
  return node;
}

ListNode* Cache::find_list(std::string_view key) {
  if (last_list_ == nullptr || !are_same(last_list_->first, key)) last_list_ = lists_.find(key);
  return last_list_;
}

Node* Cache::find_item(const Address& address) {
  ListNode* list = find_list(*address.list);
  if (list == nullptr) {
    return has_all_lists_ || (knows_absent_list_ && absent_list_ == *address.list) ? nullptr : read(address);
  }
  if (Node* found = list->second.items.find(address.key)) return found;
  return list->second.is_loaded ? nullptr : read(address);
}

bool Cache::is_changed(const Address& address) const {
  if (!address.list) {
    const Node* entry = entries_.find(address.key);
    return entry != nullptr && entry->second.is_changed();
  }
  ListNode* list = lists_.find(*address.list);
  if (list == nullptr) return false;
  const Node* item = list->second.items.find(address.key);
  return item != nullptr && item->second.is_changed();
}

const List* Cache::load_list(std::string_view key) {
  ListNode* list = find_list(key);
  if (list != nullptr) {
    list->second.use = Use::again;
    if (list->second.is_loaded) return &list->second;
  } else if (has_all_lists_ || (knows_absent_list_ && absent_list_ == key)) {
    return nullptr;
  }

  disk_.read_list(key, [&](std::string_view item, const StoredValue& stored) {
    if (list == nullptr) list = &list_for(key);
    if (list->second.items.find(item) == nullptr) fill(add_item(*list, item).second, stored);
  });
  if (list == nullptr) {
    absent_list_ = key;
    knows_absent_list_ = true;
    return nullptr;
  }
  list->second.is_loaded = true;
  return &list->second;
}

void Cache::prefetch_lists(std::string_view one, std::string_view other) const {
  for (const ListNode* list : lists_.prefetch(std::array{one, other})) {
    if (list != nullptr) list->second.items.prefetch();
  }
}

Node* Cache::read(const Address& address) {
  const std::optional<StoredValue> stored = disk_.read(address);
  if (!stored) return nullptr;
  Node& node = add(address);
  fill(node.second, *stored);
  return &node;
}

void Cache::fill(Cell& cell, const StoredValue& stored) {
  set_value(cell, stored.bytes);
  cell.due = stored.due;
  cell.saved_due = stored.due;
  cell.has_value = true;
  cell.reach = Reach::disk;
}

Node& Cache::add(const Address& address) {
  if (address.list) return add_item(list_for(*address.list), address.key);
  knows_absent_entry_ = false;
  last_found_ = &entries_.add(address.key);
  node_bytes_ += bytes_of(*last_found_);
  return *last_found_;
}

ListNode& Cache::list_for(std::string_view key) {
  if (ListNode* found = find_list(key)) return *found;
  ListNode& list = lists_.add(key);
  const bool was_absent = knows_absent_list_ && absent_list_ == key;
  if (was_absent) knows_absent_list_ = false;
  list.second.is_loaded = has_all_lists_ || was_absent;
  node_bytes_ += bytes_of(list);
  return list;
}

Node& Cache::add_item(ListNode& list, std::string_view key) {
  Node& node = list.second.items.add(key, Cell{.list = &list});
  node_bytes_ += bytes_of(node);
  list.second.use = std::max(list.second.use, Use::once);
  return node;
}

void Cache::set_value(Cell& cell, std::string_view value) {
  constexpr std::size_t slack = 64;
  node_bytes_ -= heap_bytes(cell.value);
  cell.value = value;
  if (cell.value.capacity() > (4 * value.size()) + slack) cell.value.shrink_to_fit();
  node_bytes_ += heap_bytes(cell.value);
}

void Cache::remove(Node& node) {
  node_bytes_ -= bytes_of(node);
  ListNode* list = node.second.list;
  if (list == nullptr) {
    last_found_ = nullptr;
    entries_.erase(node);
    return;
  }
  auto& items = list->second.items;
  items.erase(node);
  if (!items.empty()) return;
  if (list->second.is_loaded && !has_all_lists_) {
    absent_list_ = list->first;
    knows_absent_list_ = true;
  }
  node_bytes_ -= bytes_of(*list);
  last_list_ = nullptr;
  lists_.erase(*list);
}

void Cache::trim() {
  Eviction eviction;
  const auto count = [&](const auto& node) { eviction.count(node.second.use, evictable_bytes(node)); };
  entries_.for_each(count);
  lists_.for_each(count);
  eviction.plan();

  last_found_ = nullptr;
  last_list_ = nullptr;
  entries_.erase_if([&](Node& entry) {
    if (!eviction.picks(std::exchange(entry.second.use, Use::none), evictable_bytes(entry))) return false;
    has_all_entries_ = false;
    node_bytes_ -= bytes_of(entry);
    return true;
  });
  lists_.erase_if([&](ListNode& list) {
    if (eviction.picks(std::exchange(list.second.use, Use::none), evictable_bytes(list)))
      evict_items(list.second);
    if (!list.second.items.empty()) return false;
    node_bytes_ -= bytes_of(list);
    return true;
  });
}

void Cache::evict_items(List& list) {
  has_all_lists_ = false;
  list.is_loaded = false;
  list.items.erase_if([&](const Node& item) {
    node_bytes_ -= evictable_bytes(item);
    return !item.second.is_changed();
  });
}

void Cache::clear() {
  entries_ = {};
  lists_ = {};
  node_bytes_ = 0;
  has_all_entries_ = true;
  has_all_lists_ = true;
  last_found_ = nullptr;
  last_list_ = nullptr;
}

}  // namespace weir::state
