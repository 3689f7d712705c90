#include "operators/group.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "operators/stateful.hpp"

namespace weir::operators {
namespace {

/// The buffers count against no budget, so none keeps the room that a large state took.
constexpr std::size_t largest_kept_bytes = std::size_t{16} << 10U;

[[gnu::cold]] Fault failure_of(const Aggregation::Call& call, const expr::Frame& frame) {
  return {.stage = FaultStage::expression,
          .message = fmt::format("{} failed: {}", call.label, *frame.failure)};
}

}  // namespace

[[gnu::flatten]] void Group::read(std::string_view bytes) {
  if (bytes.empty()) {
    time = rows = 0;
    is_shown = false;
    std::ranges::fill(states_, std::string_view());
    return;
  }
  packed::Reader reader(bytes);
  is_shown = reader.byte() != 0;
  time = reader.integer();
  rows = spec_.retracts ? reader.integer() : 0;
  for (std::string_view& state : states_) state = reader.text();
  require_sound(reader);
}

[[gnu::flatten]] void Group::write(Buffer& out) const {
  out += static_cast<char>(is_shown);
  packed::put_integer(out, time);
  if (spec_.retracts) packed::put_integer(out, rows);
  for (const std::string_view state : states_) packed::put_text(out, state);
}

template <class Change>
Verdict Group::change_each(Arena& arena, Change change) {
  expr::Frame frame{.arena = arena};
  std::size_t first_argument = 0;
  turn_ = 1 - turn_;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const Aggregation::Call& call = spec_.calls[i];
    Buffer& out = changed_[i][turn_];
    if (out.view().size() > largest_kept_bytes) [[unlikely]]
      out = Buffer();
    out.clear();
    change(i, first_argument, out, frame);
    if (frame.failure) return failure_of(call, frame);
    states_[i] = out.view();
    first_argument += call.argument_count;
  }
  return std::nullopt;
}

Verdict Group::add(std::span<const Value> arguments, std::int64_t sequence, Arena& arena) {
  ++rows;
  return change_each(arena, [&](std::size_t i, std::size_t first, Buffer& out, expr::Frame& frame) {
    const Aggregation::Call& call = spec_.calls[i];
    call.code->add(states_[i],
                   {.arguments = arguments.subspan(first, call.argument_count), .sequence = sequence}, out,
                   frame);
  });
}

Verdict Group::remove(std::span<const Value> arguments, Arena& arena) {
  --rows;
  return change_each(arena, [&](std::size_t i, std::size_t first, Buffer& out, expr::Frame& frame) {
    const Aggregation::Call& call = spec_.calls[i];
    call.code->remove(states_[i], {.arguments = arguments.subspan(first, call.argument_count)}, out, frame);
  });
}

Verdict Group::merge(const Group& later, Arena& arena) {
  return change_each(arena, [&](std::size_t i, std::size_t /*first*/, Buffer& out, expr::Frame& frame) {
    spec_.calls[i].code->merge(states_[i], later.states_[i], out, frame);
  });
}

Verdict Group::results(std::span<Value> out, Arena& arena) const {
  expr::Frame frame{.arena = arena};
  for (std::size_t i = 0; i < states_.size(); ++i) {
    out[i] = spec_.calls[i].code->result(states_[i], frame);
    if (frame.failure) return failure_of(spec_.calls[i], frame);
  }
  return std::nullopt;
}

void Group::detach(Arena& arena) {
  for (std::string_view& state : states_) state = arena.copy(state);
}

}  // namespace weir::operators
