#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>

#include "functions/aggregates/adder.hpp"
#include "functions/aggregates/entries.hpp"
#include "functions/total_order.hpp"

/// Aggregates that keep values in the order of their arrival. Values are canonical, so equal ones have
/// equal bytes.
namespace weir::functions {
namespace {

constexpr std::size_t unlimited = SIZE_MAX;

class CollectList final : public ListAggregate {
 public:
  CollectList(const Type& element, std::size_t limit)
      : ListAggregate(Type::array(element), {.type = element}), order_(element), limit_(limit) {}

  [[nodiscard]] bool can_remove() const override { return true; }

  /// Drops the last value that is equal. There may be none, if it came when the list was full.
  void remove(std::string_view state, const Input& input, Buffer& out, Frame& frame) const override {
    const std::string_view unwanted = list_of(input, frame);
    std::string_view found = state.substr(0, 0);
    for (EntryCursor entry(state, layout(), frame); entry; entry.advance()) {
      if (entry->bytes == unwanted) found = entry->bytes;
    }
    out += std::string_view(state.begin(), found.begin());
    out += std::string_view(found.end(), state.end());
  }

 private:
  [[nodiscard]] std::string_view list_of(const Input& input, Frame& frame) const override {
    return layout().single(0, order_.canonical(input.arguments[0], frame.arena));
  }

  void join(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const override {
    out += earlier;
    if (limit_ == unlimited) {
      out += later;
      return;
    }
    std::size_t count = layout().count(earlier, frame);
    for (EntryCursor entry(later, layout(), frame); entry && count++ < limit_; entry.advance())
      out += entry->bytes;
  }

  TotalOrder order_;
  std::size_t limit_;
};

/// Finds values in a list: by walking it, or through an index if both it and the values to find are many.
class Finder {
 public:
  Finder(std::string_view list, std::string_view wanted, const EntryLayout& layout, Frame& frame)
      : list_(list), layout_(layout), frame_(frame) {
    constexpr std::size_t few_bytes = 256;
    if (list.size() <= few_bytes || wanted.size() <= few_bytes) return;
    for (EntryCursor entry(list, layout, frame); entry; entry.advance()) index_.emplace(entry->value, *entry);
  }

  std::optional<Entry> operator()(std::string_view value) const {
    if (!index_.empty()) {
      const auto found = index_.find(value);
      return found == index_.end() ? std::nullopt : std::optional(found->second);
    }
    for (EntryCursor entry(list_, layout_, frame_); entry; entry.advance()) {
      if (entry->value == value) return *entry;
    }
    return std::nullopt;
  }

 private:
  std::string_view list_;
  const EntryLayout& layout_;
  Frame& frame_;
  std::unordered_map<std::string_view, Entry> index_;
};

/// Keeps each value once. If entries have numbers, they say how often it came.
class DistinctList : public ListAggregate {
 public:
  DistinctList(Type type, const EntryLayout& layout, std::size_t limit)
      : ListAggregate(std::move(type), layout), order_(layout.type), limit_(limit) {}

  [[nodiscard]] bool can_remove() const final { return layout().has_numbers; }

  void remove(std::string_view state, const Input& input, Buffer& out, Frame& frame) const final {
    recount(state, list_of(input, frame), Sign::minus, out, frame);
  }

 protected:
  [[nodiscard]] std::string_view list_of(const Input& input, Frame& frame) const override {
    return layout().single(1, order_.canonical(input.arguments[0], frame.arena));
  }

 private:
  /// Writes the entries of `state`, with their numbers changed by those in `changes`. Gives how many remain.
  std::size_t recount(std::string_view state, std::string_view changes, Sign sign, Buffer& out,
                      Frame& frame) const {
    const Finder find(layout().has_numbers ? changes : std::string_view(), state, layout(), frame);
    std::size_t kept = 0;
    for (EntryCursor entry(state, layout(), frame); entry; entry.advance()) {
      const std::optional<Entry> change = find(entry->value);
      if (change) {
        const std::int64_t times = wrapped_sum(entry->number, change->number, sign);
        if (times <= 0) continue;
        packed::put_integer(out, times);
      }
      out += change ? entry->value : entry->bytes;
      ++kept;
    }
    return kept;
  }

  void join(std::string_view earlier, std::string_view later, Buffer& out, Frame& frame) const final {
    const Finder find(earlier, later, layout(), frame);
    std::size_t count = recount(earlier, later, Sign::plus, out, frame);
    for (EntryCursor entry(later, layout(), frame); entry && count < limit_; entry.advance()) {
      if (find(entry->value)) continue;
      out += entry->bytes;
      ++count;
    }
  }

