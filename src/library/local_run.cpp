#include "library/local_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "operators/event_time.hpp"

namespace weir::library {
namespace {

using runtime::Topic;

/// Time passes in steps, as on a real clock, since what one timeout gives may start another.
constexpr std::int64_t step_millis = 100;
constexpr std::int64_t most_steps = 1000;

/// The clock of the run whose tasks are at work on this thread. A wiring's clock can hold no data.
thread_local const LocalRun* working_run = nullptr;

runtime::Wiring wire(const runtime::Pipeline& pipeline, const runtime::LocalState& state) {
  return {.topics = std::vector<runtime::TopicWiring>(pipeline.topology().topics.size()),
          .placement = runtime::LocalPartitions(pipeline).place(),
          .global_tables = state.global_tables(),
          .wall_clock = [] { return working_run != nullptr ? working_run->now() : wall_clock_millis(); }};
}

bool is_pushed_to(const Topic& topic) { return topic.is_read && !topic.is_literal() && !topic.is_internal(); }
bool is_given_out(const Topic& topic) { return topic.is_written() && !topic.is_internal(); }

UsageError unknown_topic(const std::string& name, std::string_view verb, const std::vector<Topic>& topics,
                         bool (*is_such)(const Topic&)) {
  std::vector<std::string> known;
  for (const Topic& topic : topics) {
    if (is_such(topic)) known.push_back(topic.name);
  }
  const std::string list = known.empty() ? "none" : fmt::to_string(fmt::join(known, ", "));
  return UsageError(fmt::format("the application does not {} the topic {}", verb, quote(name)),
                    fmt::format("it {}s {}", verb, printable(list, 300)));
}

}  // namespace

LocalRun::LocalRun(runtime::Pipeline pipeline, std::optional<std::size_t> memory_bytes,
                   std::optional<std::int64_t> clock)
    : pipeline_(std::move(pipeline)),
      clock_(clock),
      state_(pipeline_, memory_bytes),
      wiring_(wire(pipeline_, state_)),
      tasks_(pipeline_, wiring_, state_.storage(),
             [this](runtime::Output& /*out*/) {
               collect();
               return true;
             }),
      next_offsets_(pipeline_.topology().topics.size()),
      sampled_(pipeline_.topology().steps.size()) {}

std::int64_t LocalRun::now() const { return clock_ ? *clock_ : wall_clock_millis(); }

runtime::TopicId LocalRun::require_read(const std::string& topic) const {
  const runtime::Topology& topology = pipeline_.topology();
  const std::optional<runtime::TopicId> id = topology.find_topic(topic);
  if (id && is_pushed_to(topology.topics[*id])) return *id;
  throw unknown_topic(topic, "read", topology.topics, is_pushed_to);
}

void LocalRun::require_written(const std::string& topic) const {
  const runtime::Topology& topology = pipeline_.topology();
  const std::optional<runtime::TopicId> id = topology.find_topic(topic);
  if (id ? !is_given_out(topology.topics[*id]) : std::ranges::none_of(topology.topics, &Topic::is_router))
    throw unknown_topic(topic, "write", topology.topics, is_given_out);
}

// The tasks give false only at fail_on_error or when a flush does, and neither happens here.

void LocalRun::push(const v1::Message& message) {
  const runtime::TopicId topic = require_read(message.topic);
  if (is_closed_) throw UsageError("the session is closed, so nothing can be pushed");
  std::vector<Header> headers;
  headers.reserve(message.headers.size());
  for (const auto& [name, value] : message.headers) headers.push_back({.name = name, .value = value});
  drive([&] {
    const Record record{
        .topic = pipeline_.topology().topics[topic].name,
        .offset = next_offsets_[topic]++,
        .timestamp = message.timestamp ? message.timestamp->time_since_epoch().count() : now(),
        .key = message.key,
        .value = message.value,
        .headers = headers};
    std::ignore = tasks_.process(topic, record, output_);
    // The quiet begins now, however long it is until the next call.
    if (pipeline_.topology().follows_wall_clock) std::ignore = tasks_.idle(output_);
  });
}

void LocalRun::idle() { advance(0); }

void LocalRun::advance(std::int64_t millis) {
  if (millis < 0) throw UsageError("the clock cannot go back");
  const std::int64_t steps = pipeline_.topology().follows_wall_clock
                                 ? std::clamp<std::int64_t>(millis / step_millis, 1, most_steps)
                                 : 1;
  drive([&] {
    for (std::int64_t left = steps; left > 0; --left) {
      const std::int64_t step = millis / left;
      millis -= step;
      if (clock_) clock_ = operators::later_by(*clock_, step);
      if (!is_closed_) std::ignore = tasks_.idle(output_);
    }
  });
}

void LocalRun::close() {
  drive([&] {
    if (!std::exchange(is_closed_, true)) std::ignore = tasks_.finish(runtime::Ending::close, output_);
  });
}

void LocalRun::drive(const std::function<void()>& work) {
  if (is_at_work_)
    throw UsageError("a step's function cannot use the session that runs it", "do that in a callback");
  if (has_failed_) throw RunError("the session has failed before, and cannot go on");
  const LocalRun* outer = std::exchange(working_run, this);
  is_at_work_ = true;
  std::exception_ptr failure;
  try {
    if (!std::exchange(has_started_, true)) write_literals();
    work();
    collect();
  } catch (...) {
    failure = std::current_exception();
  }
  is_at_work_ = false;
  working_run = outer;
  has_failed_ = failure != nullptr;
  if (failure) std::rethrow_exception(failure);
}

void LocalRun::write_literals() {
  const std::vector<Topic>& topics = pipeline_.topology().topics;
  for (runtime::TopicId id = 0; id < topics.size(); ++id) {
    for (std::int64_t row = 0; row < std::ssize(topics[id].literal_rows); ++row)
      std::ignore =
          tasks_.process(id, {.topic = topics[id].name, .offset = row, .timestamp = now()}, output_);
  }
}

void LocalRun::collect() {
  for (const runtime::OutputRecord& record : output_.records) {
    const Topic& topic = pipeline_.topology().topics[record.topic];
    v1::Message message{
        .topic = record.routed_to.empty() ? topic.name : std::string(record.routed_to),
        .key = std::optional<std::string>(record.key),
        .value = std::optional<std::string>(record.value),
        .timestamp = v1::Timestamp(v1::Duration(record.timestamp ? *record.timestamp : now()))};
    message.headers.reserve(record.headers.size());
    for (const Header& header : record.headers)
      message.headers.emplace_back(header.name, std::optional<std::string>(header.value));
    results_.push_back(
        {.kind = topic.takes_dead_letters ? Result::Kind::may_be_dead_letter : Result::Kind::record,
         .message = std::move(message)});
  }
  for (const runtime::ConsoleRow& row : output_.console) {
    if (is_shown(row.step))
      results_.push_back({.kind = Result::Kind::row, .message = v1::Message{.value = std::string(row.json)}});
  }
  output_.clear();
}

bool LocalRun::is_shown(runtime::StepId step) {
  const runtime::Step& own = pipeline_.topology().steps[step];
  if (sampled_[step].seen++ % own.interval != 0) return false;
  return !own.limit || sampled_[own.first_of_statement].shown_by_statement++ < *own.limit;
}

}  // namespace weir::library
