#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>

#include "weir/groups.hpp"
#include "weir/pattern.hpp"
#include "weir/processor.hpp"
#include "weir/table.hpp"

namespace WEIR_NAMESPACE {

/// Events with keys of type K and values of type V. Each call adds a step to the application, and nothing is
/// read until that runs.
///
/// A function takes `(value)`, `(key, value)` or `(key, value, metadata)`. If it throws, the record is a dead
/// letter and nothing that it has done so far stands. So it is if the function would be given a null and the
/// type is not a std::optional.
template <class K, class V>
class [[nodiscard]] Stream {
 public:
  explicit Stream(detail::Flow flow) : flow_(std::move(flow)) {}

  template <class F>
  Stream filter(F condition) const {
    return Stream(detail::filtered<K, V>(flow_, std::move(condition)));
  }

  template <class F>
  auto map_values(F function) const {
    return Stream<K, detail::ResultOf<K, V, F>>(
        detail::with_values_mapped<K, V>(flow_, "map_values", std::move(function)));
  }

  /// The function gives a std::pair of the new key and the new value.
  template <class F>
  auto map(F function) const {
    static_assert(detail::Pair<detail::ResultOf<K, V, F>>,
                  "weir: map's function must give a std::pair of key and value");
    return with_pairs<detail::ResultOf<K, V, F>>(
        "map", detail::code_of<K, V>(std::move(function),
                                     [](const auto& pair, detail::Event& event) { emit(pair, event); }));
  }

  /// The function gives any number of such pairs, as in a std::vector.
  template <class F>
  auto flat_map(F function) const {
    static_assert(detail::RangeOfPairs<detail::ResultOf<K, V, F>>,
                  "weir: flat_map's function must give a range of std::pair of key and value");
    using Element = detail::ElementOf<detail::ResultOf<K, V, F>>;
    return with_pairs<Element>(
        "flat_map", detail::code_of<K, V>(std::move(function), [](auto&& pairs, detail::Event& event) {
          for (const auto& pair : pairs) emit(pair, event);
        }));
  }

  /// The function gives any number of values, which keep the event's key.
  template <class F>
  auto flat_map_values(F function) const {
    static_assert(detail::Range<detail::ResultOf<K, V, F>>,
                  "weir: flat_map_values's function must give a range");
    using Element = detail::Held<detail::ElementOf<detail::ResultOf<K, V, F>>>;
    return Stream<K, Element>(detail::add_transform(
        flow_, "flat_map_values", std::nullopt, detail::schema_of<Element>(),
        detail::code_of<K, V>(std::move(function), [](auto&& values, detail::Event& event) {
          for (const auto& value : values)
            event.emit(event.key, detail::Mapping<Element>::write(value, event.memory));
        })));
  }

  /// The function gives the new key.
  template <class F>
  auto key_by(F function) const {
    using Key = detail::ResultOf<K, V, F>;
    return Stream<Key, V>(detail::add_transform(
        flow_, "key_by", detail::schema_of<Key>(), detail::schema_of<V>(),
        detail::code_of<K, V>(std::move(function), [](const auto& key, detail::Event& event) {
          event.emit(detail::write_held(key, event.memory), event.value);
        })));
  }

  /// A value that breaks the JSON Schema in the file is a dead letter that says where and how. Text and bytes
  /// are read as JSON. Any other type is judged as JSON would hold it.
  Stream validate(std::string schema_file, ValidationOptions options = {}) const {
    return Stream(detail::add_validation(flow_, std::move(schema_file), options));
  }

  /// An event goes to the stream of the first condition that holds, or else to the last stream:
  /// `auto [large, rest] = orders.branch(is_large);`
  template <class... F>
  [[nodiscard]] std::array<Stream, sizeof...(F) + 1> branch(F... conditions) const {
    const detail::Flow choice =
        detail::add_choice(flow_, [... conditions = std::move(conditions)](detail::Event& event) mutable {
          detail::Way way = 0;
          const auto is_taken = [&](auto& condition) {
            const bool holds = detail::holds<K, V>(condition, event);
            if (!holds) ++way;
            return holds;
          };
          (void)(is_taken(conditions) || ...);
          return way;
        });
    return [&]<std::size_t... Number>(std::index_sequence<Number...>) {
      return std::array<Stream, sizeof...(F) + 1>{Stream(detail::add_way(choice, Number))...};
    }(std::make_index_sequence<sizeof...(F) + 1>());
  }

