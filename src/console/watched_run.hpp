#pragma once

#include <memory>
#include <optional>

#include "console/server.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/run.hpp"

namespace weir::console {

class Site;

/// Null without an Access. Throws RunError.
std::unique_ptr<Server> listen(const std::optional<Access>& access);

/// A run, and for as long as this lives a server that shows it.
class WatchedRun {
 public:
  struct Watcher {
    /// If it is null, nobody watches, and the run has no monitor.
    std::unique_ptr<Server> server;
    bool is_on_kafka = false;
  };

  /// The references must outlive this.
  WatchedRun(Watcher watcher, const runtime::Pipeline& pipeline, const runtime::Run::Options& options,
             runtime::Console& console);
  WatchedRun(const WatchedRun&) = delete;
  WatchedRun& operator=(const WatchedRun&) = delete;
  WatchedRun(WatchedRun&&) = delete;
  WatchedRun& operator=(WatchedRun&&) = delete;
  ~WatchedRun();

  [[nodiscard]] runtime::Run& run() { return *run_; }

 private:
  // Each uses those before it.
  std::unique_ptr<runtime::Monitor> monitor_;
  std::unique_ptr<runtime::Run> run_;
  std::unique_ptr<Site> site_;
  std::unique_ptr<Server> server_;
};

}  // namespace weir::console
