#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "runtime/pipeline.hpp"

namespace weir::runtime {

/// All the tasks of a pipeline on one thread, for transports with no broker. A record written to a
/// topic that the script also reads goes straight to that topic's task, so the wiring of such a
/// topic must ask for records.
class LocalTasks {
 public:
  /// Both must outlive this.
  LocalTasks(const Pipeline& pipeline, const Wiring& wiring) : pipeline_(pipeline), wiring_(wiring) {}

  /// As Task::process and Task::reject, for a record of a topic that is read.
  [[nodiscard]] bool process(TopicId topic, const Record& record, Output& out);
  [[nodiscard]] bool reject(TopicId topic, const Record& record, const Fault& fault, Output& out);

 private:
  struct Partition {
    std::unique_ptr<Task> task;
    std::int64_t next_offset = 0;
  };

  using Place = std::pair<TopicId, std::int32_t>;

  Partition& partition(Place place) {
    return last_ != nullptr && last_place_ == place ? *last_ : look_up(place);
  }
  Partition& look_up(Place place);
  [[nodiscard]] bool finish(TopicId topic, std::size_t first, Output& out);
  /// Hands the records of `out` from `first` on to the tasks that read them.
  [[nodiscard]] bool feed_downstream(std::size_t first, Output& out);

  const Pipeline& pipeline_;
  const Wiring& wiring_;
  std::map<Place, Partition> partitions_;
  // Records come in runs from one partition.
  Place last_place_;
  Partition* last_ = nullptr;
};

}  // namespace weir::runtime
