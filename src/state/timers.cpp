#include "state/timers.hpp"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <vector>

#include "state/budget.hpp"

namespace weir::state {
namespace {

constexpr std::size_t read_ahead_count = 256;

std::size_t bytes_of(const std::string& timer) {
  constexpr std::size_t tree_links = 4 * sizeof(void*);
  return allocated_bytes(sizeof(std::string) + tree_links) + heap_bytes(timer);
}

}  // namespace

Timers::Timers(ShardDisk& disk, Cache& cache) : disk_(disk), cache_(cache) {
  if (disk.checkpoint()) floor_ = std::string(1, static_cast<char>(KeyKind::timer));
}

void Timers::move(Node& node, std::int64_t due) {
  Cell& cell = node.second;
  if (next_due_ && due <= *next_due_) {
    next_due_ = due;
  } else if (next_due_ == cell.due) {
    next_due_.reset();
  }
  cell.due = due;
  if (due < cell.armed || due == never) arm(node, due);
}

void Timers::arm(Node& node, std::int64_t time) {
  Cell& cell = node.second;
  if (cell.armed != never) {
    // The first is the one that expires, and needs no search.
    const auto front = unsaved_.begin();
    unsaved_.erase(front->cell.node == &node ? front
                                             : unsaved_.find({.time = cell.armed, .cell = Ranked(node)}));
  }
  cell.armed = time;
  if (time != never) unsaved_.insert(unsaved_.end(), {.time = time, .cell = Ranked(node)});
}

Node& Timers::first() {
  const std::int64_t unsaved = first_unsaved_time();
  const Timer saved = first_saved();
  if (unsaved == never && saved.time == never) throw std::logic_error("nothing is due");
  if (unsaved < saved.time ||
      (unsaved == saved.time && address_of(*unsaved_.begin()->cell.node) < saved.address))
    return *unsaved_.begin()->cell.node;
  Node* node = cache_.find(saved.address);
  if (node == nullptr || node->second.due != saved.time)
    disk_.fail("a timer has no value that is due at its time");
  return *node;
}

std::int64_t Timers::first_unsaved_time() {
  while (!unsaved_.empty()) {
    Node& node = *unsaved_.begin()->cell.node;
    if (node.second.armed == node.second.due) {
      fetch_what_follows();
      return node.second.due;
    }
    arm(node, node.second.due);
  }
  return never;
}

/// What expires has long been out of the processor's caches.
[[gnu::always_inline]] inline void Timers::fetch_what_follows() const {
  auto timer = unsaved_.begin();
  if (const ListNode* list = timer->cell.node->second.list) list->second.items.prefetch();
  if (++timer == unsaved_.end()) return;
  prefetch_parts(*timer->cell.node);
  if (++timer != unsaved_.end()) prefetch_node(*timer->cell.node);
}

Timer Timers::first_saved() {
  while (true) {
    if (ahead_.empty() && floor_) read_ahead();
    if (ahead_.empty()) return {.time = never};
    const Timer timer = *parse_timer(*ahead_.begin());
    if (!cache_.is_changed(timer.address)) return timer;
    drop_ahead(ahead_.begin());
  }
}

void Timers::read_ahead() {
  std::optional<std::string> next;
  disk_.read_timers(*floor_, [&](std::string_view timer) {
    if (ahead_.size() < read_ahead_count) {
      add_ahead(timer);
    } else {
      next = timer;
    }
    return !next;
  });
  floor_ = std::move(next);
}

void Timers::save(std::span<Node* const> changes, ShardDisk::Writer& writer) {
  struct Outdated {
    std::int64_t time;
    const Node* node;
  };
  std::vector<Outdated> outdated;
  for (Node* node : changes) {
    const Cell& cell = node->second;
    if (cell.saved_due != never && cell.saved_due != cell.due)
      outdated.push_back({.time = cell.saved_due, .node = node});
  }
  // The changes are in the order of their keys.
  std::ranges::stable_sort(outdated, {}, &Outdated::time);
  for (const Outdated& old : outdated) {
    const std::string_view timer = encode(old.time, *old.node);
    writer.erase_timer(timer);
    if (const auto found = ahead_.find(timer); found != ahead_.end()) drop_ahead(found);
  }

  for (const Armed& armed : unsaved_) {
    Cell& cell = armed.cell.node->second;
    const std::string_view timer = encode(cell.due, *armed.cell.node);
    if (cell.due != cell.saved_due) writer.put_timer(timer);
    cell.armed = never;
    if (floor_ && timer >= *floor_) continue;
    add_ahead(timer);
    keep_ahead(2 * read_ahead_count);
  }
  unsaved_.clear();
}

void Timers::clear() {
  unsaved_.clear();
  keep_ahead(0);
  floor_.reset();
  next_due_.reset();
}

void Timers::add_ahead(std::string_view timer) {
  const auto [added, is_new] = ahead_.emplace(timer);
  if (is_new) ahead_bytes_ += bytes_of(*added);
}

void Timers::drop_ahead(Ahead::const_iterator timer) {
  ahead_bytes_ -= bytes_of(*timer);
  ahead_.erase(timer);
}

void Timers::keep_ahead(std::size_t count) {
  while (ahead_.size() > count) {
    const auto last = std::prev(ahead_.end());
    floor_ = *last;
    drop_ahead(last);
  }
}

std::string_view Timers::encode(std::int64_t time, const Node& node) {
  encoded_.clear();
  append_timer(encoded_, {.time = time, .address = address_of(node)});
  return encoded_.view();
}

}  // namespace weir::state
