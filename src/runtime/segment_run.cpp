#include "runtime/segment_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "plan/layout.hpp"
#include "runtime/row_json.hpp"

namespace weir::runtime {
namespace {

/// What falls due is handled in steps of this many, so that the output of a step stays small.
constexpr std::size_t firings_per_step = 1024;
constexpr std::size_t bytes_per_step = std::size_t{8} << 20U;
/// A sender whose clock is further behind than this is believed all the same.
constexpr std::int64_t greatest_skew_millis = 60'000;

Fault foreign_record() { return {.message = "weir did not write this record of its repartition topic"}; }

}  // namespace

bool SegmentRun::see(std::int64_t timestamp) {
  had_rows_ = true;
  if (!is_usable(timestamp) ||
      !watermark_.see(operators::earlier_by(timestamp, query_.time.allowed_lateness)))
    return true;
  return work();
}

Verdict SegmentRun::refuse_time(const Door& door, std::int64_t time) {
  task_.accounts.count(task_.accounts.counts(door.checkpoint.step).in);
  return Fault{.stage = FaultStage::time,
               .message = time < 0 ? "the record has no timestamp, or one before 1970"
                                   : fmt::format("the event time {} is beyond any date", time)};
}

bool SegmentRun::receive(std::size_t feed, const Record& record) {
  Feed& from = feeds_[feed];
  const std::optional<Envelope> envelope = open_envelope(record, from.senders);
  if (!envelope) return reject(record, foreign_record());
  const bool has_moved = watermark_.hear(feed, envelope->sender, envelope->watermark, envelope->standing);
  if (!envelope->row && is_from_before_start(record)) watermark_.doubt(feed, envelope->sender);
  if (has_moved && !work()) return false;
  if (!envelope->row) return true;

  had_rows_ = had_rows_ || from.moves_time;
  may_have_due_ = true;
  context_.begin_record();
  Record origin;
  Row row;
  if (!read_row(record, *envelope, *from.shape, from.columns, context_.arena(), origin, row))
    return reject(record, foreign_record());
  const Verdict fault = task_.accounts.run(repartitioned_->step, std::array{from.port}, row, context_);
  return !fault || task_.accounts.fail(*repartitioned_, origin, *fault, row_json(row, *from.shape));
}

bool SegmentRun::is_from_before_start(const Record& record) const {
  return record.timestamp < started_at_ &&
         task_.outlet.wiring.wall_clock() - started_at_ < greatest_skew_millis;
}

bool SegmentRun::reject(const Record& record, const Fault& fault) {
  task_.accounts.count(task_.accounts.counts(repartitioned_->step).in);
  return task_.accounts.fail(*repartitioned_, record, fault);
}

std::int64_t SegmentRun::time_of(std::size_t feed, const Record& record) const {
  const std::optional<Envelope> envelope = open_envelope(record, feeds_[feed].senders);
  if (!envelope) return operators::start_of_time;
  if (!envelope->row) {
    // An idle sender lets time go as far as any other has come, so one stream's watermark must not overtake
    // what another's sender said long before.
    const auto is_stream = [](const Feed& any) { return any.has_events; };
    const bool has_rival = is_stream(feeds_[feed]) && std::ranges::count_if(feeds_, is_stream) > 1;
    return has_rival ? envelope->watermark : operators::start_of_time;
  }
  return feeds_[feed].has_events ? envelope->timestamp : std::min(envelope->timestamp, frontier(feed));
}

bool SegmentRun::is_busy() {
  if (!is_behind_ && std::exchange(may_have_due_, false))
    is_behind_ = std::ranges::any_of(node_order_, [](const NodeRun* node) { return node->code->has_due(); });
  return is_behind_;
}

bool SegmentRun::work() {
  is_behind_ = true;
  for (NodeRun* node : node_order_) node->time = watermark_.value();
  for (auto& [way, sending] : senders_) sending.time = watermark_.value();
  std::size_t firings = 0;
  std::size_t bytes = 0;
  // A node's time moves only once those before it have given all that is due.
  for (const NodeRun* next : node_order_) {
    const NodeRun& node = *next;
    operators::Stateful& code = *node.code;
    code.set_watermark(watermark_.is_closed() && code.closes() ? operators::end_of_time : node.time);
    while (code.is_firing() || code.has_due()) {
      if ((++firings > firings_per_step || bytes > bytes_per_step) && !code.is_firing()) return true;
      if (!fire(node)) return false;
      bytes += context_.counts().written_bytes;
    }
    if (node.time_of_next != nullptr)
      *node.time_of_next = std::min(*node.time_of_next, code.hold_back(node.time));
  }
  for (const auto& [way, sending] : senders_) sending.sender->set_watermark(sending.time);
  is_behind_ = false;
  return true;
}

bool SegmentRun::fire(const NodeRun& node) {
  context_.begin_record();
  std::optional<operators::Firing> firing = node.code->fire(context_);
  if (!firing) return true;
  if (firing->row.origin != nullptr) return hand_on(node, *firing);
  const plan::Stream& source = task_.blueprint.plan.streams[query_.reads.front().stream];
  const Record origin{.topic = source.topics.front().name,
                      .partition = task_.partition,
                      .offset = no_offset,
                      .timestamp = firing->row.timestamp};
  firing->row.origin = &origin;
  return hand_on(node, *firing);
}

bool SegmentRun::hand_on(const NodeRun& node, const operators::Firing& firing) {
  const std::array next{firing.is_input ? node.in_order : node.next};
  const Verdict fault = task_.accounts.run(timed_->step, std::span(next).first(context_.reported() ? 0 : 1),
                                           firing.row, context_);
  if (!fault) return true;
  const plan::Node& planned = *node.planned->node;
  const operators::Shape& shape = firing.is_input ? planned.inputs.front().shape : planned.output;
  return task_.accounts.fail(*timed_, *firing.row.origin, *fault, row_json(firing.row, shape));
}

void SegmentRun::tick(Reading reading, std::int64_t now, Output& out) {
  // Its watermark may be ahead of rows that were taken back.
  if (task_.accounts.has_stopped()) return;
  if (std::exchange(had_rows_, false) || now < quiet_since_) quiet_since_ = now;
  Standing standing;
  if (reading == Reading::caught_up) {
    const std::int64_t quiet = now - quiet_since_;
    // With IDLE_TIMEOUT its time goes on, so the others need not be let past.
    const bool is_idle = quiet >= Standing::idle_millis && !(query_.time.idle_timeout && may_give_old_rows());
    standing = watermark_.with_upstream(
        {.status = is_idle ? Standing::Status::idle : Standing::Status::caught_up, .quiet_millis = quiet});
  } else if (reading == Reading::ended && (nodes_.empty() || is_finished())) {
    // Until then a close may yet bring rows, which would be late if the others had been let go.
    standing.status = Standing::Status::idle;
  }

  const bool is_quiet = standing.status != Standing::Status::busy || quiet_since_ == now;
  if (passes_quiet_time_ && is_quiet &&
      watermark_.pass_quiet_time(standing.quiet_millis, *query_.time.idle_timeout)) {
    is_behind_ = true;
  } else if (is_busy()) {
    standing = {};
  }
  for (const auto& [way, sending] : senders_) sending.sender->announce(standing, now, out);
}

bool SegmentRun::may_give_old_rows() const {
  return std::ranges::any_of(nodes_, [&](const auto& numbered) {
    const auto& [position, node] = numbered;
    const std::int64_t due = task_.shards.at(numbers_.changelogs[position])->next_due();
    const operators::Spec& spec = node.planned->node->spec;
    const bool gives_at_due_times =
        plan::orders_rows(spec) || std::holds_alternative<operators::Custom>(spec);
    return due != state::never &&
           (node.code->hold_back(node.time) < node.time || (gives_at_due_times && is_usable(due)));
  });
}

bool SegmentRun::is_finished() const {
  return std::ranges::all_of(inputs_, [&](TopicId input) { return finished_.contains(input); });
}

void SegmentRun::finish(TopicId input, Ending ending) {
  if (!std::ranges::contains(inputs_, input)) return;
  finished_.insert(input);
  if (!is_finished()) return;
  watermark_.release();
  if (ending == Ending::close) watermark_.close();
  is_behind_ = true;
}

void SegmentRun::write_down() {
  if (nodes_.empty()) return;
  for (const auto& [position, node] : nodes_) node.code->write_down();
  Buffer bytes;
  watermark_.write(bytes);
  if (bytes.view() == written_watermark_) return;
  written_watermark_ = bytes.view();
  home_of_watermark().put(operators::watermark_key, bytes.view(), state::never);
}

}  // namespace weir::runtime
