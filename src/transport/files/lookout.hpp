#pragma once

#include <utility>

#include "runtime/local_tasks.hpp"
#include "runtime/monitor.hpp"

namespace weir::files {

/// Keeps a monitor up to date with a run on files that has started. One thread uses it at a time.
class Lookout {
 public:
  /// Without a monitor it does nothing. A live input may fall quiet after any batch, so each one is reported.
  Lookout(runtime::Monitor* monitor, bool is_live) : monitor_(monitor), post_(monitor), is_live_(is_live) {
    post_.publish({});
    if (monitor_ != nullptr) monitor_->set_stage(runtime::Monitor::Stage::started);
  }

  void before_delivery() {
    if (monitor_ != nullptr) monitor_->begin_writing();
  }

  void after_delivery(const runtime::Output& out, const runtime::LocalTasks& tasks) {
    if (monitor_ == nullptr) return;
    monitor_->end_writing(out);
    if (!is_live_ && !post_.is_due()) return;
    runtime::Vitals vitals;
    tasks.report(vitals);
    post_.publish(std::move(vitals));
  }

 private:
  runtime::Monitor* monitor_;
  runtime::Monitor::Post post_;
  bool is_live_;
};

}  // namespace weir::files
