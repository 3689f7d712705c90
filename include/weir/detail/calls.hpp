#pragma once

#include <concepts>
#include <functional>
#include <iterator>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

#include "weir/detail/flow.hpp"
#include "weir/detail/mapping.hpp"
#include "weir/detail/plain.hpp"

/// Calling a program's functions, and making steps of them.
namespace WEIR_NAMESPACE::detail {

/// As much of an event as the function takes. What it leaves out is not read, and so may be null.
template <class K, class V, class F>
auto arguments_for(Event& event) {
  if constexpr (std::invocable<F&, V>) {
    return std::tuple<V>(read<V>(event.value));
  } else if constexpr (std::invocable<F&, K, V>) {
    return std::tuple<K, V>{read<K>(event.key), read<V>(event.value)};
  } else {
    static_assert(std::invocable<F&, K, V, Metadata>,
                  "weir: the function must take (value), (key, value) or (key, value, metadata), "
                  "by value or by const reference");
    return std::tuple<K, V, Metadata>{read<K>(event.key), read<V>(event.value), event.metadata()};
  }
}

template <class K, class V, class F>
using ResultOf =
    Held<decltype(std::apply(std::declval<F&>(), arguments_for<K, V, F>(std::declval<Event&>())))>;

/// Gives `use` what the function makes of those arguments. With no tuple in between, the compiler can see
/// which members of a struct the function needs.
template <class K, class V, class F, class Use>
[[gnu::always_inline]] inline auto call(F& function, Event& event, const Use& use) {
  if constexpr (std::invocable<F&, V>) {
    return with_value<V>(event.value, [&](V&& value) __attribute__((always_inline)) {
      return use(std::invoke(function, std::move(value)), event);
    });
  } else {
    auto key = read<K>(event.key);  // first, so that of two faults every compiler finds the same
    return with_value<V>(event.value, [&](V&& value) __attribute__((always_inline)) {
      if constexpr (std::invocable<F&, K, V>) {
        return use(std::invoke(function, std::move(key), std::move(value)), event);
      } else {
        return use(std::invoke(function, std::move(key), std::move(value), event.metadata()), event);
      }
    });
  }
}

/// A step in which `emit` emits the function's result, which may point into its arguments.
template <class K, class V, class F, class Emit>
Code code_of(F function, Emit emit) {
  return [function = std::move(function), emit](Event& event) mutable {
    // Room is made here, and last, so that the compiler knows where each cell will lie.
    return call<K, V>(function, event, [emit](auto&& result, Event& shown) __attribute__((always_inline)) {
      shown.make_room();
      if constexpr (HasFields<V> && holds_view<V>) shown.memory.given = shown.value.items();
      if constexpr (std::same_as<V, std::string_view>) shown.memory.given = {&shown.value, 1};
      emit(result, shown);
      return onward;
    });
  };
}

template <class K, class V, class F>
bool holds(F& condition, Event& event) {
  static_assert(std::constructible_from<bool, ResultOf<K, V, F>>, "weir: a condition must give a bool");
  return call<K, V>(condition, event,
                    [](auto&& result, Event& /*event*/) { return static_cast<bool>(result); });
}

template <class K, class V, class F>
Flow filtered(const Flow& from, F condition) {
  return add_filter(from, "filter", [condition = std::move(condition)](Event& event) mutable {
    return holds<K, V>(condition, event) ? onward : nowhere;
  });
}

template <class T>
[[gnu::always_inline]] inline Cell write_held(const T& value, Memory& memory) {
  return Mapping<Held<const T&>>::write(value, memory);
}

template <class K, class V, class F>
Flow with_values_mapped(const Flow& from, const char* label, F function) {
  return add_transform(
      from, label, std::nullopt, schema_of<ResultOf<K, V, F>>(),
      code_of<K, V>(std::move(function), [](const auto& value, Event& event) __attribute__((always_inline)) {
        event.emit(event.key, write_held(value, event.memory));
      }));
}

/// The type of a state is that of its initial value, and `0` is an int.
template <class A, class Given>
constexpr void require_room() {
  static_assert(
      !std::is_arithmetic_v<A> || requires(Given given) { A{given}; },
      "weir: the initial value's type is too narrow for the function's result. Write std::int64_t{0} or 0.0");
}

template <class A, class Merge>
Merger merger_of(Merge merge) {
  static_assert(std::is_invocable_r_v<A, Merge&, A, A>, "weir: a merge takes two results and gives one");
  return [merge = std::move(merge)](Cell earlier, Cell later, Memory& memory) mutable {
    return write<A>(merge(read<A>(earlier), read<A>(later)), memory);
  };
}

template <class T>
concept Pair = requires {
  typename T::first_type;
  typename T::second_type;
};

template <class T>
concept Range = requires(T& range) { std::begin(range); };

template <class T>
using ElementOf = std::iter_value_t<decltype(std::begin(std::declval<T&>()))>;

template <class T>
concept RangeOfPairs = Range<T> && Pair<ElementOf<T>>;

/// The value of a join, before the program's function has made one of its two sides.
template <class Left, class Right>
struct Sides {
  Left left;
  Right right;
};

template <class Left, class Right>
struct Mapping<Sides<Left, Right>> {
  static Sides<Left, Right> read(Cell cell) {
    return {detail::read<Left>(cell.items()[0]), detail::read<Right>(cell.items()[1])};
  }
};

template <class T>
using Optional = std::conditional_t<is_optional<T>, T, std::optional<T>>;

/// The types and the steps of one kind of join.
template <JoinKind Kind, class K, class V, class Other, class F>
struct Join {
  using Left = std::conditional_t<Kind == JoinKind::outer, Optional<V>, V>;
  using Right = std::conditional_t<Kind == JoinKind::inner, Other, Optional<Other>>;
  static_assert(!std::same_as<K, NoKey>, "weir: a join needs keys. Give the stream one with key_by()");
  static_assert(
      std::invocable<F&, Left, Right>,
      "weir: a join's function must take (left, right), with a std::optional for a side that may be absent");
  using Result = Held<std::invoke_result_t<F&, Left, Right>>;

  static Flow add(const Flow& left, const Flow& right, std::optional<JoinWindow> window, F function) {
    return with_values_mapped<K, Sides<Left, Right>>(
        add_join(left, right, Kind, window), "join",
        [function = std::move(function)](Sides<Left, Right>&& sides) mutable {
          return Result(function(std::move(sides.left), std::move(sides.right)));
        });
  }
};

}  // namespace WEIR_NAMESPACE::detail
