#include "runtime/monitor.hpp"

#include <algorithm>
#include <utility>

namespace weir::runtime {
namespace {

constexpr std::chrono::milliseconds report_interval{250};
/// A wait for the registry is over if nothing is heard of it for this long.
constexpr std::chrono::seconds registry_silence{2};

}  // namespace

Monitor::Post::Post(Monitor* monitor) : monitor_(monitor) {
  publish({.is_joining = true});
  due_ = {};
}

Monitor::Post::~Post() {
  if (monitor_ == nullptr) return;
  const std::scoped_lock lock(monitor_->mutex_);
  monitor_->reports_.erase(this);
}

bool Monitor::Post::is_due() const { return monitor_ != nullptr && Clock::now() >= due_; }

void Monitor::Post::publish(Vitals vitals) {
  if (monitor_ == nullptr) return;
  Report report{.at = Clock::now(), .vitals = std::make_shared<const Vitals>(std::move(vitals))};
  due_ = report.at + report_interval;
  const std::scoped_lock lock(monitor_->mutex_);
  std::swap(monitor_->reports_[this], report);
}

void Monitor::note_registry_wait() {
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  if (now > registry_wait_over_) registry_wait_begun_ = now;
  registry_wait_over_ = now + registry_silence;
}

void Monitor::note_commit(Clock::duration time, bool has_succeeded) {
  const double seconds = std::chrono::duration<double>(time).count();
  const std::size_t bucket =
      std::ranges::lower_bound(Commits::bounds_seconds, seconds) - Commits::bounds_seconds.begin();
  const std::scoped_lock lock(mutex_);
  if (!has_succeeded) {
    ++commits_.failed;
    return;
  }
  if (bucket < commits_.within.size()) ++commits_.within[bucket];
  ++commits_.count;
  commits_.seconds += seconds;
}

void Monitor::end_writing(const Output& output) {
  ++writes_;
  const std::scoped_lock lock(mutex_);
  excerpts_.take(output);
}

void Monitor::add(Excerpts excerpts) {
  const std::scoped_lock lock(mutex_);
  excerpts_.add(std::move(excerpts));
}

Monitor::Snapshot Monitor::snapshot() const {
  Snapshot snapshot{.stage = stage_, .is_kafka_in_reach = is_kafka_in_reach_, .writes = writes_};
  const std::scoped_lock lock(mutex_);
  snapshot.commits = commits_;
  if (const Clock::time_point now = Clock::now(); now <= registry_wait_over_)
    snapshot.registry_wait = now - registry_wait_begun_;
  snapshot.workers.reserve(reports_.size());
  for (const auto& [post, report] : reports_) snapshot.workers.push_back(report);
  return snapshot;
}

Excerpts Monitor::collect() {
  const std::scoped_lock lock(mutex_);
  return excerpts_.release();
}

void CommitNotes::take(const Output& output) {
  if (monitor_ != nullptr) excerpts_.take(output);
}

void CommitNotes::begin_commit() {
  if (monitor_ != nullptr) begun_ = Monitor::Clock::now();
}

void CommitNotes::end_commit(bool has_succeeded) {
  if (monitor_ != nullptr) monitor_->note_commit(Monitor::Clock::now() - begun_, has_succeeded);
}

void CommitNotes::show() {
  if (monitor_ != nullptr) monitor_->add(excerpts_.release());
}

void CommitNotes::clear() {
  if (monitor_ != nullptr) excerpts_ = monitor_->make_excerpts();
}

}  // namespace weir::runtime
