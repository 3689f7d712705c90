#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/pipeline.hpp"
#include "state/storage.hpp"

namespace weir::runtime {

/// All the tasks of a pipeline on one thread, for transports with no broker. A record written to a
/// topic that the script also reads goes straight to that topic's task, so the wiring of such a
/// topic must ask for records. Records of internal topics never show in the output.
///
/// Calls return false where Task's would, and once `flush` has.
class LocalTasks {
 public:
  /// Delivers and clears the output, which has grown large in the midst of a call. Returns whether to go on.
  using Flush = std::function<bool(Output& out)>;

  /// The references must outlive this. The storage holds the state, and this keeps it within its budget.
  /// It also feeds the wiring's global tables.
  LocalTasks(const Pipeline& pipeline, const Wiring& wiring, state::Storage& storage, Flush flush);

  /// As a Task's, for a record of an external topic that is read. In a stage that keeps
  /// time, a partition beyond those of the placement counts as its remainder.
  [[nodiscard]] bool process(TopicId topic, const Record& record, Output& out);
  [[nodiscard]] bool reject(TopicId topic, const Record& record, const Fault& fault, Output& out);
  [[nodiscard]] bool redeliver(TopicId topic, const Redelivery& again, Output& out);

  /// A live input has nothing to give just now. Call it several times a second while that lasts.
  [[nodiscard]] bool idle(Output& out);
  /// Every input has ended.
  [[nodiscard]] bool finish(Ending ending, Output& out);

  void report(Vitals& vitals) const;

 private:
  struct Station {
    std::vector<std::unique_ptr<state::Shard>> shards;
    std::unique_ptr<Task> task;
  };
  using Place = std::pair<StageId, std::int32_t>;

  Task& task_for(TopicId topic, std::int32_t partition);
  Station& open_station(Place place);
  /// Takes what a call has added to `out`, from `first` on, and any more that the task has to give.
  [[nodiscard]] bool follow_up(Task& task, std::size_t first, Output& out);
  [[nodiscard]] bool after_record(TopicId topic, Task& task, std::size_t first, Output& out);
  /// Hands the records of `out` from `first` on to the tasks that read them.
  [[nodiscard]] bool feed_downstream(std::size_t first, Output& out);
  [[nodiscard]] bool feed(const OutputRecord& written, Output& out);
  [[nodiscard]] bool tick(StageId stage, Task& task, Reading reading, Output& out);
  [[nodiscard]] bool tick_all(Reading reading, Output& out);
  void relieve();

  const Pipeline& pipeline_;
  const Wiring& wiring_;
  state::Storage& storage_;
  Flush flush_;
  bool repartitions_;
  std::map<Place, Station> stations_;
  std::map<std::pair<TopicId, std::int32_t>, std::int64_t> next_offsets_;
  // Records come in runs from one partition.
  Place last_place_;
  Station* last_ = nullptr;
  std::uint64_t records_ = 0;
  // The topics before this one have ended so.
  TopicId first_unfinished_ = 0;
  Ending ending_ = Ending::leave_open;
};

}  // namespace weir::runtime
