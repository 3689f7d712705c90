#include "state/cached_shard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/log.hpp"
#include "state/cache.hpp"
#include "state/changes.hpp"
#include "state/timers.hpp"
#include "state/undo.hpp"

namespace weir::state {
namespace {

[[noreturn]] void refuse_record(Bytes value) {
  const unsigned version = value && !value->empty() ? static_cast<unsigned char>(value->front()) : 0U;
  if (version > value_format_version) {
    throw RunError(
        fmt::format("a changelog record has format version {}, and this weir reads up to version {}", version,
                    value_format_version),
        "run the later weir that wrote it, or start afresh with weir reset");
  }
  throw RunError("a changelog holds a record that weir did not write", "start afresh with weir reset");
}

class CachedShard final : public Shard {
 public:
  CachedShard(ShardDisk disk, Budget& budget, std::function<void()> on_close)
      : disk_(std::move(disk)), share_(budget), on_close_(std::move(on_close)) {}
  CachedShard(const CachedShard&) = delete;
  CachedShard& operator=(const CachedShard&) = delete;

  ~CachedShard() override {
    try {
      if (disk_.is_scratch()) disk_.wipe();
    } catch (const RunError& error) {
      log::warn(error.what());
    }
    on_close_();
  }

  Bytes get(std::string_view key) override {
    const Node* node = cache_.find_entry(key);
    if (node == nullptr || !node->second.has_value) return std::nullopt;
    if (node->second.reach == Reach::disk) share_.update(bytes());  // it may have been read just now
    return node->second.value;
  }
  void put(std::string_view key, std::string_view value, std::int64_t due) override {
    Node* node = cache_.find_entry_again(key);
    set(node != nullptr ? *node : cache_.add({.key = key}), value, due);
  }
  void erase(std::string_view key) override { erase_node(cache_.find_entry_again(key)); }

  void scan(std::string_view list, std::string_view from, std::string_view to,
            std::vector<Item>& out) override {
    out.clear();
    const List* loaded = cache_.load_list(list);
    if (loaded == nullptr) return;
    const auto take = [&](const Node& item) {
      if (!item.second.has_value) return;
      prefetch(item.second.value.data());
      out.push_back({.key = item.first, .value = item.second.value});
    };
    loaded->items.for_each(take, from, to);
    share_.update(bytes());
  }
  void put_item(std::string_view list, std::string_view key, std::string_view value,
                std::int64_t due) override {
    put_at({.list = list, .key = key}, value, due);
  }
  void erase_item(std::string_view list, std::string_view key) override {
    erase_at({.list = list, .key = key});
  }
  void prefetch_lists(std::string_view one, std::string_view other) const override {
    cache_.prefetch_lists(one, other);
  }

  std::int64_t next_due() override { return timers_.next_due(); }

  Due take_due() override {
    Node& node = timers_.first();
    const Address address = address_of(node);
    taken_.clear();
    char* end = taken_.room(key_bytes(node) + node.second.value.size());
    const auto keep = [&](std::string_view bytes) {
      end = copy_bytes(bytes, end);
      return std::string_view(end - bytes.size(), end);
    };
    const Due due{.time = node.second.due,
                  .list = address.list.transform(keep),
                  .key = keep(address.key),
                  .value = keep(node.second.value)};
    erase_node(&node);
    return due;
  }

  [[nodiscard]] Usage usage() const override { return usage_; }
  void note_changes_in(Undo* undo) override { undo_ = undo; }
  void attach(Derived* derived) override { derived_ = derived; }

  void log_changes(const ChangeVisitor& visit) override {
    Buffer key;
    Buffer value;
    const auto log = [&](const Node& node) {
      key.clear();
      value.clear();
      append_address(key, address_of(node));
      append_value(value, {.due = node.second.due, .bytes = node.second.value});
      visit(key.view(), node.second.has_value ? Bytes(value.view()) : std::nullopt);
    };
    unlogged_.for_each([&](const Node& node) {
      if (node.second.has_value) log(node);
    });
    unlogged_.for_each([&](Node& node) {
      Cell& cell = node.second;
      if (!cell.has_value) log(node);
      // Whatever comes and goes between two saves never reaches the disk.
      if (!cell.has_value && cell.reach != Reach::disk) {
        cache_.remove(node);
        return;
      }
      cell.is_logged = true;
      cell.reach = std::max(cell.reach, Reach::changelog);
      logged_.add(node);
    });
    unlogged_.clear();
    share_.report(bytes());
  }

  void save(const Checkpoint& checkpoint) override {
    Changes& changes = gather_changes();
    changes.sort();  // RocksDB takes keys several times faster in order
    ShardDisk::Writer writer(disk_);
    changes.for_each([&](const Node& node) {
      if (node.second.has_value) {
        writer.put(address_of(node), {.due = node.second.due, .bytes = node.second.value});
      } else {
        writer.erase(address_of(node));
      }
    });
    timers_.save(changes.nodes(), writer);
    writer.finish(checkpoint, usage_);

    changes.for_each([&](Node& node) {
      Cell& cell = node.second;
      cell.change = Cell::unchanged;
      cell.saved_due = cell.due;
      cell.reach = Reach::disk;
      if (!cell.has_value) cache_.remove(node);
    });
    changes.clear();
    share_.report(bytes());
  }

