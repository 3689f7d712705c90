#include "transport/commit/inlet.hpp"

#include <algorithm>
#include <limits>

namespace weir::commit {
namespace {

using runtime::Task;

constexpr std::int64_t need_not_wait = std::numeric_limits<std::int64_t>::min();

/// Of an input with an empty queue: whether a record that goes before one of this time may still come.
bool holds_back(const Inlet& inlet, const Task& task, std::int64_t time) {
  if (inlet.has_ended()) return false;
  if (!inlet.is_caught_up() || inlet.is_awaited) return true;
  if (inlet.is_fed_back) return false;
  const std::int64_t frontier = task.frontier(inlet.topic);
  return frontier != Task::end_of_time && time >= frontier;
}

/// Notes which inputs have loaded, and gives whether any has not.
bool any_is_loading(std::span<Inlet> inlets, const Task& task) {
  bool any = false;
  for (Inlet& inlet : inlets) {
    if (inlet.is_loading && inlet.queue.empty())
      inlet.is_loading = holds_back(inlet, task, Task::end_of_time);
    any = any || inlet.is_loading;
  }
  return any;
}

}  // namespace

void Inlet::start_at(Cursor& start) {
  cursor = &start;
  queue = {};
  front_time.reset();
  tail = start.position();
  at_end = false;
  at_limit = false;
  is_held = false;
}

void Inlet::skip_to(std::int64_t offset) {
  if (offset != tail.offset) tail = {.offset = offset};
  if (queue.empty()) cursor->skip_to(offset);
}

void Inlet::pop() {
  cursor->pass_record(queue.front().record.offset, queue.front().leader_epoch);
  queue.pop();
  front_time.reset();
  if (queue.empty()) cursor->skip_to(tail.offset);
}

bool Inlet::has_ended() const {
  // A start beyond the limit may be out of range, until the log shows that it is not.
  return queue.empty() && (at_limit || tail.offset == limit || (at_end && tail.offset > limit));
}

runtime::Reading Inlet::reading() const {
  if (has_ended()) return runtime::Reading::ended;
  return is_caught_up() ? runtime::Reading::caught_up : runtime::Reading::behind;
}

Inlet* next_in_merge(std::span<Inlet> inlets, Task& task) {
  if (inlets.size() == 1) return inlets.front().queue.empty() ? nullptr : inlets.data();
  const bool loading = any_is_loading(inlets, task);
  const auto takes_part = [&](const Inlet& inlet) { return !loading || inlet.is_loading; };

  Inlet* first = nullptr;
  std::int64_t earliest = 0;
  for (Inlet& inlet : inlets) {
    if (inlet.queue.empty() || !takes_part(inlet)) continue;
    if (!inlet.front_time) inlet.front_time = task.time_of(inlet.topic, inlet.queue.front().record);
    const std::int64_t time = *inlet.front_time;
    if (first == nullptr || time < earliest || (time == earliest && inlet.is_table && !first->is_table)) {
      first = &inlet;
      earliest = time;
    }
  }
  if (first == nullptr || earliest == need_not_wait) return first;
  const bool must_wait = std::ranges::any_of(inlets, [&](const Inlet& inlet) {
    return inlet.queue.empty() && takes_part(inlet) && holds_back(inlet, task, earliest);
  });
  return must_wait ? nullptr : first;
}

bool is_waited_for(const Inlet& inlet, std::span<const Inlet> inlets, const Task& task) {
  return inlet.queue.empty() && std::ranges::any_of(inlets, [&](const Inlet& other) {
           return !other.queue.empty() &&
                  (inlet.is_loading || holds_back(inlet, task, other.front_time.value_or(need_not_wait)));
         });
}

}  // namespace weir::commit
