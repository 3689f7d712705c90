#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/local_state.hpp"
#include "runtime/local_tasks.hpp"
#include "weir/records.hpp"

namespace weir::library {

/// Something that an application has made.
struct Result {
  enum class Kind : std::uint8_t {
    record,
    /// A record of a topic that takes dead letters.
    may_be_dead_letter,
    /// Of a bare SELECT or a PRINT. The message has only a value.
    row,
  };
  Kind kind = Kind::record;
  v1::Message message;
};

/// The tasks of a pipeline, fed one record at a time. The first call also writes the rows of INSERT VALUES.
/// Calls throw UsageError or RunError. Once the tasks have thrown, so does every later call.
class LocalRun {
 public:
  /// With a `clock`, that is the time until advance() moves it.
  LocalRun(runtime::Pipeline pipeline, std::optional<std::size_t> memory_bytes,
           std::optional<std::int64_t> clock);

  [[nodiscard]] const runtime::Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] std::int64_t now() const;
  /// The tasks are at work, so the caller is a function of one of their steps.
  [[nodiscard]] bool is_at_work() const { return is_at_work_; }

  // These throw if the application does not.
  runtime::TopicId require_read(const std::string& topic) const;  // NOLINT(modernize-use-nodiscard)
  void require_written(const std::string& topic) const;

  void push(const v1::Message& message);
  void idle();
  void advance(std::int64_t millis);
  void close();

  /// The caller takes them from the front.
  [[nodiscard]] std::deque<Result>& results() { return results_; }

 private:
  struct Sampled {
    std::uint64_t seen = 0;
    std::uint64_t shown_by_statement = 0;
  };

  void drive(const std::function<void()>& work);
  void write_literals();
  void collect();
  [[nodiscard]] bool is_shown(runtime::StepId step);

  runtime::Pipeline pipeline_;
  std::optional<std::int64_t> clock_;
  runtime::LocalState state_;
  runtime::Wiring wiring_;
  runtime::LocalTasks tasks_;
  runtime::Output output_;
  std::vector<std::int64_t> next_offsets_;  // by topic
  std::vector<Sampled> sampled_;            // by step
  std::deque<Result> results_;
  bool has_started_ = false;
  bool is_at_work_ = false;
  bool is_closed_ = false;
  bool has_failed_ = false;
};

}  // namespace weir::library
