#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/script.hpp"
#include "runtime/task.hpp"
#include "runtime/topology.hpp"
#include "runtime/wiring.hpp"

namespace weir::plan {
class Extension;
struct Plan;
}  // namespace weir::plan
namespace weir::state {
class Shard;
}
namespace weir::formats::registry {
class Registry;
}

namespace weir::runtime {

struct Numbering;

struct CompileOptions {
  /// Names the application, and so its default dead-letter topic.
  std::string group;
  /// For `${name}`.
  std::map<std::string, std::string> variables;
  /// As if the script began with a SET for each.
  std::map<std::string, std::string> settings;
  /// Statements to carry out before the script's own, such as the streams that `weir query` infers.
  std::string prelude;
  /// Without one, a format that needs a registry is refused.
  std::shared_ptr<formats::registry::Registry> registry;
  /// A bare SELECT of a table without EMIT shows each row once, when time runs out, and may aggregate
  /// without GROUP BY.
  bool shows_final_rows = false;
  /// What a program adds to the script. It is needed only while compiling.
  const plan::Extension* extension = nullptr;
};

/// Tells the event time of records before they are processed, so that inputs can be merged by it.
class EventClock {
 public:
  virtual ~EventClock() = default;
  /// Empty if the record has none that can be read.
  [[nodiscard]] virtual std::optional<std::int64_t> time_of(const Record& record) = 0;
};

/// A compiled script. Immutable, so threads share it.
class Pipeline {
 public:
  /// Reads the schema files that the script names, and no data. Throws ScriptError.
  static Pipeline compile(const Script& script, const CompileOptions& options);

  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] std::span<const Warning> warnings() const;
  /// The schema files that were read.
  [[nodiscard]] std::span<const std::filesystem::path> files() const;
  /// The SQL that the plan's spans point into, as it was written.
  [[nodiscard]] std::string_view text() const { return *text_; }
  /// The plan, for people.
  [[nodiscard]] std::string describe() const;

  /// How the script runs on topics with these partitions. There is an entry for each topic, by TopicId,
  /// but only those of external topics that are read matter.
  [[nodiscard]] Placement place(std::span<const Partitioning> topics) const;
  /// The task for one partition of a stage of the wiring's placement. `shards` are up to date, one for each
  /// of the stage's changelogs. They, the pipeline and the wiring must outlive the task.
  [[nodiscard]] std::unique_ptr<Task> make_task(StageId stage, std::int32_t partition, const Wiring& wiring,
                                                std::span<state::Shard* const> shards = {}) const;
  /// Null if no stream of the topic has a TIMESTAMP column. The pipeline must outlive it.
  [[nodiscard]] std::unique_ptr<EventClock> make_clock(TopicId input) const;

  /// For tools that need the streams' columns and formats. Transports do not.
  [[nodiscard]] const plan::Plan& plan() const { return *plan_; }

 private:
  Pipeline(std::shared_ptr<const plan::Plan> plan, std::string text);

  std::shared_ptr<const plan::Plan> plan_;
  std::shared_ptr<const std::string> text_;
  Topology topology_;
  std::shared_ptr<const Numbering> numbering_;
};

}  // namespace weir::runtime
