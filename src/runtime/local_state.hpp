#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/global_tables.hpp"
#include "runtime/pipeline.hpp"
#include "state/storage.hpp"

namespace weir::runtime {

/// Whether what becomes of a record may depend on the records before it.
bool has_state(const Topology& topology);

/// How many partitions the topics of a run without a broker have: as many as their records show.
class LocalPartitions {
 public:
  /// Each topic starts with one. The pipeline must outlive this.
  explicit LocalPartitions(const Pipeline& pipeline)
      : pipeline_(pipeline), topics_(pipeline.topology().topics.size()) {}

  /// The topic has a record in this partition. Throws RunError beyond the limit.
  void note(TopicId topic, std::int32_t partition);
  /// A topic that the script feeds itself is divided like the first that it comes from.
  [[nodiscard]] Placement place() const;

 private:
  const Pipeline& pipeline_;
  std::vector<Partitioning> topics_;
};

/// The state of a run without a broker, which ends with the run. It must outlive the tasks.
class LocalState {
 public:
  /// The pipeline must outlive this.
  LocalState(const Pipeline& pipeline, std::optional<std::size_t> memory_bytes);

  [[nodiscard]] state::Storage& storage() const { return *storage_; }
  /// Null if no topic is global.
  [[nodiscard]] GlobalTables* global_tables() const { return global_tables_.get(); }

 private:
  std::unique_ptr<state::Storage> storage_;
  std::unique_ptr<GlobalTables> global_tables_;
};

}  // namespace weir::runtime
