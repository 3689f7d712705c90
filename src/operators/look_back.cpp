#include "operators/look_back.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "operators/in_order.hpp"
#include "operators/look_back_plan.hpp"
#include "operators/sliding_rows.hpp"
#include "state/storage.hpp"

namespace weir::operators {
namespace {

using Frame = LookBackPlan::Frame;

/// Each frame has one entry for a key, under the frame's number and the key. A sliding one has more below it.
class LookingBack final : public InOrder {
 public:
  LookingBack(const LookBackPlan& plan, const Site& site) : InOrder(site), kept_columns_(plan.kept_columns) {
    for (const Frame& frame : plan.frames) frames_.emplace_back(frame, site);
  }

  Verdict take_in_order(const Row& row, Context& context) override {
    std::ranges::copy(row.columns.first(kept_columns_), columns().begin());
    std::span<Value> results = columns().subspan(kept_columns_);
    Verdict spoilt;
    char number = 0;
    for (FrameRun& run : frames_) {
      key_.clear();
      key_ += number++;
      packed::put_key(key_, row.columns, site().left.keys());
      const bool slides = run.frame.kind == Frame::Kind::rows || run.frame.kind == Frame::Kind::range;
      if (Verdict fault =
              slides ? slide(run, row, results, spoilt, context) : grow(run, row, results, context))
        return fault;
      results = results.subspan(run.frame.calls.size());
    }
    if (spoilt) {
      // The earlier rows are at fault. If this one were taken back, a ROWS frame would never get past them.
      context.report(std::move(*spoilt));
      return std::nullopt;
    }
    Row result = row;
    result.columns = columns();
    return emit(result, row, context);
  }

 private:
  struct FrameRun {
    FrameRun(const Frame& planned, const Site& site)
        : frame(planned), summaries(planned.calls), rows(site.shard, site.max_entry_bytes, summaries) {}

    const Frame& frame;
    Summaries summaries;
    SlidingRows rows;
  };

  std::optional<Firing> expire(const state::Shard::Due& due, Context& context) override {
    if (due.key.empty() || static_cast<unsigned char>(due.key.front()) >= frames_.size())
      throw state::CorruptState("the stored state of a query is malformed");
    FrameRun& run = frames_[static_cast<unsigned char>(due.key.front())];
    if (run.frame.kind != Frame::Kind::range) return std::nullopt;
    run.rows.open(due.key, due.value, context.arena());
    run.rows.pop();
    if (run.rows.size() > 0) shard().put(due.key, run.rows.header(), next_drop(run));
    return std::nullopt;
  }

  /// When the oldest row leaves the frame.
  static std::int64_t next_drop(const FrameRun& run) {
    if (run.frame.kind != Frame::Kind::range) return state::never;
    return later_by(run.rows.oldest_time(), run.frame.length + 1);
  }

  /// When a frame that only grows starts afresh, if no row comes after one at `time`.
  static std::int64_t end_after(const Frame& frame, std::int64_t time) {
    if (frame.kind == Frame::Kind::session) return later_by(time, frame.length + 1);
    if (frame.kind == Frame::Kind::tumbling) return later_by(time - (time % frame.length), frame.length);
    return state::never;
  }

  /// The entry is the time at which the frame ends, and its summary.
  Verdict grow(FrameRun& run, const Row& row, std::span<Value> results, Context& context) {
    Arena& arena = context.arena();
    Summary without;
    if (const Bytes stored = shard().get(key_.view())) {
      packed::Reader reader(*stored);
      if (reader.integer() > row.timestamp) without = arena.copy(reader.rest());
      require_sound(reader);
    }
    const Summary with = run.summaries.add(without, row, 0, arena);
    if (Verdict fault = Summaries::failure_of(with)) return fault;
    if (Verdict fault = run.summaries.results(without, with, results, arena)) return fault;
    const std::int64_t end = end_after(run.frame, row.timestamp);
    value_.clear();
    packed::put_integer(value_, end);
    value_ += with;
    return put(key_.view(), value_.view(), end, context);
  }

  /// Sets `spoilt` if the frame cannot be aggregated even without this row.
  Verdict slide(FrameRun& run, const Row& row, std::span<Value> results, Verdict& spoilt, Context& context) {
    Arena& arena = context.arena();
    SlidingRows& rows = run.rows;
    rows.open(key_.view(), shard().get(key_.view()).value_or(""), arena);
    const bool counts_rows = run.frame.kind == Frame::Kind::rows;
    while (counts_rows ? rows.size() > run.frame.length : rows.size() > 0 && next_drop(run) <= row.timestamp)
      rows.pop();

    const Summary own = run.summaries.add({}, row, rows.next_number(), arena);
    if (Verdict fault = Summaries::failure_of(Summaries::fit(own, site().max_entry_bytes))) return fault;
    const Summary without = rows.summary();
    if (Verdict earlier = Summaries::failure_of(without)) {
      spoilt = std::move(earlier);
    } else {
      const Summary with =
          run.summaries.any_includes_current_row() ? run.summaries.merge(without, own, arena) : own;
      if (Verdict fault = Summaries::failure_of(with)) return fault;
      if (Verdict fault = run.summaries.results(without, with, results, arena)) return fault;
    }
    rows.push(row.timestamp, own);
    return put(key_.view(), rows.header(), next_drop(run), context);
  }

  std::size_t kept_columns_;
  std::deque<FrameRun> frames_;
  Buffer key_;
  Buffer value_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const LookBack& spec, const Site& site) {
  return std::make_unique<LookingBack>(*spec.plan, site);
}

}  // namespace weir::operators