  [[nodiscard]] std::size_t unlogged_bytes() const override { return unlogged_.record_bytes(); }
  [[nodiscard]] std::size_t unsaved_bytes() const override {
    return unlogged_.record_bytes() + logged_.record_bytes();
  }

  void trim() override {
    cache_.trim();
    timers_.trim();
    if (derived_ != nullptr) derived_->trim();
    unlogged_.trim();
    logged_.trim();
    share_.report(bytes());
  }

  [[nodiscard]] const std::optional<Checkpoint>& checkpoint() const override { return disk_.checkpoint(); }

  void wipe() override {
    disk_.wipe();
    timers_.clear();
    cache_.clear();
    usage_ = {};
    unlogged_.clear();
    logged_.clear();
    share_.report(bytes());
  }

  void restore(std::string_view key, Bytes value) override {
    const std::optional<Address> address = parse_address(key);
    const std::optional<StoredValue> stored = value.and_then(parse_value);
    if (!address) refuse_record(std::nullopt);
    if (value && !stored) refuse_record(value);
    if (stored) {
      put_at(*address, stored->bytes, stored->due);
    } else {
      erase_at(*address);
    }
  }

 private:
  void put_at(const Address& address, std::string_view value, std::int64_t due) {
    Node* node = cache_.find(address);
    set(node != nullptr ? *node : cache_.add(address), value, due);
  }

  void erase_at(const Address& address) { erase_node(cache_.find(address)); }

  void set(Node& node, std::string_view value, std::int64_t due) {
    // Most changes to an aggregate leave its size and its due time, and so all the accounts, as they are.
    Cell& cell = node.second;
    if (cell.is_unlogged() && cell.has_value && cell.value.size() == value.size() && cell.due == due) {
      note_for_undo(node);
      copy_bytes(value, cell.value.data());
      return;
    }
    change(node, value, due);
    share_.update(bytes());
  }

  void erase_node(Node* found) {
    if (found == nullptr || !found->second.has_value) return;
    Node& node = *found;
    change(node, std::nullopt, never);
    if (node.second.reach == Reach::memory) {
      // It came and went between two commits, so nobody else need hear of it.
      unlogged_.remove(node);
      cache_.remove(node);
    }
    share_.update(bytes());
  }

  [[gnu::always_inline]] void note_for_undo(const Node& node) {
    if (undo_ == nullptr) return;
    const Cell& cell = node.second;
    undo_->note(*this, address_of(node).list, node.first, cell.has_value ? Bytes(cell.value) : std::nullopt,
                cell.due);
  }

  [[gnu::always_inline]] void change(Node& node, Bytes value, std::int64_t due) {
    Cell& cell = node.second;
    note_for_undo(node);
    if (!cell.is_unlogged()) {
      if (cell.is_changed()) logged_.remove(node);
      cell.is_logged = false;
      unlogged_.add(node);
    }
    count_change(node, value, due);
    unlogged_.resize(cell.value.size(), value.value_or("").size());
    cache_.set_value(cell, value.value_or(""));
    cell.has_value = value.has_value();
    timers_.set(node, due);
  }

  /// The sums wrap around to subtract.
  void count_change(const Node& node, Bytes value, std::int64_t due) {
    const Cell& cell = node.second;
    const std::uint64_t added = std::uint64_t{value.has_value()} - std::uint64_t{cell.has_value};
    usage_.entries += added;
    usage_.timed += std::uint64_t{due != never} - std::uint64_t{cell.due != never};
    usage_.bytes += value.value_or("").size() - cell.value.size();
    if (added != 0) usage_.bytes += added * key_bytes(node);
  }

  /// Gives all of them in one place.
  Changes& gather_changes() {
    if (logged_.nodes().empty()) return unlogged_;
    unlogged_.for_each([&](Node& node) {
      node.second.is_logged = true;
      logged_.add(node);
    });
    unlogged_.clear();
    return logged_;
  }

  [[nodiscard]] std::size_t bytes() const {
    // To be saved at once, the changes are copied to a batch, and from there to a memtable.
    const std::size_t saving = disk_.is_scratch() ? 0 : 2 * unsaved_bytes();
    return cache_.bytes() + timers_.bytes() + unlogged_.heap_bytes() + logged_.heap_bytes() + saving +
           (derived_ != nullptr ? derived_->bytes() : 0);
  }

  ShardDisk disk_;
  Cache cache_{disk_};
  Timers timers_{disk_, cache_};
  Usage usage_ = disk_.first_usage();
  // Between them, the cells that differ from the disk.
  Changes unlogged_;
  Changes logged_;
  Undo* undo_ = nullptr;
  Derived* derived_ = nullptr;
  Buffer taken_;
  Budget::Share share_;
  std::function<void()> on_close_;
};

}  // namespace

std::unique_ptr<Shard> make_cached_shard(ShardDisk disk, Budget& budget, std::function<void()> on_close) {
  return std::make_unique<CachedShard>(std::move(disk), budget, std::move(on_close));
}

}  // namespace weir::state