  Stream merge(const Stream& other) const { return Stream(detail::add_merge(flow_, other.flow_)); }

  Groups<K, V> group_by_key() const { return {flow_, std::nullopt}; }
  template <class F>
  auto group_by(F function) const {
    return key_by(std::move(function)).group_by_key();
  }

  /// Pairs the events of one key that lie near in time. The function takes (left, right). In the next two, a
  /// side that may be absent is a std::optional, and an event without a match is given when its time is up.
  template <class Other, class F>
  auto join(const Stream<K, Other>& right, JoinWindow window, F function) const {
    return joined<detail::JoinKind::inner, Other>(right.flow_, window, std::move(function));
  }
  template <class Other, class F>
  auto left_join(const Stream<K, Other>& right, JoinWindow window, F function) const {
    return joined<detail::JoinKind::left, Other>(right.flow_, window, std::move(function));
  }
  template <class Other, class F>
  auto outer_join(const Stream<K, Other>& right, JoinWindow window, F function) const {
    return joined<detail::JoinKind::outer, Other>(right.flow_, window, std::move(function));
  }

  /// Looks each event's key up in the table.
  template <class Other, class F>
  auto join(const Table<K, Other>& table, F function) const {
    return joined<detail::JoinKind::inner, Other>(table.flow_, std::nullopt, std::move(function));
  }
  template <class Other, class F>
  auto left_join(const Table<K, Other>& table, F function) const {
    return joined<detail::JoinKind::left, Other>(table.flow_, std::nullopt, std::move(function));
  }

  /// Looks for the pattern among each key's events, or among all if there are no keys. The function takes
  /// `(match)` or `(key, match)`, where that is a Match<V>, and gives the new value.
  template <class F>
  auto match(const Pattern<V>& pattern, F function) const {
    if constexpr (std::invocable<F&, Match<V>> || std::invocable<F&, K, Match<V>>) {
      return Stream<K, detail::ResultOf<K, Match<V>, F>>(
          detail::with_values_mapped<K, Match<V>>(pattern.add_after(flow_), "match", std::move(function)));
    } else {
      static_assert(detail::never<F>, "weir: match's function must take (match) or (key, match)");
      return *this;
    }
  }

  /// A step with a store of a State for each key, and timers, that gives any number of Out. `on_event` takes
  /// `(key, value, processor)` and `on_timer` takes `(key, time, processor)`, where that is a reference to a
  /// Processor<K, State, Out>. No other processor of the application may have the store's name.
  template <class State, class Out, class OnEvent, class OnTimer = detail::NoTimers>
  Stream<K, Out> process(std::string store, OnEvent on_event, OnTimer on_timer = {}) const {
    return Stream<K, Out>(detail::processed<K, V, State, Out>(flow_, std::move(store), std::move(on_event),
                                                              std::move(on_timer)));
  }

  /// What the function does is no part of a transaction: after a crash it may be called again for an event.
  /// The name is as in SinkOptions.
  template <class F>
  void for_each(F function, std::string name = {}) const {
    detail::add_for_each(flow_, std::move(name),
                         [function = std::move(function)](detail::Event& event) mutable {
                           std::apply(function, detail::arguments_for<K, V, F>(event));
                           return detail::onward;
                         });
  }

  void to(std::string topic, SinkOptions options = {}) const {
    static_assert(!detail::is_variant<V>, "weir: a std::variant cannot be written. Map it to one type first");
    detail::add_sink(flow_, std::move(topic), std::move(options));
  }

 private:
  template <class, class>
  friend class Stream;

  static void emit(const auto& pair, detail::Event& event) {
    event.emit(detail::write_held(pair.first, event.memory), detail::write_held(pair.second, event.memory));
  }

  template <class Pair>
  auto with_pairs(const char* label, detail::Code code) const {
    using Key = detail::Held<typename Pair::first_type>;
    using Value = detail::Held<typename Pair::second_type>;
    return Stream<Key, Value>(detail::add_transform(flow_, label, detail::schema_of<Key>(),
                                                    detail::schema_of<Value>(), std::move(code)));
  }

  template <detail::JoinKind Kind, class Other, class F>
  auto joined(const detail::Flow& right, std::optional<JoinWindow> window, F function) const {
    using Join = detail::Join<Kind, K, V, Other, F>;
    return Stream<K, typename Join::Result>(Join::add(flow_, right, window, std::move(function)));
  }

  detail::Flow flow_;
};

}  // namespace WEIR_NAMESPACE
