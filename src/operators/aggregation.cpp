#include "operators/aggregation.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "operators/group.hpp"

namespace weir::operators {
namespace {

/// What all three share: turning a changed group into the row, or the deletion, that it calls for.
class Aggregator : public Stateful {
 public:
  Aggregator(const Aggregation& spec, const Site& site) : Stateful(site), spec_(spec), group_(spec) {}

  /// A final row has the time of its window's last row, which may be the window's start.
  [[nodiscard]] std::int64_t hold_back(std::int64_t watermark) const final {
    return emits_final() ? earlier_by(watermark, spec_.windows->size + spec_.windows->grace) : watermark;
  }

 protected:
  [[nodiscard]] const Aggregation& spec() const { return spec_; }
  [[nodiscard]] Group& group() { return group_; }
  [[nodiscard]] bool emits_final() const { return spec_.windows && spec_.windows->emits_final; }
  [[nodiscard]] std::span<const Value> arguments(const Row& row) const {
    return row.columns.subspan(site().left.key_count);
  }
  void take_key(const Row& row) {
    for (std::size_t i = 0; i < site().left.key_count; ++i) columns()[i] = row.columns[i];
  }

  /// Gives the changed group, or its deletion if it no longer passes HAVING, and notes in it which it was.
  [[nodiscard]] Verdict show(std::optional<Window> window, const Row& cause, Context& context) {
    if (emits_final()) return std::nullopt;
    bool passes = false;
    if (Verdict fault = fill(window, context, passes)) return fault;
    if (!std::exchange(group_.is_shown, passes) && !passes) return std::nullopt;
    return emit(made_row(group_.time, window, /*is_deletion=*/!passes), cause, context);
  }

  /// The row of a window that has closed. A fault is reported, along with the row as far as it is known.
  [[nodiscard]] std::optional<Firing> final_row(std::string_view stored, Window window, Context& context) {
    group_.read(stored);
    std::ranges::fill(columns().subspan(site().left.key_count), Value());
    bool passes = true;
    if (Verdict fault = fill(window, context, passes)) context.report(std::move(*fault));
    return passes ? std::optional(Firing{made_row(group_.time, window, /*is_deletion=*/false)})
                  : std::nullopt;
  }

 private:
  [[nodiscard]] Verdict fill(std::optional<Window> window, Context& context, bool& passes) {
    if (Verdict fault = group_.results(columns().subspan(site().left.key_count), context.arena()))
      return fault;
    Value holds = Value::of_boolean(true);
    if (spec_.having) {
      static constexpr Record no_record;
      Row row = made_row(group_.time, window, /*is_deletion=*/false);
      row.origin = &no_record;
      if (Verdict fault = context.evaluate(*spec_.having, row, holds)) return fault;
    }
    passes = !holds.is_null() && holds.as_boolean();
    return std::nullopt;
  }

  const Aggregation& spec_;
  Group group_;
};

class Unwindowed final : public Aggregator {
 public:
  using Aggregator::Aggregator;

  Verdict push(const Row& row, Context& context) override {
    key_.clear();
    pack_key(key_, row, site().left);
    group().read(shard().get(key_.view()).value_or(""));
    take_key(row);
    const std::optional<Window> window = site().output.window ? row.window : std::nullopt;
    if (Verdict fault = spec().ttl ? drop_if_expired(window, row, context) : std::nullopt) return fault;
    if (Verdict fault = change(row, context.arena())) return fault;
    group().time = std::max(group().time, row.timestamp);
    const bool was_shown = group().is_shown;
    if (Verdict fault = show(window, row, context)) {
      // A table's row is taken back when it next changes, so it must count even if no result can be given.
      if (!spec().retracts) return fault;
      context.report(std::move(*fault));
      group().is_shown = was_shown;
    }

    // A group that has lost all its rows is like a new one, unless HAVING may yet have to delete it.
    if (spec().retracts && group().rows == 0 && !(spec().having && group().is_shown)) {
      shard().erase(key_.view());
      return std::nullopt;
    }
    value_.clear();
    group().write(value_);
    return put(key_.view(), value_.view(), spec().ttl ? later_by(group().time, *spec().ttl) : state::never,
               context);
  }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    group().read(due.value);
    if (!group().is_shown) return std::nullopt;
    packed::Reader key(due.key);
    return Firing{made_row(due.time, unpack_key(key, site().output, columns(), context.arena()),
                           /*is_deletion=*/true)};
  }

