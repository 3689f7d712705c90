#include "transport/files/relay.hpp"

#include <fmt/format.h>

#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "base/log.hpp"

namespace weir::files {
namespace {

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

struct Relay::Worker {
  Worker(Relay& relay, const Ends& given)
      : ends(given),
        tasks(relay.pipeline_, relay.wiring_, relay.storage_,
              [this, &relay](runtime::Output& /*out*/) { return relay.deliver(*this); }) {}

  const Ends& ends;
  runtime::LocalTasks tasks;
  Batch batch;
  runtime::Output out;
  /// Of its batch, in the order of reading.
  std::uint64_t number = 0;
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
    std::exception_ptr error;
    try {
      if (!take_batch(worker)) return;
    } catch (...) {
      error = std::current_exception();
    }
    if (!deliver(worker, error)) return;
    const std::scoped_lock lock(deliver_mutex_);
    ++batches_delivered_;
    turn_.notify_all();
  }
}

bool Relay::take_batch(Worker& worker) {
  std::unique_lock lock(read_mutex_);
  if (std::exchange(drained_, true)) return false;  // and stays so unless the read succeeds
  worker.number = batches_read_++;
  reader_ = &worker;
  if (worker.ends.read(worker.batch)) {
    drained_ = false;
    lock.unlock();
    process(worker.batch, worker.tasks, worker.out);
  } else if (!over_) {
    std::ignore = worker.tasks.finish(worker.ends.ending(), worker.out);  // a failure shows in the output
  }
  return true;
}

void Relay::idle() {
  std::ignore = reader_->tasks.idle(reader_->out);  // a failure shows in the output
  deliver(*reader_);
}

bool Relay::deliver(Worker& worker, const std::exception_ptr& error) {
  std::unique_lock lock(deliver_mutex_);
  turn_.wait(lock, [&] { return batches_delivered_ == worker.number || over_; });
  if (over_) return false;
  try {
    if (error || !worker.ends.deliver(worker.out, worker.tasks)) end(error);
  } catch (...) {
    end(std::current_exception());
  }
  worker.out.clear();
  return !over_;
}

void Relay::end(std::exception_ptr error) {
  error_ = std::move(error);
  over_ = true;
  turn_.notify_all();
}

}  // namespace weir::files
