#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>

#include "weir/detail/calls.hpp"
#include "weir/detail/store.hpp"

namespace WEIR_NAMESPACE {

/// What the functions of Stream::process() work with, for the length of one call. The store and the timers
/// are those of one partition, so other keys than the event's are found only if they were put there.
template <class K, class State, class Out>
class Processor {
 public:
  Processor(detail::Event& event, detail::Store& store) : event_(event), store_(store) {}
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;
  ~Processor() = default;

  [[nodiscard]] std::optional<State> get(const K& key) const {
    const std::optional<detail::Cell> state = store_.get(cell_of(key));
    if (!state) return std::nullopt;
    return std::optional<State>(std::in_place, detail::read<State>(*state));
  }
  void put(const K& key, const State& state) { store_.put(cell_of(key), cell_of(state)); }
  /// The key's timers stay.
  void erase(const K& key) { store_.erase(cell_of(key)); }

  /// It fires once the watermark reaches the time. A key has at most one timer for each time. A timer's
  /// function can set only later ones, and none once time has run to infinity.
  void set_timer(const K& key, Timestamp time) { store_.set_timer(cell_of(key), time); }
  void cancel_timer(const K& key, Timestamp time) { store_.cancel_timer(cell_of(key), time); }

  /// Hands on a value with the key and the time of the event or the timer, once the function has returned.
  void emit(const Out& value) { event_.emit(event_.key, cell_of(value)); }

  [[nodiscard]] Metadata metadata() const { return event_.metadata(); }
  /// Timestamp::min() before time has begun, and Timestamp::max() once it has run to infinity.
  [[nodiscard]] Timestamp watermark() const { return store_.stream_time(); }

 private:
  template <class T>
  [[nodiscard]] detail::Cell cell_of(const T& value) const {
    return detail::write(value, event_.memory);
  }

  detail::Event& event_;
  detail::Store& store_;
};

namespace detail {

/// Stands for the timer's function of a processor that has none.
struct NoTimers {};

template <class K, class V, class State, class Out, class OnEvent, class OnTimer>
Flow processed(const Flow& from, std::string name, OnEvent on_event, OnTimer on_timer) {
  using Own = Processor<K, State, Out>;
  Processing processing{.store = std::move(name), .state = schema_of<State>(), .output = schema_of<Out>()};
  if constexpr (std::invocable<OnEvent&, K, V, Own&>) {
    processing.on_event = [on_event = std::move(on_event)](Event& event, Store& store) mutable {
      Own processor(event, store);
      on_event(read<K>(event.key), read<V>(event.value), processor);
    };
  } else {
    static_assert(never<OnEvent>, "weir: process's function must take (key, value, auto& processor)");
  }
  if constexpr (std::invocable<OnTimer&, K, Timestamp, Own&>) {
    processing.on_timer = [on_timer = std::move(on_timer)](Event& event, Store& store) mutable {
      Own processor(event, store);
      on_timer(read<K>(event.key), event.metadata().timestamp, processor);
    };
  } else {
    static_assert(std::same_as<OnTimer, NoTimers>,
                  "weir: a timer's function must take (key, weir::Timestamp, auto& processor)");
  }
  return add_processor(from, std::move(processing));
}

}  // namespace detail
}  // namespace WEIR_NAMESPACE
