#include "operators/recognition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "operators/holds.hpp"
#include "operators/in_order.hpp"
#include "operators/pattern_keys.hpp"
#include "pattern/measures.hpp"

namespace weir::operators {
namespace {

using pattern::Matcher;
using pattern::Result;

/// A key with more to give goes back to the shard after so many rows, so that there can be a commit.
constexpr std::size_t rows_per_firing = 256;

Verdict note(const pattern::Failure& failure, Context& context) {
  return context.note_failure(
      *failure.expression,
      {.arena = context.arena(), .failure = failure.message, .rejected = failure.is_rejection});
}

Fault excess_fault(pattern::Excess excess) {
  std::string what = fmt::format("take more than the limit of {} bytes", with_commas(limits::pattern_bytes));
  std::string_view hint = "a shorter WITHIN or a finer PARTITION BY would keep less";
  if (excess == pattern::Excess::rows)
    what = fmt::format("span more than the limit of {} rows", with_commas(limits::pattern_rows));
  if (excess == pattern::Excess::threads) {
    what = fmt::format("have more than the limit of {} threads", with_commas(limits::pattern_threads));
    hint =
        "conditions that read earlier rows keep them apart; a shorter WITHIN or a finer PARTITION BY would "
        "make fewer";
  }
  return {
      .stage = FaultStage::pattern,
      .message = fmt::format("the partial matches of this row's key {}, and are given up: {}", what, hint)};
}

Fault skip_fault(const pattern::Definition& definition, const pattern::Path& path) {
  const std::string name = printable(definition.skip_name.text);
  return {
      .stage = FaultStage::pattern,
      .message = path.count(definition.skip_target) == 0
                     ? fmt::format("AFTER MATCH SKIP goes to {0}, and the match has no row of {0}", name)
                     : fmt::format("AFTER MATCH SKIP goes to {}, which is the match's own first row", name)};
}

/// Results are given only by fire(), never for the row that completes them. So a match that cannot be written
/// is a dead letter of its own, and the key goes on.
class Recognizer final : public InOrder {
 public:
  Recognizer(const Recognition& spec, const Site& site)
      : InOrder(site),
        definition_(spec.program->definition),
        workspace_(*spec.program),
        keys_(site.shard, workspace_),
        measures_(definition_),
        input_(site.left.columns.size()) {
    if (!site.feeds_state) return;
    holds_.emplace(site.shard);
    queue_every_row();
  }

  Verdict take_in_order(const Row& row, Context& context) override {
    name_.clear();
    name_ += PatternKeys::entry_tag;
    packed::put_key(name_, row.columns, site().left.keys());
    bytes_.clear();
    packed::put(bytes_, row.columns.subspan(site().left.key_count), site().left.values());
    origins().pack(bytes_, *row.origin);
    stored_.clear();
    pattern::Rows::store(row.timestamp, bytes_.view(), stored_);
    if (Verdict fault =
            refuse_size(name_.view().size() + stored_.view().size() + PatternKeys::overhead_bytes))
      return fault;

    PatternKeys::Key& key = keys_.open(name_.view(), shard().get(name_.view()));
    key.matcher.rows().append(stored_.view());
    key.matcher.pass_time(row.timestamp);
    if (workspace_.program.conditions_look_ahead) {
      // It may be an earlier row that is tested now, and a failure is that row's.
      key.matcher.put_off();
    } else {
      advance(key.matcher, context);
    }
    if (close(key)) context.counts().kept = true;
    return std::nullopt;
  }

  std::optional<Firing> fire(Context& context) override {
    return firing_ != nullptr ? go_on(context) : InOrder::fire(context);
  }
  [[nodiscard]] bool is_firing() const override { return firing_ != nullptr; }

  [[nodiscard]] std::int64_t hold_back(std::int64_t watermark) const override {
    return std::min(watermark, holds_ ? holds_->earliest().value_or(watermark) : watermark);
  }

 private:
  void advance(Matcher& matcher, Context& context) {
    while (matcher.advance() == Matcher::Stop::failure) {
      if (Verdict fault = note(*workspace_.conditions.failure(), context)) context.report(std::move(*fault));
    }
  }

  std::optional<Firing> expire(const state::Shard::Due& due, Context& context) override {
    firing_ = &keys_.open(due.key, due.value);
    firing_->matcher.pass_time(due.time);
    rows_given_ = 0;
    return go_on(context);
  }

