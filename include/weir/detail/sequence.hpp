#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "weir/detail/flow.hpp"

/// A pattern without its types.
namespace WEIR_NAMESPACE::detail {

template <class F, class... Events>
concept Condition = std::constructible_from<bool, std::invoke_result_t<F&, const Events&...>>;

/// How a step follows the one before.
enum class Link : std::uint8_t { next, followed_by, not_followed_by };

struct Sequence {
  struct Step {
    Link link = Link::next;
    int least = 1;
    std::optional<int> most = 1;
    bool is_optional = false;
    bool is_reluctant = false;
    /// Empty if the condition takes only the event.
    std::function<bool(Cell event, Cell previous)> compare;
  };
  std::vector<Step> steps;
  std::optional<Duration> within;
  bool gives_timeouts = false;
  bool overlaps = false;
};

/// Gives a boolean for each step that does not compare.
using Sieve = std::function<void(Cell event, std::span<Cell> answers)>;

/// Its value is a structure of an array of events for each step, and then whether it timed out.
WEIR_API Flow add_pattern(const Flow& from, Sequence sequence, Sieve sieve);

}  // namespace WEIR_NAMESPACE::detail
