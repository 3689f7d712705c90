#include "transport/commit/redriver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"

namespace weir::commit {

void Redriver::restart(Lanes& lanes, const Offsets& committed) {
  rest();
  const std::optional<RedriveExtent> extent = log_ != nullptr ? log_->extent() : std::nullopt;
  for (auto& [place, lane] : lanes) {
    for (Inlet& inlet : lane.inlets()) {
      if (!inlet.takes_entries || inlet.cursor->redriven()) continue;
      // Nothing tells which entries it has had. The command sends it none until this is committed.
      inlet.cursor->pass_entries(
          extent ? RedriveMark{.log = extent->log, .next = extent->end, .passed_over = extent->end}
                 : RedriveMark());
      if (!extent || extent->end == 0) continue;
      log::warn(fmt::format(
          "{} partition {} of topic {}, so it will get none of the records that were redriven before; "
          "weir redrive lists any such as unknown",
          committed.contains(inlet.partition) ? "another tool has set the offset of"
                                              : "the group has no offset for",
          inlet.partition.number, quote(inlet.partition.topic)));
    }
  }
}

Pace Redriver::advance(Lanes& lanes, std::size_t steps, const Drive& drive) {
  const std::optional<RedriveExtent> extent = log_ != nullptr ? log_->extent() : std::nullopt;
  if (!extent) return rest();
  const Takers takers = takers_in(lanes, *extent);
  if (takers.empty()) return rest();
  if (!seek(takers, *extent)) return Pace::waiting;

  for (; steps > 0 && place_.next < extent->end; --steps) {
    if (!in_hand_) in_hand_ = reader_->next();
    if (!in_hand_) break;
    place_.next = std::min(in_hand_->offset, extent->end);
    if (place_.next == extent->end) break;
    if (hand_out(takers, *extent, drive) == Lane::Step::failed) return rest();
  }
  for (const auto& [partition, taker] : takers) {
    if (taker.inlet->next_entry(*extent) < place_.next) taker.inlet->cursor->pass_entries(place_);
  }
  if (place_.next >= extent->end) return rest();
  return steps == 0 ? Pace::working : Pace::waiting;
}

Redriver::Takers Redriver::takers_in(Lanes& lanes, const RedriveExtent& extent) {
  Takers takers;
  for (auto& [place, lane] : lanes) {
    // As any record does, an entry waits for the tables that load first.
    const bool is_loading =
        lane.inlets().size() > 1 && std::ranges::any_of(lane.inlets(), &Inlet::is_loading);
    if (!lane.is_open() || is_loading) continue;
    for (Inlet& inlet : lane.inlets()) {
      if (inlet.awaits_entries(extent))
        takers[{inlet.partition.topic, inlet.partition.number}] = {.lane = &lane, .inlet = &inlet};
    }
  }
  return takers;
}

bool Redriver::seek(const Takers& takers, const RedriveExtent& extent) {
  std::int64_t from = extent.end;
  for (const auto& [partition, taker] : takers) from = std::min(from, taker.inlet->next_entry(extent));
  from = std::max(from, extent.start);
  if (reader_ && !reader_->has_failed() && place_.log == extent.log && place_.next <= from) return true;
  rest();
  place_ = {.log = extent.log, .next = from};
  reader_ = log_->read(from);
  return reader_ != nullptr;
}

Lane::Step Redriver::hand_out(const Takers& takers, const RedriveExtent& extent, const Drive& drive) {
  if (in_hand_->is_end) {
    in_hand_.reset();
    return Lane::Step::none;
  }
  const RedriveMark after{.log = extent.log, .next = in_hand_->offset + 1};
  const std::optional<runtime::Redelivery> again = log_->open(*in_hand_);
  // The rows of a file are for its load.
  const auto found = again && !again->record.is_row
                         ? takers.find({again->record.topic, again->record.partition})
                         : takers.end();
  Lane::Step step = Lane::Step::none;
  if (found != takers.end() && found->second.inlet->next_entry(extent) < after.next) {
    Lane& lane = *found->second.lane;
    Inlet& inlet = *found->second.inlet;
    step = drive(lane, [&](Pending& pending) { return lane.redeliver(inlet, *again, after, pending); });
    if (step == Lane::Step::failed || inlet.next_entry(extent) < after.next) return step;
  }
  place_ = after;
  in_hand_.reset();
  return step;
}

Pace Redriver::rest() {
  in_hand_.reset();
  reader_.reset();
  return Pace::done;
}

}  // namespace weir::commit
