#include "transport/files/relay.hpp"

#include <fmt/format.h>

#include <deque>
#include <memory>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/log.hpp"

namespace weir::files {
namespace {

/// The finished batches that a worker may keep while it does the next. With none, all go at the pace of the
/// slowest core.
constexpr std::size_t longest_lead = 3;

void process(const Batch& batch, runtime::LocalTasks& tasks, runtime::Output& out) {
  auto rejection = batch.rejections.begin();
  for (std::size_t i = 0; i < batch.entries.size(); ++i) {
    const auto& [topic, record] = batch.entries[i];
    const bool rejected = rejection != batch.rejections.end() && rejection->entry == i;
    if (!(rejected ? tasks.reject(topic, record, (rejection++)->fault, out)
                   : tasks.process(topic, record, out))) {
      return;
    }
  }
}

}  // namespace

/// A batch, and what has become of it.
struct Relay::Parcel {
  Batch batch;
  runtime::Output out;
  std::exception_ptr error;
  /// In the order of reading.
  std::uint64_t number = 0;
  bool is_last = false;
};

struct Relay::Worker {
  Worker(Relay& relay, const Ends& given)
      : ends(given),
        tasks(relay.pipeline_, relay.wiring_, relay.storage_,
              [this, &relay](runtime::Output& /*out*/) { return relay.deliver_so_far(*this); }) {}

  void take_a_spare() {
    if (spare.empty()) spare.push_back(std::make_unique<Parcel>());
    in_hand = std::move(spare.back());
    spare.pop_back();
  }

  const Ends& ends;
  runtime::LocalTasks tasks;
  std::unique_ptr<Parcel> in_hand;
  std::deque<std::unique_ptr<Parcel>> finished;
  std::vector<std::unique_ptr<Parcel>> spare;
};

void Relay::run(int workers, const Ends& ends) {
  {
    std::vector<std::jthread> others;
    try {
      for (int i = 1; i < workers; ++i) others.emplace_back([&] { work(ends); });
    } catch (const std::system_error& error) {
      log::warn(
          fmt::format("only {} of {} workers could start: {}", others.size() + 1, workers, error.what()));
    }
    work(ends);
  }
  if (error_) std::rethrow_exception(error_);
}

void Relay::work(const Ends& ends) {
  Worker worker(*this, ends);
  while (!over_) {
    worker.take_a_spare();
    Parcel& parcel = *worker.in_hand;
    try {
      if (!take_batch(worker)) break;
    } catch (...) {
      parcel.error = std::current_exception();
    }
    const bool may_lead = !ends.read_may_wait && !parcel.is_last && !parcel.error && !parcel.out.failure;
    worker.finished.push_back(std::move(worker.in_hand));
    deliver_finished(worker, may_lead ? longest_lead : 0);
  }
  deliver_finished(worker, 0);
}

bool Relay::take_batch(Worker& worker) {
  Parcel& parcel = *worker.in_hand;
  {
    const std::scoped_lock lock(read_mutex_);
    if (std::exchange(drained_, true)) return false;  // and stays so unless the read succeeds
    parcel.number = batches_read_++;
    reader_ = &worker;
    parcel.is_last = !worker.ends.read(parcel.batch);
    drained_ = parcel.is_last;
  }
  if (!parcel.is_last) {
    process(parcel.batch, worker.tasks, parcel.out);
  } else if (!over_) {
    std::ignore = worker.tasks.finish(worker.ends.ending(), parcel.out);  // a failure shows in the output
  }
  return true;
}

void Relay::idle() {
  std::ignore = reader_->tasks.idle(reader_->in_hand->out);  // a failure shows in the output
  deliver_so_far(*reader_);
}

void Relay::deliver_finished(Worker& worker, std::size_t most_kept) {
  std::unique_lock lock(deliver_mutex_);
  while (!worker.finished.empty()) {
    Parcel& parcel = *worker.finished.front();
    if (parcel.number != batches_delivered_ && worker.finished.size() <= most_kept) return;
    if (!deliver(worker, parcel, lock)) return;
    ++batches_delivered_;
    turn_.notify_all();
    worker.spare.push_back(std::move(worker.finished.front()));
    worker.finished.pop_front();
  }
}

bool Relay::deliver_so_far(Worker& worker) {
  deliver_finished(worker, 0);
  std::unique_lock lock(deliver_mutex_);
  return deliver(worker, *worker.in_hand, lock);
}

bool Relay::deliver(const Worker& worker, Parcel& parcel, std::unique_lock<std::mutex>& lock) {
  turn_.wait(lock, [&] { return batches_delivered_ == parcel.number || over_; });
  if (over_) return false;
  try {
    if (parcel.error || !worker.ends.deliver(parcel.out, worker.tasks)) end(parcel.error);
  } catch (...) {
    end(std::current_exception());
  }
  parcel.out.clear();
  return !over_;
}

void Relay::end(std::exception_ptr error) {
  error_ = std::move(error);
  over_ = true;
  turn_.notify_all();
}

}  // namespace weir::files
