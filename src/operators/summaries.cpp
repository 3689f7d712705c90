#include "operators/summaries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "operators/stateful.hpp"

namespace weir::operators {
namespace {

using Call = LookBackPlan::Call;

// A summary's first byte says what follows: each call's state, or a message.
constexpr char states_tag = 'S';
constexpr char failure_tag = 'F';
constexpr Summary too_large = "Fthe state of an aggregate over this frame is too large to store";

bool has_failed(Summary summary) { return summary.starts_with(failure_tag); }

std::string describe_failure(const Call& call, const expr::Frame& frame) {
  return fmt::format("{} failed: {}", call.label, *frame.failure);
}

/// Gives the calls' states in turn.
class States {
 public:
  explicit States(Summary summary) : is_empty_(summary.empty()), reader_(summary.substr(is_empty_ ? 0 : 1)) {}

  std::string_view next() {
    if (is_empty_) return {};
    const std::string_view state = reader_.text();
    require_sound(reader_);
    return state;
  }

 private:
  bool is_empty_;
  packed::Reader reader_;
};

bool counts_for(const Call& call, const Row& row) {
  if (!call.filter) return true;
  const Value holds = row.columns[*call.filter];
  return !holds.is_null() && holds.as_boolean();
}

}  // namespace

Summaries::Summaries(std::span<const Call> calls)
    : calls_(calls), any_includes_(!std::ranges::all_of(calls, &Call::excludes_current_row)) {}

template <class Change>
Summary Summaries::change_each(Arena& arena, Change change) {
  expr::Frame frame{.arena = arena};
  summary_.clear();
  summary_ += states_tag;
  for (const Call& call : calls_) {
    state_.clear();
    change(call, frame);
    if (frame.failure) return arena.copy(failure_tag + describe_failure(call, frame));
    packed::put_text(summary_, state_.view());
  }
  return arena.copy(summary_.view());
}

Summary Summaries::add(Summary earlier, const Row& row, std::int64_t sequence, Arena& arena) {
  if (has_failed(earlier)) return earlier;
  States states(earlier);
  return change_each(arena, [&](const Call& call, expr::Frame& frame) {
    const std::string_view state = states.next();
    if (!counts_for(call, row)) {
      state_ += state;
      return;
    }
    const std::span<const Value> arguments = row.columns.subspan(call.first_argument, call.argument_count);
    call.code->add(state, {.arguments = arguments, .sequence = sequence}, state_, frame);
  });
}

Summary Summaries::merge(Summary earlier, Summary later, Arena& arena) {
  if (later.empty() || has_failed(earlier)) return earlier;
  if (earlier.empty() || has_failed(later)) return later;
  States left(earlier);
  States right(later);
  return change_each(arena, [&](const Call& call, expr::Frame& frame) {
    const std::string_view first = left.next();
    const std::string_view second = right.next();
    // A state that has seen no value stays without bytes, and so can be told from a sum of 0.
    if (first.empty() || second.empty()) {
      state_ += first.empty() ? second : first;
    } else {
      call.code->merge(first, second, state_, frame);
    }
  });
}

Summary Summaries::fit(Summary summary, std::size_t room) {
  return summary.size() <= std::max(room, too_large.size()) ? summary : too_large;
}

Verdict Summaries::failure_of(Summary summary) {
  if (!has_failed(summary)) return std::nullopt;
  return Fault{.stage = FaultStage::expression, .message = std::string(summary.substr(1))};
}

Verdict Summaries::results(Summary without, Summary with, std::span<Value> out, Arena& arena) const {
  expr::Frame frame{.arena = arena};
  States before(without);
  States after(with);
  for (std::size_t i = 0; i < calls_.size(); ++i) {
    const Call& call = calls_[i];
    const std::string_view excluding = before.next();
    const std::string_view including = after.next();
    const std::string_view state = call.excludes_current_row ? excluding : including;
    out[i] = state.empty() && call.is_null_if_empty ? Value() : call.code->result(state, frame);
    if (frame.failure)
      return Fault{.stage = FaultStage::expression, .message = describe_failure(call, frame)};
  }
  return std::nullopt;
}

}  // namespace weir::operators