  TotalOrder order_;
  std::size_t limit_;
};

class Histogram final : public DistinctList {
 public:
  explicit Histogram(const Type& key)
      : DistinctList(Type::map(key, Type(TypeKind::bigint)), {.type = key, .has_numbers = true},
                     limits::histogram_entries) {}

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    const std::span<Value> items = frame.arena.array<Value>(2 * layout().count(state, frame));
    std::size_t filled = 0;
    for (EntryCursor entry(state, layout(), frame); entry; entry.advance()) {
      const Value key = layout().unpack(*entry, frame);
      if (key.is_null()) return fail_damaged(frame);
      items[filled++] = key;
      items[filled++] = Value::of_integer(entry->number);
    }
    return Value::of_items(items);
  }

 private:
  [[nodiscard]] std::string_view list_of(const Input& input, Frame& frame) const override {
    return input.arguments[0].is_null() ? std::string_view() : DistinctList::list_of(input, frame);
  }
};

class OnlyValue final : public DistinctList {
 public:
  explicit OnlyValue(const Type& type) : DistinctList(type, {.type = type, .has_numbers = true}, unlimited) {}

  [[nodiscard]] Value result(std::string_view state, Frame& frame) const override {
    if (layout().count(state, frame) != 1) return {};
    return layout().unpack(*EntryCursor(state, layout(), frame), frame);
  }
};

BoundAggregate of_one_argument(AggregateCall& call, std::shared_ptr<const Aggregate> code) {
  return {.code = std::move(code), .arguments = call.take_arguments(1), .has_nested_state = true};
}

BoundAggregate bind_list(AggregateCall& call) {
  call.require_size(1, 1);
  const std::size_t limit = call.settings().collect_list_limit.value_or(unlimited);
  return of_one_argument(call, std::make_shared<CollectList>(call.any_type(0), limit));
}

BoundAggregate bind_set(AggregateCall& call) {
  call.require_size(1, 1);
  const EntryLayout layout{.type = call.any_type(0)};
  const std::size_t limit = call.settings().collect_set_limit.value_or(unlimited);
  return of_one_argument(call, std::make_shared<DistinctList>(Type::array(layout.type), layout, limit));
}

BoundAggregate bind_histogram(AggregateCall& call) {
  call.require_size(1, 1);
  return of_one_argument(call, std::make_shared<Histogram>(call.type_among(0, {TypeKind::string})));
}

BoundAggregate bind_attr(AggregateCall& call) {
  call.require_size(1, 1);
  return of_one_argument(call, std::make_shared<OnlyValue>(call.any_type(0)));
}

}  // namespace

std::vector<AggregateFunction> collecting_aggregates() {
  return {
      {.name = "COLLECT_LIST",
       .summary = "Every value, NULL too, in the order of arrival. After "
                  "`SET 'ksql.functions.collect_list.limit'='100';` it ignores values while it holds 100.",
       .signatures = {"(x T) -> ARRAY<T>"},
       .examples = {{"COLLECT_LIST(x)", "'b', NULL, 'a', 'b'", "ARRAY['b', NULL, 'a', 'b']"}},
       .bind = bind_list},
      {.name = "COLLECT_SET",
       .summary = "Each distinct value, NULL too, in the order of its first arrival. After "
                  "`SET 'ksql.functions.collect_set.limit'='100';` it keeps the first 100. Streams only.",
       .signatures = {"(x T) -> ARRAY<T>"},
       .examples = {{"COLLECT_SET(x)", "'b', NULL, 'a', 'b'", "ARRAY['b', NULL, 'a']"}},
       .bind = bind_set},
      {.name = "HISTOGRAM",
       .summary = "How often each value came. As in ksqlDB, it ignores new values while it holds 1,000.",
       .signatures = {"(x STRING) -> MAP<STRING, BIGINT>"},
       .examples = {{"HISTOGRAM(x)", "'a', 'b', NULL, 'a'",
                     "CAST(MAP('a' := 2, 'b' := 1) AS MAP<STRING, BIGINT>)"}},
       .bind = bind_histogram},
      {.name = "ATTR",
       .summary = "The value that all rows share, or NULL if they differ. NULL counts as a value. Its state "
                  "holds every distinct value, so use it where one is expected.",
       .signatures = {"(x T) -> T"},
       .examples = {{"ATTR(x)", "'a', 'a'", "'a'"}, {"ATTR(x)", "'a', 'b'", "NULL"}},
       .bind = bind_attr},
  };
}

}  // namespace weir::functions
