#include "transport/kafka/supervisor.hpp"

#include <fmt/format.h>

#include <optional>
#include <utility>

#include "base/error.hpp"
#include "runtime/monitor.hpp"
#include "transport/kafka/loader.hpp"
#include "transport/kafka/member_names.hpp"
#include "transport/kafka/redrive_topic.hpp"
#include "transport/kafka/worker.hpp"

namespace weir::kafka {
namespace {

using Stage = runtime::Monitor::Stage;

void set_stage(const runtime::Run& run, Stage stage) {
  if (run.monitor() != nullptr) run.monitor()->set_stage(stage);
}

}  // namespace

Supervisor::Supervisor(Job& job, Course& course)
    : job_(job), course_(course), topic_watch_(job), group_watch_(job), purger_(job) {
  if (runtime::GlobalTables* tables = job.layout.wiring.global_tables)
    feed_ = std::make_unique<GlobalFeed>(job, *tables);
}

bool Supervisor::run() {
  bool has_arrived = false;
  guard([&] { has_arrived = lead(); });
  // A task that waits for a registry listens to nothing else. But the request cannot be taken back.
  if (!is_corrupt_) job_.run.request_stop();
  threads_.clear();
  if (error_) std::rethrow_exception(error_);
  if (topic_watch_.is_in_reach()) purger_.purge();
  return has_arrived;
}

bool Supervisor::lead() {
  if (job_.finish_line != nullptr && !course_.has_finish_line) draw_finish_line();
  if (feed_) start_thread([this] { feed_->run(); });
  set_stage(job_.run, feed_ ? Stage::loading_global_tables : Stage::starting);
  await_global_tables();
  write_literals();
  if (!course_.literals.empty()) await_global_tables();
  start_workers();
  set_stage(job_.run, job_.layout.consumed().empty() ? Stage::started : Stage::left_to_workers);
  if (course_.open_files) {
    if (job_.run.stop_requested()) throw RunError("stopped before any file was loaded");
    if (job_.over) return false;
    course_.files = std::exchange(course_.open_files, nullptr)();
  }
  for (const auto& load : course_.files) start_loader(*load);
  while (!job_.stopping()) {
    if (at_finish_line()) return true;
    pause();
  }
  return false;
}

void Supervisor::guard(const std::function<void()>& work) {
  try {
    work();
  } catch (const state::CorruptState&) {
    fail(std::current_exception(), /*is_corruption=*/true);
  } catch (...) {
    fail(std::current_exception(), /*is_corruption=*/false);
  }
}

void Supervisor::fail(std::exception_ptr error, bool is_corruption) {
  const std::scoped_lock lock(mutex_);
  if (error_) return;
  error_ = std::move(error);
  is_corrupt_ = is_corruption;
  job_.over = true;
}

void Supervisor::start_thread(std::function<void()> work) {
  threads_.emplace_back([this, work = std::move(work)] { guard(work); });
}

void Supervisor::start_loader(Load& load) {
  ++loading_;
  threads_.emplace_back([this, &load] {
    guard([&] {
      Loader(job_, load).run();
      if (job_.finish_line != nullptr && load.is_complete()) job_.finish_line->note_loaded(load.topic());
    });
    --loading_;
  });
}

void Supervisor::write_literals() {
  for (const auto& load : course_.literals) start_loader(*load);
  while (loading_ > 0 && !job_.stopping()) pause();
}

void Supervisor::start_workers() {
  if (job_.layout.consumed().empty()) return;
  for (int index = 0; index < job_.run.options().workers && !job_.stopping(); ++index) {
    start_thread(
        [this, member = member_name(course_.instance, job_.layout, index)] { Worker(job_, member).run(); });
  }
}

void Supervisor::await_global_tables() {
  if (!feed_) return;
  std::optional<Offsets> ends;
  for (const Deadline patience(timing::repeat_warning); !job_.stopping(); pause()) {
    if (!ends) {
      Attempt<Offsets> answer = job_.cluster.offsets_at(Mark::end, feed_->partitions());
      if (!answer) {
        job_.diagnostics.tolerate("read the end offsets", answer.error());
        continue;
      }
      ends = *std::move(answer);
    }
    const std::optional<Partition> behind = feed_->behind(*ends);
    if (!behind) return;
    if (!patience.passed()) continue;
    job_.diagnostics.warn("global",
                          fmt::format("still reading a GLOBAL table from {}, or waiting for an open "
                                      "transaction there",
                                      describe(*behind)));
  }
}

void Supervisor::pause() {
  job_.cluster.serve_events();
  topic_watch_.check_if_due();
  if (job_.run.monitor() != nullptr) job_.run.monitor()->set_kafka_in_reach(topic_watch_.is_in_reach());
  if (topic_watch_.is_in_reach()) {
    group_watch_.check_if_due();
    purger_.purge_if_due();
    if (job_.finish_line == nullptr) job_.redrive.look_if_due();
  }
  std::this_thread::sleep_for(timing::tick);
}

void Supervisor::draw_finish_line() {
  while (!job_.stopping()) {
    // As for the inputs, the goal in the redrive topic is from an earlier look than the limit.
    job_.finish_line->await_entries(job_.redrive.extent());
    const Attempt<void> drawn = job_.finish_line->draw().and_then([&] { return job_.redrive.look(); });
    course_.has_finish_line = drawn.has_value();
    if (drawn) return;
    job_.diagnostics.tolerate("read the end offsets", drawn.error());
    pause();
  }
}

bool Supervisor::at_finish_line() {
  if (job_.finish_line == nullptr) return false;
  const Attempt<bool> reached = job_.finish_line->reached();
  if (!reached) job_.diagnostics.tolerate("read the group's offsets", reached.error());
  return reached.value_or(false);
}

}  // namespace weir::kafka
