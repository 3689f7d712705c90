#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "base/fault.hpp"
#include "base/record.hpp"
#include "runtime/output.hpp"

namespace weir::runtime {

struct Redelivery;
struct Vitals;

/// How the input of a run ends.
enum class Ending : std::uint8_t {
  /// No task upstream holds the watermark back any longer. What is still open stays in state.
  leave_open,
  /// Time runs to infinity.
  close,
};

/// How far the transport has come in one input of a task.
enum class Reading : std::uint8_t {
  behind,
  /// The task has had every record that the partition holds.
  caught_up,
  /// The task has had every record that this run will give it.
  ended,
};

/// One stage of a script for one partition: it decodes and validates records, runs the queries that
/// read them and encodes the results. One thread drives it at a time. `input` is one of the stage's.
///
/// Calls append to `out`. They return false only under Wiring::fail_on_error, at a bad record:
/// that record then leaves nothing in `out` but `failure`, nor in the state, and must not be committed.
class Task {
 public:
  static constexpr std::int64_t end_of_time = std::numeric_limits<std::int64_t>::max();

  virtual ~Task() = default;

  /// The task is not busy.
  [[nodiscard]] virtual bool process(TopicId input, const Record& record, Output& out) = 0;
  /// Dead-letters a record that the transport itself could not read.
  [[nodiscard]] virtual bool reject(TopicId input, const Record& record, const Fault& fault, Output& out) = 0;
  /// Takes a record again, for the steps that once rejected it and no others. The task is not busy.
  [[nodiscard]] virtual bool redeliver(TopicId input, const Redelivery& again, Output& out) = 0;

  // The rest matters only in a stage that keeps time.

  /// Time has passed for more rows than one call gives. A task may be so after any call, and when it is new.
  [[nodiscard]] virtual bool is_busy() const { return false; }
  /// Gives some more of those rows. A commit may come between any two calls.
  [[nodiscard]] virtual bool work(Output& /*out*/) { return true; }

  /// Lets the wall clock act, and tells the tasks downstream where this one stands, if they need to hear.
  /// Call it before each commit and several times a second. `readings` follow Stage::inputs.
  virtual void tick(std::span<const Reading> /*readings*/, Output& /*out*/) {}
  /// The input has ended, and so has all upstream of it. Once all the inputs of a query have, the ending
  /// takes effect: follow with work() and tick(). It may be said again, and must be to a new task.
  virtual void finish(TopicId /*input*/, Ending /*ending*/) {}
  /// Puts the watermarks in the shards. Call it after tick(), and before their changes are logged.
  virtual void write_down() {}
  /// Adds how its queries stand.
  virtual void report(Vitals& /*vitals*/) {}

  // Inputs are merged by always taking the record with the earliest time_of(), tables first.

  /// The event time of an input's next record, or the lowest number for one that need not wait.
  /// For a repartitioned table it is no later than frontier(), as earlier rows may lie behind this one.
  [[nodiscard]] virtual std::int64_t time_of(TopicId /*input*/, const Record& record) {
    return record.timestamp;
  }
  /// Of an input whose records have all been processed: the time from which more are still to be expected.
  /// That is end_of_time, unless it is a repartition topic and a task upstream has not caught up.
  [[nodiscard]] virtual std::int64_t frontier(TopicId /*input*/) const { return end_of_time; }
};

}  // namespace weir::runtime
