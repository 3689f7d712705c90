#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>

#include "runtime/output.hpp"
#include "runtime/tally.hpp"

namespace weir::runtime {

class Monitor;

/// Where PRINT and bare SELECT go. Safe to call from any thread.
class Console {
 public:
  virtual ~Console() = default;

  /// Shows the rows at once. Throws RunError if it cannot.
  virtual void show(std::span<const ConsoleRow> rows) = 0;
  /// Whether the script has nothing left to do: all its queries print, and each reached its LIMIT.
  [[nodiscard]] virtual bool satisfied() const = 0;
};

/// How far a run with a known end has come, in bytes or records. A total of 0 means unknown.
struct Progress {
  std::atomic<std::uint64_t> done = 0;
  std::atomic<std::uint64_t> total = 0;
};

/// What a transport shares with whoever started it. Safe to use from any thread.
class Run {
 public:
  struct Options {
    int workers = 1;
    bool fail_on_error = false;
    /// For state. Absent for the default.
    std::optional<std::size_t> memory_bytes;
  };

  /// The console, and the monitor if there is one, must outlive this.
  Run(Options options, Console& console, Monitor* monitor = nullptr)
      : options_(options), console_(console), monitor_(monitor) {}

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Console& console() const { return console_; }
  /// Null unless somebody watches the run.
  [[nodiscard]] Monitor* monitor() const { return monitor_; }
  [[nodiscard]] Progress& progress() { return progress_; }

  /// Asks the transport to finish what it has begun and return. Safe in a signal handler.
  void request_stop() noexcept { stop_ = true; }
  [[nodiscard]] bool stop_requested() const noexcept { return stop_; }

  /// Adds counts once their output is safe: written, or committed.
  void count(const Tally& tally);
  [[nodiscard]] Tally totals() const;

 private:
  Options options_;
  Console& console_;
  Monitor* monitor_;
  Progress progress_;
  std::atomic<bool> stop_ = false;
  mutable std::mutex mutex_;
  Tally totals_;
};

}  // namespace weir::runtime
