#include "transport/files/relay.hpp"

#include <fmt/format.h>

#include <system_error>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "runtime/local_tasks.hpp"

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
  runtime::LocalTasks tasks(pipeline_, wiring_);
  Batch batch;
  runtime::Output out;
  while (!over_) {
    std::uint64_t number = 0;
    std::exception_ptr error;
    try {
      {
        const std::scoped_lock lock(read_mutex_);
        if (std::exchange(drained_, true)) return;  // and stays so unless the read succeeds
        number = batches_read_++;
        if (!ends.read(batch)) return;
        drained_ = false;
      }
      out.clear();
      process(batch, tasks, out);
    } catch (...) {
      error = std::current_exception();
    }

    std::unique_lock lock(deliver_mutex_);
    turn_.wait(lock, [&] { return batches_delivered_ == number || over_; });
    if (over_) return;
    try {
      if (error || !ends.deliver(out)) end(error);
    } catch (...) {
      end(std::current_exception());
    }
    ++batches_delivered_;
    turn_.notify_all();
  }
}

void Relay::end(std::exception_ptr error) {
  error_ = std::move(error);
  over_ = true;
}

}  // namespace weir::files
