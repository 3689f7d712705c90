#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "weir/detail/calls.hpp"
#include "weir/detail/sequence.hpp"

namespace WEIR_NAMESPACE {

template <class K, class V>
class Stream;

/// Events to look for, among those of one key in the order of time. Begin one with where().
///
/// A condition takes `(event)` or `(event, previous)`. `previous` is the match's event before, and where
/// there is none the condition holds. It may be asked more than once, and must always give the same answer.
template <class V>
class [[nodiscard]] Pattern {
 public:
  /// The key's very next event.
  template <class F>
  Pattern next(F condition) const {
    return with_step(detail::Link::next, std::move(condition));
  }
  /// The first later event that fits. Others may lie between.
  template <class F>
  Pattern followed_by(F condition) const {
    return with_step(detail::Link::followed_by, std::move(condition));
  }
  /// No such event before that of the next followed_by(). At the end: none before the time is up.
  template <class F>
  Pattern not_followed_by(F condition) const {
    return with_step(detail::Link::not_followed_by, std::move(condition));
  }

  // These repeat the last step, with no other event of the key between. It takes as many as it can.
  Pattern times(int count) const { return repeated(count, count); }
  Pattern times(int least, int most) const { return repeated(least, most); }
  Pattern one_or_more() const { return repeated(1, std::nullopt); }
  /// The last step, with all its repetitions, may be left out.
  Pattern optional() const {
    return changed([](detail::Sequence& sequence) { sequence.steps.back().is_optional = true; });
  }
  /// The last step takes as few as it can.
  Pattern reluctant() const {
    return changed([](detail::Sequence& sequence) { sequence.steps.back().is_reluctant = true; });
  }

  /// A match's last event comes less than this after its first.
  Pattern within(Duration bound) const {
    return changed([=](detail::Sequence& sequence) { sequence.within = bound; });
  }
  /// Also gives each partial match whose time ran out.
  Pattern with_timeouts() const {
    return changed([](detail::Sequence& sequence) { sequence.gives_timeouts = true; });
  }
  /// After a match, the search goes on from the event after its first, and not after its last.
  Pattern overlapping() const {
    return changed([](detail::Sequence& sequence) { sequence.overlaps = true; });
  }

 private:
  template <class, class>
  friend class Stream;
  template <class T, class F>
  friend Pattern<T> where(F condition);

  Pattern() = default;

  template <class Change>
  Pattern changed(Change change) const {
    Pattern copy = *this;
    change(copy.sequence_);
    return copy;
  }

  Pattern repeated(int least, std::optional<int> most) const {
    return changed([=](detail::Sequence& sequence) {
      sequence.steps.back().least = least;
      sequence.steps.back().most = most;
    });
  }

  template <class F>
  Pattern with_step(detail::Link link, F condition) const {
    Pattern longer = *this;
    detail::Sequence::Step& step = longer.sequence_.steps.emplace_back();
    step.link = link;
    if constexpr (detail::Condition<F, V>) {
      longer.lone_conditions_.emplace_back([condition = std::move(condition)](const V& event) mutable {
        return static_cast<bool>(condition(event));
      });
    } else if constexpr (detail::Condition<F, V, V>) {
      step.compare = [condition = std::move(condition)](detail::Cell event, detail::Cell previous) mutable {
        return static_cast<bool>(condition(detail::read<V>(event), detail::read<V>(previous)));
      };
    } else {
      static_assert(detail::never<F>,
                    "weir: a pattern's condition must take (event) or (event, previous), and give a bool");
    }
    return longer;
  }

  [[nodiscard]] detail::Flow add_after(const detail::Flow& from) const {
    return detail::add_pattern(
        from, sequence_,
        [conditions = lone_conditions_](detail::Cell value, std::span<detail::Cell> answers) {
          const V event = detail::read<V>(value);
          for (std::size_t i = 0; i < answers.size(); ++i)
            answers[i] = detail::Cell::of_integer(conditions[i](event) ? 1 : 0);
        });
  }

  detail::Sequence sequence_;
  /// Of the steps that do not compare.
  std::vector<std::function<bool(const V&)>> lone_conditions_;
};

/// A pattern's first step: `weir::where<Reading>(is_high).followed_by(is_low).within(5min)`.
template <class V, class F>
Pattern<V> where(F condition) {
  return Pattern<V>().with_step(detail::Link::next, std::move(condition));
}

/// The events that each step of a pattern took. Steps count from 0 as they are written, not_followed_by()
/// too.
template <class V>
class Match {
  using Reference = typename std::vector<V>::const_reference;

 public:
  Match(std::vector<std::vector<V>> steps, bool timed_out)
      : steps_(std::move(steps)), timed_out_(timed_out) {}

  /// Throws std::out_of_range if there is no such step.
  [[nodiscard]] const std::vector<V>& all(std::size_t step) const {
    if (step >= steps_.size()) throw std::out_of_range("the pattern has no step " + std::to_string(step));
    return steps_[step];
  }
  // These also throw it if the step took no event.
  [[nodiscard]] Reference first(std::size_t step) const { return some(step).front(); }
  [[nodiscard]] Reference last(std::size_t step) const { return some(step).back(); }

  /// It is a partial match, under with_timeouts().
  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  [[nodiscard]] const std::vector<V>& some(std::size_t step) const {
    if (all(step).empty()) throw std::out_of_range("step " + std::to_string(step) + " took no event");
    return steps_[step];
  }

  std::vector<std::vector<V>> steps_;
  bool timed_out_;
};

template <class V>
struct detail::Mapping<Match<V>> {
  static Match<V> read(Cell cell) {
    std::vector<std::vector<V>> steps;
    steps.reserve(cell.size - 1);
    for (const Cell& events : cell.items().first(cell.size - 1))
      steps.push_back(detail::read<std::vector<V>>(events));
    return {std::move(steps), detail::read<bool>(cell.items().back())};
  }
};

}  // namespace WEIR_NAMESPACE
