#include "transport/files/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "runtime/local_state.hpp"
#include "transport/files/row_file.hpp"

namespace weir::files {

using runtime::TopicId;

Inputs::Inputs(std::span<const InputRoute> routes, const runtime::Pipeline& pipeline,
               runtime::Progress& progress, const StopCheck& stop)
    : pipeline_(pipeline), progress_(progress) {
  const std::vector<runtime::Topic>& topics = pipeline.topology().topics;
  files_.reserve(routes.size());
  std::uint64_t bytes = 0;
  for (const InputRoute& route : routes) {
    const InputFile& file = files_.emplace_back(route.path, stop, route.read_ahead);
    if (route.topic) fed_by_rows_.push_back(*route.topic);
    if (!file.is_regular()) continue;
    refuse_foreign_file(file, route.topic && topics[*route.topic].rows.syntax != runtime::RowSyntax::text);
    bytes += file.size();
  }
  if (can_be_read_again()) progress.total = bytes;

  for (TopicId id = 0; id < topics.size(); ++id) {
    if (topics[id].is_literal())
      openers_.emplace_back([this, id] { return open_literal_rows(pipeline_.topology(), id); });
  }
  const bool has_two_passes = replay() != nullptr && replay()->is_regular() &&
                              std::ranges::any_of(topics, &runtime::Topic::loads_first);
  plan_row_files(/*loads_first=*/true);
  if (has_two_passes) plan_replay(Pass::first);
  plan_row_files(/*loads_first=*/false);
  if (replay() != nullptr) plan_replay(has_two_passes ? Pass::rest : Pass::whole);
}

const runtime::Topic& Inputs::topic_of(std::size_t file) const {
  return pipeline_.topology().topics[fed_by_rows_[file]];
}

const InputFile* Inputs::replay() const {
  return files_.size() > fed_by_rows_.size() ? &files_.back() : nullptr;
}

void Inputs::plan_row_files(bool loads_first) {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < fed_by_rows_.size(); ++i) {
    if (topic_of(i).loads_first == loads_first) chosen.push_back(i);
  }
  std::ranges::stable_partition(chosen, [&](std::size_t i) { return topic_of(i).is_table; });

  const bool order_matters = runtime::has_state(pipeline_.topology());
  const auto has_times = [&](std::size_t i) {
    return pipeline_.make_clock(fed_by_rows_[i]) != nullptr ||
           (order_matters && is_timed_by_arrival(files_[i], topic_of(i)));
  };
  if (chosen.size() < 2 || std::ranges::none_of(chosen, has_times)) {
    for (const std::size_t i : chosen) openers_.emplace_back([this, i] { return open_rows_of(i); });
    return;
  }
  openers_.emplace_back([this, chosen] {
    std::vector<TimedSource> inputs;
    inputs.reserve(chosen.size());
    for (const std::size_t i : chosen)
      inputs.push_back({.source = open_rows_of(i), .clock = pipeline_.make_clock(fed_by_rows_[i])});
    return merge_by_time(std::move(inputs));
  });
}

void Inputs::plan_replay(Pass pass) {
  openers_.emplace_back([this, pass] {
    return open_record_file(*replay(), pipeline_.topology(), fed_by_rows_, pass, forms_, progress_.done);
  });
}

void Inputs::require_times() const {
  for (std::size_t i = 0; i < fed_by_rows_.size(); ++i) {
    const runtime::Topic& topic = topic_of(i);
    if (!topic.timed_by || is_timed_by_arrival(files_[i], topic)) continue;
    throw UsageError(fmt::format("{} goes by the time of the records of {}, but the rows of {} have none",
                                 printable(*topic.timed_by), quote(topic.name), files_[i].name()),
                     "name the column that holds it: add TIMESTAMP='column' to the source's WITH clause");
  }
}

void Inputs::when_quiet(const std::function<void()>& act) {
  // The merge holds another stream's rows back while a pipe is quiet, and time must not pass them.
  const auto is_stream = [&](TopicId id) { return !pipeline_.topology().topics[id].is_table; };
  if (std::ranges::count_if(fed_by_rows_, is_stream) > 1) {
    if (!can_be_read_again())
      log::warn("IDLE_TIMEOUT has no effect where a pipe is merged with another stream's file");
    return;
  }
  for (InputFile& file : files_) file.when_quiet(act);
}

runtime::Placement Inputs::place() const {
  runtime::LocalPartitions partitions(pipeline_);
  if (replay() != nullptr && replay()->is_regular() && !pipeline_.topology().stateful_queries.empty())
    find_partitions(*replay(), pipeline_.topology(), fed_by_rows_, partitions);
  return partitions.place();
}

std::unique_ptr<Source> Inputs::open_rows_of(std::size_t file) {
  return open_row_file(files_[file], pipeline_.topology(), fed_by_rows_[file], forms_, progress_.done);
}

bool Inputs::can_be_read_again() const { return std::ranges::all_of(files_, &InputFile::is_regular); }

bool Inputs::read(Batch& batch) {
  while (!source_ || !source_->read(batch)) {
    interrupted_ = source_ && source_->interrupted();
    if (interrupted_ || next_ == openers_.size()) return false;
    source_ = openers_[next_++]();
  }
  return true;
}

}  // namespace weir::files
