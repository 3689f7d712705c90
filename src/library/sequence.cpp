#include "library/sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "library/lengths.hpp"
#include "pattern/limits.hpp"

namespace weir::library {
namespace {

using detail::Link;
using PatternStep = detail::Sequence::Step;
using Kind = sql::Pattern::Kind;

bool is_repeated(const PatternStep& step) { return step.least != 1 || step.most != 1; }
bool may_be_left_out(const PatternStep& step) { return step.is_optional || step.least == 0; }

void check_repetition(const PatternStep& step, const std::string& name) {
  if (step.link == Link::not_followed_by && (is_repeated(step) || step.is_optional || step.is_reluctant))
    throw UsageError(name +
                     " is a not_followed_by(), which takes no event and so cannot be repeated or optional");
  if (step.least < 0 || step.most.value_or(step.least) < std::max(step.least, 1)) {
    throw UsageError(fmt::format("{} cannot come from {} to {} times", name, step.least, *step.most),
                     "times(least, most) needs 0 <= least <= most, and a most of at least 1");
  }
  if (step.is_reluctant && !step.is_optional && step.least == step.most) {
    throw UsageError(name + " is reluctant(), and has no choice of how many events to take",
                     "give it one_or_more(), times(least, most) or optional()");
  }
}

void check_steps(const std::vector<PatternStep>& steps) {
  bool has_an_event = false;
  for (std::size_t position = 0; position < steps.size(); ++position) {
    const PatternStep& step = steps[position];
    const std::string name = step_name(position);
    check_repetition(step, name);
    if (step.link != Link::next && !has_an_event) {
      throw UsageError(name + " may have nothing to follow, since every step before it is optional",
                       "begin the pattern with a step that takes at least one event");
    }
    if (step.link == Link::next && position > 0 && steps[position - 1].link == Link::not_followed_by) {
      throw UsageError(name + " is a next() after not_followed_by()",
                       "write followed_by(), or let the condition of next() rule that event out");
    }
    has_an_event = has_an_event || !may_be_left_out(step);
  }
  if (!has_an_event)
    throw UsageError("every step of the pattern is optional, so it would match where there is no event");
}

sql::Pattern around(Kind kind, sql::Pattern part) {
  sql::Pattern whole{.kind = kind};
  whole.parts.push_back(std::move(part));
  return whole;
}

sql::Pattern repetition(sql::Pattern part, int least, std::optional<int> most, bool is_reluctant) {
  sql::Pattern whole = around(Kind::repetition, std::move(part));
  whole.least = least;
  whole.most = most;
  whole.is_reluctant = is_reluctant;
  return whole;
}

/// As if it could not be left out.
sql::Pattern part_of(const PatternStep& step, std::size_t position) {
  sql::Pattern part{.kind = Kind::variable};
  part.variable.text = step_name(position);
  if (is_repeated(step))
    part = repetition(std::move(part), std::max(step.least, 1), step.most, step.is_reluctant);
  if (step.link == Link::next) return part;
  return around(step.link == Link::followed_by ? Kind::followed_by : Kind::not_followed_by, std::move(part));
}

}  // namespace

void check_sequence(const detail::Sequence& sequence) {
  if (sequence.steps.size() > limits::pattern_variables)
    throw UsageError(
        fmt::format("the pattern has more steps than the limit of {}", limits::pattern_variables));
  check_steps(sequence.steps);
  if (sequence.within) {
    if (sequence.within->count() <= 0) throw UsageError("a pattern's within() must be more than 0");
    millis_of(*sequence.within, "a pattern's within()");
    return;
  }
  if (sequence.steps.back().link == Link::not_followed_by) {
    throw UsageError("a pattern that ends in not_followed_by() needs within()",
                     "say how long to wait, as in within(15min)");
  }
  if (sequence.gives_timeouts)
    throw UsageError("with_timeouts() needs within()", "say when time is up, as in within(5min)");
}

std::string step_name(std::size_t position) { return fmt::format("step {}", position); }

sql::Pattern row_pattern_of(const detail::Sequence& sequence) {
  sql::Pattern whole;
  // A step, with each not_followed_by() before it. An optional one is left out with its gap, which would
  // otherwise pass over the events of later steps.
  sql::Pattern group;
  for (std::size_t position = 0; position < sequence.steps.size(); ++position) {
    const PatternStep& step = sequence.steps[position];
    group.parts.push_back(part_of(step, position));
    if (step.link == Link::not_followed_by && position + 1 < sequence.steps.size()) continue;
    if (may_be_left_out(step)) group = repetition(std::move(group), 0, 1, step.is_reluctant);
    whole.parts.push_back(std::exchange(group, {}));
  }
  return whole;
}

std::string describe_sequence(const detail::Sequence& sequence) {
  constexpr std::array links = {".next", ".followed_by", ".not_followed_by"};
  std::string text;
  for (const PatternStep& step : sequence.steps) {
    text += text.empty() ? "where" : links[std::to_underlying(step.link)];
    text += step.compare ? "(event, previous)" : "(event)";
    if (is_repeated(step))
      text += step.most ? fmt::format(".times({}, {})", step.least, *step.most) : ".one_or_more()";
    if (step.is_optional) text += ".optional()";
    if (step.is_reluctant) text += ".reluctant()";
  }
  if (sequence.within) text += fmt::format(".within({}ms)", sequence.within->count());
  if (sequence.gives_timeouts) text += ".with_timeouts()";
  if (sequence.overlaps) text += ".overlapping()";
  return text;
}

}  // namespace weir::library