  [[nodiscard]] bool closes() const override { return false; }

 private:
  /// It may be due, and only wait for its turn to be deleted.
  Verdict drop_if_expired(std::optional<Window> window, const Row& cause, Context& context) {
    const std::int64_t due = later_by(group().time, *spec().ttl);
    if (due > watermark()) return std::nullopt;
    const bool was_shown = group().is_shown;
    group().read("");
    return was_shown ? emit(made_row(due, window, /*is_deletion=*/true), cause, context) : std::nullopt;
  }

  Verdict change(const Row& row, Arena& arena) {
    const std::span<const Value> all = arguments(row);
    if (!spec().retracts) return group().add(all, 0, arena);
    const std::size_t count = all.size() / 2;
    const std::int64_t changes = all.back().as_integer();
    if ((changes & Regrouping::removes) != 0) {
      if (Verdict fault = group().remove(all.subspan(count, count), arena)) return fault;
    }
    return (changes & Regrouping::adds) != 0 ? group().add(all.first(count), 0, arena) : std::nullopt;
  }

  Buffer key_;
  Buffer value_;
};

/// Tumbling and hopping windows. Each is an entry.
class TimeWindows final : public Aggregator {
 public:
  using Aggregator::Aggregator;

  Verdict push(const Row& row, Context& context) override {
    const Windows& windows = *spec().windows;
    const std::int64_t advance = *windows.advance;
    const auto closing = [&](std::int64_t start) { return start + windows.size + windows.grace; };
    // A division is slow, and most rows are in the window of the one before.
    if (row.timestamp < last_start_ || row.timestamp - last_start_ >= advance)
      last_start_ = row.timestamp / advance * advance;
    const std::int64_t last = last_start_;
    if (closing(last) <= watermark())
      return late_fault(row.timestamp, "its window", closing(last), watermark());

    key_.clear();
    packed::put_key(key_, row.columns, site().left.keys());
    const std::size_t key_bytes = key_.view().size();
    take_key(row);
    std::int64_t start = last;
    if (advance != windows.size)
      start = std::max<std::int64_t>(0, row.timestamp - windows.size + advance) / advance * advance;
    for (; start <= last; start += advance) {
      if (closing(start) <= watermark()) continue;
      key_.end_at(key_.view().begin() + key_bytes);
      packed::put_integer(key_, start);
      if (Verdict fault = add(row, {.start = start, .end = start + windows.size}, closing(start), context))
        return fault;
    }
    return std::nullopt;
  }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    if (!emits_final()) return std::nullopt;
    packed::Reader key(due.key);
    return final_row(due.value, *unpack_key(key, site().output, columns(), context.arena()), context);
  }

 private:
  Verdict add(const Row& row, Window window, std::int64_t due, Context& context) {
    group().read(shard().get(key_.view()).value_or(""));
    if (Verdict fault = group().add(arguments(row), 0, context.arena())) return fault;
    group().time = std::max(group().time, row.timestamp);
    if (!emits_final()) {
      if (Verdict fault = show(window, row, context)) return fault;
    }
    value_.clear();
    group().write(value_);
    return put(key_.view(), value_.view(), due, context);
  }

  std::int64_t last_start_ = 0;
  Buffer key_;
  Buffer value_;
};

/// A key's sessions are a list, in the order of their ends. An item's value begins with its start.
class Sessions final : public Aggregator {
 public:
  Sessions(const Aggregation& spec, const Site& site) : Aggregator(spec, site), other_(spec) {}

