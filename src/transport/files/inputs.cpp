#include "transport/files/inputs.hpp"

#include <algorithm>
#include <utility>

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
  plan_row_files();
  if (files_.size() == fed_by_rows_.size()) return;
  openers_.emplace_back([this] {
    return open_record_file(files_.back(), pipeline_.topology(), fed_by_rows_, forms_, progress_.done);
  });
}

void Inputs::plan_row_files() {
  const auto has_clock = [&](TopicId topic) { return pipeline_.make_clock(topic) != nullptr; };
  if (fed_by_rows_.size() < 2 || std::ranges::none_of(fed_by_rows_, has_clock)) {
    for (std::size_t i = 0; i < fed_by_rows_.size(); ++i)
      openers_.emplace_back([this, i] { return open_rows_of(i); });
    return;
  }
  openers_.emplace_back([this] {
    std::vector<TimedSource> inputs;
    inputs.reserve(fed_by_rows_.size());
    for (std::size_t i = 0; i < fed_by_rows_.size(); ++i)
      inputs.push_back({.source = open_rows_of(i), .clock = pipeline_.make_clock(fed_by_rows_[i])});
    return merge_by_time(std::move(inputs));
  });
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
