#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "runtime/run.hpp"
#include "runtime/task.hpp"
#include "runtime/topology.hpp"
#include "transport/commit/redrive_mark.hpp"
#include "transport/kafka/cluster.hpp"
#include "transport/kafka/layout.hpp"
#include "transport/kafka/routed_topics.hpp"

namespace weir::kafka {

/// Where a run that has an end stops, and whether the whole group is there.
///
/// An input's end is fixed at start. That of a topic which the script feeds is fixed once everything
/// upstream of it is done, loads included. In a script that keeps time, a topic is done only when each of
/// its offsets bears an end mark.
class FinishLine {
 public:
  /// All must outlive this.
  FinishLine(const runtime::Topology& topology, const Layout& layout, const RoutedTopics& routed,
             const Cluster& cluster, runtime::Progress& progress, runtime::Ending ending);

  [[nodiscard]] runtime::Ending ending() const { return ending_; }

  /// The group must also have taken in this much of its redrive topic.
  void await_entries(const std::optional<commit::RedriveExtent>& extent) { entries_ = extent; }
  /// Fixes the inputs' ends. It must succeed before any record is read.
  [[nodiscard]] Attempt<void> draw();
  /// Looks at the group's offsets and updates the progress.
  [[nodiscard]] Attempt<bool> reached();

  /// The load of this topic is complete. Safe to call from any thread.
  void note_loaded(runtime::TopicId topic);
  /// The first offset that is not to be read. Safe to call from any thread.
  [[nodiscard]] std::int64_t limit(const Partition& partition) const;

 private:
  struct Leg {
    Partitions partitions;  ///< None unless the topic is consumed.
    /// What the group must commit.
    std::optional<Offsets> goal;
    bool done = false;
    /// Until when to wait for the markers of the last transactions upstream.
    std::optional<Deadline> settling;
  };

  [[nodiscard]] bool is_input(runtime::TopicId topic) const;
  [[nodiscard]] bool is_done(runtime::TopicId topic) const;
  [[nodiscard]] Attempt<void> fix_ends(const std::vector<runtime::TopicId>& topics);
  [[nodiscard]] Attempt<void> fix_end_once_settled(runtime::TopicId topic);
  [[nodiscard]] Attempt<void> check(runtime::TopicId topic);
  /// Whether the offsets show that the topic's lanes are through with it.
  [[nodiscard]] bool is_through(runtime::TopicId topic, const Offsets& committed);
  [[nodiscard]] bool has_had_entries(runtime::TopicId topic, const Position& position) const;
  /// Sets the total of the progress. It cannot be part of draw(): a predecessor's open transaction may
  /// hide the group's offsets until a worker has aborted it.
  [[nodiscard]] Attempt<void> measure();
  /// Whether readers of committed records can see all that was written, or it is no use waiting.
  [[nodiscard]] Attempt<bool> is_output_readable();
  void report_progress(const Offsets& committed);

  const runtime::Topology& topology_;
  const runtime::Placement& placement_;
  const Offsets& first_offsets_;
  const RoutedTopics& routed_;
  const Cluster& cluster_;
  runtime::Progress& progress_;
  runtime::Ending ending_;
  std::optional<commit::RedriveExtent> entries_;
  /// The stamp of each offset when it was first seen.
  std::map<Partition, std::string> first_stamps_;
  std::vector<Leg> legs_;  // by TopicId
  /// For each input partition, the offsets that progress has not yet counted.
  std::map<Partition, std::pair<std::int64_t, std::int64_t>> uncounted_;
  bool measured_ = false;
  Partitions written_;
  std::optional<Offsets> written_ends_;
  std::optional<Deadline> readable_by_;
  bool said_why_ = false;
  mutable std::mutex mutex_;
  Offsets limits_;
  std::set<runtime::TopicId> loading_;
};

}  // namespace weir::kafka