  std::optional<Firing> go_on(Context& context) {
    Matcher& matcher = firing_->matcher;
    while (true) {
      if (is_giving_) {
        if (const std::optional<std::int64_t> row = measures_.next_row()) return give(*row, context);
        is_giving_ = false;
        matcher.take();
      }
      const Matcher::Stop stop = matcher.advance();
      if (stop == Matcher::Stop::failure) {
        if (Verdict fault = note(*workspace_.conditions.failure(), context))
          return reject(matcher.failed_row(), std::move(*fault), context);
      } else if (stop == Matcher::Stop::result && rows_given_ < rows_per_firing) {
        measures_.begin(matcher.rows(), matcher.result());
        is_giving_ = true;
        // Going over a long match is work too, and counts towards the end of the task's step.
        const auto length =
            static_cast<std::size_t>(matcher.result().path.end() - matcher.result().path.start);
        rows_given_ += length / rows_per_firing;
        context.counts().written_bytes += length;
      } else {
        close(*std::exchange(firing_, nullptr));
        return std::nullopt;
      }
    }
  }

  Firing give(std::int64_t number, Context& context) {
    ++rows_given_;
    const Matcher& matcher = firing_->matcher;
    const Result& result = matcher.result();
    if (result.kind == Result::Kind::abandoned_row)
      return reject(number, excess_fault(matcher.progress().excess), context);

    Row row = read_row(number, context.arena());
    const std::size_t key_count = site().left.key_count;
    std::ranges::copy(row.columns.first(key_count), columns().begin());
    const std::span<Value> measures = columns().subspan(key_count, definition_.measures.size());
    if (definition_.gives_all_rows()) std::ranges::copy(row.columns.subspan(key_count), measures.end());
    row.columns = columns();
    if (result.kind == Result::Kind::timeout)
      row.timestamp = matcher.rows().time(result.path.start) + *definition_.within;

    if (result.kind == Result::Kind::unmatched_row) {
      std::ranges::fill(measures, Value());
    } else if (const std::optional<pattern::Failure> failure = measures_.compute(measures, context.arena())) {
      if (Verdict fault = note(*failure, context)) context.report(std::move(*fault));
    }
    if (result.kind == Result::Kind::match_without_skip) context.report(skip_fault(definition_, result.path));
    return {.row = row};
  }

  Firing reject(std::int64_t number, Fault fault, Context& context) {
    context.report(std::move(fault));
    return {.row = read_row(number, context.arena()), .is_input = true};
  }

  Row read_row(std::int64_t number, Arena& arena) {
    const Shape& shape = site().left;
    packed::Reader name(std::string_view(firing_->name).substr(1));
    name.key(shape.keys(), input_, arena);
    require_sound(name);
    const pattern::Rows& rows = firing_->matcher.rows();
    packed::Reader reader = rows.read(number);
    reader.values(shape.values(), std::span(input_).subspan(shape.key_count), arena);
    return {.columns = input_,
            .timestamp = rows.time(number),
            .null_key = shape.key_count == 0,
            .origin = &origins().unpack(reader, rows.time(number), arena)};
  }

  bool close(PatternKeys::Key& key) {
    if (holds_) {
      const Matcher& matcher = key.matcher;
      std::optional<std::int64_t> hold;
      // What it gives ends no earlier than the row with which it began to hold, and starts at a live row.
      if (matcher.holds_rows()) {
        hold = std::max(key.hold.value_or(matcher.progress().now),
                        matcher.rows().time(matcher.progress().next_start));
      }
      holds_->move(std::exchange(key.hold, hold), hold);
    }
    return keys_.close(key, next_sequence());
  }

  const pattern::Definition& definition_;
  pattern::Workspace workspace_;
  PatternKeys keys_;
  pattern::Measures measures_;
  std::optional<Holds> holds_;

  PatternKeys::Key* firing_ = nullptr;
  bool is_giving_ = false;
  std::size_t rows_given_ = 0;

  std::vector<Value> input_;
  Buffer name_;
  Buffer bytes_;
  Buffer stored_;
};

}  // namespace

std::unique_ptr<Stateful> make_operator(const Recognition& spec, const Site& site) {
  return std::make_unique<Recognizer>(spec, site);
}

}  // namespace weir::operators
