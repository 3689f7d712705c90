#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/dispatcher.hpp"
#include "runtime/pipeline.hpp"
#include "runtime/segment_run.hpp"
#include "runtime/stream_reader.hpp"

namespace weir::runtime {

/// Reads the records of one external topic in one task. It takes each through all its queries before the
/// next, so that the order of the output never depends on where a transport cut its batches. Calls are as a
/// Task's, and follow Accounts::begin().
class IntakeRun {
 public:
  /// Gives the segment that an entry of a query is part of.
  using FindSegment = std::function<SegmentRun&(std::size_t query, Entry entry)>;

  IntakeRun(TaskParts& task, TopicId topic, const FindSegment& find_segment);

  [[nodiscard]] bool process(const Record& record, Output& out);
  [[nodiscard]] bool reject(const Record& record, const Fault& fault, Output& out);
  /// The topic must be one that takes_redeliveries().
  [[nodiscard]] bool redeliver(const Redelivery& again, Output& out);
  [[nodiscard]] std::int64_t time_of(const Record& record);

 private:
  struct Use {
    SegmentRun* segment;
    const SegmentRun::Door* door;
  };
  struct StreamRun {
    Checkpoint checkpoint;
    StreamReader reader;
    std::vector<Use> uses;
  };

  void begin(const Record& record, Output& out);
  void print(const Record& record, const Fault* fault, Output& out);
  [[nodiscard]] bool dispatch(const Record& record);
  [[nodiscard]] bool read(StreamRun& stream, const Record& record);
  [[nodiscard]] bool fail(StreamRun& stream, const Checkpoint& checkpoint, Record record, const Fault& fault);
  /// Takes a record through one step, and those that follow from it.
  [[nodiscard]] bool give(StepId step, const Record& record);
  /// Gives a fault unless the record's event type is for the stream at this position.
  [[nodiscard]] Verdict check_claim(std::size_t position, const Record& record);

  TaskParts& task_;
  Accounts& accounts_;
  const plan::Intake& intake_;
  bool is_input_;
  Incoming incoming_;
  std::vector<StepId> prints_;
  // Both are set if any of the streams has an event type.
  std::optional<Checkpoint> dispatch_;
  std::optional<Dispatcher> dispatcher_;
  std::vector<StreamRun> streams_;
  std::string line_;
  std::optional<std::unique_ptr<EventClock>> clock_;  // made when first needed
};

/// See Pipeline::make_clock().
std::unique_ptr<EventClock> make_event_clock(const plan::Plan& plan, const plan::Intake& intake,
                                             std::int64_t (*wall_clock)());

}  // namespace weir::runtime
