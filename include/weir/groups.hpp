#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "weir/table.hpp"

namespace WEIR_NAMESPACE {

/// A stream's events by key, and perhaps by window. An event with a null key is a dead letter, and one with a
/// null value is passed over.
template <class K, class V>
class [[nodiscard]] Groups {
  static_assert(!std::same_as<K, NoKey>, "weir: grouping needs keys. Use group_by()");

 public:
  Groups(detail::Flow flow, std::optional<Windows> windows) : flow_(std::move(flow)), windows_(windows) {}

  /// Metadata::window then says which window a row is of. A sink writes it into the key, as Kafka Streams
  /// does.
  Groups windowed_by(Windows windows) const { return Groups(flow_, windows); }

  Table<K, std::int64_t> count() const {
    return Table<K, std::int64_t>(detail::add_aggregation(flow_, "count", windows_, std::nullopt));
  }

  /// The function takes the result so far and the next value, and gives the new result.
  template <class F>
  Table<K, V> reduce(F function) const {
    static_assert(std::is_invocable_r_v<V, F&, V, V>,
                  "weir: reduce takes a function of two values that gives one");
    const auto merge = detail::merger_of<V>(std::move(function));
    const auto add = [merge](detail::Cell state, std::span<const detail::Cell> value,
                             detail::Memory& memory) {
      return state.is_null() ? detail::write(detail::read<V>(value.front()), memory)
                             : merge(state, value.front(), memory);
    };
    return Table<K, V>(
        detail::add_aggregation(flow_, "reduce", windows_, {{detail::schema_of<V>(), add, merge}}));
  }

  /// `add` takes the result so far, which begins as `initial`, and the next value. It gives the new result.
  template <class A, class Add>
  Table<K, A> aggregate(A initial, Add add) const {
    return aggregated(std::move(initial), std::move(add), {});
  }
  /// For sessions, which also need a function that makes one result of an earlier and a later one.
  template <class A, class Add, class Merge>
  Table<K, A> aggregate(A initial, Add add, Merge merge) const {
    return aggregated(std::move(initial), std::move(add), detail::merger_of<A>(std::move(merge)));
  }

 private:
  template <class A, class Add>
  Table<K, A> aggregated(A initial, Add add, detail::Merger merge) const {
    static_assert(
        std::is_invocable_r_v<A, Add&, A, V>,
        "weir: aggregate takes a function of the result so far and a value that gives the new result");
    detail::require_room<A, std::invoke_result_t<Add&, A, V>>();
    auto add_cell = [initial = std::move(initial), add = std::move(add)](detail::Cell state,
                                                                         std::span<const detail::Cell> value,
                                                                         detail::Memory& memory) mutable {
      A so_far = state.is_null() ? A(initial) : detail::read<A>(state);
      if constexpr (detail::holds_view<A>) {  // the value must last until the result is written
        return detail::write<A>(add(std::move(so_far), detail::read<V>(value.front())), memory);
      } else {
        const auto add_next = [&](V&& next) __attribute__((always_inline)) -> A {
          return add(std::move(so_far), std::move(next));
        };
        return detail::write(detail::with_value<V>(value.front(), add_next), memory);
      }
    };
    return Table<K, A>(detail::add_aggregation(
        flow_, "aggregate", windows_, {{detail::schema_of<A>(), std::move(add_cell), std::move(merge)}}));
  }

  detail::Flow flow_;
  std::optional<Windows> windows_;
};

}  // namespace WEIR_NAMESPACE