  Verdict push(const Row& row, Context& context) override {
    list_.clear();
    packed::put_key(list_, row.columns, site().left.keys());
    find_neighbours(row.timestamp);
    Window merged{.start = row.timestamp, .end = row.timestamp};
    if (!neighbours_.empty()) {
      merged.start = std::min(merged.start, neighbours_.front().window.start);
      merged.end = std::max(merged.end, neighbours_.back().window.end);
    }
    const std::int64_t due = closing(merged.end);
    if (due <= watermark()) return late_fault(row.timestamp, "its session", due, watermark());

    take_key(row);
    if (Verdict fault = absorb_neighbours(row, merged, context)) return fault;
    if (Verdict fault = group().add(arguments(row), next_sequence(), context.arena())) return fault;
    group().time = merged.end;
    if (Verdict fault = show(merged, row, context)) return fault;
    value_.clear();
    packed::put_integer(value_, merged.start);
    group().write(value_);
    return put_item(list_.view(), key_of(merged.end), value_.view(), due, context);
  }

  std::optional<Firing> fire(Context& context) override {
    const state::Shard::Due due = shard().take_due();
    if (!emits_final()) return std::nullopt;
    packed::Reader key(*due.list);
    key.key(site().left.keys(), columns(), context.arena());
    require_sound(key);
    const Session session = session_of({.key = due.key, .value = due.value});
    return final_row(session.group, session.window, context);
  }

 private:
  struct Session {
    Window window;
    std::string_view group;
  };

  static Session session_of(const state::Shard::Item& item) {
    packed::Reader key(item.key);
    packed::Reader value(item.value);
    const Window window{.start = value.integer(), .end = key.integer()};
    require_sound(key);
    require_sound(value);
    return {.window = window, .group = value.rest()};
  }

  [[nodiscard]] std::int64_t closing(std::int64_t end) const {
    return end + spec().windows->size + spec().windows->grace + 1;
  }

  std::string_view key_of(std::int64_t end) {
    key_.clear();
    packed::put_integer(key_, end);
    return key_.view();
  }

  /// The open sessions within a gap of the time.
  void find_neighbours(std::int64_t time) {
    const std::int64_t gap = spec().windows->size;
    shard().scan(list_.view(), key_of(time - gap), {}, items_);
    neighbours_.clear();
    for (const state::Shard::Item& item : items_) {
      const Session session = session_of(item);
      if (session.window.start > time + gap) break;
      if (closing(session.window.end) > watermark()) neighbours_.push_back(session);
    }
  }

  /// Makes the group theirs, and deletes them.
  Verdict absorb_neighbours(const Row& row, Window merged, Context& context) {
    group().read("");
    for (const Session& session : neighbours_) {
      other_.read(session.group);
      if (&session == &neighbours_.front()) {
        group().read(session.group);
        group().detach(context.arena());
      } else if (Verdict fault = group().merge(other_, context.arena())) {
        return fault;
      }
      shard().erase_item(list_.view(), key_of(session.window.end));
      // As Kafka Streams does, it deletes even a session whose bounds stay, unless that is one instant.
      if (merged.start == merged.end) continue;
      group().is_shown = false;
      if (!other_.is_shown) continue;
      if (Verdict fault =
              emit(made_row(session.window.end, session.window, /*is_deletion=*/true), row, context))
        return fault;
    }
    return std::nullopt;
  }

  Group other_;
  Buffer list_;
  Buffer key_;
  Buffer value_;
  std::vector<state::Shard::Item> items_;
  std::vector<Session> neighbours_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const Aggregation& spec, const Site& site) {
  if (!spec.windows) return std::make_unique<Unwindowed>(spec, site);
  if (spec.windows->advance) return std::make_unique<TimeWindows>(spec, site);
  return std::make_unique<Sessions>(spec, site);
}

}  // namespace weir::operators
